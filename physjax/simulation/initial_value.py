"""Initial-value problems: the quickest method first, and a sturdier one for each draw that it leaves."""

from typing import TYPE_CHECKING

import numpy as np

from physjax.laws import Law
from physjax.simulation.draws import conditions
from physjax.simulation.outcome import Effort, Outcome, Status
from physjax.simulation.structure import can_stick, has_jumps

if TYPE_CHECKING:
    from jaxtyping import Float

    from physjax.simulation.batches import Integrator

DEEP_FLOOR = 1e-40
JUMP_SLACK = 1e-3  # float64 can barely resolve a jump that drives a very fast state; the error dies as fast
STIFF_LENIENCY = 10  # the stiff method's error estimate is of a lower order, and so more cautious
STICKING_STEPS = (4e-5, 1e-5, 2.5e-6, 6e-7)
STICKING_AGREEMENT = 3e-4  # between steps four times apart: the finer one's error is a third of this


def solve_initial_value(
    integrator: "Integrator", law: Law, draws: "Float[np.ndarray, 'draws parameters']", tolerance: float
) -> Outcome:
    effort = Effort(tolerance, slack=JUMP_SLACK) if has_jumps(law) else Effort(tolerance)
    outcome = _explicit_or_stiff(integrator, law, draws, effort)

    # Error below the floor matters after all if a state grows back from there, as a population does, if an
    # output magnifies it, as a logarithm does, or if a state never rises above the floor set by the others.
    magnified = any(output not in law.states for output in law.output_expressions)
    dwarfed = (outcome.peak > 0) & (outcome.peak < effort.floor**5 * outcome.peak.max(axis=1, keepdims=True))
    doubtful = outcome.revived | outcome.sank & magnified | dwarfed.any(axis=1)
    if (rows := np.flatnonzero(doubtful & (outcome.status == Status.SOLVED))).size:
        deeper = _explicit_or_stiff(integrator, law, draws[rows], effort._replace(floor=DEEP_FLOOR))
        solved = deeper.status == Status.SOLVED  # if not, what lies down there is rounding
        outcome.put(rows[solved], deeper.take(solved))

    if can_stick(law):
        _step_through_sticking(integrator, law, draws, effort, outcome)
    return outcome


def _explicit_or_stiff(
    integrator: "Integrator", law: Law, draws: "Float[np.ndarray, 'draws parameters']", effort: Effort
) -> Outcome:
    start = conditions(law, draws)
    outcome = integrator(law, draws, start, effort)
    if (rows := np.flatnonzero(np.isin(outcome.status, (Status.STIFF, Status.TOO_SLOW)))).size:
        effort = effort._replace(tolerance=min(STIFF_LENIENCY * effort.tolerance, 1e-2), patience=20_000)
        outcome.put(rows, integrator(law, draws[rows], start[rows], effort, stiff=True))
    return outcome


def _step_through_sticking(
    integrator: "Integrator",
    law: Law,
    draws: "Float[np.ndarray, 'draws parameters']",
    effort: Effort,
    outcome: Outcome,
) -> None:
    """A state held by dry friction jitters at any step size, so no step meets the tolerance. Short fixed
    steps still converge: shorten them until two solves agree."""
    rows = np.flatnonzero(outcome.status == Status.TOO_SLOW)
    coarse = None
    for step in STICKING_STEPS:
        forced = effort._replace(shortest_step=step, steps=int(5 / step), slack=np.inf, stop_if_stiff=False)
        fine = integrator(law, draws[rows], conditions(law, draws[rows]), forced)
        agreed = np.zeros(len(rows), bool)
        if coarse is not None:
            # A state that never leaves zero is all jitter, which shrinks with the step.
            jitter = (fine.peak < 0.4 * coarse.peak)[:, None]
            near = np.abs(fine.states - coarse.states) <= STICKING_AGREEMENT * fine.peak[:, None]
            agreed = (near | jitter).all(axis=(1, 2)) & (fine.status == Status.SOLVED)
            outcome.put(rows[agreed], fine._replace(states=np.where(jitter, 0, fine.states)).take(agreed))
        rows, coarse = rows[~agreed], fine.take(~agreed)
