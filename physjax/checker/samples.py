"""Trajectories on even grids, with what the data themselves reveal about their noise and sampling."""

import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from jaxtyping import Float

type Curves = "Float[np.ndarray, 'draws #points']"
type PerDraw = "Float[np.ndarray, 'draws 1']"

NOISE_ORDER = 6  # differences of this order hold noise and little of a resolved signal
MAX_SPACING = 4  # steps between original samples, beyond which interpolation proves nothing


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
            values,
            np.maximum(_even_noise(values), rounding_noise(values)),
            zero,
            precision_of(values, accuracy),
        )
        for name, values in columns.items()
    }
    step = (grid[:, -1:] - grid[:, :1]) / (grid.shape[-1] - 1)
    return Samples(rows, grid[:, :1], step, signals, zero + 1, zero)


def _pairs(curves: Curves) -> Curves:
    return curves if curves.shape[-1] == 1 else (curves[:, :-1:2] + curves[:, 1::2]) / 2


def precision_of(values: Curves, accuracy: float) -> PerDraw:
    """A thousandth of the peak, less for a signal that rides on a large offset."""
    peak = abs(values).max(-1, keepdims=True)
    usual = 1e-3 * np.minimum(peak, 2 * np.ptp(values, axis=-1, keepdims=True)) + 1e-6 * peak
    return np.maximum(usual, accuracy * peak)


def noise_order(points: int) -> int:
    return min(NOISE_ORDER, points // 2)


def _even_noise(values: Curves) -> PerDraw:
    order = noise_order(values.shape[-1])
    return spread(np.diff(values, order) / math.sqrt(math.comb(2 * order, order)))


def spread(deviates: Curves) -> PerDraw:
    """A standard deviation that a jump does not inflate, and that errs high when there are few values."""
    squares, count = deviates**2, deviates.shape[-1]
    kept = math.ceil(0.75 * count)
    # The smaller three quarters of normal deviates have 0.3685 of the variance.
    rough = np.partition(squares, kept - 1)[:, :kept].mean(-1, keepdims=True) / 0.3685
    usual = squares <= 16 * rough
    return np.sqrt((squares * usual).sum(-1, keepdims=True) / usual.sum(-1, keepdims=True)) * (1 + 8 / count)


def rounding_noise(values: Curves) -> PerDraw:
    """The noise of a coarse converter, whose long runs of one value look noiseless."""
    changes = abs(np.diff(values))
    quantum = np.where(changes > 0, changes, np.inf).min(-1, keepdims=True)
    stepped = (np.mean(changes == 0, -1, keepdims=True) > 0.25) & (4 * quantum < np.ptp(values, -1)[:, None])
    return np.where(stepped, quantum / math.sqrt(12), 0)
