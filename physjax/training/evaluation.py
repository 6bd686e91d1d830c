"""A run's report: each law's held-out figures, and the calibration of its band."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from physjax import checker
from physjax.errors import InputError
from physjax.simulation.datasets import Dataset, named
from physjax.training.band import Band, Curves, Moments
from physjax.training.baseline import interpolate
from physjax.training.diagnosis import LEARNT_BELOW, advice
from physjax.training.ensemble import Ensemble
from physjax.training.metrics import answer_error, draw_errors, interval, shapes
from physjax.training.scaling import peaks

RESIDUAL_DRAWS = 32  # the residual costs more than the prediction, so it is taken on the first test draws


class Example(NamedTuple):
    """The test draw whose error is the median, for the figure."""

    grid: np.ndarray
    truth: np.ndarray
    mean: np.ndarray
    half_width: np.ndarray


class _SeedOverflowedError(Exception):
    """Finite weights whose predictions are not."""


def baseline_error(dataset: Dataset, shape_only: bool) -> float:
    truth = shapes(dataset.test.values) if shape_only else dataset.test.values
    return float(draw_errors(interpolate(dataset, dataset.test.parameters, shape_only), truth).mean())


def evaluate(
    ensemble: Ensemble, datasets: Sequence[Dataset], baselines: Sequence[float]
) -> tuple[dict[str, Any], dict[str, Example]]:
    seeds = ensemble.manifest["seeds"]
    if not ensemble.weights:
        raise InputError(
            f"every seed failed: training diverged for seeds {', '.join(map(str, seeds))}. "
            "Lower the optimiser's rate or the physics weight, and train into a new folder."
        )
    laws, bands, examples = {}, {}, {}
    for dataset, baseline in zip(datasets, baselines, strict=True):
        name = dataset.law.name
        try:
            laws[name], bands[name], examples[name] = _evaluate_law(ensemble, dataset, baseline)
        except _SeedOverflowedError as overflow:
            del ensemble.weights[overflow.args[0]]
            return evaluate(ensemble, datasets, baselines)
    worst = max(laws, key=lambda name: laws[name]["error"])
    return {
        "model": ensemble.manifest["model"],
        "recipe": ensemble.manifest["recipe"]["name"],
        "metric": "shape_error" if ensemble.blueprint.design == "paper" else "error",
        "seeds": seeds,
        "failed_seeds": [seed for seed in seeds if seed not in ensemble.weights],
        "weights": next(iter(ensemble.weights.values())).size,
        "steps": ensemble.manifest["steps"],
        "median_error": float(np.median([each["error"] for each in laws.values()])),
        "worst_law": worst,
        "worst_error": laws[worst]["error"],
        "median_baseline_error": float(np.median(baselines)),
        "laws": laws,
        "bands": bands,
    }, examples


def _evaluate_law(
    ensemble: Ensemble, dataset: Dataset, baseline: float
) -> tuple[dict[str, Any], dict[str, Any], Example]:
    law, test, shape_only = dataset.law, dataset.test, ensemble.blueprint.design == "paper"
    parameters, truth = (
        np.concatenate([getattr(rows, field) for rows in (test, dataset.calibration)])
        for field in ("parameters", "values")
    )
    count, first = len(test.values), slice(min(RESIDUAL_DRAWS, len(test.values)))
    lent_peak = peaks(truth[first])[:, None] if shape_only else 1
    truth = shapes(truth) if shape_only else truth
    curves, answers = Moments(), Moments()
    figures: dict[str, dict[int, float]] = {"error": {}, "answer_error": {}, "residual": {}}
    for seed, (values, answer) in zip(
        ensemble.weights, ensemble.each_seed(law.name, parameters), strict=True
    ):
        if not (np.isfinite(values).all() and np.isfinite(answer).all()):
            raise _SeedOverflowedError(seed)
        curves.add(values)
        answers.add(answer[:, None, None])
        figures["error"][seed] = float(draw_errors(values[:count], truth[:count]).mean())
        if test.answer is not None:
            figures["answer_error"][seed] = answer_error(answer[:count], test.answer)
        if checker.has_residual(law):
            with np.errstate(all="ignore"):
                residual = checker.residual_over_span(
                    law, test.grid[first, -1], values[first] * lent_peak, named(law, test.parameters[first])
                ).mean()
            if np.isfinite(residual):
                figures["residual"][seed] = float(residual)

    band, half_width, coverage = _calibrated(curves, truth, count)
    bands = {"values": band.to_json()}
    if test.answer is not None:
        true_answers = np.concatenate([test.answer, dataset.calibration.answer])[:, None, None]
        bands["answer"] = _calibrated(answers, true_answers, count)[0].to_json()
    errors = np.array(list(figures["error"].values()))
    error = float(errors.mean())
    entry = {
        "error": error,
        "interval": interval(errors),
        "per_seed": _in_seed_order(ensemble, figures.pop("error")),
        "ensemble_error": float(draw_errors(curves.mean[:count], truth[:count]).mean()),
        "baseline_error": baseline,
        "coverage": coverage,
        "learnt": error <= LEARNT_BELOW,
        "advice": advice(dataset, error, baseline, shape_only),
        "failed_draws": dataset.failed,
    }
    for name, by_seed in figures.items():
        entry[name] = float(np.mean(list(by_seed.values()))) if by_seed else None
        entry[f"{name}_per_seed"] = _in_seed_order(ensemble, by_seed)
    middle = np.argsort(draw_errors(curves.mean[:count], truth[:count]))[count // 2]
    return entry, bands, Example(test.grid[middle], truth[middle], curves.mean[middle], half_width[middle])


def _calibrated(moments: Moments, truth: Curves, count: int) -> tuple[Band, Curves, float]:
    """The band from the calibration rows; its half width and coverage on the first `count`, the test rows."""
    mean, spread = moments.mean, moments.spread
    band = Band.calibrate(mean[count:], spread[count:], truth[count:])
    half_width = band.half_width(mean[:count], spread[:count])
    return band, half_width, float(np.mean(np.abs(mean[:count] - truth[:count]) <= half_width))


def _in_seed_order(ensemble: Ensemble, by_seed: Mapping[int, float]) -> list[float | None]:
    return [by_seed.get(seed) for seed in ensemble.manifest["seeds"]]
