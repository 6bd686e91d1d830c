"""Text cells to numbers: decimal commas, thousands marks, clock times."""

import polars as pl

from physjax.errors import InputError

_GROUPED = r"^[+-]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+$"  # 1,234: thousands or a decimal?
_CLOCK = r"^(?:(\d+):)?(\d+):(\d\d(?:[.,]\d+)?)$"


def decimal_mark(cells: pl.Series) -> str | None:
    """The mark that some cell proves to be the decimal one."""
    counts = {}
    for mark in ".,":
        last = cells.str.contains(rf"^[+−-]?[\d.,\s'’]*\{mark}\d+([eE][+-]?\d+)?$")
        counts[mark] = (last & ~cells.str.contains(_GROUPED.format(mark=mark))).sum()
    return max(counts, key=lambda mark: counts[mark]) if any(counts.values()) else None


def to_numbers(cells: pl.Series, table_mark: str | None) -> pl.Series:
    """Null where a cell holds no number. `table_mark` decides where the column's own cells leave it open."""
    numbers = cells.cast(pl.Float64, strict=False)
    if numbers.null_count() == cells.null_count() and table_mark != ",":
        return numbers
    cells = cells.str.replace_all("−", "-", literal=True).str.strip_prefix("'")
    mark = decimal_mark(cells.drop_nulls().head(10_000)) or decimal_mark(cells) or table_mark
    if mark is None and (open_cells := cells.filter(cells.str.contains(_GROUPED.format(mark=",")))).len():
        cell = open_cells[0]
        if not open_cells.str.contains(",.*,").any():
            raise InputError(
                f"{cell!r} is ambiguous: write {cell.replace(',', '')} or {cell.replace(',', '.')}"
            )
    other = "." if mark == "," else ","
    grouped = cells.str.contains(rf"^[+-]?[1-9]\d{{0,2}}([\{other}\s'’]\d{{3}})+([.,]\d*)?$")
    if grouped.any():
        cells = cells.str.replace_all(rf"[\{other}\s'’]", "").zip_with(grouped.fill_null(False), cells)
    cells = cells.str.replace(",", ".", literal=True)
    numbers = cells.cast(pl.Float64, strict=False)
    if numbers.null_count() > cells.null_count():  # Fortran's exponent
        numbers = cells.str.replace(r"[dD]([+-]\d+)$", "e${1}").cast(pl.Float64, strict=False)
    return numbers


def to_seconds(cells: pl.Series) -> pl.Series | None:
    """Clock times and ISO dates as seconds, or None if the column holds neither."""
    head = cells.drop_nulls().head(10)
    if head.str.contains(_CLOCK).any():
        parts = cells.str.replace(",", ".").str.extract_groups(_CLOCK).struct.unnest().cast(pl.Float64)
        return 3600 * parts["1"].fill_null(0) + 60 * parts["2"] + parts["3"]
    if head.str.contains(r"^\d{4}-\d\d-\d\d[T ]\d\d:\d\d").any():
        try:
            return cells.str.to_datetime(strict=False, time_zone="UTC").dt.epoch("us") / 1e6
        except pl.exceptions.PolarsError:
            return None
    return None
