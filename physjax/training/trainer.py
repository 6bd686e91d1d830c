"""`train`: from a request to a finished run."""

import sys
import zlib
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import jax
from filelock import FileLock, Timeout

from physjax.errors import InputError
from physjax.models.tokens import LawCode
from physjax.training import folder as files
from physjax.training.checkpoints import Checkpoints
from physjax.training.ensemble import Ensemble
from physjax.training.evaluation import baseline_error, evaluate
from physjax.training.forward import export_forward
from physjax.training.hosts import join_hosts, on_first_host
from physjax.training.job import Job
from physjax.training.loop import Stepper, Task, fit
from physjax.training.network import ModelClass, unflatten
from physjax.training.outputs import write_outputs
from physjax.training.recipes import Recipe
from physjax.training.request import Laws, Request
from physjax.training.run import Run
from physjax.training.seed_axis import SeedAxis


def train(
    laws: Laws | None = None,
    *,
    model: str | ModelClass | None = None,
    recipe: str | Recipe | None = None,
    seeds: int | None = None,
    first_seed: int | None = None,
    steps: int | None = None,
    draws: int | None = None,
    points: int | None = None,
    data_seed: int | None = None,
    seeds_per_vmap: int | None = None,
    start_from: str | Path | Run | None = None,
    out: str | Path | None = None,
    resume: bool = False,
    progress: bool = True,
) -> Run:
    """Train many seeds at once, and save them as a run. docs/training.md describes each option.

    By default: the ten built-in laws, PhysFormer, the default recipe, seeds 0 to 7, 50 points and a new folder
    under runs/. With `resume`, whatever is left out is taken from the run in `out`.
    """
    if resume and out is None:
        raise InputError("--resume needs --out, the folder of the run to continue.")
    folder = None if out is None else Path(out)
    stored = files.read_manifest(folder) if folder and resume and files.holds_run(folder) else None
    join_hosts()
    request = Request.of(
        *(stored, laws, model, recipe, seeds, first_seed, points, data_seed, start_from),
        steps=steps,
        draws=draws,
        seeds_per_vmap=seeds_per_vmap,
    )
    return _train(request, [(folder, request.recipe)], resume, progress)[0]


def train_arms(
    arms: Mapping[Path, Recipe], *, resume: bool = False, progress: bool = True, **options: Any
) -> list[Run]:
    """Train a run into each folder, with the same seeds and data, side by side in one batch.

    The recipes may differ only in `hide_law` and `physics_weight`. `options` are those of `train`.
    """
    common = {replace(each, hide_law=False, physics_weight=0.0) for each in arms.values()}
    if len(common) != 1:
        raise InputError(
            "arms may differ only in hide_law and physics_weight. Train the others with `train`."
        )
    join_hosts()
    request = Request.of(None, recipe=max(arms.values(), key=lambda each: each.physics_weight), **options)
    paired = [
        (Path(folder), replace(request.recipe, hide_law=each.hide_law, physics_weight=each.physics_weight))
        for folder, each in arms.items()
    ]
    return _train(request, paired, resume, progress)


def _train(request: Request, arms: list[tuple[Any, Recipe]], resume: bool, progress: bool) -> list[Run]:
    def check_folders() -> None:
        for folder, recipe in arms:
            if resume and files.holds_run(folder):
                request.require_same(recipe, files.read_manifest(folder), folder)
            elif folder:
                files.require_free(folder)

    on_first_host(check_folders)
    own_class = request.model if request.identity(request.recipe)["model"].startswith("own:") else None
    if resume and all((folder / files.REPORT).exists() for folder, _ in arms):
        return [Run(Ensemble(folder, own_class)) for folder, _ in arms]
    progress &= jax.process_index() == 0
    if progress:
        print(
            f"Solving {len(request.laws)} laws and compiling, for {len(request.seeds)} seeds", file=sys.stderr
        )
    inherited = request.start_from.ensemble.blueprint if request.start_from else None
    job = Job.prepare(
        request.laws, request.model, request.recipe, request.points, request.data_seed, inherited
    )
    program = b""
    if own_class:
        first_law = LawCode(*(part[0] for part in job.learner.code))
        program = bytes(export_forward(job.learner.network, first_law).serialize())
    hosts, host = jax.process_count(), jax.process_index()
    axis = SeedAxis.for_count(-(-len(request.seeds) * len(arms) // hosts), request.recipe.seeds_per_vmap)

    locks: list[FileLock] = []
    with ThreadPoolExecutor(1) as background:
        stepper = Stepper(job, axis)
        shape_only = request.recipe.design == "paper"
        baselines = [
            background.submit(baseline_error, each, shape_only) for each in job.datasets if host == 0
        ]
        try:
            folders = [
                Path(on_first_host(lambda arm=arm: _open(request, job, *arm, program, resume, locks)))
                for arm in arms
            ]  # type: ignore[misc]
            tasks = _tasks(request, job, folders, [recipe for _, recipe in arms])
            on_first_host(lambda: None)  # every host has read the checkpoints before any writes one
            fit(stepper, tasks[host::hosts], progress)
            ensembles: dict[Path, Ensemble] = {}

            def report() -> None:
                for folder in folders:
                    ensemble = ensembles[folder] = Ensemble(folder, own_class)
                    ensemble.network = job.learner.network
                    Checkpoints(folder).tidy()
                    write_outputs(
                        ensemble, *evaluate(ensemble, job.datasets, [each.result() for each in baselines])
                    )

            on_first_host(report)
        except KeyboardInterrupt as interrupt:
            if locks:
                interrupt.add_note(
                    f"Continue with `physjax train --out {Path(locks[0].lock_file).parent} --resume`."
                )
            raise
        finally:
            background.shutdown(cancel_futures=True)
            for lock in locks:
                lock.release()
    return [Run(ensembles.get(folder) or Ensemble(folder, own_class)) for folder in folders]


def _open(
    request: Request,
    job: Job,
    folder: Path | None,
    recipe: Recipe,
    program: bytes,
    resume: bool,
    locks: list[FileLock],
) -> str:
    """Lock the run's folder, and start the run in it if it has none."""
    folder = folder or files.new_folder()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        locks.append(FileLock(folder / ".lock").acquire(blocking=False).lock)  # type: ignore[arg-type]
    except Timeout:
        raise InputError(
            f"another process is training into {folder}. Wait for it, or choose another --out."
        ) from None
    network = job.learner.network
    if resume and files.holds_run(folder):
        if files.read_manifest(folder)["layout"] != network.layout:
            raise InputError(f"{folder} was started with a model of other sizes. Train into another folder.")
    else:
        files.require_free(folder)
        manifest = request.identity(recipe) | {
            "steps": job.steps,
            "batch": job.order.largest_batch,
            "blueprint": asdict(network.blueprint),
            "versions": files.versions(),
            "program_checksum": zlib.crc32(program),
            "layout": network.layout,
            "scalings": {
                law.name: each.to_json() for law, each in zip(request.laws, job.scalings, strict=True)
            },
        }
        files.write_document(folder / files.MANIFEST, manifest)
    if program and not (folder / files.PROGRAM).exists():
        files.write_bytes(folder / files.PROGRAM, program)
    return str(folder)


def _tasks(request: Request, job: Job, folders: list[Path], recipes: list[Recipe]) -> list[Task]:
    """The members still to train, with each seed's arms side by side."""
    tasks = []
    for folder, recipe in zip(folders, recipes, strict=True):
        store = Checkpoints(folder)
        finished, saved = {each.seed for each in store.finished()}, store.unfinished()
        for seed in request.seeds:
            if seed not in finished:
                member = job.member(seed, recipe.hide_law, recipe.physics_weight)
                tasks.append(
                    Task(member, store, _inherited_weights(request.start_from, seed), saved.get(seed))
                )
    return sorted(tasks, key=lambda task: task.seed)


def _inherited_weights(source: Run | None, seed: int) -> dict[str, Any] | None:
    """Those of the same seed of `source` or, if it has none such, of its seeds in turn."""
    if source is None:
        return None
    parent = seed if seed in source.seeds else source.seeds[seed % len(source.seeds)]
    return unflatten(source.ensemble.weights[parent][0], source.ensemble.manifest["layout"])
