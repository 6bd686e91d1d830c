"""Does telling the model which law it has lower its error?"""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from physjax.laws import BUILT_IN
from physjax.studies import panels, paper, phrases
from physjax.studies.statistics import contrast_tables, per_seed, pooled_wilcoxon, shared_seeds
from physjax.studies.verdicts import Claim, judge_lower

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from physjax.studies.trainings import Trainings

TITLE = "Input channel"
DESIGN = (
    "The real arm is told its law. The control is the same model with the same seeds, but every law reads "
    "alike to it: an all-ones signature under the paper's recipe, hidden equation tokens under the default."
)
CAPTION = "Left: each seed's error, with ten laws. Right: real over control, with 95% intervals."
PANEL_INCHES = (5.5, 5.5)
LAW_SETS = {"six": paper.SIX_LAWS, "ten": BUILT_IN}


def measure(trainings: "Trainings") -> dict[str, Any]:
    return {
        name: analyse(*(run.report for run in trainings.real_and_control(laws)))
        for name, laws in LAW_SETS.items()
    }


def analyse(real: Mapping[str, Any], control: Mapping[str, Any]) -> dict[str, Any]:
    laws, seeds = list(real["laws"]), shared_seeds(real, control)
    first, second = (per_seed(report, laws, seeds) for report in (real, control))
    few = slice(paper.INPUT_CHANNEL_SEEDS)
    return contrast_tables(laws, first, second) | {
        "papers_test": pooled_wilcoxon(first[few], second[few]),
        "seeds": seeds,
        "per_seed": {"real": first.tolist(), "control": second.tolist()},
    }


def claims(result: Mapping[str, Any], recipe: str) -> Iterator[Claim]:
    reported = f"{phrases.papers_against(paper.REAL_ERROR, paper.CONTROL_ERROR)}, p = {paper.INPUT_CHANNEL_P}"
    for name, each in result.items():
        yield Claim(
            f"Being told the law lowers the median error, on {name} laws",
            reported if name == "six" else "not reported; held to the ratio on six",
            phrases.against(each["overall"]),
            judge_lower(each["overall"], paper.REAL_ERROR / paper.CONTROL_ERROR),
            phrases.wilcoxon(each["papers_test"]),
        )


def details(result: Mapping[str, Any], recipe: str) -> Iterator[str | phrases.Rows]:
    for name, each in result.items():
        yield phrases.ratio_rows(each, "Real", "Control", f"{name.capitalize()} laws")


def draw(axes: Sequence["Axes"], result: Mapping[str, Any], recipe: str) -> None:
    errors, ratios = axes
    panels.seed_dots(errors, list(result["ten"]["laws"]), result["ten"]["per_seed"])
    errors.set_ylabel(f"held-out {phrases.METRICS[recipe]}")
    overall = panels.ratio_forest(ratios, {f"{name} laws": each for name, each in result.items()})
    ratios.plot(overall - 0.38, paper.REAL_ERROR / paper.CONTROL_ERROR, label="paper", **panels.PAPER_MARK)
    ratios.set_ylabel("real / control")
