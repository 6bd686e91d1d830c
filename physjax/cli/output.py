"""Printing results."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from physjax.serialising import plain


def print_json(document: Any) -> None:
    """One strict JSON document. Arrays become lists, and a number that is not finite becomes null."""
    print(json.dumps(plain(document), allow_nan=False))


def format_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    """Aligned plain text: columns of numbers to the right, with six digits, and the others to the left."""
    body = [plain(row) for row in rows]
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
