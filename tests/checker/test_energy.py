import json
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from physjax.checker import check_energy
from physjax.cli import main

KEYS = ("energy_in_kj", "energy_out_kj", "stored_energy_change_kj")


def text(inflow="120.3", outflow="90.1", stored="29.7", more=""):
    return (
        f'{{"energy_in_kj": {inflow}, "energy_out_kj": {outflow}, "stored_energy_change_kj": {stored}{more}}}'
    )


def test_the_tolerance_is_exact_inclusive_and_adjustable():
    for balance in (
        text(),
        json.loads(text()),
        dict(zip(KEYS, np.float32([120.3, 90.1, 29.7]), strict=True)),
    ):
        assert (check_energy(balance).status, check_energy(balance).residual) == ("consistent", 0.5)
    assert check_energy(text(stored="29.69999999999999999999999999999999")).status == "violates_conservation"
    assert check_energy(text(), tolerance="499 J").status == "violates_conservation"
    assert check_energy(text("1e40", "1e40", "-1")).residual == 1


def test_the_models_own_verdict_is_ignored_and_reported():
    verdict = check_energy(text(stored="20", more=', "residual_kj": 0, "physics_status": "consistent"'))
    assert (verdict.status, verdict.residual) == ("violates_conservation", 10.2)
    assert "residual '0' disagrees" in verdict.reason and "status 'consistent' disagrees" in verdict.reason
    assert (
        "disagrees"
        not in check_energy(text(more=', "residual_kj": 0.5, "physics_status": "consistent"')).reason
    )


def test_units_and_fences():
    verdict = check_energy(
        "Here you are:\n```json\n" + text('"1 kWh"', '"3,7 MJ"', '"−100 000 J"') + "\n```\nDone."
    )
    assert [verdict.as_dict()[key] for key in (*KEYS, "residual_kj")] == [3600, 3700, -100, 0]


@pytest.mark.parametrize(
    ("balance", "cause"),
    [
        (text(stored="null"), "stored_energy_change_kj is missing"),
        ("{}", "energy_in_kj is missing"),
        (text("NaN"), "NaN"),
        (text('"nan"'), "not a finite number"),
        (text(stored="-Infinity"), "infinite"),
        (text("1e999999999"), "out of range"),
        (text("9" * 5000), "out of range"),
        (text("true"), "boolean"),
        (text("[1]"), "array"),
        (text(more=', "energy_in_kj": 120.3'), "repeated"),
        (text('"120.3 kW"'), "power"),
        (text('"120.3 kg"'), "cannot convert"),
        (text('"1,250 kJ"'), "ambiguous"),
        (text("-1", "-1", "0"), "negative"),
        (text(more=', "explanation": ' + "[" * 100_000), "nested"),
        (text()[:-9], "not valid JSON"),
        ("", "empty"),
    ],
    ids=lambda value: value[:30],
)
def test_faults_are_named_and_never_pass(balance, cause):
    verdict = check_energy(balance)
    assert verdict.status == "cannot_check" and cause in verdict.reason


@settings(derandomize=True, deadline=None)
@given(*[st.decimals(0, 10**6, places=3)] * 2, st.decimals(-1, 1, places=3))
def test_the_residual_is_what_was_left_out(inflow, outflow, missing):
    verdict = check_energy(text(inflow, outflow, inflow - outflow - missing))
    assert verdict.residual == float(missing)
    assert (verdict.status == "consistent") == (abs(missing) <= Decimal("0.5"))


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text('{}[]",:.-+019eE kJW^/\\`\nN', max_size=14))
def test_no_text_crashes_it(junk):
    for balance in (junk, text(junk), text(json.dumps(junk))):
        assert json.dumps(check_energy(balance).as_dict(), allow_nan=False)


@pytest.mark.parametrize(
    ("content", "status", "rows"),
    [
        (text(), 0, None),
        (text("1"), 1, None),
        (f"[{text()}]", 0, 1),
        (f"\ufeff{text()}\r\n\r\n{text('1')}\r\n", 1, 2),
        (f"{text('1')}\n{text()[:-9]}\n{text()}", 3, 3),
    ],
)
def test_the_command_takes_objects_arrays_and_lines(tmp_path, capsys, content, status, rows):
    (tmp_path / "in.json").write_text(content, newline="")
    assert main(["check-energy", str(tmp_path / "in.json"), "--json"]) == status
    result = json.loads(capsys.readouterr().out)
    assert list(result[0] if rows else result) == [*KEYS, "residual_kj", "physics_status", "explanation"]
    assert rows is None or len(result) == rows
