"""Why a law was not learnt, and what to change."""

import numpy as np

from physjax.simulation.datasets import Dataset
from physjax.training.metrics import shapes

LEARNT_BELOW = 0.02
FEW_DRAWS = 256
JAGGED = 0.3  # mean second difference over the peak; a sine with 8 points a period has 0.37


def advice(dataset: Dataset, error: float, baseline: float, paper: bool) -> str | None:
    if error <= LEARNT_BELOW:
        return None
    if paper:
        return "The paper's recipe seldom gets below this. Use the default recipe."
    curves = shapes(dataset.train.values[:FEW_DRAWS])
    causes = []
    if curves.shape[1] < 3 or np.abs(np.diff(curves, 2, axis=1)).mean(axis=(0, 1)).max() > JAGGED:
        causes.append("The curve moves too fast for its grid: raise --points, or shorten the span.")
    if len(dataset.train.values) < FEW_DRAWS:
        causes.append(f"It had only {len(dataset.train.values)} training draws: raise --draws.")
    if baseline <= LEARNT_BELOW:
        causes.append("Interpolation fits the same data, so the network needs more training: raise --steps.")
    elif len(dataset.train.values) >= FEW_DRAWS:
        causes.append(
            "Interpolation fails too, so nearby parameters give unlike trajectories (chaos, a bifurcation, or many "
            "oscillations): shorten the span, or narrow the ranges."
        )
    return " ".join(causes)
