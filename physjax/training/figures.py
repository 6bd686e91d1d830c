"""Figures of predictions: a run's against the truth, and a query's."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.figure import Figure

from physjax import plotting
from physjax.laws import Law
from physjax.training.scaling import peaks

if TYPE_CHECKING:
    from physjax.training.evaluation import Example
    from physjax.training.prediction import Prediction

MOST_PANELS = 40
MOST_DOTS = 50
MOST_DRAWS = 10


def plot_prediction(guess: "Prediction") -> Figure:
    """A panel for each output, with the first draws of a table."""
    grid = np.atleast_2d(guess.grid)
    values, low, high = (part.reshape(*grid.shape, -1) for part in (guess.values, guess.low, guess.high))
    title = f"{guess.law.name}: mean over seeds"
    title += f", first {MOST_DRAWS} of {len(grid):,} draws" * (len(grid) > MOST_DRAWS)
    title += " (outside the trained ranges)" * (not np.atleast_1d(guess.in_range)[:MOST_DRAWS].all())
    figure = plotting.plot_trajectory(guess.law, grid[0], values[0], low[0], high[0], title)
    for output, panel in enumerate(figure.axes):
        for draw in range(1, min(len(grid), MOST_DRAWS)):
            plotting.draw_curve(panel, grid[draw], *(part[draw, :, output] for part in (values, low, high)))
        if not guess.physical:
            panel.set_ylabel(plotting.literal(f"shape of {guess.law.outputs[output]} (no unit)"))
    return figure


def plot_held_out(
    laws: Mapping[str, Law], report: Mapping[str, Any], examples: "Mapping[str, Example]"
) -> Figure:
    worst = sorted(examples, key=lambda name: report["laws"][name]["error"])[-MOST_PANELS:]
    names = [name for name in examples if name in worst]
    columns = min(5, len(names))
    figure, axes = plotting.new_figure(
        math.ceil(len(names) / columns), columns, (max(3.3, 8 / columns), 2.9), sharey=True
    )
    # Fixed margins: a layout engine draws everything twice, which costs a second.
    width, height = figure.get_size_inches()
    figure.set_layout_engine(None)
    figure.subplots_adjust(0.9 / width, 0.6 / height, 1 - 0.2 / width, 1 - 0.8 / height, 0.12, 0.45)
    for panel, name in zip(axes.flat, names, strict=False):
        law, (grid, truth, mean, half_width) = laws[name], examples[name]
        truth, mean, half_width = np.array([truth, mean, half_width]) / peaks(truth)
        dots = slice(None, None, math.ceil(len(grid) / MOST_DOTS))
        for output, label in enumerate(law.outputs):
            colour, curve, half = f"C{output}", mean[:, output], half_width[:, output]
            panel.fill_between(grid, curve - half, curve + half, color=colour, alpha=0.25, linewidth=0)
            panel.plot(grid, curve, color=colour, linewidth=1.2, label=plotting.literal(f" {label}"))
            panel.plot(grid[dots], truth[dots, output], ".", color=colour, markersize=4)
        panel.set_title(plotting.literal(f"{name}: {report['laws'][name]['error']:.1e}"), fontsize=10, y=1)
        panel.set_xlabel(plotting.axis_label(law, law.variable))
        panel.locator_params(nbins=4)
        panel.legend(loc="lower left", fontsize=8, ncols=4, handlelength=1, framealpha=0.7)
    for panel in axes.flat[len(names) :]:
        panel.remove()
    for panel in axes[:, 0]:
        panel.set_ylabel("value / true peak")
    metric = report["metric"].replace("_", " ")
    figure.suptitle(
        f"A median held-out draw: truth (dots), mean over seeds (line), and the law's {metric}", fontsize=11
    )
    return figure
