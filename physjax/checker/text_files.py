"""Reading the data files that users bring."""

import sys
from pathlib import Path

import charset_normalizer

from physjax.errors import InputError


def read_text(path: str | Path, max_bytes: int) -> str:
    """The text, with plain line ends. `-` is standard input."""
    if path != "-" and Path(path).stat().st_size > max_bytes:
        raise InputError(f"{path} is over the limit of {max_bytes:,} bytes; split it")
    raw = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
    match = charset_normalizer.from_bytes(raw, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=9).best()
    if match is None or "\0" in (text := str(match))[:10_000]:
        raise InputError(f"{path} is not a text file; save or export it as text, in UTF-8")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
