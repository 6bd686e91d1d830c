"""The size and training length that a recipe leaves open. They follow from the training rows, never from a seed."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from physjax.simulation.datasets import Dataset
from physjax.training.recipes import Recipe
from physjax.training.scaling import peaks

SHAPE_TOLERANCE = 1e-3
SAMPLE_ROWS = 128
MOST_SHAPES = 40  # past this a law is all but chaotic, and more training is wasted on it
LARGEST_BATCH = 64


class Size(NamedTuple):
    shapes: float  # it serves up to this many
    width: int
    steps: int
    draws_a_step: int  # shared among the laws; past ten laws, each keeps a tenth


SHARED_SIZES = (
    Size(20, 24, 1500, 80),
    Size(48, 32, 2000, 100),
    Size(160, 40, 2000, 120),
    Size(math.inf, 56, 2000, 120),
)
PER_LAW_SIZES = (Size(8, 32, 1500, 32), Size(math.inf, 48, 2000, 32))


def shape_count(dataset: Dataset) -> int:
    """How many principal shapes describe a law's peak-scaled curves to SHAPE_TOLERANCE."""
    values = dataset.train.values[:SAMPLE_ROWS]
    shapes = (values / peaks(values)[:, None]).reshape(len(values), -1)
    energy = np.linalg.eigvalsh(shapes @ shapes.T) / shapes.size
    return int((np.cumsum(energy) > SHAPE_TOLERANCE**2).sum())


def settle(recipe: Recipe, datasets: Sequence[Dataset], per_law: bool) -> tuple[int, int, int]:
    """Width, steps and batch: the recipe's own, or else those for the shapes that one network must hold."""
    counts = [min(shape_count(dataset), MOST_SHAPES) for dataset in datasets]
    shapes, laws = (max(counts), 1) if per_law else (sum(counts), len(counts))
    size = next(size for size in (PER_LAW_SIZES if per_law else SHARED_SIZES) if shapes <= size.shapes)
    batch = min(LARGEST_BATCH, math.ceil(size.draws_a_step / min(laws, 10)))
    width = math.ceil(size.width / recipe.heads) * recipe.heads
    return recipe.width or width, recipe.steps or size.steps, recipe.batch or batch
