"""Two-point problems that shooting cannot solve, such as thin boundary layers: SciPy, one draw at a time."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy.integrate import solve_bvp

from physjax.laws import Law
from physjax.simulation.draws import conditions, span_of
from physjax.simulation.field import rates

if TYPE_CHECKING:
    from jaxtyping import Float

ROUGH, FINE = 1e-2, 1e-5  # SciPy's residual is of third order, and the solution of fourth
AGREEMENT = 1e-5  # of each state's peak, between a mesh and its halving
NARROWEST = 1e-9  # of the span
MAX_NODES = {ROUGH: 1_000, FINE: 20_000}
MAX_REFINEMENTS = 30
FIRST_MESH = (1 - np.cos(np.linspace(0, np.pi, 41))) / 2  # dense at the ends, where layers form


class _Curve(NamedTuple):
    mesh: "Float[np.ndarray, ' nodes']"  # from 0 to 1
    states: "Callable[[Float[np.ndarray, ' times']], Float[np.ndarray, 'states times']]"
    size: "Float[np.ndarray, ' states']"


class _Problem:
    def __init__(self, law: Law, draw: "Float[np.ndarray, ' parameters']") -> None:
        self.law, self.draw, self.span = law, draw, float(span_of(law, draw))
        self.ends = np.stack([conditions(law, draw[None], final)[0] for final in (False, True)])
        self.given = np.array(
            [[state in table for state in law.states] for table in (law.initial, law.final)]
        )

    def solve(self, guess: _Curve, share: float) -> "tuple[_Curve, Float[np.ndarray, ' intervals']] | None":
        """Solve on the guess's mesh, over this share of the span. Also gives each interval's residual."""
        span, scale = share * self.span, guess.size[:, None]

        def field(time: np.ndarray, scaled: np.ndarray) -> np.ndarray:
            at = span * np.maximum(time, NARROWEST / 10)  # y'/t is 0/0 at 0
            return span * np.stack(rates(self.law, at, scaled * scale, self.draw, np)) / scale

        def miss(first: np.ndarray, last: np.ndarray) -> np.ndarray:
            return (np.stack([first, last]) - self.ends / guess.size)[self.given]

        mesh = guess.mesh
        result = solve_bvp(field, miss, mesh, guess.states(mesh) / scale, tol=FINE / 10, max_nodes=len(mesh))
        if result.status == 2 or not np.isfinite(result.rms_residuals).all():  # 2: a singular matrix
            return None
        peak = np.abs(result.y).max(axis=1)
        curve = _Curve(
            mesh, lambda time: result.sol(time) * scale, guess.size * np.where(peak > 1e-12, peak, 1)
        )
        return curve, result.rms_residuals + np.abs(miss(result.y[:, 0], result.y[:, -1])).max()

    def refine(self, curve: _Curve, share: float, tolerance: float) -> _Curve | None:
        """Split intervals until the residual is small. SciPy's own refinement never ends at a jump."""
        for _ in range(MAX_REFINEMENTS):
            if len(curve.mesh) > MAX_NODES[tolerance] or not (solved := self.solve(curve, share)):
                break
            rescaled = (solved[0].size < curve.size / 10).any()
            curve, residual = solved
            split = (residual > tolerance) & (np.diff(curve.mesh) > NARROWEST)
            if not split.any() and not rescaled:
                return curve
            curve = _split(curve, split, 3)
        return None


def collocate(
    law: Law,
    draw: "Float[np.ndarray, ' parameters']",
    start: "Float[np.ndarray, ' states']",
    size: "Float[np.ndarray, ' states']",
    points: int,
    shares: Sequence[float],
) -> "Float[np.ndarray, 'points states'] | None":
    problem = _Problem(law, draw)
    for rough in _rough_solutions(problem, start, np.where(size > 0, size, 1), shares):
        fine = problem.refine(rough, 1, FINE)
        # A small residual is not enough: near a resonance the solution changes with the mesh.
        if fine and (solved := problem.solve(_split(fine, slice(None), 2), 1)):
            finer, _ = solved
            if (AGREEMENT * finer.size >= np.abs(finer.states(fine.mesh) - fine.states(fine.mesh)).T).all():
                return finer.states(np.linspace(0, 1, points)).T
    return None


def _split(curve: _Curve, intervals: np.ndarray | slice, parts: int) -> _Curve:
    inner = np.linspace(curve.mesh[:-1][intervals], curve.mesh[1:][intervals], parts + 1)[1:-1]
    return curve._replace(mesh=np.union1d(curve.mesh, inner))


def _rough_solutions(
    problem: _Problem, start: np.ndarray, size: np.ndarray, shares: Sequence[float]
) -> Iterator[_Curve]:
    """By growing the span, then directly; from a straight line, then from one that avoids zero."""
    rise = np.where(problem.given[1], problem.ends[1] - start, 0)

    def line(time: np.ndarray) -> np.ndarray:
        return start[:, None] + rise[:, None] * time

    def off_zero(time: np.ndarray) -> np.ndarray:
        return np.where(line(time) == 0, size[:, None], line(time))

    for path in dict.fromkeys([tuple(shares), (1.0,)]):
        for guess in (line, off_zero):
            curve: _Curve | None = _Curve(FIRST_MESH, guess, size)
            for share in path:
                curve = curve and problem.refine(curve, share, ROUGH)
            if curve:
                yield curve
