"""Physical laws as text, many-seed surrogates, and one checker. Each name loads on first use."""

from typing import TYPE_CHECKING

from physjax.lazy import lazy_names

if TYPE_CHECKING:
    from physjax.errors import InputError as InputError
    from physjax.laws import load_law as load_law
    from physjax.simulation import simulate as simulate
    from physjax.studies import compare as compare
    from physjax.training import Recipe as Recipe
    from physjax.training import Run as Run
    from physjax.training import get_recipe as get_recipe
    from physjax.training import load_run as load_run
    from physjax.training import train as train

__all__, __getattr__ = lazy_names(
    __name__,
    errors=["InputError"],
    laws=["load_law"],
    simulation=["simulate"],
    studies=["compare"],
    training=["Recipe", "Run", "get_recipe", "load_run", "train"],
)
