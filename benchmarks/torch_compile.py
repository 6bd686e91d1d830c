"""What `torch.compile` adds to the hand-batched PyTorch. A part of its own, since compiling is slow."""

from benchmarks.headline import STYLES
from benchmarks.processes import call
from benchmarks.pytorch.timing import time_variants
from benchmarks.tables import Result, Target, cell, table
from physjax.laws import BUILT_IN, load_law

TITLE = "PyTorch with `torch.compile`"
TOKENS = 3  # each count is another compilation, and this one is nearest to the ten laws' mean


def measure(smoke: bool) -> Result:
    laws = [name for name in BUILT_IN if len(load_law(name).parameters) == TOKENS]
    seeds, window = (2, 0.2) if smoke else (32, 4.0)
    return {
        "laws": laws,
        "pytorch": call(time_variants, laws, [(style, seeds, window) for style in ("compiled", "by hand")]),
    }


def gain(result: Result) -> float:
    compiled, eager = result["pytorch"]
    return eager["seconds_a_seed"] / compiled["seconds_a_seed"]


def targets(result: Result) -> list[Target]:
    return []


def describe(result: Result) -> list[str]:
    keys = ("seeds_a_process", "first_pass_seconds", "seconds_a_seed")
    return [
        f"On the laws with {TOKENS} parameters ({', '.join(result['laws'])}), which share one compiled "
        f"graph. The compiled model runs at {cell(gain(result))} times the eager speed. The target for the "
        "best PyTorch credits any such gain to the fastest eager variant on all ten laws, and does not "
        "charge for compiling.",
        table(
            ("Implementation", "Seeds at a time in a process", "First pass, s", "s a seed"),
            [(STYLES[row["style"]], *(row[key] for key in keys)) for row in result["pytorch"]],
        ),
    ]
