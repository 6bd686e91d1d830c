"""`physjax train`"""

import argparse
import sys

from physjax.cli.options import non_negative_int, positive_int, whole_number
from physjax.cli.output import print_json, print_table
from physjax.models import MODELS
from physjax.training.recipes import RECIPES

NUMBERS = (
    ("--seeds", positive_int, "how many seeds (default: 8)"),
    ("--first-seed", non_negative_int, "default: 0"),
    ("--steps", positive_int, "default: the recipe's, which follows from the problem"),
    ("--draws", whole_number(2), "training draws of each law (default: the recipe's)"),
    ("--points", whole_number(2), "points of a trajectory (default: 50)"),
    ("--data-seed", non_negative_int, "sets the draws, which all seeds share (default: 0)"),
    ("--seeds-per-vmap", positive_int, "seeds that a device trains at a time (default: the fastest)"),
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "laws", nargs="*", metavar="LAW", help="built-in names or law files (default: all ten)"
    )
    parser.add_argument("--model", choices=MODELS, help="default: physformer")
    parser.add_argument("--recipe", choices=RECIPES, help="default: default")
    for flag, kind, summary in NUMBERS:
        parser.add_argument(flag, type=kind, metavar="N", help=summary)
    parser.add_argument("--start-from", metavar="RUN", help="begin from a saved run's weights")
    parser.add_argument("--out", metavar="DIR", help="default: a new folder under runs/")
    parser.add_argument("--resume", action="store_true", help="continue the run in --out")


def run(arguments: argparse.Namespace) -> int:
    import jax

    from physjax.training import summary, train
    from physjax.training.folder import FIGURE

    options = {
        name: value for name, value in vars(arguments).items() if name not in ("command", "json", "laws")
    }
    finished = train(arguments.laws or None, **options)
    if jax.process_index():  # of several hosts, the first speaks
        return 0
    if arguments.json:
        print_json(finished.report)
    else:
        header, *rows = summary.table_rows(finished.report)
        print_table(header, rows)
        print()
    print(
        *summary.remarks(finished.report),
        f"Saved the run in {finished.folder}, with a figure in {FIGURE}.",
        sep="\n",
        file=sys.stderr if arguments.json else sys.stdout,
    )
    return 0
