"""Physical laws as text, many-seed surrogates, and one checker. Each name loads on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from physjax.errors import InputError as InputError
    from physjax.laws import load_law as load_law
    from physjax.simulation import simulate as simulate

_HOMES = {
    "InputError": "errors",
    "load_law": "laws",
    "simulate": "simulation",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'physjax' has no attribute {name!r}")
    return getattr(import_module(f"physjax.{_HOMES[name]}"), name)
