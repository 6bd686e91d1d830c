"""The error figure, and its interval over seeds."""

import numpy as np
from jaxtyping import Float

from physjax.training.scaling import peaks

type Curves = Float[np.ndarray, "draws points outputs"]


def draw_errors(predicted: Curves, truth: Curves) -> Float[np.ndarray, "draws"]:
    """Mean absolute error over each output's points, over that output's true peak, averaged over outputs."""
    return (np.abs(predicted - truth).mean(axis=-2) / peaks(truth)).mean(axis=-1)


def shapes(values: Curves) -> Curves:
    return values / peaks(values)[..., None, :]


def answer_error(predicted: Float[np.ndarray, "draws"], truth: Float[np.ndarray, "draws"]) -> float:
    """Relative to each answer or, if answers change sign or vanish, to the largest."""
    one_sign = np.all(truth > 0) or np.all(truth < 0)
    return float(
        np.mean(np.abs(predicted - truth) / (np.abs(truth) if one_sign else np.abs(truth).max() or 1))
    )


def interval(per_seed: Float[np.ndarray, "seeds"]) -> list[float] | None:
    """Student's 95% interval for the mean error. One seed has none."""
    from scipy.special import stdtrit

    if len(per_seed) < 2:
        return None
    half = stdtrit(len(per_seed) - 1, 0.975) * per_seed.std(ddof=1) / np.sqrt(len(per_seed))
    return [max(0.0, float(per_seed.mean() - half)), float(per_seed.mean() + half)]
