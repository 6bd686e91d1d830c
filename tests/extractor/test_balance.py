import re

import pytest

from physjax.extractor.balance import LABELS, best_reading, read
from physjax.extractor.generator import KINDS, example
from physjax.extractor.grammar import phrases
from physjax.extractor.mentions import view


def reading(text, roles, shape="whole"):
    return read(text, view(text).mentions, [*roles.split(), shape])


@pytest.mark.parametrize(
    ("text", "roles", "expected"),
    [
        ("1 MJ; 300 kJ; 200 kJ; 5 kJ", "in out out fall", (1000, 500, -5)),
        ("three 10 kJ; 4 kJ twice; -2 kJ", "count in out count_back rise", (30, 8, -2)),
        ("9 kJ; -7 kJ; 50 kJ; 40 kJ", "in out before after", (9, 7, -10)),
        ("9 kJ; 4 kJ; 5 kJ; 1 kJ; 8 kJ", "in_total in in out rise", (9, 1, 8)),
        ("adiabatic 9 kJ; 9 kJ", "sealed in rise", (9, 0, 9)),
    ],
)
def test_arithmetic(text, roles, expected):
    assert reading(text, roles).energies == expected


@pytest.mark.parametrize(
    ("text", "roles", "reason"),
    [
        ("9 kJ; 8 kJ", "in rise", "does not give the energy output"),
        ("9 kW; 1 kJ; 8 kJ", "in out rise", "'9' is not in a unit of energy"),
        ("9 kJ; 1; 8 kJ", "in out rise", "'1' has no energy unit"),
        ("900 kJ; 901 kJ; 1 kJ; 8 kJ", "in in_total out rise", "both 900 kJ and 901 kJ"),
        ("9 kJ; 1 kJ; -8 kJ", "in out fall", "sign or direction"),
        ("9 kJ; 1 kJ; 8 kJ", "in out after", "one value before and one after"),
        ("9 kJ; 1 kJ; 8 kJ", "in unclear rise", "ambiguous"),
    ],
)
def test_refusals(text, roles, reason):
    found = reading(text, roles)
    assert found.energies is None
    assert reason in found.reason


def test_confidence_adds_up_the_labellings_that_agree():
    text = "9 kJ; 1 kJ; 8 kJ"
    rows = [{"in": 0.4, "in_total": 0.4, "other": 0.2}, {"out": 1}, {"rise": 0.9, "fall": 0.1}, {"whole": 1}]
    best = best_reading(text, view(text).mentions, [[row.get(label, 0) for label in LABELS] for row in rows])
    assert best.energies == (9, 1, 8)
    assert best.confidence == pytest.approx(0.72)


@pytest.mark.parametrize("split", ["train", "test"])
def test_true_roles_give_the_generators_own_energies(split):
    texts = [example(split, index) for index in range(1500)]
    for text in texts:
        mentions = view(text.text).mentions
        assert read(text.text, mentions, text.labels(mentions)).energies == text.energies, text.text
        assert not re.search(r"[@§\0]|<\w+[:.]\w", text.text)
    assert {text.kind for text in texts} == set(KINDS)


def test_generator_is_seeded():
    assert example("train", 5) == example("train", 5) != example("train", 5, seed=1)


def test_held_out_phrases_are_not_training_phrases():
    for splits in phrases().values():
        assert not set(splits["train"]) & {*splits["validation"], *splits["test"]}
        assert not set(splits["validation"]) & set(splits["test"])
