"""A law as arrays. The vocabulary is fixed, so a law that a model has never seen has a code too."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from physjax.errors import InputError
from physjax.laws import OPERATORS, Apply, Expression, Law, Number, Parameter, Symbol

MAX_PARAMETERS = 64
MAX_UNKNOWNS = 64
# Saved weights index these tables, so their order is part of the run format.
QUANTITIES = (
    *("other", "length", "force", "modulus", "inertia", "thickness", "speed", "angle", "stiffness"),
    *("mass", "amplitude", "resistance", "capacitance", "voltage", "damping", "inductance"),
)
SECTIONS = ("equation", "initial", "final", "span", "output", "answer")
VOCABULARY = (
    *(f"parameter {slot}" for slot in range(MAX_PARAMETERS)),  # first: a value token's slot is its symbol
    *(f"unknown {slot}" for slot in range(MAX_UNKNOWNS)),
    *("hidden", "variable", "number", "again", "add", "sub", "mul", "div", "pow", "neg"),
    *("sin", "cos", "tan", "cot", "asin", "acos", "atan", "sinh", "cosh", "tanh"),
    *("exp", "log", "sqrt", "abs", "sign", "min", "max", "radians", "ellipk"),
    *SECTIONS,
)
TRAITS = 5  # the order of a derivative, then two numbers for each end of a range
_INDEX = {word: index for index, word in enumerate(VOCABULARY)}

type _Token = tuple[str, tuple[float, ...]]


class LawCode(NamedTuple):
    """What a model is told about a law."""

    symbols: Int[Any, "*laws tokens"]  # the law in prefix order, as indices into VOCABULARY
    traits: Float[Any, "*laws tokens traits"]
    written: Bool[Any, "*laws tokens"]  # false on padding
    signature: Float[Any, "*laws operators"]
    quantities: Int[Any, "*laws inputs"]  # indices into QUANTITIES
    present: Bool[Any, "*laws inputs"]  # false on padding; a law with no parameters keeps one input

    def cut(self, inputs: int, tokens: int) -> "LawCode":
        return LawCode(
            self.symbols[..., :tokens],
            self.traits[..., :tokens, :],
            self.written[..., :tokens],
            self.signature,
            self.quantities[..., :inputs],
            self.present[..., :inputs],
        )

    def hidden(self) -> "LawCode":
        """The control: every law reads the same, and only its parameters' quantities differ."""
        return self._replace(
            symbols=np.full_like(self.symbols, _INDEX["hidden"]),
            traits=np.zeros_like(self.traits),
            written=np.broadcast_to(np.arange(self.written.shape[-1]) == 0, self.written.shape),
            signature=np.ones_like(self.signature),
        )


def encode_laws(laws: Sequence[Law]) -> LawCode:
    """The laws' codes, padded to one length and stacked."""
    written = [list(law_tokens(law)) for law in laws]
    tokens = (len(laws), max(map(len, written)))
    inputs = (len(laws), max(1, *(len(law.parameters) for law in laws)))
    code = LawCode(
        symbols=np.zeros(tokens, np.int32),
        traits=np.zeros((*tokens, TRAITS), np.float32),
        written=np.zeros(tokens, bool),
        signature=np.array([[name in law.signature for name in OPERATORS] for law in laws], np.float32),
        quantities=np.zeros(inputs, np.int32),
        present=np.zeros(inputs, bool),
    )
    for row, law in enumerate(laws):
        for place, (word, traits) in enumerate(written[row]):
            code.symbols[row, place] = _INDEX[word]
            code.traits[row, place, : len(traits)] = traits
            code.written[row, place] = True
        code.present[row, : max(1, len(law.parameters))] = True
        code.quantities[row, : len(law.parameters)] = [_quantity(each) for each in law.parameters]
    return code


def law_tokens(law: Law) -> Iterator[_Token]:
    """Equations and conditions, then the span, outputs and answer, which also decide what is predicted."""
    if len(law.parameters) > MAX_PARAMETERS or len(law.unknowns) > MAX_UNKNOWNS:
        raise InputError(
            f"{law.name} is too large to train on: the limit is {MAX_PARAMETERS} parameters and "
            f"{MAX_UNKNOWNS} unknowns. Move the parameters that need not vary to [definitions]."
        )
    parameters = {each.name: (slot, each) for slot, each in enumerate(law.parameters)}
    unknowns = list(law.unknowns)
    seen: dict[Expression, int] = {}

    def walk(node: Expression) -> Iterator[_Token]:
        match node:
            case Number(value):
                yield "number", (0, *_size(value), *_size(value))
            case Symbol(name) if name in parameters:
                slot, parameter = parameters[name]
                yield f"parameter {slot}", (0, *_size(parameter.low), *_size(parameter.high))
            case Symbol(name, order) if name in unknowns:
                yield f"unknown {unknowns.index(name)}", (order,)
            case Symbol():
                yield "variable", ()
            case Apply() if node in seen:  # a definition is spelt out once
                yield "again", (0, *_size(seen[node]))
            case Apply(operator, arguments):
                seen[node] = len(seen)
                yield operator, ()
                for argument in arguments:
                    yield from walk(argument)

    sections: list[tuple[str, Sequence[Expression]]] = [
        *(("equation", (each.left, each.right)) for each in law.equations),
        *(("initial", condition) for condition in law.initial.items()),
        *(("final", condition) for condition in law.final.items()),
        ("span", [law.span]),
        ("output", law.output_expressions),
        ("answer", [] if law.answer is None else [law.answer]),
    ]
    for section, expressions in sections:
        yield section, ()
        for expression in expressions:
            yield from walk(expression)


def _quantity(parameter: Parameter) -> int:
    return QUANTITIES.index(parameter.quantity) if parameter.quantity in QUANTITIES else 0


def _size(value: float) -> tuple[float, float]:
    """Bounded, yet it tells 2 from 3, 1 from -1, and 1e-9 from 1e-6."""
    return math.tanh(value / 3), math.tanh(math.log10(abs(value)) / 6) if value else -1.0
