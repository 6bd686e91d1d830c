"""Files of texts: JSON Lines, one object a line."""

import json
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from physjax.errors import InputError
from physjax.extractor.extraction import Extraction, refusal

MAX_BYTES = 100_000_000


@dataclass(frozen=True)
class Row:
    """`fault` says why the line holds no text to read."""

    line: int
    fields: dict[str, Any]
    fault: str = ""


def read_rows(path: str) -> list[Row]:
    """`-` is standard input. A broken line becomes a row with a fault, so that the rest still run."""
    with sys.stdin.buffer if path == "-" else Path(path).open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES // 10**6} MB; split it")
    rows = [_row(number, line) for number, line in enumerate(data.splitlines(), 1) if line.strip()]
    if not any(row.fields for row in rows):
        cause = rows[0].fault if rows else "it is empty"
        raise InputError(f'cannot read {path}: {cause}; write UTF-8 lines like {{"id": 1, "text": "..."}}')
    return rows


def _row(number: int, line: bytes) -> Row:
    try:
        fields = json.loads(line.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        return Row(number, {}, f"line {number} is not valid JSON ({getattr(error, 'msg', error)})")
    if not isinstance(fields, dict):
        return Row(number, {}, f"line {number} is not a JSON object")
    fields = {key.strip().lower(): value for key, value in fields.items()}
    return Row(
        number, fields, "" if isinstance(fields.get("text"), str) else f'line {number} has no "text" string'
    )


def extract_rows(extractor: Callable[[list[str]], list[Extraction]], rows: Sequence[Row]) -> list[Extraction]:
    found = iter(extractor([row.fields["text"] for row in rows if not row.fault]))
    return [refusal(row.fault) if row.fault else next(found) for row in rows]
