"""Does the benefit of being told the law grow with its ambiguity? See results/pre_registration.json."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import stats

from physjax.laws import load_law
from physjax.studies import panels, paper, phrases
from physjax.studies.phrases import number
from physjax.studies.ranks import Scores, exact_p, leave_one_out, spearman
from physjax.studies.statistics import ALPHA, Table, contrast, mean_of, per_seed, shared_seeds
from physjax.studies.verdicts import FAILS, HOLDS, Claim, judge_lower, judge_parts

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from physjax.studies.trainings import Trainings

TITLE = "Regime"
DESIGN = (
    "The paper predicted that a law gains more from the law stream the more its quantity tokens overlap "
    "another's, and found that false. Ambiguity is the largest share of a law's tokens that one other law "
    "has. Benefit is 1 − median real error / median control error. As in the paper, rc is left out of the "
    "tests. The analysis was fixed beforehand in `results/pre_registration.json`. The paper ranked tied "
    "laws apart; we use midranks. The test of its explanation, that only identical tokens matter, is "
    "exploratory."
)
CAPTION = "Each law's benefit, in order of ambiguity (in brackets), with 95% intervals from resampling seeds."
PANEL_INCHES = (8.0,)
LEFT_OUT = ("rc",)
EXPECTED_TO_GAIN = ("pendulum", "spring")
RESAMPLES = 4000


def quantity_tokens(laws: Sequence[str]) -> dict[str, list[str | None]]:
    return {law: [each.quantity for each in load_law(law).parameters] for law in laws}


def ambiguity(tokens: Mapping[str, Sequence[str | None]]) -> dict[str, float]:
    return {
        law: max(len({*own} & {*tokens[other]}) for other in tokens if other != law) / len({*own})
        for law, own in tokens.items()
    }


def measure(trainings: "Trainings") -> dict[str, Any]:
    return analyse(*(run.report for run in trainings.real_and_control()))


def analyse(real_report: Mapping[str, Any], control_report: Mapping[str, Any]) -> dict[str, Any]:
    laws, seeds = list(real_report["laws"]), shared_seeds(real_report, control_report)
    real, control = (per_seed(report, laws, seeds) for report in (real_report, control_report))
    tokens = quantity_tokens(laws)
    overlap = np.array(list(ambiguity(tokens).values()))
    tested = ~np.isin(laws, LEFT_OUT)
    twins = np.array([list(tokens.values()).count(own) > 1 for own in tokens.values()])
    others = tested & ~twins

    def benefit_of(rows: np.ndarray) -> np.ndarray:
        return 1 - np.median(real[rows], axis=-2) / np.median(control[rows], axis=-2)

    every = np.arange(len(seeds))
    benefit, names = benefit_of(every), np.array(laws)
    benefit_intervals = _resampled(lambda rows: benefit_of(rows).T, len(seeds))
    ratios: Table = real / control
    return {
        "seeds": seeds,
        "laws": {
            law: {
                "ambiguity": float(overlap[n]),
                "identical_tokens": bool(twins[n]),
                "benefit": {"value": float(benefit[n]), "interval": benefit_intervals[n]},
            }
            for n, law in enumerate(laws)
        },
        "registered": registered_tests(names[tested], overlap[tested], benefit[tested]),
        "papers_test": registered_tests(
            names[tested], overlap[tested], benefit_of(every[: paper.FEW_SEEDS])[tested]
        ),
        "rho_interval": _resampled(
            lambda rows: spearman(overlap[tested], benefit_of(rows)[..., tested]), len(seeds)
        ),
        "rho_of_each_seed": mean_of(spearman(overlap[tested], 1 - ratios[:, tested])),
        "exploratory": {
            "identical_against_others": contrast(
                *(stats.gmean(ratios[:, g], axis=1) for g in (twins, others))
            ),
            "rho_among_others": float(spearman(overlap[others], benefit[others])),
            "p_among_others": exact_p(overlap[others], benefit[others]),
        },
    }


def registered_tests(laws: Sequence[str] | np.ndarray, overlap: Scores, benefit: Scores) -> dict[str, Any]:
    rho, p, left_out = (
        float(spearman(overlap, benefit)),
        exact_p(overlap, benefit),
        leave_one_out(overlap, benefit),
    )
    groups = {f"{level:.3g}": float(benefit[overlap == level].mean()) for level in np.unique(overlap)[::-1]}
    gains = {law: float(benefit[list(laws).index(law)]) for law in EXPECTED_TO_GAIN}
    predictions = {
        "correlation": rho > 0 and p < ALPHA,
        "leave_one_out": left_out > 0,
        **{law: gain > 0 for law, gain in gains.items()},
        "group_order": all(higher >= lower for higher, lower in pairwise(groups.values())),
    }
    return {
        "rho": rho,
        "p": p,
        "leave_one_out": left_out,
        "gains": gains,
        "groups": groups,
        "met": predictions,
    }


def claims(result: Mapping[str, Any], recipe: str) -> Iterator[Claim]:
    ours, few, later = result["registered"], result["papers_test"], result["exploratory"]
    yield Claim(
        "The ambiguity hypothesis is falsified (pre-registered)",
        f"ρ = {paper.RHO}, p = {paper.RHO_P}; leave-one-out {paper.LEAVE_ONE_OUT}",
        f"ρ = {number(ours['rho'], 2)} ({phrases.span(result['rho_interval'])}), p = {number(ours['p'], 2)}; "
        f"leave-one-out {number(ours['leave_one_out'], 2)}; "
        f"{sum(ours['met'].values())} of {len(ours['met'])} predictions met",
        FAILS if all(ours["met"].values()) else HOLDS,
        f"{phrases.first_seeds(result)}: ρ = {number(few['rho'], 2)}, p = {number(few['p'], 2)}",
    )
    twins_gain = judge_lower(later["identical_against_others"]) == HOLDS
    follows_overlap = later["rho_among_others"] > 0 and later["p_among_others"] < ALPHA
    yield Claim(
        "Benefit follows identical tokens, not overlap (exploratory)",
        "proposed, not tested",
        f"real / control, identical against others: {phrases.against(later['identical_against_others'])}; "
        f"among the others ρ = {number(later['rho_among_others'], 2)}, "
        f"p = {number(later['p_among_others'], 2)}",
        judge_parts([twins_gain, twins_gain and not follows_overlap]),
    )


def details(result: Mapping[str, Any], recipe: str) -> Iterator[str | phrases.Rows]:
    def column(test: Mapping[str, Any]) -> list[str]:
        figures = [
            f"ρ = {number(test['rho'], 2)}, exact p = {number(test['p'], 2)}",
            *(number(each, 2) for each in (test["leave_one_out"], *test["gains"].values())),
            ", ".join(number(each, 2) for each in test["groups"].values()),
        ]
        return [
            f"{'met' if met else 'not met'}: {text}"
            for met, text in zip(test["met"].values(), figures, strict=True)
        ]

    predictions = [
        f"ρ > 0 and p < {ALPHA}",
        "Leave-one-out ρ > 0",
        *(f"Benefit > 0 for {law}" for law in EXPECTED_TO_GAIN),
        f"Mean benefit in the order {' ≥ '.join(result['registered']['groups'])}",
    ]
    body = zip(predictions, column(result["registered"]), column(result["papers_test"]), strict=True)
    yield [["Prediction", "All seeds", f"First {paper.FEW_SEEDS} seeds"], *map(list, body)]
    yield (
        f"The mean of each seed's own ρ is {phrases.tested(result['rho_of_each_seed'])}. "
        "That describes these nine laws; the permutation test asks about laws in general."
    )
    yield [
        ["Law", "Ambiguity", "Benefit (95% interval)", "Paper's benefit"],
        *(
            [law, f"{each['ambiguity']:.3g}", phrases.with_interval(each["benefit"]), str(paper.BENEFIT[law])]
            for law, each in result["laws"].items()
        ),
    ]


def draw(axes: Sequence["Axes"], result: Mapping[str, Any], recipe: str) -> None:
    (panel,), laws = axes, result["laws"]
    order = sorted(laws, key=lambda law: (laws[law]["ambiguity"], laws[law]["identical_tokens"]))
    for identical, label, colour in ((False, "overlapping", panels.BLUE), (True, "identical", panels.ORANGE)):
        chosen = [law for law in order if laws[law]["identical_tokens"] == identical]
        benefits = [laws[law]["benefit"] for law in chosen]
        style = {"label": f"{label} tokens", "color": colour, "marker": "os"[identical]}
        panels.intervals(panel, [order.index(law) - 0.1 for law in chosen], benefits, **style)
    reported = [paper.BENEFIT[law] for law in order]
    panel.plot(np.arange(len(order)) + 0.15, reported, label="paper", **panels.PAPER_MARK)
    panels.categories(panel, [f"{law} ({laws[law]['ambiguity']:.2g})" for law in order])
    panel.axhline(0, color="black", linewidth=0.8)
    panel.set_ylabel("benefit: 1 − real / control")


def _resampled(statistic: Callable[[np.ndarray], np.ndarray], seeds: int) -> Any:
    """Percentile intervals of a statistic of the seeds' places, over resamples of the seeds."""
    interval = stats.bootstrap(
        [np.arange(seeds)],
        lambda rows, axis: statistic(rows),
        vectorized=True,
        n_resamples=RESAMPLES,
        confidence_level=1 - ALPHA,
        method="percentile",
        rng=0,
    ).confidence_interval
    return np.stack(interval, axis=-1).tolist()
