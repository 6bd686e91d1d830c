"""The residual: how far trajectories are from obeying a law, as one differentiable number each."""

import functools
import math
import operator
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from physjax.checker.arrays import Array, concrete, index_type, is_foreign, like, magnitude, namespace
from physjax.checker.balances import Plan, plan_for
from physjax.checker.interpolation import interpolate, interpolation_weights
from physjax.checker.scaled import Arithmetic, Scaled, scaled
from physjax.checker.weak_form import MIN_POINTS, WIDTH, Bumps, differentiate, least_size, weigh
from physjax.errors import InputError, suggestion
from physjax.laws import Law

if TYPE_CHECKING:
    from jaxtyping import Float


def residual(
    law: Law,
    grid: "Float[Array, '*draws points']",
    values: "Float[Array, '*draws points outputs']",
    parameters: Mapping[str, Any],
) -> "Float[Array, '*draws']":
    """0 for a solution, about 0.05 for a coefficient 10% off, and near 1 for nonsense.

    The result is in the library of `values`. Conditions play no part: see `check_trajectory`.
    """
    values = _floating(values)
    xp, known = namespace(values), concrete(grid)
    times = like(grid, values) if known is None else known.astype(float)
    values = with_output_axis(values, times.shape, len(law.outputs))
    _check_points(values)
    span = times[..., -1] - times[..., 0]
    if known is not None and not (np.diff(times) > 0).all():
        raise InputError("the grid does not increase; sort it and drop repeats, or use check_trajectory")
    columns = [xp.reshape(values[..., i], (-1, values.shape[-2])) for i in range(values.shape[-1])]
    if known is None or not is_even(times).all():
        nodes = (times - times[..., :1]) / span[..., None]
        targets = like(np.linspace(0, 1, nodes.shape[-1]), nodes) + 0 * nodes
        weights = [
            (index if known is None else like(index, values, index_type(values)), like(weight, values))
            for index, weight in interpolation_weights(nodes, targets)
        ]
        columns = [interpolate(column, weights) for column in columns]
    return xp.reshape(_residual(law, times[..., 0], span, columns, parameters), values.shape[:-2])


def residual_over_span(
    law: Law,
    span: "Float[Array, ' draws']",
    values: "Float[Array, 'draws points outputs']",
    parameters: Mapping[str, Any],
) -> "Float[Array, ' draws']":
    """`residual` on the even grid from 0 to `span`. Every operator is a constant, so it suits a loss."""
    _check_points(values)
    return _residual(law, 0.0, span, [values[..., i] for i in range(values.shape[-1])], parameters)


def is_even(grid: np.ndarray) -> np.ndarray:
    """For each row: even to float32's rounding, as long as that is a small part of a step."""
    first, last = grid[..., :1], grid[..., -1:]
    step = (last - first) / (grid.shape[-1] - 1)
    rounding = np.finfo(np.float32).eps * 2 * np.maximum(abs(first), abs(last))
    line = first + step * np.arange(grid.shape[-1])
    return (abs(grid - line) < np.minimum(rounding, 1e-3 * step)).all(-1)


def with_output_axis(values: Array, grid_shape: tuple[int, ...], outputs: int) -> Array:
    """`values` as [..., points, outputs]. One output needs no axis of its own."""
    if outputs == 1 and values.ndim in (1, 2) and tuple(values.shape[-2:]) != (*grid_shape[-1:], 1):
        values = values[..., None]
    shape = tuple(values.shape)
    if len(shape) < 2 or shape[-1] != outputs or tuple(grid_shape) not in (shape[:-1], shape[-2:-1]):
        raise InputError(
            f"expected values of shape [draws, points, {outputs}] or [points, {outputs}] and a grid of shape "
            f"[draws, points] or [points], but got {list(shape)} and {list(grid_shape)}"
        )
    return values


def _floating(values: Any) -> Array:
    values = values if is_foreign(values) else np.asarray(values)
    xp = namespace(values)
    if values.dtype in (xp.float32, xp.float64):
        return values
    return xp.astype(values, xp.float64 if xp is np else xp.float32)


def _check_points(values: Array) -> None:
    if values.shape[-2] < MIN_POINTS:
        raise InputError(f"a residual needs at least {MIN_POINTS} points, but there are {values.shape[-2]}")


def _checked_plan(law: Law, parameters: Mapping[str, Any], draws: int) -> Plan:
    plan, names = plan_for(law, law.outputs), [parameter.name for parameter in law.parameters]
    if plan.unobserved:
        raise InputError(
            f"{law.name} has no residual until {', '.join(plan.unobserved)} is among its outputs"
        )
    for name, value in parameters.items():
        if name not in names:
            raise InputError(f"{law.name} has no parameter {name!r}. {suggestion(name, names)}")
        if math.prod(np.shape(value)) not in (1, draws):
            raise InputError(f"parameter {name} has shape {np.shape(value)}; give 1 value or {draws}")
    if missing := [name for name in plan.parameters if name not in parameters]:
        raise InputError(f"{law.name}: missing parameter {', '.join(missing)}. Give a value for each.")
    return plan


def _residual(law: Law, start: Any, span: Any, columns: list[Array], parameters: Mapping[str, Any]) -> Array:
    model = columns[0]
    xp, (draws, points) = namespace(model), model.shape
    plan, arithmetic = _checked_plan(law, parameters, draws), Arithmetic(model)
    # Wider bumps on a finer grid keep rounding errors out of the derivatives.
    bumps = Bumps(points, round(WIDTH * min(points / 50, math.sqrt(points / 50))) if points > 24 else 12)
    signals = {name: scaled(column) for name, column in zip(law.outputs, columns, strict=True)}
    length = arithmetic.lift(span)
    rate = (points - 1) / length.mantissa

    def per_step(mantissa: Array, column: str, steps: int) -> Scaled:
        exponent = signals[column].exponent
        if steps == 0:
            return Scaled(mantissa, exponent)
        return Scaled(mantissa * rate**steps, exponent - steps * length.exponent)

    known = {name: arithmetic.lift(parameters[name]) for name in plan.parameters}
    derivative = functools.cache(lambda name, steps: differentiate(signals[name].mantissa, steps))
    known |= {key: per_step(derivative(*at), *at) for key, at in plan.sources.items() if key in plan.keys}
    if law.variable in plan.keys:
        elapsed = Scaled(length.mantissa * like(np.linspace(0, 1, points), model), length.exponent)
        known[law.variable] = arithmetic.apply("add", elapsed, arithmetic.lift(start))

    squares = []
    for balance in plan.balances:
        leads, floors = [], []
        for key, tree in balance.leads.items():
            coefficient, (column, steps) = arithmetic.evaluate(tree, known), plan.sources[key]
            least = least_size(signals[column].mantissa, steps, alone=not balance.rest)
            leads.append(arithmetic.apply("mul", coefficient, known[key]))
            floors.append(arithmetic.apply("mul", coefficient, per_step(least, column, steps)))
        rest = [arithmetic.evaluate(tree, known) for tree in balance.rest]
        terms, top = arithmetic.align(leads + rest)
        floor = sum(magnitude(part.mantissa) * 2.0 ** (part.exponent - top) for part in floors)
        imbalance, size = weigh(bumps, terms[: len(leads)], terms[len(leads) :], floor)
        size, exponent = scaled(size)
        imbalance = imbalance * 2.0**-exponent
        squares.append(xp.sum(imbalance**2, axis=-1) / (xp.sum(size**2, axis=-1) + arithmetic.tiny))
    if arithmetic.undefined:  # or an orbit of radius zero would score as a solution
        undefined = functools.reduce(operator.or_, arithmetic.undefined, xp.zeros_like(model, dtype=xp.bool))
        squares.append(xp.mean(xp.astype(undefined[:, 1:-1], model.dtype), axis=-1))
    return xp.sqrt(sum(squares) + arithmetic.tiny**2)
