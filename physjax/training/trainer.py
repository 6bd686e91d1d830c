"""The functions that start a training."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from physjax.errors import InputError
from physjax.training import folder as files
from physjax.training.hosts import join_hosts
from physjax.training.network import ModelClass
from physjax.training.pipeline import Arm, Pipeline
from physjax.training.recipes import Recipe
from physjax.training.request import Laws, Request
from physjax.training.run import Run


def train(
    laws: Laws | None = None,
    *,
    model: str | ModelClass | None = None,
    recipe: str | Recipe | None = None,
    seeds: int | None = None,
    first_seed: int | None = None,
    steps: int | None = None,
    draws: int | None = None,
    points: int | None = None,
    data_seed: int | None = None,
    seeds_per_vmap: int | None = None,
    start_from: str | Path | Run | None = None,
    out: str | Path | None = None,
    resume: bool = False,
    progress: bool = True,
) -> Run:
    """Train many seeds at once, and save them as a run. docs/training.md describes each option.

    By default: the ten built-in laws, PhysFormer, the default recipe, seeds 0 to 7, 50 points and a new folder
    under runs/. With `resume`, whatever is left out is taken from the run in `out`.
    """
    if resume and out is None:
        raise InputError("--resume needs --out, the folder of the run to continue.")
    folder = None if out is None else Path(out)
    stored = files.read_manifest(folder) if folder and resume and files.holds_run(folder) else None
    join_hosts()
    request = Request.of(
        *(stored, laws, model, recipe, seeds, first_seed, points, data_seed, start_from),
        steps=steps,
        draws=draws,
        seeds_per_vmap=seeds_per_vmap,
    )
    return Pipeline(request, [Arm(folder, request.recipe)], resume).run(progress)[0]


def train_arms(
    arms: Mapping[Path, Recipe], *, resume: bool = False, progress: bool = True, **options: Any
) -> list[Run]:
    """Train a run into each folder, with the same seeds and data, side by side in one batch.

    The recipes may differ only in `hide_law` and `physics_weight`. `options` are those of `train`.
    """
    common = {replace(each, hide_law=False, physics_weight=0.0) for each in arms.values()}
    if len(common) != 1:
        raise InputError(
            "arms may differ only in hide_law and physics_weight. Train the others with `train`."
        )
    join_hosts()
    request = Request.of(None, recipe=max(arms.values(), key=lambda each: each.physics_weight), **options)
    paired = [
        Arm(Path(folder), replace(request.recipe, hide_law=each.hide_law, physics_weight=each.physics_weight))
        for folder, each in arms.items()
    ]
    return Pipeline(request, paired, resume).run(progress)
