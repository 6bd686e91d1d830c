"""Trajectories of a law for given parameters, or for tables of draws."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from physjax.errors import InputError
from physjax.laws import Law, check_parameters, evaluate, load_law, symbols
from physjax.simulation.draws import per_draw, span_of
from physjax.simulation.failures import describe_draw, explain
from physjax.simulation.field import highest_derivatives, named_values
from physjax.simulation.initial_value import solve_initial_value
from physjax.simulation.outcome import Status
from physjax.simulation.shooting import solve_two_point

if TYPE_CHECKING:
    from jaxtyping import Bool, Float

    from physjax.simulation.batches import Integrator

MAX_POINTS = 1_000_000
MAX_VALUES = 250_000_000  # 2 GB of float64


@dataclass(frozen=True)
class Trajectories:
    grid: "Float[np.ndarray, '*draws points']"
    values: "Float[np.ndarray, '*draws points outputs']"
    answer: "Float[np.ndarray, '*draws'] | None"


@dataclass(frozen=True)
class Solved(Trajectories):
    """A draw that is not `ok` has nan for its values."""

    ok: "Bool[np.ndarray, ' draws']"
    failures: dict[int, str]  # row -> why it failed


def simulate(
    law: "str | os.PathLike[str] | Law",
    parameters: Mapping[str, Any] | None = None,
    points: int = 50,
    tolerance: float = 1e-10,
) -> Trajectories:
    """Solve a law at evenly spaced points. Each parameter is a number, or an array with a value a draw.

    `tolerance` bounds each step's error, relative to each state's size. A failed draw raises InputError.
    """
    law = load_law(law)
    given = check_parameters(law, {} if parameters is None else parameters)
    shape = np.broadcast_shapes(*(value.shape for value in given.values()))
    draws = np.empty((shape[0] if shape else 1, len(law.parameters)))
    for column, parameter in zip(draws.T, law.parameters, strict=True):
        column[:] = given.get(parameter.name, parameter.low)
    (solved,) = solve_draws([law], [draws], points, tolerance)
    for row, reason in solved.failures.items():
        which = (
            f" ({len(solved.failures)} of {len(draws)} draws fail; the first is at index {row})"
            if shape
            else ""
        )
        raise InputError(f"{describe_draw(law, draws[row])}{which}: {reason}")
    rows = slice(None) if shape else 0
    return Trajectories(
        solved.grid[rows], solved.values[rows], None if solved.answer is None else solved.answer[rows]
    )


def solve_draws(
    laws: Sequence[Law],
    draws: "Sequence[Float[np.ndarray, 'draws parameters']]",
    points: int,
    tolerance: float = 1e-9,
) -> list[Solved]:
    """Solve each law for its table of draws. A draw that fails is marked, and never raises."""
    tables = [np.asarray(table, np.float64) for table in draws]
    if not isinstance(points, int | np.integer) or not 2 <= points <= MAX_POINTS:
        raise InputError(f"points must be a whole number from 2 to {MAX_POINTS:,}, not {points!r}.")
    if not 1e-13 <= tolerance <= 1e-2:
        raise InputError(f"the tolerance must lie between 1e-13 and 1e-2, not {tolerance!r}.")
    for law, table in zip(laws, tables, strict=True):
        if table.ndim != 2 or table.shape[1] != len(law.parameters):
            raise InputError(
                f"{law.name}: draws need the shape [n, {len(law.parameters)}], not {table.shape}."
            )
        if len(table) * points * max(len(law.states), len(law.outputs)) > MAX_VALUES:
            raise InputError(
                f"{law.name}: past the limit of {MAX_VALUES:,} values. Use fewer draws or points."
            )

    from physjax.simulation.batches import Integrator  # imports jax

    few = all(len(table) <= 1 for table in tables) or points > 10_000
    integrator = Integrator(laws, int(points), one_draw=few)
    with np.errstate(all="ignore"):
        return [_solve(integrator, law, table, tolerance) for law, table in zip(laws, tables, strict=True)]


def _solve(
    integrator: "Integrator", law: Law, draws: "Float[np.ndarray, 'draws parameters']", tolerance: float
) -> Solved:
    outcome = (solve_two_point if law.final else solve_initial_value)(integrator, law, draws, tolerance)
    grid = span_of(law, draws)[:, None] * np.linspace(0, 1, integrator.points)
    named = named_values(law, grid, np.moveaxis(outcome.states, -1, 0), draws.T[..., None])
    if any(symbols(output) & set(law.highest) for output in law.output_expressions):
        named |= highest_derivatives(law, named, np)
    values = np.empty((*grid.shape, len(law.outputs)))
    for index, output in enumerate(law.output_expressions):
        values[..., index] = evaluate(output, named, np)
    answer = None if law.answer is None else per_draw(law, law.answer, draws)
    ok = (outcome.status == Status.SOLVED) & np.isfinite(values).all(axis=(1, 2))
    ok &= True if answer is None else np.isfinite(answer)
    failed = np.flatnonzero(~ok).tolist()
    failures = {row: explain(law, draws[row], outcome.take(row), grid[row], values[row]) for row in failed}
    values[~ok] = np.nan
    return Solved(grid, values, answer, ok, failures)
