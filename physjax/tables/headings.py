"""A column's name and unit, from the ways in which headers spell them."""

import re
from dataclasses import dataclass

from physjax.units import is_unit

_BRACKETED = re.compile(r"([^(\[]*)(?:\[([^\]]*)\]|\((.*)\))(.*)")
_SEPARATED = re.compile(r"(.+?)(?:\s*/\s*|\s+in\s+|,\s*)(.+)")
_SUFFIXED = re.compile(r"(.+)[_ ](\S+)")
_DERIVATIVE = re.compile(r"d([2²]?)(\w+?) ?/ ?d\w\^?[2²]?|(\w+?)_?(d?)dot")
_PRIMES = str.maketrans({"′": "'", "’": "'", "´": "'", "″": "''"})


@dataclass(frozen=True)
class Heading:
    text: str  # as it stands in the file
    names: tuple[str, ...]  # what it may be called
    unit: str | None = None
    tentative: bool = False  # the "ms" of time_ms is a unit, but the "g" of speed_g may be a label


def read_headings(rows: list[list[str]], width: int) -> list[Heading]:
    if not rows:
        return [Heading("", ())] * width
    units = [""] * width
    if len(rows) > 1 and _is_unit_row(rows[-1]):
        rows, units = rows[:-1], [re.sub(r"^\((.*)\)$|^\[(.*)\]$", r"\1\2", cell) for cell in rows[-1]]
    headings = []
    for cells, unit in zip(zip(*reversed(rows), strict=True), units, strict=True):
        readings = [_heading(cell) for cell in cells if cell] or [Heading("", ())]
        names = tuple(name for reading in readings for name in reading.names)
        stated = next((reading for reading in readings if reading.unit), readings[0])
        if unit.strip("- "):
            stated = Heading("", (), unit.strip())
        headings.append(Heading(readings[0].text, names, stated.unit, stated.tentative))
    return headings


def _is_unit_row(row: list[str]) -> bool:
    cells = [cell for cell in row if cell]
    if all(cell[0] in "([" for cell in cells):
        return True
    if any(re.match(r"t(\W|$)|[^(\[/*]+[(\[]", cell) for cell in cells):  # to pint, t is a tonne
        return False
    return 2 * sum(is_unit(cell) or is_unit(cell.lower()) for cell in cells) >= len(cells)


def _heading(text: str) -> Heading:
    name, unit, tentative = " ".join(text.translate(_PRIMES).split()), None, False
    names = [text, name]
    if match := _BRACKETED.fullmatch(name):
        name, unit = match[1].strip(" /_"), (match[2] or match[3] or "").strip().removeprefix("in ")
        unit = None if unit in ("", "-", "t", "x") else unit  # x(t) is a function
    elif not _DERIVATIVE.fullmatch(name) and (match := _SEPARATED.fullmatch(name)):
        name, unit = match.groups()
    elif not _DERIVATIVE.fullmatch(name) and (match := _SUFFIXED.fullmatch(name)):
        return Heading(text, tuple(names), match[2], tentative=True)
    if match := _DERIVATIVE.fullmatch(name):
        names.append((match[2] or match[3]) + ("''" if match[1] or match[4] else "'"))
    return Heading(text, (*names, name), unit, tentative)
