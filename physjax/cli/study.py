"""`physjax study`"""

import argparse
import sys

from physjax.cli.options import positive_int, whole_number
from physjax.cli.output import print_json
from physjax.studies import SEEDS, STUDIES


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "name", choices=[*STUDIES, "all"], metavar="NAME", help=f"{', '.join(STUDIES)} or all"
    )
    parser.add_argument("--out", metavar="DIR", help="for NAME.json and NAME.png (default: results)")
    parser.add_argument("--runs", metavar="DIR", help="keeps and shares trainings (default: runs/studies)")
    parser.add_argument("--seeds", type=whole_number(2), default=SEEDS, metavar="N", help=f"default: {SEEDS}")
    parser.add_argument("--steps", type=positive_int, metavar="N", help="cut each training short, as a trial")


def run(arguments: argparse.Namespace) -> int:
    from physjax.studies import run_studies
    from physjax.studies.documents import verdict_lines

    documents, text = {}, sys.stderr if arguments.json else sys.stdout
    studies = run_studies(arguments.name, arguments.out, arguments.runs, arguments.seeds, arguments.steps)
    for folder, document in studies:
        name = document["study"]
        documents[name] = document
        saved = f"Saved {name}.json and {name}.png in {folder}.\n"
        print(*verdict_lines(document), saved, sep="\n", file=text, flush=True)
    if arguments.json:
        print_json(documents.get(arguments.name, documents))
    return 0
