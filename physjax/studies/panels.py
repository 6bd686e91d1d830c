"""Kinds of panel that the studies' figures share."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter, NullLocator

# Okabe and Ito's colours, which stay apart for colour-blind readers.
BLUE, ORANGE, GREEN, PURPLE, SKY, GREY = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#56B4E9", "#555555"
COLOURS = (BLUE, ORANGE, GREEN, PURPLE, GREY)
MARKERS = "osD^v"
PAPER_MARK: dict[str, Any] = {"marker": "*", "color": "black", "markersize": 10, "linestyle": "none"}
FLOOR = 1e-7  # smaller errors are drawn here


def seed_dots(panel: Axes, names: Sequence[str], arms: Mapping[str, Any], log: bool = True) -> None:
    """A dot for each seed and a mark at their median. Each arm is [seeds, names]."""
    width = 0.76 / len(arms)
    for index, (label, table) in enumerate(arms.items()):
        values = np.maximum(table, FLOOR) if log else np.array(table)
        centres = np.arange(len(names)) + (index - (len(arms) - 1) / 2) * width
        spread = np.linspace(-0.3, 0.3, len(values))[:, None] * width
        if len(values) > 1:
            panel.scatter(centres + spread, values, s=7, color=COLOURS[index], alpha=0.45, linewidths=0)
        style = {"color": COLOURS[index], "markersize": 6, "markeredgecolor": "white", "markeredgewidth": 0.5}
        panel.plot(centres, np.median(values, axis=0), MARKERS[index], label=label, **style)  # type: ignore[arg-type]
    categories(panel, names)
    if log:
        panel.set_yscale("log")


def categories(panel: Axes, names: Sequence[str]) -> None:
    slant: dict[str, Any] = (
        {"rotation": 35, "ha": "right", "rotation_mode": "anchor"} if len(names) > 4 else {}
    )
    panel.set_xticks(range(len(names)), names, **slant)
    panel.set_xlim(-0.5, len(names) - 0.5)
    panel.grid(False, axis="x")
    for place in range(1, len(names), 2):
        panel.axvspan(place - 0.5, place + 0.5, color="black", alpha=0.035, linewidth=0)


def ratio_forest(panel: Axes, series: Mapping[str, Mapping[str, Any]]) -> int:
    """Each law's ratio with its interval, from `contrast_tables`. Returns the place of the overall one."""
    names = [*max((each["laws"] for each in series.values()), key=len), "overall"]
    for index, (label, contrasts) in enumerate(series.items()):
        entries = contrasts["laws"] | {"overall": contrasts["overall"]}
        places = np.array([names.index(name) for name in entries]) + (index - (len(series) - 1) / 2) * 0.3
        ratios = [entry["ratio"] for entry in entries.values()]
        intervals(panel, places, ratios, label=label, color=COLOURS[index + 2], marker=MARKERS[index + 2])
    panel.axhline(1, color="black", linewidth=0.8)
    categories(panel, names)
    panel.get_xticklabels()[-1].set_fontweight("bold")
    panel.set_yscale("log")
    return len(names) - 1


def intervals(panel: Axes, places: Any, estimates: Sequence[Mapping[str, Any]], **style: Any) -> None:
    ends = np.array([each["interval"] or [each["value"]] * 2 for each in estimates])
    panel.vlines(places, *ends.T, color=style["color"], linewidth=1.4)
    panel.plot(places, [each["value"] for each in estimates], linestyle="none", markersize=4.5, **style)


def plain_log_ticks(axis: Any) -> None:
    """Over a decade or two, matplotlib's own labels are too few or too many."""
    low, high = axis.get_view_interval()
    decades = np.log10(high / low)
    if decades < 2.2:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)) if decades > 0.8 else MaxNLocator(6))
        axis.set_minor_locator(NullLocator())
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_formatter(NullFormatter())


def legend_above(panel: Axes, columns: int = 3) -> None:
    spacing = {"handlelength": 1.4, "handletextpad": 0.5, "columnspacing": 0.9, "borderaxespad": 0.1}
    panel.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=columns, frameon=False, fontsize=9, **spacing)
