"""`physjax laws`"""

import argparse
from typing import Any

from physjax.cli.output import print_json, print_table
from physjax.laws import BUILT_IN, Law, load_law


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "law", nargs="?", metavar="LAW", help="a built-in name, or a law file to check and show"
    )


def run(arguments: argparse.Namespace) -> int:
    if arguments.law is None:
        laws = [load_law(name) for name in BUILT_IN]
        if arguments.json:
            print_json({"laws": {law.name: _document(law) for law in laws}})
        else:
            print_table(("law", "parameters", "equations", "description"), map(_row, laws))
        return 0
    law = load_law(arguments.law)
    if arguments.json:
        print_json(_document(law))
    else:
        print(law.source.strip())  # itself a law file, so a good start for one's own
    return 0


def _row(law: Law) -> tuple[str, ...]:
    names = " ".join(parameter.name for parameter in law.parameters)
    return law.name, names, "; ".join(equation.text for equation in law.equations), law.description


def _document(law: Law) -> dict[str, Any]:
    return {
        "name": law.name,
        "description": law.description,
        "equations": [equation.text for equation in law.equations],
        "variable": law.variable,
        "unknowns": law.unknowns,
        "outputs": law.outputs,
        "answer": law.answer_text,
        "parameters": {
            p.name: {
                "range": [p.low, p.high],
                "scale": "log" if p.log else "linear",
                "unit": p.unit,
                "quantity": p.quantity,
            }
            for p in law.parameters
        },
        "signature": law.signature,
        "units": law.units,
        "source": law.source,
    }
