"""Checking the parameter values that a user brings."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from physjax.errors import InputError, suggestion
from physjax.laws.law import Law

if TYPE_CHECKING:
    import numpy as np
    from jaxtyping import Float


def check_parameters(
    law: Law, mapping: Mapping[str, Any], required: Iterable[str] | None = None
) -> "dict[str, Float[np.ndarray, '*draws']]":
    """The given values as float64 arrays of one shape, () or (n,), in the law's order.

    `required` is by default every parameter that the law uses. Values may lie outside their ranges.
    """
    import numpy as np

    names = [parameter.name for parameter in law.parameters]
    if not isinstance(mapping, Mapping):
        raise InputError(f"expected a mapping from each parameter ({', '.join(names)}) to its value.")
    for name in mapping:
        if name not in names:
            raise InputError(f"{law.name} has no parameter {name!r}. {suggestion(str(name), names)}")
    needed = set(law.used_parameters if required is None else required)
    if missing := [p for p in law.parameters if p.name in needed and p.name not in mapping]:
        listed = ", ".join(
            f"{p.name} ({p.low:g} to {p.high:g}{f' {p.unit}' if p.unit else ''})" for p in missing
        )
        raise InputError(f"{law.name}: missing parameter {listed}. Give a value for each.")
    arrays = {name: _finite_array(name, mapping[name]) for name in names if name in mapping}
    try:
        shape = np.broadcast_shapes(*(array.shape for array in arrays.values()))
    except ValueError:
        lengths = ", ".join(f"{name} has {array.size}" for name, array in arrays.items() if array.ndim)
        raise InputError(f"the parameters differ in length: {lengths}. Give each one value a draw.") from None
    return {name: np.broadcast_to(array, shape).copy() for name, array in arrays.items()}


def _finite_array(name: str, value: Any) -> "Float[np.ndarray, '*draws']":
    import numpy as np

    try:
        array = np.asarray(value)
        if array.dtype.kind not in "iufO":
            raise TypeError
        array = array.astype(np.float64)
    except (TypeError, ValueError, OverflowError):
        raise InputError(
            f"parameter {name}: expected a number or an array of numbers, not {value!r:.60}."
        ) from None
    if array.ndim > 1 or array.size == 0:
        raise InputError(f"parameter {name}: expected a number or one value a draw, not shape {array.shape}.")
    if not np.isfinite(array).all():
        first = np.flatnonzero(~np.isfinite(array))[0]
        place = f" at index {first}" if array.ndim else ""
        raise InputError(f"parameter {name} is {array.flat[first]}{place}. Give a finite number.")
    return array
