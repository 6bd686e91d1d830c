"""The files that finish a run: the tidy table, the figure, and last the report."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from physjax.cli.output import write_csv
from physjax.training.ensemble import Ensemble
from physjax.training.evaluation import Example
from physjax.training.folder import FIGURE, REPORT, TIDY_TABLE, write_document
from physjax.training.scaling import peaks
from physjax.training.summary import TIDY_HEADER, tidy_rows

MOST_PANELS = 40
MOST_DOTS = 50


def write_outputs(ensemble: Ensemble, report: dict[str, Any], examples: Mapping[str, Example]) -> None:
    write_csv(ensemble.folder / TIDY_TABLE, TIDY_HEADER, tidy_rows(report))
    _draw(ensemble, report, examples)
    write_document(ensemble.folder / REPORT, report)


def _draw(ensemble: Ensemble, report: Mapping[str, Any], examples: Mapping[str, Example]) -> None:
    from physjax import plotting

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
        law, (grid, truth, mean, half_width) = ensemble.laws[name], examples[name]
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
    plotting.save_figure(figure, ensemble.folder / FIGURE)
