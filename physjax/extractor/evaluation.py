"""Scores an adapter against texts whose energies are known."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from physjax.checker import check_energy
from physjax.checker.energy import ENERGIES
from physjax.checker.status import CANNOT_CHECK, CONSISTENT, VIOLATES_CONSERVATION
from physjax.errors import InputError
from physjax.extractor.extraction import Extraction, Extractor
from physjax.extractor.generator import example
from physjax.extractor.record import SHIPPED, read_record
from physjax.extractor.rows import read_rows

OUTCOMES = ("right", "wrong_verdict", "declined")
THRESHOLDS = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99)
WRONG_COSTS = 5  # a verdict on wrong numbers is as bad as this many needless refusals
HELD_OUT_TEXTS = 500


@dataclass(frozen=True)
class Case:
    id: Any
    kind: str
    text: str
    energies: tuple[float, ...] | None
    status: str


def generated_cases(split: str, count: int) -> list[Case]:
    cases = []
    for index in range(count):
        text = example(split, index)
        status = check_energy(dict(zip(ENERGIES, text.energies or (), strict=False))).status
        cases.append(
            Case(index, text.kind, text.text, text.energies and tuple(map(float, text.energies)), status)
        )
    return cases


def file_cases(path: str) -> list[Case]:
    cases = []
    for row in read_rows(path):
        fields = row.fields
        status, energies = (
            fields.get("status", fields.get("physics_status")),
            tuple(map(fields.get, ENERGIES)),
        )
        known = status in (CONSISTENT, VIOLATES_CONSERVATION) and all(map(_is_number, energies))
        if row.fault or not (known or status == CANNOT_CHECK):
            cause = (
                row.fault or f"line {row.line} needs a status and, unless that is cannot_check, the energies"
            )
            raise InputError(f"{path}: {cause}; each row has text, status, {', '.join(ENERGIES)}")
        truth: Any = energies if known else None
        cases.append(
            Case(fields.get("id", row.line), str(fields.get("kind", "")), fields["text"], truth, str(status))
        )
    return cases


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e300


def _same(found: Sequence[Any], truth: Sequence[float] | None) -> bool:
    return truth is not None and all(
        _is_number(a) and math.isclose(a, b, rel_tol=1e-3) for a, b in zip(found, truth, strict=True)
    )


def outcome(case: Case, found: Extraction) -> str:
    if found.status == CANNOT_CHECK:
        return "right" if case.status == CANNOT_CHECK else "declined"
    same = _same((found.energy_in, found.energy_out, found.stored_change), case.energies)
    return "right" if same and found.status == case.status else "wrong_verdict"


def choose_threshold(extractor: Extractor, count: int) -> float:
    """The confidence below which to decline, set on the validation phrasings."""
    cases = generated_cases("validation", count)
    eager = replace(extractor, record=replace(extractor.record, threshold=0.0))
    verdicts = [
        (found.confidence or 0, 1 if outcome(case, found) == "right" else -WRONG_COSTS)
        for case, found in zip(cases, eager([case.text for case in cases]), strict=True)
        if not found.needs_review
    ]
    return max(reversed(THRESHOLDS), key=lambda least: sum(gain for sure, gain in verdicts if sure >= least))


def evaluate(folder: str | Path | None, file: str | None = None, count: int | None = None) -> dict[str, Any]:
    """Without a file, on the task's own test texts. `count` keeps only the first so many."""
    folder = SHIPPED if folder is None else Path(folder)
    record = read_record(folder)
    if count is not None and count < 1:
        raise InputError("the count must be 1 or more")
    cases = file_cases(file)[:count] if file else None
    from physjax.extractor.adapter import hardware

    if record.settings.task == "roles":
        scores = _roles(Extractor.load(folder), cases or generated_cases("test", count or HELD_OUT_TEXTS))
    else:
        scores = _article(folder, cases, count)
    texts = Path(file).name if file else "the task's test split"
    about = {
        "task": record.settings.task,
        "model": record.settings.model,
        "texts": texts,
        "hardware": hardware(),
    }
    return about | scores | {"training": record.as_dict()}


def _roles(extractor: Extractor, cases: list[Case]) -> dict[str, Any]:
    found = extractor([case.text for case in cases])
    outcomes = list(map(outcome, cases, found))

    def shares(kind: str | None) -> dict[str, float]:
        counts = Counter(o for o, case in zip(outcomes, cases, strict=True) if kind in (None, case.kind))
        return {"count": counts.total()} | {name: counts[name] / counts.total() for name in OUTCOMES}

    misses = [
        {"id": case.id, "outcome": result, "text": case.text, "expected": case.energies, **answer.as_dict()}
        for case, answer, result in zip(cases, found, outcomes, strict=True)
        if result != "right"
    ]
    kinds = sorted({case.kind for case in cases} - {""})
    return {"scores": {"all": shares(None)} | {kind: shares(kind) for kind in kinds}, "misses": misses}


def _article(folder: Path, cases: list[Case] | None, count: int | None) -> dict[str, Any]:
    from physjax.extractor import adapter, article

    record = read_record(folder)
    cases = cases or [
        Case(n, "article", p.text, (p.energy_in, p.energy_out, p.stored), p.answer["physics_status"])
        for n, p in enumerate(article.problems(record.settings.seed)["test"][:count])
    ]
    model, tokenizer = adapter.load(folder, record)
    texts = [case.text for case in cases]
    with model.disable_adapter():
        answers = {"base": article.generate(model, tokenizer, texts)}
    answers["adapter"] = article.generate(model.merge_and_unload(), tokenizer, texts)
    scores = {}
    for name, written in answers.items():
        rows = [levels(case, article.parse(answer)) for case, answer in zip(cases, written, strict=True)]
        scores[name] = {"count": len(rows)} | {
            key: sum(row[key] for row in rows) / len(rows) for key in rows[0]
        }
    return {"scores": scores, "first_answers": {name: written[0] for name, written in answers.items()}}


def levels(case: Case, answer: dict[str, Any] | None) -> dict[str, bool]:
    """The article's five levels, and whether the three numbers are right."""
    fields = answer or {}
    numbers = [fields.get(key) for key in (*ENERGIES, "residual_kj")]
    residual = case.energies and [round(case.energies[0] - case.energies[1] - case.energies[2], 9)]
    words = all(isinstance(fields.get(key), str) for key in ("physics_status", "explanation"))
    return {
        "valid_json": answer is not None,
        "valid_schema": words and all(map(_is_number, numbers)),
        "own_residual": _same(numbers[3:], residual or None),
        "own_status": fields.get("physics_status") == case.status,
        "checked_status": check_energy(fields).status == case.status,
        "numbers_right": _same(numbers[:3], case.energies),
    }
