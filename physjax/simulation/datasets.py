"""Solved draws for training, calibration and testing."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from physjax.errors import InputError
from physjax.laws import Law
from physjax.simulation import draw_parameters, solve_draws
from physjax.simulation.failures import describe_draw


class Rows(NamedTuple):
    parameters: Float[np.ndarray, "draws parameters"]
    grid: Float[np.ndarray, "draws points"]
    values: Float[np.ndarray, "draws points outputs"]
    answer: Float[np.ndarray, "draws"] | None


@dataclass(frozen=True)
class Dataset:
    law: Law
    train: Rows
    calibration: Rows
    test: Rows
    failed: list[dict[str, float]]  # draws with no solution; they are in no split


def named(
    law: Law, parameters: Float[np.ndarray, "*draws parameters"]
) -> dict[str, Float[np.ndarray, "*draws"]]:
    return {each.name: parameters[..., slot] for slot, each in enumerate(law.parameters)}


def make_datasets(laws: Sequence[Law], counts: tuple[int, int, int], points: int, seed: int) -> list[Dataset]:
    """Each law and split has its own random stream, so no other law or count moves its draws."""
    draws = [
        np.concatenate(
            [
                draw_parameters(
                    law, count, np.random.default_rng([seed, split, zlib.crc32(law.name.encode())])
                )
                for split, count in enumerate(counts)
            ]
        )
        for law in laws
    ]
    split_of_row = np.repeat(np.arange(len(counts)), counts)
    datasets = []
    for law, drawn, solved in zip(laws, draws, solve_draws(laws, draws, points), strict=True):
        failed = [
            {name: float(value) for name, value in named(law, row).items()} for row in drawn[~solved.ok]
        ]
        kept = [np.flatnonzero(solved.ok & (split_of_row == split)) for split in range(len(counts))]
        if min(map(len, kept)) < 2:
            first = int(np.argmin(solved.ok))
            raise InputError(
                f"{len(failed)} of {len(drawn)} draws have no solution, which leaves too few to train on. "
                f"For {describe_draw(law, drawn[first])}, {solved.failures[first]}"
            )
        answer = solved.answer
        train, calibration, test = (
            Rows(
                drawn[rows], solved.grid[rows], solved.values[rows], None if answer is None else answer[rows]
            )
            for rows in kept
        )
        datasets.append(Dataset(law, train, calibration, test, failed))
    return datasets
