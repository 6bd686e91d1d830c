"""Draws of a law's parameters, and what follows from them without a solve."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from physjax.laws import Expression, Law, evaluate

if TYPE_CHECKING:
    from jaxtyping import Float


def draw_parameters(
    law: Law, count: int, rng: np.random.Generator
) -> "Float[np.ndarray, 'draws parameters']":
    """Independent draws over the ranges: uniform, or log-uniform where the law says so."""
    draws = rng.random((count, len(law.parameters)))
    for column, parameter in zip(draws.T, law.parameters, strict=True):
        column[:] = np.clip(parameter.at(column), parameter.low, parameter.high)
    return draws


def span_of(law: Law, parameters: "Mapping[str, Any] | np.ndarray") -> "Float[np.ndarray, '*draws']":
    """Where the variable ends, for values by name or for a table of draws. nan where it is undefined."""
    if not isinstance(parameters, Mapping):
        return per_draw(law, law.span, parameters)
    values = {name: np.asarray(value, np.float64) for name, value in parameters.items()}
    with np.errstate(all="ignore"):
        return evaluate(law.span, values, np) + np.zeros(np.broadcast_shapes(*map(np.shape, values.values())))


def per_draw(
    law: Law, expression: Expression, draws: "Float[np.ndarray, '*draws parameters']"
) -> "Float[np.ndarray, '*draws']":
    """The value of an expression of the parameters alone."""
    values = {parameter.name: draws[..., index] for index, parameter in enumerate(law.parameters)}
    with np.errstate(all="ignore"):
        return evaluate(expression, values, np) + np.zeros(draws.shape[:-1])


def conditions(
    law: Law, draws: "Float[np.ndarray, 'draws parameters']", final: bool = False
) -> "Float[np.ndarray, 'draws states']":
    """The states at one end: zero where no condition gives them."""
    given = law.final if final else law.initial
    columns = [per_draw(law, given[s], draws) if s in given else np.zeros(len(draws)) for s in law.states]
    return np.stack(columns, axis=-1)
