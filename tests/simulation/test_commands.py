"""`physjax laws` and `physjax simulate`, as a user runs them."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

from physjax.cli import main
from physjax.cli.output import print_json
from physjax.laws import load_law, parse_law
from physjax.plotting import plot_trajectory, save_figure
from physjax.serialising import write_csv

RC = ["simulate", "rc", "--set", "R=4.7kohm", "--set", "C=1e-6", "--set", "V0=5 V"]


def test_json_csv_and_plot_agree_with_the_closed_form(tmp_path, capsys):
    table, figure = tmp_path / "new" / "rc.csv", tmp_path / "rc.png"
    assert main([*RC, "--json", "--out", str(table), "--plot", str(figure)]) == 0
    document = json.loads(capsys.readouterr().out)
    assert list(document["columns"]) == ["t", "V"]
    assert document["answer"] == pytest.approx(4.7e-3)
    t, volts = np.array(list(document["columns"].values()))
    assert volts == pytest.approx(5 * (1 - np.exp(-t / 4.7e-3)), abs=1e-8)
    assert np.loadtxt(table, delimiter=",", skiprows=1).tolist() == np.c_[t, volts].tolist()
    assert figure.read_bytes().startswith(b"\x89PNG")


def test_the_table_has_units_and_the_answer(capsys):
    assert main(RC) == 0
    header, *rows, answer = capsys.readouterr().out.splitlines()
    assert (header.split(), len(rows), answer) == (["t", "(s)", "V", "(V)"], 50, "answer: tau = 0.0047 s")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (RC[:-2], "missing parameter V0"),
        ([*RC, "--set", "r=1"], "Did you mean 'R'"),
        ([*RC, "--set", "R=1"], "R is set twice"),
        ([*RC[:-1], "V0"], "expected NAME=VALUE"),
        ([*RC[:-1], "V0=nan"], "V0=nan"),
        ([*RC[:-1], "V0=5kg"], "V0=5kg"),
        ([*RC, "--plot", "figure.txt"], "End the name with .png"),
        (["simulate", "damped", *(f"--set={s}" for s in ("k=1", "m=1", "A=1", "c=9"))], "span is undefined"),
        (["laws", "sprung"], "Did you mean 'spring'"),
    ],
)
def test_bad_input_exits_with_2(words, message, capsys):
    assert main(words) == 2
    printed = capsys.readouterr()
    assert message in printed.err
    assert not printed.out


def test_a_shown_law_is_a_law_file(capsys):
    assert main(["laws", "kepler"]) == 0
    assert parse_law(capsys.readouterr().out) == load_law("kepler")
    assert main(["laws", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["laws"]["lc"]["parameters"]["C"]["scale"] == "log"


def test_a_warm_start_needs_no_diffrax_and_a_damaged_cache_does_no_harm(tmp_path):
    def run():
        solve = "physjax.simulate('drag', dict(m=1, b=1)).values[-1, 1]"
        code = f"import sys, physjax; print({solve}, 'diffrax' in sys.modules)"
        environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path)}
        speed, traced = subprocess.check_output(
            [sys.executable, "-c", code], env=environment, text=True
        ).split()
        assert float(speed) == pytest.approx(9.81 * (1 - np.exp(-4)))
        return traced == "True"

    assert [run(), run()] == [True, False]
    (program,) = (tmp_path / "physjax" / "programs").iterdir()
    program.write_bytes(program.read_bytes()[:-100])
    assert run()


def test_text_stays_text(tmp_path, capsys):
    write_csv(tmp_path / "a.csv", ["=SUM(A1)", "x'"], [["-x", np.float64(-1.5)]])
    assert (tmp_path / "a.csv").read_text() == "'=SUM(A1),x'\n'-x,-1.5\n"
    print_json({"a": np.array([1, np.nan])})
    assert capsys.readouterr().out == '{"a": [1.0, null]}\n'

    law = parse_law(load_law("rc").source.replace('V = "V"', r"V = '$\nonsense{$'"))
    values = np.ones((3, 1))
    save_figure(plot_trajectory(law, np.arange(3), values, values - 1, values + 1), tmp_path / "a.svg")
    assert r"\nonsense{" in (tmp_path / "a.svg").read_text()
