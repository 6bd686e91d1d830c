"""The checker's false alarms and misses, against noise and the size of an error. About a minute on one core.

python benchmarks/checker_rates.py [--odebench FOLDER] > results/checker_rates.md
"""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from physjax.checker import check_trajectories, check_trajectory
from physjax.laws import BUILT_IN, evaluate, load_law

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from closed_forms import exact

POINTS = 50
NOISES = (0, 0.001, 0.003, 0.01, 0.03)
FAULTS = [("parameter", size) for size in (0.02, 0.05, 0.1, 0.2)] + [("jump", size) for size in (0.1, 0.3)]
TRUE_DRAWS, FAULTY_DRAWS = 5000, 200  # a law


def statuses(draws: int, noise: float, fault: str | None = None, size: float = 0) -> Counter[str]:
    """Over the ten laws. Noise and jumps are shares of each output's peak."""
    counts: Counter[str] = Counter()
    random = np.random.default_rng(2027)
    for name in BUILT_IN:
        law = load_law(name)
        parameters = {parameter.name: parameter.at(random.random(draws)) for parameter in law.parameters}
        grid, values, _ = exact(name, parameters, POINTS)
        peak, signs = abs(values).max(1, keepdims=True), random.choice([-1, 1], draws)
        values = values + noise * peak * random.normal(size=values.shape)
        if fault == "parameter":
            parameters[law.parameters[0].name] *= 1 + signs * size
        if fault == "jump":
            after = np.arange(POINTS) >= random.integers(1, POINTS, (draws, 1))
            values = values + (size * signs[:, None] * after)[..., None] * peak
        counts.update(verdict.status for verdict in check_trajectories(law, grid, values, parameters))
    return counts


def published(folder: Path) -> Counter[str]:
    counts: Counter[str] = Counter()
    for name, solution in json.loads((folder / "solutions.json").read_text()).items():
        law, values = load_law(folder / f"{name}.toml"), np.array(solution["values"])
        grid = np.linspace(0, evaluate(law.span, solution["parameters"]), len(values))
        counts[check_trajectory(law, grid, values, solution["parameters"]).status] += 1
    return counts


def print_rows(corner: str, rows: Iterable[Sequence[str]]) -> None:
    header = [corner, *(f"{100 * noise:g}% noise" for noise in NOISES)]
    print(*(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows]), "", sep="\n")


def percent(counts: Counter[str], status: str) -> str:
    return f"{100 * counts[status] / counts.total():.3g}%"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--odebench", type=Path, help="a folder of law files with their solutions.json")
    folder = parser.parse_args().odebench
    print(
        f"# The checker's error rates\n\nFrom `benchmarks/checker_rates.py`: the ten laws at {POINTS} points.\n"
    )
    truths = [statuses(TRUE_DRAWS, noise) for noise in NOISES]
    labels = {"violates_law": "accused (false alarms)", "cannot_check": "`cannot_check`"}
    print_rows(
        f"True solutions, {TRUE_DRAWS * len(BUILT_IN):,} a cell",
        [[label, *(percent(counts, status) for counts in truths)] for status, label in labels.items()],
    )
    rows = []
    for fault, size in FAULTS:
        cells = [statuses(FAULTY_DRAWS, noise, fault, size) for noise in NOISES]
        label = f"first parameter {size:.0%} off" if fault == "parameter" else f"jump of {size:.0%}"
        rows.append([label, *(f"{percent(c, 'consistent')} ({percent(c, 'cannot_check')})" for c in cells)])
    print_rows(f"Missed (`cannot_check`), {FAULTY_DRAWS * len(BUILT_IN):,} a cell", rows)
    if folder:
        counts = published(folder)
        listed = ", ".join(
            f"{counts[each]} `{each}`" for each in ("consistent", "cannot_check", "violates_law")
        )
        print(f"Published ODEBench solutions: {listed}.")


if __name__ == "__main__":
    main()
