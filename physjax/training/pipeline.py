"""From a request to finished runs: solve, compile, open the folders, train, report."""

import contextlib
import functools
import math
import sys
import zlib
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import jax
from filelock import FileLock, Timeout

from physjax.errors import InputError
from physjax.models.tokens import LawCode
from physjax.serialising import write_csv
from physjax.training import folder as files
from physjax.training.checkpoints import Checkpoints
from physjax.training.ensemble import Ensemble
from physjax.training.evaluation import baseline_error, evaluate
from physjax.training.forward import export_forward
from physjax.training.hosts import on_first_host
from physjax.training.job import Job
from physjax.training.loop import Stepper, Task, fit
from physjax.training.network import unflatten
from physjax.training.recipes import Recipe
from physjax.training.request import Request
from physjax.training.run import Run
from physjax.training.seed_axis import SeedAxis
from physjax.training.summary import TIDY_HEADER, tidy_rows


class Arm(NamedTuple):
    folder: Path | None  # None asks for a new one
    recipe: Recipe


class Pipeline:
    def __init__(self, request: Request, arms: Sequence[Arm], resume: bool) -> None:
        self.request, self.arms, self.resume = request, arms, resume
        self.own_class = request.model if request.model_name.startswith("own:") else None
        self.ensembles: dict[Path, Ensemble] = {}

    def run(self, progress: bool) -> list[Run]:
        on_first_host(self._check_folders)
        folders = [arm.folder for arm in self.arms if arm.folder]
        if not (self.resume and all((folder / files.REPORT).exists() for folder in folders)):
            with jax.enable_x64(False):
                folders = self._train(progress and jax.process_index() == 0)
        return [Run(self.ensembles.get(folder) or Ensemble(folder, self.own_class)) for folder in folders]

    def _train(self, progress: bool) -> list[Path]:
        request, hosts, host = self.request, jax.process_count(), jax.process_index()
        if progress:
            print("Solving the training data and compiling", file=sys.stderr)
        inherited = request.start_from.ensemble.blueprint if request.start_from else None
        job = Job.prepare(
            request.laws, request.model, request.recipe, request.points, request.data_seed, inherited
        )
        program = b""
        if self.own_class:  # so that the run predicts in a process that lacks the class
            first_law = LawCode(*(part[0] for part in job.learner.code))
            program = bytes(export_forward(job.learner.network, first_law).serialize())
        axis = SeedAxis.for_count(
            math.ceil(len(request.seeds) * len(self.arms) / hosts), request.recipe.seeds_per_vmap
        )

        with contextlib.ExitStack() as cleanup:
            idle_core = ThreadPoolExecutor(1)  # compiling leaves one
            cleanup.callback(idle_core.shutdown, cancel_futures=True)
            shape_only = request.recipe.design == "paper"
            baselines = [
                idle_core.submit(baseline_error, each, shape_only) for each in job.datasets if host == 0
            ]
            stepper = Stepper(job, axis)  # before any folder: a model that cannot compile leaves none behind
            folders = [
                Path(on_first_host(functools.partial(self._open, arm, job, program, cleanup)))
                for arm in self.arms
            ]
            try:
                tasks = self._tasks(job, folders)
                on_first_host(lambda: None)  # every host has read the checkpoints before any writes one
                fit(stepper, tasks[host::hosts], progress)
                for folder in folders:
                    on_first_host(functools.partial(self._finish, folder, job, baselines))
            except KeyboardInterrupt as interrupt:
                interrupt.add_note(f"Add `--out {folders[0]} --resume` to the same command to continue.")
                raise
        return folders

    def _check_folders(self) -> None:
        for folder, recipe in self.arms:
            if folder and self.resume and files.holds_run(folder):
                self.request.require_same(recipe, files.read_manifest(folder), folder)
            elif folder:
                files.require_free(folder)

    def _open(self, arm: Arm, job: Job, program: bytes, cleanup: contextlib.ExitStack) -> str:
        """Lock the run's folder, and start the run in it if it has none."""
        folder, network = arm.folder or files.new_folder(), job.learner.network
        folder.mkdir(parents=True, exist_ok=True)
        try:
            cleanup.enter_context(FileLock(folder / ".lock", blocking=False))
        except Timeout:
            raise InputError(
                f"another process is training into {folder}. Wait for it, or choose another --out."
            ) from None
        sizes = {"steps": job.steps, "batch": job.order.largest_batch, "layout": network.layout}
        if self.resume and files.holds_run(folder):
            if not sizes.items() <= files.read_manifest(folder).items():
                raise InputError(
                    f"{folder} was started with a model of other sizes. Train into another folder."
                )
        else:
            files.require_free(folder)
            scalings = {
                each.law.name: scaling.to_json()
                for each, scaling in zip(job.datasets, job.scalings, strict=True)
            }
            made_with = {"blueprint": asdict(network.blueprint), "versions": files.versions()}
            files.write_document(
                folder / files.MANIFEST,
                self.request.identity(arm.recipe) | made_with | sizes | {"scalings": scalings},
            )
        if program:
            files.write_bytes(folder / files.PROGRAM, zlib.compress(program))  # zlib brings a checksum
        return str(folder)

    def _tasks(self, job: Job, folders: Sequence[Path]) -> list[Task]:
        """The members still to train, with each seed's arms side by side."""
        tasks = []
        for folder, (_, recipe) in zip(folders, self.arms, strict=True):
            store = Checkpoints(folder)
            finished, saved = {each.seed for each in store.finished()}, store.unfinished()
            member = job.member(0, recipe.hide_law, recipe.physics_weight)
            tasks += [
                Task(member._replace(seed=member.seed + seed), store, self._inherited(seed), saved.get(seed))
                for seed in self.request.seeds
                if seed not in finished
            ]
        return sorted(tasks, key=lambda task: task.seed)

    def _inherited(self, seed: int) -> dict[str, Any] | None:
        """The weights of the same seed of the run to start from or, if it has none such, of its seeds in turn."""
        if (source := self.request.start_from) is None:
            return None
        parent = seed if seed in source.ensemble.weights else source.seeds[seed % len(source.seeds)]
        return unflatten(source.ensemble.weights[parent][0], source.ensemble.manifest["layout"])

    def _finish(self, folder: Path, job: Job, baselines: Sequence[Future[float]]) -> None:
        from physjax.plotting import save_figure
        from physjax.training.figures import plot_held_out

        ensemble = self.ensembles[folder] = Ensemble(folder, self.own_class)
        ensemble.network = job.learner.network
        Checkpoints(folder).tidy()
        report, examples = evaluate(ensemble, job.datasets, [each.result() for each in baselines])
        write_csv(folder / files.TIDY_TABLE, TIDY_HEADER, tidy_rows(report))
        save_figure(plot_held_out(ensemble.laws, report, examples), folder / files.FIGURE)
        files.write_document(folder / files.REPORT, report)  # last: it marks the run as finished
