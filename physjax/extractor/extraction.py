"""Text in, verdict out."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from physjax.checker import check_energy
from physjax.checker.energy import ENERGIES, EnergyVerdict
from physjax.checker.status import CANNOT_CHECK
from physjax.errors import InputError
from physjax.extractor.balance import SHAPES, Reading, energy
from physjax.extractor.mentions import Mention, view
from physjax.extractor.record import SHIPPED, Record, read_record

MAX_CHARACTERS = 2000
CHUNK = 512  # texts in memory at once


@dataclass(frozen=True)
class Span:
    """`text` is the user's text from `start` to `end`. `kj` is its value as typed, or None for a count."""

    role: str
    text: str
    start: int
    end: int
    kj: float | None


@dataclass(frozen=True)
class Extraction(EnergyVerdict):
    """The checker's verdict, with the spans that its numbers came from."""

    spans: tuple[Span, ...] = ()
    confidence: float | None = None

    @property
    def needs_review(self) -> bool:
        return self.status == CANNOT_CHECK

    def as_dict(self) -> dict[str, Any]:
        spans = [asdict(span) for span in self.spans]
        return super().as_dict() | {
            "needs_review": self.needs_review,
            "confidence": self.confidence,
            "spans": spans,
        }


def refusal(reason: str, spans: tuple[Span, ...] = (), confidence: float | None = None) -> Extraction:
    return Extraction(CANNOT_CHECK, None, f"Cannot check: {reason}.", spans=spans, confidence=confidence)


@dataclass(frozen=True)
class Extractor:
    model: Any
    tokenizer: Any
    record: Record

    @classmethod
    def load(cls, folder: str | Path | None = None) -> "Extractor":
        folder = SHIPPED if folder is None else Path(folder)
        record = read_record(folder)
        from physjax.extractor import adapter

        model, tokenizer = adapter.load(folder, record)
        return cls(model.merge_and_unload(), tokenizer, record)

    def __call__(self, texts: Sequence[str]) -> list[Extraction]:
        if isinstance(texts, str):
            raise InputError("expected a list of texts; put a single text in a list")
        return [
            found for at in range(0, len(texts), CHUNK) for found in self._extract(texts[at : at + CHUNK])
        ]

    def _extract(self, texts: Sequence[str]) -> list[Extraction]:
        from physjax.extractor import article, roles

        done = {n: refusal(fault) for n, text in enumerate(texts) if (fault := _fault(text))}
        views = {n: view(text) for n, text in enumerate(texts) if n not in done}
        read = roles.read if self.record.settings.task == "roles" else article.read
        readings = read(self.model, self.tokenizer, [texts[n] for n in views], list(views.values()))
        for (n, seen), reading in zip(views.items(), readings, strict=True):
            done[n] = self._judge(texts[n], seen.mentions, reading)
        return [done[n] for n in range(len(texts))]

    def _judge(self, text: str, mentions: list[Mention], reading: Reading) -> Extraction:
        spans = tuple(
            Span(role, text[mention.start : mention.end], mention.start, mention.end, _kj(mention, role))
            for mention, role in zip(mentions, reading.roles, strict=True)
            if role != "other" and role not in SHAPES
        )
        confidence = round(reading.confidence, 4)
        if reading.energies is None:
            return refusal(reading.reason, spans, confidence)
        if confidence < self.record.threshold:
            return refusal(
                "the model is unsure which number is which; state each energy plainly", spans, confidence
            )
        verdict = check_energy(dict(zip(ENERGIES, reading.energies, strict=True)))
        return Extraction(**asdict(verdict), spans=spans, confidence=confidence)


def _fault(text: object) -> str:
    if not isinstance(text, str):
        return "the text is missing or is not a string"
    if len(text) > MAX_CHARACTERS:
        return f"the text has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}; shorten it"
    return "" if text.strip() else "the text is empty"


def _kj(mention: Mention, role: str) -> float | None:
    try:
        return None if role.startswith("count") else float(energy(mention))
    except InputError:
        return None
