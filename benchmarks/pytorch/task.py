"""The data and the loss that every PyTorch variant shares. Arrays may have a leading axis of seeds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import array_api_compat.torch as xp
import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor

from physjax.laws import OPERATORS, Law, evaluate
from physjax.models.tokens import QUANTITIES

WIDTH, HEADS, DEPTH, POINTS, OUTPUTS = 48, 4, 3, 50, 2
DROPOUT, RATE, DECAY, CLIP, PHYSICS_WEIGHT = 0.05, 1e-3, 1e-4, 1.0, 0.05
DRAWS, BATCH, STEPS = 84, 28, 7500  # three batches a law and epoch


class Rows(NamedTuple):
    inputs: Float[Tensor, "*seeds draws tokens"]
    curves: Float[Tensor, "*seeds draws outputs points"]
    answer: Float[Tensor, "*seeds draws"]
    peak: Float[Tensor, "*seeds draws outputs 1"]
    parameters: Float[Tensor, "*seeds draws tokens 1"]
    grid: Float[Tensor, "*seeds draws points"]


@dataclass(frozen=True)
class Task:
    """One law's training rows."""

    law: Law
    quantities: Int[Tensor, "tokens"]
    signature: Float[Tensor, "operators"]
    rows: Rows

    @classmethod
    def of(
        cls, law: Law, parameters: np.ndarray, grid: np.ndarray, values: np.ndarray, answer: np.ndarray
    ) -> "Task":
        peak = np.abs(values).max(axis=1)[..., None]
        scaled = (_z_scores(parameters), values.swapaxes(1, 2) / peak, _z_scores(answer))
        return cls(
            law,
            torch.tensor([QUANTITIES.index(each.quantity) for each in law.parameters]),
            torch.tensor([float(name in law.signature) for name in OPERATORS]),
            Rows(
                *(torch.tensor(each, dtype=torch.float32).contiguous() for each in scaled),
                *map(torch.tensor, (peak, parameters[..., None], grid)),
            ),
        )

    def batch(self, picks: Int[Tensor, "*seeds draws"]) -> Rows:
        return Rows(*(part[picks] for part in self.rows))

    def loss(
        self,
        curves: Float[Tensor, "*seeds draws targets"],
        answer: Float[Tensor, "*seeds draws"],
        batch: Rows,
    ) -> Float[Tensor, "*seeds"]:
        curves = curves.unflatten(-1, (OUTPUTS, POINTS))[..., : len(self.law.outputs), :]
        residual = self.residual(curves, batch)
        return (
            (answer - batch.answer).square().mean(-1)
            + (curves - batch.curves).square().mean((-3, -2, -1))
            + PHYSICS_WEIGHT * (residual / residual.detach()).float()
        )

    def residual(
        self, curves: Float[Tensor, "*seeds draws outputs points"], batch: Rows
    ) -> Float[Tensor, "*seeds"]:
        """Of the first equation, by central differences. Float64, since an orbit's terms overflow float32."""
        law, values = self.law, curves * batch.peak
        step = batch.grid[..., 1:2]
        named = {each.name: batch.parameters[..., slot, :] for slot, each in enumerate(law.parameters)}
        named[law.variable] = batch.grid[..., 1:-1]
        for name, order in law.unknowns.items():
            curve = values[..., law.outputs.index(name), :]
            slopes = curve.diff() / step
            named[name], named[f"{name}'"] = curve[..., 1:-1], slopes[..., 1:]
            if order > 1:
                named[f"{name}''"] = slopes.diff() / step
        equation = law.equations[0]
        return (
            (evaluate(equation.left, named, xp) - evaluate(equation.right, named, xp)).square().mean((-2, -1))
        )


def solved_rows(laws: Sequence[Law]) -> list[tuple[object, ...]]:
    """The arguments of `Task.of` for each law, from the same draws that physjax trains on."""
    from physjax.simulation.datasets import make_datasets

    return [(each.law, *each.train) for each in make_datasets(laws, (DRAWS, 2, 2), POINTS, 0)]


def _z_scores(values: np.ndarray) -> np.ndarray:
    return (values - values.mean(axis=0)) / values.std(axis=0)
