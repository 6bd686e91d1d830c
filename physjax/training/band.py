"""The mean over seeds, and a band around it whose width is calibrated on held-out draws."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from jaxtyping import Float

from physjax.training.scaling import peaks

COVERAGE = 0.95
SOLVER_NOISE = 1e-7  # of the peak: no band is narrower than the truth is known

type Curves = Float[np.ndarray, "draws points outputs"]


class Moments:
    """The mean and spread over seeds that arrive one at a time (Welford's update)."""

    def __init__(self) -> None:
        self.count = 0
        self.mean: Any = 0.0
        self._squares: Any = 0.0

    def add(self, curves: Curves) -> None:
        self.count += 1
        change = curves - self.mean
        self.mean = self.mean + change / self.count
        self._squares = self._squares + change * (curves - self.mean)

    @property
    def spread(self) -> Curves:
        return np.sqrt(np.abs(self._squares) / self.count)


@dataclass(frozen=True)
class Band:
    """Seeds share their data, so their spread alone is too narrow: the typical error at each point is added."""

    typical: Float[np.ndarray, "points outputs"]
    factor: Float[np.ndarray, "outputs"]

    @classmethod
    def calibrate(cls, mean: Curves, spread: Curves, truth: Curves) -> Self:
        error = np.abs(mean - truth)
        typical = (error / peaks(mean)[:, None]).mean(axis=0) + SOLVER_NOISE
        scores = error / cls(typical, np.ones(truth.shape[-1])).half_width(mean, spread)
        level = min(1, COVERAGE * (1 + 1 / len(truth)))  # split conformal's allowance for a finite sample
        return cls(typical, np.quantile(scores, level, axis=(0, 1), method="higher"))

    def half_width(self, mean: Curves, spread: Curves) -> Curves:
        peak = peaks(mean)[:, None]
        return np.maximum(self.factor * (spread + self.typical * peak), SOLVER_NOISE * peak)

    def to_json(self) -> dict[str, Any]:
        return {"typical": self.typical.tolist(), "factor": self.factor.tolist()}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(np.array(stored["typical"]), np.array(stored["factor"]))
