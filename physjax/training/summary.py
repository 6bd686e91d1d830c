"""A report as rows and as sentences."""

from collections.abc import Iterator, Mapping
from typing import Any

TIDY_HEADER = ("law", "seed", "metric", "value")
NAMED_DRAWS = 3


def tidy_rows(report: Mapping[str, Any]) -> Iterator[tuple[str, int, str, float]]:
    metrics = {
        report["metric"]: "per_seed",
        "answer_error": "answer_error_per_seed",
        "residual": "residual_per_seed",
    }
    for law, entry in report["laws"].items():
        for metric, key in metrics.items():
            for seed, value in zip(report["seeds"], entry[key], strict=True):
                if value is not None:
                    yield law, seed, metric, value


def table_rows(report: Mapping[str, Any]) -> list[list[str]]:
    """A header, then a row for each law."""

    def shown(value: float | None, form: str = ".2e") -> str:
        return "-" if value is None else format(value, form)

    metric = report["metric"].replace("_", " ")
    return [
        ["law", metric, "95% interval", "RBF, no network", "answer error", "residual", "band covers"],
        *(
            [
                law,
                shown(entry["error"]),
                " to ".join(map(shown, entry["interval"] or [None])),
                shown(entry["baseline_error"]),
                shown(entry["answer_error"], ".3%"),
                shown(entry["residual"], ".1e"),
                shown(entry["coverage"], ".1%"),
            ]
            for law, entry in report["laws"].items()
        ),
    ]


def remarks(report: Mapping[str, Any]) -> Iterator[str]:
    laws, failed, metric = report["laws"], report["failed_seeds"], report["metric"].replace("_", " ")
    good = len(report["seeds"]) - len(failed)
    yield (
        f"Held-out {metric} of single seeds: median {report['median_error']:.2g}, worst {report['worst_error']:.2g} "
        f"({report['worst_law']}), over {good} seed{'s' * (good > 1)}."
    )
    beaten = sum(entry["baseline_error"] < entry["error"] for entry in laws.values())
    yield f"RBF interpolation: median {report['median_baseline_error']:.2g}; it wins on {beaten} of {len(laws)} laws."
    if report["metric"] == "shape_error":
        yield "The shape error borrows the true peak: this run predicts no amplitude."
    if failed:
        yield f"Failed seeds, which diverged and are in no figure above: {', '.join(map(str, failed))}."
    unlearnt: dict[str, list[str]] = {}
    for law, entry in laws.items():
        if not entry["learnt"]:
            unlearnt.setdefault(entry["advice"], []).append(law)
        if draws := entry["failed_draws"]:
            named = "; ".join(
                ", ".join(f"{name} = {value:.6g}" for name, value in draw.items())
                for draw in draws[:NAMED_DRAWS]
            )
            yield f"{law}: {len(draws)} draws failed to solve and were left out ({named}). report.json lists them all."
    for advice, names in unlearnt.items():
        yield f"Not learnt: {', '.join(names)}. {advice}"
