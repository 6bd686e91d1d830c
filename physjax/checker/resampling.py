"""From times as they were recorded (uneven, repeated, with gaps) to an even grid, tracking the errors."""

import math
from collections.abc import Mapping

import numpy as np

from physjax.checker.interpolation import interpolate, interpolation_weights
from physjax.checker.samples import Samples, Signal, noise_order, precision_of, rounding_noise, spread

GAP_GAIN = 10  # where interpolation would amplify noise more than this, there is a gap in the data


def resampled(row: int, columns: Mapping[str, tuple[np.ndarray, np.ndarray]], accuracy: float) -> Samples:
    """One trajectory, whose columns each have their own times."""
    start, end = max(t[0] for t, _ in columns.values()), min(t[-1] for t, _ in columns.values())
    steps = np.diff(max((times for times, _ in columns.values()), key=len))
    steps = steps[steps > 0]
    count = int(np.clip(round((end - start) / _usual_step(steps)), min(len(steps), 12), 4 * len(steps)))
    signals, spacing, missing = {}, np.ones(count + 1), np.zeros(count + 1, bool)
    mapping = None
    for name, (times, values) in columns.items():
        if mapping is None or not np.array_equal(times, mapping.times):
            mapping = _Mapping(times, start, end, count)
            spacing, missing = np.maximum(spacing, mapping.spacing), missing | mapping.gap
        signals[name] = mapping.signal(values, accuracy)
    start, step = np.full((1, 1), start), np.full((1, 1), (end - start) / count)
    return Samples(np.array([row]), start, step, signals, spacing[None], 1.0 * missing[None])


def _usual_step(steps: np.ndarray) -> float:
    """The step in which a good part of the time passes, gaps aside."""
    around = np.pad(steps, 1)
    ordered = np.sort(steps[steps <= 8 * np.maximum(around[:-2], around[2:])])
    return float(ordered[np.searchsorted(np.cumsum(ordered), 0.4 * ordered.sum())])


class _Mapping:
    """All that depends on the times alone. Positions are in steps of the even grid."""

    def __init__(self, times: np.ndarray, start: float, end: float, count: int) -> None:
        self.times, self.targets = times, np.arange(count + 1.0)
        self.ends = [np.searchsorted(times, start), np.searchsorted(times, end, "right") - 1]
        position = (times - start) * (count / (end - start))
        # Samples much closer than a step become one: interpolating between them would amplify noise.
        self.group = np.cumsum(np.diff(np.round(2 * position), prepend=-np.inf) > 0) - 1
        self.group = (np.cumsum(np.diff(self._merged(position), prepend=-np.inf) > 0.25) - 1)[self.group]
        self.nodes = nodes = self._merged(position)

        size = min(6, len(nodes))
        self.weights = interpolation_weights(nodes, self.targets, size)
        self.cruder = interpolation_weights(nodes, self.targets, max(size - 2, 2))
        gain = np.sqrt(sum(weight**2 for _, weight in self.weights))
        self.gap = gain > GAP_GAIN
        apart = np.diff(nodes)[np.clip(np.searchsorted(nodes, self.targets) - 1, 0, len(nodes) - 2)]
        self.spacing = np.where(self.gap, 1, np.maximum(apart, 1))
        # Points interpolated from the same samples share their noise, so it averages out less.
        self.gain = np.where(self.gap, 1, gain) * np.sqrt(self.spacing)

        order = noise_order(len(nodes))
        near = [slice(i, len(nodes) - order + i) for i in range(order + 1)]
        divided = [1 / math.prod(nodes[own] - nodes[other] for other in near if other != own) for own in near]
        norm = np.sqrt(sum(weight**2 for weight in divided))
        self.difference = [(own, np.divide(w, norm, out=w)) for own, w in zip(near, divided, strict=True)]

    def signal(self, raw: np.ndarray, accuracy: float) -> Signal:
        values = self._merged(raw)
        even = interpolate(values, self.weights)
        even[self.gap] = np.interp(self.targets[self.gap], self.nodes, values)
        error = 2 * abs(even - interpolate(values, self.cruder))
        error[[0, -1]] += abs(even[[0, -1]] - raw[self.ends])  # merging must not move a condition's value
        deviates = np.atleast_2d(sum(weight * values[own] for own, weight in self.difference))
        noise = np.maximum(spread(deviates), rounding_noise(raw[None])) * self.gain
        return Signal(even[None], noise, error[None], precision_of(even[None], accuracy))

    def _merged(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.group, values) / np.bincount(self.group)
