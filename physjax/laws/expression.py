"""Expression trees: the one form of a law that the solver, the models and the checker all read."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

ARITHMETIC = ("add", "sub", "mul", "div", "pow", "neg")
FUNCTIONS = (
    *("sin", "cos", "tan", "cot", "asin", "acos", "atan", "sinh", "cosh", "tanh"),
    *("exp", "log", "sqrt", "abs", "sign", "min", "max", "radians", "ellipk"),
)


@dataclass(frozen=True)
class Number:
    value: float


@dataclass(frozen=True)
class Symbol:
    """A parameter, the variable, or an unknown's derivative of some order."""

    name: str
    order: int = 0

    @property
    def key(self) -> str:
        return self.name + "'" * self.order


@dataclass(frozen=True)
class Apply:
    """One of ARITHMETIC or FUNCTIONS, applied to its arguments."""

    operator: str
    arguments: tuple["Expression", ...]


type Expression = Number | Symbol | Apply


def fold[T](expression: Expression, visit: Callable[[Expression, list[T]], T]) -> T:
    """Visit each node with its arguments' results, leaves first. A shared subtree is visited once."""
    done: dict[int, T] = {}

    def result(node: Expression) -> T:
        if id(node) not in done:
            arguments = node.arguments if isinstance(node, Apply) else ()
            done[id(node)] = visit(node, [result(argument) for argument in arguments])
        return done[id(node)]

    return result(expression)


def symbols_in_order(expression: Expression) -> Iterator[Symbol]:
    """From left to right, with repeats."""
    nodes: list[Expression] = []
    fold(expression, lambda node, _: nodes.append(node))
    return (node for node in nodes if isinstance(node, Symbol))


def symbols(expression: Expression) -> set[Symbol]:
    return set(symbols_in_order(expression))


def substitute(expression: Expression, symbol: Symbol, replacement: Expression) -> Expression:
    def rebuild(node: Expression, arguments: list[Expression]) -> Expression:
        if isinstance(node, Apply):
            return Apply(node.operator, tuple(arguments))
        return replacement if node == symbol else node

    return fold(expression, rebuild)
