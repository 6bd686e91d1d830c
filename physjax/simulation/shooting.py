"""Two-point problems: Newton's method on the initial values that the law leaves open, batched."""

import functools
from typing import TYPE_CHECKING

import numpy as np

from physjax.laws import Law, Symbol
from physjax.simulation.draws import conditions, span_of
from physjax.simulation.outcome import Effort, Outcome, Status
from physjax.simulation.structure import is_linear

if TYPE_CHECKING:
    from jaxtyping import Bool, Float

    from physjax.simulation.batches import Integrator

GROWING_SPANS = np.geomspace(1 / 64, 1, 13).tolist()
ROUGH = 1e-6  # the tolerance on the way to the whole span
ROUNDS = 20
NUDGE = 1e-4  # of a state's size, for the Jacobian
LEAST_DAMPING = 1e-3
LEAST_SENSITIVITY = 1e-5  # below this the far end hardly fixes the open values, as at a resonance


def solve_two_point(
    integrator: "Integrator", law: Law, draws: "Float[np.ndarray, 'draws parameters']", tolerance: float
) -> Outcome:
    # A nonlinear problem can have several solutions. Growing the span finds the one that continues the single
    # solution on a short span, which is the physical one in a boundary layer.
    shares = [1.0] if is_linear(law) else GROWING_SPANS
    start, _ = first_guess(law, draws, shares[0])
    line, sizes = first_guess(law, draws)
    matched = np.ones(len(draws), bool)
    for share in shares:
        start[~matched] = np.nan  # these cost no more steps
        outcome, matched = _shoot(
            integrator, law, draws, start, sizes, tolerance if share == 1 else ROUGH, share
        )
    outcome.status[:] = np.where(matched, Status.SOLVED, Status.UNMATCHED)
    posed = np.isfinite(line + sizes).all(axis=1) & (span_of(law, draws) > 0)
    for row in np.flatnonzero(~matched & posed):
        from physjax.simulation.collocation import collocate  # SciPy is slow to import

        states = collocate(law, draws[row], line[row], sizes[row], integrator.points, shares)
        if states is not None:
            outcome.states[row], outcome.status[row] = states, Status.SOLVED
    return outcome


def first_guess(
    law: Law, draws: "Float[np.ndarray, 'draws parameters']", share: float = 1.0
) -> "tuple[Float[np.ndarray, 'draws states'], Float[np.ndarray, 'draws states']]":
    """Initial states for a straight line between the conditions, and the size that these suggest for each."""
    start, end = conditions(law, draws), conditions(law, draws, final=True)
    span = share * span_of(law, draws)
    orders = np.array([state.order for state in law.states])
    in_unknowns_unit = np.maximum(np.abs(start), np.abs(end)) * span[:, None] ** orders
    sizes = np.empty_like(start)
    for index, state in enumerate(law.states):
        family = [other.name == state.name for other in law.states]
        sizes[:, index] = in_unknowns_unit[:, family].max(axis=1) / span**state.order
        below = Symbol(state.name, state.order - 1)
        if state not in law.initial:
            sloped = below in law.initial and below in law.final
            start[:, index] = (end[:, index - 1] - start[:, index - 1]) / span if sloped else end[:, index]
    return start, sizes


def _shoot(
    integrator: "Integrator",
    law: Law,
    draws: "Float[np.ndarray, 'draws parameters']",
    start: "Float[np.ndarray, 'draws states']",
    sizes: "Float[np.ndarray, 'draws states']",
    tolerance: float,
    share: float,
) -> "tuple[Outcome, Bool[np.ndarray, ' draws']]":
    """Improve `start` in place, and say which draws then meet their final conditions."""
    free = [index for index, state in enumerate(law.states) if state not in law.initial]
    fixed = [index for index, state in enumerate(law.states) if state in law.final]
    goal = conditions(law, draws, final=True)[:, fixed]
    effort = Effort(tolerance, steps=20_000 + 2 * integrator.points)
    solve = functools.partial(integrator, law, effort=effort, share=share)
    best = solve(draws, start)
    matched = np.zeros(len(draws), bool)
    damping = np.ones(len(draws))
    rows = np.flatnonzero(best.status == Status.SOLVED)

    def size_of(outcome: Outcome, rows: np.ndarray) -> np.ndarray:
        return np.where(outcome.peak > 0, outcome.peak, np.where(sizes[rows] > 0, sizes[rows], 1))

    for _ in range(ROUNDS):
        if not rows.size:
            break
        size, end = size_of(best.take(rows), rows), best.states[rows, -1][:, fixed]
        jacobian = np.empty((len(rows), len(fixed), len(free)))
        for column, index in enumerate(free):
            nudged = start[rows]
            nudged[:, index] += NUDGE * size[:, index]
            moved = solve(draws[rows], nudged).states[:, -1, fixed] - end
            jacobian[..., column] = moved / (NUDGE * size[:, [index]])
        invertible = np.isfinite(np.linalg.slogdet(jacobian).logabsdet)
        inverse = np.linalg.inv(np.where(invertible[:, None, None], jacobian, np.eye(len(free))))

        correction = np.matvec(inverse, goal[rows] - end)
        trial_start = start[rows]
        trial_start[:, free] += damping[rows, None] * correction
        trial = solve(draws[rows], trial_start)
        miss = goal[rows] - trial.states[:, -1, fixed]
        # Progress is judged by the next correction, which does not depend on the conditions' units.
        before, after = (
            np.abs(c / size[:, free]).max(axis=1) for c in (correction, np.matvec(inverse, miss))
        )
        size = size_of(trial, rows)
        close = (np.abs(miss) <= max(100 * tolerance, 1e-9) * size[:, fixed]).all(axis=1)
        better = (trial.status == Status.SOLVED) & (close | (after < before))
        start[rows[better]] = trial_start[better]
        best.put(rows[better], trial.take(better))
        damping[rows] = np.where(better, np.minimum(2 * damping[rows], 1), damping[rows] / 4)

        amplification = np.abs(inverse * size[:, None, fixed] / size[:, free, None]).max(axis=(1, 2))
        matched[rows] = close & invertible & (amplification * LEAST_SENSITIVITY < 1)
        rows = rows[~close & invertible & (damping[rows] > LEAST_DAMPING)]
    return best, matched
