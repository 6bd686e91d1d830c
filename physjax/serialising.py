"""Results as plain data and as CSV."""

import csv
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def plain(value: Any) -> Any:
    """As JSON can hold it: arrays become lists, and a number that is not finite becomes None."""
    if hasattr(value, "tolist"):
        if (abs(value) < math.inf).all():
            return value.tolist()
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return str(value) if isinstance(value, Path) else value


def write_csv(path: str | Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Numbers keep every digit. Text that a spreadsheet would run as a formula gets an apostrophe first."""

    def cells(row: Sequence[Any]) -> list[Any]:
        return [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in plain(row)]

    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(cells(header))
        writer.writerows(map(cells, rows))


def write_columns(path: str | Path, columns: Sequence[tuple[str, Any]]) -> None:
    """`write_csv` for named arrays of numbers, at millions of rows a second."""
    import polars as pl

    write_csv(path, [name for name, _ in columns], [])
    with Path(path).open("ab") as file:
        pl.DataFrame([values for _, values in columns], orient="col").write_csv(file, include_header=False)
