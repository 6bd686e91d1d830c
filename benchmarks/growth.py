"""Time and memory at the usual size and at ten times that."""

import re
import tempfile
from pathlib import Path

import physjax
from benchmarks.functions import DRAW, LAW, many_draws
from benchmarks.processes import call, cold_training, seconds_each
from benchmarks.tables import Result, Target, table
from physjax.laws import BUILT_IN, load_law

TITLE = "Growth"
FACTOR = 10
NOISE = 1.1  # two timings of the same work differ by up to this much
QUICK = ("--recipe", "quick")


def measure(smoke: bool) -> Result:
    from physjax.training.recipes import get_recipe

    recipe = get_recipe("quick")
    names, seeds, steps, rows = (("spring",), 2, 25, 500) if smoke else (BUILT_IN, 100, recipe.steps, 10_000)
    assert steps is not None
    small = (*names, "--steps", str(steps)) if smoke else ()
    two_seeds = (*QUICK, "--seeds", "2")
    usual = cold_training(*small, *two_seeds)
    with tempfile.TemporaryDirectory() as folder:
        copies = [_copy(name, number, Path(folder)) for name in names for number in range(FACTOR)]
        more_laws = cold_training(*copies, "--steps", str(steps), *two_seeds)
    pairs = {
        "laws": (len(names), usual, more_laws),
        "training draws": (
            recipe.draws,
            usual,
            cold_training(*small, *two_seeds, "--draws", str(FACTOR * recipe.draws)),
        ),
        "steps": (steps, usual, cold_training(*small, *two_seeds, "--steps", str(FACTOR * steps))),
        "seeds": (seeds, *(cold_training(*small, *QUICK, "--seeds", str(n * seeds)) for n in (1, FACTOR))),
        **call(time_rows, rows),
    }
    return {
        "axes": {
            name: dict(zip(("size", "usual", "tenfold"), pair, strict=True)) for name, pair in pairs.items()
        }
    }


def _copy(name: str, number: int, folder: Path) -> str:
    path = folder / f"{name}_{number}.toml"
    path.write_text(
        re.sub(r"(?m)^name = .*", f'name = "{path.stem}"', load_law(name).source), encoding="utf-8"
    )
    return str(path)


def time_rows(rows: int) -> Result:
    from physjax.checker import check_trajectory

    with tempfile.TemporaryDirectory() as scratch:
        run = physjax.train(LAW, recipe="quick", seeds=2, out=Path(scratch) / "run")
    law, timings = load_law(LAW), {"rows of `simulate`": [], "rows of `predict`": [], "rows of `check`": []}  # type: ignore[var-annotated]
    for count in (rows, FACTOR * rows):
        given, truth = many_draws(count), physjax.simulate(law, DRAW, count)
        calls = (
            lambda: physjax.simulate(law, given),  # noqa: B023
            lambda: run.predict(law, given),  # noqa: B023
            lambda: check_trajectory(law, truth.grid, truth.values, DRAW),  # noqa: B023
        )
        for found, work in zip(timings.values(), calls, strict=True):
            if count == rows:
                work()
            found.append({"seconds": seconds_each(work, 0.5), "peak_gb": None})
    return {name: (rows, *pair) for name, pair in timings.items()}


def _ratio(axis: Result, key: str) -> float:
    return axis["tenfold"][key] / axis["usual"][key]


def targets(result: Result) -> list[Target]:
    axes = result["axes"]
    return [
        *(
            Target(f"Time for ten times the {name}", _ratio(axis, "seconds"), "at most", FACTOR * NOISE, "×")
            for name, axis in axes.items()
        ),
        Target("Memory for ten times the steps", _ratio(axes["steps"], "peak_gb"), "at most", NOISE, "×"),
        Target(
            f"Memory for {FACTOR * axes['seeds']['size']:,} quick seeds",
            axes["seeds"]["tenfold"]["peak_gb"],
            "at most",
            4,
            " GB",
        ),
    ]


def describe(result: Result) -> list[str]:
    return [
        "Training rows are whole cold processes of the quick recipe, with 2 seeds unless seeds are what "
        "grows. Start-up is in both times, so linear growth gives a ratio below 10. The added laws are "
        "renamed copies. The last three rows are warm Python calls. The targets allow a tenth for noise.",
        table(
            ("What grows", "1×", "s at 1×", "s at 10×", "Ratio", "Peak GB at 1×", "Peak GB at 10×"),
            [
                (
                    name,
                    axis["size"],
                    *(axis[size]["seconds"] for size in ("usual", "tenfold")),
                    _ratio(axis, "seconds"),
                    *(axis[size]["peak_gb"] for size in ("usual", "tenfold")),
                )
                for name, axis in result["axes"].items()
            ],
        ),
    ]
