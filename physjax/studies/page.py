"""The replication page, written from the studies' results."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from physjax.studies import STUDIES
from physjax.studies.documents import is_trial, load, save, study_module
from physjax.studies.phrases import METRICS, RECIPE_TITLES, Rows, listed
from physjax.studies.verdicts import RULES

type Document = Mapping[str, Any]

INTRODUCTION = """\
<!-- Written by scripts/write_replication.py from results/. Edits here are lost. -->
# Does the PhysFormer paper replicate?

Each claim of [the paper](https://github.com/sehajr-singhs/physics-transformers) is tested twice.
**The paper's recipe** is the replication. It reports the shape error, which borrows each curve's true peak.
**The default recipe** asks whether the claim carries over to the model that physjax trains, with errors in
physical units. Brackets hold 95% intervals with the seed as the independent unit. [Studies](studies.md) gives
the methods, and where our version of the recipe differs."""


def write_page(results: str | Path, page: str | Path) -> None:
    """Judge the stored results afresh, redraw their figures, and write the page. Nothing is trained."""
    results, page = Path(results), Path(page)
    documents = [load(name, results) for name in STUDIES]
    for document in documents:
        save(document, results)
    figures = Path(os.path.relpath(results, page.parent)).as_posix()
    blocks = [
        INTRODUCTION,
        *_summary(documents),
        *(block for document in documents for block in _section(document, figures)),
        *_sources(documents),
    ]
    page.parent.mkdir(parents=True, exist_ok=True)
    page.write_text("\n\n".join(map(_markdown, blocks)) + "\n", encoding="utf-8")


def _summary(documents: Sequence[Document]) -> Iterator[str | Rows]:
    if trials := [each["study"] for each in documents if is_trial(**each["settings"])]:
        yield f"**Shortened trials, which are not evidence: {listed(trials)}.**"
    yield "## Verdicts"
    verdicts: dict[tuple[str, str], dict[str, str]] = {}
    for document in documents:
        title = study_module(document["study"]).TITLE
        link = f"[{document['study']}](#{_anchor(title)})"
        for claim in document["claims"]:
            verdicts.setdefault((link, claim["claim"]), {})[claim["recipe"]] = claim["verdict"]
    yield [
        ["Study", "Claim", *RECIPE_TITLES.values()],
        *([*names, *(each.get(recipe, "-") for recipe in RECIPE_TITLES)] for names, each in verdicts.items()),
    ]
    for recipe, title in RECIPE_TITLES.items():
        findings = [finding for document in documents for finding in document["findings"][recipe]]
        yield " ".join([f"**{title}.**", *findings])
    yield "Verdicts are computed from the results, by rules that were fixed before the studies ran:"
    yield [["Verdict", "Rule"], *map(list, RULES.items())]


def _section(document: Document, figures: str) -> Iterator[str | Rows]:
    study = study_module(document["study"])
    yield f"## {study.TITLE}"
    yield study.DESIGN
    yield [
        ["Claim", "Paper", "Recipe", "Ours", "Ours, by the paper's test", "Verdict"],
        *(
            [
                each["claim"],
                each["paper"],
                each["recipe"],
                each["ours"],
                each["papers_test"],
                f"**{each['verdict']}**",
            ]
            for each in document["claims"]
        ),
    ]
    yield f"![{study.TITLE}]({figures}/{document['study']}.png)"
    yield study.CAPTION
    for recipe, result in document["recipes"].items():
        yield f"<details><summary>{RECIPE_TITLES[recipe]} in detail ({METRICS[recipe]})</summary>"
        yield from study.details(result, recipe)
        yield "</details>"
    for recipe, records in document["trainings"].items():
        for name, record in records.items():
            if failed := sorted({seed for seeds in record["failed_seeds"].values() for seed in seeds}):
                yield f"Left out: seeds that diverged in {name}, {recipe} recipe: {listed(map(str, failed))}."


def _sources(documents: Sequence[Document]) -> Iterator[str | Rows]:
    origins: dict[tuple[str, ...], list[str]] = {}
    for document in documents:
        machine, versions = document["hardware"], document["versions"]
        trained = [record for records in document["trainings"].values() for record in records.values()]
        origin = (
            f"`{document['command']}`",
            str(document["settings"]["seeds"]),
            _commits(trained),
            _commits([document]),
            f"{machine['processor']}, {machine['cores']} cores",
            f"Python {versions['python']}, JAX {versions['jax']}, SciPy {versions['scipy']}",
        )
        origins.setdefault(origin, []).append(document["study"])
    yield "## Where the figures come from"
    yield [
        ["Studies", "Command", "Seeds", "Trained at", "Analysed at", "Hardware", "Versions"],
        *([listed(names), *origin] for origin, names in origins.items()),
    ]


def _commits(records: Iterable[Document]) -> str:
    return listed(
        dict.fromkeys(
            (each["commit"] or "a release")[:9]
            + " with uncommitted changes" * bool(each["uncommitted_changes"])
            for each in records
        )
    )


def _anchor(title: str) -> str:
    return title.lower().replace(" ", "-").replace("(", "").replace(")", "")


def _markdown(block: str | Rows) -> str:
    if isinstance(block, str):
        return block
    header, *body = block
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *body))
