"""A parsed law. Definitions are already substituted into every expression."""

from collections.abc import Mapping
from dataclasses import dataclass

from physjax.laws.expression import Expression, Symbol


@dataclass(frozen=True)
class Parameter:
    name: str
    low: float
    high: float
    log: bool = False
    unit: str | None = None
    quantity: str | None = None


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

    def __hash__(self) -> int:
        return hash(self.source)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Law) and self.source == other.source
