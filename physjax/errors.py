"""The one error that users are meant to see."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Bad input. The message names the cause and the remedy; the command line exits with status 2."""


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else lists them."""
    names = list(known)
    near = [other for other in names if other.lower() == name.lower()] or difflib.get_close_matches(name, names, 1)
    if near:
        return f"Did you mean {near[0]!r}?"
    return f"Choose from: {', '.join(names)}." if names else "There are none to choose from."
