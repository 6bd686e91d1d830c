"""The training rows of all laws, scaled and padded into one set of arrays."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float

from physjax.models.protocol import Blueprint
from physjax.simulation.datasets import Dataset
from physjax.training.scaling import Scaling, network_inputs

FAINT = 0.1  # a curve this far below its power law stops gaining weight, or one near zero would swamp a batch
ANSWER_WEIGHT = 0.3


class Examples(NamedTuple):
    inputs: Float[Any, "*laws draws inputs"]
    curves: Float[Any, "*laws draws outputs points"]  # in units of `peak`
    peak: Float[Any, "*laws draws outputs"]
    offset: Float[Any, "*laws draws outputs"]  # log of the power law's amplitude over `peak`
    spread: Float[Any, "*laws draws outputs"]  # what one unit of the network's amplitude is worth
    share: Float[Any, "*laws draws outputs"]  # each output's weight in the loss; 0 on padding
    answer: Float[Any, "*laws draws"]
    answer_scale: Float[Any, "*laws draws"]
    parameters: Float[Any, "*laws draws inputs"]  # physical, for the physics loss
    span: Float[Any, "*laws draws"]


def stack_examples(
    datasets: Sequence[Dataset], scalings: Sequence[Scaling], blueprint: Blueprint, draws: int
) -> Examples:
    """A law that lost draws to the solver repeats its others, so that each has `draws` rows."""
    each_law = [_examples(*pair, blueprint) for pair in zip(datasets, scalings, strict=True)]
    with np.errstate(over="ignore"):
        return Examples(
            *(
                np.stack([np.resize(array, (draws, *array.shape[1:])) for array in field], dtype=np.float32)
                for field in zip(*each_law, strict=True)
            )
        )


def _examples(dataset: Dataset, scaling: Scaling, blueprint: Blueprint) -> Examples:
    rows, paper = dataset.train, blueprint.design == "paper"
    standard = scaling.standardise(rows.parameters)
    expected = np.exp(scaling.log_amplitude(standard))
    peak = np.abs(rows.values).max(axis=1)
    peak = np.where(peak > 0, peak, expected) if paper else np.maximum(peak, FAINT * expected)

    answer, answer_scale = np.zeros((2, len(standard)))
    if rows.answer is not None and scaling.answer_spread:
        answer = np.log(np.abs(rows.answer)) if scaling.answer_sign else rows.answer
        answer = (answer - scaling.answer_trend(standard)) / scaling.answer_spread
        relative = scaling.answer_spread / (1 if scaling.answer_sign else np.abs(rows.answer).max())
        answer_scale += 1 if paper else ANSWER_WEIGHT * np.sqrt(relative)

    def padded(array: np.ndarray, count: int = blueprint.outputs) -> np.ndarray:
        return np.pad(array, [(0, 0), (0, count - array.shape[1]), (0, 0)][: array.ndim])

    return Examples(
        inputs=network_inputs(standard, blueprint.inputs),
        curves=padded(rows.values.swapaxes(1, 2) / peak[..., None]),
        peak=padded(peak * scaling.live),
        offset=padded(np.log(expected / peak) * (not paper)),
        spread=padded(np.broadcast_to(scaling.amplitude_spread, peak.shape)),
        share=padded(np.broadcast_to(scaling.live / len(scaling.live), peak.shape)),
        answer=answer,
        answer_scale=answer_scale,
        parameters=padded(rows.parameters, blueprint.inputs),
        span=rows.grid[:, -1],
    )
