"""Whole processes, timed from outside.

Linux starts a child's peak memory at its parent's, so the parent leaves all heavy imports to `call`.
"""

import functools
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

PHYSJAX = Path(sys.executable).with_name("physjax")
GIGABYTES_A_RUSAGE_UNIT = 1e-9 if sys.platform == "darwin" else 1024e-9


class ProcessFailedError(Exception):
    pass


class Timed(NamedTuple):
    started: float  # by time.time(), which a child can read too
    seconds: float
    peak_gb: float
    stdout: str


def timed(command: Sequence[object], cache: Path | None = None) -> Timed:
    """Without `cache` the process is cold: it gets an empty cache folder of its own."""
    usual_cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    with (
        tempfile.TemporaryDirectory() as empty,
        tempfile.TemporaryFile("w+") as stdout,
        tempfile.TemporaryFile("w+") as stderr,
    ):
        # Cold means nothing compiled. It does not mean downloading a model again.
        environment = {"HF_HOME": str(usual_cache / "huggingface"), **os.environ}
        environment["XDG_CACHE_HOME"] = str(cache or empty)
        environment["TORCHINDUCTOR_CACHE_DIR"] = str(Path(cache or empty) / "inductor")
        environment.pop("JAX_COMPILATION_CACHE_DIR", None)
        words = [str(word) for word in command]
        started, clock = time.time(), time.perf_counter()
        with subprocess.Popen(
            words, stdout=stdout, stderr=stderr, env=environment, cwd=Path(__file__).parents[1]
        ) as process:
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        seconds = time.perf_counter() - clock
        stdout.seek(0)
        stderr.seek(0)
        if process.returncode not in (0, 1, 3) or "Traceback" in stderr.read():  # 1, 3: verdicts
            stderr.seek(0)
            complaint = stderr.read()[-3000:]
            raise ProcessFailedError(f"{' '.join(words)} exited with {process.returncode}:\n{complaint}")
        return Timed(started, seconds, usage.ru_maxrss * GIGABYTES_A_RUSAGE_UNIT, stdout.read())


def calling(function: Callable[..., Any], *arguments: Any) -> list[str]:
    """The command that runs a function in a new process. Arguments and result travel as JSON."""
    target = [function.__module__, function.__name__, json.dumps(arguments, default=str)]
    return [sys.executable, "-m", "benchmarks.processes", *target]


def result_of(process: Timed) -> Any:
    return json.loads(process.stdout.splitlines()[-1])


def call(function: Callable[..., Any], *arguments: Any, cache: Path | None = None) -> Any:
    return result_of(timed(calling(function, *arguments), cache))


@functools.cache  # two parts that need the same run share it
def cold_training(*options: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as scratch:
        process = timed([PHYSJAX, "train", *options, "--json", "--out", Path(scratch) / "run"])
    report = json.loads(process.stdout)
    answer_errors = [
        law["answer_error"] for law in report["laws"].values() if law["answer_error"] is not None
    ]
    return {
        "seconds": process.seconds,
        "peak_gb": process.peak_gb,
        "seeds": len(report["seeds"]),
        "laws": len(report["laws"]),
        "worst_answer_error": max(answer_errors, default=None),
        **{key: report[key] for key in ("failed_seeds", "steps", "median_error", "worst_law", "worst_error")},
    }


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def seconds_each(work: Callable[[], object], window: float) -> float:
    """The mean time of one call, over as many as fill `window` seconds."""
    start, calls = time.perf_counter(), 0
    while not calls or time.perf_counter() - start < window:
        work()
        calls += 1
    return (time.perf_counter() - start) / calls


if __name__ == "__main__":
    module, name, encoded = sys.argv[1:]
    print(json.dumps(getattr(import_module(module), name)(*json.loads(encoded))))
