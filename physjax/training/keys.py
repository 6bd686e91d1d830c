"""JAX random keys over a cheap integer hash. Threefry's dropout masks cost a third of a training step."""

import math

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.extend.random import define_prng_impl
from jaxtyping import Array, UInt32

_GOLDEN = np.uint32(0x9E3779B9)


def _hash(key: UInt32[Array, "2"], counter: UInt32[Array, "*shape"]) -> UInt32[Array, "*shape"]:
    """Two rounds of xor-shift and multiply, with Chris Wellons's lowbias32 constants, keyed in each round."""
    bits = counter * _GOLDEN + key[0]
    bits = (bits ^ (bits >> 16)) * np.uint32(0x7FEB352D) + key[1]
    bits = (bits ^ (bits >> 15)) * np.uint32(0x846CA68B)
    return bits ^ (bits >> 16)


@jax.jit
def _fold_in(key: UInt32[Array, "2"], data: Array) -> UInt32[Array, "2"]:
    # Counters from the top down, which the bits of an array never reach.
    return _hash(key, ~(2 * jnp.asarray(data, jnp.uint32) + lax.iota(jnp.uint32, 2)))


def _split(key: UInt32[Array, "2"], shape: tuple[int, ...]) -> UInt32[Array, "*shape 2"]:
    return _bits(_fold_in(key, np.uint32(2**30)), 32, (*shape, 2))


def _bits(key: UInt32[Array, "2"], bit_width: int, shape: tuple[int, ...]) -> Array:
    counter = lax.iota(jnp.uint32, math.prod(shape)).reshape(shape)
    bits = _hash(key, counter).astype(f"uint{bit_width}")
    return bits << 32 | _hash(key[::-1], counter) if bit_width == 64 else bits


def _seed(seed: Array) -> UInt32[Array, "2"]:
    return _fold_in(jnp.array([0x243F6A88, 0x85A308D3], jnp.uint32), seed)


_HASH = define_prng_impl(
    key_shape=(2,),
    seed=_seed,
    split=_split,
    random_bits=_bits,
    fold_in=_fold_in,
    name="lowbias32",
    tag="hash",  # type: ignore[arg-type]
)


def seed_key(seed: Array | int) -> Array:
    """A key whose stream is the same alone and under `vmap`."""
    return jax.random.key(seed, impl=_HASH)  # type: ignore[arg-type]
