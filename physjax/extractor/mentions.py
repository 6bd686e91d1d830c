"""Finds every number of a text, and writes the text as the model sees it: with the values hidden.

The model only says what each mention is for, so it can neither invent a number nor bend one to fit.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

from physjax.errors import InputError
from physjax.extractor.numerals import ENERGY_UNIT, NUMBER, PER, number
from physjax.extractor.tables import Cell, numeric_cells

# One character for one, so that positions still point into the user's text.
_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("−–‐‑‒－", "-")
    | dict.fromkeys("\u00a0\u2007\u2009\u202f\ufeff\u200b", " ")
    | {"’": "'", "∆": "Δ", "＋": "+"}
)
_ZERO = (
    r"\b(?i:no|not|none|nothing|nil|never|neither|without|negligible|unchanged|constant|same|steady"
    r"|adiabatic(?:ally)?|isothermal(?:ly)?|insulated|isolated|empty|cannot|[a-z]+n'?t(?<=n't)|d(?:id|oes)nt)\b"
)
_MENTION = re.compile(
    rf"(?P<zero>{_ZERO})|(?:(?<![\w.])|(?<=\d[x×])|(?<=[a-z]\.)|(?=\d[\d.,]* ?{ENERGY_UNIT}))"
    # A dash is a sign unless it joins two things or is a bullet.
    r"(?P<sign>(?<![\w)\]%+-])[+-](?=[\d.])|(?:(?<=[=:] )|(?<==)|(?<=\bis )|(?<=\bwas )|(?<=\bof ))[+-] "
    r"|\b(?i:minus|negative) )?"
    rf"(?P<number>{NUMBER})(?: ?(?:±|\+/?-) ?[\d.]+%?\)?)?"
    rf"(?:(?:\s{{0,3}}|-|\*\* |\\[, ] ?|~| ?[(\[](?=\w+[)\]]))(?P<unit>{ENERGY_UNIT})(?P<per>{PER})?)?"
)
_UNIT = re.compile(rf"(?<!per )(?<!\w/)(?:(?<![^\W_])|(?<=[a-z])(?=K[Jj]|Kwh))({ENERGY_UNIT})(?!{PER})")
_OTHER_UNIT = re.compile(
    r" ?(?:%|°[CF]?|(?:[kMm]?W|[kK]w|[kM]?Pa|[KCFVALlsghm]|kg|bar|min|hp|rpm"
    r"|percent|(?:kilo)?watts?|degrees?)\b)"
)
_OTHER_LABEL = re.compile(
    rf"(?:[(\[] ?(?:W|[CFK]|s)|_[Ww]"
    rf"|(?<![^\W_])(?:[kM]W|kw|watts|°[CF]|kg|%|{ENERGY_UNIT}{PER}\w*))(?![^\W_])"
)
_NAMED = re.compile(r"(?i)(?:\b(?:test|run|trial|step|stage|day|case|phase|cycle|zone|batch|no\.) |#)$")
_IN_A_SENTENCE = re.compile(r"(?i)\b(?!(?:in|all|are|is|units?) )[a-z]+ $")
_LISTED = re.compile(r"(?i) ?(?:,|,? and|,? or|to|/|\+|-|&) ?")


@dataclass(frozen=True)
class Mention:
    """A number, or a word that can mean zero. `unit` is an energy unit, perhaps from a heading."""

    start: int
    end: int
    value: Decimal | None
    unit: str | None = None
    shown: str = ""  # what the model sees in its place
    anchor: int = 0  # the character of `shown` at which the model gives the role
    fault: str = ""  # why it cannot serve as an energy


@dataclass(frozen=True)
class View:
    """`anchors` are positions in `text`, one for each mention."""

    text: str
    anchors: list[int]
    mentions: list[Mention]


def view(original: str) -> View:
    text = original.encode(errors="replace").decode().translate(_TYPOGRAPHY)
    mentions = _find(text)
    shown, anchors, at = "", [], 0
    for mention in mentions:
        shown += _tidy(text[at : mention.start])
        anchors.append(len(shown) + mention.anchor)
        shown += mention.shown
        at = mention.end
    return View(shown + _tidy(text[at:]).rstrip(), anchors, mentions)


def _tidy(text: str) -> str:
    text = re.sub(r"\s*[\r\n]\s*", "\n", text)
    return re.sub(r"([-=_*])\1{2,}", r"\1\1", re.sub(r"[ \t]{2,}", "  ", text))


def _find(text: str) -> list[Mention]:
    cells = numeric_cells(text)
    found = list(_matches(text, cells))
    decimal_comma = any(re.fullmatch(r"[\d. ]+,(\d\d?|\d{4,})", match["number"] or "") for match, _ in found)
    mentions = [_mention(text, match, cell, decimal_comma) for match, cell in found]
    declared = _declared_units(text, mentions)
    for n in reversed(range(len(mentions))):
        if (mention := mentions[n]).unit or mention.fault or mention.value is None:
            continue
        unit = _borrowed_unit(text, mentions, n, found[n][1], declared)
        if unit or mention.value == 0:
            mentions[n] = replace(mention, unit=unit or "kJ")
        else:
            mentions[n] = replace(mention, fault="has no energy unit")
    return mentions


def _declared_units(text: str, mentions: list[Mention]) -> set[str]:
    """Units that may speak for the whole text, as in "all in kJ" or "(kJ)"."""
    declared = set()
    for unit in _UNIT.finditer(text):
        before = text[max(0, unit.start() - 20) : unit.start()]
        taken = any(mention.start < unit.start() < mention.end for mention in mentions)
        if before.endswith(("(", "[")) or not (taken or _IN_A_SENTENCE.search(before)):
            declared.add(unit[1])
    return declared


def _matches(text: str, cells: list[Cell]) -> Iterator[tuple[re.Match[str], Cell | None]]:
    at = 0
    for cell in [*cells, None]:
        stop = cell.start if cell else len(text)
        while match := _MENTION.search(text, at, stop):
            # "Test 2 150 kJ" holds two numbers.
            first = re.match(r"\d+(?= \d)", match[0])
            if first and _NAMED.search(text[max(0, match.start() - 8) : match.start()]):
                match = _MENTION.match(text, match.start(), match.start() + first.end()) or match
            yield match, None
            at = match.end()
        if cell and (match := _MENTION.search(text, cell.start, cell.end)):
            yield match, cell
            at = cell.end


def _mention(text: str, match: re.Match[str], cell: Cell | None, decimal_comma: bool) -> Mention:
    start, end = match.span()
    if match["zero"]:
        return Mention(start, end, Decimal(0), "kJ", match[0], len(match[0]) - 1)
    sign = {"": "", "+": "+"}.get((match["sign"] or "").strip(), "-")
    value, fault = None, ""
    try:
        value = number(match["number"], decimal_comma)
        value = value.copy_negate() if sign == "-" else value
    except InputError as error:
        fault = f"is unreadable: {error}"
    if not match["unit"] and match["number"].isalpha():
        shown = match[0]  # "two", "both" and "one" say more as words
        anchor = len(shown) - 1
    else:
        lead = f"{cell.heading}: {sign}" if cell else sign
        shown, anchor = f"{lead}N{' J' if match['unit'] else ''}{match['per'] or ''}", len(lead)
    if match["per"] or (not match["unit"] and not cell and _OTHER_UNIT.match(text, end)):
        return Mention(start, end, value, None, shown, anchor, "is not in a unit of energy")
    return Mention(start, end, value, match["unit"], shown, anchor, fault)


def _borrowed_unit(text: str, mentions: list[Mention], n: int, cell: Cell | None, declared: set[str]) -> str:
    """The unit of a bare number: from its heading, its label, its row, its list, or the whole text."""
    mention = mentions[n]
    start = mentions[n - 1].end if n else 0
    start = earlier.end() if n and (earlier := _OTHER_UNIT.match(text, start)) else start
    before = re.split(r"[\r\n]|\. ", text[start : mention.start].rstrip())[-1]
    last = n + 1 == len(mentions)
    after = text[mention.end : None if last else mentions[n + 1].start]
    beside = re.match(rf"""[ \t|,;"']*(?:units?["']?[:=] ?["']?)?({ENERGY_UNIT})(?!{PER})""", after)
    for label in (beside[1] if beside else "", cell.heading if cell else "", before):
        if _OTHER_LABEL.search(label):
            return ""
        if units := _UNIT.findall(label):
            return units[-1]
    if not last and _LISTED.fullmatch(after) and mentions[n + 1].shown.lstrip("+-").startswith("N"):
        return mentions[n + 1].unit or ""
    return next(iter(declared)) if len({unit.lower() for unit in declared}) == 1 else ""
