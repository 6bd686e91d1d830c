"""The data, with each equation's imbalance beneath."""

import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from physjax.checker.trajectory import Verdict
from physjax.laws import Law
from physjax.plotting import axis_label, literal, new_figure

MAX_POINTS = 4000
MAX_PANELS = 8


def plot_verdict(
    law: Law, grid: np.ndarray, values: np.ndarray, columns: Sequence[str], verdict: Verdict
) -> Figure:
    shown = columns[:MAX_PANELS]
    figure, axes = new_figure(len(shown) + 1, size=(8, 2.4), sharex=True)
    for panel, name, column in zip(axes.flat, shown, values.T, strict=False):
        present = ~np.isnan(column)
        panel.plot(*_thinned(grid[present], column[present]), ".-", markersize=3, linewidth=0.6)
        panel.set_ylabel(axis_label(law, name))
    below = axes[-1, 0]
    for profile in verdict.profiles:
        label = literal(textwrap.shorten(profile.text.removeprefix("the "), 70))
        (line,) = below.plot(
            *_thinned(profile.times, 100 * profile.imbalance), ".-", markersize=3, label=label
        )
        every = slice(None, None, 1 + len(profile.times) // MAX_POINTS)
        times, allowed = profile.times[every], 100 * profile.allowed[every]
        below.fill_between(times, -allowed, allowed, color=line.get_color(), alpha=0.15, linewidth=0)
    below.set(xlabel=axis_label(law, law.variable), ylabel="residual (% of terms)\nshaded: allowed")
    if 0 < len(verdict.profiles) <= MAX_PANELS:
        figure.legend(loc="outside lower center", frameon=False, fontsize="small")
    summary = "" if verdict.residual is None else f", residual {verdict.residual:.2g}"
    figure.suptitle(literal(f"{law.name}: {verdict.status}{summary}"))
    return figure


def _thinned(times: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The extremes of each stretch, so that a spike in a long file still shows."""
    size = 2 * len(values) // MAX_POINTS
    if size <= 2:
        return times, values
    blocks = np.pad(values, (0, -len(values) % size), mode="edge").reshape(-1, size)
    extremes = np.stack([blocks.argmin(-1), blocks.argmax(-1)]) + size * np.arange(len(blocks))
    kept = np.unique(extremes)
    return times[kept], values[kept]
