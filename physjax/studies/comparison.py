"""Two runs, seed by seed."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from physjax.errors import InputError
from physjax.laws import Law
from physjax.studies.phrases import Rows, listed, number, span, with_interval
from physjax.studies.statistics import ALPHA, contrast_tables, per_seed, shared_seeds
from physjax.training.folder import REPORT, read_document, read_manifest, stored_laws

if TYPE_CHECKING:
    from physjax.training import Run


def compare(first: "str | os.PathLike[str] | Run", second: "str | os.PathLike[str] | Run") -> dict[str, Any]:
    """First − second, for each law and overall: what `physjax compare --json` prints.

    Seeds are paired where the runs share two or more. Otherwise the runs are independent samples.
    """
    folders = [_folder(run) for run in (first, second)]
    manifests = [read_manifest(folder) for folder in folders]
    reports = [_report(folder) for folder in folders]
    if reports[0]["metric"] != reports[1]["metric"]:
        raise InputError(
            f"the runs' metrics differ: {folders[0]} reports {reports[0]['metric']} and {folders[1]} reports "
            f"{reports[1]['metric']}. The shape error borrows the true peak, so train both with one --recipe."
        )
    if differences := list(_data_differences(*manifests)):
        raise InputError(
            f"the data of {folders[0]} and {folders[1]} differ: {'; '.join(differences)}. "
            "Train both on the same laws, draws, points and data seed."
        )
    shared = shared_seeds(*reports)
    paired = len(shared) > 1
    seeds = [shared if paired else shared_seeds(report) for report in reports]
    laws = list(reports[0]["laws"])
    ours, theirs = (per_seed(report, laws, each) for report, each in zip(reports, seeds, strict=True))
    return {
        "runs": [str(folder) for folder in folders],
        "metric": reports[0]["metric"],
        "test": "paired t" if paired else "Welch's t" if min(map(len, seeds)) > 1 else None,
        "seeds": seeds,
        "failed_seeds": [report["failed_seeds"] for report in reports],
        "unpaired_seeds": [
            sorted({*shared_seeds(report)} - {*each}) for report, each in zip(reports, seeds, strict=True)
        ],
        **contrast_tables(laws, ours, theirs, paired),
    }


def table_rows(comparison: Mapping[str, Any]) -> Rows:
    entries = [*comparison["laws"].items(), ("overall", comparison["overall"])]
    return [
        ["law", "A", "B", "A - B", "95% interval", "p", "adjusted p", "A / B (95% interval)"],
        *(
            [
                name,
                *map(number, (entry["first"], entry["second"], entry["difference"]["value"])),
                span(entry["difference"]["interval"]),
                number(entry["difference"]["p"], 2),
                number(entry["difference"].get("adjusted_p"), 2),
                with_interval(entry["ratio"]),
            ]
            for name, entry in entries
        ),
    ]


def remarks(comparison: Mapping[str, Any]) -> Iterator[str]:
    runs, metric = comparison["runs"], comparison["metric"].replace("_", " ")
    yield f"A is {runs[0]} and B is {runs[1]}. Overall is each seed's median {metric} over the laws."
    for key, state in (("failed_seeds", "failed"), ("unpaired_seeds", "have no partner")):
        for run, seeds in zip(runs, comparison[key], strict=True):
            if seeds:
                yield f"Left out: seeds of {run} that {state}: {listed(map(str, seeds))}."
    if not comparison["test"]:
        yield "One seed gives no interval and no test. Train each run with --seeds 2 or more."
        return
    counts = " and ".join(map(str, dict.fromkeys(map(len, comparison["seeds"]))))
    overall = comparison["overall"]["difference"]
    finding = f"{'A' if overall['value'] < 0 else 'B'} has the lower {metric}"
    yield (
        f"Overall, {finding if overall['p'] < ALPHA else 'no difference is shown'} "
        f"({comparison['test']} test over {counts} seeds, p = {number(overall['p'], 2)})."
    )


def _folder(run: "str | os.PathLike[str] | Run") -> Path:
    folder = getattr(run, "folder", run)
    if not isinstance(folder, str | os.PathLike):
        raise InputError(f"expected a run or its folder, not {type(run).__name__}.")
    return Path(folder)


def _report(folder: Path) -> dict[str, Any]:
    if not (folder / REPORT).exists():
        raise InputError(f"{folder} did not finish training. Run `physjax train --out {folder} --resume`.")
    return read_document(folder / REPORT)


def _data_differences(*manifests: dict[str, Any]) -> Iterator[str]:
    first, second = ({law.name: _solved_as(law) for law in stored_laws(each)} for each in manifests)
    if lone := sorted(first.keys() ^ second.keys()):
        yield f"only one has {listed(lone)}"
    if changed := [name for name in first if first[name] != second.get(name, first[name])]:
        yield f"they have different versions of {listed(changed)}"
    for key in ("points", "data_seed", "draws", "test_draws"):
        ours, theirs = ((each | each["recipe"])[key] for each in manifests)
        if ours != theirs:
            yield f"{key.replace('_', ' ')} {ours} against {theirs}"


def _solved_as(law: Law) -> tuple[Any, ...]:
    """What decides a law's draws and curves. Comments, labels and the signature do not."""
    equations = [(each.left, each.right) for each in law.equations]
    ranges = [(each.name, each.low, each.high, each.log) for each in law.parameters]
    return equations, ranges, law.initial, law.final, law.span, law.output_expressions
