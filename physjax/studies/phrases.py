"""Figures as words, the same in the terminal and in the docs."""

from collections.abc import Iterable, Mapping
from typing import Any

from physjax.studies.paper import FEW_SEEDS

type Rows = list[list[str]]  # a header, then the body

METRICS = {"paper": "shape error", "default": "error"}
RECIPE_TITLES = {"paper": "The paper's recipe", "default": "The default recipe"}


def number(value: float | None, digits: int = 3) -> str:
    if value is None:
        return "-"
    if value == 0 or 1e-3 <= abs(value) < 10**digits:
        return f"{value:#.{digits}g}".rstrip(".") if value else "0"
    return f"{value:.{digits - 1}e}".replace("e-0", "e-").replace("e+0", "e")


def span(interval: list[float] | None) -> str:
    return " to ".join(map(number, interval)) if interval else "-"


def with_interval(estimate: Mapping[str, Any]) -> str:
    interval = f" ({span(estimate['interval'])})" if estimate["interval"] else ""
    return number(estimate["value"]) + interval


def tested(estimate: Mapping[str, Any]) -> str:
    return f"{with_interval(estimate)}, p = {number(estimate['p'], 2)}"


def against(contrast: Mapping[str, Any]) -> str:
    means = f"{number(contrast['first'])} against {number(contrast['second'])}"
    return f"{means}; ratio {tested(contrast['ratio'])}"


def papers_against(first: float, second: float) -> str:
    return f"{number(first)} against {number(second)}" + (
        f"; ratio {number(first / second, 2)}" if second else ""
    )


def first_seeds(result: Mapping[str, Any]) -> str:
    return f"{min(len(result['seeds']), FEW_SEEDS)} seeds"


def wilcoxon(test: Mapping[str, Any]) -> str:
    medians = f"{number(test['first'])} against {number(test['second'])}"
    return f"{test['pairs']} pairs: {medians}, Wilcoxon p = {number(test['p'], 2)}"


def listed(names: Iterable[str]) -> str:
    return ", ".join(names) or "none"


def ratio_rows(contrasts: Mapping[str, Any], first: str, second: str, title: str = "Law") -> Rows:
    """What `contrast_tables` gives, as a table."""
    entries = contrasts["laws"] | {
        "median over laws": contrasts["overall"],
        "mean over laws": contrasts["mean_over_laws"],
    }
    return [
        [title, first, second, "Ratio (95% interval)", "p", "Cohen's d"],
        *(
            [
                name,
                number(entry["first"]),
                number(entry["second"]),
                with_interval(entry["ratio"]),
                number(entry["ratio"].get("adjusted_p", entry["ratio"]["p"]), 2),
                number(entry["effect_size"], 2),
            ]
            for name, entry in entries.items()
        ),
    ]
