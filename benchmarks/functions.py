"""The Python interface, timed inside one new process."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import physjax
from benchmarks.processes import seconds_of
from benchmarks.tables import Result

LAW = "damped"
DRAW = {"k": 20.0, "m": 1.0, "A": 0.5, "c": 0.3}
BALANCE = {"energy_in_kj": 120.0, "energy_out_kj": 90.0, "stored_energy_change_kj": 30.0}


def many_draws(count: int) -> dict[str, Any]:
    import numpy as np

    from physjax.simulation import draw_parameters

    law = physjax.load_law(LAW)
    table = draw_parameters(law, count, np.random.default_rng(0))
    return {each.name: column for each, column in zip(law.parameters, table.T, strict=True)}


def time_functions(runs: list[str], scratch: str, draws: int, points: int, steps: int | None) -> list[Result]:
    rows = []

    def record(name: str, size: str, work: Callable[[], Any]) -> Any:
        results = []
        rows.append({"name": name, "size": size, "first": seconds_of(lambda: results.append(work()))})
        rows[-1]["again"] = seconds_of(work)
        return results[0]

    law = record("load_law", "one law", lambda: physjax.load_law(LAW))
    from physjax import checker

    record("check_energy", "one balance", lambda: checker.check_energy(BALANCE))
    sizes = {"one draw": DRAW, f"{draws:,} draws": many_draws(draws)}
    for size, given in sizes.items():
        truth = record("simulate", size, lambda given=given: physjax.simulate(law, given))  # type: ignore[misc]
        if given is not DRAW:
            record(
                "residual", size, functools.partial(checker.residual, law, truth.grid, truth.values, given)
            )
    for count in (50, points):
        truth = physjax.simulate(law, DRAW, count)
        check = functools.partial(checker.check_trajectory, law, truth.grid, truth.values, DRAW)
        record("check_trajectory", f"{count:,} points", check)
    run = record("load_run", "the large run above", lambda: physjax.load_run(runs[0]))
    surrogate = run.surrogate(law, seed=0)
    for size, given in sizes.items():
        record("Run.predict", size, functools.partial(run.predict, law, given))
        record("Run.surrogate", size, lambda given=given: surrogate(given).values.block_until_ready())  # type: ignore[misc]
    record("compare", "two such runs", lambda: physjax.compare(*runs))
    folders = (Path(scratch) / name for name in ("first", "again"))
    record(
        "train",
        "one law, 2 quick seeds",
        lambda: physjax.train(law, recipe="quick", seeds=2, steps=steps, out=next(folders), progress=False),
    )
    return rows


def write_inputs(folder: str, draws: list[int], points: list[int]) -> None:
    """Tables for `predict` and trajectories for `check`."""
    import polars

    for count in draws:
        polars.DataFrame(many_draws(count)).write_csv(Path(folder) / f"draws-{count}.csv")
    for count in points:
        truth = physjax.simulate(LAW, DRAW, count)
        polars.DataFrame({"t": truth.grid, "x": truth.values[:, 0]}).write_csv(
            Path(folder) / f"points-{count}.csv"
        )
