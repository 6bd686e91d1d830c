"""Trajectories on even grids, with what the data themselves reveal about their noise and sampling."""

import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from physjax.checker.interpolation import interpolate, interpolation_weights

if TYPE_CHECKING:
    from jaxtyping import Float

type Curves = "Float[np.ndarray, 'draws #points']"
type PerDraw = "Float[np.ndarray, 'draws 1']"

NOISE_ORDER = 6  # differences of this order hold noise and little of a resolved signal
MAX_SPACING = 4  # steps between original samples, beyond which interpolation proves nothing
GAP_GAIN = 10  # where interpolation would amplify noise more than this, there is a gap in the data


@dataclass(frozen=True)
class Signal:
    values: Curves
    noise: Curves  # standard deviation of independent errors
    error: Curves  # bound on what resampling did
    precision: PerDraw  # bound on smooth errors, which differences cannot reveal

    @functools.cached_property
    def range(self) -> PerDraw:
        return np.ptp(self.values, axis=-1, keepdims=True)


@dataclass(frozen=True)
class Samples:
    rows: np.ndarray  # each draw's place in the caller's batch
    start: PerDraw
    step: PerDraw
    signals: Mapping[str, Signal]
    spacing: Curves  # between the original samples, in steps; at least 1
    missing: Curves  # the share of each step that lies in a gap

    @property
    def points(self) -> int:
        return next(iter(self.signals.values())).values.shape[-1]

    @property
    def blurring(self) -> int:
        """How many steps further an event's traces reach, where the samples were interpolated."""
        return math.ceil(3 * (min(float(self.spacing.max()), MAX_SPACING) - 1.01))

    @functools.cached_property
    def times(self) -> Curves:
        return self.start + self.step * np.arange(self.points)

    @functools.cached_property
    def period(self) -> PerDraw:
        """In steps: the period of a sinusoid that changes as quickly as the liveliest signal."""
        rate = np.full_like(self.step, 1e-12)
        for signal in self.signals.values():
            changes = np.diff(signal.values) ** 2
            if strays := self.points // 200 * 4:  # a sensor's glitches are not the signal's pace
                changes = np.partition(changes, -strays)[:, :-strays]
            change = np.mean(changes, -1, keepdims=True) - 2 * np.mean(signal.noise**2, -1, keepdims=True)
            rate = np.fmax(rate, change / np.var(signal.values, -1, keepdims=True))
        return 2 * np.pi / np.sqrt(rate)

    def take(self, chosen: np.ndarray) -> "Samples":
        if chosen.all():
            return self
        signals = {
            name: Signal(s.values[chosen], s.noise[chosen], s.error[chosen], s.precision[chosen])
            for name, s in self.signals.items()
        }
        rows, start, step = self.rows[chosen], self.start[chosen], self.step[chosen]
        return Samples(rows, start, step, signals, self.spacing[chosen], self.missing[chosen])

    def halved(self) -> "Samples":
        """Pairs averaged. Noise is measured again, since a sensor's filter hides it from neighbours."""
        signals = {}
        for name, signal in self.signals.items():
            values = _pairs(signal.values)
            bend = np.pad(np.diff(values, 2), ((0, 0), (1, 1)), mode="edge")
            values = values - bend / 32  # what averaging took off each crest
            noise = np.maximum(np.sqrt(_pairs(signal.noise**2) / 2), _even_noise(values))
            signals[name] = Signal(values, noise, _pairs(signal.error), signal.precision)
        start, spacing = self.start + self.step / 2, np.maximum(_pairs(self.spacing) / 2, 1)
        return Samples(self.rows, start, 2 * self.step, signals, spacing, _pairs(self.missing))


def even_samples(rows: np.ndarray, grid: Curves, columns: Mapping[str, Curves], accuracy: float) -> Samples:
    zero = np.zeros((len(rows), 1))
    signals = {
        name: Signal(
            values, np.maximum(_even_noise(values), _rounding(values)), zero, _precision(values, accuracy)
        )
        for name, values in columns.items()
    }
    step = (grid[:, -1:] - grid[:, :1]) / (grid.shape[-1] - 1)
    return Samples(rows, grid[:, :1], step, signals, zero + 1, zero)


def resampled(row: int, columns: Mapping[str, tuple[np.ndarray, np.ndarray]], accuracy: float) -> Samples:
    """One trajectory whose columns each have their own times, which may be uneven or repeat."""
    start, end = max(t[0] for t, _ in columns.values()), min(t[-1] for t, _ in columns.values())
    steps = max((np.diff(np.unique(times)) for times, _ in columns.values()), key=len)
    count = int(np.clip(round((end - start) / _usual_step(steps)), min(len(steps), 12), 4 * len(steps)))
    step, targets = (end - start) / count, np.arange(count + 1.0)
    signals, spacing, missing = {}, np.ones(count + 1), np.zeros(count + 1, bool)
    for name, (times, raw) in columns.items():
        position = (times - start) / step
        nodes, values = _merged(position, raw)
        size = min(6, len(nodes))
        weights = interpolation_weights(nodes, targets, size)
        even, gain = interpolate(values, weights), np.sqrt(sum(weight**2 for _, weight in weights))
        cruder = interpolate(values, interpolation_weights(nodes, targets, max(size - 2, 1)))
        gap = gain > GAP_GAIN
        even[gap], gain[gap] = np.interp(targets[gap], nodes, values), 1
        error = 2 * abs(even - cruder)
        ends = [np.searchsorted(times, start), np.searchsorted(times, end, "right") - 1]
        error[[0, -1]] += abs(even[[0, -1]] - raw[ends])  # merging must not move a condition's value

        apart = np.diff(nodes, append=np.inf)[np.clip(np.searchsorted(nodes, targets) - 1, 0, len(nodes) - 2)]
        apart = np.where(gap, 1, np.maximum(apart, 1))
        # Points interpolated from the same samples share their noise, so it averages out less.
        noise = np.maximum(_uneven_noise(nodes, values), _rounding(raw[None])) * gain * np.sqrt(apart)
        signals[name] = Signal(even[None], noise, error[None], _precision(even[None], accuracy))
        spacing, missing = np.maximum(spacing, apart), missing | gap
    one = np.ones((1, 1))
    return Samples(np.array([row]), start * one, step * one, signals, spacing[None], 1.0 * missing[None])


def _usual_step(steps: np.ndarray) -> float:
    """The step in which a good part of the time passes, gaps aside."""
    around = np.pad(steps, 1)
    ordered = np.sort(steps[steps <= 8 * np.maximum(around[:-2], around[2:])])
    return float(ordered[np.searchsorted(np.cumsum(ordered), 0.4 * ordered.sum())])


def _merged(position: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Samples much closer than a step become one: interpolating between them would amplify noise."""
    half_steps = np.diff(np.round(2 * position), prepend=-np.inf) > 0
    for opens in (lambda: half_steps, lambda: np.diff(position, prepend=-np.inf) > 0.25):
        group = np.cumsum(opens()) - 1
        position, values = (np.bincount(group, part) / np.bincount(group) for part in (position, values))
    return position, values


def _pairs(curves: Curves) -> Curves:
    return curves if curves.shape[-1] == 1 else (curves[:, :-1:2] + curves[:, 1::2]) / 2


def _precision(values: Curves, accuracy: float) -> PerDraw:
    """A thousandth of the peak, less for a signal that rides on a large offset."""
    peak = abs(values).max(-1, keepdims=True)
    usual = 1e-3 * np.minimum(peak, 2 * np.ptp(values, axis=-1, keepdims=True)) + 1e-6 * peak
    return np.maximum(usual, accuracy * peak)


def _noise_order(points: int) -> int:
    return min(NOISE_ORDER, points // 2)


def _even_noise(values: Curves) -> PerDraw:
    order = _noise_order(values.shape[-1])
    return _spread(np.diff(values, order) / math.sqrt(math.comb(2 * order, order)))


def _uneven_noise(nodes: np.ndarray, values: np.ndarray) -> PerDraw:
    order = _noise_order(len(nodes))
    near = [slice(i, len(nodes) - order + i) for i in range(order + 1)]
    weights = [1 / math.prod(nodes[own] - nodes[other] for other in near if other != own) for own in near]
    divided = sum(weight * values[own] for weight, own in zip(weights, near, strict=True))
    return _spread((divided / np.sqrt(sum(weight**2 for weight in weights)))[None])


def _spread(deviates: Curves) -> PerDraw:
    """A standard deviation that a jump does not inflate, and that errs high when there are few values."""
    squares, count = deviates**2, deviates.shape[-1]
    kept = math.ceil(0.75 * count)
    # The smaller three quarters of normal deviates have 0.3685 of the variance.
    rough = np.partition(squares, kept - 1)[:, :kept].mean(-1, keepdims=True) / 0.3685
    usual = squares <= 16 * rough
    return np.sqrt((squares * usual).sum(-1, keepdims=True) / usual.sum(-1, keepdims=True)) * (1 + 8 / count)


def _rounding(values: Curves) -> PerDraw:
    """The noise of a coarse converter, whose long runs of one value look noiseless."""
    changes = abs(np.diff(values))
    quantum = np.where(changes > 0, changes, np.inf).min(-1, keepdims=True)
    stepped = (np.mean(changes == 0, -1, keepdims=True) > 0.25) & (4 * quantum < np.ptp(values, -1)[:, None])
    return np.where(stepped, quantum / math.sqrt(12), 0)
