"""What training asks of a model. PhysFormer, DeepONet and a user's own module all follow it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Protocol

from jaxtyping import Float

if TYPE_CHECKING:
    from flax import nnx
    from jax import Array

    from physjax.models.tokens import LawCode


@dataclass(frozen=True)
class Blueprint:
    """All that a model is built from: the problem's sizes, then the recipe's settings."""

    inputs: int  # the most parameters of any law, and at least 1
    outputs: int  # the most outputs of any law
    points: int
    width: int
    depth: int
    heads: int = 4
    dropout: float = 0.0
    design: Literal["tuned", "paper"] = "tuned"

    @property
    def targets(self) -> int:
        """How many numbers a model returns for a draw: the answer, then each output's amplitude and curve."""
        return 1 + self.outputs * (1 + self.points)

    def join(
        self,
        answer: Float[Any, "draws"],
        amplitudes: Float[Any, "draws outputs"],
        curves: Float[Any, "draws outputs points"],
    ) -> Float[Any, "draws targets"]:
        xp = curves.__array_namespace__()
        each_output = xp.concat([amplitudes[..., None], curves], axis=-1)
        return xp.concat([answer[:, None], each_output.reshape(len(answer), -1)], axis=-1)

    def split(
        self, targets: Float[Any, "*draws targets"]
    ) -> tuple[Float[Any, "*draws"], Float[Any, "*draws outputs"], Float[Any, "*draws outputs points"]]:
        each_output = targets[..., 1:].reshape(*targets.shape[:-1], self.outputs, 1 + self.points)
        return targets[..., 0], each_output[..., 0], each_output[..., 1:]


class Model(Protocol):
    """A Flax NNX module. Two class attributes are optional, and false when absent.

    `per_law`: train one copy of the network for each law.
    `unpadded`: the model takes `inputs` and `law` with the padding cut off, which saves arithmetic.
    """

    def __init__(self, blueprint: Blueprint, *, rngs: "nnx.Rngs") -> None: ...

    def __call__(
        self, inputs: "Float[Array, 'draws inputs']", law: "LawCode", key: "Array | None"
    ) -> "Float[Array, 'draws targets']":
        """`inputs` are one law's standardised parameters, zero-padded. `key` is None except in training."""
        ...
