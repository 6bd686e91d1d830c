"""Rank statistics over laws. Tied values share their mean rank."""

import numpy as np
from jaxtyping import Float
from scipy import stats

type Scores = Float[np.ndarray, "laws"]

ORDERINGS_AT_ONCE = 20_000


def spearman(first: Scores, second: Float[np.ndarray, "*samples laws"]) -> Float[np.ndarray, "*samples"]:
    return _correlation(stats.rankdata(first), stats.rankdata(second, axis=-1))


def exact_p(first: Scores, second: Scores) -> float:
    """The share of all orderings whose Spearman correlation is at least as far from zero."""
    ranks = stats.rankdata(first)
    test = stats.permutation_test(
        [stats.rankdata(second)],
        lambda ordered, axis: np.abs((ordered - ranks.mean()) @ (ranks - ranks.mean())),  # exact in floats
        permutation_type="pairings",
        vectorized=True,
        n_resamples=np.inf,
        batch=ORDERINGS_AT_ONCE,
        alternative="greater",
    )
    return float(test.pvalue)


def leave_one_out(cause: Scores, effect: Scores) -> float:
    """Predict each law as its rank, signed by the others' correlation, and correlate with the truth."""
    # As in the paper, laws are ranked once, from 0. A signed rank depends on where the count starts.
    causes, effects = stats.rankdata([cause, effect], axis=1) - 1
    others = [_correlation(np.delete(causes, law), np.delete(effects, law)) for law in range(len(cause))]
    return float(_correlation(np.where(np.less(others, 0), -causes, causes), effects))


def _correlation(first: Scores, second: Float[np.ndarray, "*samples laws"]) -> Float[np.ndarray, "*samples"]:
    """Zero where a side is constant."""
    varies = (np.ptp(second, axis=-1) > 0) & (np.ptp(first) > 0)
    result = np.zeros(varies.shape)
    if varies.any():
        result[varies] = stats.pearsonr(first, second[varies], axis=-1).statistic
    return result.round(12)  # the sign of a zero must not be left to rounding error
