"""Does training on other laws help with a new one that has few draws?"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from physjax.studies import panels, paper, phrases
from physjax.studies.statistics import contrast, per_seed, shared_seeds
from physjax.studies.verdicts import EXACT, Claim, judge_lower

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from physjax.studies.trainings import Trainings

TITLE = "Few-shot"
NEW_LAW = "cantilever"
DESIGN = (
    f"A model is pretrained on the other five of the six laws ({paper.PRETRAINING_EPOCHS} epochs under the "
    f"paper's recipe, the usual length under the default). It then sees {paper.FEW_DRAWS} {NEW_LAW} draws "
    f"for {paper.FEW_EPOCHS} epochs. The other arm is the same model from scratch, on the same draws. This "
    "result is in the paper's code, not its text."
)
CAPTION = f"A line joins each seed's two arms. Errors below {panels.FLOOR:g} are drawn there."
PANEL_INCHES = (4.0, 4.0)
MEASURES = {"curve": "per_seed", "answer": "answer_error_per_seed"}


def measure(trainings: "Trainings") -> dict[str, Any]:
    recipe = trainings.recipe()
    earlier = trainings.single(
        "pretraining",
        replace(recipe, epochs=paper.PRETRAINING_EPOCHS) if recipe.epochs else recipe,
        [law for law in paper.SIX_LAWS if law != NEW_LAW],
    )
    width = earlier.ensemble.blueprint.width  # left open, it would follow from the smaller problem
    few = replace(recipe, draws=paper.FEW_DRAWS, epochs=paper.FEW_EPOCHS, steps=None, width=width)
    pretrained = trainings.single("pretrained", few, [NEW_LAW], start_from=earlier)
    scratch = trainings.single("scratch", few, [NEW_LAW])
    # A seed whose pretraining failed borrows another's weights, so it is not independent of that one.
    seeds = shared_seeds(earlier.report, pretrained.report, scratch.report)
    return analyse(pretrained.report, scratch.report, seeds)


def analyse(pretrained: Mapping[str, Any], scratch: Mapping[str, Any], seeds: list[int]) -> dict[str, Any]:
    result: dict[str, Any] = {"seeds": seeds, "rbf_error": scratch["laws"][NEW_LAW]["baseline_error"]}
    for name, key in MEASURES.items():
        first, second = (per_seed(report, [NEW_LAW], seeds, key)[:, 0] for report in (pretrained, scratch))
        result[name] = contrast(first, second) | {
            "papers_test": [float(np.median(each[: paper.FEW_SEEDS])) for each in (first, second)],
            "per_seed": {"pretrained": first.tolist(), "from scratch": second.tolist()},
        }
    return result


def claims(result: Mapping[str, Any], recipe: str) -> Iterator[Claim]:
    for name, (first, second) in paper.FEW_SHOT.items():
        each, exact = result[name], _is_exact(result[name])
        few = f"{phrases.first_seeds(result)}: {phrases.papers_against(*each['papers_test'])}"
        yield Claim(
            f"Pretraining lowers the {name} error on a new law",
            phrases.papers_against(first, second),
            f"below {EXACT:g} in both arms" if exact else phrases.against(each),
            judge_lower(each, first / second),
            "" if exact else few,
        )


def details(result: Mapping[str, Any], recipe: str) -> Iterator[str | phrases.Rows]:
    for name in MEASURES:
        each = result[name]
        if _is_exact(each):
            yield f"The {name} needs no network: the recipe's fitted power law is exact for the {NEW_LAW}."
        else:
            difference, size = (
                phrases.with_interval(each["difference"]),
                phrases.number(each["effect_size"], 2),
            )
            yield f"{name.capitalize()} error, pretrained − scratch: {difference}; Cohen's d {size}."
    yield (
        f"With no network, RBF interpolation of the same {paper.FEW_DRAWS} draws has a curve error of "
        f"{phrases.number(result['rbf_error'])}."
    )


def draw(axes: Sequence["Axes"], result: Mapping[str, Any], recipe: str) -> None:
    for panel, name in zip(axes, MEASURES, strict=True):
        arms = result[name]["per_seed"]
        errors = np.maximum(list(arms.values()), panels.FLOOR)
        panel.plot(errors, "o-", color=panels.BLUE, alpha=0.3, linewidth=0.8, markersize=3)
        panel.plot(np.median(errors, axis=1), "o-", color=panels.BLUE, linewidth=2, label="median of seeds")
        if recipe == "paper":
            panel.plot([-0.1, 1.1], paper.FEW_SHOT[name], label="paper", **panels.PAPER_MARK)
        panels.categories(panel, list(arms))
        label = phrases.METRICS[recipe] if name == "curve" else "relative error of the answer"
        panel.set(yscale="log", ylabel=label)
        if _is_exact(result[name]):
            panel.set_ylim(panels.FLOOR / 3, 1)
            panel.text(0.5, 0.5, "exact in both arms", ha="center", transform=panel.transAxes)


def _is_exact(arms: Mapping[str, Any]) -> bool:
    return max(arms["first"], arms["second"]) < EXACT
