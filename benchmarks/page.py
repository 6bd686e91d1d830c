"""The tables of docs/speed.md, from results/. What stands above the marker is written by hand, and kept."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from benchmarks import law_folder, torch_compile
from benchmarks.records import PARTS, part_path
from benchmarks.tables import Result, markdown, target_table

MARKER = "<!-- `python -m benchmarks page` writes all below this line. -->"


def write(out: Path, page: Path) -> None:
    introduction = page.read_text(encoding="utf-8").partition(MARKER)[0] if page.exists() else "# Speed"
    page.write_text(
        "\n\n".join([introduction.rstrip(), MARKER, markdown(_blocks(out, page))]) + "\n", encoding="utf-8"
    )


def _blocks(out: Path, page: Path) -> Iterator[str]:
    results = {name: _read(path) for name in PARTS if (path := part_path(name, out)).exists()}
    folders = [_read(path) for path in sorted(out.glob("laws_*.json"))]
    if {"headline", "torch-compile"} <= results.keys():
        results["headline"]["compile_gain"] = torch_compile.gain(results["torch-compile"])
    targets = [each for name, result in results.items() for each in PARTS[name].targets(result)]
    if targets := targets + [each for result in folders for each in law_folder.targets(result)]:
        yield from ("## Targets", target_table(targets))
    for name, result in results.items():
        yield from (f"## {PARTS[name].TITLE}", _origin(result), *PARTS[name].describe(result))
        if (picture := part_path(name, out).with_suffix(".png")).exists():
            yield f"![{PARTS[name].TITLE}]({Path(os.path.relpath(picture, page.parent)).as_posix()})"
    for result in folders:
        yield f"## Accuracy on {len(result['laws'])} laws of {result['folder']}"
        yield from (_origin(result), *law_folder.describe(result))


def _read(path: Path) -> Result:
    return json.loads(path.read_text(encoding="utf-8"))


def _origin(result: Result) -> str:
    machine = result["hardware"]
    commit = f", at commit {result['commit'][:7]}" if result["commit"] else ""
    smoke = " **A smoke test: these sizes are too small to mean anything.**" if result["smoke"] else ""
    return f"`{result['command']}`, on {machine['cores']} cores of {machine['processor']}{commit}.{smoke}"
