"""What the data give for a quantity at the point where a condition applies, with a bound on the error."""

import functools
import math

import numpy as np

from physjax.checker.case import Case
from physjax.checker.resolution import hidden_forcing, roughness
from physjax.checker.samples import Curves, Signal
from physjax.laws import Symbol

DEVIATIONS = 4.5
_COUNTS = (3, 5, 8, 12, 24, 50)  # samples in a fit: few follow a quick law, and many average noise


def sampled(signal: Signal, place: float) -> tuple[np.ndarray, np.ndarray]:
    index = round(place)
    noise, error = (
        np.broadcast_to(part, signal.values.shape)[:, index] for part in (signal.noise, signal.error)
    )
    travel = 2 * abs(place - index) * np.ptp(signal.values[:, max(index - 1, 0) : index + 2], axis=-1)
    return signal.values[:, index], DEVIATIONS * noise + error + travel + 2 * signal.precision[:, 0]


def fitted(case: Case, symbol: Symbol, at: float) -> tuple[np.ndarray, np.ndarray]:
    """For a derivative with no column. Taking away the integrated highest derivative, as the law gives it,
    leaves a polynomial of low degree, which is far easier to fit than the trajectory."""
    samples, (column, steps) = case.samples, case.plan.sources[symbol.key]
    signal, integrals = samples.signals[column], case.plan.law.unknowns[symbol.name] - symbol.order + steps
    highest, doubt = (part * samples.step**integrals for part in _highest(case, symbol.name))
    noise, error = (
        np.broadcast_to(part, highest.shape) for part in (signal.noise, signal.error + signal.precision)
    )
    best, least = np.zeros(len(highest)), np.full(len(highest), np.inf)
    for count in {min(max(count, integrals), samples.points) for count in _COUNTS}:
        first = int(np.clip(round(at - count / 2), 0, samples.points - count))
        near = slice(first, first + count)
        on_values, on_highest = _weights(count, round(at - first, 6), steps, integrals)
        estimate = signal.values[:, near] @ on_values + highest[:, near] @ on_highest
        bound = DEVIATIONS * np.sqrt(noise[:, near] ** 2 @ on_values**2)
        bound += error[:, near] @ abs(on_values) + doubt[:, near] @ abs(on_highest)
        best, least = np.where(bound < least, estimate, best), np.fmin(bound, least)
    return best / samples.step[:, 0] ** steps, least / samples.step[:, 0] ** steps


def _highest(case: Case, unknown: str) -> tuple[Curves, Curves]:
    """An unknown's highest derivative as the law gives it, and how far that may be off between samples."""
    law = case.plan.law
    index = list(law.unknowns).index(unknown)
    hidden = np.stack([hidden_forcing(case, each) for each in case.plan.equations], axis=-1)
    highest, inverse = case.highest[..., index], case.inverse_mass[..., index, :]
    doubt = case.tolerance * abs(highest) + roughness(highest, 2) / 2
    return highest, doubt + np.sum(abs(inverse) * hidden, -1)


@functools.lru_cache(512)
def _weights(count: int, at: float, steps: int, integrals: int) -> tuple[np.ndarray, np.ndarray]:
    """The estimate's weights on the column's samples and on the highest derivative's, joined by lines."""
    index = np.arange(count)
    powers = np.vander((index - at) / count, integrals, increasing=True)
    on_values = np.linalg.pinv(powers)[steps] * math.factorial(steps) / count**steps

    def integrated(where: np.ndarray, times: int) -> np.ndarray:
        # A broken line is a constant, a slope, and a ramp from each inner sample.
        ramps = np.column_stack([where, np.maximum(where[:, None] - index[1:-1], 0)]) ** (times + 1)
        parts = np.column_stack([where**times, ramps / (times + 1)]) / math.factorial(times)
        unit = np.eye(count)
        return parts @ np.vstack([unit[0], unit[1] - unit[0], np.diff(unit, 2, axis=0)])

    return on_values, integrated(np.array([at]), integrals - steps)[0] - on_values @ integrated(
        index, integrals
    )
