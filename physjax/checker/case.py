"""A batch of trajectories under examination: the law, the data, and what has been found so far."""

import functools
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from physjax.checker.balances import Balance, Plan
from physjax.checker.samples import Curves, PerDraw, Samples
from physjax.checker.weak_form import differentiate
from physjax.laws import Expression, evaluate

type State = Mapping[str, Any]  # what expressions read: parameters, the variable and each derivative


@dataclass
class Findings:
    """Sentences, by row of the caller's batch."""

    violations: dict[int, list[str]] = field(default_factory=lambda: defaultdict(list))
    doubts: dict[int, list[str]] = field(default_factory=lambda: defaultdict(list))
    notes: dict[int, list[str]] = field(default_factory=lambda: defaultdict(list))


@dataclass(frozen=True)
class Case:
    plan: Plan
    samples: Samples
    all_parameters: Mapping[str, np.ndarray]  # one value for each row of the caller's batch
    tolerance: float

    @functools.cached_property
    def parameters(self) -> dict[str, PerDraw]:
        return {name: values[self.samples.rows, None] for name, values in self.all_parameters.items()}

    @functools.cached_property
    def state(self) -> State:
        return self.estimate_state(accuracy=6)

    @functools.cached_property
    def inverse_mass(self) -> np.ndarray:
        """Of the highest derivatives' coefficients: [draws, points, unknowns, equations]."""
        count = len(self.plan.equations)
        mass = np.zeros((*self.samples.times.shape, count, count))
        for row, equation in enumerate(self.plan.equations):
            for column, symbol in enumerate(self.plan.law.highest):
                if symbol.key in equation.leads:
                    mass[..., row, column] = value_of(equation.leads[symbol.key], self.state)
        diagonal = np.eye(count, dtype=bool)
        if not mass[..., ~diagonal].any():
            return np.where(diagonal, 1 / mass, 0)
        mass[np.linalg.slogdet(mass).sign == 0] = np.nan
        return np.linalg.inv(mass)

    @functools.cached_property
    def highest(self) -> np.ndarray:
        """The equations solved for the highest derivatives: [draws, points, unknowns]."""
        zero = np.zeros_like(self.samples.times)
        rests = [
            sum((value_of(tree, self.state) for tree in each.rest), zero) for each in self.plan.equations
        ]
        return -np.einsum("...ue,...e->...u", self.inverse_mass, np.stack(rests, axis=-1))

    def estimate_state(self, accuracy: int) -> State:
        samples = self.samples
        derivatives = {
            key: differentiate(samples.signals[column].values, steps, accuracy) / samples.step**steps
            for key, (column, steps) in self.plan.sources.items()
        }
        return self.parameters | derivatives | {self.plan.law.variable: samples.times}

    def on(self, samples: Samples) -> "Case":
        return (
            self if samples is self.samples else Case(self.plan, samples, self.all_parameters, self.tolerance)
        )

    def place(self, time: float) -> str:
        return f"{self.plan.law.variable} = {self.amount(time, self.plan.law.variable, 6)}"

    def amount(self, value: float, key: str, digits: int = 4) -> str:
        return f"{value + 0.0:.{digits}g} {self.plan.law.unit_of(key) or ''}".strip()


def terms_of(balance: Balance, state: State) -> tuple[list[Curves], list[Curves]]:
    """The terms that hold a highest derivative, and the rest."""
    leads = [value_of(tree, state) * state[key] for key, tree in balance.leads.items()]
    return leads, [value_of(tree, state) + np.zeros_like(leads[0]) for tree in balance.rest]


def total_of(balance: Balance, state: State) -> Curves:
    leads = sum(value_of(tree, state) * state[key] for key, tree in balance.leads.items())
    return sum((value_of(tree, state) for tree in balance.rest), leads)


def value_of(expression: Expression, state: State) -> Any:
    return evaluate(expression, state, np)
