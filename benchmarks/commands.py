"""Every public command and function: cold and warm, small and large."""

import json
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from benchmarks.functions import BALANCE, DRAW, LAW, time_functions, write_inputs
from benchmarks.processes import PHYSJAX, ProcessFailedError, Timed, call, calling, result_of, timed
from benchmarks.tables import Result, Target, table

TITLE = "Commands and functions"
SETTINGS = [word for name, value in DRAW.items() for word in ("--set", f"{name}={value}")]
TEXT = "The boiler takes in {} kJ of heat, gives off 90 kJ and stores 30 kJ."
FIRST_STEP = "to the first step"
WARM_BOUNDS = {
    ("--help", ""): 0.3,
    ("laws", ""): 0.3,
    ("simulate", "one draw"): 2,
    ("predict", "one draw"): 2,
    ("train", FIRST_STEP): 5,
}


def measure(smoke: bool) -> Result:
    draws, points, texts = (100, 1000, 2) if smoke else (10_000, 100_000, 20)
    short, large_run = (["--steps", "25"], [LAW, "--steps", "25"]) if smoke else ([], ["--steps", "200"])
    rows: list[Result] = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)

        def record(name: str, size: str, *words: object, program: Any = None) -> list[Timed]:
            """Twice with one cache, which starts empty. "{}" in a word becomes "cold" or "warm"."""
            print(f"  {name} {size}", file=sys.stderr)
            cache, pair = folder / f"cache-{len(rows)}", []
            rows.append({"name": name, "size": size})
            try:
                for state in ("cold", "warm"):
                    command = [name, *(str(word).replace("{}", state) for word in words)]
                    pair.append(timed(calling(program, command) if program else [PHYSJAX, *command], cache))
                    rows[-1] |= {state: pair[-1].seconds, "peak_gb": max(each.peak_gb for each in pair)}
            except ProcessFailedError as error:
                print(error, file=sys.stderr)
                rows[-1]["failed"] = True
            return pair

        call(write_inputs, folder, [draws], [50, points])
        (folder / "balance.json").write_text(json.dumps(BALANCE))
        (folder / "balances.json").write_text(json.dumps([BALANCE] * draws))
        lines = (json.dumps({"id": number, "text": TEXT.format(110 + number)}) for number in range(texts))
        (folder / "texts.jsonl").write_text("\n".join(lines))
        runs, out = [folder / "large-cold", folder / "large-warm"], ("--out", folder / "out.csv")

        record("--help", "")
        record("laws", "")
        record("simulate", "one draw", LAW, *SETTINGS)
        record("simulate", f"{points:,} points, to CSV", LAW, *SETTINGS, "--points", points, *out)
        small_run = (LAW, "--recipe", "quick", "--seeds", 2, *short)
        record("train", "one law, 2 quick seeds", *small_run, "--out", folder / "small-{}")
        size = f"large: `{' '.join(large_run)}`"
        if (
            len(
                pair := record(
                    "train", size, *large_run, "--out", folder / "large-{}", program=noting_first_step
                )
            )
            == 2
        ):
            cold, warm = (result_of(each) - each.started for each in pair)
            rows.append({"name": "train", "size": FIRST_STEP, "cold": cold, "warm": warm})
        record("predict", "one draw", runs[0], LAW, *SETTINGS)
        record(
            "predict",
            f"{draws:,} draws, to CSV",
            runs[0],
            LAW,
            "--table",
            folder / f"draws-{draws}.csv",
            *out,
        )
        record("compare", "two large runs", *runs)
        for count in (50, points):
            record("check", f"{count:,} rows", LAW, folder / f"points-{count}.csv", *SETTINGS)
        record("check-energy", "one balance", folder / "balance.json")
        record("check-energy", f"{draws:,} balances", folder / "balances.json")
        record("extract", "one text", TEXT.format(120))
        record("extract", f"{texts} texts", "--file", folder / "texts.jsonl")
        try:
            functions = call(time_functions, runs, folder, draws, points, 25 if smoke else None)
        except ProcessFailedError as error:
            print(error, file=sys.stderr)
            functions = [{"name": "all", "size": "**failed**", "first": None, "again": None}]
    return {"commands": rows, "functions": functions}


def noting_first_step(words: list[str]) -> float:
    """Run the command, and return when its first call of compiled steps had finished."""
    from physjax.cli import main

    times = []

    # A monitoring event, since patching the loop would import it earlier than the command does.
    def on_return(code: Any, offset: int, state: Any) -> Any:
        if code.co_qualname == "Stepper.advance":
            state.losses.block_until_ready()
            times.append(time.time())
        return sys.monitoring.DISABLE

    tool, event = sys.monitoring.PROFILER_ID, sys.monitoring.events.PY_RETURN
    sys.monitoring.use_tool_id(tool, "benchmarks")
    sys.monitoring.register_callback(tool, event, on_return)
    sys.monitoring.set_events(tool, event)
    if status := main(words):
        sys.exit(status)
    return times[0]


def targets(result: Result) -> list[Target]:
    return [
        Target(
            ", ".join(filter(None, (f"`physjax {row['name']}`", row["size"], "warm"))),
            row.get("warm"),
            "at most",
            bound,
            " s",
        )
        for row in result["commands"]
        if (bound := WARM_BOUNDS.get((row["name"], row["size"])))
    ]


def describe(result: Result) -> list[str]:
    return [
        "Each command is a whole process, run once with an empty cache and then again. The time to the "
        "first step is the large run's, up to the end of its first call of compiled steps. `study` and "
        "`extractor` are long jobs, and are not timed here.",
        table(
            ("Command", "Size", "Cold, s", "Warm, s", "Peak GB"),
            [
                (
                    f"`physjax {row['name']}`",
                    row["size"] + (" **failed**" if row.get("failed") else ""),
                    *map(row.get, ("cold", "warm", "peak_gb")),
                )
                for row in result["commands"]
            ],
        ),
        "The functions run in this order in one process with an empty cache. A first call pays for "
        "whatever imports and compilation the calls above it have not.",
        table(
            ("Function", "Size", "First call, s", "Second call, s"),
            [(f"`{row['name']}`", row["size"], row["first"], row["again"]) for row in result["functions"]],
        ),
    ]
