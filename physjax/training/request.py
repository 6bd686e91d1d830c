"""What the user asked to train: checked, filled with defaults, and held against a run that it resumes."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import jax
import numpy as np

from physjax.errors import InputError
from physjax.laws import BUILT_IN, Law, load_law
from physjax.training.folder import describe_laws, stored_laws
from physjax.training.network import ModelClass, model_class, model_name
from physjax.training.recipes import RECIPES, Recipe, get_recipe, require_count
from physjax.training.run import Run, load_run

MAX_SEEDS = 100_000
MAX_POINTS = 10_000
MAX_VALUES = 2**28  # of all training data: 2 GB in float64

type Laws = str | Path | Law | Iterable[str | Path | Law]


@dataclass(frozen=True)
class Request:
    laws: list[Law]
    model: ModelClass
    recipe: Recipe
    seeds: list[int]
    points: int
    data_seed: int
    start_from: Run | None

    @classmethod
    def of(
        cls,
        stored: Mapping[str, Any] | None,
        laws: Laws | None = None,
        model: str | ModelClass | None = None,
        recipe: str | Recipe | None = None,
        seeds: int | None = None,
        first_seed: int | None = None,
        points: int | None = None,
        data_seed: int | None = None,
        start_from: str | Path | Run | None = None,
        **changes: int | None,
    ) -> Self:
        """What is None comes from `stored`, a resumed run's manifest; else from `start_from`; else the default."""
        known = dict(stored or {})
        if source := start_from or known.get("start_from"):
            own = None if isinstance(model, str) else model
            start_from = source if isinstance(source, Run) else load_run(source, own)
            earlier = start_from.ensemble.manifest
            known = {
                "model": earlier["model"],
                "points": earlier["points"],
                "recipe": earlier["recipe"],
            } | known
            model = model or start_from.ensemble.network.model
        if model is None and known.get("model", "").startswith("own:"):
            raise InputError(
                f"this run trains {known['model'][4:]}. Resume it from Python, with model= that class."
            )
        built = model_class(model or known.get("model", "physformer"))
        if not isinstance(recipe, Recipe):
            name = recipe or known.get("recipe", {}).get("name", "default")
            recipe = get_recipe(name if recipe or name in RECIPES else "default", model_name(built))
            if stored and name == stored["recipe"]["name"]:
                recipe = replace(
                    recipe, **{key: value for key, value in stored["recipe"].items() if key != "optimiser"}
                )
        recipe = replace(recipe, **{key: value for key, value in changes.items() if value is not None})  # type: ignore[arg-type]

        def chosen(name: str, value: int | None, default: int, least: int, most: int) -> int:
            value = default if value is None else value
            require_count(name, value, least, most)
            return int(value)

        known_seeds = known.get("seeds", range(8))
        first = chosen("first_seed", first_seed, known_seeds[0], 0, 2**31 - 1 - MAX_SEEDS)
        request = cls(
            stored_laws(dict(stored)) if stored and laws is None else _load_laws(laws),
            built,
            recipe,
            list(range(first, first + chosen("seeds", seeds, len(known_seeds), 1, MAX_SEEDS))),
            chosen("points", points, known.get("points", 50), 2, MAX_POINTS),
            chosen("data_seed", data_seed, known.get("data_seed", 0), 0, 2**31 - 1),
            start_from if isinstance(start_from, Run) else None,
        )
        request._require_sound()
        return request

    @property
    def model_name(self) -> str:
        return model_name(self.model)

    def identity(self, recipe: Recipe) -> dict[str, Any]:
        """All that decides the result."""
        settings = recipe.settings()
        if settings["optimiser"] == "own":
            settings["optimiser"] += f":{_fingerprint(recipe)}"
        return {
            "model": self.model_name,
            "recipe": settings,
            "seeds": self.seeds,
            "points": self.points,
            "data_seed": self.data_seed,
            "start_from": self.start_from and str(self.start_from.folder.resolve()),
            "laws": describe_laws(self.laws),
        }

    def require_same(self, recipe: Recipe, stored: Mapping[str, Any], folder: Path) -> None:
        asked = self.identity(recipe)
        pairs = {key: (asked[key], stored[key]) for key in asked if key != "recipe"}
        pairs |= {
            key: (value, stored["recipe"][key])
            for key, value in asked["recipe"].items()
            if key != "seeds_per_vmap"
        }
        pairs["order of laws"] = list(asked["laws"]), list(stored["laws"])
        if different := [key for key, (new, old) in pairs.items() if new != old]:
            raise InputError(
                f"{folder} was started with other settings: {', '.join(different).replace('name', 'recipe')}. "
                "Resume it with those in its run.json, or train into another folder."
            )

    def _require_sound(self) -> None:
        recipe = self.recipe
        rows = recipe.draws + recipe.calibration_draws + recipe.test_draws
        values = rows * self.points * len(self.laws) * max(len(law.outputs) for law in self.laws)
        if values > MAX_VALUES:
            raise InputError(
                f"the data would hold {values:,} values; the limit is {MAX_VALUES:,}. Use fewer points, draws or laws."
            )
        if self.start_from:
            earlier = self.start_from.ensemble
            for name, new, old in (
                ("model", self.model_name, earlier.manifest["model"]),
                ("points", self.points, earlier.blueprint.points),
                ("design", recipe.design, earlier.blueprint.design),
            ):
                if new != old:
                    raise InputError(
                        f"{earlier.folder} has {name} {old!r}, not {new!r}. To start from it, keep that."
                    )
            if earlier.network.per_law:
                raise InputError(
                    f"{earlier.folder} has one network a law, so none to start from. Use a physformer run."
                )


def _load_laws(laws: Laws | None) -> list[Law]:
    given = BUILT_IN if laws is None else [laws] if isinstance(laws, str | Path | Law) else laws
    loaded = [load_law(law) for law in given]
    if not loaded:
        raise InputError("there are no laws to train on. Name at least one.")
    name, count = Counter(law.name for law in loaded).most_common(1)[0]
    if count > 1:
        raise InputError(f"{count} laws are named {name!r}. Give each law once, with its own `name`.")
    return loaded


def _fingerprint(recipe: Recipe) -> str:
    """A digest of the optimiser's traced update, so that a resume with another optimiser is refused."""
    optimiser = recipe.optimiser(1000) if callable(recipe.optimiser) else recipe.optimiser
    weights = {"kernel": np.ones((8, 8), np.float32), "bias": np.ones(8, np.float32)}
    try:
        traced = jax.make_jaxpr(lambda weights: optimiser.update(weights, optimiser.init(weights), weights))(
            weights
        )
    except (ValueError, KeyError):  # its masks name the real model's weights
        return "unknown"
    return hashlib.sha256(re.sub("0x[0-9a-f]+", "", str(traced)).encode()).hexdigest()[:12]
