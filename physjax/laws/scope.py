"""What each name in a law file means, with definitions substituted and their growth limited."""

import graphlib
import math
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from physjax.errors import InputError, suggestion
from physjax.laws.evaluation import apply_operator
from physjax.laws.expression import FUNCTIONS, Expression, Number, Symbol, fold
from physjax.laws.syntax import NAME, Reader, plain

MAX_NODES = 20_000
MAX_DEPTH = 200
MAX_EXPONENT = 1000


class Scope:
    def __init__(
        self,
        variable: str,
        parameters: Iterable[str],
        definitions: Mapping[str, str],
        equations: Iterable[str],
    ) -> None:
        self.roles = {"pi": "a constant"}
        self.trees: dict[str, Expression] = {"pi": Number(math.pi)}
        self._declare(variable, "the variable", "variable")
        for name in parameters:
            self._declare(name, "a parameter", f"parameters.{name}")
        for name in definitions:
            self._declare(name, "a definition", f"definitions.{name}")
        for text in (*equations, *definitions.values()):
            for name, prime in _names(text):
                if prime:
                    self.roles.setdefault(name, "an unknown")
        for name in _dependency_order(definitions):
            self.trees[name] = self.expression(definitions[name], f"definitions.{name}")

    def expression(self, text: str, where: str) -> Expression:
        return _within_limits(Reader(text, where, self._resolve).expression(), where)

    def equation(self, text: str, where: str) -> tuple[Expression, Expression]:
        left, right = Reader(text, where, self._resolve).equation()
        return _within_limits(left, where), _within_limits(right, where)

    def _declare(self, name: str, role: str, where: str) -> None:
        if not re.fullmatch(NAME, name):
            raise InputError(f"{where}: {name!r} is not a name. Use letters, digits and _, a letter first.")
        if name in self.roles:
            remedy = (
                'Rename it, or set variable = "…".' if self.roles[name] == "the variable" else "Rename it."
            )
            raise InputError(f"{where}: {name} is already {self.roles[name]}. {remedy}")
        self.roles[name] = role

    def _resolve(self, symbol: Symbol) -> Expression | str:
        name = symbol.name
        if name not in self.roles:
            if name in FUNCTIONS:
                return f"{name} is a function. Write {name}(…)."
            return (
                f"unknown name {name!r}. {suggestion(name, self.roles)} Declare a name in "
                "[parameters] or [definitions], or make it an unknown with a prime, as in x' for dx/dt."
            )
        if symbol.order and self.roles[name] != "an unknown":
            return f"{name} is {self.roles[name]}, and only an unknown takes a prime. Rename one."
        return self.trees.get(name, symbol)


def _names(text: str) -> list[tuple[str, str]]:
    """Each name that is not a call, with its prime if it has one."""
    found = re.finditer(rf"[0-9.]+(?:[eE][-+]?[0-9]+)?|({NAME})('?)(\s*\()?", plain(text))
    return [(match[1], match[2]) for match in found if match[1] and (match[2] or not match[3])]


def _dependency_order(definitions: Mapping[str, str]) -> list[str]:
    needs = {
        key: [name for name, _ in _names(text) if name in definitions] for key, text in definitions.items()
    }
    try:
        return list(graphlib.TopologicalSorter(needs).static_order())
    except graphlib.CycleError as error:
        cycle = error.args[1][::-1]
        raise InputError(
            f"definitions.{cycle[0]}: the definitions form a cycle, {' -> '.join(cycle)}. "
            "Write one of them without the others."
        ) from None


class _Extent(NamedTuple):
    nodes: int
    depth: int
    constant: float | None


def _within_limits(tree: Expression, where: str) -> Expression:
    def measure(node: Expression, parts: list[_Extent]) -> _Extent:
        if isinstance(node, Number | Symbol):
            return _Extent(1, 1, node.value if isinstance(node, Number) else None)
        nodes, depth = 1 + sum(part.nodes for part in parts), 1 + max(part.depth for part in parts)
        if nodes > MAX_NODES:
            raise InputError(
                f"{where}: with its definitions written out it passes the limit of {MAX_NODES:,} symbols "
                "and operations. Simplify it."
            )
        if depth > MAX_DEPTH:
            raise InputError(too_deep)
        known = [part.constant for part in parts]
        if node.operator == "pow" and abs(known[1] or 0) > MAX_EXPONENT:
            raise InputError(
                f"{where}: the power {known[1]:g} is past the limit of {MAX_EXPONENT}. Use a smaller one."
            )
        if node.operator == "div" and known[1] == 0:
            raise InputError(f"{where}: it divides by zero. Correct the divisor.")
        value = None if None in known else apply_operator(node.operator, known)
        if value is not None and not math.isfinite(value):
            shown = f"{node.operator}({', '.join(f'{number:g}' for number in known)})"
            raise InputError(f"{where}: {shown} is undefined or past the limit of 1.8e308. Correct it.")
        return _Extent(nodes, depth, value)

    too_deep = (
        f"{where}: with its definitions written out, its nesting passes the limit of {MAX_DEPTH} operations "
        "in a chain. Simplify it, or bracket a long sum in groups."
    )
    try:
        fold(tree, measure)
    except RecursionError:
        raise InputError(too_deep) from None
    return tree
