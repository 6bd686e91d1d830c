"""Layers that the models share, written for XLA's CPU back end and very small matrices."""

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from jaxtyping import Array, Float, Int


def _uniform(key: Array, shape: tuple[int, ...], bound: float) -> Array:
    return jax.random.uniform(key, shape, jnp.float32, -bound, bound)


class Linear(nnx.Module):
    """Weights start as PyTorch's do, within ±1/sqrt(inputs), and biases at zero."""

    def __init__(self, inputs: int, outputs: int, rngs: nnx.Rngs) -> None:
        self.kernel = nnx.Param(_uniform(rngs.params(), (inputs, outputs), inputs**-0.5))
        self.bias = nnx.Param(jnp.zeros(outputs, jnp.float32))

    def __call__(self, rows: Float[Array, "rows inputs"]) -> Float[Array, "rows outputs"]:
        return rows @ self.kernel[...] + repeat(self.bias[...], len(rows))


def dropout(values: Array, rate: float, key: Array | None, site: int) -> Array:
    if key is None or rate == 0:
        return values
    kept = jax.random.bits(jax.random.fold_in(key, site), values.shape, jnp.uint32) >= np.uint32(rate * 2**32)
    return jnp.where(kept, values * (1 / (1 - rate)), 0)


def softmax(scores: Array, axis: int) -> Array:
    weights = jnp.exp(scores - jax.lax.stop_gradient(scores.max(axis, keepdims=True)))
    return weights * (1 / weights.sum(axis, keepdims=True))


class LayerNorm(nnx.Module):
    """As nnx.LayerNorm, with each sum taken as a matrix product, which XLA's CPU back end does far faster."""

    def __init__(self, width: int) -> None:
        self.scale, self.bias = (
            nnx.Param(jnp.ones(width, jnp.float32)),
            nnx.Param(jnp.zeros(width, jnp.float32)),
        )

    def __call__(self, rows: Float[Array, "rows width"]) -> Float[Array, "rows width"]:
        return _standardise(rows) * repeat(self.scale[...], len(rows)) + repeat(self.bias[...], len(rows))


def repeat(vector: Float[Array, "width"], rows: int) -> Float[Array, "rows width"]:
    """A broadcast, written as a product so that its gradient is one too."""
    return np.ones((rows, 1), np.float32) @ vector[None]


def _row_mean(rows: Float[Array, "rows width"]) -> Float[Array, "rows width"]:
    width = rows.shape[-1]
    return rows @ np.full((width, 1), 1 / width, np.float32) @ np.ones((1, width), np.float32)


@jax.custom_jvp
def _standardise(rows: Float[Array, "rows width"]) -> Float[Array, "rows width"]:
    return _standard_and_gain(rows)[0]


def _standard_and_gain(rows: Array) -> tuple[Array, Array]:
    centred = rows - _row_mean(rows)
    width = rows.shape[-1]
    gain = jax.lax.rsqrt((centred * centred) @ np.full((width, 1), 1 / width, np.float32) + 1e-5)
    return centred * gain, gain


@_standardise.defjvp
def _standardise_slope(primals: tuple[Array], tangents: tuple[Array]) -> tuple[Array, Array]:
    standard, gain = _standard_and_gain(*primals)
    change = tangents[0] * gain
    return standard, change - _row_mean(change) - standard * _row_mean(standard * change)


class Table(nnx.Module):
    """An embedding table whose rows start with unit variance."""

    def __init__(self, rows: int, width: int, *, rngs: nnx.Rngs) -> None:
        self.embedding = nnx.Param(_uniform(rngs.params(), (rows, width), 3**0.5))

    def __call__(self, indices: Int[Array, "count"]) -> Float[Array, "count width"]:
        return self.embedding[...].at[indices].get(mode="promise_in_bounds", wrap_negative_indices=False)

    def first(self, count: int) -> Float[Array, "count width"]:
        return self.embedding[:count]


class Perceptron(nnx.Module):
    """Linear layers of the given sizes, with an activation between each pair."""

    def __init__(self, *sizes: int, rngs: nnx.Rngs, tanh: bool = False) -> None:
        self.layers = nnx.List([Linear(*pair, rngs) for pair in zip(sizes, sizes[1:], strict=False)])  # noqa: RUF007
        self.tanh = tanh

    def __call__(self, rows: Float[Array, "rows inputs"]) -> Float[Array, "rows outputs"]:
        *hidden, last = self.layers
        for layer in hidden:
            rows = jnp.tanh(layer(rows)) if self.tanh else jax.nn.gelu(layer(rows))
        return last(rows)
