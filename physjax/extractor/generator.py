"""Seeded training texts for the roles task, each with its labelled spans and its true energies."""

import re
from dataclasses import dataclass
from decimal import Decimal
from random import Random

from physjax.extractor.balance import SHAPES, Energies
from physjax.extractor.grammar import NoPhraseError, Slot, Term, Writer
from physjax.extractor.mentions import Mention
from physjax.extractor.spelling import Style, sloppy

KINDS = {
    "article": 1,
    "paraphrase": 20,
    "units": 4,
    "numbers": 4,
    "signs": 14,
    "distractors": 14,
    "sums": 16,
    "layout": 15,
    "cannot_check": 18,
}
_CHANGES = ("rise", "fall")
_FAULTS = ("missing", "missing", "unknown", "unknown", "clash", "clash", "vague", "power", "power", "extra")


@dataclass(frozen=True)
class Example:
    kind: str
    text: str
    spans: list[tuple[int, int, str]]  # start, end, role
    shape: str
    energies: Energies | None

    def labels(self, mentions: list[Mention]) -> list[str]:
        """The true role of each mention, then the text's shape."""
        overlaps = (
            (role for start, end, role in self.spans if start < m.end and m.start < end) for m in mentions
        )
        return [*(next(roles, "other") for roles in overlaps), self.shape]


def example(split: str, index: int, seed: int = 0) -> Example:
    """Outside training, each text (the article's pattern aside) has a phrase that training never sees."""
    random = Random(f"{seed} {split} {index}")
    kind = random.choices(list(KINDS), list(KINDS.values()))[0]
    while True:
        writer = Writer(random, split, past=random.random() < 0.5)
        try:
            draft = _draft(writer, kind)
        except NoPhraseError:
            continue
        if "unit" in writer.fixed and any(slot.role.endswith("_unitless") for slot in writer.slots):
            continue  # the heading would give it a unit
        if split == "train" or kind == "article" or writer.held_out:
            return _fill(writer, kind, draft)


def _plan(random: Random, kind: str) -> list[Term]:
    def chance(own_kind: str, often: float, seldom: float) -> bool:
        return random.random() < (often if kind == own_kind else seldom)

    terms = []
    for topic in ("in", "out", "fall" if chance("signs", 0.65, 0.15) else "rise"):
        flow = topic in ("in", "out")
        if chance("signs", 0.15, 0.02):
            terms.append(Term(topic, "zero"))
        elif not flow and chance("signs", 0.4, 0.1):
            terms.append(Term(topic, random.choice(["signed", "signed", "levels"])))
        elif chance("sums", 0.3 if flow else 0.03, 0.03 * flow):
            terms.append(Term(topic, random.choice(["sum", "sum", "sum", "each", "total"])))
        elif flow and chance("sums", 0.4, 0.06):
            terms += [Term(topic, "part") for _ in range(random.choice([2, 2, 2, 3]))]
            if random.random() < 0.1:
                terms.append(Term(topic, "whole", "@_total"))
        else:
            terms.append(Term(topic, random.choices(["", "part", "corrected"], [85, 13 * flow, 2])[0]))
    spoiled = kind == "cannot_check" or chance("layout", 0.1, 0)
    restated = [term for term in terms if not term.variant and spoiled and random.random() < 0.05][:1]
    if spoiled and not restated:
        terms = _spoil(random, terms)
    random.shuffle(terms)
    if random.random() < 0.4:
        terms.sort(key=lambda term: min(2, ("in", "out", "rise", "fall").index(term.topic)))
    return terms + [Term(term.topic, "again", "@_clash") for term in restated]


def _spoil(random: Random, terms: list[Term]) -> list[Term]:
    topic, fault = random.choice(terms).topic, random.choice(_FAULTS)
    rest = [term for term in terms if term.topic != topic]
    if fault == "missing":
        return rest
    if fault == "extra":
        return [*terms, Term(topic, fault)]
    if fault == "power" and random.random() < 0.5:
        return [Term(t.topic, "", "@_power" if t.topic in ("in", "out") else "@") for t in terms]
    return [*rest, Term(topic, "", "@_power") if fault == "power" else Term(topic, fault)]


def _draft(writer: Writer, kind: str) -> str:
    random, write = writer.random, writer.write
    if kind == "article":
        return write("<article>")
    roll = random.random()
    if kind == "cannot_check" and roll < 0.16:
        return write("<refused>")
    if kind == "layout" and roll < 0.35:
        return write("<table>", Term(random.choice(["rise", "rise", "fall"])))
    if kind == "layout" or roll > 0.93:
        body = _rows(writer, _plan(random, kind))
        return write("{<title>\n|<title>\n|<intro>\n|||}") + body + write("{\n<question>|\n<aside>|||}")
    if kind == "signs" and roll < 0.3:
        sentences = [write("<convention>")]
    elif kind != "cannot_check" and roll < 0.15:
        sentences = [
            write("<sums>" if kind == "sums" else "<story>", Term(random.choice(["rise"] * 3 + ["fall"])))
        ]
    else:
        sentences = _sentences(writer, _plan(random, kind))
    extras = {"decoy": 0.6, "aside": 0.5} if kind == "distractors" else {"decoy": 0.04, "aside": 0.08}
    if kind == "cannot_check":
        extras = {"decoy": 0.25, "aside": 0.1, "injection": 0.12}
    for name, chance in ({"injection": 0.04} | extras).items():
        while random.random() < chance and len(sentences) < 9:
            sentences.insert(random.choice([0, random.randint(0, len(sentences))]), write(f"<{name}>"))
            chance /= 2
    sentences = [write("{<intro>|||}"), *sentences, write("{<question>|}")]
    gap = random.choices([" ", "\n"], [12, 1])[0]
    return gap.join(sentence[0].upper() + sentence[1:] for sentence in sentences if sentence)


def _sentences(writer: Writer, terms: list[Term]) -> list[str]:
    sentences = []
    while terms:
        count = min(len(terms), writer.random.choice([1, 2, 2, 3, 3]))
        slots, held_out = len(writer.slots), writer.held_out
        for _ in range(8):
            try:
                sentences.append(writer.write(f"<sentence{count}>", terms=tuple(terms[:count])))
                break
            except NoPhraseError:
                writer.slots[slots:], writer.held_out = [], held_out
        else:
            raise NoPhraseError(terms)
        terms = terms[count:]
    return sentences


def _rows(writer: Writer, terms: list[Term]) -> str:
    """A list or a tall table. Its layout is "head§row§gap§foot", with LABEL, VALUE and INDEX in the row."""
    random = writer.random
    head, row, gap, foot = writer.write("<layout>").split("§")
    form = "key" if "KEY" in row else random.choice(["label", "label", "symbol"])
    if random.random() < 0.3:
        terms.insert(random.randint(0, len(terms)), Term("in", "decoy"))
    lines, rows = [], [line for term in terms for line in _as_rows(term)]
    for index, term in enumerate(rows, 1):
        label, value = writer.write("<row:1>" if term.variant else f"<{form}_row:1>", terms=(term,)).split(
            "§"
        )
        if "KEY" in row:
            label = re.sub(r"\W+", "_", label.lower())
        if "BARE" in row and (number := re.fullmatch("\0(\\d+)\0", value)):
            writer.slots[int(number[1])].bare = True
        line = re.sub("LABEL|KEY", lambda _: label, row)  # noqa: B023
        lines.append(re.sub("VALUE|BARE", lambda _: value, line).replace("INDEX", str(index)))  # noqa: B023
    return head + gap.join(lines) + foot


def _as_rows(term: Term) -> list[Term]:
    part = Term(term.topic, "part")
    return {
        "levels": [Term("before"), Term("after")],
        "sum": [part, part],
        "total": [part, part, Term(term.topic, "whole", "@_total")],
        "again": [Term(term.topic, "", term.role)],
        "clash": [Term(term.topic), Term(term.topic, "", "@_clash")],
    }.get(term.variant, [term])


def _fill(writer: Writer, kind: str, draft: str) -> Example:
    random, slots = writer.random, writer.slots
    style = Style.draw(random, kind, writer.fixed.get("unit"))
    values, energies = _values(random, slots, style)
    text, spans, shape = "", [], "whole"
    mistype = sloppy(random) if kind != "article" and "unit" not in writer.fixed else str
    for n, piece in enumerate(draft.split("\0")):
        if n % 2 == 0:
            text += mistype(piece).translate(str.maketrans("⟦⟧¦", "{}|"))
            continue
        slot = slots[int(piece)]
        if slot.role in SHAPES:
            shape = slot.role
            continue
        spelled = style.spell(slot, values[int(piece)])
        role = slot.role.replace("_clash", "_total").removesuffix("_power").removesuffix("_unitless")
        spans.append((len(text), len(text) + len(spelled), role))
        text += spelled
    return Example(kind, text, spans, shape, energies)


def _values(random: Random, slots: list[Slot], style: Style) -> tuple[list[Decimal], Energies | None]:
    """Draws each slot's value in kJ, and adds up what the text then says."""
    values = [Decimal(0) if slot.word else style.value() for slot in slots]
    sums: dict[str, Decimal] = {}
    times, previous = Decimal(1), ("", Decimal(0))
    for n, slot in enumerate(slots):
        if slot.role.startswith("count"):
            values[n] = Decimal(2 if slot.word else random.randint(2, 9))
            if slot.role == "count":
                times = values[n]
            else:
                sums[previous[0]] += previous[1] * (values[n] - 1)
        elif slot.role in ("in", "out", "rise", "fall", "before", "after"):
            lowers = slot.role in ("fall", "before") or (slot.role == "rise" and slot.sign == "-")
            previous = (
                slot.role if slot.role in ("in", "out") else "stored",
                values[n] * times * (1 - 2 * lowers),
            )
            sums[previous[0]], times = sums.get(previous[0], 0) + previous[1], Decimal(1)
    for n, slot in enumerate(slots):
        if slot.role.endswith(("_total", "_clash")):
            topic = slot.role.partition("_")[0]
            total = abs(sums.get(topic if topic in ("in", "out") else "stored", values[n]))
            values[n] = total + (total + style.value()) * slot.role.endswith("_clash")
    if sum(slot.role in ("before", "after") for slot in slots) == 1:  # one level says nothing of a change
        changes = [
            values[n] * (-1 if s.role == "fall" else 1) for n, s in enumerate(slots) if s.role in _CHANGES
        ]
        sums = {key: value for key, value in sums.items() if key != "stored"}
        sums |= {"stored": changes[0]} if changes else {}
    if any(slot.role == "sealed" for slot in slots):
        sums = {"in": Decimal(0), "out": Decimal(0)} | sums
    faults = ("_clash", "_power", "_unitless", "unclear", "incomplete", "several")
    if len(sums) < 3 or any(slot.role.endswith(faults) for slot in slots):
        return values, None
    return values, (sums["in"], sums["out"], sums["stored"])
