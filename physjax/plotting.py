"""Figures, drawn without pyplot: no window, and no change to the user's matplotlib settings."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure

from physjax.errors import InputError
from physjax.laws import Law

if TYPE_CHECKING:
    import numpy as np
    from jaxtyping import Float
    from matplotlib.axes import Axes


def new_figure(
    rows: int = 1, columns: int = 1, size: tuple[float, float] = (6.4, 2.6), **options: Any
) -> Any:
    """A figure and its [rows, columns] array of axes. `size` is one panel's; `options` go to `subplots`."""
    figure = Figure(figsize=(size[0] * columns, size[1] * rows + 0.6), layout="constrained")
    axes = figure.subplots(rows, columns, squeeze=False, **options)
    for panel in axes.flat:
        panel.grid(alpha=0.25)
        panel.spines[["top", "right"]].set_visible(False)
    return figure, axes


def check_figure_path(path: str | Path) -> str:
    """The format that the file's name asks for. Call this early to refuse a bad name before any work."""
    kind = Path(path).suffix[1:].lower()
    if kind == "pgf" or kind not in FigureCanvasBase.get_supported_filetypes():  # pgf would run LaTeX
        raise InputError(f"cannot save a figure as {str(path)!r}. End the name with .png, .svg or .pdf.")
    return kind


def save_figure(figure: Figure, path: str | Path) -> None:
    kind = check_figure_path(path)
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, format=kind, dpi=130)


def literal(text: str) -> str:
    """A user's text, escaped so that matplotlib never reads it as mathtext."""
    return text.replace("$", r"\$")


def axis_label(law: Law, key: str) -> str:
    """A name of the law with its unit, as in "x' (m/s)"."""
    unit = law.unit_of(key)
    return literal(f"{key} ({unit})" if unit else key)


def draw_curve(
    panel: "Axes",
    grid: "Float[np.ndarray, ' points']",
    values: "Float[np.ndarray, ' points']",
    low: "Float[np.ndarray, ' points'] | None" = None,
    high: "Float[np.ndarray, ' points'] | None" = None,
    **style: Any,
) -> None:
    (line,) = panel.plot(grid, values, **style)
    if low is not None and high is not None:
        panel.fill_between(grid, low, high, color=line.get_color(), alpha=0.25, linewidth=0, label="95% band")


def plot_trajectory(
    law: Law,
    grid: "Float[np.ndarray, ' points']",
    values: "Float[np.ndarray, 'points outputs']",
    low: "Float[np.ndarray, 'points outputs'] | None" = None,
    high: "Float[np.ndarray, 'points outputs'] | None" = None,
    title: str | None = None,
) -> Figure:
    """A panel for each output, since they differ in unit and size."""
    count = len(law.outputs)
    columns = 1 if count <= 3 else round((count / 2) ** 0.5 + 0.2)
    figure, axes = new_figure(-(-count // columns), columns)
    for index, (panel, output) in enumerate(zip(axes.flat, law.outputs, strict=False)):
        band = () if low is None or high is None else (low[:, index], high[:, index])
        draw_curve(panel, grid, values[:, index], *band)
        panel.set(xlabel=axis_label(law, law.variable), ylabel=axis_label(law, output))
    for panel in axes.flat[count:]:
        panel.remove()
    if low is not None and high is not None:
        axes[0, 0].legend(frameon=False)
    figure.suptitle(literal(law.name if title is None else title))
    return figure
