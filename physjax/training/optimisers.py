"""The recipes' optimisers. Each is called with the number of steps and returns an optax transformation.

Optax loads only then, because `physjax train --help` reads the recipes.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import optax


@dataclass(frozen=True)
class AdamW:
    """The paper's: a constant rate, and the gradient's norm clipped."""

    rate: float = 1e-3
    decay: float = 1e-4
    clip: float = 1.0

    def __call__(self, steps: int) -> "optax.GradientTransformation":
        import optax

        from physjax.training.packing import as_vector, clip_vector

        return optax.chain(
            as_vector(optax.chain(clip_vector(self.clip), optax.scale_by_adam())),
            optax.add_decayed_weights(self.decay),
            optax.scale_by_learning_rate(self.rate),
        )


@dataclass(frozen=True)
class Muon:
    """Muon for the matrices and Adam for the rest. The rate warms up, then falls to zero as a power."""

    rate: float = 0.015
    momentum: float = 0.95
    adam_share: float = 0.2  # Adam's rate over Muon's
    warm_up: float = 0.05  # as a share of the steps
    power: float = 1.6

    def __call__(self, steps: int) -> "optax.GradientTransformation":
        import optax

        from physjax.training.packing import as_stacks, as_vector, is_matrix

        rising = int(self.warm_up * steps)
        schedule = optax.join_schedules(
            [
                optax.linear_schedule(self.rate / 10, self.rate, rising),
                optax.polynomial_schedule(self.rate, 0.0, self.power, steps - rising),
            ],
            [rising],
        )
        axes = optax.contrib.MuonDimensionNumbers(reduction_axis=1, output_axis=2)
        muon = optax.contrib.scale_by_muon(
            beta=self.momentum, weight_dimension_numbers=lambda stacks: dict.fromkeys(stacks, axes)
        )
        adam = optax.chain(optax.scale_by_adam(self.momentum, 0.99), optax.scale(self.adam_share))
        directions = optax.partition(
            {True: as_stacks(muon), False: as_vector(adam)},
            lambda weights: {name: is_matrix(name, array) for name, array in weights.items()},
        )
        return optax.chain(directions, optax.scale_by_learning_rate(schedule))
