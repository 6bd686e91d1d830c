"""PhysFormer: a transformer over a draw's parameters that attends to the law in every layer."""

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Float

from physjax.models.law_attention import LawAttention, OneKeyAttention, SignatureStream, TokenStream
from physjax.models.layers import LayerNorm, Linear, Perceptron, Table, dropout
from physjax.models.protocol import Blueprint
from physjax.models.self_attention import SelfAttention
from physjax.models.tokens import MAX_PARAMETERS, QUANTITIES, VOCABULARY, LawCode

PAPER_POSITIONS = 15
PAPER_HEAD_WIDTH = 64


class Layer(nnx.Module):
    """Self-attention, feed-forward and law attention, each with a residual and then a layer norm."""

    def __init__(self, blueprint: Blueprint, *, rngs: nnx.Rngs) -> None:
        width, self.rate = blueprint.width, blueprint.dropout
        self.attention = SelfAttention(width, blueprint.heads, self.rate, rngs=rngs)
        self.expand, self.contract = Linear(width, 2 * width, rngs), Linear(2 * width, width, rngs)
        self.law_attention = (OneKeyAttention if blueprint.design == "paper" else LawAttention)(
            width, rngs=rngs
        )
        self.norms = nnx.List([LayerNorm(width) for _ in range(3)])

    def __call__(
        self,
        asking: Float[Array, "asking width"],
        rows: Float[Array, "rows width"],
        stream: Float[Array, "tokens width"],
        law: LawCode,
        key: Array | None,
    ) -> Float[Array, "asking width"]:
        attended = dropout(self.attention(asking, rows, law.present, key), self.rate, key, 0)
        rows = self.norms[0](asking + attended)
        hidden = dropout(jax.nn.gelu(self.expand(rows)), self.rate, key, 1)
        rows = self.norms[1](rows + dropout(self.contract(hidden), self.rate, key, 2))
        return self.norms[2](rows + self.law_attention(rows, stream, law.written))


class PhysFormer(nnx.Module):
    """One set of weights for all laws: no head, and no index, belongs to any one of them."""

    unpadded = True

    def __init__(self, blueprint: Blueprint, *, rngs: nnx.Rngs) -> None:
        self.blueprint = blueprint
        width, paper = blueprint.width, blueprint.design == "paper"
        self.quantities = Table(len(QUANTITIES), width, rngs=rngs)
        self.symbols = Table(
            max(PAPER_POSITIONS, blueprint.inputs) if paper else len(VOCABULARY), width, rngs=rngs
        )
        self.slopes = Table(1 if paper else MAX_PARAMETERS, width, rngs=rngs)
        self.stream = (SignatureStream if paper else TokenStream)(width, rngs=rngs)
        self.layers = nnx.List([Layer(blueprint, rngs=rngs) for _ in range(blueprint.depth)])
        if paper:
            self.offset = nnx.Param(jnp.zeros(width))
            self.modulation = Linear(width, 2 * width, rngs)
            self.curve_head = Perceptron(
                width, PAPER_HEAD_WIDTH, blueprint.outputs * blueprint.points, rngs=rngs
            )
            self.answer_head = Perceptron(width, width, 1, rngs=rngs)
        else:
            self.head = Perceptron(width, 2 * width, blueprint.targets, rngs=rngs)

    def __call__(
        self, inputs: Float[Array, "draws inputs"], law: LawCode, key: Array | None
    ) -> Float[Array, "draws targets"]:
        (draws, count), paper = inputs.shape, self.blueprint.design == "paper"
        # Parameter i's value token carries the embedding of the symbol that stands for it in the equations.
        identity = self.quantities(law.quantities) + self.symbols.first(count)
        if paper:
            identity += self.offset[...]
        tokens = identity[:, None] + inputs.T[..., None] * self.slopes.first(count)[:, None]
        rows = tokens.reshape(count * draws, -1)
        stream = self.stream(law, self.symbols)

        is_last = jnp.arange(count) == law.present.sum() - 1
        for depth, layer in enumerate(self.layers, 1):
            asking = rows
            if depth == len(self.layers):  # only the last token is read out, so the others can stop here
                asking = jnp.where(is_last[:, None, None], rows.reshape(count, draws, -1), 0).sum(0)
            rows = layer(asking, rows, stream, law, None if key is None else jax.random.fold_in(key, depth))

        if not paper:
            return self.head(rows)
        scale, shift = jnp.split(self.modulation(stream), 2, axis=-1)
        rows = rows * (1 + scale) + shift
        curves = self.curve_head(rows).reshape(draws, self.blueprint.outputs, -1)
        return self.blueprint.join(self.answer_head(rows)[:, 0], jnp.zeros(curves.shape[:2]), curves)
