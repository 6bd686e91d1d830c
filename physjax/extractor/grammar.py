"""A small template language for the training texts. The phrases are in phrases/*.txt.

## name in out     starts a list of phrases, here for two topics; entries end at a newline or " ;; "
~phrase            is held out of training, for validation and for the test in turn
{a|b|}             picks one
<name>             a phrase from that list; <name.ed> inflects its first word (s, ed, ing)
<name:out>         sets the topic, which @ then stands for; <name:out=other> also sets the role
<name:2>           speaks of the sentence's second term
$in  $-@  $@(no)   a quantity with that role: typed with a sign, or as the given word
$@'                the same without its unit
"""

import functools
import re
from collections import defaultdict
from dataclasses import dataclass, field
from importlib.resources import files
from random import Random

SPLITS = ("train", "validation", "test")
_CHOICE = re.compile(r"\{([^{}]*)\}")
_PART = re.compile(r"<(\w+)(?:\.(\w+))?(?::([\w@]+)(?:=([\w@]+))?)?>|\$([+-]?)([a-z_@]+)(?:\(([^)]*)\)|('))?")
# Words that stay the same throughout one text.
_FIXED = ("system", "unit", "store")


@dataclass(frozen=True)
class Term:
    """One thing for a text to say, such as an inflow ("in") worded as a sum (the variant)."""

    topic: str = ""
    variant: str = ""
    role: str = "@"


@dataclass
class Slot:
    role: str
    sign: str = ""
    word: str | None = None
    bare: bool = False


class NoPhraseError(LookupError):
    """This term has no phrase of the form that the sentence needs."""


@functools.cache
def phrases() -> dict[tuple[str, str], dict[str, list[str]]]:
    """The phrases of each list and topic, by split."""
    lists: dict[tuple[str, str], dict[str, list[str]]] = defaultdict(lambda: {split: [] for split in SPLITS})
    held = 0
    for file in sorted((files(__package__) / "phrases").iterdir(), key=lambda file: file.name):
        for section in re.split(r"(?m)^## ", file.read_text(encoding="utf-8"))[1:]:
            title, *lines = section.splitlines()
            name, *topics = title.split()
            for entry in (entry for line in lines if line for entry in line.split(" ;; ")):
                held += entry.startswith("~")
                split = SPLITS[1 + held % 2] if entry.startswith("~") else "train"
                for topic in topics or [""]:
                    lists[name, topic][split].append(
                        entry.removeprefix("~").replace("\\n", "\n").replace("\\t", "\t")
                    )
    return dict(lists)


@functools.cache
def _irregular() -> dict[str, list[str]]:
    return {forms[0]: forms[1:] for forms in map(str.split, phrases()["irregular", ""]["train"])}


def inflect(phrase: str, form: str) -> str:
    verb, space, rest = phrase.partition(" ")
    stem = re.sub(r"(?<=[^aeiou])y$", "i", verb)
    regular = f"{stem.removesuffix('e')}ed"
    past, participle, *gerund = _irregular().get(verb, [regular, regular])
    present = re.sub(r"(i|s|sh|ch|o|x)$", r"\1e", stem) + "s"
    forms = {
        "s": {"be": "is", "have": "has"}.get(verb, present),
        "past": past,
        "ed": participle,
        "ing": gerund[0] if gerund else re.sub(r"(?<=[^e])e$", "", verb) + "ing",
    }
    return forms[form] + space + rest


@dataclass
class Writer:
    """Expands templates for one text. A quantity comes out as its index in `slots`, between two NULs."""

    random: Random
    split: str
    past: bool
    slots: list[Slot] = field(default_factory=list)
    fixed: dict[str, str] = field(default_factory=dict)
    held_out: int = 0

    def write(self, template: str, term: Term = Term(), terms: tuple[Term, ...] = ()) -> str:
        while "{" in template:
            template = _CHOICE.sub(lambda choice: self.random.choice(choice[1].split("|")), template)
        return _PART.sub(lambda part: self._part(part, term, terms), template).replace("@", term.topic)

    def _part(self, part: re.Match[str], term: Term, terms: tuple[Term, ...]) -> str:
        name, form, topic, role, sign, slot, word, bare = part.groups()
        if slot:
            role = (term.role if slot == "@" else slot).replace("@", term.topic)
            self.slots.append(Slot(role, sign, word, bool(bare)))
            return f"\0{len(self.slots) - 1}\0"
        if name in self.fixed:
            return self.fixed[name]
        if topic and topic.isdigit():
            term = terms[int(topic) - 1]
            name += f"_{term.variant}" if term.variant else ""
        elif topic:
            term = Term(topic.replace("@", term.topic), role=role or term.role)
        text = self.write(self._pick(name, term.topic), term, terms)
        if name in _FIXED:
            self.fixed[name] = text
        return inflect(text, "past" if form == "s" and self.past else form) if form else text

    def _pick(self, name: str, topic: str) -> str:
        entries = phrases().get((name, topic)) or phrases().get((name, ""))
        if not entries:
            raise NoPhraseError(name, topic)
        if self.split != "train" and entries[self.split] and self.random.random() < 0.5:
            self.held_out += 1
            return self.random.choice(entries[self.split])
        return self.random.choice(entries["train"])
