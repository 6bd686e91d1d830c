"""The recipes' optimisers. Each is called with the number of steps and returns an optax transformation."""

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

        return optax.chain(
            optax.clip_by_global_norm(self.clip), optax.adamw(self.rate, weight_decay=self.decay)
        )


@dataclass(frozen=True)
class Muon:
    """Muon for the matrices and Adam for the rest, with a warm-up and then a decay to zero."""

    rate: float = 1e-2
    momentum: float = 0.9
    iterations: int = 5
    warm_up: float = 0.03
    power: float = 1.5
    adam: float = 1.0

    def __call__(self, steps: int) -> "optax.GradientTransformation":
        import jax
        import optax

        rising = int(self.warm_up * steps)
        schedule = optax.join_schedules(
            [
                optax.linear_schedule(self.rate / 10, self.rate, rising),
                optax.polynomial_schedule(self.rate, 0.0, self.power, steps - rising),
            ],
            [rising],
        )

        def matrices(weights: "optax.Params") -> "optax.Params":
            def axes(path: tuple, weight: jax.Array) -> object:
                is_matrix = weight.ndim == 2 and min(weight.shape) > 5 and "embedding" not in str(path)
                return optax.contrib.MuonDimensionNumbers() if is_matrix else None

            return jax.tree.map_with_path(axes, weights)

        return optax.contrib.muon(
            schedule,
            ns_steps=self.iterations,
            beta=self.momentum,
            adam_b2=0.99,
            adam_learning_rate=lambda step: self.adam * schedule(step),
            muon_weight_dimension_numbers=matrices,
        )
