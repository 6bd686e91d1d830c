"""The value of an expression tree, in NumPy, JAX, torch or plain floats."""

import math
import operator
from collections.abc import Callable, Mapping
from types import SimpleNamespace
from typing import Any

from physjax.laws.expression import Expression, Number, Symbol, fold

_INFIX: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "neg": operator.neg,
}
_FLOATS = SimpleNamespace(**vars(math), abs=abs, min=min, max=max, sign=lambda x: x and x / abs(x))
_MEAN_ROUNDS = 14  # the arithmetic-geometric mean converges in these for every float64 argument


def evaluate(expression: Expression, values: Mapping[str, Any], xp: Any = None) -> Any:
    """`values` maps keys such as "x''" to floats or to arrays of the namespace `xp`; they broadcast.

    An expression that reads no array gives a float: nan where it is undefined.
    """

    def visit(node: Expression, arguments: list[Any]) -> Any:
        if isinstance(node, Number):
            return node.value
        if isinstance(node, Symbol):
            return values[node.key]
        return apply_operator(node.operator, arguments, xp)

    return fold(expression, visit)


def apply_operator(name: str, arguments: list[Any], xp: Any = None) -> Any:
    if not all(type(argument) in (float, int) for argument in arguments):
        return _apply(name, arguments, xp)
    try:
        return float(_apply(name, arguments, _FLOATS))
    except OverflowError:
        return math.inf
    except (ValueError, ZeroDivisionError):
        return math.nan


def _apply(name: str, arguments: list[Any], xp: Any) -> Any:
    if name in _INFIX:
        return _INFIX[name](*arguments)
    first, second = arguments[0], arguments[-1]
    match name:
        case "pow" | "min" | "max" if xp is _FLOATS:
            return getattr(xp, name)(first, second)
        case "pow":
            # An int exponent is repeated multiplication: quick, and its gradient is finite at zero.
            whole = type(second) is float and second.is_integer() and abs(second) < 2**31
            return first ** (int(second) if whole else second)
        case "min" | "max":
            zero = xp.zeros_like(first + second)  # torch wants two tensors
            return (xp.minimum if name == "min" else xp.maximum)(first + zero, second + zero)
        case "cot":
            return 1 / xp.tan(first)
        case "radians":
            return first * (math.pi / 180)
        case "ellipk":
            return _ellipk(first, xp)
    return getattr(xp, name)(first)


def _ellipk(m: Any, xp: Any) -> Any:
    """The complete elliptic integral of the first kind, which torch and jax.numpy lack."""
    complement = xp.sqrt(1 - m)
    arithmetic, geometric = 1.0, complement
    for _ in range(_MEAN_ROUNDS):
        arithmetic, geometric = (arithmetic + geometric) / 2, xp.sqrt(arithmetic * geometric)
    return math.pi / (2 * arithmetic * xp.sign(complement))  # the sign makes the pole at m = 1
