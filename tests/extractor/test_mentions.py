from contextlib import suppress
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from physjax.errors import InputError
from physjax.extractor.balance import energy
from physjax.extractor.mentions import view


def energies(text):
    found = []
    for mention in view(text).mentions:
        with suppress(InputError):
            found.append(float(energy(mention)))
    return found


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("got 17kJ.", [17]),
        ("3,400 kJ and 2.5 kJ", [3400, 2.5]),
        ("3 400 kJ, 3\u202f400 kJ, 3'400 kJ", [3400] * 3),
        ("6,75 kJ and 1.250,5 kJ", [6.75, 1250.5]),
        ("0,125 kJ", [0.125]),
        ("1,234,567 J", [1234.567]),
        ("3.5E2 kJ, 3.5 x 10^2 kJ, 3.5×10² kJ, 3.5*10**2 kJ, 10^3 J", [350, 350, 350, 350, 1]),
        ("4 × 10⁻³ MJ or 4e-3 MJ", [4, 4]),
        ("−8 kJ, -8 kJ, –8 kJ, minus 8 kJ, ΔU = - 8 kJ, (-8 kJ)", [-8] * 6),
        ("- 8 kJ in\nout - 9 kJ", [8, 9]),
        ("two thousand three hundred and forty-five joules", [2.345]),
        ("a hundred kJ, one point two five MJ, 2.5 million J", [100, 1250, 2500]),
        ("half a kWh, 1½ kWh, 3/4 kWh, two and a half kWh", [1800, 5400, 2700, 9000]),
        ("12k J", [12]),
        ("5 MJ, 5 mJ, 5 kcal, 5 Cal, 5 cal", [5000, 5e-6, 20.92, 20.92, 0.02092]),
        ("2 kW·h, 2 kilowatt-hours, 2 watt hours", [7200, 7200, 7.2]),
        ("100 ± 5 kJ", [100]),
        ("a 40-kJ pulse", [40]),
        ("In test 2 150 kJ went in", [150]),
        ("3 x 40 kJ", [40]),
        ("Qin=4kJ,Qout=3kJ", [4, 3]),
        ("10, 20 and 30 MJ", [10_000, 20_000, 30_000]),
        ("in_wh: 10\nout_kj: 20\npower_kw: 3", [36, 20]),
        ("a (kJ),b (MJ),c (kJ)\r\n120,100,300", [120, 100_000, 300]),
        ("a [J];b [J]\n\n1,5;2,5", [0.0015, 0.0025]),
        ("| a | 7 | MJ |\n| b | 8 | kJ |", [7000, 8]),
        ("Hello, team\nthe input was 1,250 kJ", [1250]),
        ("All in MJ\nin 4\nout 3", [4000, 3000]),
    ],
)
def test_spellings(text, expected):
    assert energies(text) == pytest.approx(expected)


@pytest.mark.parametrize(
    "text",
    [
        "5 kW",
        "5 kJ/kg",
        "5 kJ per hour",
        "5 J/(kg K)",
        "5 kJ kg⁻¹",
        "5 mj",
        "5",
        "5 jars",
        "1,2,3 kJ",
        "1e999 kJ",
    ],
)
def test_what_is_no_energy(text):
    assert energies(text) == []


def test_a_thousands_mark_is_ambiguous_beside_decimal_commas():
    assert energies("1,250 kJ and 3,5 kJ") == [3.5]


def test_the_model_sees_signs_and_headings_but_no_values():
    assert view("lost −1.5 MJ at 20 °C").text == "lost -N J at N °C"
    assert view("in,out\n5,6").text == "in,out\nin: N,out: N"


def test_values_are_exact():
    assert energy(view("0.1 kcal").mentions[0]) == Decimal("0.4184")


PIECES = [
    *'0123456789.,;|\t\n -+−/^×e½²("',
    "kJ",
    " MJ",
    "10^",
    "two ",
    "hundred ",
    "half a ",
    "no",
    "\ud800",
]


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join) | st.text())
def test_any_text_gives_ordered_spans(text):
    seen = view(text)
    edges = [edge for mention in seen.mentions for edge in (mention.start, mention.end)]
    assert edges == sorted(edges)
    assert all(seen.text[anchor].strip() for anchor in seen.anchors)
    assert len(energies(text)) <= len(seen.mentions)
