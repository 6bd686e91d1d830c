"""`python -m benchmarks [PART ...]`, `python -m benchmarks laws FOLDER` and `python -m benchmarks page`."""

import argparse
import sys
import time
from pathlib import Path

from benchmarks import law_folder, page
from benchmarks.processes import ProcessFailedError
from benchmarks.records import PARTS, save_part
from benchmarks.tables import show
from physjax.errors import InputError, suggestion

ON_REQUEST = ("torch-compile", "seeds-an-hour")


def main(words: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--out", type=Path, metavar="DIR", help="the folder of results (default: results)")
    parser.add_argument("--smoke", action="store_true", help="tiny sizes, to test the benchmark itself")
    if words[:1] == ["page"]:
        parser.add_argument("--page", type=Path, default=Path("docs/speed.md"), metavar="F.md")
    elif words[:1] == ["laws"]:
        law_folder.configure(parser)
    else:
        summary = f"of {', '.join(PARTS)} (default: all but {' and '.join(ON_REQUEST)})"
        parser.add_argument("parts", nargs="*", metavar="PART", help=summary)
        words = ["parts", *words]
    arguments = parser.parse_args(words[1:])
    if arguments.smoke and not arguments.out:
        parser.error("--smoke needs --out, so that it cannot replace real results")
    out = arguments.out or Path("results")
    if words[0] == "page":
        page.write(out, arguments.page)
    elif words[0] == "laws":
        law_folder.run(arguments, out)
    else:
        return run_parts(
            arguments.parts or [name for name in PARTS if name not in ON_REQUEST], out, arguments.smoke
        )
    return 0


def run_parts(names: list[str], out: Path, smoke: bool) -> int:
    for name in names:
        if name not in PARTS:
            raise InputError(f"there is no part {name!r}. {suggestion(name, PARTS)}")
    status = 0
    for name in names:
        print(f"Running {name}", file=sys.stderr)
        start = time.perf_counter()
        try:
            result = PARTS[name].measure(smoke)
        except ProcessFailedError as error:  # the other parts are still worth having
            print(f"{name} failed: {error}", file=sys.stderr)
            status = 1
            continue
        result = save_part(
            name, result | {"smoke": smoke, "seconds_to_run": time.perf_counter() - start}, out
        )
        show(PARTS[name].describe(result), PARTS[name].targets(result))
    return status


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except (InputError, ProcessFailedError) as error:
        print(f"benchmarks: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
