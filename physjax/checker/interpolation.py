"""Local polynomial interpolation, which takes an uneven grid to an even one in any array library."""

import math

from physjax.checker.arrays import Array, index_type, namespace


def interpolation_weights(nodes: Array, targets: Array, size: int = 6) -> list[tuple[Array, Array]]:
    """For each target, the index and the weight of each of the `size` nodes around it.

    `nodes` increase along the last axis. The arguments' other axes are alike.
    """
    xp, count = namespace(nodes), nodes.shape[-1]
    if nodes.ndim == 1:
        below = xp.searchsorted(nodes, targets, side="right") - 1
    else:  # the standard's searchsorted takes one row only
        below = xp.zeros_like(targets, dtype=index_type(nodes))
        for bit in reversed(range(count.bit_length())):
            trial = xp.clip(below + 2**bit, 0, count - 1)
            below = xp.where(xp.take_along_axis(nodes, trial, axis=-1) <= targets, trial, below)
    first = xp.clip(below - (size // 2 - 1), 0, count - size)
    near = [xp.take_along_axis(nodes, first + i, axis=-1) for i in range(size)]
    offsets = [targets - node for node in near]
    return [
        (first + i, math.prod(offsets[j] / (near[i] - near[j]) for j in range(size) if j != i))
        for i in range(size)
    ]


def interpolate(values: Array, weights: list[tuple[Array, Array]]) -> Array:
    xp = namespace(values)

    def gather(index: Array) -> Array:
        return xp.take_along_axis(
            values, xp.broadcast_to(index, (*values.shape[:-1], index.shape[-1])), axis=-1
        )

    return sum(weight * gather(index) for index, weight in weights)
