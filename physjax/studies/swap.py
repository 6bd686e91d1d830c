"""Does the prediction follow the law that the model is told, when nothing else changes?"""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from jaxtyping import Float

from physjax.simulation import simulate
from physjax.simulation.datasets import named
from physjax.studies import panels, paper, phrases
from physjax.studies.statistics import contrast, mean_of, pooled_wilcoxon, shared_seeds
from physjax.studies.verdicts import Claim, is_positive, judge_parts
from physjax.training.metrics import draw_errors, shapes
from physjax.training.scaling import peaks

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from physjax.studies.trainings import Trainings
    from physjax.training import Run

TITLE = "Swap"
DESIGN = (
    "Beam and cantilever have the same quantity tokens and ranges. The six-law models get one's held-out "
    "parameters and are told the other law. The index is (error to the source − error to the target) / "
    "their sum: 1 if the prediction lands on the target, −1 if it stays. Both errors are between "
    "peak-scaled shapes, since neither recipe's network carries these two laws' amplitudes."
)
CAPTION = "Left and middle: mean shapes over seeds and draws. Right: each seed's mean index."
PANEL_INCHES = (4.2, 4.2, 3.0)
DIRECTIONS = {"beam": "cantilever", "cantilever": "beam"}

type Truth = Float[np.ndarray, "draws points outputs"]
type Guesses = Float[np.ndarray, "seeds draws points outputs"]


def measure(trainings: "Trainings") -> dict[str, Any]:
    real, control = trainings.real_and_control(paper.SIX_LAWS)
    seeds = shared_seeds(real.report, control.report)
    result = {}
    for source, target in DIRECTIONS.items():
        test = real.datasets[source].test
        wanted = simulate(real.laws[target], named(real.laws[source], test.parameters)).values
        peak = 1.0 if real.report["metric"] == "shape_error" else peaks(test.values)[:, None]
        guesses = [
            _predict(run, seeds, source, test.parameters, told) / peak
            for run in (real, control)
            for told in (None, target)
        ]
        result[source] = {"seeds": seeds} | analyse(shapes(test.values), shapes(wanted), *guesses)
    return result


def analyse(
    source: Truth,
    target: Truth,
    native: Guesses,
    swapped: Guesses,
    control: Guesses,
    control_swapped: Guesses,
) -> dict[str, Any]:
    def index(guesses: Guesses) -> Float[np.ndarray, "seeds draws"]:
        to_source, to_target = draw_errors(guesses, source), draw_errors(guesses, target)
        return (to_source - to_target) / (to_source + to_target)

    ours, controls = index(swapped), index(control_swapped)
    few = np.s_[: paper.FEW_SEEDS, : paper.SWAP_DRAWS]
    excess = contrast(ours.mean(axis=1), controls.mean(axis=1))
    curves = {"source": source, "target": target, "native": native, "swapped": swapped, "control": control}
    return {
        "index": mean_of(ours.mean(axis=1)),
        "native_index": mean_of(index(native).mean(axis=1)),
        "control_index": mean_of(controls.mean(axis=1)),
        "excess_over_control": excess["difference"],
        "effect_size": excess["effect_size"],
        "real_change": float(np.abs(swapped - native).max()),
        "control_change": float(np.abs(control_swapped - control).max()),
        "papers_test": pooled_wilcoxon(ours[few], controls[few]),
        "per_seed": {"real": ours.mean(axis=1).tolist(), "control": controls.mean(axis=1).tolist()},
        "mean_shapes": {
            name: each[..., 0].reshape(-1, source.shape[1]).mean(axis=0).tolist()
            for name, each in curves.items()
        },
    }


def claims(result: Mapping[str, Any], recipe: str) -> Iterator[Claim]:
    yield Claim(
        "Told the other law, the prediction moves to it",
        "steers, p < 0.0001",
        "; ".join(f"{source}: index {phrases.tested(each['index'])}" for source, each in result.items()),
        judge_parts(
            [is_positive(e["index"]) and is_positive(e["excess_over_control"]) for e in result.values()]
        ),
        f"beam, {phrases.wilcoxon(result['beam']['papers_test'])}",
    )
    change = max(each["control_change"] for each in result.values())
    yield Claim(
        "The control does not move",
        "no change at all",
        f"largest change {phrases.number(change)}",
        judge_parts([change == 0]),
    )


def details(result: Mapping[str, Any], recipe: str) -> Iterator[str | phrases.Rows]:
    keys = ("native_index", "index", "control_index", "excess_over_control")
    yield [
        ["Swap", "Index before", "Index after", "Control's index", "After − control", "Cohen's d"],
        *(
            [
                f"{source} told {DIRECTIONS[source]}",
                *(phrases.with_interval(each[key]) for key in keys),
                phrases.number(each["effect_size"], 2),
            ]
            for source, each in result.items()
        ),
    ]


def draw(axes: Sequence["Axes"], result: Mapping[str, Any], recipe: str) -> None:
    for panel, (source, each) in zip(axes, result.items(), strict=False):
        target = DIRECTIONS[source]
        lines = {
            "source": (f"true {source}", "#BBBBBB", "-", 4),
            "target": (f"true {target}", panels.SKY, "-", 4),
            "native": (f"told {source}", "black", "--", 1.2),
            "swapped": (f"told {target}", panels.BLUE, "-", 1.4),
            "control": ("control", panels.ORANGE, ":", 1.8),
        }
        for key, (label, colour, style, width) in lines.items():
            shape = each["mean_shapes"][key]
            panel.plot(np.linspace(0, 1, len(shape)), shape, style, color=colour, lw=width, label=label)
        panel.set(xlabel=f"x / L, with the {source}'s parameters", ylabel="deflection / peak")
    arms = {
        arm: np.transpose([each["per_seed"][arm] for each in result.values()]) for arm in ("real", "control")
    }
    panels.seed_dots(axes[2], [f"{source},\nswapped" for source in result], arms, log=False)
    axes[2].axhline(0, color="black", linewidth=0.8)
    axes[2].set(ylabel="steering index", ylim=(-1.05, 1.05))


def _predict(
    run: "Run",
    seeds: Sequence[int],
    law: str,
    parameters: Float[np.ndarray, "draws parameters"],
    told: str | None,
) -> Guesses:
    by_seed = dict(zip(run.seeds, run.ensemble.each_seed(law, parameters, told), strict=True))
    return np.stack([by_seed[seed][0] for seed in seeds])
