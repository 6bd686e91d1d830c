"""A text file as a table. polars splits the rows; the layout around them is found here."""

import contextlib
import functools
import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from physjax.checker.text_files import read_text
from physjax.errors import InputError, suggestion
from physjax.tables.cells import decimal_mark, to_numbers, to_seconds
from physjax.tables.headings import Heading, read_headings
from physjax.tables.layout import COMMENT, SAMPLE_LINES, SPACES, Layout, find_layout
from physjax.units import convert, is_unit, parse_value

if TYPE_CHECKING:
    from jaxtyping import Float

MAX_BYTES = 1_000_000_000
MAX_CELLS_WITH_UNITS = 10_000  # distinct ones in a column: each goes through pint


@dataclass(frozen=True)
class Column:
    values: "Float[np.ndarray, ' rows']"  # NaN where there is no number
    faults: dict[str, np.ndarray]  # a cause -> the rows that it applies to
    unconverted: str | None  # the file's unit, if there was none to convert it to


@dataclass(frozen=True)
class Table:
    headings: list[Heading]
    layout: Layout
    cells: pl.DataFrame  # text, without empty rows; one column more than the table, for rows that overflow
    lines: np.ndarray  # each row's line in the file

    def label(self, index: int) -> str:
        text = self.headings[index].text
        return f"column {index + 1}" + (f" ({text[:40]!r})" if text else "")

    def find(self, name: str, others: Collection[str] = ()) -> int | None:
        """The column of this name, whatever its unit. Case matters only to tell it from `others`."""
        free = [
            (i, h) for i, h in enumerate(self.headings) if name in h.names or not set(others) & set(h.names)
        ]
        for matches in (
            lambda heading: name == heading.text,
            lambda heading: name in heading.names,
            lambda heading: name.casefold() in map(str.casefold, heading.names),
            lambda heading: heading.tentative and _is_with_unit(name, heading),
        ):
            found = [index for index, heading in free if matches(heading)]
            if len(found) > 1:
                listed = " and ".join(map(self.label, found[:2]))
                raise InputError(f"{listed} both match {name!r}; rename one, or choose by number")
            if found:
                return found[0]
        return None

    def choose(self, wanted: str) -> int:
        """The column with this header or, failing that, this number, counting from 1."""
        if (index := self.find(wanted)) is not None:
            return index
        if wanted.isdecimal() and 1 <= int(wanted) <= len(self.headings):
            return int(wanted) - 1
        headers = [heading.text for heading in self.headings if heading.text]
        hint = suggestion(wanted, headers) if headers else "The file has no header."
        raise InputError(f"there is no column {wanted!r}. {hint} Numbers run from 1 to {len(self.headings)}")

    def column(self, index: int, unit: str | None = None, stated: str | None = None) -> Column:
        """The numbers in `unit`. `stated` overrides the header's unit."""
        heading, cells = self.headings[index], _stripped(self.cells.to_series(index))
        heading = replace(heading, unit=stated, tentative=False) if stated else heading
        try:
            if (numbers := to_seconds(cells)) is not None:
                heading = replace(heading, unit="s", tentative=False)
            values = (to_numbers(cells, self._mark) if numbers is None else numbers).to_numpy(writable=True)
            values = _converted(values, heading, unit)
        except InputError as error:
            raise InputError(f"{self.label(index)}: {error}") from None
        odd = np.flatnonzero(np.isnan(values) & cells.is_not_null().to_numpy())
        if len(odd) and (texts := cells.gather(odd)).n_unique() <= MAX_CELLS_WITH_UNITS:
            read = functools.cache(lambda text: _with_unit(text, unit))
            values[odd] = [read(text) for text in texts]

        blank, overflow = cells.is_null().to_numpy(), _stripped(self.cells[:, -1]).is_not_null().to_numpy()
        faults = {
            "there are more cells than in other rows": overflow,
            f"{self.label(index)} is blank": blank & ~overflow,
            f"{self.label(index)} is not a finite number": ~np.isfinite(values) & ~blank & ~overflow,
        }
        values[overflow | ~np.isfinite(values)] = np.nan
        return Column(values, faults, None if unit or heading.tentative else heading.unit)

    @functools.cached_property
    def _mark(self) -> str | None:
        head = pl.concat([_stripped(column) for column in self.cells.head(SAMPLE_LINES)])
        by_convention = "," if self.layout.separator == ";" and head.str.contains(r"\d,\d").any() else None
        return decimal_mark(head) or by_convention


def read_table(path: str | Path) -> Table:
    """`-` is standard input."""
    lines = pl.Series([read_text(path, MAX_BYTES)]).str.split("\n").explode()
    if lines.str.contains("[！-～]").any():  # as East Asian keyboards type them
        lines = lines.str.replace_many({chr(code + 0xFEE0): chr(code) for code in range(33, 127)})
    try:
        layout = find_layout(lines.head(SAMPLE_LINES).to_list())
        lines = lines.slice(layout.first_row)
        filled = lines.str.contains(r'[^\s,;|"]') & ~lines.str.contains(COMMENT)
        lines = lines.filter(filled)
        if layout.separator == SPACES:
            lines = lines.str.strip_chars().str.replace_all(r"\s{2,}|\t", " ")
        # A row is a line, so that one stray quote cannot swallow the rows below it.
        if lines.str.contains('"', literal=True).any():
            mark = re.escape(layout.separator)
            lines = lines.str.replace_all(f'{mark} +"', f'{layout.separator}"').str.replace_all(
                f'" +({mark}|$)', '"${1}'
            )
            paired = lines.str.contains(f'^(?:(?:"(?:[^"]|"")*"|[^"{mark}]*)(?:{mark}|$))*$')
            lines = lines.zip_with(paired, lines.str.replace_all('"', "'", literal=True))
        names = pl.Series([layout.separator.join(map(str, range(layout.width + 1)))])
        body = pl.concat([names, lines.rename("")]).str.join("\n").cast(pl.Binary).item()
        del lines
        cells = pl.read_csv(body, separator=layout.separator, infer_schema=False, truncate_ragged_lines=True)
    except (InputError, pl.exceptions.PolarsError) as error:
        raise InputError(f"cannot read {path}: {str(error).splitlines()[0]}") from None
    numbers = np.flatnonzero(filled.to_numpy()) + layout.first_row + 1
    return Table(read_headings(layout.header, layout.width), layout, cells, numbers)


def _stripped(cells: pl.Series) -> pl.Series:
    cells = cells.str.strip_chars()
    return cells.set(cells == "", None)  # type: ignore[arg-type]


def _is_with_unit(name: str, heading: Heading) -> bool:
    stem = heading.names[-1].removesuffix(heading.unit or "")[:-1]
    return stem.casefold() == name.casefold() and is_unit(heading.unit or "")


def _converted(values: np.ndarray, heading: Heading, unit: str | None) -> np.ndarray:
    if not (heading.unit and unit):
        return values
    try:
        return convert(values, heading.unit, unit)
    except InputError as error:
        # TIME (MS), Angle (Degrees), C (UF). Only MOHM could well be either prefix.
        lower = heading.unit.lower()
        guesses = [lower] * (lower != "mohm") + [lower[0] + lower[1:].capitalize()] * (lower[0] in "unpk")
        for guess in guesses:
            with contextlib.suppress(InputError):
                return convert(values, guess, unit)
        if heading.tentative:
            return values
        raise error from None


def _with_unit(text: str, unit: str | None) -> float:
    try:
        return parse_value(text, unit)
    except InputError:
        return np.nan
