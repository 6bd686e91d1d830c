"""`physjax simulate`"""

import argparse
import sys

from physjax.cli.options import add_settings, read_settings, whole_number
from physjax.cli.output import print_json, print_table
from physjax.laws import load_law
from physjax.serialising import write_csv


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("law", metavar="LAW", help="a built-in name or a law file")
    add_settings(parser)
    parser.add_argument("--points", type=whole_number(2), default=50, metavar="N", help="default: 50")
    parser.add_argument(
        "--tolerance", type=float, default=1e-10, metavar="X", help="of a step; default: 1e-10"
    )
    parser.add_argument("--out", metavar="F.csv", help="save the trajectory")
    parser.add_argument("--plot", metavar="F.png", help="save a figure")


def run(arguments: argparse.Namespace) -> int:
    from physjax.simulation import simulate

    law = load_law(arguments.law)
    parameters = read_settings(law, arguments.set)
    if arguments.plot:
        from physjax import plotting

        plotting.check_figure_path(arguments.plot)
    truth = simulate(law, parameters, arguments.points, arguments.tolerance)
    columns = {law.variable: truth.grid} | dict(zip(law.outputs, truth.values.T, strict=True))
    rows = zip(*columns.values(), strict=True)
    units = {name: law.unit_of(name) for name in columns}
    if arguments.out:
        write_csv(arguments.out, list(columns), rows)
        print(f"Wrote {arguments.out}", file=sys.stderr)
    if arguments.plot:
        plotting.save_figure(plotting.plot_trajectory(law, truth.grid, truth.values), arguments.plot)
        print(f"Wrote {arguments.plot}", file=sys.stderr)
    if arguments.json:
        print_json(
            {
                "law": law.name,
                "parameters": parameters,
                "columns": columns,
                "units": units,
                "answer": truth.answer,
            }
        )
        return 0
    if not arguments.out:
        print_table([f"{name} ({unit})" if unit else name for name, unit in units.items()], rows)
    if truth.answer is not None:
        print(f"answer: {law.answer_text} = {truth.answer:.6g} {law.answer_unit or ''}".rstrip())
    return 0
