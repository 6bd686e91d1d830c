"""The energy balance: in − out − stored, recomputed exactly from the three energies alone."""

import functools
import numbers
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import fastjsonschema

from physjax.checker.documents import Members, read_documents
from physjax.checker.status import CANNOT_CHECK, CONSISTENT, VIOLATES_CONSERVATION
from physjax.errors import InputError
from physjax.units import EXACT, MAX_CHARACTERS, kilojoules, split_quantity

TOLERANCE_KJ = Decimal("0.5")
MAX_EXPONENT = 100
FLOWS = ("energy_in_kj", "energy_out_kj")
ENERGIES = (*FLOWS, "stored_energy_change_kj")
# The article's other three keys are a model's opinion, so nothing in them can fail a check.
SCHEMA = {
    "$schema": "http://json-schema.org/draft-07/schema#",
    "type": "object",
    "properties": {key: {"type": ["number", "string", "null"]} for key in ENERGIES},
}

type Energy = float | Decimal | str


@dataclass(frozen=True)
class EnergyVerdict:
    """Energies are in kJ, and None where they could not be read."""

    status: str
    residual: float | None
    reason: str
    energy_in: float | None = None
    energy_out: float | None = None
    stored_change: float | None = None

    def as_dict(self) -> dict[str, Any]:
        """The article's six keys."""
        energies = dict(zip(ENERGIES, (self.energy_in, self.energy_out, self.stored_change), strict=True))
        return energies | {
            "residual_kj": self.residual,
            "physics_status": self.status,
            "explanation": self.reason,
        }


def check_energy(balance: str | Mapping[str, Any], tolerance: Energy = TOLERANCE_KJ) -> EnergyVerdict:
    """Check one balance. Whatever is wrong with it gives `cannot_check` and the cause, not an exception."""
    limit = _tolerance(tolerance)
    if not isinstance(balance, str):
        return _check(balance, limit)
    try:
        documents = read_documents(balance)
    except InputError as error:
        return _check(error, limit)
    if len(documents) != 1:
        return _check(InputError(f"the text holds {len(documents)} JSON values, not one"), limit)
    return _check(documents[0], limit)


def check_energies(text: str, tolerance: Energy = TOLERANCE_KJ) -> EnergyVerdict | list[EnergyVerdict]:
    """One verdict for a lone object; a list for an array or JSON Lines. Raises InputError if it is not JSON."""
    limit = _tolerance(tolerance)
    documents = read_documents(text)
    if len(documents) == 1 and isinstance(documents[0], Members):
        return _check(documents[0], limit)
    rows = [row for document in documents for row in (document if type(document) is list else [document])]
    if not rows:
        raise InputError("the array is empty; give at least one object that holds the three energies")
    return [_check(row, limit) for row in rows]


def _check(document: Any, tolerance: Decimal) -> EnergyVerdict:
    try:
        fields = _fields(document)
    except InputError as error:
        return EnergyVerdict(CANNOT_CHECK, None, f"Cannot check: {error}.")
    energies, faults = {}, []
    for key in ENERGIES:
        try:
            energies[key] = _energy(key, fields)
        except InputError as error:
            faults.append(str(error))
    shown = [float(energies[key]) if key in energies else None for key in ENERGIES]
    if faults:
        return EnergyVerdict(CANNOT_CHECK, None, f"Cannot check: {'; '.join(faults)}.", *shown)

    inflow, outflow, stored = energies.values()
    residual = EXACT.subtract(EXACT.subtract(inflow, outflow), stored)
    balanced = residual.copy_abs() <= tolerance
    status = CONSISTENT if balanced else VIOLATES_CONSERVATION
    reason = (
        f"{_text(inflow)} in - {_text(outflow)} out - ({_text(stored)}) stored = {_text(residual)} kJ, "
        f"{'within' if balanced else 'beyond'} the tolerance of {_text(tolerance)} kJ."
    )
    return EnergyVerdict(status, float(residual), reason + _disagreements(fields, residual, status), *shown)


def _fields(document: Any) -> dict[str, Any]:
    if isinstance(document, InputError):
        raise document
    if not isinstance(document, Members | Mapping):
        raise InputError(f"expected a JSON object with {', '.join(ENERGIES)}, but got {_kind(document)}")
    fields = {}
    for key, value in document.items() if isinstance(document, Mapping) else document:
        name = str(key).strip().lower()
        if name in fields:
            raise InputError(f"the key {name[:40]!r} is repeated (a duplicate); keep one")
        is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
        fields[name] = _decimal(value) if is_number else value
    return fields


@functools.cache
def _validator() -> Callable[[Any], Any]:
    return fastjsonschema.compile(SCHEMA)


def _energy(key: str, fields: Mapping[str, Any]) -> Decimal:
    value = fields.get(key)
    try:
        _validator()({key: value})
    except fastjsonschema.JsonSchemaValueException:
        raise InputError(f'{key} is {_kind(value)}, not a number in kJ or a string such as "2 MJ"') from None
    if value is None:
        raise InputError(f"{key} is missing")
    energy = _in_kilojoules(key, value)
    if key in FLOWS and energy < 0:
        raise InputError(f"{key} is negative; flows are magnitudes, so count this one on the other side")
    return energy


def _decimal(number: Any) -> Decimal:
    # A float's shortest text is what its author wrote: 120.3, not 120.2999999999999971578.
    if isinstance(number, int | Decimal):
        return Decimal(number)
    return Decimal(str(float(number) if isinstance(number, numbers.Rational) else number))


def _in_kilojoules(name: str, value: Energy) -> Decimal:
    try:
        number = kilojoules(*split_quantity(value)) if isinstance(value, str) else _decimal(value)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    if not number.is_finite():
        raise InputError(f"{name} is {'NaN' if number.is_nan() else 'infinite'}, not a finite number")
    if abs(number.adjusted()) > MAX_EXPONENT or len(number.as_tuple().digits) > MAX_CHARACTERS:
        raise InputError(
            f"{name} is out of range: at most {MAX_CHARACTERS} digits, within 1e±{MAX_EXPONENT} kJ"
        )
    return number


def _tolerance(value: Energy) -> Decimal:
    tolerance = _in_kilojoules("the tolerance", value)
    if tolerance < 0:
        raise InputError("the tolerance is negative; give zero or more kJ")
    return tolerance


def _disagreements(fields: Mapping[str, Any], residual: Decimal, status: str) -> str:
    notes = ""
    if isinstance(claim := fields.get("residual_kj"), Decimal | str):
        try:
            stated = _in_kilojoules("residual_kj", claim)
            rounding = Decimal("0.005") + residual.copy_abs() * Decimal("1e-9")
            agrees = EXACT.subtract(stated, residual).copy_abs() <= rounding
        except InputError:
            agrees = False
        if not agrees:
            notes += f" The stated residual {str(claim)[:40]!r} disagrees and was ignored."
    if isinstance(claim := fields.get("physics_status"), str) and claim.strip().lower() != status:
        notes += f" The stated status {claim[:40]!r} disagrees and was ignored."
    return notes


def _text(number: Decimal) -> str:
    return f"{float(number):.15g}"


def _kind(value: Any) -> str:
    kinds = {bool: "a boolean", Members: "an object", dict: "an object", list: "an array", str: "a string"}
    return (kinds | {Decimal: "a number", type(None): "null"}).get(type(value), f"a {type(value).__name__}")
