"""Between physical units and the numbers near 1 that a network reads and writes. Fitted on training rows only."""

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from jaxtyping import Float

from physjax.laws import Law
from physjax.models.protocol import Blueprint

if TYPE_CHECKING:
    from physjax.simulation.datasets import Rows

EXACT = 1e-6  # a fit this close is at the solver's noise, which is not worth learning
INPUT_LIMIT = 12.0  # standard deviations; it keeps a far query finite in float32
PAPER_LOG_RATIO = 100  # the paper takes the answer's logarithm where some range spans two decades


def peaks(values: Float[np.ndarray, "*draws points outputs"]) -> Float[np.ndarray, "*draws outputs"]:
    """Each output's largest magnitude, or 1 if it is zero throughout."""
    largest = np.abs(values).max(axis=-2)
    return np.where(largest > 0, largest, 1.0)


@dataclass(frozen=True)
class Scaling:
    """One law's statistics. Amplitudes and the answer are a power law that the network corrects."""

    sign: Float[np.ndarray, "parameters"]  # ±1 where the input is the logarithm of the magnitude, else 0
    floor: Float[np.ndarray, "parameters"]  # the least magnitude whose logarithm is taken
    centre: Float[np.ndarray, "parameters"]
    gain: Float[np.ndarray, "parameters"]
    amplitude_fit: Float[np.ndarray, "parameters+1 outputs"]
    amplitude_spread: Float[np.ndarray, "outputs"]
    live: Float[np.ndarray, "outputs"]  # 0 where an output is zero in every training row
    answer_sign: Float[np.ndarray, ""]  # as `sign`
    answer_fit: Float[np.ndarray, "parameters+1"]
    answer_spread: Float[np.ndarray, ""]

    @classmethod
    def fit(cls, law: Law, rows: "Rows", paper: bool) -> Self:
        low, high = np.array([(each.low, each.high) for each in law.parameters]).reshape(-1, 2).T
        sign = np.zeros_like(low) if paper else np.where(np.sign(low) == np.sign(high), np.sign(low), 0.0)
        floor = np.where(sign == 0, 1.0, np.minimum(abs(low), abs(high)) * 1e-6)
        features = _logarithms(rows.parameters, sign, floor, np)
        centre = features.mean(axis=0)
        gain = np.divide(1, features.std(axis=0), out=np.zeros_like(low), where=low < high)
        design = np.column_stack([(features - centre) * gain, np.ones(len(features))])

        largest = np.abs(rows.values).max(axis=1)
        amplitudes = [
            _least_squares(design[column > 0], np.log(column[column > 0]))
            for column in largest.T * (not paper)
        ]
        answer = np.zeros(len(design)) if rows.answer is None else rows.answer
        answer_sign = float(np.all(answer > 0)) - float(np.all(answer < 0))
        if paper:
            answer_sign *= bool(np.any((low > 0) & (high >= PAPER_LOG_RATIO * low)))
            design[:, :-1] = 0  # no power law: only the mean is taken out
        answer_fit, answer_spread = _least_squares(
            design,
            np.log(answer * answer_sign) if answer_sign else answer,
            1 if answer_sign else abs(answer).max(),
        )
        return cls(
            *(sign, floor, centre, gain),
            amplitude_fit=np.stack([fit for fit, _ in amplitudes], axis=1),
            amplitude_spread=np.array([spread for _, spread in amplitudes]),
            live=largest.any(axis=0).astype(float),
            answer_sign=np.array(answer_sign),
            answer_fit=answer_fit,
            answer_spread=np.array(answer_spread),
        )

    def standardise(
        self, parameters: Float[Any, "draws parameters"], xp: Any = np
    ) -> Float[Any, "draws parameters"]:
        return (_logarithms(parameters, self.sign, self.floor, xp) - self.centre) * self.gain

    def log_amplitude(self, standard: Float[Any, "draws parameters"]) -> Float[Any, "draws outputs"]:
        return standard @ self.amplitude_fit[:-1] + self.amplitude_fit[-1]

    def answer_trend(self, standard: Float[Any, "draws parameters"]) -> Float[Any, "draws"]:
        return standard @ self.answer_fit[:-1] + self.answer_fit[-1]

    def physical(
        self,
        standard: Float[Any, "draws parameters"],
        targets: Float[Any, "*seeds draws targets"],
        blueprint: Blueprint,
        xp: Any = np,
    ) -> tuple[Float[Any, "*seeds draws points outputs"], Float[Any, "*seeds draws"]]:
        """A model's output as trajectories and answers."""
        answer, correction, curves = blueprint.split(targets)
        outputs = len(self.live)
        amplitude = xp.exp(self.log_amplitude(standard) + self.amplitude_spread * correction[..., :outputs])
        values = curves[..., :outputs, :] * (amplitude * self.live)[..., None]
        answer = self.answer_trend(standard) + self.answer_spread * answer
        return values.swapaxes(-1, -2), self.answer_sign * xp.exp(answer) if self.answer_sign else answer

    def to_json(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name).tolist() for field in fields(self)}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(**{name: np.array(value, float) for name, value in stored.items()})


def network_inputs(
    standard: Float[Any, "draws parameters"], count: int, xp: Any = np
) -> Float[Any, "draws count"]:
    bounded = xp.clip(standard, -INPUT_LIMIT, INPUT_LIMIT).astype(np.float32)
    return xp.pad(bounded, ((0, 0), (0, count - standard.shape[1])))


def _logarithms(parameters: Any, sign: np.ndarray, floor: np.ndarray, xp: Any) -> Any:
    return xp.where(sign == 0, parameters, xp.log(xp.maximum(parameters * sign, floor)))


def _least_squares(
    design: Float[np.ndarray, "draws terms"], target: Float[np.ndarray, "draws"], size: float = 1.0
) -> tuple[Float[np.ndarray, "terms"], float]:
    """The fit, and the spread that it leaves: 0 where the fit is exact."""
    if not len(target):
        return np.zeros(design.shape[1]), 0.0
    fit = np.linalg.lstsq(design, target)[0]
    spread = float(np.std(target - design @ fit))
    return fit, spread if spread > EXACT * size else 0.0
