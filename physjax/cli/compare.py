"""`physjax compare`"""

import argparse
import sys

from physjax.cli.output import print_json, print_table


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("first", metavar="RUN_A", help="a folder that `physjax train` wrote")
    parser.add_argument("second", metavar="RUN_B", help="another, with the same data and metric")


def run(arguments: argparse.Namespace) -> int:
    from physjax.studies.comparison import compare, remarks, table_rows

    comparison = compare(arguments.first, arguments.second)
    if arguments.json:
        print_json(comparison)
    else:
        header, *rows = table_rows(comparison)
        print_table(header, rows)
        print()
    print(*remarks(comparison), sep="\n", file=sys.stderr if arguments.json else sys.stdout)
    return 0
