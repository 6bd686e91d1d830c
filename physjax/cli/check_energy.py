"""`physjax check-energy`: energy balances given as JSON."""

import argparse

from physjax.checker.documents import MAX_CHARACTERS
from physjax.checker.energy import TOLERANCE_KJ, check_energies
from physjax.checker.status import exit_status
from physjax.checker.text_files import read_text
from physjax.cli.output import print_json


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="a JSON object, an array or JSON Lines; - is standard input"
    )
    parser.add_argument(
        "--tolerance",
        default=TOLERANCE_KJ,
        metavar="ENERGY",
        help="the largest imbalance that passes, in kJ or with a unit (default %(default)s)",
    )


def run(arguments: argparse.Namespace) -> int:
    result = check_energies(read_text(arguments.file, MAX_CHARACTERS), arguments.tolerance)
    batch = isinstance(result, list)
    verdicts = result if isinstance(result, list) else [result]
    if arguments.json:
        rows = [verdict.as_dict() for verdict in verdicts]
        print_json(rows if batch else rows[0])
    else:
        for number, verdict in enumerate(verdicts, 1):
            print(f"{f'{number}: ' if batch else ''}{verdict.status}: {verdict.reason}")
    return exit_status(verdict.status for verdict in verdicts)
