"""Multi-head attention among one draw's value tokens."""

import functools
import operator

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from jaxtyping import Array, Bool, Float

from physjax.errors import InputError
from physjax.models.layers import Linear, dropout, softmax

FIRST_DROPOUT_SITE = 3  # a layer's other dropouts have the sites below


class SelfAttention(nnx.Module):
    """Rows hold all draws of the first token, then all of the second, and so on."""

    def __init__(self, width: int, heads: int, rate: float, *, rngs: nnx.Rngs) -> None:
        if width % heads:
            raise InputError(
                f"the width, {width}, must be a multiple of the number of heads, {heads}. Change one."
            )
        self.query, self.key, self.value, self.out = (Linear(width, width, rngs) for _ in range(4))
        self.heads, self.rate = heads, rate

    def __call__(
        self,
        asking: Float[Array, "asking width"],
        rows: Float[Array, "rows width"],
        present: Bool[Array, "inputs"],
        key: Array | None,
    ) -> Float[Array, "asking width"]:
        queries, keys, values = self.query(asking), self.key(rows), self.value(rows)
        inputs, width = len(present), keys.shape[-1]
        draws, size = len(keys) // inputs, width // self.heads
        queries, keys, values = (each.reshape(-1, draws, width) for each in (queries, keys, values))
        # The hand-written gradients are for training. They would rule out forward mode on a surrogate.
        pair, mix = (_pair, _mix) if key is None else (_pair_in_training, _mix_in_training)

        # A batched product of such tiny matrices is slow. One flat product sums each head's channels instead.
        channels = np.kron(np.eye(self.heads, dtype=np.float32), np.ones((1, size), np.float32))
        scores = pair(queries, keys).reshape(-1, width) @ (channels.T * size**-0.5)
        # Heads go first for the softmax. The barriers keep that transposition on the small array.
        scores = jax.lax.optimization_barrier(scores).T.reshape(self.heads, inputs, -1)
        weights = softmax(scores + jnp.where(present, 0, -jnp.inf)[:, None], axis=1)
        if key is not None and self.rate:
            # One mask for each head and key, so that padding does not move a token's mask.
            sites = FIRST_DROPOUT_SITE + np.arange(inputs * self.heads).reshape(inputs, -1).T
            ones = jnp.ones(len(asking), weights.dtype)
            masks = jax.vmap(jax.vmap(lambda site: dropout(ones, self.rate, key, site)))(sites)
            weights *= jax.lax.optimization_barrier(masks)
        spread = jax.lax.optimization_barrier(weights.reshape(self.heads, -1).T) @ channels
        return self.out(mix(spread.reshape(inputs, -1, draws, width), values).reshape(-1, width))


def _pair(
    queries: Float[Array, "asking draws width"], keys: Float[Array, "inputs draws width"]
) -> Float[Array, "inputs asking draws width"]:
    return queries * keys[:, None]


def _mix(
    pairs: Float[Array, "inputs asking draws width"], values: Float[Array, "inputs draws width"]
) -> Float[Array, "asking draws width"]:
    """Written out term by term: XLA's CPU back end fuses that into one loop, and is slow at the same `sum`."""
    return functools.reduce(operator.add, (pairs[token] * values[token] for token in range(len(values))))


def _mix_queries(
    pairs: Float[Array, "inputs asking draws width"], queries: Float[Array, "asking draws width"]
) -> Float[Array, "inputs draws width"]:
    return functools.reduce(operator.add, (pairs[:, token] * queries[token] for token in range(len(queries))))


_pair_in_training, _mix_in_training = jax.custom_vjp(_pair), jax.custom_vjp(_mix)
_pair_in_training.defvjp(
    lambda *factors: (_pair(*factors), factors),
    lambda factors, slope: (_mix(slope, factors[1]), _mix_queries(slope, factors[0])),
)
_mix_in_training.defvjp(
    lambda *factors: (_mix(*factors), factors),
    lambda factors, slope: (_pair(slope, factors[1]), _mix_queries(factors[0], slope)),
)
