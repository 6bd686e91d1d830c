"""`physjax predict`"""

import argparse
import sys
from collections import Counter
from typing import TYPE_CHECKING, Any

from physjax.cli.options import add_settings, read_settings
from physjax.cli.output import print_json, print_table
from physjax.errors import InputError
from physjax.serialising import write_columns

if TYPE_CHECKING:
    from physjax.training import Prediction

PRINTED_DRAWS = 50


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help="a folder that `physjax train` wrote")
    parser.add_argument("law", metavar="LAW", help="the name or file of one of the run's laws")
    add_settings(parser)
    parser.add_argument("--table", metavar="F.csv", help="a draw a row; --set gives a value for all rows")
    parser.add_argument("--out", metavar="F.csv", help="save the prediction and its band")
    parser.add_argument("--plot", metavar="F.png", help="save a figure")


def run(arguments: argparse.Namespace) -> int:
    from physjax.training import load_run

    if arguments.plot:
        from physjax import plotting

        plotting.check_figure_path(arguments.plot)
    trained = load_run(arguments.run)
    law = trained.ensemble.law(arguments.law)
    parameters: dict[str, Any] = read_settings(law, arguments.set)
    about_table: dict[str, Any] = {}
    if arguments.table:
        from physjax.tables import read_parameters

        table = read_parameters(arguments.table, law)
        if twice := parameters.keys() & table.values.keys():
            raise InputError(f"{', '.join(sorted(twice))} is in both the table and --set. Keep one.")
        parameters |= table.values
        about_table = {"lines": table.lines, "skipped_rows": table.skipped_rows}
        for note in table.notes:
            print(note, file=sys.stderr)
    guess = trained.predict(law, parameters)

    if guess.outside:
        print(
            f"Outside the trained ranges: {', '.join(guess.outside)}. The band does not hold there.",
            file=sys.stderr,
        )
    if not guess.physical:
        print(
            "This run has no amplitude: its curves are shapes with a peak near 1, not quantities.",
            file=sys.stderr,
        )
    if arguments.out:
        write_columns(arguments.out, guess.long_columns())
        print(f"Wrote {arguments.out}", file=sys.stderr)
    if arguments.plot:
        from physjax.training.figures import plot_prediction

        plotting.save_figure(plot_prediction(guess), arguments.plot)
        print(f"Wrote {arguments.plot}", file=sys.stderr)
    if arguments.json:
        print_json(guess.as_dict() | about_table)
    elif arguments.table:
        _print_draws(guess, about_table["lines"])
    else:
        _print_draw(guess, curves=not arguments.out)
    return 0


def _print_draw(guess: "Prediction", curves: bool) -> None:
    if curves:
        names, columns = zip(*guess.long_columns()[:-1], strict=True)
        units = guess.units
        print_table(
            [f"{name} ({units[name]})" if units.get(name) else name for name in names],
            zip(*columns, strict=True),
        )
    if guess.answer is not None:
        answer = f"{guess.answer:.6g} {guess.law.answer_unit or ''}".rstrip()
        print(
            f"answer: {guess.law.answer_text} = {answer} (95%: {guess.answer_low:.6g} to {guess.answer_high:.6g})"
        )
    print(f"in range: {'yes' if guess.in_range else 'NO'}\ncheck: {guess.check.status}. {guess.check.reason}")


def _print_draws(guess: "Prediction", lines: Any) -> None:
    statuses = [verdict.status for verdict in guess.check]
    columns = {
        "line": lines,
        **guess.parameters,
        "answer": guess.answer,
        "in range": guess.in_range,
        "check": statuses,
    }
    shown = {name: column[:PRINTED_DRAWS] for name, column in columns.items() if column is not None}
    print_table(list(shown), zip(*shown.values(), strict=True))
    counts = ", ".join(f"{count:,} {status}" for status, count in Counter(statuses).items())
    print(
        f"{len(lines):,} draws, {(~guess.in_range).sum():,} out of range; {counts}. --out and --json hold the curves."
    )
