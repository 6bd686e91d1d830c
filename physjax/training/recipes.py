"""A recipe is data: copy one with `dataclasses.replace` and change what you like."""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, Literal

from physjax.errors import InputError, suggestion
from physjax.training.optimisers import AdamW, Muon

if TYPE_CHECKING:
    import optax

MAX_DRAWS = 100_000


@dataclass(frozen=True)
class Recipe:
    """Settings of the model, the data and the loop. Where one is None, it follows from the problem."""

    name: str = "default"
    # "paper" has raw inputs, the signature as the law stream, a squared loss, and predicts no amplitude.
    design: Literal["tuned", "paper"] = "tuned"
    width: int | None = None
    depth: int = 2
    heads: int = 4
    dropout: float = 0.0
    hide_law: bool = False  # the control: the network is not told which law it has

    draws: int = 1024  # for each law: training rows,
    calibration_draws: int = 256  # rows that set the band's width,
    test_draws: int = 256  # and rows that only the report sees

    steps: int | None = None
    epochs: int | None = None  # another way to set `steps`
    batch: int | None = None  # at most this many draws of a law in a step
    one_law_a_step: bool = False
    optimiser: "optax.GradientTransformation | Callable[[int], optax.GradientTransformation]" = Muon()
    physics_weight: float = 0.0
    physics_ramp_epochs: int = 10
    seeds_per_vmap: int | None = None

    def __post_init__(self) -> None:
        for name in ("width", "steps", "epochs", "batch", "seeds_per_vmap"):
            if getattr(self, name) is not None:
                require_count(name, getattr(self, name))
        for name in ("draws", "calibration_draws", "test_draws"):
            require_count(name, getattr(self, name), least=2, most=MAX_DRAWS)
        require_count("depth", self.depth)
        require_count("heads", self.heads)
        require_count("physics_ramp_epochs", self.physics_ramp_epochs, least=0)
        for name, limit in (("dropout", 1), ("physics_weight", math.inf)):
            value = getattr(self, name)
            if not (isinstance(value, Real) and 0 <= float(value) < limit):
                raise InputError(f"{name} is {value!r}. Give a number from 0 to below {limit}.")
        if self.design not in ("tuned", "paper"):
            raise InputError(f"design is {self.design!r}. Choose 'tuned' or 'paper'.")
        if not (callable(self.optimiser) or hasattr(self.optimiser, "update")):
            raise InputError("optimiser must be an optax transformation, or a function from steps to one.")

    @property
    def metric(self) -> str:
        return "shape_error" if self.design == "paper" else "error"

    def settings(self) -> dict[str, Any]:
        """As JSON. A user's optimiser is code, which a run does not store."""
        settings = {field.name: getattr(self, field.name) for field in fields(self)}
        return settings | {
            "optimiser": repr(self.optimiser) if isinstance(self.optimiser, Muon | AdamW) else "own"
        }


def require_count(name: str, value: object, least: int = 1, most: int = 2**31 - 1) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        raise InputError(f"{name} is {value!r}. Give a whole number from {least} to {most:,}.")


_DEFAULT = Recipe()
_QUICK = Recipe(
    name="quick",
    optimiser=Muon(rate=0.03, momentum=0.92, adam_share=0.3, power=1.4),
    width=24,
    steps=300,
    batch=4,
    draws=512,
    calibration_draws=128,
    test_draws=128,
)
_PAPER = Recipe(
    name="paper",
    design="paper",
    width=48,
    depth=3,
    dropout=0.05,
    draws=84,
    calibration_draws=64,
    test_draws=12,
    epochs=250,
    batch=32,
    one_law_a_step=True,
    optimiser=AdamW(),
    physics_weight=0.05,
)
_PAPER_DEEPONET = replace(_PAPER, width=128, depth=2, dropout=0.0, physics_weight=0.0)
RECIPES = {"default": _DEFAULT, "quick": _QUICK, "paper": _PAPER}
_MODEL_RECIPES = {
    ("quick", "deeponet"): replace(_QUICK, width=16, steps=150, batch=16),
    ("paper", "deeponet"): _PAPER_DEEPONET,
    ("default", "pooled-deeponet"): replace(_DEFAULT, width=64, depth=3, batch=16),
    ("quick", "pooled-deeponet"): replace(_QUICK, width=48, batch=8),
    ("paper", "pooled-deeponet"): _PAPER_DEEPONET,
}


def get_recipe(name: str = "default", model: str = "physformer") -> Recipe:
    """A named recipe, as tuned for one of the built-in models."""
    if name not in RECIPES:
        raise InputError(f"there is no recipe {name!r}. {suggestion(str(name), RECIPES)}")
    return _MODEL_RECIPES.get((name, model), RECIPES[name])
