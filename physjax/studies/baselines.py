"""How does the generalist stand against DeepONet, and against no network at all?"""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from physjax.simulation.datasets import Dataset
from physjax.studies import panels, paper, phrases
from physjax.studies.phrases import listed, number
from physjax.studies.statistics import contrast_tables, mean_of, per_seed, shared_seeds
from physjax.studies.verdicts import NEAR_FACTOR, REVERSED, Claim, judge_lower, judge_near, judge_parts
from physjax.training.baseline import interpolate
from physjax.training.metrics import draw_errors, shapes
from physjax.training.scaling import Scaling

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from physjax.studies.trainings import Trainings

TITLE = "Baselines"
DESIGN = (
    "Every method gets the generalist's training and test draws. The mean shape ignores the parameters; "
    "where an amplitude is needed, it takes a least-squares power law. RBF is SciPy's interpolator on the "
    "same rows. A network's time is its batch's wall time over the seeds in it, and includes solving, "
    "compiling and scoring. The size of a method with no network is the count of curve values that it "
    "keeps."
)
CAPTION = (
    f"Left: each seed's error; errors below {panels.FLOOR:g} are drawn there. Right: the median law against "
    "the time to fit one model."
)
PANEL_INCHES = (8.0, 3.0)
GENERALIST, PER_LAW = "generalist", "per-law DeepONet"
OTHER_MODELS = {PER_LAW: "deeponet", "pooled DeepONet": "pooled-deeponet"}


def measure(trainings: "Trainings") -> dict[str, Any]:
    generalist = trainings.real_and_control()[0]
    split = {key: getattr(trainings.recipe(), key) for key in ("draws", "calibration_draws", "test_draws")}
    runs = {GENERALIST: generalist} | {
        name: trainings.single(model, replace(trainings.recipe(model), **split), model=model)
        for name, model in OTHER_MODELS.items()
    }
    datasets, shape_only = list(generalist.datasets.values()), generalist.report["metric"] == "shape_error"
    stored = [each.train.values for each in datasets]
    return analyse(
        {name: run.report | {"seconds": trainings.seconds_a_seed(run)} for name, run in runs.items()},
        {
            "mean shape": _score(mean_shape, datasets, shape_only, sum(each[0].size for each in stored)),
            "RBF": _score(interpolate, datasets, shape_only, sum(each.size for each in stored)),
        },
    )


def mean_shape(dataset: Dataset, parameters: np.ndarray, shape_only: bool) -> np.ndarray:
    shape = shapes(dataset.train.values).mean(axis=0)
    if shape_only:
        return shape[None]
    scaling = Scaling.fit(dataset.law, dataset.train, paper=False)
    return shape * np.exp(scaling.log_amplitude(scaling.standardise(parameters)))[:, None]


def analyse(reports: Mapping[str, Mapping[str, Any]], plain: Mapping[str, Any]) -> dict[str, Any]:
    """`plain` has the methods with no network, each as one row of errors."""
    laws, seeds = list(reports[GENERALIST]["laws"]), shared_seeds(*reports.values())
    errors = {name: per_seed(report, laws, seeds) for name, report in reports.items()}
    networks = {
        name: {"size": report["weights"], "seconds": report["seconds"], "per_seed": errors[name].tolist()}
        for name, report in reports.items()
    }
    best_plain = np.min([each["per_seed"][0] for each in plain.values()], axis=0)

    def matched(table: np.ndarray) -> list[str]:
        # The network has to be better by its whole interval.
        highs = [(mean_of(column)["interval"] or [np.inf])[-1] for column in table.T]
        return [law for law, high, error in zip(laws, highs, best_plain, strict=True) if error <= high]

    return {
        "laws": laws,
        "seeds": seeds,
        "methods": {
            name: each | {"median": mean_of(np.median(each["per_seed"], axis=1))}
            for name, each in (networks | dict(plain)).items()
        },
        "against_generalist": {
            name: contrast_tables(laws, errors[name], errors[GENERALIST]) for name in OTHER_MODELS
        },
        "papers_test": [float(np.median(errors[name][: paper.FEW_SEEDS])) for name in (PER_LAW, GENERALIST)],
        "no_network_does_as_well": {name: matched(table) for name, table in errors.items()},
    }


def claims(result: Mapping[str, Any], recipe: str) -> Iterator[Claim]:
    contrasts = result["against_generalist"][PER_LAW]
    if recipe == "paper":
        for name, reported in ((GENERALIST, paper.GENERALIST_ERROR), (PER_LAW, paper.DEEPONET_ERROR)):
            ours = result["methods"][name]["median"]
            claim = f"The {name} reaches the reported median, within a factor of {NEAR_FACTOR}"
            yield Claim(
                claim, number(reported), phrases.with_interval(ours), judge_near(ours["value"], reported)
            )
    yield Claim(
        "Ten DeepONets have a lower median error than one generalist",
        phrases.papers_against(paper.DEEPONET_ERROR, paper.GENERALIST_ERROR),
        phrases.against(contrasts["overall"]),
        judge_lower(contrasts["overall"], paper.DEEPONET_ERROR / paper.GENERALIST_ERROR),
        f"{phrases.first_seeds(result)}: {phrases.papers_against(*result['papers_test'])}",
    )
    named = {law: contrasts["laws"][law] for law in paper.GENERALIST_WINS}
    yield Claim(
        f"The generalist beats DeepONet on {' and '.join(named)}",
        "wins on both",
        "DeepONet / generalist: "
        + "; ".join(f"{law} {phrases.with_interval(each['ratio'])}" for law, each in named.items()),
        judge_parts([judge_lower(each) == REVERSED for each in named.values()]),
    )


def findings(result: Mapping[str, Any]) -> Iterator[str]:
    laws, matched = result["laws"], result["no_network_does_as_well"]
    everywhere = [law for law in laws if all(law in each for each in matched.values())]
    yield (
        f"A baseline with no network does as well as the generalist or better on {len(matched[GENERALIST])} "
        f"of {len(laws)} laws, and as every network on {len(everywhere)}. The laws on which some network is "
        f"better: {listed(law for law in laws if law not in everywhere)}."
    )


def details(result: Mapping[str, Any], recipe: str) -> Iterator[str | phrases.Rows]:
    methods = result["methods"].values()
    ratios = {name: each["overall"]["ratio"] for name, each in result["against_generalist"].items()}
    means = np.transpose([np.mean(each["per_seed"], axis=0) for each in methods])
    yield [
        [phrases.METRICS[recipe].capitalize(), *result["methods"]],
        *([law, *map(number, row)] for law, row in zip(result["laws"], means, strict=True)),
        ["median over laws", *(phrases.with_interval(each["median"]) for each in methods)],
        [
            "over the generalist's",
            *(phrases.tested(ratios[n]) if n in ratios else "" for n in result["methods"]),
        ],
        ["size", *(f"{each['size']:,}" for each in methods)],
        ["seconds a model", *(number(each["seconds"], 2) for each in methods)],
    ]


def draw(axes: Sequence["Axes"], result: Mapping[str, Any], recipe: str) -> None:
    (errors, costs), methods = axes, result["methods"]
    panels.seed_dots(errors, result["laws"], {name: each["per_seed"] for name, each in methods.items()})
    errors.set_ylabel(f"held-out {phrases.METRICS[recipe]}")
    for each, colour, marker in zip(methods.values(), panels.COLOURS, panels.MARKERS, strict=True):
        if each["seconds"]:
            level = max(each["median"]["value"], panels.FLOOR)
            costs.plot(each["seconds"], level, marker, color=colour, markersize=7)
    costs.margins(x=0.1)
    costs.set(xscale="log", yscale="log", xlabel="seconds a model", ylabel="median over laws")
    costs.set_ylim(errors.get_ylim())
    costs.tick_params(axis="x", which="minor", labelbottom=False)


def _score(
    method: Callable[[Dataset, np.ndarray, bool], np.ndarray],
    datasets: Sequence[Dataset],
    shape_only: bool,
    size: int,
) -> dict[str, Any]:
    start = time.perf_counter()
    guesses = [method(each, each.test.parameters, shape_only) for each in datasets]
    seconds = time.perf_counter() - start
    truths = [shapes(each.test.values) if shape_only else each.test.values for each in datasets]
    errors = [float(draw_errors(guess, truth).mean()) for guess, truth in zip(guesses, truths, strict=True)]
    return {"size": size, "seconds": seconds, "per_seed": [errors]}
