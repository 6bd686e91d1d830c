"""The parts, and their files in results/.

A part is a module with TITLE, `measure(smoke) -> result`, `describe(result) -> Markdown blocks` and
`targets(result)`.
"""

import json
from pathlib import Path
from typing import Any

from benchmarks import (
    commands,
    growth,
    headline,
    prediction,
    scaling,
    scaling_plot,
    seeds_an_hour,
    torch_compile,
)
from benchmarks.processes import call
from benchmarks.tables import Result
from physjax.provenance import LIBRARIES, provenance

PARTS: dict[str, Any] = {
    "headline": headline,
    "torch-compile": torch_compile,
    "scaling": scaling,
    "seeds-an-hour": seeds_an_hour,
    "commands": commands,
    "prediction": prediction,
    "growth": growth,
}


def part_path(name: str, out: Path) -> Path:
    return out / f"speed_{name}.json"


def save_part(name: str, result: Result, out: Path) -> Result:
    path = part_path(name, out)
    result = provenance(f"python -m benchmarks {name}", (*LIBRARIES, "torch")) | result
    out.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(result, indent=1, allow_nan=False) + "\n")
    if name == "scaling":
        call(scaling_plot.draw, result, path.with_suffix(".png").absolute())
    return result
