"""How the generated texts type their numbers, their units and their mistakes."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from random import Random

from physjax.extractor.grammar import Slot
from physjax.extractor.numerals import SMALL, TENS

# In kJ. Written out here, so that the generator's truth does not lean on the code that it tests.
_UNITS = {
    **dict.fromkeys(["kJ", "kj", "KJ", "kilojoules"], Decimal(1)),
    **dict.fromkeys(["J", "joules"], Decimal("0.001")),
    **dict.fromkeys(["MJ", "megajoules"], Decimal(1000)),
    **dict.fromkeys(["kWh", "kwh", "kilowatt-hours", "kW·h"], Decimal(3600)),
    **dict.fromkeys(["Wh", "watt hours"], Decimal("3.6")),
    **dict.fromkeys(["kcal", "kilocalories"], Decimal("4.184")),
    **dict.fromkeys(["Btu", "BTU"], Decimal("1.05505585262")),
}
_NOT_ENERGY = [
    "kW",
    "kW",
    "kW",
    "W",
    "W",
    "MW",
    "watts",
    "kilowatts",
    "kJ/s",
    "kJ/kg",
    "Btu/h",
    "kJ per hour",
    "hp",
]
_FORMS = ["grouped", "spaced", "comma", "exponent", "power", "words", "glued"]


@dataclass(frozen=True)
class Style:
    random: Random
    units: list[str]
    form: str
    minus: str

    @classmethod
    def draw(cls, random: Random, kind: str, declared: str | None) -> "Style":
        units = random.sample(list(_UNITS), 2) if kind == "units" else ["kJ"]
        form = random.choice(_FORMS) if kind == "numbers" else "plain"
        return cls(random, [declared] if declared else units, form, random.choice("--−–"))

    def value(self) -> Decimal:
        places = self.random.choice([0, 0, 1]) if self.form != "words" else 0
        return Decimal(self.random.randint(1, 9999)).scaleb(-places) * _UNITS[self.random.choice(self.units)]

    def spell(self, slot: Slot, kilojoules: Decimal) -> str:
        if slot.word:
            return slot.word
        if slot.role.startswith("count"):
            return self.random.choice([SMALL[int(kilojoules)]] * 2 + [str(kilojoules)])
        unit = min(self.units, key=lambda unit: len(f"{(kilojoules / _UNITS[unit]).normalize():f}"))
        number = slot.sign.replace("-", self.minus) + self._number((kilojoules / _UNITS[unit]).normalize())
        if slot.role.endswith("_power"):
            return f"{number} {self.random.choice(_NOT_ENERGY)}"
        if slot.bare or slot.role.endswith("_unitless"):
            return number
        return f"{number}{'' if self.form == 'glued' else ' '}{unit}"

    def _number(self, number: Decimal) -> str:
        mantissa, exponent = f"{number:e}".replace("+", "").split("e")
        match self.form:
            case "grouped" | "spaced":
                return f"{number:,f}".replace(",", "," if self.form == "grouped" else " ")
            case "comma":
                return f"{number:f}".replace(".", ",")
            case "exponent":
                return f"{mantissa}e{exponent}"
            case "power":
                return f"{mantissa} × 10^{exponent}"
            case "words" if number < 100_000 and self.random.random() < 0.8:
                return _words(int(number))
        return f"{number:f}"


def _words(number: int) -> str:
    for size, name, joint in ((1000, "thousand", " "), (100, "hundred", " and ")):
        if number >= size:
            return f"{_words(number // size)} {name}" + (
                joint + _words(number % size) if number % size else ""
            )
    if number < 20:
        return SMALL[number]
    return TENS[number // 10 - 2] + (f"-{SMALL[number % 10]}" if number % 10 else "")


def sloppy(random: Random) -> Callable[[str], str]:
    """One typist's habits, to apply to each stretch of words."""
    lower, upper, terse, unpunctuated, typos = (random.random() < p for p in (0.1, 0.01, 0.08, 0.05, 0.12))

    def slip(word: re.Match[str]) -> str:
        if random.random() > 0.12:
            return word[0]
        text, at = word[0], random.randrange(2, len(word[0]) - 1)
        head, letter, tail = text[:at], text[at], text[at + 1 :]
        return random.choice([head + tail, head + letter * 2 + tail, head + tail[0] + letter + tail[1:]])

    def mistype(text: str) -> str:
        if terse:
            text = re.sub(r"(?i)\b(?:the|an?|its) ", "", text)
        if unpunctuated:
            text = re.sub(r"(?<=[a-z])[.,?](?= [A-Za-z])|\?", "", text)
        if typos:
            text = re.sub(r"[a-z]{5,}", slip, text)
        return text.lower() if lower else text.upper() if upper else text

    return mistype
