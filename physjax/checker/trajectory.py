"""The verdict on trajectories: equations, conditions and derivative columns, allowing for noise and sampling."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from physjax.checker.balances import column_meanings, plan_for
from physjax.checker.case import Case, Findings
from physjax.checker.conditions import judge_conditions
from physjax.checker.equations import Profile, judge_equations
from physjax.checker.resampling import resampled
from physjax.checker.residuals import is_even, with_output_axis
from physjax.checker.samples import Samples, even_samples
from physjax.checker.status import CANNOT_CHECK, CONSISTENT, TOLERANCE, VIOLATES_LAW
from physjax.checker.weak_form import MIN_POINTS, WIDTH
from physjax.errors import InputError, suggestion
from physjax.laws import Law, check_parameters

if TYPE_CHECKING:
    from jaxtyping import Float

_CHUNK = 50_000  # samples judged at once: they stay in the processor's cache
_SENTENCES = 3  # of one kind, in a reason


@dataclass(frozen=True)
class Verdict:
    status: str
    residual: float | None  # None where the data allow none
    reason: str
    profiles: Sequence[Profile] = field(default=(), repr=False, compare=False)  # for a plot

    def as_dict(self) -> dict[str, Any]:
        return {"status": self.status, "residual": self.residual, "reason": self.reason}


def check_trajectory(
    law: Law,
    grid: "Float[Any, ' points']",
    values: "Float[Any, 'points outputs']",
    parameters: Mapping[str, Any],
    *,
    tolerance: float = TOLERANCE,
    columns: Sequence[str] | None = None,
    accuracy: float = 0.0,
) -> Verdict:
    """Whether one trajectory obeys the law. The grid may be uneven, and NaN marks a blank.

    `tolerance` is the share of the terms' size by which an equation may be out of balance, beyond noise.
    `columns` names what `values` holds, if not the law's outputs. `accuracy` is a smooth error to put up with,
    as a share of each column's peak; a thousandth of the peak or twice the range, if less, always is.
    """
    grid = _numbers(grid, "grid")
    values = with_output_axis(_numbers(values, "values"), grid.shape, len(columns or law.outputs))
    if values.ndim != 2:
        raise InputError("check_trajectory takes one trajectory; give a batch to check_trajectories")
    options: dict[str, Any] = {"tolerance": tolerance, "columns": columns, "accuracy": accuracy}
    return check_trajectories(law, grid, values[None], parameters, **options)[0]


def check_trajectories(
    law: Law,
    grid: "Float[Any, '*draws points']",
    values: "Float[Any, 'draws points outputs']",
    parameters: Mapping[str, Any],
    *,
    tolerance: float = TOLERANCE,
    columns: Sequence[str] | None = None,
    accuracy: float = 0.0,
) -> list[Verdict]:
    """`check_trajectory` for each draw. Those on even grids and without blanks are judged together."""
    if not 0 <= tolerance < 1:
        raise InputError(f"the tolerance is {tolerance}; give a share between 0 and 1, such as {TOLERANCE}")
    names, meanings = tuple(columns or law.outputs), column_meanings(law)
    if unknown := [name for name in names if name not in meanings]:
        raise InputError(f"{law.name} has no output {unknown[0]!r}. {suggestion(unknown[0], meanings)}")
    plan, grid = plan_for(law, names), _numbers(grid, "grid")
    values = with_output_axis(_numbers(values, "values"), grid.shape, len(names))
    if values.ndim != 3:
        raise InputError("check_trajectories takes a batch; give one trajectory to check_trajectory")
    draws, grid = len(values), np.broadcast_to(grid, values.shape[:2])
    given = check_parameters(law, {name: _host(value) for name, value in parameters.items()}, plan.parameters)
    if any(value.size not in (1, draws) for value in given.values()):
        raise InputError(f"give each parameter one value, or one for each of the {draws} trajectories")
    if plan.unobserved:
        reason = f"The equations need {', '.join(plan.unobserved)}, which the data do not observe."
        return [Verdict(CANNOT_CHECK, None, reason)] * draws

    given = {name: np.broadcast_to(value, draws) for name, value in given.items()}
    verdicts: dict[int, Verdict] = {}
    with np.errstate(all="ignore"):  # the law may be undefined on the data; each stage deals with that
        for samples in _batches(law, names, grid, values, accuracy, verdicts):
            _descend(Case(plan, samples, given, tolerance), samples, verdicts)
    blanks = (np.isnan(values).any(-1) | np.isnan(grid)).sum(-1)
    for row in np.flatnonzero(blanks):
        note = f" {blanks[row]} of {grid.shape[-1]} points have a blank (NaN), which was skipped."
        verdicts[row] = replace(verdicts[row], reason=verdicts[row].reason + note)
    return [verdicts[row] for row in range(draws)]


def _batches(
    law: Law,
    names: Sequence[str],
    grid: np.ndarray,
    values: np.ndarray,
    accuracy: float,
    refused: dict[int, Verdict],
) -> Iterator[Samples]:
    clean = np.isfinite(values).all((1, 2))
    clean &= is_even(grid) if grid.shape[-1] >= MIN_POINTS else False
    together, size = np.flatnonzero(clean), max(1, _CHUNK // max(grid.shape[-1], 1))
    for rows in (together[i : i + size] for i in range(0, len(together), size)):
        yield even_samples(rows, grid[rows], {n: values[rows, :, i] for i, n in enumerate(names)}, accuracy)
    for row in np.flatnonzero(~clean).tolist():
        order, present = _order(law, grid[row]), ~np.isnan(values[row]) & np.isfinite(grid[row])[:, None]
        columns = {
            name: (grid[row, present[:, i]][::order], values[row, present[:, i], i][::order])
            for i, name in enumerate(names)
        }
        if reason := _obstacle(columns):
            refused[row] = Verdict(CANNOT_CHECK, None, reason)
        else:
            yield resampled(row, columns, accuracy)


def _order(law: Law, grid: np.ndarray) -> int:
    times = grid[np.isfinite(grid)]
    falls = np.flatnonzero(np.diff(times) < 0)
    if len(falls) and (np.diff(times) > 0).any():
        raise InputError(
            f"the time column ({law.variable}) does not increase: it falls from {times[falls[0]]:g} to "
            f"{times[falls[0] + 1]:g} at point {falls[0] + 2}. If it holds intervals, add them up; if it holds "
            "several runs, check one at a time; or choose another column"
        )
    if len(times) > 1 and times[0] == times[-1]:
        raise InputError(f"the time column ({law.variable}) does not increase: it is {times[0]:g} throughout")
    return -1 if len(falls) else 1


def _obstacle(columns: Mapping[str, tuple[np.ndarray, np.ndarray]]) -> str | None:
    for name, (times, values) in columns.items():
        if np.isinf(values).any():
            return f"The column {name} holds infinite values."
        if (count := len(times) and 1 + np.count_nonzero(np.diff(times))) < MIN_POINTS:
            return f"The column {name} has {count} usable point(s), and a verdict needs {MIN_POINTS}."
    if max(times[0] for times, _ in columns.values()) >= min(times[-1] for times, _ in columns.values()):
        return "The columns cover different stretches, with none in common."
    return None


def _descend(case: Case, original: Samples, verdicts: dict[int, Verdict]) -> None:
    """Judge at the coarsest resolution that still follows the data, where noise is least and work is too.
    A draw that stays in doubt there gets a second look at finer ones."""
    samples = case.samples
    dense = (samples.period[:, 0] >= 2 * WIDTH) & (samples.points >= 4 * WIDTH)
    if dense.any():
        _descend(case.on(samples.take(dense).halved()), original.take(dense), verdicts)
    rows = samples.rows.tolist()
    todo = np.array([row not in verdicts or _TOO_COARSE in verdicts[row].reason for row in rows])
    if todo.any():
        verdicts.update(_judge(case.on(samples.take(todo)), original.take(todo)))


_TOO_COARSE = "The grid is too coarse"


def _judge(case: Case, original: Samples) -> Iterator[tuple[int, Verdict]]:
    findings = Findings()
    residuals, profiles = judge_equations(case, findings)
    judge_conditions(case, original, findings)
    for row, residual in zip(case.samples.rows.tolist(), residuals.tolist(), strict=True):
        if row in findings.violations:
            status, sentences = VIOLATES_LAW, findings.violations[row][:_SENTENCES]
        elif row in findings.doubts:
            status, sentences = CANNOT_CHECK, findings.doubts[row][:_SENTENCES]
        else:
            status, sentences = (
                CONSISTENT,
                [f"The data obey {case.plan.law.name}, within noise and tolerance."],
            )
        reason = " ".join(sentences + findings.notes.get(row, []))
        yield row, Verdict(status, residual if math.isfinite(residual) else None, reason, profiles)
        profiles = []


def _host(value: Any) -> Any:
    return value.detach().cpu().double() if hasattr(value, "detach") else value


def _numbers(array: Any, name: str) -> np.ndarray:
    try:
        return np.asarray(_host(array), float)
    except (TypeError, ValueError) as error:
        raise InputError(f"the {name} must be an array of numbers: {error}") from None
