"""Each recipe's throughput on whatever device JAX finds, for a few sizes of `vmap`. It is meant for a GPU."""

import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.processes import call
from benchmarks.tables import Result, Target, table
from physjax.laws import BUILT_IN, load_law

TITLE = "Seeds an hour"
RECIPES = ("default", "quick", "paper")


def measure(smoke: bool) -> Result:
    return call(time_recipes, smoke)


def time_recipes(smoke: bool) -> Result:
    import physjax
    from benchmarks import throughput
    from physjax.training.loop import Stepper
    from physjax.training.seed_axis import SeedAxis

    laws, steps = [*map(load_law, ("spring",) if smoke else BUILT_IN)], 25 if smoke else None
    jobs = {name: throughput.prepare(laws, "physformer", name, steps) for name in RECIPES[smoke:]}
    found = throughput.device_names()
    sizes = (1,) if smoke else (1, 4) if found["platform"] == "cpu" else (16, 128, 512)
    with ThreadPoolExecutor() as pool:  # compiled side by side, then timed alone
        steppers = {
            (name, size): pool.submit(Stepper, job, SeedAxis.for_count(size * found["devices"], size))
            for name, (job, _) in jobs.items()
            for size in sizes
        }
    rates, errors = [], []
    for (name, size), compiled in steppers.items():
        stepper, (job, recipe) = compiled.result(), jobs[name]
        seeds = stepper.axis.group_size
        seconds = job.steps * throughput.seconds_a_step(stepper, recipe, seeds, 0.1 if smoke else 1.5)
        rates.append({"recipe": name, "seeds_per_vmap": size, "seeds_an_hour": 3600 * seeds / seconds})
    for name in jobs:
        seeds = sizes[0] * found["devices"]  # a size that is compiled already
        with tempfile.TemporaryDirectory() as scratch:
            out = Path(scratch) / "run"
            run = physjax.train(laws, recipe=name, seeds=seeds, seeds_per_vmap=sizes[0], steps=steps, out=out)
        keys = ("steps", "metric", "median_error", "worst_error", "failed_seeds")
        errors.append({"recipe": name, "seeds": seeds, **{key: run.report[key] for key in keys}})
    return {**found, "rates": rates, "errors": errors}


def targets(result: Result) -> list[Target]:
    return []


def describe(result: Result) -> list[str]:
    keys = ("recipe", "seeds", "steps", "metric", "median_error", "worst_error")
    return [
        f"PhysFormer on {result['devices']} × {result['device']}. Steady training steps, scaled to the "
        "recipe's length; start-up, compilation and evaluation come on top.",
        table(
            ("Recipe", "`--seeds-per-vmap`", "Seeds an hour"),
            [(row["recipe"], row["seeds_per_vmap"], row["seeds_an_hour"]) for row in result["rates"]],
        ),
        "The errors of whole runs on the same device.",
        table(
            ("Recipe", "Seeds", "Steps", "Metric", "Median law", "Worst law"),
            [[row[key] for key in keys] for row in result["errors"]],
        ),
    ]
