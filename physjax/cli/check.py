"""`physjax check`: a measured trajectory against a law."""

import argparse
import math
import sys

from physjax.checker.status import TOLERANCE, exit_status
from physjax.cli.options import add_settings, read_settings
from physjax.cli.output import print_json
from physjax.errors import InputError
from physjax.laws import load_law
from physjax.units import parse_value


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("law", metavar="LAW", help="a built-in name or a law file")
    parser.add_argument("file", metavar="FILE", help="a table saved as text; - is standard input")
    add_settings(parser)
    for option, metavar, summary in (
        (
            "--column",
            "NAME=HEADER_OR_NUMBER",
            "where the file holds one of the law's names; numbers count from 1",
        ),
        ("--unit", "NAME=UNIT", "a column's unit, where its header gives none or another"),
    ):
        parser.add_argument(option, action="append", default=[], type=_pair, metavar=metavar, help=summary)
    parser.add_argument("--from", dest="start", metavar="TIME", help="check from here on (0.3, or 300ms)")
    parser.add_argument("--to", dest="end", metavar="TIME", help="check up to here")
    parser.add_argument(
        "--tolerance",
        type=float,
        default=TOLERANCE,
        metavar="X",
        help="the share of its terms by which an equation may be off, beyond noise (default %(default)s)",
    )
    parser.add_argument("--plot", metavar="F.png", help="draw the data, with the residual beneath")


def run(arguments: argparse.Namespace) -> int:
    from physjax.checker import check_trajectory
    from physjax.tables import read_measurement

    law = load_law(arguments.law)
    parameters = read_settings(law, arguments.set)
    start, end = (
        default if text is None else parse_value(text, law.unit_of(law.variable))
        for text, default in ((arguments.start, -math.inf), (arguments.end, math.inf))
    )
    data = read_measurement(arguments.file, law, _once(arguments.column), _once(arguments.unit), (start, end))
    verdict = check_trajectory(
        law, data.grid, data.values, parameters, tolerance=arguments.tolerance, columns=data.columns
    )
    if arguments.plot:
        from physjax.checker.figure import plot_verdict
        from physjax.plotting import save_figure

        save_figure(plot_verdict(law, data.grid, data.values, data.columns, verdict), arguments.plot)
    for note in data.notes:
        print(note, file=sys.stderr)
    if arguments.json:
        counts = {"rows": len(data.grid), "skipped_rows": data.skipped_rows}
        print_json(verdict.as_dict() | counts | {"columns": data.columns, "notes": data.notes})
    else:
        residual = "" if verdict.residual is None else f"residual {verdict.residual:.2g}, "
        print(f"{verdict.status} ({residual}{len(data.grid):,} rows)\n{verdict.reason}")
    return exit_status([verdict.status])


def _pair(text: str) -> tuple[str, str]:
    name, _, value = (part.strip() for part in text.partition("="))
    if not (name and value):
        raise argparse.ArgumentTypeError(f"expected a name, = and a value, not {text!r}")
    return name, value


def _once(pairs: list[tuple[str, str]]) -> dict[str, str]:
    if len(dict(pairs)) < len(pairs):
        raise InputError("a name is given twice to --column or --unit; keep one")
    return dict(pairs)
