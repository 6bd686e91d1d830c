"""Finding and reading law files."""

import json
import os
from pathlib import Path

from physjax.errors import InputError, suggestion
from physjax.laws.law import Law
from physjax.laws.parsing import parse_law

BUILT_IN = ("beam", "cantilever", "projectile", "pendulum", "spring", "rc", "damped", "kepler", "lc", "drag")
MAX_FILE_BYTES = 200_000


def load_law(law: "str | os.PathLike[str] | Law") -> Law:
    """A built-in law by its name, or a law file by its path. A Law comes back as it is."""
    if isinstance(law, Law):
        return law
    if not isinstance(law, str | os.PathLike):
        raise InputError(f"expected a law's name or the path of a law file, not {type(law).__name__}.")
    path = Path(__file__).parent / "built_in" / f"{law}.toml" if law in BUILT_IN else Path(law)
    try:
        with path.expanduser().open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except FileNotFoundError:
        neighbours = [str(other) for other in path.parent.glob("*.toml")][:20]
        near = suggestion(str(law), [*BUILT_IN, *neighbours])
        raise InputError(f"unknown law {str(law)!r}: no built-in law or file has that name. {near}") from None
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"cannot read the law {str(law)!r}: {error}. Give the path of a law file.") from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{law}: larger than the limit of {MAX_FILE_BYTES:,} bytes. Is this a law file?")
    # A byte that cannot be decoded does no harm in a comment. Where it matters, the parser refuses it.
    return parse_law(data.decode(json.detect_encoding(data), errors="replace"), str(law))
