"""DeepONet: a branch network's coefficients on a trunk network's basis functions."""

import jax.numpy as jnp
import numpy as np
from flax import nnx
from jaxtyping import Array, Float

from physjax.laws import OPERATORS
from physjax.models.law_attention import TokenStream
from physjax.models.layers import Perceptron, Table
from physjax.models.protocol import Blueprint
from physjax.models.tokens import VOCABULARY, LawCode

TRUNK_FEATURES = 32


class DeepONet(nnx.Module):
    """One network a law. The paper's design is all tanh; the tuned one has GELU and a cosine trunk input."""

    per_law = True

    def __init__(self, blueprint: Blueprint, *, rngs: nnx.Rngs, context: int = 0) -> None:
        self.blueprint = blueprint
        paper = blueprint.design == "paper"
        self.basis = blueprint.width // 2
        hidden = [blueprint.width] * blueprint.depth
        branch_outputs = 1 + blueprint.outputs * (1 + self.basis)
        self.branch = Perceptron(blueprint.inputs + context, *hidden, branch_outputs, rngs=rngs, tanh=paper)
        trunk = [1, *hidden] if paper else [TRUNK_FEATURES, blueprint.width]
        self.trunk = Perceptron(*trunk, self.basis, rngs=rngs, tanh=paper)
        self.bias = nnx.Param(jnp.zeros(blueprint.outputs))

    def __call__(
        self, inputs: Float[Array, "draws inputs"], law: LawCode, key: Array | None
    ) -> Float[Array, "draws targets"]:
        places = np.linspace(0, 1, self.blueprint.points, dtype=np.float32)[:, None]
        if self.blueprint.design == "tuned":
            orders = np.arange(TRUNK_FEATURES, dtype=np.float32)
            places = np.cos(orders * np.arccos(2 * places - 1)) * 3 / (1 + orders / 4)
        branch = self.branch(inputs)
        each_output = branch[:, 1:].reshape(len(inputs), self.blueprint.outputs, 1 + self.basis)
        curves = each_output[..., 1:] @ self.trunk(jnp.asarray(places)).T + self.bias[...][:, None]
        return self.blueprint.join(branch[:, 0], each_output[..., 0], curves)


class PooledDeepONet(DeepONet):
    """One network for all laws. Its branch also reads the signature, or the mean of the law's tokens."""

    per_law = False

    def __init__(self, blueprint: Blueprint, *, rngs: nnx.Rngs) -> None:
        if blueprint.design == "paper":
            super().__init__(blueprint, rngs=rngs, context=len(OPERATORS))
        else:
            super().__init__(blueprint, rngs=rngs, context=TRUNK_FEATURES)
            self.symbols = Table(len(VOCABULARY), TRUNK_FEATURES, rngs=rngs)
            self.stream = TokenStream(TRUNK_FEATURES, rngs=rngs)

    def __call__(
        self, inputs: Float[Array, "draws inputs"], law: LawCode, key: Array | None
    ) -> Float[Array, "draws targets"]:
        context = law.signature
        if self.blueprint.design == "tuned":
            context = law.written @ self.stream(law, self.symbols) * (3 / law.written.sum())
        repeated = jnp.broadcast_to(context, (len(inputs), len(context)))
        return super().__call__(jnp.concat([inputs, repeated], axis=-1), law, key)
