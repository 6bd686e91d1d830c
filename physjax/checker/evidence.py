"""What the samples say about one balance, and how much of that their errors could explain."""

import functools
from dataclasses import dataclass

import numpy as np

from physjax.checker.balances import Balance
from physjax.checker.case import Case, terms_of, total_of, value_of
from physjax.checker.resolution import roughness, widened
from physjax.checker.samples import Curves
from physjax.checker.weak_form import Bumps, least_size, stencil_size, stencils, weigh

SHORT = 100  # samples
_FADE = 5


@dataclass(frozen=True)
class Averages:
    """Under each bump of one width."""

    bumps: Bumps
    imbalance: Curves
    size: Curves
    signal: Curves  # the part of the size that survives averaging: what an error would be a share of
    noise: Curves  # one standard deviation of the imbalance
    blur: Curves  # a bound on what resampling and nonlinearity made of the errors
    slack: Curves  # a bound on what smooth errors do


class Evidence:
    def __init__(self, case: Case, balance: Balance) -> None:
        self.case, self.balance = case, balance
        samples, state = case.samples, case.state
        leads, rest = terms_of(balance, state)
        total = sum(leads + rest)
        self.undefined = ~np.isfinite(total)
        self.leads, self.rest = [_finite(lead) for lead in leads], [_finite(term) for term in rest]
        self.others = sum(self.rest, np.zeros_like(total))
        self.floor, self.bias = np.zeros_like(total), np.zeros_like(total)
        # key -> how much the balance moves when that derivative moves by one unit of its column per step
        self.levers: dict[str, Curves] = {}
        for key, (column, steps) in case.plan.sources.items():
            if key not in balance.keys:
                continue
            signal = samples.signals[column]
            if key in balance.leads:
                self.levers[key] = abs(_finite(value_of(balance.leads[key], state) / samples.step**steps))
                self.floor += self.levers[key] * least_size(signal.values, steps, alone=not rest)
                continue
            # A nudge as large as the error itself also sees kinks, and the bias that curvature gives.
            nudge = signal.noise * stencil_gain(steps, 6, 2) + signal.error + signal.precision
            up, down = (
                total_of(balance, {**state, key: state[key] + sign * nudge / samples.step**steps}) - total
                for sign in (1, -1)
            )
            self.levers[key] = _finite(np.fmax(abs(up), abs(down)) / nudge)
            self.bias += _finite(abs(up + down) / 2)

    def averages(self, bumps: Bumps) -> Averages:
        imbalance, size = weigh(bumps, self.leads, self.rest, self.floor)
        signal = bumps(self.floor) + 2 * sum(abs(bumps(lead)) for lead in self.leads)
        variance, blur, slack = (
            np.zeros_like(size),
            np.zeros_like(size) + _averaged(bumps, self.bias),
            np.zeros_like(size),
        )
        for key, lever in self.levers.items():
            column, steps = self.case.plan.sources[key]
            errors = self.case.samples.signals[column]
            variance += bumps.gain(steps, 2) ** 2 * _averaged(bumps, (lever * errors.noise) ** 2)
            blur += bumps.gain(steps, 1) * _averaged(bumps, lever * errors.error)
            slack += bumps.gain(steps, 1) * _averaged(bumps, lever * errors.precision)
        return Averages(bumps, imbalance, size, signal, np.sqrt(variance), blur, slack)

    @functools.cached_property
    def truncation(self) -> Curves:
        """A bound on what sampling loses: the wiggle of the terms at the grid's own scale, beyond noise."""
        variance = np.zeros_like(self.others)
        for key in self.levers.keys() - self.balance.leads.keys():
            column, steps = self.case.plan.sources[key]
            noise = self.case.samples.signals[column].noise * stencil_gain(steps, 6, 2)
            variance += (self.levers[key] * noise) ** 2
        return np.maximum(roughness(self.others, 6) / 32 - 2 * np.sqrt(variance), 0)

    def breaks(self, state: dict[str, Curves]) -> tuple[Curves, Curves, Curves]:
        """At single samples, from the shortest stencils: the imbalance, its allowance, and the terms' bend.

        Bumps fade at the ends of the data and dilute a jump; this sees both. Inside a long record it would
        also condemn a sensor's one stray reading, so there the bumps judge alone.
        """
        leads, rest = terms_of(self.balance, state)
        others = _finite(sum(rest, np.zeros_like(self.others)))
        allowed = 2 * self.case.tolerance * abs(others) + self.bias
        for key, lever in self.levers.items():
            column, steps = self.case.plan.sources[key]
            signal = self.case.samples.signals[column]
            error = np.hypot(self.case.tolerance * signal.range, 5 * signal.noise) + signal.precision
            allowed += lever * stencil_gain(steps, 2, 1) * (error + widened(signal.error, 2))
        imbalance = abs(_finite(sum(leads + rest)))
        edge = max(stencil_size(self.case.plan.sources[key].steps, 2) // 2 for key in self.levers) or 1
        imbalance[:, :edge] = imbalance[:, -edge:] = 0
        if imbalance.shape[-1] > SHORT:
            imbalance[:, _FADE:-_FADE] = 0
        return imbalance, allowed, roughness(others, 2)


@functools.cache
def stencil_gain(order: int, accuracy: int, norm: int) -> float:
    size = stencil_size(order, accuracy)
    return float(np.linalg.norm(stencils(order, size)[size // 2], norm))


def _averaged(bumps: Bumps, curves: Curves) -> Curves:
    return bumps(curves) if curves.shape[-1] > 1 and curves.any() else curves[:, :1]


def _finite(curves: Curves) -> Curves:
    finite = np.isfinite(curves)
    return curves if finite.all() else np.where(finite, curves, 0)
