"""Numbers and energy units as people spell them in running text."""

import re
from decimal import Decimal

from physjax.errors import InputError
from physjax.units import EXACT, split_quantity

SMALL = (  # noqa: SIM905
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
).split()
TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_VALUES = {word: n for n, word in enumerate(SMALL)} | {word: 10 * n for n, word in enumerate(TENS, 2)}
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_COUNTS = {"both": 2, "twice": 2, "pair": 2, "thrice": 3, "dozen": 12}
_FRACTIONS = {"½": "0.5", "¼": "0.25", "¾": "0.75"}
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "0123456789-+")

_PREFIX = r"(?:(?:kilo|mega|giga|tera|milli|micro)[ -]?)?"
ENERGY_UNIT = (
    rf"(?:(?i:{_PREFIX}(?:joules?|watt[ -]?(?:hours?|seconds?)|calories?)|[kmgtµμ]?j(?:oules?)?"
    r"|[kmg]?w[ ·⋅*.-]?hr?s?|k?cals?|(?:k|m|mm)?btus?|british thermal units?|therms?"
    r"|ft[ ·⋅*.-]?lbf?s?|foot[ -]pounds?)|k?W[·⋅*]?s|[kM]?eV|k?N[ ·⋅*.-]?m)(?![^\W_]|[²³])"
)
# What follows an energy unit to make it a power, a specific energy or a heat capacity.
PER = (
    r"(?:/\(?(?!\d)[\w°]| / \(?(?:kg|s|h|K|mol)\b|[ ·⋅*](?:kg|g|s|h|K|mol|m)(?:\^?-\d|⁻)"
    r"|(?i: (?:per|an?|every) (?:sec|min|h(?:ou)?r|kg|kilo|gram|mol|lit"
    r"|degree|kelvin|square|cubic|pound|lb)))"
)

_DIGITS = r"(?:\d{1,3}(?:[ '_]\d{3}(?!\d))+(?:[.,]\d+)?|\d+(?:[.,]\d+)*|(?<![\w.])\.\d+)"
_POWER = r"10 ?(?:(?:\^|\*\*) ?[({]?[+-]?\d+[)}]?|[⁻⁺]?[⁰¹²³⁴-⁹]+)"
_TIMES = r" ?(?:[xX×*·⋅]|\\times) ?"
_SCALE = rf"(?:{'|'.join(_SCALES)})\b"
_WORD = rf"(?:(?:{'|'.join(TENS)})(?:[ -](?:{'|'.join(SMALL[1:10])}))?|{'|'.join(SMALL)})\b"
_WORDS = (
    rf"(?:{_WORD}|a(?= {_SCALE}))(?:[ -]{_SCALE}(?:(?: and)?[ -]{_WORD})?)*"
    rf"(?: point(?: (?:{'|'.join(SMALL[:10])})\b)+)?"
)
_HALF = rf"(?: and a half)?(?: {_SCALE})?"
NUMBER = (
    rf"(?:{_POWER}|(?:\d+ )?[13]/[24](?= ?{ENERGY_UNIT})|(?:\d+ ?)?[½¼¾]"
    rf"|{_DIGITS}(?:[eE][+-]?\d+|{_TIMES}{_POWER}|k(?= {ENERGY_UNIT}))?(?i:{_HALF})"
    rf"|\b(?i:{_WORDS}{_HALF}|(?:{'|'.join(_COUNTS)})\b|half(?: an?)?(?= {ENERGY_UNIT})))"
)


def number(spelling: str, decimal_comma: bool = False) -> Decimal:
    """The value of a match of NUMBER. `decimal_comma` says that the text has a number like 12,5."""
    text = spelling.lower()
    if text in _COUNTS:
        return Decimal(_COUNTS[text])
    if text.startswith("half"):
        return Decimal("0.5")
    if power := re.fullmatch(rf"(?:(.+?){_TIMES})?({_POWER})", text):
        exponent = re.sub(r"[^\d-]", "", power[2][2:].translate(_SUPERSCRIPTS))
        return EXACT.multiply(_digits(power[1] or "1", decimal_comma), split_quantity(f"1e{exponent}")[0])
    if mixed := re.fullmatch(r"(\d*?) ?(?:([13])/([24])|([½¼¾]))", text):
        part = Decimal(_FRACTIONS[mixed[4]]) if mixed[4] else Decimal(mixed[2]) / Decimal(mixed[3])
        return Decimal(mixed[1] or 0) + part
    digits = re.match(rf"{_DIGITS}(?:e[+-]?\d+)?", text)
    start = _digits(digits[0], decimal_comma) if digits else Decimal(0)
    return _words(start, re.findall("[a-z]+", text[digits.end() if digits else 0 :]))


def _digits(digits: str, decimal_comma: bool) -> Decimal:
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits):
        if decimal_comma:
            raise InputError(f"{digits!r} is ambiguous in a text with decimal commas")
        digits = digits.replace(",", "")
    return split_quantity(digits)[0]


def _words(group: Decimal, words: list[str]) -> Decimal:
    total, place = Decimal(0), None
    for word in words:
        if word == "point":
            place = Decimal(1)
        elif word == "half":
            group += Decimal("0.5")
        elif word in _VALUES:
            place = place and place / 10
            group += _VALUES[word] * (place or 1)
        elif word == "hundred":
            group = (group or Decimal(1)) * 100
        elif word in _SCALES or word == "k":
            total, group = total + (group or 1) * _SCALES.get(word, 1000), Decimal(0)
    return EXACT.add(total, group)


def unit_name(spelling: str) -> str:
    """A match of ENERGY_UNIT under the name that physjax.units knows."""
    text = spelling.lower()
    if text.startswith(("ft", "foot")):
        return "foot_pound"
    if text.startswith("therm"):
        return "therm"
    if spelling.endswith("m"):
        return "kJ" if text.startswith("k") else "J"
    return "Btu" if text.startswith("british") else spelling
