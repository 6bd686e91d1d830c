"""Orbax checkpoints: `weights-*` hold finished seeds, and `state-*` those still in training."""

import shutil
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jax
import numpy as np
import orbax.checkpoint as ocp
from jaxtyping import Float, UInt8

from physjax.training.folder import CHECKPOINTS, damaged


class Finished(NamedTuple):
    seed: int
    weights: Float[np.ndarray, "copies weights"]  # one copy, or one for each law
    losses: Float[np.ndarray, "copies 2"]


class Unfinished(NamedTuple):
    seed: int
    step: int
    state: UInt8[np.ndarray, "bytes"]


class Checkpoints:
    """They hold host arrays, so they open on any set of devices."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute() / CHECKPOINTS
        self._latest_state: Path | None = None

    def save(self, finished: Sequence[Finished], unfinished: Sequence[Unfinished]) -> None:
        superseded, self._latest_state = self._latest_state, None
        if finished:
            self._write(f"weights-{finished[0].seed}", finished)
        if unfinished:
            self._latest_state = self._write(f"state-{unfinished[0].seed}-{unfinished[0].step}", unfinished)
        if superseded:
            _remove(superseded)

    def finished(self) -> Iterator[Finished]:
        return (Finished(int(seed), *rest) for seed, *rest in self._read("weights", Finished._fields))

    def unfinished(self) -> dict[int, Unfinished]:
        """The latest state of each seed that has one."""
        saved = (
            Unfinished(int(seed), int(step), state)
            for seed, step, state in self._read("state", Unfinished._fields)
        )
        return {each.seed: each for each in sorted(saved, key=lambda each: each.step)}

    def tidy(self) -> None:
        """Once every seed has finished, only the weights matter."""
        for path in list(self.folder.iterdir()):
            if path.name.startswith(("state-", "removed-")) or _is_draft(path):
                _remove(path)

    def _write(self, name: str, rows: Sequence[Finished] | Sequence[Unfinished]) -> Path:
        columns = {
            field: np.stack(column)
            for field, column in zip(rows[0]._fields, zip(*rows, strict=True), strict=True)
        }
        _checkpointer().save(
            self.folder / name, columns | {"checksum": np.array([_checksum(columns.values())])}
        )
        return self.folder / name

    def _read(self, kind: str, fields: Sequence[str]) -> Iterator[tuple[Any, ...]]:
        for path in sorted(self.folder.glob(f"{kind}-*")):
            if _is_draft(path):
                continue
            try:
                stored = _checkpointer().restore(path)
                columns = [stored[field] for field in fields]
                intact = stored["checksum"][0] == _checksum(columns)
            except Exception as error:  # orbax and tensorstore raise many kinds
                raise damaged(path, f"it cannot be read ({type(error).__name__})") from None
            if not intact:
                raise damaged(path, "it has changed since it was written")
            yield from zip(*columns, strict=True)


def _checkpointer() -> ocp.Checkpointer:
    # Each process saves its own seeds, and waits for no other.
    me = jax.process_index()
    alone = ocp.options.MultiprocessingOptions(
        primary_host=me, active_processes={me}, barrier_sync_key_prefix=f"{me}"
    )
    handler = ocp.PyTreeCheckpointHandler(multiprocessing_options=alone, use_compression=False)
    return ocp.Checkpointer(handler, multiprocessing_options=alone)


def _checksum(columns: Any) -> int:
    checksum = 0
    for column in columns:
        checksum = zlib.crc32(np.ascontiguousarray(column), checksum)
    return checksum


def _is_draft(path: Path) -> bool:
    return ocp.utils.TMP_DIR_SUFFIX in path.name


def _remove(path: Path) -> None:
    # Renamed first: a kill during the removal must not leave half a checkpoint under a live name.
    shutil.rmtree(path.rename(path.with_name(f"removed-{path.name}")))
