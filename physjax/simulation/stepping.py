"""The adaptive loop, for one chunk of draws of any one of several laws.

It drives diffrax's solver and controller by hand, because `diffeqsolve` holds callbacks that cannot be
stored in the program cache, and has no tolerance that follows each state's own peak.
Time here is the fraction of the span, so no result depends on the variable's unit.
"""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import diffrax
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from physjax.laws import Law, evaluate
from physjax.simulation.field import named_values, rates
from physjax.simulation.outcome import Effort, Outcome, Status
from physjax.simulation.steps import States, explicit_step, stiff_step
from physjax.simulation.structure import landmarks

type PerLane = Float[Array, " lanes"]

LONGEST_STEP = 1 / 32
FIRST_STEP = 1e-3
NEAR_ZERO = 1e-30  # stands in for time 0, where a term such as y'/t is 0/0
STIFF_STEPS = 200  # steps at the edge of stability before a draw counts as stiff
TINY = 1e-300


class Progress(NamedTuple):
    time: PerLane
    states: States
    step: PerLane
    peak: States
    status: Int[Array, " lanes"]
    point: Int[Array, " lanes"]  # the next one to save
    saved: Float[Array, "lanes points states"]
    slack: States  # the worst error of a step that was accepted only because none could be shorter
    forced_at: PerLane
    sank: Bool[Array, "states lanes"]
    revived: Bool[Array, "states lanes"]
    stiff_steps: Int[Array, " lanes"]
    milestone: PerLane
    rounds: Int[Array, ""]


def integrate(
    laws: Sequence[Law],
    points: int,
    stiff: bool,
    effort: Effort,
    which: Int[Array, ""],
    start: States,
    parameters: Float[Array, "parameters lanes"],
    span: PerLane,
) -> Outcome:
    width, lanes = start.shape

    def padded_rates(law: Law, at: PerLane, states: States) -> States:
        padding = [jnp.zeros(lanes)] * (width - len(law.states))
        return jnp.stack(rates(law, at, states, parameters, jnp) + padding).astype(states.dtype)

    @jax.jit  # traced once, however many stages call it
    def field(time: PerLane, states: States) -> States:
        branches = [functools.partial(padded_rates, law) for law in laws]
        return jax.lax.switch(which, branches, (time + NEAR_ZERO) * span, states)

    def next_landmark(law: Law, begin: PerLane, end: PerLane) -> PerLane:
        nearest = end
        for landmark in landmarks(law):
            ends = [named_values(law, time * span, start, parameters) for time in (begin, end)]
            before, after = (jnp.asarray(evaluate(landmark, values, jnp)) for values in ends)
            crossing = begin + (end - begin) * before / (before - after)
            ahead = (jnp.sign(before) * jnp.sign(after) < 0) & (crossing > begin + 1e-12)
            nearest = jnp.where(ahead, jnp.minimum(nearest, crossing), nearest)
        return nearest

    def advance(now: Progress) -> Progress:
        running = now.status == Status.RUNNING
        target = now.point / (points - 1)
        shortest = jnp.maximum(effort.shortest_step, 1e-15 * now.time)
        end = jnp.minimum(now.time + jnp.maximum(now.step, shortest), target)
        if any(map(landmarks, laws)):
            end = jax.lax.switch(
                which, [functools.partial(next_landmark, law) for law in laws], now.time, end
            )
        step = end - now.time

        # Errors count against a state's present size, down to a share of its own peak. A state that has not
        # left zero yet gets a far smaller share of the largest peak.
        unseen = effort.floor**6 * jnp.max(now.peak, axis=0)
        floor = effort.floor * now.peak + unseen + TINY / effort.tolerance
        trial = (stiff_step if stiff else explicit_step)(
            lambda fraction, states: step * span * field(now.time + fraction * step, states),
            now.states,
            floor + jnp.abs(now.states),
        )
        finite = jnp.all(jnp.isfinite(trial.states) & jnp.isfinite(trial.error), axis=0)
        error = jnp.where(finite, jnp.abs(trial.error), jnp.inf)
        after = jnp.where(finite, trial.states, now.states)
        control = functools.partial(_control, 4 if stiff else 5, effort.tolerance)
        within, proposal = jax.vmap(control, in_axes=-1)(floor, step, now.states, after, error)
        forced = running & ~within & (now.step <= shortest)
        keep = running & (within | forced & finite)

        time, states = jnp.where(keep, end, now.time), jnp.where(keep, after, now.states)
        peak = jnp.maximum(now.peak, jnp.abs(states))
        landed = keep & (end >= target)
        slot = jnp.where(landed, now.point, points)
        low = jnp.maximum(jnp.abs(now.states), jnp.abs(states)) < 1e-3 * effort.floor * peak
        stiff_steps = now.stiff_steps + (keep & (trial.stiffness > 1) & (step < 1e-3 * (1 - time)))

        rounds = now.rounds + 1
        review = rounds % effort.patience == 0
        pace = (time - now.milestone) / effort.patience
        crawling = review & (time < 1.5 * now.milestone) & (pace * 5 * effort.steps < 1 - time)
        status = jnp.select(
            [
                ~running,
                landed & (now.point == points - 1),
                forced & ~finite,
                effort.stop_if_stiff & (stiff_steps > STIFF_STEPS),
                crawling | (rounds >= effort.steps),
            ],
            [now.status, Status.SOLVED, Status.BROKE_DOWN, Status.STIFF, Status.TOO_SLOW],
            Status.RUNNING,
        )
        return Progress(
            time=time,
            states=states,
            # A step that was cut short to land on a point says nothing against the longer one.
            step=jnp.minimum(jnp.where(within, jnp.maximum(proposal, now.step), proposal), LONGEST_STEP),
            peak=peak,
            status=status,
            point=now.point + landed,
            saved=now.saved.at[jnp.arange(lanes), slot].set(states.T, mode="drop"),
            slack=jnp.where(forced, jnp.maximum(now.slack, error), now.slack),
            forced_at=jnp.where(forced & jnp.any(error > effort.slack * peak, 0), time, now.forced_at),
            sank=now.sank | low,
            revived=now.revived | now.sank & (jnp.abs(states) > 10 * effort.floor * peak),
            stiff_steps=stiff_steps,
            milestone=jnp.where(review, time, now.milestone),
            rounds=rounds,
        )

    zero, never = jnp.zeros(lanes), jnp.zeros(start.shape, bool)
    first = Progress(
        time=zero,
        states=start,
        step=zero + FIRST_STEP,
        peak=jnp.abs(start),
        status=jnp.where(span > 0, Status.RUNNING, Status.UNDEFINED).astype(int),
        point=jnp.ones(lanes, int),
        saved=jnp.full((lanes, points, width), jnp.nan).at[:, 0].set(start.T),
        slack=jnp.zeros_like(start),
        forced_at=zero,
        sank=never,
        revived=never,
        stiff_steps=jnp.zeros(lanes, int),
        milestone=zero,
        rounds=jnp.zeros((), int),
    )
    last = jax.lax.while_loop(lambda now: jnp.any(now.status == Status.RUNNING), advance, first)
    # Forced steps are harmless across a jump in the forcing, but not across a pole.
    crossed_pole = jnp.any(last.slack > effort.slack * last.peak, 0) & (last.status == Status.SOLVED)
    return Outcome(
        states=last.saved,
        status=jnp.where(crossed_pole, Status.BROKE_DOWN, last.status),
        reached=jnp.where(crossed_pole, last.forced_at, last.time),
        peak=last.peak.T,
        sank=jnp.any(last.sank, axis=0),
        revived=jnp.any(last.revived, axis=0),
    )


def _control(
    order: int, tolerance: float, floor: Array, step: Array, before: Array, after: Array, error: Array
) -> tuple[Array, Array]:
    """Whether one draw's step is within tolerance, and the size of its next."""
    controller = diffrax.PIDController(tolerance, tolerance * floor, norm=lambda scaled: jnp.max(scaled))
    memory = (jnp.ones(()), jnp.ones(()), False)  # integral control remembers nothing
    within, begin, end, *_ = controller.adapt_step_size(0.0, step, before, after, None, error, order, memory)
    return jnp.asarray(within), jnp.asarray(end - begin)
