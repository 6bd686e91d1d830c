"""The `physjax` command. Only the chosen command's module is imported, so each starts quickly."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from physjax.errors import InputError

# Each has a module here with `configure(parser)` and `run(arguments) -> exit status`.
COMMANDS = {
    "laws": "list the built-in laws, or describe one",
    "simulate": "solve a law for one set of parameters",
    "train": "train many seeds of a surrogate at once",
    "predict": "predict from a saved run, with a 95% band",
    "compare": "compare two runs, seed by seed",
    "check": "check a measured trajectory against a law",
    "check-energy": "check an energy balance given as JSON",
    "study": "test one of the paper's claims, or all",
    "extract": "turn engineering text into a checked energy balance",
    "extractor": "train or evaluate the extractor's adapter",
}
BAD_INPUT = 2
INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(prog="physjax", description="Laws as text, surrogates and a checker.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary.replace("%", "%%"), description=summary)
        if words[:1] == [name]:
            module = import_module(f"physjax.cli.{name.replace('-', '_')}")
            command.add_argument("--json", action="store_true", help="print one JSON document")
            module.configure(command)
    arguments = parser.parse_args(words)
    try:
        return module.run(arguments)
    except (InputError, OSError) as error:
        print(f"physjax: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt as interrupt:
        print("physjax: interrupted.", *getattr(interrupt, "__notes__", ()), file=sys.stderr)
        return INTERRUPTED
