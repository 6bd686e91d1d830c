"""The weak form on an even grid: differentiate, average each term under smooth bumps, compare with its size.

Lengths are in samples, and everything acts along the last axis.
"""

import functools
import math
from collections.abc import Sequence

import numpy as np

from physjax.checker.arrays import Array, like, magnitude, namespace

MIN_POINTS = 8
WIDTH = 24  # of a bump: about one period, where 50 points cover two
OVERLAP = 4
CANCELLATION = 1e-3  # terms that cancel to less than this share of their size count as that large
_DENSE_POINTS = 256  # up to here an operator is quickest as one constant matrix


@functools.cache
def stencils(order: int, size: int) -> np.ndarray:
    """Row i takes the derivative at the i-th of `size` samples."""
    offsets = np.arange(size) - np.arange(size)[:, None]
    powers = offsets[:, None, :].astype(float) ** np.arange(size)[:, None]
    return np.linalg.solve(powers, math.factorial(order) * np.eye(size)[order])


def stencil_size(order: int, accuracy: int = 6) -> int:
    return 2 * ((order + 1) // 2) + accuracy - 1


def differentiate(values: Array, order: int, accuracy: int = 6) -> Array:
    if order == 0:
        return values
    points = values.shape[-1]
    size = min(stencil_size(order, accuracy), points - 1 + points % 2)
    # Plain differences come first: they cancel exactly, which a float32 matrix product would not.
    for _ in range(order):
        values = values[..., 1:] - values[..., :-1]
    if points <= _DENSE_POINTS:
        return values @ like(_derivative_matrix(order, size, points), values)
    return _from_differences(values, order, size)


@functools.lru_cache(64)
def _derivative_matrix(order: int, size: int, points: int) -> np.ndarray:
    return _from_differences(np.eye(points - order), order, size)


def _from_differences(differences: Array, order: int, size: int) -> Array:
    weights = stencils(order, size)
    for _ in range(order):
        weights = -np.cumsum(weights, axis=1)[:, :-1]
    half, reach = size // 2, size - order
    count = differences.shape[-1] - reach + 1
    middle = sum(float(weight) * differences[..., i : i + count] for i, weight in enumerate(weights[half]))
    first = differences[..., :reach] @ like(weights[:half].T, differences)
    last = differences[..., -reach:] @ like(weights[half + 1 :].T, differences)
    return namespace(differences).concat([first, middle, last], axis=-1)


class Bumps:
    """Overlapping test functions of one width. Calling it averages its argument under each."""

    def __init__(self, points: int, width: int) -> None:
        self.width = width = min(width, points - 1)
        room = points - 1 - width
        self.shape = (1 - np.linspace(-1, 1, width + 1) ** 2) ** 4
        self.shape /= self.shape.sum()
        self._matrix, self._stride = None, math.ceil(width / OVERLAP)
        if points <= _DENSE_POINTS:
            starts = np.linspace(0, room, 1 + math.ceil(room * OVERLAP / width)).round().astype(int)
            self._matrix = np.eye(points)[:, starts[:, None] + np.arange(width + 1)] @ self.shape
        else:
            starts = np.append(np.arange(max(points // self._stride - OVERLAP + 1, 0)) * self._stride, room)
        self.centres = starts + width / 2

    def __call__(self, values: Array) -> Array:
        if self._matrix is not None:
            return values @ like(self._matrix, values)
        # A bump is OVERLAP blocks long: weigh each block by each part of the shape, and add along diagonals.
        xp, stride, count = namespace(values), self._stride, len(self.centres) - 1
        last = values[..., -len(self.shape) :] @ like(self.shape[:, None], values)
        if count == 0:
            return last
        blocks = xp.reshape(values[..., : (count + OVERLAP - 1) * stride], (*values.shape[:-1], -1, stride))
        parts = blocks @ like(
            np.pad(self.shape[:-1], (0, OVERLAP * stride - self.width)).reshape(-1, stride).T, values
        )
        return xp.concat([sum(parts[..., i : i + count, i] for i in range(OVERLAP)), last], axis=-1)

    def gain(self, order: int, norm: int) -> float:
        """How much of an error in the samples reaches the average of a derivative: norm 2 for white noise."""
        return float(np.linalg.norm(differentiate(np.pad(self.shape, 2 * stencil_size(order)), order), norm))


def least_size(column: Array, steps: int, alone: bool) -> Array:
    """A floor under the size of a column's derivative. Where it stands alone (x'' = 0), nothing else gives a
    scale, so it is compared with that of a parabola over the column's range."""
    xp = namespace(column)
    size = CANCELLATION * xp.mean(magnitude(column), axis=-1, keepdims=True)
    if alone:
        size = size + 8 * (xp.max(column, axis=-1, keepdims=True) - xp.min(column, axis=-1, keepdims=True))
    return size / float(column.shape[-1] - 1) ** steps


def weigh(bumps: Bumps, leads: Sequence[Array], rest: Sequence[Array], floor: Array) -> tuple[Array, Array]:
    """Under each bump: what the terms of a balance sum to, and how large they are.

    The rest counts as one term, so that an offset (T - T0, in kelvin) does not hide an error.
    """
    averages = [bumps(lead) for lead in leads]
    others = sum(rest, namespace(leads[0]).zeros_like(leads[0]))
    if len(rest) > 1:
        floor = floor + CANCELLATION * sum(magnitude(term) for term in rest)
    imbalance = sum(averages, bumps(others))
    return imbalance, sum((magnitude(average) for average in averages), bumps(magnitude(others) + floor))
