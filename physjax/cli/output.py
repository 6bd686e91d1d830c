"""Printing and saving results."""

import csv
import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def print_json(document: Any) -> None:
    """One strict JSON document. Arrays become lists, and a number that is not finite becomes null."""
    print(json.dumps(_plain(document), allow_nan=False))


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return str(value) if isinstance(value, Path) else value


def write_csv(path: str | Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Numbers keep every digit. Text that a spreadsheet would run as a formula gets an apostrophe first."""

    def cells(row: Sequence[Any]) -> list[Any]:
        return [
            f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in _plain(row)
        ]

    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(cells(header))
        writer.writerows(map(cells, rows))


def format_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    """Aligned plain text: columns of numbers to the right, with six digits, and the others to the left."""
    body = [_plain(row) for row in rows]
    columns = []
    for index, title in enumerate(header):
        cells = [row[index] for row in body]
        texts = [title, *(f"{c:.6g}" if isinstance(c, float) else "" if c is None else str(c) for c in cells)]
        align = str.ljust if any(isinstance(cell, str) for cell in cells) else str.rjust
        width = max(map(len, texts))
        columns.append([align(text, width) for text in texts])
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    print(format_table(header, rows))
