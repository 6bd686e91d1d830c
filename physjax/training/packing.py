"""Optax transformations run on a few large arrays. On a hundred small ones, their overhead is a third of a step."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import optax
from jaxtyping import Array, Float

THINNEST_MATRIX = 6


def is_matrix(name: str, array: Array) -> bool:
    """Whether Muon suits it. An embedding table's rows are unrelated, so it does not."""
    return array.ndim == 2 and min(array.shape) >= THINNEST_MATRIX and "embedding" not in name


def as_vector(inner: optax.GradientTransformation) -> optax.GradientTransformation:
    """For a transformation that treats each number alike."""
    return _packed(inner, lambda _: (), jnp.ravel, lambda part, like: part.reshape(like.shape))


def as_stacks(inner: optax.GradientTransformation) -> optax.GradientTransformation:
    """For a transformation of matrices that commutes with transposing. Those of one shape are stacked."""

    def wide(matrix: Array, like: Array) -> Array:
        return matrix.T if like.shape[0] > like.shape[1] else matrix

    return _packed(
        inner,
        lambda matrix: tuple(sorted(matrix.shape)),
        lambda matrix: wide(matrix, matrix)[None],
        lambda part, like: wide(part[0], like),
    )


def clip_vector(limit: float) -> optax.GradientTransformation:
    """`optax.clip_by_global_norm` inside `as_vector`, with a dot product: XLA's CPU sums are far slower."""

    def clip(vector: Float[Array, "weights"]) -> Float[Array, "weights"]:
        return vector * jnp.minimum(1, limit * jax.lax.rsqrt(jnp.vdot(vector, vector, precision="highest")))

    return optax.stateless(lambda updates, _: jax.tree.map(clip, updates))


def _packed(
    inner: optax.GradientTransformation,
    group_of: Callable[[Array], tuple[int, ...]],
    to_part: Callable[[Array], Array],
    from_part: Callable[[Array, Array], Array],
) -> optax.GradientTransformation:
    def parts(tree: Any) -> dict[tuple[int, ...], list[Array]]:
        groups = defaultdict(list)
        for leaf in jax.tree.leaves(tree):
            groups[group_of(leaf)].append(to_part(leaf))
        return groups

    def pack(groups: dict[tuple[int, ...], list[Array]]) -> dict[tuple[int, ...], Array]:
        # The barrier keeps XLA from fusing a many-way concatenation into each of its readers.
        return jax.lax.optimization_barrier({key: jnp.concat(group) for key, group in groups.items()})

    def update(updates: Any, state: optax.OptState, params: Any = None) -> tuple[Any, optax.OptState]:
        groups = parts(updates)
        packed, state = inner.update(pack(groups), state)
        pieces = {
            key: iter(jax.lax.split(packed[key], [len(part) for part in group]))  # type: ignore[index]
            for key, group in groups.items()
        }
        return jax.tree.map(lambda like: from_part(next(pieces[group_of(like)]), like), updates), state

    return optax.GradientTransformation(lambda params: inner.init(pack(parts(params))), update)
