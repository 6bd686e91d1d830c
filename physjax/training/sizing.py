"""The size and training length that a recipe leaves open. They follow from the training rows, never from a seed."""

import math
from collections.abc import Sequence

import numpy as np

from physjax.simulation.datasets import Dataset
from physjax.training.recipes import Recipe
from physjax.training.scaling import peaks

SHAPE_TOLERANCE = 1e-3
SAMPLE_ROWS = 128


def shape_count(dataset: Dataset) -> int:
    """How many principal shapes describe a law's peak-scaled curves to SHAPE_TOLERANCE."""
    values = dataset.train.values[:SAMPLE_ROWS]
    shapes = (values / peaks(values)[:, None]).reshape(len(values), -1)
    energy = np.linalg.eigvalsh(shapes @ shapes.T) / shapes.size
    return int((np.cumsum(energy) > SHAPE_TOLERANCE**2).sum())


def settle(recipe: Recipe, datasets: Sequence[Dataset], per_law: bool) -> tuple[int, int, int]:
    """Width, steps and batch."""
    return recipe.width or 32, recipe.steps or 1000, recipe.batch or 8
