"""From the roles of a text's mentions to three energies: all of the extractor's arithmetic."""

import heapq
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal, localcontext

from physjax.errors import InputError
from physjax.extractor.mentions import Mention
from physjax.extractor.numerals import unit_name
from physjax.units import EXACT, kilojoules

# "rise" is a change in store with its sign as typed, and "fall" is one with the sign reversed.
# A "_total" states the whole of a quantity that the text also gives elsewhere, so the two must agree.
# "sealed" is a word such as "adiabatic": a zero that serves for either flow.
# "count" multiplies the next energy, and "count_back" the one before.
TERMS = ("in", "out", "rise", "fall")
ROLES = (
    *("other", *TERMS, *(f"{term}_total" for term in TERMS)),
    *("before", "after", "sealed", "count", "count_back", "unclear"),
)
# Said of the whole text.
SHAPES = {
    "whole": "",
    "incomplete": "the text mentions an energy but does not give its value",
    "several": "the text holds more than one balance; give one at a time",
}
LABELS = (*ROLES, *SHAPES)
ROUNDING = Decimal("0.005")  # two statements of one energy in different units may differ by this share
READINGS = 24

type Energies = tuple[Decimal, Decimal, Decimal]


@dataclass(frozen=True)
class Reading:
    """`energies` are in, out and stored change in kJ, or None with a `reason`."""

    energies: Energies | None
    reason: str
    roles: tuple[str, ...]
    confidence: float = 1.0


def best_reading(text: str, mentions: Sequence[Mention], chances: Sequence[Sequence[float]]) -> Reading:
    """`chances` has a row over LABELS for each mention, then one for the text.

    The confidence is the summed chance of the likeliest labellings that give the same three energies.
    """
    labellings: list[tuple[float, tuple[str, ...]]] = [(1.0, ())]
    for row in chances:
        options = [(chance, label) for chance, label in zip(row, LABELS, strict=True) if chance > 1e-3]
        grown = ((p * chance, (*labels, label)) for p, labels in labellings for chance, label in options)
        labellings = heapq.nlargest(READINGS, grown)
    readings = [read(text, mentions, labels) for _, labels in labellings]
    support: dict[Energies | None, float] = defaultdict(float)
    for (chance, _), reading in zip(labellings, readings, strict=True):
        support[reading.energies] += chance
    best = max(readings, key=lambda reading: support[reading.energies])
    return Reading(best.energies, best.reason, best.roles, min(1.0, support[best.energies]))


def read(text: str, mentions: Sequence[Mention], labels: Sequence[str]) -> Reading:
    """`labels` are a role for each mention, then the text's shape."""
    *roles, shape = labels
    try:
        with localcontext(EXACT):
            terms = _terms(text, mentions, roles)
            if shape == "several":
                raise InputError(SHAPES[shape])
            energies = _energies(terms, len({m.unit for m in mentions if m.unit and m.value}) > 1)
        return Reading(None if SHAPES.get(shape) else energies, SHAPES.get(shape, ""), tuple(roles))
    except InputError as error:
        return Reading(None, str(error), tuple(roles))


def energy(mention: Mention) -> Decimal:
    if mention.fault or mention.value is None or mention.unit is None:
        raise InputError(mention.fault)
    try:
        return kilojoules(mention.value, unit_name(mention.unit))
    except InputError as error:
        raise InputError(f"cannot be converted: {error}") from None


def _terms(text: str, mentions: Sequence[Mention], roles: Sequence[str]) -> dict[str, list[Decimal]]:
    used: list[tuple[str, Decimal]] = []
    times = Decimal(1)
    for mention, role in zip(mentions, roles, strict=True):
        quote = repr(text[mention.start : mention.end])
        if role == "other" or role in SHAPES:
            continue
        if role == "unclear":
            raise InputError(f"{quote} is ambiguous or out of bounds as a term of the balance")
        if role.startswith("count"):
            if not mention.value or mention.value < 0 or (role == "count_back" and not used):
                raise InputError(f"it is not clear what {quote} counts")
            if role == "count":
                times *= mention.value
            else:
                used[-1] = (used[-1][0], used[-1][1] * mention.value)
            continue
        try:
            value = energy(mention)
        except InputError as error:
            raise InputError(f"{quote} {error}") from None
        if (value < 0 and role.startswith(("fall", "before", "after"))) or (value and role == "sealed"):
            raise InputError(f"the sign or direction of {quote} is ambiguous")
        if role.startswith(("in", "out")):
            value = abs(value)  # the model saw the sign when it chose the direction
        elif role.startswith("fall"):
            role, value = role.replace("fall", "rise"), -value
        used.append((role, value * times))
        times = Decimal(1)
    if times != 1:
        raise InputError("a count has no energy to multiply")
    terms = defaultdict(list)
    for role, value in used:
        terms[role].append(value)
    return terms


def _energies(terms: dict[str, list[Decimal]], mixed_units: bool) -> Energies:
    if not terms:
        raise InputError("the text gives no energy balance")
    names = {"in": "energy input", "out": "energy output", "rise": "change in stored energy"}
    stated = {role: ([sum(terms[role], Decimal(0))] if terms[role] else []) for role in names}
    if terms["before"] or terms["after"]:
        if len(terms["before"]) == len(terms["after"]) == 1:
            stated["rise"].append(terms["after"][0] - terms["before"][0])
        elif not stated["rise"]:
            raise InputError("the stored energy needs one value before and one after")
    for role, values in stated.items():
        values += terms[f"{role}_total"]
        if not values and role != "rise" and terms["sealed"]:
            values.append(Decimal(0))
    if missing := [names[role] for role, values in stated.items() if not values]:
        raise InputError(f"the text does not give the {' or the '.join(missing)}")
    for role, (first, *others) in stated.items():
        for other in others:
            if abs(other - first) > (ROUNDING * abs(first) if mixed_units else 0):
                raise InputError(
                    f"the text contradicts itself: the {names[role]} is both "
                    f"{float(first):.15g} kJ and {float(other):.15g} kJ"
                )
    return stated["in"][0], stated["out"][0], stated["rise"][0]
