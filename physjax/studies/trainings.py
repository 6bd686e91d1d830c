"""The studies' trainings under one recipe: each is made once, timed, and kept for the other studies."""

import json
import sys
import time
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from physjax.laws import BUILT_IN
from physjax.provenance import code_state, hardware
from physjax.training import Recipe, Run, get_recipe, train_arms
from physjax.training.folder import REPORT, read_document, write_document

RECORD = "timing.json"


@dataclass
class Trainings:
    recipe_name: str
    folder: Path
    seeds: int
    steps: int | None = None  # cuts every training short, for a trial
    records: dict[str, dict[str, Any]] = field(default_factory=dict)  # of those used so far, by name

    def recipe(self, model: str = "physformer") -> Recipe:
        return get_recipe(self.recipe_name, model)

    def real_and_control(self, laws: Sequence[str] = BUILT_IN) -> list[Run]:
        arms = {"real": self.recipe(), "control": replace(self.recipe(), hide_law=True)}
        return self._train(f"{len(laws)}-laws", arms, laws, "physformer", None)

    def single(
        self,
        name: str,
        recipe: Recipe,
        laws: Sequence[str] = BUILT_IN,
        model: str = "physformer",
        start_from: Run | None = None,
    ) -> Run:
        return self._train(name, {"real": recipe}, laws, model, start_from)[0]

    def seconds_a_seed(self, run: Run) -> float | None:
        """None if a killed process took part of the time with it."""
        record = read_document(run.folder.parent / RECORD)
        return None if record["untimed_attempts"] else record["seconds"] / record["members"]

    def _train(
        self, name: str, arms: Mapping[str, Recipe], laws: Sequence[str], model: str, start_from: Run | None
    ) -> list[Run]:
        # Other settings get another folder, so a trial never collides with the real study.
        settings = [self.steps, laws, [each.settings() for each in arms.values()]]
        digest = zlib.crc32(json.dumps([settings, start_from and start_from.folder.parent.name]).encode())
        batch = self.folder / f"{self.recipe_name}-{name}-{self.seeds}-seeds-{digest:08x}"
        finished = all((batch / arm / REPORT).exists() for arm in arms)
        print(f"{'Reusing' if finished else 'Training'} {batch}", file=sys.stderr)

        def train() -> list[Run]:
            return train_arms(
                {batch / arm: recipe for arm, recipe in arms.items()},
                laws=list(laws),
                model=model,
                seeds=self.seeds,
                steps=self.steps,
                start_from=start_from,
                resume=True,
            )

        if finished:
            runs = train()
        else:
            with _timed(batch / RECORD, members=self.seeds * len(arms)):
                runs = train()
        self.records[name] = read_document(batch / RECORD) | {
            "laws": list(laws),
            "model": model,
            "steps": runs[0].report["steps"],
            "recipe": runs[0].ensemble.manifest["recipe"],
            "failed_seeds": {arm: run.report["failed_seeds"] for arm, run in zip(arms, runs, strict=True)},
        }
        return runs


@contextmanager
def _timed(path: Path, members: int) -> Iterator[None]:
    """Add the wall time to the record at `path`: solving, compiling, training and scoring."""
    record = read_document(path) if path.exists() else {"seconds": 0.0, "untimed_attempts": 0}
    record |= {"members": members, **code_state(), "hardware": hardware()}
    path.parent.mkdir(parents=True, exist_ok=True)
    write_document(path, record | {"untimed_attempts": record["untimed_attempts"] + 1})
    start = time.perf_counter()
    try:
        yield
    finally:
        write_document(path, record | {"seconds": record["seconds"] + time.perf_counter() - start})
