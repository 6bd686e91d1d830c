"""Judging the initial and final conditions. Equations alone pass zero, and any multiple of a linear solution."""

import numpy as np

from physjax.checker.case import Case, Findings, value_of
from physjax.checker.end_values import DEVIATIONS, fitted, sampled
from physjax.checker.resolution import rates, widened
from physjax.checker.samples import Samples
from physjax.laws import Expression, Symbol, symbols

REACH = 0.05  # of a step: the last time in a file is rounded
FASTEST_RATE = 0.7  # a step; beyond it the samples may miss a layer at the end
UNRESOLVED = 0.3  # an allowance of this share of a value's scale checks nothing


def judge_conditions(case: Case, original: Samples, findings: Findings) -> None:
    """Values come from the original samples. Derivatives come from `case`, whose noise is averaged down."""
    law, rows = case.plan.law, case.samples.rows
    for end, conditions in (("initial", law.initial), ("final", law.final)):
        for symbol, expression in conditions.items():
            name = f"The {end} condition on {symbol.key}"
            needed = symbols(expression) | (symbols(law.span) if end == "final" else set())
            absent = sorted({need.name for need in needed} - case.parameters.keys())
            if absent or symbol.key not in case.plan.sources:
                cause = f"no value was given for {', '.join(absent)}" if absent else "it is not observed"
                _note(findings, rows, f"{name} was skipped: {cause}.")
                continue
            time = value_of(law.span, case.parameters) if end == "final" else 0.0
            position = ((time - original.start) / original.step)[:, 0]
            reached = (position > -1e-6) & (position < original.points - 1 + REACH)
            _note(findings, rows[~reached], f"{name} was skipped: the data do not reach that point.")
            for place in np.unique(position[reached].round(2)):
                chosen = position.round(2) == place
                part = case.on(case.samples.take(chosen))
                _judge(part, original.take(chosen), float(place), symbol, expression, name, findings)


def _judge(
    case: Case,
    original: Samples,
    place: float,
    symbol: Symbol,
    expression: Expression,
    name: str,
    findings: Findings,
) -> None:
    key = symbol.key
    samples, (column, steps) = case.samples, case.plan.sources[key]
    signal, time = samples.signals[column], (original.start + place * original.step)[:, 0]
    at = float((time[0] - samples.start[0, 0]) / samples.step[0, 0])
    on_a_sample = steps == 0 and abs(place - round(place)) <= REACH
    if on_a_sample:
        found, error = sampled(original.signals[column], place)
        error = np.maximum(error, DEVIATIONS * signal.noise.min(-1))
    else:
        found, error = fitted(case, symbol, at)

    expected = np.broadcast_to(value_of(expression, case.parameters), samples.step.shape)[:, 0]
    typical = (signal.range * (2 * np.pi / samples.period / samples.step) ** steps)[:, 0]
    scale = np.clip(abs(expected), typical / 3, typical)
    allowed = case.tolerance * scale + error
    failed, unsure = abs(found - expected) > allowed, error > UNRESOLVED * np.maximum(scale, abs(expected))
    if failed.any() and (steps or place != round(place)):
        too_quick = np.zeros_like(failed)
        too_quick[failed] = _too_quick(case.on(samples.take(failed)), at)
        too_quick |= np.isin(samples.rows, list(findings.doubts))  # a fit relies on the equations
        failed, unsure = failed & ~too_quick, unsure | too_quick
    _note(
        findings,
        samples.rows[unsure & ~failed & (error > 0)],
        f"{name} was skipped: the samples do not resolve it.",
    )
    for row in samples.rows[~np.isfinite(expected)]:
        findings.doubts[row].append(f"{name} is undefined for these parameters.")
    for i in np.flatnonzero(failed):
        findings.violations[samples.rows[i]].append(
            f"{name} fails: at {case.place(time[i])} the data give {case.amount(found[i], key)} and the law "
            f"{case.amount(expected[i], key)}, where a difference of {case.amount(allowed[i], key, 2)} is allowed."
        )


def _too_quick(case: Case, at: float) -> np.ndarray:
    samples = case.samples
    near = np.broadcast_to(abs(np.arange(samples.points) - at) < 4, samples.times.shape)
    quick = (np.maximum(*rates(case, near, case.state)) > FASTEST_RATE) | widened(samples.missing > 0, 8)
    return (quick & near).any(-1)


def _note(findings: Findings, rows: np.ndarray, text: str) -> None:
    for row in rows.tolist():
        findings.notes[row].append(text)
