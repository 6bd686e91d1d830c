"""Judging the equations. A trajectory is suspected on the cheap evidence, and accused only if the suspicion
survives everything that a coarse grid could explain."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from physjax.checker.balances import Balance
from physjax.checker.case import Case, Findings
from physjax.checker.evidence import Averages, Evidence
from physjax.checker.resolution import hidden_forcing, unresolved, widened
from physjax.checker.samples import MAX_SPACING, Curves
from physjax.checker.weak_form import OVERLAP, Bumps

LOCAL = 6  # a single bump may be this many tolerances, plus this many standard deviations, out of balance
BLINDNESS = 0.15  # the data say nothing once their errors amount to this share of the terms
MAX_EXAMINED = 50_000  # samples around the worst place, at which the law's rates are computed
_REACH = 3  # of a stencil


@dataclass(frozen=True)
class Profile:
    """A balance's imbalance along the grid, and what was allowed, as shares of its terms' size."""

    text: str
    times: Curves
    imbalance: Curves
    allowed: Curves


@dataclass
class Outcome:
    """For each draw, the worst that any test of one balance found."""

    excess: np.ndarray  # above 1 is a failure
    share: np.ndarray
    allowed: np.ndarray
    position: np.ndarray

    def update(self, excess: np.ndarray, share: np.ndarray, allowed: np.ndarray, at: np.ndarray) -> None:
        worse = (excess > 1) & (self.excess <= 1)  # the first failure is the plainest to explain
        for own, new in zip(vars(self).values(), (excess, share, allowed, at), strict=True):
            own[worse] = new[worse]


def judge_equations(case: Case, findings: Findings) -> tuple[np.ndarray, list[Profile]]:
    """Adds to the findings. Returns each draw's residual, and the first draw's profiles."""
    samples, profiles = case.samples, []
    squares, near = np.zeros(len(samples.rows)), case.estimate_state(accuracy=2)
    gaps = np.broadcast_to(samples.missing > 0.3, samples.times.shape)
    for row in samples.rows[gaps.any(-1)]:
        findings.notes[row].append("Stretches around gaps in the data were skipped.")
    for balance in case.plan.balances:
        evidence = Evidence(case, balance)
        skipped = widened(gaps, _REACH) | evidence.undefined
        outcome, blindness, share = _outcome(len(squares)), np.full_like(squares, np.inf), squares * np.nan
        for averages, fits in _scales(evidence):
            seen = (averages.bumps(1.0 * skipped) == 0) & fits
            excuse = np.minimum(averages.bumps(evidence.truncation), case.tolerance * averages.size)
            _test_bumps(case, averages, excuse, seen, outcome)
            errors = (
                3 * _rms(averages.noise, seen) + _rms(averages.blur, seen) - 3 * _rms(averages.slack, seen)
            )
            hidden = np.where(errors <= 0, 0, errors / _rms(averages.signal, seen))
            blindness = np.fmin(blindness, np.where(seen.mean(-1) >= 0.2, hidden, np.inf))
            if np.isnan(share[0]) and seen[0].any():
                profiles.append(_profile(case, balance, averages, seen))
            here = _rms(averages.imbalance, seen) / np.maximum(_rms(averages.size, seen), 1e-300)
            share = np.where(np.isnan(share), here, share)
        imbalance, allowed, bend = evidence.breaks(dict(near))
        _test_samples(imbalance * ~skipped, allowed + bend / 4, outcome)
        squares += share**2

        suspected = outcome.excess > 1
        if suspected.any():
            places = outcome.position[suspected]
            _examine(case.on(samples.take(suspected)), balance, skipped[suspected], places, findings)
        undefined = evidence.undefined[:, 1:-1]  # an end may be a singular point, as r = 0 often is
        for i in np.flatnonzero(undefined.any(-1)):
            place = case.place(samples.times[i, 1 + undefined[i].argmax()])
            findings.doubts[samples.rows[i]].append(
                f"{_subject(balance)} is undefined on the data at {place}."
            )
        for i in np.flatnonzero(~suspected & ~undefined.any(-1) & (blindness > BLINDNESS)):
            findings.doubts[samples.rows[i]].append(_blind(balance, blindness[i]))
    return np.sqrt(squares), profiles


def _examine(
    case: Case, balance: Balance, skipped: np.ndarray, places: np.ndarray, findings: Findings
) -> None:
    samples, evidence = case.samples, Evidence(case, balance)
    examined = abs(np.arange(samples.points) - places[:, None]) < MAX_EXAMINED / 2
    sparse = unresolved(case, examined) | (samples.spacing > MAX_SPACING)
    unsure = skipped | widened(sparse, _REACH - 1 + samples.blurring)
    forcing, outcome = hidden_forcing(case, balance), _outcome(len(places))
    for averages, fits in _scales(evidence):
        seen = (averages.bumps(1.0 * unsure) == 0) & fits
        _test_bumps(case, averages, averages.bumps(evidence.truncation + forcing), seen, outcome)
    imbalance, allowed, bend = evidence.breaks(dict(case.estimate_state(accuracy=2)))
    _test_samples(imbalance * ~unsure, allowed + bend / 2 + forcing, outcome)
    for i, row in enumerate(samples.rows):
        failed = outcome.excess[i] > 1
        place = case.place(
            samples.start[i, 0] + samples.step[i, 0] * (outcome.position if failed else places)[i]
        )
        if not failed:
            findings.doubts[row].append(
                f"The grid is too coarse to judge {balance.text} near {place}, where the solution may change "
                "faster than the samples show. Sample more finely, or check a window without that place."
            )
        elif np.isnan(outcome.share[i]):
            findings.violations[row].append(
                f"{_subject(balance)} fails at {place}: the data jump or bend there "
                f"{outcome.excess[i]:.2g} times as sharply as the law and their noise allow."
            )
        else:
            findings.violations[row].append(
                f"{_subject(balance)} fails, most near {place}: its terms are out of balance by "
                f"{outcome.share[i]:.1%} of their size, where {outcome.allowed[i]:.1%} is allowed."
            )


def _scales(evidence: Evidence) -> Iterator[tuple[Averages, np.ndarray]]:
    """Three widths a draw, from half its period up. Narrower bumps see only noise, and wider ones nothing."""
    points = evidence.case.samples.points
    period = np.minimum(evidence.case.samples.period, 0.55 * points)
    narrowest = np.maximum(np.ceil(np.log2(period / 2 / 6)), 0)
    for level in range(int(narrowest.min()), int(narrowest.max()) + 3):
        yield evidence.averages(Bumps(points, 6 * 2**level)), (narrowest <= level) & (level < narrowest + 3)
        if 6 * 2**level >= 0.9 * points:
            return


def _test_bumps(case: Case, averages: Averages, excuse: Curves, seen: np.ndarray, outcome: Outcome) -> None:
    bound = averages.slack + averages.blur + excuse
    beyond = np.maximum(abs(averages.imbalance) - bound, 0) * seen
    size = _rms(averages.size, seen)
    # In a long record a few bumps hold a sensor's glitches. They answer to the local test below.
    usual = (
        np.minimum(beyond, np.quantile(beyond, 0.97, -1, keepdims=True)) if seen.shape[-1] > 100 else beyond
    )
    # The noise of many independent bumps has a steady norm; that of one may be far out in the tail.
    deviations = 1.5 + 3.5 / np.sqrt(np.maximum(seen.sum(-1) / OVERLAP, 1))
    allowed = np.hypot(case.tolerance * size, deviations * _rms(averages.noise, seen))
    found, excess = _rms(averages.imbalance, seen), _rms(usual, seen)
    centres = averages.bumps.centres
    outcome.update(
        excess / allowed, found / size, (allowed + found - excess) / size, centres[beyond.argmax(-1)]
    )

    sizes = np.maximum(averages.size, size[:, None])
    limits = LOCAL * (case.tolerance * sizes + averages.noise)
    at = np.arange(len(size)), np.nan_to_num(beyond / limits).argmax(-1)
    shares = abs(averages.imbalance[at]) / sizes[at], (limits + bound)[at] / sizes[at]
    outcome.update(beyond[at] / limits[at], *shares, centres[at[1]])


def _test_samples(imbalance: Curves, allowed: Curves, outcome: Outcome) -> None:
    excess = np.nan_to_num(imbalance / allowed)
    nothing = np.full(len(excess), np.nan)
    outcome.update(excess.max(-1), nothing, nothing, excess.argmax(-1))


def _profile(case: Case, balance: Balance, averages: Averages, seen: np.ndarray) -> Profile:
    size = np.where(seen[0], _rms(averages.size, seen)[0], np.nan)
    errors = averages.slack[0] + averages.blur[0] + np.hypot(case.tolerance * size, 2 * averages.noise[0])
    times = case.samples.start[0] + case.samples.step[0] * averages.bumps.centres
    return Profile(balance.text, times, averages.imbalance[0] / size, errors / size)


def _blind(balance: Balance, blindness: float) -> str:
    if np.isinf(blindness):
        return f"Gaps leave too little unbroken data to judge {balance.text}. Check one stretch as a window."
    return (
        f"The data are too noisy or too coarse to judge {balance.text}: their scatter amounts to "
        f"{blindness:.0%} of its terms. Bring more points or less noise."
    )


def _subject(balance: Balance) -> str:
    return balance.text[0].upper() + balance.text[1:]


def _outcome(draws: int) -> Outcome:
    return Outcome(*np.zeros((4, draws)))


def _rms(curves: Curves, seen: np.ndarray) -> np.ndarray:
    return np.sqrt(np.sum(np.where(seen, curves, 0) ** 2, -1) / seen.sum(-1))
