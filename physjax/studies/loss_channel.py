"""Does the physics loss lower the residual, and does it lower the held-out error?"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from physjax.studies import panels, paper, phrases
from physjax.studies.statistics import contrast_tables, per_seed, shared_seeds
from physjax.studies.verdicts import Claim, judge_lower, judge_no_better

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from physjax.studies.trainings import Trainings

TITLE = "Loss channel (an analogue)"
DESIGN = (
    "The paper measured this on a two-dimensional heat field, so ours is an analogue, not a replication. "
    "The ten-law model is trained with and without the checker's residual in its loss, at weight "
    f"{paper.PHYSICS_WEIGHT}, from the same seeds. The residual and the error are both taken on held-out "
    "draws."
)
CAPTION = "Left: each seed's residual. Right: with the physics loss over without it, with 95% intervals."
PANEL_INCHES = (5.5, 5.5)
MEASURES = {"residual": "residual_per_seed", "error": "per_seed"}


def measure(trainings: "Trainings") -> dict[str, Any]:
    recipe, usual = trainings.recipe(), trainings.real_and_control()[0]
    # Trained apart from the usual arm, since every member of a batch pays for any member's residual.
    if recipe.physics_weight:
        return analyse(
            usual.report, trainings.single("no-physics", replace(recipe, physics_weight=0.0)).report
        )
    physical = trainings.single("physics", replace(recipe, physics_weight=paper.PHYSICS_WEIGHT))
    return analyse(physical.report, usual.report)


def analyse(with_loss: Mapping[str, Any], without: Mapping[str, Any]) -> dict[str, Any]:
    laws, seeds = list(with_loss["laws"]), np.array(shared_seeds(with_loss, without))
    result = {}
    for name, key in MEASURES.items():
        first, second = (per_seed(report, laws, seeds.tolist(), key) for report in (with_loss, without))
        defined = np.isfinite(first + second).all(axis=1)  # a wild curve can have no residual
        first, second = first[defined], second[defined]
        result[name] = contrast_tables(laws, first, second) | {
            "papers_test": [float(np.median(each[: paper.FEW_SEEDS])) for each in (first, second)],
            "seeds": seeds[defined].tolist(),
            "per_seed": {"with the physics loss": first.tolist(), "without": second.tolist()},
        }
    return result


def claims(result: Mapping[str, Any], recipe: str) -> Iterator[Claim]:
    def few_seeds(each: Mapping[str, Any]) -> str:
        return f"{phrases.first_seeds(each)}: {phrases.papers_against(*each['papers_test'])}"

    residual, error, (least, most) = result["residual"], result["error"], paper.RESIDUAL_FACTORS
    yield Claim(
        "The physics loss lowers the residual (analogue)",
        f"{least}–{most}× lower; ratio {1 / most:.2f} to {1 / least:.2f}",
        phrases.against(residual["overall"]),
        judge_lower(residual["overall"], 1 / least),
        few_seeds(residual),
    )
    yield Claim(
        "The physics loss leaves the held-out error no better (analogue)",
        "no better",
        phrases.against(error["overall"]),
        judge_no_better(error["overall"]),
        few_seeds(error),
    )


def details(result: Mapping[str, Any], recipe: str) -> Iterator[str | phrases.Rows]:
    yield phrases.ratio_rows(result["residual"], "With", "Without", "Residual")
    yield phrases.ratio_rows(result["error"], "With", "Without", phrases.METRICS[recipe].capitalize())


def draw(axes: Sequence["Axes"], result: Mapping[str, Any], recipe: str) -> None:
    residuals, ratios = axes
    panels.seed_dots(residuals, list(result["residual"]["laws"]), result["residual"]["per_seed"])
    residuals.set_ylabel("held-out residual")
    series = {"residual": result["residual"], phrases.METRICS[recipe]: result["error"]}
    overall = panels.ratio_forest(ratios, series)
    reported = 1 / np.mean(paper.RESIDUAL_FACTORS)
    ratios.plot(overall - 0.15, reported, label="paper's residual", **panels.PAPER_MARK)
    ratios.set_ylabel("with / without")
