"""Finds the cells of a Markdown, CSV or space-aligned table, so that each number meets its heading."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from physjax.extractor.numerals import ENERGY_UNIT, NUMBER

_NUMERIC = re.compile(rf"[+-]?{NUMBER} ?(?:{ENERGY_UNIT})?")
_RULE = re.compile(r"[\s|:+=,;-]*")
# A cell ends at the delimiter; the last pattern is for columns lined up with spaces.
_CELLS = {
    **{mark: re.compile(rf'(?:^|(?<=[{mark}])) *(?:"([^"]*)" *|([^{mark}]*))') for mark in "|\t;,"},
    "  ": re.compile(r"(\S+(?: \S+)*)()"),
    " ": re.compile(r"([^\s(\[]+(?: ?[(\[][^)\]]*[)\]])?)()"),
}


@dataclass(frozen=True)
class Cell:
    start: int
    end: int
    heading: str


def numeric_cells(text: str) -> list[Cell]:
    """Each cell that holds only a number, under a row of headings with as many cells."""
    lines = [line for line in re.finditer(r"[^\r\n]+", text) if not _RULE.fullmatch(line[0])]
    cells: list[Cell] = []
    at = 0
    while at < len(lines) - 1:
        tables = (list(_rows(lines[at][0], lines[at + 1 :], mark)) for mark in _CELLS if mark in lines[at][0])
        rows = next(filter(any, tables), [])
        cells += [cell for row in rows for cell in row]
        at += 1 + len(rows)
    return cells


def _rows(header: str, lines: list[re.Match[str]], mark: str) -> Iterator[list[Cell]]:
    headings = [name for name, _ in _split(header, mark)]
    if len(headings) < 2 or any(re.match(r"[+-]?\d", name) for name in headings):
        return
    if re.search(rf"\d ?{ENERGY_UNIT}|[:=] *\d", header):
        return
    for line in lines:
        row = _split(line[0], mark)
        numeric = [bool(_NUMERIC.fullmatch(cell)) for cell, _ in row]
        # Prose has commas and spaces too: "in = 1,250 kJ" is no pair of cells.
        prose = mark == "," and re.search(r"[:=]|[a-z] \d{1,3},\d{3} ?[A-Za-z]", line[0])
        if len(row) != len(headings) or prose or (mark == " " and not all(numeric)):
            return
        yield [
            Cell(line.start() + start, line.start() + start + len(cell), heading)
            for (cell, start), heading, is_number in zip(row, headings, numeric, strict=True)
            if is_number
        ]


def _split(line: str, mark: str) -> list[tuple[str, int]]:
    cells = []
    for match in _CELLS[mark].finditer(line):
        group = 1 if match[1] is not None else 2
        cells.append((match[group].rstrip(), match.start(group)))
    return cells
