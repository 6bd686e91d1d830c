"""A Flax module as pure functions of named arrays."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from jaxtyping import Array, Float

from physjax import models
from physjax.errors import InputError, suggestion
from physjax.models.protocol import Blueprint
from physjax.models.tokens import LawCode
from physjax.training.keys import seed_key

type Weights = dict[str, Array]
type ModelClass = Callable[..., Any]


def model_class(model: "str | ModelClass") -> ModelClass:
    if isinstance(model, str):
        if model not in models.MODELS:
            raise InputError(f"there is no model {model!r}. {suggestion(model, models.MODELS)}")
        return getattr(models, models.MODELS[model])
    if isinstance(model, nnx.Module) or not callable(model):
        raise InputError(
            "give the model's class, not an instance: each seed builds its own. See docs/models.md."
        )
    return model


def model_name(model: ModelClass) -> str:
    """A built-in model's name, or "own:" and the class's."""
    built_in = (name for name in models.MODELS if model_class(name) is model)
    return next(built_in, f"own:{getattr(model, '__name__', type(model).__name__)}")


class Network:
    def __init__(self, model: ModelClass, blueprint: Blueprint) -> None:
        self.model, self.blueprint = model, blueprint
        self.initial: Callable[[Array | int], Weights] = jax.jit(self._build)
        with jax.enable_x64(False):
            self.shapes = self.initial.eval_shape(jax.ShapeDtypeStruct((), jnp.uint32))  # type: ignore[attr-defined]
        self.size = sum(math.prod(each.shape) for each in self.shapes.values())

    def _build(self, seed: Array) -> Weights:
        """One seed's first weights. Tracing it also records the module's structure."""
        try:
            module = self.model(self.blueprint, rngs=nnx.Rngs(seed_key(seed)))
        except TypeError as error:
            raise InputError(
                f"a model is built as Model(blueprint, rngs=rngs), which failed: {error}"
            ) from error
        if jax.tree.leaves(nnx.state(module, (nnx.RngState, nnx.BatchStat))):
            raise InputError(
                "the model keeps random or batch state. Pass the `key` argument to nnx.Dropout when you call it, "
                "and use LayerNorm in place of BatchNorm. See docs/models.md."
            )
        self.per_law, self.unpadded = getattr(module, "per_law", False), getattr(module, "unpadded", False)
        self._graph, learnt, fixed = nnx.split(module, nnx.Param, ...)
        named, self._structure = jax.tree.flatten_with_path((learnt, fixed))
        self._names = [
            jax.tree_util.keystr(path[1:], simple=True, separator="/").removesuffix("/value")
            for path, _ in named
        ]
        self.learnt = frozenset(self._names[: len(jax.tree.leaves(learnt))])
        return {name: jnp.asarray(leaf) for name, (_, leaf) in zip(self._names, named, strict=True)}

    def module(self, weights: Mapping[str, Array]) -> Any:
        return nnx.merge(self._graph, *self._structure.unflatten([weights[name] for name in self._names]))

    def apply(
        self,
        weights: Mapping[str, Array],
        inputs: Float[Array, "draws inputs"],
        law: LawCode,
        key: Array | None = None,
    ) -> Float[Array, "draws targets"]:
        # A GPU's default products keep three digits, and the errors here are in the fifth.
        with jax.default_matmul_precision("highest"):
            targets = self.module(weights)(inputs, law, key)
        expected = (len(inputs), self.blueprint.targets)
        if getattr(targets, "shape", None) != expected:
            raise InputError(
                f"the model returned {getattr(targets, 'shape', type(targets).__name__)}. It must return an array "
                f"of shape (draws, blueprint.targets), here {expected}. See docs/models.md."
            )
        return targets

    @property
    def layout(self) -> dict[str, list[int]]:
        """Each array's shape, in the order in which a saved row holds them."""
        return {name: list(each.shape) for name, each in sorted(self.shapes.items())}

    def unflatten(self, row: Float[Any, "weights"]) -> Weights:
        return {
            name: part.astype(self.shapes[name].dtype) for name, part in unflatten(row, self.layout).items()
        }


def flatten(weights: Mapping[str, np.ndarray], leading: int) -> Float[np.ndarray, "*leading weights"]:
    arrays = [weights[name] for name in sorted(weights)]
    return np.concatenate(
        [each.reshape(*each.shape[:leading], -1) for each in arrays], axis=-1, dtype=np.float32
    )


def unflatten(row: Float[Any, "weights"], layout: Mapping[str, list[int]]) -> dict[str, Any]:
    ends = np.cumsum([math.prod(shape) for shape in layout.values()])
    return {
        name: row[end - math.prod(shape) : end].reshape(shape)
        for (name, shape), end in zip(layout.items(), ends, strict=True)
    }
