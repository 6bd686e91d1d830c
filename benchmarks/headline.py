"""physjax against PyTorch on the paper's recipe, and two cold commands against one PyTorch seed."""

import tempfile
from pathlib import Path

from benchmarks.processes import call, cold_training, seconds_of
from benchmarks.pytorch.timing import time_variants
from benchmarks.tables import Result, Target, table
from physjax.laws import BUILT_IN, load_law

TITLE = "Against PyTorch"
QUICK = ("--recipe", "quick", "--seeds", "100")
SMOKE = ("spring", "--recipe", "quick", "--seeds", "2", "--steps", "25")
STYLES = {
    "plain": "PyTorch, standard layers, eager, fused AdamW (the yardstick)",
    "by hand": "PyTorch, seeds batched by hand",
    "vmap": "PyTorch, `torch.func.vmap`",
    "compiled": "PyTorch, batched by hand, `torch.compile`",
}


def measure(smoke: bool) -> Result:
    batched = [*(("by hand", seeds, 3.0) for seeds in (8, 16, 32, 64)), ("vmap", 32, 3.0)]
    variants = (
        [("plain", 1, 0.2), ("by hand", 2, 0.2), ("vmap", 2, 0.2)]
        if smoke
        else [("plain", 1, 10.0), *batched]
    )
    return {
        "pytorch": call(time_variants, BUILT_IN, variants),
        "paper": call(further_seeds, *((1, 50) if smoke else (3, None))),
        "default": cold_training(*SMOKE) if smoke else cold_training(),
        "quick": cold_training(*(SMOKE if smoke else QUICK)),
    }


def further_seeds(groups: int, steps: int | None) -> Result:
    """Whole seeds through the loop of `physjax train`: first weights, batches and checkpoints included."""
    from benchmarks.throughput import prepare
    from physjax.training.checkpoints import Checkpoints
    from physjax.training.loop import Stepper, Task, fit
    from physjax.training.seed_axis import SeedAxis

    job, recipe = prepare([*map(load_law, BUILT_IN)], "physformer", "paper", steps)
    stepper = Stepper(job, SeedAxis.for_count(1024, recipe.seeds_per_vmap))
    seeds = range(groups * stepper.axis.group_size)
    with tempfile.TemporaryDirectory() as folder:
        store = Checkpoints(Path(folder))
        tasks = [Task(job.member(seed, recipe.hide_law, recipe.physics_weight), store) for seed in seeds]
        seconds = seconds_of(lambda: fit(stepper, tasks, progress=False))
    return {
        "seeds": len(seeds),
        "seeds_a_process": stepper.axis.group_size,
        "steps": job.steps,
        "weights": job.learner.network.size,
        "seconds_a_seed": seconds / len(seeds),
    }


def yardstick(result: Result) -> float:
    return next(row["seconds_a_seed"] for row in result["pytorch"] if row["style"] == "plain")


def targets(result: Result) -> list[Target]:
    paper, default, quick = result["paper"]["seconds_a_seed"], result["default"], result["quick"]
    best = min(row["seconds_a_seed"] for row in result["pytorch"]) / max(1, result.get("compile_gain", 1))
    rival = "the best PyTorch" + ("" if "compile_gain" in result else " without `torch.compile`")
    plain, hundred = "`physjax train`", f"{quick['seeds']} quick seeds"
    return [
        Target(
            "A further seed of the paper's recipe, against the yardstick",
            yardstick(result) / paper,
            "at least",
            15,
            "×",
        ),
        Target(f"The same, against {rival}", best / paper, "at least", 2, "×"),
        Target(f"{plain}, cold, in yardstick seeds", default["seconds"] / yardstick(result), "at most", 1),
        Target(f"{plain}: median law's error", default["median_error"], "at most", 0.0002),
        Target(f"{plain}: worst law's error", default["worst_error"], "at most", 0.0015),
        Target(f"{plain}: worst answer error", default["worst_answer_error"], "at most", 0.002),
        Target(f"{plain}: peak memory", default["peak_gb"], "at most", 2.5, " GB"),
        Target(f"{hundred}, cold, in yardstick seeds", quick["seconds"] / yardstick(result), "at most", 1),
        Target(f"{hundred}: median law's error", quick["median_error"], "at most", 0.0011),
        Target(f"{hundred}: worst law's error", quick["worst_error"], "at most", 0.01),
    ]


def describe(result: Result) -> list[str]:
    paper = result["paper"]
    rows = [
        (STYLES[row["style"]], row["seeds_a_process"], row["seconds_a_seed"]) for row in result["pytorch"]
    ]
    rows.append(("physjax, `--recipe paper`", paper["seeds_a_process"], paper["seconds_a_seed"]))
    keys = ("seeds", "steps", "seconds", "peak_gb", "median_error", "worst_error", "worst_law")
    commands = {"default": "`physjax train`", "quick": f"`physjax train {' '.join(QUICK)}`"}
    return [
        f"The paper's recipe: ten laws, {paper['weights']:,} weights, dropout, AdamW, clipping and a "
        f"physics loss. physjax trained {paper['seeds']} seeds for all {paper['steps']:,} steps, "
        "checkpoints included. PyTorch ran one single-thread process a core for some seconds of steady "
        "steps, over every law equally, scaled to 7,500 steps. Neither side counts imports, data, "
        "compilation or evaluation. Two differences favour PyTorch: its physics loss is a finite "
        "difference, cheaper than the checker's weak form, and its batched seeds share one order of laws.",
        table(
            ("Implementation", "Seeds at a time in a process", "s a seed", "Speed against the yardstick"),
            [(*row, yardstick(result) / row[-1]) for row in rows],
        ),
        "Whole processes with an empty cache: imports, data, compilation, training, evaluation and saving.",
        table(
            ("Command", "Seeds", "Steps", "s", "Peak GB", "Median error", "Worst error", "Worst law"),
            [(command, *(result[name][key] for key in keys)) for name, command in commands.items()],
        ),
    ]
