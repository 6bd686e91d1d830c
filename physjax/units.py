"""Numbers with units. pint takes 0.4 s to load, so bare numbers, equal units and usual energies avoid it."""

import functools
import math
import re
from decimal import Context, Decimal
from typing import Any

from physjax.errors import InputError

MAX_CHARACTERS = 200
MAX_EXPONENT = 300
EXACT = Context(prec=2000)  # holds any sum of products of numbers within those limits

_QUANTITY = re.compile(
    r"([+-]?) ?((?:\d|[.,]\d)(?:[\d.,]|[ '_](?=\d{3}(?!\d)))*)([eE][+-]?\d+)?\s*(.*)", re.S
)
_TYPOGRAPHY = str.maketrans({"−": "-", "–": "-", "’": "'", "\u00a0": " ", "\u2009": " ", "\u202f": " "})
_PREFIXES = {
    "n": -9,
    "u": -6,
    "µ": -6,
    "μ": -6,
    "m": -3,
    "": 0,
    "k": 3,
    "K": 3,
    "M": 6,
    "G": 9,
    "T": 12,
    "P": 15,
}
_PREFIX_NAMES = {"micro": -6, "milli": -3, "kilo": 3, "mega": 6, "giga": 9, "tera": 12}
_JOULES = {
    **dict.fromkeys(("j", "joule", "ws", "wattsecond"), "1"),
    **dict.fromkeys(("wh", "whr", "watthour"), "3600"),
    **dict.fromkeys(("cal", "calorie"), "4.184"),
    "btu": "1055.05585262",  # the International Table's
    "ev": "1.602176634e-19",
}


def split_quantity(text: str) -> tuple[Decimal, str]:
    """The exact number and the unit's text. Reads `12,5`, `1 250` and `1,250.5`, but not `1,250`."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{text[:20]!r}… is too long: a quantity has at most {MAX_CHARACTERS} characters")
    match = _QUANTITY.fullmatch(text.translate(_TYPOGRAPHY).strip())
    if not match:
        raise InputError(f"{text!r} is not a finite number; write one such as 4.7 or 2e-3, then any unit")
    sign, digits, exponent, unit = match.groups("")
    if abs(int(exponent[1:] or 0)) > MAX_EXPONENT:
        raise InputError(f"{text!r} is out of range: exponents go up to {MAX_EXPONENT}")
    return Decimal(sign + _plain_digits(digits) + exponent), unit


def _plain_digits(digits: str) -> str:
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", digits):
        thousands, decimal = digits.replace(",", ""), digits.replace(",", ".")
        raise InputError(f"{digits!r} is ambiguous: write {thousands} or {decimal}")
    if re.fullmatch(r"\d*[.,]?\d*", digits):
        return digits.replace(",", ".")
    if grouped := re.fullmatch(r"(\d{1,3}([ '_.,])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?", digits):
        return f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or ''}"
    raise InputError(f"{digits!r} is not a number; write it with one decimal point and no other marks")


def parse_value(text: str, unit: str | None) -> float:
    """`text` as a number of `unit`: "4.7kohm" with "ohm" gives 4700. A bare number is in `unit` already."""
    number, given = split_quantity(text)
    if given and not unit:
        raise InputError(f"{text!r} has a unit, but the law declares none to convert to; give a bare number")
    value = float(number)
    if given and unit:
        value = float(f"{convert(value, given, unit):.15g}")  # 100 nF is 1e-7, not 1.0000000000000002e-7
    if not math.isfinite(value):
        raise InputError(f"{text!r} is too large for a floating-point number")
    return value


def convert[Numbers](numbers: Numbers, source: str, target: str) -> Numbers:
    """A number or an array in the unit `source`, expressed in `target`."""
    if source == target:
        return numbers
    old, new = _unit(source), _unit(target)
    if not old.is_compatible_with(new):
        raise InputError(
            f"cannot convert {source} ({old.dimensionality}) to {target} ({new.dimensionality}); "
            f"use a unit of the same kind as {target}"
        )
    # pint equates 1 Hz with 1 rad/s, which is off by 2π for anyone who counts cycles.
    for cycles, angle in ((old, new), (new, old)):
        if "hertz" in str(cycles) and "radian" in str(_registry().get_root_units(angle)[1]):
            turns = _unit(re.sub("hertz", "hertz*turn", str(cycles)))
            old, new = (turns, new) if cycles is old else (old, turns)
    try:
        return _registry().convert(numbers, old, new)
    except (TypeError, ArithmeticError) as error:
        raise InputError(
            f"cannot convert {source} to {target} ({error}); give the value in {target}"
        ) from None


def is_unit(text: str) -> bool:
    try:
        _unit(text)
    except InputError:
        return False
    return True


def kilojoules(number: Decimal, unit: str) -> Decimal:
    """An energy in kJ, without rounding. No unit means kJ."""
    return EXACT.multiply(number, _joules_in(unit or "kJ")).scaleb(-3, EXACT)


def _joules_in(unit: str) -> Decimal:
    word = re.sub(r"[\s*·⋅.-]", "", unit)
    if word in ("mj", "mwh", "Mj", "MBtu", "MBTU", "mbtu"):
        raise InputError(f"the prefix of {unit!r} is ambiguous; write it as in mJ, MJ, MWh, kBtu or MMBtu")
    word = {"Cal": "kcal", "Calories": "kcal", "MMBtu": "MBtu", "MMBTU": "MBtu", "Nm": "J"}.get(word, word)
    symbols = [(word[len(p) :].lower(), power) for p, power in _PREFIXES.items() if word.startswith(p)]
    names = [
        (word[len(p) :].lower(), power) for p, power in _PREFIX_NAMES.items() if word.lower().startswith(p)
    ]
    stems = symbols + names
    for stem, power in stems:
        if joules := _JOULES.get(stem) or _JOULES.get(stem.removesuffix("s")):
            return Decimal(joules).scaleb(power)
    if any(stem in ("w", "watt", "watts", "j/s") for stem, _ in stems) or _unit(unit).is_compatible_with("W"):
        raise InputError(f"{unit} is a power, not an energy; multiply it by a duration")
    return Decimal(f"{convert(1.0, unit, 'J'):.15g}")


@functools.cache
def _registry() -> Any:
    import pint

    registry: Any = pint.UnitRegistry()  # pint's disk cache would be quicker, but it is a pickle
    registry.define("@alias ohm = Ohm")
    return registry


@functools.lru_cache(256)
def _unit(text: str) -> Any:
    spelled = re.sub(r"(?<=[A-Za-z])(-?\d)(?![\w.])", r"^\1", text.translate(_TYPOGRAPHY)).replace("⋅", "*")
    powers = re.sub(r"(\^|\*\*) ?(-?\d(\.\d+)?|\(-?\d(/\d)?\))(?! ?[\d^]| ?\*\*)|^1(?= ?/|$)", "", spelled)
    # pint evaluates arithmetic, so only small powers get through: 9^9^9 would never return.
    if len(text) <= MAX_CHARACTERS and not re.search(r"[0-9^]|\*\*|[⁰¹²³⁴-⁹]{2}", powers):
        try:
            return _registry().parse_units(spelled)
        except Exception:  # pint's parser raises anything from TokenError to AssertionError
            pass
    raise InputError(
        f"{text[:40]!r} is not a known unit; write it like kohm, ms, m/s^2 or kWh (case matters)"
    )
