"""A law as a first-order system, in NumPy or jax.numpy. Draws lie along the trailing axes."""

from collections.abc import Sequence
from typing import Any

from physjax.laws import Apply, Expression, Law, Symbol, evaluate, fold
from physjax.laws.evaluation import apply_operator

type LinearForm = dict[str, Any]  # highest derivative -> its coefficient; "" -> the remainder


def named_values(law: Law, at: Any, states: Any, parameters: Any) -> dict[str, Any]:
    values = {parameter.name: parameters[index] for index, parameter in enumerate(law.parameters)}
    return values | {law.variable: at} | {state.key: states[index] for index, state in enumerate(law.states)}


def rates(law: Law, at: Any, states: Any, parameters: Any, xp: Any) -> list[Any]:
    """The derivative of each of the law's states."""
    values = named_values(law, at, states, parameters)
    values |= highest_derivatives(law, values, xp)
    return [xp.broadcast_to(values[state.key + "'"], states[0].shape) for state in law.states]


def highest_derivatives(law: Law, values: dict[str, Any], xp: Any) -> dict[str, Any]:
    """Solve the equations, which are linear in these: one at a time where possible, the rest together."""
    unsolved = [symbol.key for symbol in law.highest]
    forms = [_linear_form(Apply("sub", (e.left, e.right)), unsolved, values, xp) for e in law.equations]
    solved: dict[str, Any] = {}

    def remainder(form: LinearForm) -> Any:
        return sum((form[key] * solved[key] for key in form if key in solved), form.get("", 0.0))

    while ready := [i for i, form in enumerate(forms) if sum(key in unsolved for key in form) == 1][:1]:
        form = forms.pop(ready[0])
        (key,) = (key for key in form if key in unsolved)
        solved[key] = apply_operator("div", [-remainder(form), form[key]], xp)
        unsolved.remove(key)
    if forms:
        zero = xp.zeros_like(values[law.states[0].key])
        rows = [[*(form.get(key, 0.0) for key in unsolved), -remainder(form)] for form in forms]
        table = xp.stack([xp.stack([entry + zero for entry in row]) for row in rows])
        table = table / xp.max(xp.abs(table[:, :-1]), axis=1, keepdims=True)  # equations differ in units
        solved |= zip(unsolved, eliminate(table, xp)[:, 0], strict=True)
    return solved


def _linear_form(tree: Expression, keys: Sequence[str], values: dict[str, Any], xp: Any) -> LinearForm:
    """Coefficients are read off the tree: differences of trial values would lose the small ones."""

    def visit(node: Expression, forms: list[LinearForm]) -> LinearForm:
        if isinstance(node, Symbol) and node.key in keys:
            return {node.key: 1.0}
        if not isinstance(node, Apply):
            return {"": evaluate(node, values)}
        if node.operator in ("add", "sub"):
            left, right = forms
            return left | {
                key: apply_operator(node.operator, [left.get(key, 0.0), right[key]], xp) for key in right
            }
        held = next((form for form in forms if list(form) != [""]), forms[0])
        return {
            key: apply_operator(node.operator, [form[key if form is held else ""] for form in forms], xp)
            for key in held
        }

    return fold(tree, visit)


def eliminate(table: Any, xp: Any) -> Any:
    """A⁻¹B from the table [A | B] of shape [n, n + m, *draws], by Gauss-Jordan with partial pivoting.

    A LAPACK call for each small matrix costs far more, and NumPy's raises if one draw is singular.
    """
    for row in range(len(table)):
        table = clear_first_column(row, table, xp)
    return table


def clear_first_column(row: Any, table: Any, xp: Any) -> Any:
    """One round of `eliminate`. The table comes back without that column."""
    rows = xp.arange(len(table)).reshape(-1, *[1] * (table.ndim - 1))
    chosen = rows == xp.argmax(xp.where(rows >= row, xp.abs(table[:, :1]), -1), axis=0)
    pivot = xp.sum(xp.where(chosen, table, 0), axis=0)
    table = xp.where(chosen, table[row], table)
    pivot = pivot[1:] / pivot[:1]
    return xp.where(rows == row, pivot, table[:, 1:] - table[:, :1] * pivot)
