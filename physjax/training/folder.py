"""A run's folder: claiming one, and its JSON documents and law files."""

import itertools
import json
import platform
import zlib
from collections.abc import Sequence
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from physjax.errors import InputError
from physjax.laws import Law, parse_law

FORMAT = 1
MANIFEST = "run.json"
REPORT = "report.json"
TIDY_TABLE = "results.csv"
FIGURE = "predictions.png"
CHECKPOINTS = "checkpoints"
PROGRAM = "model.stablehlo.zlib"
LIBRARIES = ("physjax", "jax", "jaxlib", "flax", "optax", "orbax-checkpoint", "diffrax", "numpy", "scipy")


def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in LIBRARIES}


def new_folder() -> Path:
    stem = datetime.now().strftime("runs/%Y-%m-%d-%H%M%S")
    for attempt in itertools.count(1):
        folder = Path(stem if attempt == 1 else f"{stem}-{attempt}")
        try:
            folder.mkdir(parents=True)
        except FileExistsError:
            continue
        break
    return folder


def holds_run(folder: Path) -> bool:
    return (folder / MANIFEST).exists()


def require_free(folder: Path) -> None:
    if holds_run(folder):
        raise InputError(
            f"{folder} already holds a run. Add --resume to continue it, or choose another --out."
        )
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give --out a folder.")
    for name in (REPORT, TIDY_TABLE, FIGURE, CHECKPOINTS, PROGRAM):
        if (folder / name).exists():
            raise InputError(f"{folder} already holds {name}, but no {MANIFEST}. Choose another --out.")


def damaged(path: Path, cause: object) -> InputError:
    return InputError(f"the run is damaged: {path}: {cause}. Restore it from a copy, or train again.")


def write_bytes(path: Path, content: bytes) -> None:
    """Whole or not at all."""
    draft = path.with_name(f".{path.name}.draft")
    draft.write_bytes(content)
    draft.replace(path)


def write_document(path: Path, document: dict[str, Any]) -> None:
    sealed = {"format": FORMAT, "checksum": _checksum(document), **document}
    write_bytes(path, json.dumps(sealed, indent=1, allow_nan=False).encode())


def read_document(path: Path) -> dict[str, Any]:
    try:
        document = json.loads(path.read_bytes())
        stored_format, checksum = document.pop("format"), document.pop("checksum", None)
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise damaged(path, f"it cannot be read ({error})") from None
    if stored_format != FORMAT:
        raise InputError(
            f"{path} has format {stored_format!r}; this physjax reads format {FORMAT}. Upgrade physjax."
        )
    if checksum != _checksum(document):
        raise damaged(path, "it has changed since it was written")
    return document


def read_manifest(folder: Path) -> dict[str, Any]:
    if not holds_run(folder):
        cause = f"it has no {MANIFEST}" if folder.is_dir() else "there is no such folder"
        raise InputError(f"{folder} is not a run: {cause}. Give the folder that `physjax train` wrote.")
    return read_document(folder / MANIFEST)


def describe_laws(laws: Sequence[Law]) -> dict[str, str]:
    """The laws' own text, so that a run needs none of the original files."""
    return {law.name: law.source for law in laws}


def stored_laws(manifest: dict[str, Any]) -> list[Law]:
    return [parse_law(source, f"{name}.toml") for name, source in manifest["laws"].items()]


def _checksum(document: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(document).encode())
