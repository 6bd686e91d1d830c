"""The little that differs between NumPy, JAX and torch."""

from typing import Any

import numpy as np

type Array = Any  # of any library that follows the array API


def namespace(array: Array) -> Any:
    if isinstance(array, np.ndarray | np.generic):
        return np  # it follows the standard already, and the wrapper takes 0.3 s to import
    from array_api_compat import array_namespace

    return array_namespace(array)


def is_foreign(value: Any) -> bool:
    """Whether this is a JAX or torch array, as opposed to anything that NumPy may safely convert."""
    return type(value).__module__.partition(".")[0] in ("jax", "jaxlib", "torch") or hasattr(value, "grad_fn")


def like(value: Any, model: Array, dtype: Any = None) -> Array:
    """`value` in the library, device and (by default) dtype of `model`, keeping any gradient."""
    xp, dtype = namespace(model), model.dtype if dtype is None else dtype
    if xp is np:
        return np.asarray(value, dtype)
    from array_api_compat import device

    if is_foreign(value) and namespace(value) is xp:
        return xp.astype(value, dtype)
    return xp.asarray(np.array(value), dtype=dtype, device=device(model))


def concrete(value: Any) -> np.ndarray | None:
    """The numbers as a NumPy array, or None if they are being traced or differentiated."""
    try:
        return np.asarray(value)
    except (TypeError, RuntimeError):
        return None


def index_type(model: Array) -> Any:
    return namespace(model).__array_namespace_info__().default_dtypes()["indexing"]


def magnitude(array: Array) -> Array:
    """The absolute value, with the same gradient at zero in JAX and torch."""
    xp = namespace(array)
    return np.abs(array) if xp is np else array * xp.sign(array)
