"""JSON as people and language models hand it over: alone, in a code fence, in an array or a line each."""

import json
import re
from decimal import Decimal, InvalidOperation
from typing import Any

from physjax.errors import InputError

MAX_CHARACTERS = 100_000_000
MAX_DEPTH = 50

_FENCE = re.compile(r"```[A-Za-z]*(.*?)(?:```|\Z)", re.S)
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\\n]|\\.)*+"?|[][{}]')
_BETWEEN = re.compile(r"[\s,]*")


class Members(list[tuple[str, Any]]):
    """A JSON object's keys and values in order. A dict would hide a repeated key."""


def _number(text: str) -> Decimal:
    try:
        return Decimal(text)
    except InvalidOperation:  # an exponent of twenty digits
        return Decimal("Infinity")


_DECODER = json.JSONDecoder(
    object_pairs_hook=Members, parse_float=_number, parse_int=_number, parse_constant=_number
)


def read_documents(text: str) -> list[Any]:
    """Each top-level value, with exact numbers. A broken line among JSON Lines comes as its InputError."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the text is over {MAX_CHARACTERS:,} characters; check it in parts")
    text = text.removeprefix("\ufeff")
    if not text.lstrip().startswith(("{", "[")):
        text = "\n".join(_FENCE.findall(text)) or text
    if not text.strip():
        raise InputError("the text is empty; give a JSON object that holds the three energies")
    try:
        return _values(text)
    except InputError:
        lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
        whole = sum(line.startswith("{") and line.rstrip().endswith("}") for _, line in lines)
        if len(lines) < 2 or 2 * whole < len(lines):
            raise
    return [value for number, line in lines for value in _values_or_error(line, number)]


def _values_or_error(line: str, number: int) -> list[Any]:
    try:
        return _values(line, number)
    except InputError as error:
        return [error]


def _values(text: str, first_line: int = 1) -> list[Any]:
    depth = 0
    for token in _STRING_OR_BRACKET.finditer(text):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if depth > MAX_DEPTH:
            raise InputError(f"the JSON is nested more than {MAX_DEPTH} deep; give a flat object")
    values, position = [], 0
    while (position := _BETWEEN.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        try:
            value, position = _DECODER.raw_decode(text, position)
        except json.JSONDecodeError as error:
            place = f"line {error.lineno + first_line - 1}, column {error.colno}"
            raise InputError(f"not valid JSON at {place}: {error.msg}") from None
        values.append(value)
    return values
