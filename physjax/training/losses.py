"""The data loss and the physics loss of one law's batch."""

import functools
from collections.abc import Sequence

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from physjax import checker
from physjax.laws import Law
from physjax.models.protocol import Blueprint
from physjax.simulation.datasets import named
from physjax.training.examples import Examples

SMOOTHING = 3e-4  # the tuned loss is quadratic below this error and linear above


def data_loss(
    targets: Float[Array, "draws targets"], batch: Examples, blueprint: Blueprint
) -> tuple[Float[Array, ""], Float[Array, "draws outputs points"]]:
    """The loss, and the predicted curves in units of the true peak."""
    answer, correction, curves = blueprint.split(targets)
    if blueprint.design == "paper":
        penalty = jnp.square
    else:
        penalty = _smooth_absolute
        curves *= jnp.exp(batch.offset + batch.spread * correction)[..., None]
    curve_loss = (penalty(curves - batch.curves) * batch.share[..., None]).sum() / blueprint.points
    answer_loss = penalty((answer - batch.answer) * batch.answer_scale).sum()
    return (curve_loss + answer_loss) / len(targets), curves


def physics_loss(
    laws: Sequence[Law],
    which: Int[Array, ""],
    curves: Float[Array, "draws outputs points"],
    batch: Examples,
    relative: bool,
) -> Float[Array, ""]:
    """Zero, with the gradient of the checker's mean residual (over its own value, if `relative`).

    Each branch takes its own gradient: differentiating a switch would store every law's intermediates.
    """
    fixed = jax.lax.stop_gradient(curves)
    branches = [jax.value_and_grad(functools.partial(_mean_residual, law)) for law in laws]
    residual, slope = jax.lax.switch(which, branches, fixed, batch)
    if relative:
        slope /= residual
    # An early guess may leave the domain of a logarithm or a root. The data loss brings it back.
    return (jnp.where(jnp.isfinite(slope), slope, 0) * (curves - fixed)).sum()


def _mean_residual(
    law: Law, curves: Float[Array, "draws outputs points"], batch: Examples
) -> Float[Array, ""]:
    if not checker.has_residual(law):
        return jnp.zeros((), curves.dtype)
    values = (curves * batch.peak[..., None])[:, : len(law.outputs)].swapaxes(1, 2)
    return checker.residual_over_span(law, batch.span, values, named(law, batch.parameters)).mean()


def _smooth_absolute(error: Array) -> Array:
    return jnp.sqrt(error * error + SMOOTHING**2) - SMOOTHING
