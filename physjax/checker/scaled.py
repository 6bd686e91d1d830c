"""Evaluating a law in float32 although its numbers are astronomical or atomic.

Each value is a mantissa near 1 and a power of two that is shared along the trajectory. So neither G*M*x/r^3
nor its gradient, which holds r^6, overflows.
"""

import functools
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from physjax.checker.arrays import Array, is_foreign, like, namespace
from physjax.laws import Expression, Number, Symbol, fold
from physjax.laws.evaluation import apply_operator


class Scaled(NamedTuple):
    mantissa: Any  # a float, or an array that broadcasts to [draws, points]
    exponent: Any  # a float, or [draws, 1]


def scaled(array: Array) -> Scaled:
    xp = namespace(array)
    peak = xp.max(xp.abs(array), axis=-1, keepdims=True)
    usable = (peak > xp.finfo(array.dtype).smallest_normal ** 0.9) & xp.isfinite(peak)
    # The trip through integers stops the gradient, in every library.
    exponent = xp.astype(xp.astype(xp.floor(xp.log2(xp.where(usable, peak, 1.0))), xp.int32), array.dtype)
    return Scaled(array * 2.0**-exponent, exponent)


class Arithmetic:
    """Operators on Scaled values. Outside a function's domain they stay finite, and note where."""

    def __init__(self, model: Array) -> None:
        self.model, self.xp = model, namespace(model)
        limits = self.xp.finfo(model.dtype)
        self.tiny = float(limits.smallest_normal) ** 0.3
        self.domains = dict.fromkeys(("exp", "sinh", "cosh"), 0.8 * math.log(limits.max))
        self.domains |= dict.fromkeys(("asin", "acos"), 1 - float(limits.eps))
        self.undefined: list[Array] = []

    def lift(self, value: Any) -> Scaled:
        """A number or one for each draw. NumPy values are split before they lose float64's range."""
        value = value if is_foreign(value) else np.asarray(value, float)
        value = value if isinstance(value, np.ndarray) else like(value, self.model)
        return Scaled(*(like(part, self.model) for part in scaled(namespace(value).reshape(value, (-1, 1)))))

    def evaluate(self, expression: Expression, values: Mapping[str, Scaled]) -> Scaled:
        def visit(node: Expression, arguments: list[Scaled]) -> Scaled:
            if isinstance(node, Number):
                exponent = 0 if 1e-3 < abs(node.value) < 1e3 else math.frexp(node.value)[1]
                return Scaled(math.ldexp(node.value, -exponent), float(exponent))
            return values[node.key] if isinstance(node, Symbol) else self.apply(node.operator, *arguments)

        return fold(expression, visit)

    def apply(self, name: str, *arguments: Scaled) -> Scaled:
        first, second = arguments[0], arguments[-1]
        match name:
            case "add" | "sub" | "min" | "max":
                mantissas, exponent = self.align(arguments)
                return Scaled(self._plain(name, *mantissas), exponent)
            case "mul":
                return Scaled(first.mantissa * second.mantissa, first.exponent + second.exponent)
            case "div":
                quotient = self._plain(name, first.mantissa, self._nonzero(second.mantissa))
                return Scaled(quotient, first.exponent - second.exponent)
            case "neg" | "abs" | "radians":
                return Scaled(self._plain(name, first.mantissa), first.exponent)
            case "sign":
                return Scaled(self._plain(name, first.mantissa), 0.0)
            case "sqrt":
                return Scaled(self._plain(name, self._positive(first.mantissa)), first.exponent / 2)
            case "log":
                logarithm = self._plain(name, self._positive(self._nonzero(first.mantissa)))
                return Scaled(logarithm + first.exponent * math.log(2), 0.0)
            case "pow":
                return self._power(first, _unscaled(second))
        argument = _unscaled(first)
        if name in self.domains and not isinstance(argument, float):
            argument = self.xp.clip(argument, -self.domains[name], self.domains[name])
        return Scaled(self._plain(name, argument), 0.0)

    def align(self, values: Sequence[Scaled]) -> tuple[list[Any], Any]:
        """The mantissas under one exponent, and that exponent."""
        top = functools.reduce(functools.partial(self._plain, "max"), (value.exponent for value in values))
        return [value.mantissa * 2.0 ** (value.exponent - top) for value in values], top

    def _power(self, base: Scaled, power: Any) -> Scaled:
        if not isinstance(power, float) and power.shape[-1] > 1:
            base = Scaled(_unscaled(base), 0.0)
        mantissa = base.mantissa
        if not isinstance(power, float):
            mantissa = mantissa + self.xp.zeros_like(power)
            whole = (power == self.xp.floor(power)) & (mantissa < 0)
            mantissa = self.xp.where(whole, mantissa, self._positive(self.xp.where(whole, 1.0, mantissa)))
        elif not power.is_integer():
            mantissa = self._positive(mantissa)
        elif power < 0:
            mantissa = self._nonzero(mantissa)
        unscaled = isinstance(base.exponent, float) and base.exponent == 0
        return Scaled(self._plain("pow", mantissa, power), 0.0 if unscaled else base.exponent * power)

    def _plain(self, name: str, *arguments: Any) -> Any:
        return apply_operator(name, list(arguments), self.xp)

    def _nonzero(self, mantissa: Any) -> Any:
        return mantissa if isinstance(mantissa, float) else self._lifted(mantissa, self.xp.abs(mantissa), 2)

    def _positive(self, mantissa: Any) -> Any:
        return (
            mantissa if isinstance(mantissa, float) else self._lifted(mantissa, mantissa, -1e-6 / self.tiny)
        )

    def _lifted(self, mantissa: Array, size: Array, undefined_below: float) -> Array:
        self.undefined.append(size < undefined_below * self.tiny)
        return self.xp.where(size < self.tiny, self.tiny, mantissa)


def _unscaled(value: Scaled) -> Any:
    return value.mantissa * 2.0**value.exponent
