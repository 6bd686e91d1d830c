"""A parsed law. Definitions are already substituted into every expression."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from physjax.laws.expression import Apply, Expression, Number, Symbol, symbols

# The entries of a law's `signature`, in the order of the paper's binary vector.
OPERATORS = (
    *("first_time_deriv", "second_time_deriv", "first_space_deriv", "second_space_deriv", "self_advection"),
    *("linear_restoring", "energy_conservation", "exponential_relaxation", "nonlinear_trig"),
    *("gravity_coupling", "algebraic_closed_form", "piecewise_load", "separable_modes", "diffusion"),
    *("moment_curvature", "laplacian_2d", "quadratic_in_space", "trig_of_param"),
    *("angular_velocity_squared", "harmonic", "linear_in_space", "poisson_source"),
)


@dataclass(frozen=True)
class Parameter:
    name: str
    low: float
    high: float
    log: bool = False
    unit: str | None = None
    quantity: str | None = None

    def at(self, fraction: Any) -> Any:
        """The value this fraction (a float or an array) of the way through the range, on its scale."""
        if self.log:
            return self.low ** (1 - fraction) * self.high**fraction
        return self.low + fraction * (self.high - self.low)


@dataclass(frozen=True)
class Equation:
    text: str
    left: Expression
    right: Expression


@dataclass(frozen=True, eq=False)
class Law:
    name: str
    description: str
    source: str  # the file's text: enough to rebuild the law
    variable: str
    parameters: tuple[Parameter, ...]
    unknowns: Mapping[str, int]  # name -> highest order
    equations: tuple[Equation, ...]
    initial: Mapping[Symbol, Expression]
    final: Mapping[Symbol, Expression]
    span: Expression
    outputs: tuple[str, ...]
    output_expressions: tuple[Expression, ...]
    answer: Expression | None
    signature: tuple[str, ...]
    units: Mapping[str, str]
    answer_text: str | None = None  # as written: the answer's label, and its key in `units`

    @property
    def states(self) -> tuple[Symbol, ...]:
        """Each unknown and its derivatives below the highest: what conditions can fix."""
        return tuple(Symbol(name, order) for name, top in self.unknowns.items() for order in range(top))

    @property
    def highest(self) -> tuple[Symbol, ...]:
        return tuple(Symbol(name, top) for name, top in self.unknowns.items())

    @property
    def used_parameters(self) -> tuple[str, ...]:
        """The names of the parameters that some expression reads."""
        trees = [side for equation in self.equations for side in (equation.left, equation.right)]
        trees += [*self.initial.values(), *self.final.values(), *self.output_expressions, self.span]
        trees += [self.answer] if self.answer else []
        used = {symbol.name for tree in trees for symbol in symbols(tree)}
        return tuple(parameter.name for parameter in self.parameters if parameter.name in used)

    @property
    def answer_unit(self) -> str | None:
        return self.units.get("answer") or self.unit_of(self.answer_text or "")

    def unit_of(self, key: str) -> str | None:
        """The declared unit of a name; for a derivative, else the one that follows from the variable's."""
        if key in self.units:
            return self.units[key]
        name = key.rstrip("'")
        order = len(key) - len(name)
        if not (order and name in self.units and self.variable in self.units):
            return next((parameter.unit for parameter in self.parameters if parameter.name == key), None)
        per = self.units[self.variable]
        per = per if per.isalpha() else f"({per})"
        return f"{self.units[name]}/{per}" + (f"^{order}" if order > 1 else "")

    def __repr__(self) -> str:
        return f"Law({self.name!r}: {'; '.join(equation.text for equation in self.equations)})"

    def __hash__(self) -> int:
        return hash(self.source)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Law) and self.source == other.source


def terms(equation: Equation) -> list[tuple[int, Expression]]:
    """The additive terms of left - right, each with its sign, 1 or -1. A literal zero is no term."""

    def split(node: Expression, sign: int) -> list[tuple[int, Expression]]:
        match node:
            case Apply("add", (first, second)):
                return split(first, sign) + split(second, sign)
            case Apply("sub", (first, second)):
                return split(first, sign) + split(second, -sign)
            case Apply("neg", (only,)):
                return split(only, -sign)
            case Number(0):
                return []
        return [(sign, node)]

    return split(equation.left, 1) + split(equation.right, -1)
