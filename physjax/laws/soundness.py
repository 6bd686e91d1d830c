"""Whether a law that reads well also poses a problem with one solution."""

import math
import random
from collections.abc import Mapping, Sequence

from physjax.errors import InputError, suggestion
from physjax.laws.evaluation import evaluate
from physjax.laws.expression import Apply, Expression, Symbol, fold, symbols
from physjax.laws.law import Equation, Law

MAX_STATES = 100
_PROBES = 64


def check_equations(equations: Sequence[Equation], unknowns: Mapping[str, int], known: Sequence[str]) -> None:
    if not unknowns:
        raise InputError('equations: there is no unknown. Mark a derivative with a prime, as in "x\' = -x".')
    if len(equations) != len(unknowns):
        raise InputError(
            f"equations: {len(equations)} given for {len(unknowns)} unknown(s) ({', '.join(unknowns)}). "
            "Write one equation for each name that has a prime, and put algebraic relations in [definitions]."
        )
    if sum(unknowns.values()) > MAX_STATES:
        raise InputError(f"equations: the unknowns' orders add up past the limit of {MAX_STATES}. Use fewer.")
    highest = {Symbol(name, order) for name, order in unknowns.items()}
    for number, equation in enumerate(equations, 1):
        where, difference = f"equations[{number}]", Apply("sub", (equation.left, equation.right))
        if loose := sorted({symbol.name for symbol in symbols(difference)} - {*unknowns, *known}):
            raise InputError(
                f"{where}: {loose[0]} has no prime in any equation. Add an equation for {loose[0]}'."
            )
        if not _highest_in(difference, highest, where):
            raise InputError(
                f"{where}: it has no highest derivative ({', '.join(sorted(s.key for s in highest))}). "
                "Differentiate it, or put an algebraic relation in [definitions]."
            )


def _highest_in(tree: Expression, highest: set[Symbol], where: str) -> Symbol | None:
    """Some highest derivative that the tree holds. It must be linear in all of them."""

    def visit(node: Expression, parts: list[Symbol | None]) -> Symbol | None:
        if not isinstance(node, Apply):
            return node if isinstance(node, Symbol) and node in highest else None
        held = [part for part in parts if part]
        linear = {"add": True, "sub": True, "neg": True, "radians": True, "mul": len(held) == 1}
        if held and not linear.get(node.operator, node.operator == "div" and not parts[1]):
            place = {"mul": "a product with another", "div": "a divisor", "pow": "a power"}
            raise InputError(
                f"{where}: the highest derivative {held[-1].key} is inside "
                f"{place.get(node.operator, node.operator + '(…)')}, but the equation must be linear in it. "
                f"Solve the equation for {held[-1].key}."
            )
        return held[0] if held else None

    return fold(tree, visit)


def check_conditions(law: Law) -> None:
    keys = [state.key for state in law.states]
    for table, conditions in (("initial", law.initial), ("final", law.final)):
        for symbol in conditions:
            if symbol.name not in law.unknowns:
                raise InputError(
                    f"{table}.{symbol.key}: {symbol.name!r} is not an unknown. {suggestion(symbol.key, keys)}"
                )
            if symbol not in law.states:
                raise InputError(
                    f"{table}.{symbol.key}: a surplus condition, since the equations set {symbol.key}. "
                    f"Remove it: conditions go on {', '.join(keys)}."
                )
    given = len(law.initial) + len(law.final)
    count = f"The equations need {len(keys)} condition(s) and have {given}."
    if given > len(keys):
        surplus = ", ".join(symbol.key for symbol in law.final)
        raise InputError(f"final: a surplus condition. {count} Remove from [final] ({surplus}) or [initial].")
    if given < len(keys):
        open_states = [state for state in law.states if state not in law.initial]
        raise InputError(
            f"initial: a condition is missing, for {', '.join(state.key for state in open_states)}. {count} "
            f'Add a line such as "{open_states[-1].key}" = 0 to [initial] or [final].'
        )


def check_constants(law: Law) -> None:
    """Refuse a span, condition or answer that fails all over the ranges. One that fails in part of them
    fails those draws alone."""
    named = {f"initial.{symbol.key}": tree for symbol, tree in law.initial.items()}
    named |= {f"final.{symbol.key}": tree for symbol, tree in law.final.items()}
    named |= {"answer": law.answer} if law.answer else {}
    if not _ever_above(law, law.span, 0):
        raise InputError(
            f"span: it is not positive{' anywhere in the ranges' if symbols(law.span) else ''}. "
            f"{law.variable} runs from 0 to the span, so make it a finite number above zero."
        )
    for where, tree in named.items():
        if not _ever_above(law, tree, -math.inf):
            raise InputError(
                f"{where}: it has no finite value in the parameters' ranges. Correct one of them."
            )


def _ever_above(law: Law, tree: Expression, floor: float) -> bool:
    generator = random.Random(0)
    for _ in range(_PROBES):
        values = {parameter.name: parameter.at(generator.random()) for parameter in law.parameters}
        if floor < evaluate(tree, values) < math.inf:
            return True
    return False
