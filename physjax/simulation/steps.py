"""One trial step for a batch of draws, explicit or stiff.

Each draw has its own step size, so `field(θ, y)` is already scaled to it: a step runs from θ = 0 to 1.
"""

from collections.abc import Callable
from typing import NamedTuple

import diffrax
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Float

from physjax.simulation.field import clear_first_column, eliminate

type States = Float[Array, "states lanes"]
type Matrices = Float[Array, "states states lanes"]
type Field = Callable[[ArrayLike, States], States]


class Trial(NamedTuple):
    states: States
    error: States
    stiffness: Float[Array, " lanes"]  # about the step size times the fastest rate of decay


def explicit_step(field: Field, states: States, size: States) -> Trial:
    """diffrax's Tsit5. Its last two stages lie at the same time, so their difference shows stiffness."""
    solver = diffrax.Tsit5()
    term = diffrax.ODETerm(lambda fraction, y, _: field(fraction, y))
    fresh = (jnp.array(True), jnp.zeros_like(states))
    after, error, dense, _, _ = solver.step(term, 0.0, 1.0, states, None, fresh, made_jump=True)
    stages = dense["k"]
    weights = solver.tableau.a_lower[-1] - np.append(solver.tableau.a_lower[-2], 0)
    apart = sum(weight * stages[index] for index, weight in enumerate(weights))
    size = size + jnp.abs(after)
    stiffness = jnp.max(jnp.abs(stages[-1] - stages[-2]) / size, 0) / jnp.max(jnp.abs(apart) / size, 0)
    return Trial(after, error, stiffness)


# RODAS, of Hairer and Wanner, Solving Ordinary Differential Equations II, section VI.4.
_GAMMA = 0.25
_TIMES = np.array([0, 0.386, 0.21, 0.63, 1, 1])
_DRIFT = np.array([0.25, -0.1043, 0.1035, -0.0362, 0, 0])
_LAST = (1.221224509226641, 6.019134481288629, 12.53708332932087, -0.6878860361058950)
_POSITIONS = (
    (),
    (1.544,),
    (0.9466785280815826, 0.2557011698983284),
    (3.314825187068521, 2.896124015972201, 0.9986419139977817),
    _LAST,
    (*_LAST, 1.0),
)
_COUPLINGS = (
    (),
    (-5.6688,),
    (-2.430093356833875, -0.2063599157091915),
    (-0.1073529058151375, -9.594562251023355, -20.47028614809616),
    (7.496443313967647, -10.24680431464352, -33.99990352819905, 11.70890893206160),
    (8.083246795921522, -7.981132988064893, -31.52159432874371, 16.31930543123136, -6.058818238834054),
)
_ROUNDING = 1e-14
_MOST_UNROLLED = 6  # states; past this a loop compiles much sooner


def stiff_step(field: Field, states: States, size: States) -> Trial:
    """A fourth-order Rosenbrock step. Unlike diffrax's implicit solvers it needs no Newton iteration, whose
    tolerances cannot follow each state's scale, and no LAPACK call for each draw."""
    count = len(states)
    slope, linear = jax.linearize(field, jnp.zeros(()), states)
    basis = jnp.eye(count + 1)
    columns = jax.vmap(lambda d: linear(d[0], jnp.broadcast_to(d[1:, None], states.shape)), out_axes=1)(basis)
    columns = jnp.where(jnp.isfinite(columns), columns, 0)  # sqrt(x) has a value at 0, but no slope
    drift, jacobian = columns[:, 0], columns[:, 1:]
    identity = jnp.broadcast_to(jnp.eye(count)[..., None], jacobian.shape)
    inverse = _invert(identity / _GAMMA - jacobian, identity)

    stages: list[States] = []
    for time, pull, positions, couplings in zip(_TIMES, _DRIFT, _POSITIONS, _COUPLINGS, strict=True):
        position = states + sum(weight * stage for weight, stage in zip(positions, stages, strict=True))
        push = field(time, position) if stages else slope
        push += pull * drift + sum(weight * stage for weight, stage in zip(couplings, stages, strict=True))
        stages.append(jnp.sum(inverse * push, axis=1))

    # A state that only rounding moves, as at an equilibrium, can meet no tolerance relative to itself.
    noise = jnp.sum(jnp.abs(jacobian * states), axis=1) / (1 + jnp.sum(jnp.abs(jacobian) * identity, axis=1))
    error = jnp.maximum(jnp.abs(stages[-1]) - _ROUNDING * noise, 0)
    return Trial(position + stages[-1], error, jnp.zeros(states.shape[1]))


def _invert(matrix: Matrices, identity: Matrices) -> Matrices:
    table = jnp.concatenate([matrix, identity], axis=1)
    if len(matrix) <= _MOST_UNROLLED:
        return eliminate(table, jnp)

    def clear(row: Array, table: Array) -> Array:
        return jnp.pad(clear_first_column(row, table, jnp), ((0, 0), (0, 1), (0, 0)))

    return jax.lax.fori_loop(0, len(matrix), clear, table)[:, : len(matrix)]
