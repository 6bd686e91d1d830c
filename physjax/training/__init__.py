"""Recipes, the training loop, and saved runs. Each name loads on first use."""

from typing import TYPE_CHECKING

from physjax.lazy import lazy_names

if TYPE_CHECKING:
    from physjax.training.optimisers import AdamW as AdamW
    from physjax.training.optimisers import Muon as Muon
    from physjax.training.prediction import Prediction as Prediction
    from physjax.training.recipes import Recipe as Recipe
    from physjax.training.recipes import get_recipe as get_recipe
    from physjax.training.run import Run as Run
    from physjax.training.run import load_run as load_run
    from physjax.training.trainer import train as train
    from physjax.training.trainer import train_arms as train_arms

__all__, __getattr__ = lazy_names(
    __name__,
    optimisers=["AdamW", "Muon"],
    prediction=["Prediction"],
    recipes=["Recipe", "get_recipe"],
    run=["Run", "load_run"],
    trainer=["train", "train_arms"],
)
