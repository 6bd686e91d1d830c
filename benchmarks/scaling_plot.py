"""The picture of the scaling part."""

from benchmarks.scaling import MODELS
from benchmarks.tables import Result

LINES = {
    "sharded": ("sharded (the default)", "#0072b2", "o"),
    "vmap": ("vmap, one device", "#009e73", "s"),
    "loop": ("jitted, a loop over seeds", "#e69f00", "^"),
    "un-jitted": ("un-jitted", "#666666", "D"),
}


def draw(result: Result, path: str) -> None:
    from physjax.plotting import new_figure, save_figure

    figure, axes = new_figure(1, len(MODELS), size=(4.6, 3.4))
    for panel, (model, title) in zip(axes.flat, MODELS.items(), strict=True):
        rows = [row for row in result["rows"] if row["model"] == model]
        for mode, (label, colour, marker) in LINES.items():
            if mode == "un-jitted":  # too near zero to read off the axis
                rate = next(row["steps_a_second"] for row in rows if row["mode"] == mode)
                panel.annotate(
                    f"{label}: {rate:.2g}", (1, rate), (8, 6), textcoords="offset points", color=colour
                )
            # With one seed, the three compiled modes are the same program.
            shown = [row for row in rows if row["mode"] in (mode, "" if mode == "un-jitted" else "jitted")]
            points = [row["seeds"] for row in shown], [row["steps_a_second"] for row in shown]
            panel.plot(*points, color=colour, marker=marker, label=label, clip_on=False)
        counts = sorted({row["seeds"] for row in rows})
        panel.set(xscale="log", xlabel="seeds", ylabel="steps a second, summed over seeds", title=title)
        panel.set_xticks(counts, [str(count) for count in counts])
        panel.set_ylim(bottom=0)
        panel.yaxis.set_major_formatter("{x:,.0f}")
        panel.minorticks_off()
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
    figure.suptitle(
        f"Training speed: the quick recipe, {result['laws']} laws, {result['devices']} × {result['device']}"
    )
    save_figure(figure, path)
