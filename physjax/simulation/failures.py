"""Why a draw failed, in words."""

from typing import TYPE_CHECKING

import numpy as np

from physjax.laws import Law
from physjax.simulation.draws import per_draw, span_of
from physjax.simulation.outcome import Effort, Outcome, Status

if TYPE_CHECKING:
    from jaxtyping import Float


def describe_draw(law: Law, draw: "Float[np.ndarray, ' parameters']") -> str:
    used = law.used_parameters
    settings = [
        f"{p.name} = {value:.6g}" for p, value in zip(law.parameters, draw, strict=True) if p.name in used
    ]
    return f"{law.name} with {', '.join(settings)}" if settings else law.name


def explain(
    law: Law,
    draw: "Float[np.ndarray, ' parameters']",
    outcome: Outcome,
    grid: "Float[np.ndarray, ' points']",
    values: "Float[np.ndarray, 'points outputs']",
) -> str:
    span = span_of(law, draw)
    if not 0 < span < np.inf:
        shown = "undefined" if np.isnan(span) else f"{span:g}"
        return f"the span is {shown}, but must be positive and finite. Change the parameters or the span."
    for table, conditions in (("initial", law.initial), ("final", law.final)):
        for symbol, tree in conditions.items():
            if not np.isfinite(per_draw(law, tree, draw)):
                return (
                    f"the {table} value of {symbol.key} is undefined. Change the parameters or the condition."
                )
    place = f"{law.variable} = {outcome.reached * span:.6g}"
    if outcome.status == Status.UNMATCHED:
        return (
            "found no single solution that meets both [initial] and [final]: there may be none, or many. "
            "Check the conditions, or shorten the span."
        )
    if outcome.status == Status.BROKE_DOWN and outcome.reached < 1e-20:
        return (
            f"the equations are undefined at {law.variable} = 0. Look for a division by zero, a root or "
            "logarithm of a negative number, or equations that do not fix every highest derivative."
        )
    if outcome.status == Status.BROKE_DOWN:
        return (
            f"the solution blows up or becomes undefined at {place}. End the span before that, or change the "
            "parameters. If a root's argument just reaches zero there, write sqrt(max(…, 0))."
        )
    if outcome.status != Status.SOLVED:
        return (
            f"the solver stalls at {place}: the solution blows up there, or changes too fast for "
            f"the limit of {Effort._field_defaults['steps']:,} steps. Shorten the span."
        )
    for point, output in np.argwhere(~np.isfinite(values))[:1]:
        place = f"{law.variable} = {grid[point]:.6g}"
        return f"the output {law.outputs[output]} is not finite at {place}. Change it or the parameters."
    return "the answer is not finite. Change it or the parameters."
