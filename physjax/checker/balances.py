"""A law as a list of things that must sum to zero, given which columns were observed."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from physjax.laws import Apply, Equation, Expression, Law, Number, Symbol, fold, symbols, terms

type Split = dict[str | None, Expression]  # highest derivative -> its coefficient; None -> all the rest


class Source(NamedTuple):
    """A quantity is this column, differentiated this many times."""

    column: str
    steps: int


@dataclass(frozen=True)
class Balance:
    """sum(coefficient * lead) + sum(rest) = 0"""

    text: str
    leads: Mapping[str, Expression]
    rest: tuple[Expression, ...]

    @functools.cached_property
    def keys(self) -> set[str]:
        trees = (*self.leads.values(), *self.rest)
        return {*self.leads, *(symbol.key for tree in trees for symbol in symbols(tree))}


@dataclass(frozen=True)
class Plan:
    law: Law
    columns: tuple[str, ...]
    balances: tuple[Balance, ...]  # the law's equations come first
    sources: Mapping[str, Source]
    unobserved: tuple[str, ...]

    @functools.cached_property
    def keys(self) -> set[str]:
        return set().union(*(balance.keys for balance in self.balances))

    @property
    def equations(self) -> tuple[Balance, ...]:
        return self.balances[: len(self.law.equations)]

    @property
    def parameters(self) -> list[str]:
        return [parameter.name for parameter in self.law.parameters if parameter.name in self.keys]


def has_residual(law: Law) -> bool:
    """Whether the law's outputs observe its unknowns."""
    return not plan_for(law, law.outputs).unobserved


def column_meanings(law: Law) -> dict[str, Expression]:
    """Everything that a column may hold: an output, an unknown or one of its derivatives."""
    derivatives: dict[str, Expression] = {symbol.key: symbol for symbol in (*law.states, *law.highest)}
    return dict(zip(law.outputs, law.output_expressions, strict=True)) | derivatives


@functools.lru_cache(256)
def plan_for(law: Law, columns: tuple[str, ...]) -> Plan:
    """Each derivative is read from the nearest column at or below it, so the fewest are estimated."""
    meanings = column_meanings(law)
    sources: dict[str, Source] = {}
    links = []
    for name, top in law.unknowns.items():
        source = None
        for symbol in (Symbol(name, order) for order in range(top + 1)):
            column = next((column for column in columns if meanings[column] == symbol), None)
            if column and source:
                sources[f"<{column}>"] = source
                text = f"the rule that column {column} is the derivative of {source.column}"
                links.append(Balance(text, {f"<{column}>": Number(-1.0)}, (symbol,)))
            if source := (Source(column, 0) if column else source):
                sources[symbol.key] = source
                source = Source(source.column, source.steps + 1)
    for column in columns:
        if Source(column, 0) not in sources.values():
            sources[f"<{column}>"] = Source(column, 0)
            links.append(
                Balance(
                    f"the formula for the output {column}", {f"<{column}>": Number(-1.0)}, (meanings[column],)
                )
            )

    equations = [_balance(equation, law.highest) for equation in law.equations]
    unseen = [symbol.key for symbol in (*law.states, *law.highest) if symbol.key not in sources]
    unobserved = tuple(key for key in unseen if any(key in balance.keys for balance in equations))
    links = [link for link in links if link.keys.isdisjoint(unseen)]
    return Plan(law, columns, (*equations, *links), sources, unobserved)


def _balance(equation: Equation, highest: tuple[Symbol, ...]) -> Balance:
    def visit(node: Expression, parts: list[Split]) -> Split:
        if isinstance(node, Symbol) and node in highest:
            return {node.key: Number(1.0)}
        if not isinstance(node, Apply) or all(list(part) == [None] for part in parts):
            return {None: node}
        if node.operator in ("add", "sub"):
            first, second = parts
            if node.operator == "sub":
                second = {key: Apply("neg", (tree,)) for key, tree in second.items()}
            shared = {key: Apply("add", (first[key], second[key])) for key in first if key in second}
            return first | second | shared
        # The parser has made sure that any other operator is linear in its one argument with a lead.
        index = next(index for index, part in enumerate(parts) if list(part) != [None])
        before, after = node.arguments[:index], node.arguments[index + 1 :]
        return {key: Apply(node.operator, (*before, tree, *after)) for key, tree in parts[index].items()}

    split = fold(Apply("sub", (equation.left, equation.right)), visit)
    rest = terms(Equation("", split.get(None, Number(0.0)), Number(0.0)))
    return Balance(
        f"the equation {equation.text}",
        {key: tree for key, tree in split.items() if key},
        tuple(tree if sign > 0 else Apply("neg", (tree,)) for sign, tree in rest),
    )
