"""The keys of a law file, and the type of each."""

import math
import sys
import tomllib
from collections.abc import Iterable, Mapping
from typing import Any

from physjax.errors import InputError, suggestion
from physjax.laws.law import Parameter

MAX_ENTRIES = 500
MAX_LABEL = 200

EXAMPLES = {
    "name": 'name = "decay"',
    "equations": 'equations = ["x\' = -k*x"]',
    "span": "span = 10",
}
TABLES = ("parameters", "definitions", "initial", "final", "units")
KEYS = (*EXAMPLES, "description", "variable", "outputs", "answer", "signature", *TABLES)


def read_document(text: str) -> dict[str, Any]:
    try:
        document = tomllib.loads(text)
    except RecursionError:
        raise InputError("nesting of lists or tables is past the limit. A law needs three levels.") from None
    except ValueError as error:
        raise InputError(
            f"not valid TOML: {error}. Put expressions, and keys with a prime, in straight double quotes "
            '("x\'" = "2*A"), write decimals with a point, and give each key once.'
        ) from None
    known_keys(document, KEYS, "")
    for key in TABLES:
        if not isinstance(document.setdefault(key, {}), dict):
            raise InputError(f"{key}: expected a table. Start it with the line [{key}].")
        _few_enough(document[key], key)
    for key, example in EXAMPLES.items():
        if key not in document:
            strayed = [table for table in TABLES if key in document[table]]
            remedy = f"Move it above the first table: it is now in [{strayed[0]}]" if strayed else "Add it"
            raise InputError(f"{key}: this key is missing. {remedy}. For example: {example}")
    return document


def known_keys(table: Iterable[str], known: Iterable[str], prefix: str) -> None:
    names = list(known)
    for key in table:
        if key not in names:
            raise InputError(f"{prefix}{key}: unknown key {key!r}. {suggestion(key, names)}")


def label(value: object, where: str) -> str:
    if not isinstance(value, str) or not value.strip() or not value.isprintable() or len(value) > MAX_LABEL:
        raise InputError(f"{where}: expected one line of text in quotes, of 1 to {MAX_LABEL} characters.")
    if "\ufffd" in value:
        raise InputError(f"{where}: {value!r} is not UTF-8 text. Save the file with the encoding UTF-8.")
    return value.strip()


def formula(value: object, where: str) -> str:
    if isinstance(value, str):
        return value
    if not _is_number(value):
        raise InputError(f"{where}: expected a finite number, or an expression in quotes.")
    return repr(value)


def strings(value: object, where: str) -> list[str]:
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise InputError(f'{where}: expected a list of texts in quotes, as in {where} = ["…", "…"].')
    _few_enough(items, where)
    return items


def parameter(name: str, entry: object) -> Parameter:
    where = f"parameters.{name}"
    usage = f"Write {name} = {{ range = [low, high] }}, or put a fixed value in [definitions]."
    if not isinstance(entry, Mapping):
        raise InputError(f"{where}: expected a table with a range. {usage}")
    known_keys(entry, ("range", "scale", "unit", "quantity"), f"{where}.")
    ends = entry.get("range")
    if not isinstance(ends, list) or len(ends) != 2 or not all(map(_is_number, ends)):
        raise InputError(f"{where}.range: expected two finite numbers. {usage}")
    low, high = map(float, ends)
    if low > high:
        raise InputError(f"{where}.range: the range is reversed. Write [{high:g}, {low:g}].")
    if math.isinf(high - low):
        raise InputError(f"{where}.range: its width is past the limit of 1.8e308. Use larger units.")
    scale = entry.get("scale", "linear")
    if scale not in ("linear", "log"):
        raise InputError(
            f"{where}.scale: unknown scale {scale!r}. {suggestion(str(scale), ('linear', 'log'))}"
        )
    if scale == "log" and low <= 0:
        raise InputError(f"{where}.range: a log scale needs a range above zero. Raise it, or drop the scale.")
    unit, quantity = (
        None if entry.get(key, "") == "" else label(entry[key], f"{where}.{key}")
        for key in ("unit", "quantity")
    )
    return Parameter(name, low, high, scale == "log", unit, quantity)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) <= sys.float_info.max


def _few_enough(entries: list[str] | dict[str, Any], where: str) -> None:
    if len(entries) > MAX_ENTRIES:
        raise InputError(f"{where}: {len(entries):,} entries pass the limit of {MAX_ENTRIES}. Use fewer.")
