"""Estimates whose independent unit is the seed. The tests are SciPy's, and two-sided."""

from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

import numpy as np
from jaxtyping import Float
from scipy import stats

ALPHA = 0.05

type Sample = Float[np.ndarray, "seeds"]
type Table = Float[np.ndarray, "seeds laws"]


class Estimate(TypedDict):
    """One seed gives no interval and no p."""

    value: float
    interval: list[float] | None
    p: float | None


def mean_of(sample: Sample) -> Estimate:
    """Student's interval for the mean, and the test that it is zero."""
    value = float(np.mean(sample))
    if len(sample) < 2:
        return Estimate(value=value, interval=None, p=None)
    if np.ptp(sample) == 0:  # t would divide by zero
        return Estimate(value=value, interval=[value, value], p=float(value == 0))
    return _estimate(value, stats.ttest_1samp(sample, 0))


def geometric_mean_of(sample: Sample) -> Estimate:
    return _exponential(mean_of(_logarithm(sample)))


def contrast(first: Sample, second: Sample, paired: bool = True) -> dict[str, Any]:
    """The two means, first − second, first / second, and Cohen's d (of the differences, if paired)."""
    difference = _difference(first, second, paired)
    spread = 0.0
    if difference["interval"]:
        spread = np.sqrt(
            np.var(first - second, ddof=1) if paired else (first.var(ddof=1) + second.var(ddof=1)) / 2
        )
    return {
        "first": float(first.mean()),
        "second": float(second.mean()),
        "difference": difference,
        "ratio": _exponential(_difference(_logarithm(first), _logarithm(second), paired)),
        "effect_size": float(difference["value"] / spread) if spread else None,
    }


def contrast_tables(laws: Sequence[str], first: Table, second: Table, paired: bool = True) -> dict[str, Any]:
    """Each law, and overall. A seed's laws share its weights, so overall it counts once, as their median."""
    each = {law: contrast(first[:, n], second[:, n], paired) for n, law in enumerate(laws)}
    for kind in ("difference", "ratio"):
        tested = [entry[kind] for entry in each.values()]
        raw = [estimate["p"] for estimate in tested]
        adjusted = raw if None in raw else stats.false_discovery_control(raw).tolist()
        for estimate, p in zip(tested, adjusted, strict=True):
            estimate["adjusted_p"] = p
    return {
        "laws": each,
        "overall": contrast(np.median(first, axis=1), np.median(second, axis=1), paired),
        "mean_over_laws": contrast(first.mean(axis=1), second.mean(axis=1), paired),
    }


def pooled_wilcoxon(first: np.ndarray, second: np.ndarray) -> dict[str, Any]:
    """The paper's test. It takes every pair as independent, though those of one seed are not."""
    differences = (first - second).ravel()
    return {
        "pairs": differences.size,
        "first": float(np.median(first)),
        "second": float(np.median(second)),
        "p": float(stats.wilcoxon(differences).pvalue) if differences.any() else 1.0,
    }


def per_seed(
    report: Mapping[str, Any], laws: Sequence[str], seeds: Sequence[int], key: str = "per_seed"
) -> Table:
    """A report's figures, with nan where it has none."""
    place = {seed: row for row, seed in enumerate(report["seeds"])}
    table = np.array([report["laws"][law][key] for law in laws], float).T
    return table[[place[seed] for seed in seeds]]


def shared_seeds(*reports: Mapping[str, Any]) -> list[int]:
    """Those that every run trained without failing."""
    return sorted(set.intersection(*({*each["seeds"]} - {*each["failed_seeds"]} for each in reports)))


def _difference(first: Sample, second: Sample, paired: bool) -> Estimate:
    if paired:
        return mean_of(first - second)
    value = float(first.mean() - second.mean())
    if min(len(first), len(second)) < 2 or np.ptp(first) == np.ptp(second) == 0:
        return mean_of(np.full(min(len(first), len(second)), value))
    return _estimate(value, stats.ttest_ind(first, second, equal_var=False))


def _estimate(value: float, test: Any) -> Estimate:
    interval = test.confidence_interval(1 - ALPHA)
    return Estimate(value=value, interval=[float(interval.low), float(interval.high)], p=float(test.pvalue))


def _logarithm(errors: Sample) -> Sample:
    return np.log(np.maximum(errors, np.finfo(float).eps))  # an error of zero is one below rounding


def _exponential(estimate: Estimate) -> Estimate:
    interval = estimate["interval"] and np.exp(estimate["interval"]).tolist()
    return Estimate(value=float(np.exp(estimate["value"])), interval=interval, p=estimate["p"])
