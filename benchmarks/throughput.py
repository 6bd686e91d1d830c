"""The speed of the real training step, the arithmetic in it, and the most that the machine can do."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend.core import Jaxpr, jaxprs_in_params

from benchmarks.processes import seconds_each
from physjax.laws import Law
from physjax.runtime import start_jax
from physjax.training.job import Job
from physjax.training.loop import STEPS_A_CALL, Stepper
from physjax.training.network import model_class
from physjax.training.recipes import Recipe, get_recipe


def prepare(laws: Sequence[Law], model: str, name: str, steps: int | None = None) -> tuple[Job, Recipe]:
    start_jax()
    recipe = get_recipe(name, model)
    recipe = replace(recipe, steps=steps or recipe.steps)
    return Job.prepare(laws, model_class(model), recipe), recipe


def seconds_a_step(
    stepper: Stepper, recipe: Recipe, seeds: int, window: float, count: int = STEPS_A_CALL
) -> float:
    """For all the seeds to take one step. As in the training loop, one call stays queued behind another."""
    size = stepper.axis.group_size
    members = stepper.axis.scatter(
        [stepper.job.member(seed, False, recipe.physics_weight) for seed in range(size)]
    )
    groups = [range(first, first + size) for first in range(0, seeds, size)]
    state = stepper.advance(stepper.begin(members.seed), members, groups[0], 0, 1)
    jax.block_until_ready(state)
    start, rounds = time.perf_counter(), 0
    while not rounds or time.perf_counter() - start < window:
        for group in groups:  # one group's weights serve for all: their values do not change the work
            running = jnp.copy(state.losses)
            state = stepper.advance(state, members, group, 0, count)
            running.block_until_ready()
        rounds += 1
    jax.block_until_ready(state)
    return (time.perf_counter() - start) / (rounds * count)


def one_step(job: Job) -> tuple[Any, tuple[Any, ...]]:
    """One seed's step as a plain function, and the arguments that follow its state."""

    def step(*arguments: Any) -> Any:
        return job.learner.advance(*arguments, start=0, count=1)  # type: ignore[arg-type, misc]

    return step, jax.device_put((job.member(0), job.order.picks(0, 0, 1), job.examples))


def flops_a_step(job: Job) -> int:
    step, arguments = one_step(job)
    state = jax.eval_shape(job.learner.begin, np.uint32(0))
    return product_flops(jax.make_jaxpr(step)(state, *arguments).jaxpr)


def product_flops(program: Jaxpr) -> int:
    """Of matrix products alone. A branch counts as its cheapest side, and an open-ended loop as one round."""
    total = 0
    for equation in program.eqns:
        inner = [product_flops(each) for each in jaxprs_in_params(equation.params)]
        if equation.primitive.name == "dot_general":
            (summed, _), _ = equation.params["dimension_numbers"]
            left, out = equation.invars[0].aval.shape, equation.outvars[0].aval.shape  # type: ignore[attr-defined]
            total += 2 * math.prod(out) * math.prod(left[axis] for axis in summed)
        elif equation.primitive.name == "cond":
            total += min(inner)
        else:
            total += sum(inner) * (equation.params["length"] if equation.primitive.name == "scan" else 1)
    return total


def machine() -> dict[str, Any]:
    """The best rate of large float32 products on all devices at once, at the precision that training uses."""
    start_jax()
    devices = jax.local_devices()
    product = jax.jit(lambda matrix: jnp.matmul(matrix, matrix, precision="highest"))

    def rate(size: int) -> float:
        matrices = [jax.device_put(np.ones((size, size), np.float32), device) for device in devices]

        def multiply() -> None:
            jax.block_until_ready([product(matrix) for _ in range(2) for matrix in matrices])

        return 4 * size**3 * len(devices) / min(seconds_each(multiply, 0.1) for _ in range(4))

    sizes = (512, 1024, 2048) if devices[0].platform == "cpu" else (4096, 8192)
    return {**device_names(), "peak_gflops": max(map(rate, sizes)) / 1e9}


def device_names() -> dict[str, Any]:
    devices = jax.local_devices()
    return {"device": devices[0].device_kind, "platform": devices[0].platform, "devices": len(devices)}
