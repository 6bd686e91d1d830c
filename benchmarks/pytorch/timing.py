"""PyTorch at its best throughput: one single-thread process a core, all timed at the same moment."""

import multiprocessing
import os
from collections.abc import Sequence
from concurrent.futures import FIRST_EXCEPTION, ProcessPoolExecutor, wait
from threading import Barrier
from typing import Any

from benchmarks.processes import seconds_each, seconds_of
from physjax.laws import load_law
from physjax.runtime import usable_cores

type Variant = tuple[
    Any, int, float
]  # "plain" or a style of fast.py; seeds a process; seconds to time it for


def time_variants(laws: Sequence[str], variants: Sequence[Variant]) -> list[dict[str, Any]]:
    from benchmarks.pytorch.task import STEPS, solved_rows

    rows = [
        (name, *arrays) for name, (_, *arrays) in zip(laws, solved_rows([*map(load_law, laws)]), strict=True)
    ]
    cores, context = usable_cores(), multiprocessing.get_context("spawn")
    os.environ |= {"OMP_NUM_THREADS": "1", "TORCHINDUCTOR_COMPILE_THREADS": "1"}
    # Otherwise glibc hands large temporaries back to the kernel, and each step pays to fault them in again.
    os.environ |= {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**31)}
    with context.Manager() as manager, ProcessPoolExecutor(cores, context) as pool:
        barrier = manager.Barrier(cores)
        futures = [pool.submit(_on_one_core, rows, variants, barrier) for _ in range(cores)]
        done, _ = wait(futures, return_when=FIRST_EXCEPTION)
        barrier.abort()  # if one failed, the others would wait for ever
        each_core = [future.result() for future in done]
    return [
        {
            "style": style,
            "seeds_a_process": seeds,
            "processes": cores,
            "seconds_timed": window,
            "first_pass_seconds": max(first for first, _ in timings),
            "seconds_a_seed": STEPS / sum(seeds / step for _, step in timings),
        }
        for (style, seeds, window), *timings in zip(variants, *each_core, strict=True)
    ]


def _on_one_core(
    rows: Sequence[Any], variants: Sequence[Variant], barrier: Barrier
) -> list[tuple[float, float]]:
    """For each variant, the time of its first pass over the laws, and then of a steady step."""
    import torch

    from benchmarks.pytorch.fast import Batched
    from benchmarks.pytorch.plain import PhysFormer, Plain
    from benchmarks.pytorch.task import BATCH, DRAWS, Task

    torch.manual_seed(0)
    torch.set_flush_denormal(True)  # as XLA does
    tasks = [Task.of(load_law(name), *arrays) for name, *arrays in rows]

    def time_one(style: Any, seeds: int, window: float) -> tuple[float, float]:
        trainer = Plain() if style == "plain" else Batched([PhysFormer() for _ in range(seeds)], style)

        def one_pass() -> None:
            for task in tasks:
                loss = trainer.step(task, torch.rand(seeds, DRAWS).argsort()[:, :BATCH])
            if not loss.isfinite().all():
                raise FloatingPointError(f"{style} diverged, so its time means nothing")

        first = seconds_of(one_pass)
        one_pass()
        barrier.wait()
        return first, seconds_each(one_pass, window) / len(tasks)

    return [time_one(*variant) for variant in variants]
