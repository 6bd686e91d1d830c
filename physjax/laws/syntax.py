"""Text to expression trees, by recursive descent. Nothing here runs the text."""

import math
import re
from collections.abc import Callable
from typing import NamedTuple, NoReturn

from physjax.errors import InputError, suggestion
from physjax.laws.expression import FUNCTIONS, Apply, Expression, Number, Symbol

MAX_CHARACTERS = 10_000
MAX_NESTING = 50
MAX_ORDER = 8

NAME = r"[^\W\d²³¹⁰⁴-⁹][^\W²³¹⁰⁴-⁹]*"
_TOKEN = re.compile(
    rf"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)|(?P<name>{NAME}'*)|(?P<mark>\*\*|\S)"
)
_TYPOGRAPHY = str.maketrans({"′": "'", "’": "'", "″": "''", "‴": "'''", "−": "-", "–": "-"})
_BINARY = {"+": "add", "-": "sub", "*": "mul", "×": "mul", "·": "mul", "/": "div"}
_OTHER_SPELLINGS = {"ln": "log", "arcsin": "asin", "arccos": "acos", "arctan": "atan", "sgn": "sign"}
_NOT_CODE = (
    "A law holds mathematics, not code: numbers, names, + - * / ^, brackets and functions such as sin."
)


class Token(NamedTuple):
    kind: str
    text: str
    start: int


def plain(text: str) -> str:
    """With a word processor's primes and dashes put back as typed."""
    return text.translate(_TYPOGRAPHY).strip()


def symbol_of(key: str) -> Symbol:
    name = key.rstrip("'")
    return Symbol(name, len(key) - len(name))


class Reader:
    """Reads one expression or equation. `where` is its key in the file; `resolve` gives each name's tree,
    or else what is wrong with the name."""

    def __init__(self, text: str, where: str, resolve: Callable[[Symbol], Expression | str]) -> None:
        if len(text) > MAX_CHARACTERS:
            raise InputError(f"{where}: longer than the limit of {MAX_CHARACTERS:,} characters. Shorten it.")
        self.text, self.where, self.resolve = plain(text), where, resolve
        self.tokens = [Token(str(m.lastgroup), m.group(), m.start()) for m in _TOKEN.finditer(self.text)]
        self.tokens.append(Token("end", "", len(self.text)))
        self.position = self.nesting = 0

    def expression(self) -> Expression:
        tree = self._sum()
        self._expect("", "")
        return tree

    def equation(self) -> tuple[Expression, Expression]:
        left = self._sum()
        self._expect("=", "An equation needs '=': write, say, \"x'' + x = 0\".")
        return left, self.expression()

    def _fail(self, token: Token, problem: str) -> NoReturn:
        start = max(0, token.start - 50)
        shown = "".join(c if c.isprintable() else " " for c in self.text[start : token.start + 30])
        caret = " " * (token.start - start) + "^"
        raise InputError(f"{self.where}, column {token.start + 1}: {problem}\n    {shown}\n    {caret}")

    def _take(self, *texts: str) -> Token | None:
        token = self.tokens[self.position]
        if texts and token.text not in texts:
            return None
        self.position += token.kind != "end"
        return token

    def _expect(self, text: str, if_ended: str) -> None:
        if self._take(text):
            return
        token = self.tokens[self.position]
        if token.kind == "end":
            self._fail(token, f"the text ends too soon. {if_ended}")
        if token.kind != "mark" or token.text == "(":
            self._fail(token, f"no operator before {token.text!r}. Write * to multiply. {_NOT_CODE}")
        remedies = {
            ")": "It closes no bracket: remove it or add a '('.",
            "=": "An equation has one '=', outside all brackets, and other expressions have none.",
            ",": "Write decimals with a point, as in 0.5.",
            "\ufffd": "Save the file with the encoding UTF-8.",
            "'": "A prime goes straight after an unknown's name: expand the derivative by hand.",
        } | dict.fromkeys("²³¹⁰⁴⁵⁶⁷⁸⁹", "Write a power with ^, as in x^2.")
        self._fail(token, f"unexpected {token.text!r}. {remedies.get(token.text, _NOT_CODE)}")

    def _sum(self) -> Expression:
        tree = self._product()
        while token := self._take("+", "-"):
            tree = Apply(_BINARY[token.text], (tree, self._product()))
        return tree

    def _product(self) -> Expression:
        tree = self._signed()
        while token := self._take("*", "/", "×", "·"):
            tree = Apply(_BINARY[token.text], (tree, self._signed()))
        return tree

    def _signed(self) -> Expression:
        """Every kind of nesting passes through here. A power binds tighter than the sign on its left."""
        if self.nesting > MAX_NESTING:
            problem = f"nesting is deeper than the limit of {MAX_NESTING}. Name inner parts in [definitions]."
            self._fail(self.tokens[self.position], problem)
        self.nesting += 1
        if sign := self._take("+", "-"):
            tree = Apply("neg", (self._signed(),)) if sign.text == "-" else self._signed()
        else:
            tree = self._atom()
            if self._take("^", "**"):
                tree = Apply("pow", (tree, self._signed()))
        self.nesting -= 1
        return tree

    def _atom(self) -> Expression:
        token = self.tokens[self.position]
        self._take()
        if token.kind == "number":
            if math.isinf(float(token.text)):
                self._fail(token, "this number is past the limit of 1.8e308. Use larger units.")
            return Number(float(token.text))
        if token.kind == "name":
            return self._call(token) if self._take("(") else self._name(token)
        if token.text != "(":
            found = f"found {token.text!r}. {_NOT_CODE}" if token.text else "the text ends. Complete it."
            self._fail(token, f"expected a number, a name or '(', but {found}")
        tree = self._sum()
        self._expect(")", "Add the missing ')'.")
        return tree

    def _name(self, token: Token) -> Expression:
        symbol = symbol_of(token.text)
        if symbol.order > MAX_ORDER:
            self._fail(token, f"derivatives stop at the limit of order {MAX_ORDER}. Add an unknown for one.")
        tree = self.resolve(symbol)
        if isinstance(tree, str):
            is_code = self.tokens[self.position].text in (".", "[", ":")
            self._fail(token, f"unknown name {token.text!r}. {_NOT_CODE}" if is_code else tree)
        return tree

    def _call(self, token: Token) -> Expression:
        name = token.text
        if name not in FUNCTIONS:
            if not isinstance(self.resolve(symbol_of(name)), str):
                self._fail(token, f"{name} is not a function. Write {name}*(…) to multiply, or {name} alone.")
            near = suggestion(_OTHER_SPELLINGS.get(name, name), FUNCTIONS)
            self._fail(token, f"unknown function {name!r}. {near} {_NOT_CODE}")
        arguments = [self._sum()]
        while self._take(","):
            arguments.append(self._sum())
        self._expect(")", "Add the missing ')'.")
        if name not in ("min", "max"):
            if len(arguments) > 1:
                self._fail(token, f"{name} takes one argument, not {len(arguments)}.")
            return Apply(name, tuple(arguments))
        if len(arguments) < 2:
            self._fail(token, f"{name} takes two or more arguments, as in {name}(x, 0).")
        tree = arguments[0]
        for argument in arguments[1:]:
            tree = Apply(name, (tree, argument))
        return tree
