"""Layers that the models share, written for XLA's CPU back end and very small matrices."""

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from jaxtyping import Array, Bool, Float, Int


def _uniform(key: Array, shape: tuple[int, ...], bound: float) -> Array:
    return jax.random.uniform(key, shape, jnp.float32, -bound, bound)


def linear(inputs: int, outputs: int, rngs: nnx.Rngs, gain: float = 1.0) -> nnx.Linear:
    """Weights start as PyTorch's do, within ±1/sqrt(inputs)."""
    return nnx.Linear(
        inputs,
        outputs,
        kernel_init=lambda key, shape, _: _uniform(key, shape, gain * inputs**-0.5),
        rngs=rngs,
    )


def dropout(values: Array, rate: float, key: Array | None, site: int) -> Array:
    if key is None or rate == 0:
        return values
    kept = jax.random.bits(jax.random.fold_in(key, site), values.shape, jnp.uint32) >= np.uint32(rate * 2**32)
    return jnp.where(kept, values * (1 / (1 - rate)), 0)


def softmax(scores: Array, axis: int) -> Array:
    weights = jnp.exp(scores - jax.lax.stop_gradient(scores.max(axis, keepdims=True)))
    return weights * (1 / weights.sum(axis, keepdims=True))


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
        self.layers = nnx.List([linear(*pair, rngs) for pair in zip(sizes, sizes[1:], strict=False)])  # noqa: RUF007
        self.tanh = tanh

    def __call__(self, rows: Float[Array, "rows inputs"]) -> Float[Array, "rows outputs"]:
        *hidden, last = self.layers
        for layer in hidden:
            rows = jnp.tanh(layer(rows)) if self.tanh else jax.nn.gelu(layer(rows))
        return last(rows)


class SelfAttention(nnx.Module):
    """Multi-head attention among one draw's value tokens. Rows hold all draws of a token together."""

    def __init__(self, width: int, heads: int, rate: float, *, rngs: nnx.Rngs) -> None:
        self.query, self.key, self.value, self.out = (linear(width, width, rngs) for _ in range(4))
        self.heads, self.rate = heads, rate

    def __call__(
        self,
        asking: Float[Array, "asking*draws width"],
        rows: Float[Array, "inputs*draws width"],
        present: Bool[Array, "inputs"],
        key: Array | None,
    ) -> Float[Array, "asking*draws width"]:
        inputs, width = len(present), rows.shape[-1]
        draws, size = len(rows) // inputs, width // self.heads
        # A batched product of such tiny matrices is slow. One flat product sums each head's channels instead.
        channels = np.kron(np.eye(self.heads, dtype=np.float32), np.ones((size, 1), np.float32))
        queries = self.query(asking).reshape(1, -1, draws, width)
        keys = self.key(rows).reshape(inputs, 1, draws, width)
        values = self.value(rows).reshape(inputs, 1, draws, width)
        scores = (queries * keys) @ (channels * size**-0.5)
        weights = softmax(jnp.where(present[:, None, None, None], scores, -jnp.inf), axis=0)
        if key is not None and self.rate:
            # Laid out by a fixed stride, so that padding does not move a token's mask.
            keep = jax.vmap(lambda site: dropout(jnp.ones(weights.shape[1:]), self.rate, key, site))
            weights *= keep(jnp.arange(inputs) + 3)
        return self.out(((weights @ channels.T) * values).sum(0).reshape(-1, width))
