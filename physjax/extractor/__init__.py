"""From an engineer's words to a checked energy balance. A language model reads; the checker judges."""

from collections.abc import Sequence
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, overload

from physjax.errors import InputError

if TYPE_CHECKING:
    from physjax.extractor.extraction import Extraction, Extractor

__all__ = ["extract", "load_extractor"]


def require_extra() -> None:
    if missing := [name for name in ("torch", "transformers", "peft") if not find_spec(name)]:
        raise InputError(
            f"the extractor needs {', '.join(missing)}; install with: pip install 'physjax[extractor]'"
        )


def load_extractor(adapter: str | Path | None = None) -> "Extractor":
    """Load an adapter's folder, or else the shipped one. Call the result with a list of texts."""
    require_extra()
    from physjax.extractor.extraction import Extractor

    return Extractor.load(adapter)


@lru_cache(1)
def _shipped() -> "Extractor":
    return load_extractor()


@overload
def extract(text: str, adapter: str | Path | None = None) -> "Extraction": ...  # type: ignore[overload-overlap]
@overload
def extract(text: Sequence[str], adapter: str | Path | None = None) -> "list[Extraction]": ...
def extract(text: str | Sequence[str], adapter: str | Path | None = None) -> "Extraction | list[Extraction]":
    """Read and check one text, or each of several. The shipped model stays loaded between calls."""
    extractor = _shipped() if adapter is None else load_extractor(adapter)
    return extractor([text])[0] if isinstance(text, str) else extractor(list(text))
