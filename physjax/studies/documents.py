"""A study's result: its claims, its JSON and its figure.

A study is a module with TITLE, DESIGN, CAPTION and PANEL_INCHES, and with `measure`, `claims`, `details` and
`draw`, each for one recipe. All but `measure` work from the stored result alone.
"""

import json
from collections.abc import Iterator, Mapping
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from matplotlib.figure import Figure

from physjax.errors import InputError
from physjax.studies import SEEDS, panels
from physjax.studies.phrases import RECIPE_TITLES

ROW_INCHES = 3.7


def study_module(name: str) -> ModuleType:
    return import_module(f"physjax.studies.{name.replace('-', '_')}")


def is_trial(seeds: int, steps: int | None) -> bool:
    return seeds < SEEDS or steps is not None


def judged(document: Mapping[str, Any]) -> dict[str, Any]:
    """The document, with the claims and findings that follow from its results."""
    study, results = study_module(document["study"]), document["recipes"]
    findings = getattr(study, "findings", lambda result: ())
    return dict(document) | {
        "claims": [
            {"recipe": recipe, **claim._asdict()}
            for recipe, result in results.items()
            for claim in study.claims(result, recipe)
        ],
        "findings": {recipe: list(findings(result)) for recipe, result in results.items()},
    }


def verdict_lines(document: Mapping[str, Any]) -> Iterator[str]:
    trial = " (a shortened trial: not evidence)" if is_trial(**document["settings"]) else ""
    for recipe, title in RECIPE_TITLES.items():
        yield f"{document['study']}: {title.lower()}, {document['settings']['seeds']} seeds{trial}"
        for claim in document["claims"]:
            if claim["recipe"] == recipe:
                yield f"  {claim['claim']}: {claim['verdict'].upper()}"
                for label, key in (("paper", "paper"), ("ours", "ours"), ("paper's test", "papers_test")):
                    if claim[key]:
                        yield f"    {label:13}{claim[key]}"
        yield from (f"  {finding}" for finding in document["findings"][recipe])
        yield ""


def save(document: Mapping[str, Any], folder: Path) -> None:
    path = folder / f"{document['study']}.json"
    path.write_text(json.dumps(document, indent=1, allow_nan=False) + "\n")
    draw(document).savefig(path.with_suffix(".png"), dpi=180)


def load(name: str, folder: Path) -> dict[str, Any]:
    path = folder / f"{name}.json"
    try:
        return judged(json.loads(path.read_bytes()))
    except (OSError, ValueError, KeyError) as error:
        raise InputError(
            f"cannot use {path} ({error!r}). Run `physjax study {name} --out {folder}`."
        ) from None


def draw(document: Mapping[str, Any]) -> Figure:
    """A row of panels for each recipe."""
    study, results = study_module(document["study"]), document["recipes"]
    widths = study.PANEL_INCHES
    figure = Figure(figsize=(sum(widths), ROW_INCHES * len(results)), layout="constrained")
    rows = figure.subfigures(len(results), squeeze=False).flat
    for row, (recipe, result) in zip(rows, results.items(), strict=True):
        row.suptitle(RECIPE_TITLES[recipe], x=0.005, ha="left", fontweight="bold", fontsize=11)
        axes = row.subplots(1, len(widths), width_ratios=widths, squeeze=False)[0]
        for panel in axes:
            panel.grid(alpha=0.25)
            panel.spines[["top", "right"]].set_visible(False)
        study.draw(axes, result, recipe)
        for panel, inches in zip(axes, widths, strict=True):
            if panel.get_yscale() == "log":
                panels.plain_log_ticks(panel.yaxis)
            if panel.get_legend_handles_labels()[0]:
                panels.legend_above(panel, columns=5 if inches > 5 else 3)
    return figure
