"""Finding the separator, the header and the first row of data, from the first lines of a file."""

import csv
import re
from collections import Counter
from dataclasses import dataclass

from physjax.errors import InputError

SAMPLE_LINES = 1000
MAX_COLUMNS = 2000
MAX_LINE = 100_000
SPACES = " "
COMMENT = r"^\s*(?:%|//|```|#(?:[^A-Z]|$|[A-Z]+(?:[^A-Z/!?]|$)))"  # but not a spreadsheet's #N/A or #DIV/0!

_BARE = r"[+−-]?(?:\d|[.,]\d)[\d.,]*+(?:[eEdD][+−-]?\d+)?"
_NUMBER = re.compile(rf"'?{_BARE}(?:[\s'’]\d{{3}}(?:[.,]\d+)?)*(?:\s?[^\W\d_]\S*|\s?[°%]\w?)?")
_BLANK = re.compile(r"|-+|nan|n/?a|null|none|[+-]?inf(inity)?|#\S+[!?A]", re.I)


@dataclass(frozen=True)
class Layout:
    separator: str
    width: int
    first_row: int  # the index of its line
    header: list[list[str]]  # up to three rows, each of `width` cells
    numeric: list[int]  # the columns that hold numbers


def find_layout(lines: list[str]) -> Layout:
    if any(len(line) > MAX_LINE for line in lines):
        raise InputError(f"a line is over {MAX_LINE:,} characters long; give one row of the table a line")
    commented = [bool(re.match(COMMENT, line)) for line in lines]
    plain = [line for line, comment in zip(lines, commented, strict=True) if not comment and line.strip()]
    separator = _separator(plain)
    rows = [
        [] if comment else _cells(line, separator) for line, comment in zip(lines, commented, strict=True)
    ]
    numbered = [row for row in rows if any(map(_NUMBER.fullmatch, row))]
    if not numbered:
        raise InputError("it holds no rows of numbers; give a table saved as text, such as CSV")
    typical = numbered[len(numbered) // 2 :]
    width = Counter(map(len, typical)).most_common(1)[0][0]
    if width > MAX_COLUMNS:
        raise InputError(f"it has {width:,} columns, past the limit of {MAX_COLUMNS:,}; put samples in rows")
    numeric = [i for i in range(width) if _holds_numbers([row[i] for row in typical if i < len(row)])]
    first = _first_row(rows, numeric, width)

    above = [
        re.sub(r"^\s*(#+|%+|//)" if c else "^", "", line)
        for line, c in zip(lines[:first], commented, strict=False)
    ]
    header = [row for line in above if (row := _header_cells(line, separator, width))]
    header = [row for row in header if 2 * sum(map(bool, row)) >= len(numeric) and len(row) >= min(width, 2)]
    named = [
        row
        for row in header
        if len(row) > max(numeric, default=0) and sum(map(bool, row)) >= min(len(numeric), 2)
    ]
    # A row with few cells is a title above the names, and units below them.
    header = header[header.index(named[0]) :][-3:] if named else []
    if header:  # the last columns may be blank in most rows
        width = max(width, min(len(header[-1]), max(map(len, numbered))))
    return Layout(separator, width, first, [(row + [""] * width)[:width] for row in header], numeric)


def _separator(lines: list[str]) -> str:
    data = [re.sub(r'"[^"]*"', "0", line) for line in lines if re.search(r"\d", line)]
    data = data[len(data) // 2 :]

    def usual(pattern: str) -> bool:
        return 2 * sum(bool(re.search(pattern, line)) for line in data) > len(data)

    if usual(r",\s*\t\s*\S"):
        return ","
    for separator in (";", "|", "\t"):
        if usual(re.escape(separator) if separator != "\t" else r"\S\s*\t|\t\s*\S.*\t"):
            return separator
    if usual(rf"^\s*{_BARE}(?<!,)(\s+{_BARE}(?<!,))+\s*$") or not usual(","):
        return SPACES if usual(r"\S\s+[+−.\d-]") else ";"
    # One column with decimal commas has no comma in its header.
    lone = usual(r"^\s*-?\d+,\d+([eE][+-]?\d+)?\s*$") and "," not in lines[0] and len(lines) > 1
    return ";" if lone and not any(re.search(r"[^\W\d_eE].*,|,.*[^\W\d_eE]", line) for line in lines) else ","


def _cells(line: str, separator: str) -> list[str]:
    line = " ".join(line.split()) if separator == SPACES else line
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]


def _header_cells(line: str, separator: str, width: int) -> list[str]:
    cells = _cells(line, separator)
    if separator != SPACES or len(cells) == width:
        return cells
    # Spaces inside names, as in "Time (s)  Position (m)" or "t / s x / m".
    for pattern in (r"\s*[\t,;]\s*|\s{2,}", r"(?<![/\s])\s+(?![\s(\[/])", r"(?<=[)\]])\s+"):
        if len(cells := re.split(pattern, line.strip())) == width:
            return cells
    return []


def _holds_numbers(cells: list[str]) -> bool:
    filled = [cell for cell in cells if not _BLANK.fullmatch(cell)]
    return 2 * sum(bool(_NUMBER.fullmatch(cell)) for cell in filled) >= len(filled) > 0


def _first_row(rows: list[list[str]], numeric: list[int], width: int) -> int:
    def count(row: list[str], *patterns: re.Pattern[str]) -> int:
        return sum(any(pattern.fullmatch(row[i]) for pattern in patterns) for i in numeric if i < len(row))

    whole = (
        index
        for index, row in enumerate(rows)
        if len(row) >= min(width, 2)
        and count(row, _NUMBER)
        and count(row, _NUMBER, _BLANK) == sum(i < len(row) for i in numeric)
    )
    first = next(whole, None)
    if first is None:
        raise InputError("no row holds numbers alone; give a table saved as text, such as CSV")
    # A row with one bad cell, between the header and the first whole row, is data too.
    names = [
        i for i, row in enumerate(rows[:first]) if len(row) >= width and any(row) and not count(row, _NUMBER)
    ]
    return next((i for i in range(names[-1], first) if count(rows[i], _NUMBER)), first) if names else first
