"""The checker's speed: its commands as whole processes, and its functions on batches. Use an idle machine."""

import functools
import os
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np
import polars as pl

from physjax.checker import check_trajectories, residual
from physjax.laws import BUILT_IN, load_law

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from closed_forms import exact

DRAWS = 1000


def time_command(label: str, *words: str | Path) -> None:
    start = time.perf_counter()
    process = subprocess.Popen([Path(sys.executable).with_name("physjax"), *words], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{label}: the verdict was not consistent")
    wall, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    print(f"{label}: {wall:.2f} s ({cpu:.2f} s of CPU), {usage.ru_maxrss / 1024:.0f} MB")


def time_commands(path: Path) -> None:
    path.write_text('{"energy_in_kj": "0.12 MJ", "energy_out_kj": 90, "stored_energy_change_kj": 30}')
    time_command("check-energy", "check-energy", path)
    random = np.random.default_rng(0)
    for label, times in {
        "check, 50 rows": np.linspace(0, 6, 50),
        "check, a million rows over 2 periods": np.linspace(0, 6, 10**6),
        "check, a million uneven rows over 30,000 periods": np.cumsum(random.uniform(0.09, 0.11, 10**6)),
    }.items():
        position = 50 * np.cos(2 * times) + 0.1 * random.normal(size=len(times))
        pl.DataFrame({"t (ms)": 1000 * times, "x (cm)": position, "x'": -np.sin(2 * times)}).write_csv(path)
        time_command(label, "check", "spring", path, "--set", "k=4", "--set", "m=1")


def time_functions() -> None:
    random = np.random.default_rng(0)
    for name in BUILT_IN:
        law = load_law(name)
        parameters = {parameter.name: parameter.at(random.random(DRAWS)) for parameter in law.parameters}
        grid, values, _ = exact(name, parameters)
        calls = (
            functools.partial(each, law, grid, values, parameters) for each in (residual, check_trajectories)
        )
        first, second = (1e6 * min(timeit.repeat(call, number=1, repeat=3)) / DRAWS for call in calls)
        print(f"{name}: residual {first:.1f} µs, verdict {second:.0f} µs a trajectory")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        time_commands(Path(folder) / "input")
    time_functions()
