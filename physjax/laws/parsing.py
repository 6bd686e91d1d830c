"""The text of a law file to a Law."""

from typing import Any

from physjax.errors import InputError, suggestion
from physjax.laws import fields
from physjax.laws.expression import Expression, Number, Symbol, substitute, symbols_in_order
from physjax.laws.law import OPERATORS, Equation, Law
from physjax.laws.scope import Scope
from physjax.laws.soundness import check_conditions, check_constants, check_equations
from physjax.laws.syntax import plain, symbol_of


def parse_law(text: str, origin: str = "law") -> Law:
    """Raises InputError, which starts with `origin`, unless the law is sound."""
    try:
        return _parse(text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\u00a0", " "))
    except InputError as error:
        raise InputError(f"{origin}: {error}") from None


def _parse(source: str) -> Law:
    document = fields.read_document(source)
    variable = fields.label(document.get("variable", "t"), "variable")
    parameters = tuple(fields.parameter(name, entry) for name, entry in document["parameters"].items())
    definitions = {k: fields.formula(v, f"definitions.{k}") for k, v in document["definitions"].items()}
    texts = fields.strings(document["equations"], "equations")
    scope = Scope(variable, document["parameters"], definitions, texts)
    equations = tuple(
        Equation(plain(text), *scope.equation(text, f"equations[{number}]"))
        for number, text in enumerate(texts, 1)
    )
    unknowns = _unknowns(equations)
    check_equations(equations, unknowns, [variable, *document["parameters"]])

    def constant(value: object, where: str, at: Expression | None = None) -> Expression:
        """An expression of the parameters alone. In a condition, the variable stands for the end `at`."""
        tree = scope.expression(fields.formula(value, where), where)
        tree = tree if at is None else substitute(tree, Symbol(variable), at)
        for symbol in symbols_in_order(tree):
            if symbol.name not in document["parameters"]:
                raise InputError(
                    f"{where}: it depends on {symbol.key}, which varies along the solution. "
                    "Write it with numbers and parameters alone."
                )
        return tree

    def conditions(table: str, at: Expression) -> dict[Symbol, Expression]:
        return {symbol_of(plain(k)): constant(v, f"{table}.{k}", at) for k, v in document[table].items()}

    span = constant(document["span"], "span")
    outputs = [plain(text) for text in fields.strings(document.get("outputs", list(unknowns)), "outputs")]
    answer = fields.formula(document["answer"], "answer") if "answer" in document else None
    law = Law(
        name=fields.label(document["name"], "name"),
        description=_description(document),
        source=source,
        variable=variable,
        parameters=parameters,
        unknowns=unknowns,
        equations=equations,
        initial=conditions("initial", Number(0.0)),
        final=conditions("final", span),
        span=span,
        outputs=tuple(outputs),
        output_expressions=_output_expressions(outputs, scope, unknowns, variable),
        answer=None if answer is None else constant(answer, "answer"),
        signature=_signature(document),
        units={plain(k): fields.label(v, f"units.{k}") for k, v in document["units"].items() if v != ""},
        answer_text=answer,
    )
    derivatives = [symbol.key for symbol in (*law.states, *law.highest)]
    fields.known_keys(
        law.units, [*scope.roles, *derivatives, *outputs, "answer", answer or "answer"], "units."
    )
    check_conditions(law)
    check_constants(law)
    return law


def _unknowns(equations: tuple[Equation, ...]) -> dict[str, int]:
    unknowns: dict[str, int] = {}
    for equation in equations:
        for symbol in (*symbols_in_order(equation.left), *symbols_in_order(equation.right)):
            if symbol.order:
                unknowns[symbol.name] = max(symbol.order, unknowns.get(symbol.name, 0))
    return unknowns


def _output_expressions(
    outputs: list[str], scope: Scope, unknowns: dict[str, int], variable: str
) -> tuple[Expression, ...]:
    if not outputs:
        raise InputError(
            "outputs: the list is empty. Name an output, or remove the key to get every unknown."
        )
    trees = []
    for index, text in enumerate(outputs):
        where = f"outputs[{index + 1}]"
        if text in (variable, *outputs[:index]):
            raise InputError(f"{where}: {text} is already a column of the result. Remove it.")
        trees.append(scope.expression(text, where))
        for symbol in symbols_in_order(trees[-1]):
            if scope.roles[symbol.name] == "an unknown" and symbol.order > unknowns.get(symbol.name, -1):
                raise InputError(
                    f"{where}: the equations do not give {symbol.key}. "
                    "Use derivatives up to the highest one in the equations."
                )
    return tuple(trees)


def _description(document: dict[str, Any]) -> str:
    description = document.get("description", "")
    if not isinstance(description, str):
        raise InputError("description: expected text in quotes.")
    return " ".join("".join(c if c.isprintable() else " " for c in description).split())


def _signature(document: dict[str, Any]) -> tuple[str, ...]:
    names = fields.strings(document.get("signature", []), "signature")
    for name in names:
        if name not in OPERATORS:
            raise InputError(f"signature: unknown operator {name!r}. {suggestion(name, OPERATORS)}")
    return tuple(names)
