"""The baseline with no network: radial-basis interpolation of the training rows."""

import math

import numpy as np
from jaxtyping import Float
from threadpoolctl import threadpool_limits

from physjax.simulation.datasets import Dataset
from physjax.training.metrics import shapes
from physjax.training.scaling import Scaling, peaks

KERNELS = (("quintic", 2), ("cubic", 1), ("linear", 0))  # each with the degree of polynomial that it needs
MOST_ROWS = 4096  # the solve is cubic in rows


def interpolate(
    dataset: Dataset, parameters: Float[np.ndarray, "draws parameters"], shape_only: bool = False
) -> Float[np.ndarray, "draws points outputs"]:
    """SciPy's RBF on the network's own inputs, for peak-scaled shapes and log amplitudes.

    The kernel is quintic, or of a lower degree where there are too few rows for that.
    """
    from scipy.interpolate import RBFInterpolator

    scaling = Scaling.fit(dataset.law, dataset.train, paper=False)
    varying, values = scaling.gain > 0, dataset.train.values[:MOST_ROWS]
    known = scaling.standardise(dataset.train.parameters[:MOST_ROWS])[:, varying]
    targets = np.concatenate([shapes(values), np.log(peaks(values))[:, None]], axis=1)
    rows, dimensions = known.shape
    if dimensions:
        kernel, degree = next(each for each in KERNELS if math.comb(dimensions + each[1], each[1]) < rows)
        # Two draws of one parameter can all but coincide; a trace of smoothing keeps the system solvable.
        with threadpool_limits(1):  # it runs beside training, where BLAS threads would spin on busy cores
            fitted = RBFInterpolator(known, targets, kernel=kernel, degree=degree, smoothing=1e-9)
            guess = fitted(scaling.standardise(parameters)[:, varying])
    else:
        guess = np.repeat(targets[:1], len(parameters), axis=0)
    return guess[:, :-1] if shape_only else guess[:, :-1] * np.exp(guess[:, -1:])
