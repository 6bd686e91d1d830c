import math
from decimal import Decimal

import pint
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from physjax.errors import InputError
from physjax.units import kilojoules, parse_value


@pytest.mark.parametrize(
    ("text", "unit", "value"),
    [
        ("4.7kohm", "ohm", 4700),
        ("4.7 kΩ", "ohm", 4700),
        ("100nF", "F", 1e-7),
        ("−2e-3", None, -0.002),
        ("12,5", None, 12.5),
        ("0,250", None, 0.25),
        ("1 250,5 g", "kg", 1.2505),
        ("1,250.5", None, 1250.5),
        ("1.250.000", None, 1.25e6),
        ("30°", "rad", math.pi / 6),
        ("20 degC", "K", 293.15),
        ("3 cm/s²", "m/s^2", 0.03),
        ("2 m s-1", "km/h", 7.2),
        ("50 Hz", "rad/s", 100 * math.pi),
        ("60 rpm", "Hz", 1),
    ],
)
def test_values(text, unit, value):
    assert parse_value(text, unit) == pytest.approx(value, rel=1e-14)


@pytest.mark.parametrize(
    ("text", "unit", "cause"),
    [
        ("1,250", None, "ambiguous"),
        ("1.2.3", None, "not a number"),
        ("nan", None, "not a finite number"),
        ("1e999", None, "out of range"),
        ("3 kg", "m", "cannot convert"),
        ("3 kg", None, "declares none"),
        ("3 ticks", "m", "not a known unit"),
        ("1 m^9^9^9^9", "m", "not a known unit"),
    ],
)
def test_refusals(text, unit, cause):
    with pytest.raises(InputError, match=cause):
        parse_value(text, unit)


def test_energies_agree_with_pint():
    registry = pint.UnitRegistry()
    for unit in (
        "J",
        "mJ",
        "MJ",
        "GJ",
        "Wh",
        "kWh",
        "MWh",
        "kW*h",
        "cal",
        "kcal",
        "Btu",
        "keV",
        "megajoules",
        "erg",
    ):
        assert float(kilojoules(Decimal(3), unit)) == pytest.approx(registry.convert(3, unit, "kJ"), rel=1e-6)
    assert kilojoules(Decimal("0.1"), "KWH") == 360
    with pytest.raises(InputError, match="ambiguous"):
        kilojoules(Decimal(1), "mj")


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text("019.,-+eE msk^*/()°²%", max_size=12))
def test_any_text_is_a_number_or_a_message(text):
    try:
        assert math.isfinite(parse_value("1" + text, "m"))
    except InputError as error:
        assert str(error)
