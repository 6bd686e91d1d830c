"""Training speed against the number of seeds, for each way to run them and both models."""

import resource
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from benchmarks.processes import GIGABYTES_A_RUSAGE_UNIT, call, seconds_each, seconds_of
from benchmarks.tables import Result, Target, cell, table
from physjax.laws import BUILT_IN, load_law

TITLE = "Scaling with seeds"
MODELS = {"physformer": "PhysFormer", "deeponet": "DeepONet"}
SEEDS = (1, 4, 16, 64, 256)
MANY_SEEDS, STEPS_FOR_MANY = 64, 10  # on a CPU, a full call for each of so many would take minutes in all


def measure(smoke: bool) -> Result:
    laws, seeds, window = (("spring", "rc"), (1, 4), 0.05) if smoke else (BUILT_IN, SEEDS, 0.5)
    with tempfile.TemporaryDirectory() as cache:  # it spares each process the solver's compilation
        found = call(machine, cache=Path(cache))
        rows = [
            row
            for model in MODELS
            for mode, counts in (
                ("un-jitted", [1]),
                ("loop", seeds),
                ("vmap", seeds[1:]),
                ("sharded", seeds[1:]),
            )
            for row in call(time_mode, laws, model, mode, counts, window, cache=Path(cache))
        ]
    for row in rows:
        row["share_of_peak"] = row["gflops"] / found["peak_gflops"]
    return {**found, "laws": len(laws), "rows": rows}


def machine() -> Result:
    from benchmarks import throughput

    return throughput.machine()


def time_mode(
    laws: Sequence[str], model: str, mode: str, counts: Sequence[int], window: float
) -> list[Result]:
    """The counts rise, so the process's peak memory so far belongs to the latest."""
    import jax
    from jax.experimental.compilation_cache import compilation_cache

    from benchmarks import throughput
    from physjax.training.loop import STEPS_A_CALL, Stepper
    from physjax.training.seed_axis import SeedAxis

    job, recipe = throughput.prepare([*map(load_law, laws)], model, "quick")
    jax.config.update("jax_enable_compilation_cache", False)
    compilation_cache.reset_cache()
    devices, rows = jax.local_devices(), []
    compiled: dict[SeedAxis, tuple[Stepper, float]] = {}
    for seeds in counts:
        if mode == "un-jitted":
            step, arguments = throughput.one_step(job)
            state = jax.jit(job.learner.begin)(job.member(0).seed)
            eager = jax.disable_jit()(lambda: jax.block_until_ready(step(state, *arguments)))  # noqa: B023
            first, seconds = seconds_of(eager), seconds_each(eager, window)
            compile_seconds = max(0.0, first - seconds)
        else:
            at_a_time = {"loop": 1, "vmap": seeds, "sharded": recipe.seeds_per_vmap}[mode]
            axis = SeedAxis.for_count(seeds, at_a_time, devices if mode == "sharded" else devices[:1])
            if axis not in compiled:
                start = time.perf_counter()
                compiled[axis] = Stepper(job, axis), time.perf_counter() - start
            stepper, compile_seconds = compiled[axis]
            few = seeds >= MANY_SEEDS and devices[0].platform == "cpu"
            count = min(STEPS_FOR_MANY, STEPS_A_CALL) if few else STEPS_A_CALL
            seconds = throughput.seconds_a_step(stepper, recipe, seeds, window, count)
        rows.append(
            {
                "model": model,
                "mode": "jitted" if (mode, seeds) == ("loop", 1) else mode,
                "seeds": seeds,
                "compile_seconds": compile_seconds,
                "steps_a_second": seeds / seconds,
                "samples_a_second": seeds / seconds * job.order.picks(0, 0, 1).rows.size,
                "peak_gb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * GIGABYTES_A_RUSAGE_UNIT,
                "device_peak_gb": (stats := devices[0].memory_stats()) and stats["peak_bytes_in_use"] / 1e9,
            }
        )
    flops = throughput.flops_a_step(job)  # last, or its trace would shorten the first compilation
    return [row | {"gflops": row["steps_a_second"] * flops / 1e9} for row in rows]


def targets(result: Result) -> list[Target]:
    return []


def describe(result: Result) -> list[str]:
    columns = {
        "mode": "Mode",
        "seeds": "Seeds",
        "compile_seconds": "Compile, s",
        "steps_a_second": "Steps a second",
        "samples_a_second": "Samples a second",
        "peak_gb": "Peak GB",
    }
    if result["platform"] != "cpu":
        columns["device_peak_gb"] = "Device GB"
    return [
        f"The quick recipe on {result['laws']} laws, on {result['devices']} × {result['device']}. A step is "
        "one seed's, over all laws, and rates are summed over seeds. `loop` runs the jitted program for "
        "one seed after another and `vmap` takes all seeds at once, both on one device. `sharded` is what "
        "`physjax train` does. The share counts the step's matrix products, the optimiser's included, "
        f"against the measured float32 peak of {cell(result['peak_gflops'])} GFLOP/s.",
        table(
            ("Model", *columns.values(), "% of peak"),
            [
                (MODELS[row["model"]], *(row[key] for key in columns), 100 * row["share_of_peak"])
                for row in result["rows"]
            ],
        ),
    ]
