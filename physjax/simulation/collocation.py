"""Two-point problems that shooting cannot solve, such as thin boundary layers: SciPy, one draw at a time."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.integrate import solve_bvp

from physjax.laws import Law
from physjax.simulation.draws import conditions, span_of
from physjax.simulation.field import rates

if TYPE_CHECKING:
    from jaxtyping import Float

ROUGH, FINE = 1e-3, 1e-6  # SciPy's tolerances, on the residual
AGREEMENT = 1e-5  # of each state's peak, between two meshes
MAX_NODES = 20_000
GROWING_SPANS = np.geomspace(1e-3, 1, 19)


class _Problem:
    """One draw, on the unit interval, with each state divided by its size."""

    def __init__(self, law: Law, draw: "Float[np.ndarray, ' parameters']") -> None:
        self.law, self.draw, self.span = law, draw, float(span_of(law, draw))
        self.ends = np.concatenate([conditions(law, draw[None], final)[0] for final in (False, True)])
        self.given = np.array([state in table for table in (law.initial, law.final) for state in law.states])

    def solve(
        self, mesh: np.ndarray, guess: np.ndarray, size: np.ndarray, tolerance: float, share: float
    ) -> Any:
        """SciPy's result, rescaled to the law's units, over this share of the span."""
        span, scale = share * self.span, size[:, None]

        def field(time: np.ndarray, scaled: np.ndarray) -> np.ndarray:
            return span * np.stack(rates(self.law, time * span, scaled * scale, self.draw, np)) / scale

        def miss(first: np.ndarray, last: np.ndarray) -> np.ndarray:
            return (np.concatenate([first, last]) - self.ends / np.tile(size, 2))[self.given]

        nodes = MAX_NODES if tolerance < ROUGH else MAX_NODES // 10
        result = solve_bvp(field, miss, mesh, guess / scale, tol=tolerance, max_nodes=nodes)
        result.y, result.states = result.y * scale, lambda time: result.sol(time) * scale
        peak = np.abs(result.y).max(axis=1)
        result.size = np.where(peak > 1e-12 * size, peak, size)
        return result


def collocate(
    law: Law,
    draw: "Float[np.ndarray, ' parameters']",
    start: "Float[np.ndarray, ' states']",
    size: "Float[np.ndarray, ' states']",
    points: int,
) -> "Float[np.ndarray, 'points states'] | None":
    problem = _Problem(law, draw)
    for rough in _rough_solutions(problem, start, np.where(size > 0, size, 1)):
        fine = problem.solve(rough.x, rough.y, rough.size, FINE, 1)
        if not fine.success:
            continue
        # A small residual is not enough: near a resonance the solution changes with the mesh.
        mesh = np.union1d(fine.x, (fine.x[1:] + fine.x[:-1]) / 2)
        finer = problem.solve(mesh, fine.states(mesh), fine.size, FINE / 10, 1)
        if (
            finer.status != 2
            and (np.abs(finer.states(fine.x) - fine.y).max(axis=1) <= AGREEMENT * finer.size).all()
        ):
            return finer.states(np.linspace(0, 1, points)).T
    return None


def _rough_solutions(problem: _Problem, start: np.ndarray, size: np.ndarray) -> Iterator[Any]:
    """From a straight line, then from a constant; directly, then by growing the span from almost nothing."""
    count = len(start)
    mesh = (1 - np.cos(np.linspace(0, np.pi, 41))) / 2
    end = np.where(problem.given[count:], problem.ends[count:], start)
    line = start[:, None] + (end - start)[:, None] * mesh
    for guess in (line, np.where(line == 0, size[:, None], line)):
        for shares in ([1.0], GROWING_SPANS):
            nodes, states, scale = mesh, guess, size
            for share in shares:
                result = problem.solve(nodes, states, scale, ROUGH, share)
                if not result.success:
                    break
                kept = np.unique(np.linspace(0, len(result.x) - 1, 200).astype(int))
                nodes, states, scale = result.x[kept], result.y[:, kept], result.size
            else:
                yield result
