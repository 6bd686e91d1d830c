"""`physjax extract`: from text to a checked energy balance."""

import argparse
import sys
from typing import TYPE_CHECKING

from physjax.cli.output import format_table, print_json, print_table

if TYPE_CHECKING:
    from physjax.extractor.extraction import Extraction


def configure(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("text", nargs="?", metavar="TEXT", help="one balance in words; - is standard input")
    source.add_argument("--file", metavar="F.jsonl", help='one {"id": ..., "text": ...} a line')
    parser.add_argument("--adapter", metavar="DIR", help="a trained adapter (default: the shipped one)")


def run(arguments: argparse.Namespace) -> int:
    from physjax.checker.status import exit_status
    from physjax.extractor import extract, load_extractor
    from physjax.extractor.rows import extract_rows, read_rows

    if arguments.file is None:
        text = (
            sys.stdin.buffer.read().decode("utf-8-sig", "replace")
            if arguments.text == "-"
            else arguments.text
        )
        found = extract(text, arguments.adapter)
        if arguments.json:
            print_json(found.as_dict())
        else:
            _show(found)
        return exit_status([found.status])

    rows = read_rows(arguments.file)
    results = extract_rows(load_extractor(arguments.adapter), rows)
    pairs = [(row.fields.get("id"), found) for row, found in zip(rows, results, strict=True)]
    if arguments.json:
        print_json([{"id": name, **found.as_dict()} for name, found in pairs])
    else:
        lines = [
            (repr(name), found.status, found.reason, ", ".join(f"{s.role} {s.text!r}" for s in found.spans))
            for name, found in pairs
        ]
        print_table(("id", "status", "explanation", "read from"), lines)
    return exit_status(found.status for found in results)


def _show(found: "Extraction") -> None:
    print(f"{found.status}{' (needs human review)' if found.needs_review else ''}\n{found.reason}")
    if found.spans:
        spans = [(s.role, repr(s.text), f"{s.start}-{s.end}", s.kj) for s in found.spans]
        print(f"\n{format_table(('role', 'text', 'characters', 'kJ'), spans)}")
