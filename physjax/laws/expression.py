"""Expression trees: the one form of a law that the solver, the models and the checker all read."""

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
