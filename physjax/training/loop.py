"""Driving groups of seeds through their steps, with checkpoints and progress."""

import itertools
import sys
import time
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import jax
import numpy as np
from tqdm import tqdm

from physjax.training.checkpoints import Checkpoints, Finished, Unfinished
from physjax.training.job import Job
from physjax.training.network import flatten
from physjax.training.seed_axis import SeedAxis
from physjax.training.step import Member, State

# On several CPU devices, memory grows with the steps inside one compiled call.
STEPS_A_CALL = 25
SECONDS_BETWEEN_CHECKPOINTS = 10.0


class Task(NamedTuple):
    member: Member
    store: Checkpoints
    first_weights: dict[str, np.ndarray] | None = None  # from an earlier run, to lay over the seed's own
    saved: Unfinished | None = None

    @property
    def seed(self) -> int:
        return int(self.member.seed)

    @property
    def step(self) -> int:
        return self.saved.step if self.saved else 0


class Stepper:
    """A job's compiled functions, for groups of one size."""

    def __init__(self, job: Job, axis: SeedAxis) -> None:
        self.job, self.axis = job, axis
        self._examples = axis.share(job.examples)
        members = axis.scatter([job.member(0)])
        with ThreadPoolExecutor(1) as other_core:
            lowered = axis.lift(job.learner.begin, own=1).lower(members.seed)
            begin = other_core.submit(lowered.compile)
            state = jax.tree.map(
                lambda leaf: jax.ShapeDtypeStruct(leaf.shape, leaf.dtype, sharding=members.seed.sharding),
                lowered.out_info,
            )
            arguments = self._arguments(members, [0], 0, STEPS_A_CALL)
            self._advance = axis.lift(job.learner.advance, own=3, shared=3).lower(state, *arguments).compile()
            self.begin = begin.result()

    def advance(self, state: State, members: Member, seeds: Sequence[int], start: int, count: int) -> State:
        return self._advance(state, *self._arguments(members, seeds, start, count))

    def _arguments(self, members: Member, seeds: Sequence[int], start: int, count: int) -> tuple[Any, ...]:
        picks = self.axis.stack([self.job.order.picks(seed, start, STEPS_A_CALL) for seed in seeds])
        return members, picks, self._examples, np.int32(start), np.int32(count)


def fit(stepper: Stepper, tasks: Sequence[Task], progress: bool) -> None:
    steps, axis = stepper.job.steps, stepper.axis
    finished: dict[Checkpoints, list[Finished]] = defaultdict(list)
    next_checkpoint = time.monotonic() + SECONDS_BETWEEN_CHECKPOINTS
    bar = tqdm(
        total=sum(steps - task.step for task in tasks),
        bar_format="training {percentage:3.0f}% |{bar:30}| {elapsed} gone, {remaining} left",
        mininterval=0.2 if sys.stderr.isatty() else 5,
        smoothing=0.05,
        disable=not progress,
    )
    with bar:
        for step, alike in itertools.groupby(
            sorted(tasks, key=lambda task: -task.step), lambda task: task.step
        ):
            for group in itertools.batched(alike, axis.group_size):
                members = axis.scatter([task.member for task in group])
                state = _first_state(stepper, members, group)
                for start in range(step, steps, STEPS_A_CALL):
                    if start > step and time.monotonic() > next_checkpoint:
                        _save(finished, group, _each_member(state), start)
                        next_checkpoint = time.monotonic() + SECONDS_BETWEEN_CHECKPOINTS
                    count, running = min(STEPS_A_CALL, steps - start), state.losses
                    state = stepper.advance(state, members, [task.seed for task in group], start, count)
                    running.block_until_ready()  # one call stays queued, so the cores never wait for Python
                    bar.update(count * len(group))
                for task, last in zip(group, _each_member(state), strict=False):
                    weights = flatten(last.weights, last.losses.ndim - 1)
                    finished[task.store].append(
                        Finished(task.seed, np.atleast_2d(weights), np.atleast_2d(last.losses))
                    )
        _save(finished, [], [], steps)


def _first_state(stepper: Stepper, members: Member, group: Sequence[Task]) -> State:
    state = stepper.begin(members.seed)
    if not (group[0].saved or group[0].first_weights):
        return state
    states = _each_member(state)
    for task, fresh in zip(group, states, strict=False):
        if task.saved:
            leaves = jax.tree.leaves(fresh)
            parts = np.split(task.saved.state, np.cumsum([leaf.nbytes for leaf in leaves])[:-1])
            for leaf, part in zip(leaves, parts, strict=True):
                leaf[...] = np.frombuffer(part.tobytes(), leaf.dtype).reshape(leaf.shape)
        elif task.first_weights:
            for name, earlier in task.first_weights.items():
                # A law with more outputs or parameters keeps fresh weights for those.
                shared = tuple(slice(size) for size in np.minimum(earlier.shape, fresh.weights[name].shape))
                fresh.weights[name][shared] = earlier[shared]
    return stepper.axis.scatter(states)


def _each_member(state: State) -> list[Any]:
    on_host = jax.tree.map(np.array, state)
    return [jax.tree.map(lambda leaf, n=n: leaf[n, ...], on_host) for n in range(len(on_host.losses))]


def _save(
    finished: dict[Checkpoints, list[Finished]], group: Sequence[Task], states: list[State], step: int
) -> None:
    unfinished: dict[Checkpoints, list[Unfinished]] = defaultdict(list)
    for task, state in zip(group, states, strict=False):
        content = np.frombuffer(b"".join(leaf.tobytes() for leaf in jax.tree.leaves(state)), np.uint8)
        unfinished[task.store].append(Unfinished(task.seed, step, content))
    for store in {*finished, *unfinished}:
        store.save(finished.pop(store, []), unfinished[store])
