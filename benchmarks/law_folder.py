"""Accuracy with default settings on a folder of law files, beside interpolation with no network."""

import argparse
import json
import math
import shlex
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.processes import PHYSJAX, call, timed
from benchmarks.tables import Result, Target, cell, show, table
from physjax.errors import InputError
from physjax.laws import Law, load_law
from physjax.provenance import provenance

MIX, SEEDS = 10, 8
BEYOND, OUTSIDE_DRAWS = 0.1, 256


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="of law files")
    parser.add_argument(
        "--only",
        nargs="+",
        metavar="END",
        help="only files whose names end so, before .toml; saved as laws_*_picked.json",
    )
    parser.add_argument(
        "--few",
        nargs="*",
        type=int,
        default=[16, 64],
        metavar="N",
        help="also train on so few draws (default: 16 64)",
    )


def run(arguments: argparse.Namespace, out: Path) -> None:
    folder = arguments.folder.resolve()
    files = pick_files(folder, arguments.only)
    if len({load_law(path).name for path in files}) < len(files):
        raise InputError(f"two law files in {folder} have the same `name`. Give each its own.")
    command = [
        "python",
        "-m",
        "benchmarks",
        "laws",
        folder.name,
        *(["--only", *arguments.only] if arguments.only else []),
    ]
    result = provenance(shlex.join([*command, "--few", *map(str, arguments.few)]))
    result |= {"folder": folder.name, "picked": bool(arguments.only), "smoke": arguments.smoke}
    result |= {"few": arguments.few, "seeds": 2 if arguments.smoke else SEEDS, "mixes": [], "laws": {}}
    options = ["--seeds", result["seeds"], *(["--steps", 25] if arguments.smoke else [])]
    mixes = math.ceil(len(files) / MIX)
    out.mkdir(parents=True, exist_ok=True)
    for index in range(mixes):
        print(f"Training mix {index + 1} of {mixes}", file=sys.stderr)
        mix = files[index * len(files) // mixes : (index + 1) * len(files) // mixes]
        timing, laws = _train_mix([*mix, *options], arguments.few)
        result["mixes"].append(timing)
        result["laws"] |= laws
        path = out / f"laws_{folder.name}{'_picked' if arguments.only else ''}.json"
        path.write_text(json.dumps(result, indent=1, allow_nan=False) + "\n")
    show(describe(result), targets(result))


def pick_files(folder: Path, endings: list[str] | None) -> list[Path]:
    files = sorted(folder.glob("*.toml"))
    for ending in endings or [""]:
        if not any(path.stem.endswith(ending) for path in files):
            raise InputError(
                f"{folder} has no law file that ends in {ending}.toml. Check the folder and --only."
            )
    return [path for path in files if path.stem.endswith(tuple(endings or [""]))]


def _train_mix(words: list[Any], few: list[int]) -> tuple[Result, Result]:
    with tempfile.TemporaryDirectory() as scratch:
        folder, cache = Path(scratch), Path(scratch) / "cache"
        process = timed([PHYSJAX, "train", *words, "--json", "--out", folder / "run"], cache)
        report, outside = json.loads(process.stdout), call(outside_errors, folder / "run", cache=cache)
        laws = {
            name: {key: law[key] for key in ("error", "interval", "baseline_error", "learnt")}
            | {"failed_draws": len(law["failed_draws"]), "outside": outside[name]}
            for name, law in report["laws"].items()
        }
        for draws in few:
            command = [PHYSJAX, "train", *words, "--draws", draws, "--json", "--out", folder / str(draws)]
            for name, law in json.loads(timed(command, cache).stdout)["laws"].items():
                laws[name][f"{draws} draws"] = {key: law[key] for key in ("error", "baseline_error")}
    timing = {"laws": list(laws), "seconds": process.seconds, "peak_gb": process.peak_gb}
    return timing | {key: report[key] for key in ("steps", "weights", "failed_seeds")}, laws


def outside_draws(law: Law, count: int) -> Any:
    """In each, one parameter lies past an end of its range, by up to BEYOND of the width on its own scale."""
    import numpy as np

    generator = np.random.default_rng(0)
    fractions = generator.random((count, len(law.parameters)))
    past = BEYOND * (1 - generator.random(count))
    which = generator.integers(len(law.parameters), size=count)
    fractions[np.arange(count), which] = np.where(generator.random(count) < 0.5, -past, 1 + past)
    return np.stack(
        [each.at(column) for each, column in zip(law.parameters, fractions.T, strict=True)], axis=1
    )


def outside_errors(folder: str) -> Result:
    import physjax
    from physjax.simulation import solve_draws
    from physjax.simulation.datasets import named
    from physjax.training.baseline import interpolate
    from physjax.training.metrics import draw_errors

    run = physjax.load_run(folder)
    laws = [law for law in run.laws.values() if law.parameters]
    tables = [outside_draws(law, OUTSIDE_DRAWS) for law in laws]
    errors = {name: {"draws": 0, "error": None, "baseline_error": None} for name in run.laws}
    for law, drawn, solved in zip(
        laws, tables, solve_draws(laws, tables, run.ensemble.blueprint.points), strict=True
    ):
        if solved.ok.any():
            guesses = {
                "error": run.predict(law, named(law, drawn[solved.ok])).per_seed,
                "baseline_error": interpolate(run.datasets[law.name], drawn[solved.ok]),
            }
            means = {
                key: float(draw_errors(each, solved.values[solved.ok]).mean())
                for key, each in guesses.items()
            }
            errors[law.name] = {"draws": int(solved.ok.sum())} | {  # type: ignore[assignment]
                key: mean if math.isfinite(mean) else None for key, mean in means.items()
            }
    return errors


def targets(result: Result) -> list[Target]:
    """They hold for one picked mix. A whole folder may have chaotic laws, which nothing can learn."""
    if not result["picked"] or len(result["mixes"]) > 1:
        return []
    errors, name = (
        [law["error"] for law in result["laws"].values()],
        f"{len(result['laws'])} laws of {result['folder']}",
    )
    return [
        Target(f"{name}: median law's error", statistics.median(errors), "at most", 0.003),
        Target(f"{name}: worst law's error", max(errors), "at most", 0.02),
        Target(f"{name}: {result['seeds']} seeds, cold", result["mixes"][0]["seconds"], "at most", 120, " s"),
    ]


def describe(result: Result) -> list[str]:
    cases = ["outside", *(f"{draws} draws" for draws in result["few"])]
    figures = {
        name: [
            part[key] for part in (law, *(law[case] for case in cases)) for key in ("error", "baseline_error")
        ]
        for name, law in result["laws"].items()
    }
    columns = [
        [value for value in column if value is not None] for column in zip(*figures.values(), strict=True)
    ]
    for name, summarise in (("**median**", statistics.median), ("**worst**", max)):
        figures[name] = [summarise(column) if column else None for column in columns]
    return [
        f"Held-out error of single seeds, the mean of {result['seeds']}, with default settings, in mixes of "
        f"at most {MIX} laws. Each mix as a cold process: "
        f"{', '.join(cell(mix['seconds']) for mix in result['mixes'])} s. RBF is SciPy's interpolation of "
        f"the same training draws. The outside column moves one parameter of each draw up to {BEYOND:.0%} "
        "of its range's width beyond an end.",
        table(
            ("Law", "Error", "RBF", *(title for case in cases for title in (case.capitalize(), "RBF"))),
            [(name, *values) for name, values in figures.items()],
        ),
    ]
