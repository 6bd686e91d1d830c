import json
import re
from pathlib import Path

import numpy as np
import pytest

from physjax.cli import main


@pytest.fixture
def check(tmp_path, capsys):
    """A spring of 2 rad/s that is held for its first two seconds, as a European logger saves it."""
    times = np.arange(0, 12, 0.02)
    position = 50 * np.cos(2 * np.maximum(times - 2, 0))
    rows = [f"{1000 * t:.0f};{x:.1f}".replace(".", ",") for t, x in zip(times, position, strict=True)]
    rows[300] = "6000;"
    (tmp_path / "run.csv").write_text("\n".join(["Time (ms);Position (cm)", *rows]))

    def run(*options):
        words = ["check", "spring", str(tmp_path / "run.csv"), "--column", "x=Position", "--set", "m=1000g"]
        status, captured = main([*words, *options, "--json"]), capsys.readouterr()
        return status, json.loads(captured.out) if captured.out else captured.err

    return run


def test_a_window_passes_where_the_whole_file_fails(check, tmp_path):
    status, result = check("--set", "k=4", "--from", "2000ms", "--plot", str(tmp_path / "fit.png"))
    assert (status, result["status"], result["rows"], result["skipped_rows"]) == (0, "consistent", 499, 1)
    assert result["residual"] < 0.005 and (tmp_path / "fit.png").read_bytes().startswith(b"\x89PNG")
    assert check("--set", "k=4")[0] == 1


def test_exit_statuses(check):
    assert check("--set", "k=4.6", "--from", "2")[0] == 1
    assert check("--set", "k=4.6", "--from", "2", "--tolerance", "0.1")[0] == 0
    assert check("--set", "k=4", "--from", "11.9")[0] == 3
    for options, cause in [((), "missing parameter k"), (("--set", "k=4", "--from", "99"), "no row lies")]:
        status, message = check(*options)
        assert status == 2 and cause in message


MANUAL = re.findall(r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs/checker.md").read_text(), re.S)


@pytest.mark.parametrize("example", MANUAL[1:], ids=["jax", "torch", "energy"])
def test_the_manuals_examples_run_and_their_assertions_hold(example):
    if "import torch" in example:
        pytest.importorskip("torch")
    assert "assert" in example
    exec(MANUAL[0] + example, {})
