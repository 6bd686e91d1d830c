"""What the benchmarks count and report. Nothing here asserts a speed."""

import json
import sys

import jax
import numpy as np
import pytest

from benchmarks import page
from benchmarks.__main__ import main
from benchmarks.law_folder import outside_draws, pick_files
from benchmarks.prediction import STIFF, damped, robertson
from benchmarks.processes import ProcessFailedError, timed
from benchmarks.records import save_part
from benchmarks.throughput import product_flops
from physjax.errors import InputError
from physjax.laws import load_law
from physjax.simulation.draws import conditions, draw_parameters
from physjax.simulation.field import highest_derivatives


def pytorch(*rows):
    return [
        {"style": style, "seeds_a_process": 1, "first_pass_seconds": 1.0, "seconds_a_seed": seconds}
        for style, seconds in rows
    ]


def test_the_page_judges_targets_keeps_its_prose_and_omits_parts_not_run(tmp_path):
    cold = {"seconds": 40.0, "peak_gb": 1.0, "seeds": 8, "steps": 9, "worst_law": "kepler"}
    cold |= {"median_error": 1e-4, "worst_error": 0.002, "worst_answer_error": 0.001}
    paper = {"seeds": 6, "seeds_a_process": 2, "steps": 7500, "weights": 107_173, "seconds_a_seed": 3.0}
    headline = {"pytorch": pytorch(("plain", 48.0), ("by hand", 7.5)), "paper": paper, "smoke": False}
    save_part("headline", headline | {"default": cold, "quick": cold}, tmp_path)
    path = tmp_path / "speed.md"
    path.write_text("# Speed\n\nProse.\n")

    def verdict(target):
        page.write(tmp_path, path)
        line = next(line for line in path.read_text().splitlines() if target in line)
        return [each.strip() for each in line.split("|")[3:5]]

    assert verdict("against the yardstick") == ["16×", "met"]
    assert verdict("worst law's error") == ["0.002", "**not met**"]
    assert verdict("best PyTorch without") == ["2.5×", "met"]
    compiled = {"laws": ["rc"], "pytorch": pytorch(("compiled", 4.0), ("by hand", 6.0)), "smoke": False}
    save_part("torch-compile", compiled, tmp_path)
    assert verdict("against the best PyTorch") == ["1.67×", "**not met**"]
    text = path.read_text()
    assert text.startswith("# Speed\n\nProse.\n")
    assert text.count("## Targets") == 1
    assert "## Growth" not in text
    assert str(tmp_path) not in (tmp_path / "speed_headline.json").read_text()


def test_a_cold_process_gets_an_empty_cache_of_its_own():
    program = (
        "import os; cache = os.environ['XDG_CACHE_HOME']; print(os.listdir(cache)); os.mkdir(cache + '/x')"
    )
    assert [json.loads(timed([sys.executable, "-c", program]).stdout) for _ in range(2)] == [[], []]


@pytest.mark.parametrize("program", ["1 / 0", "raise SystemExit(2)"])
def test_a_failed_process_is_never_a_timing(program):
    with pytest.raises(ProcessFailedError):
        timed([sys.executable, "-c", program])


def test_flops_count_products_inside_loops_and_calls():
    def work(rows, matrix):
        return jax.lax.fori_loop(0, 3, jax.jit(lambda _, rows: rows @ matrix @ matrix.T), rows)

    program = jax.make_jaxpr(work)(np.ones((4, 5), np.float32), np.ones((5, 7), np.float32))
    assert product_flops(program.jaxpr) == 3 * 2 * (2 * 4 * 5 * 7)


@pytest.mark.parametrize(("law", "by_hand"), [("damped", damped), (STIFF, robertson)])
def test_scipy_is_given_the_same_law(law, by_hand):
    law, generator = load_law(law), np.random.default_rng(0)
    draws, state = draw_parameters(law, 1, generator), generator.random(len(law.states))
    field, start, _ = by_hand(*draws[0])
    values = dict(zip([each.name for each in law.parameters], draws[0], strict=True))
    values |= {symbol.key: value for symbol, value in zip(law.states, state, strict=True)}
    expected = list(highest_derivatives(law, values, np).values())
    np.testing.assert_allclose(field(state, 0)[-len(expected) :], expected)
    np.testing.assert_allclose(start, conditions(law, draws)[0])


def test_each_outside_draw_has_one_parameter_just_outside():
    law = load_law("damped")
    low, high = np.array([(each.low, each.high) for each in law.parameters]).T
    past = np.abs((outside_draws(law, 500) - low) / (high - low) - 0.5) - 0.5
    assert ((past > 0).sum(axis=1) == 1).all()
    assert 0.09 < past.max() <= 0.1


def test_files_are_picked_by_their_endings(tmp_path):
    for name in ("a_03", "a_13", "a_31"):
        (tmp_path / f"{name}.toml").touch()
    assert [path.stem for path in pick_files(tmp_path, ["03", "31"])] == ["a_03", "a_31"]
    with pytest.raises(InputError, match="99"):
        pick_files(tmp_path, ["03", "99"])


def test_an_unknown_part_is_refused_before_any_work():
    with pytest.raises(InputError, match="headline"):
        main(["scaling", "headlin"])
