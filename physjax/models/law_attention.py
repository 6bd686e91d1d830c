"""Law-Conditioned Attention: how a law reaches the network."""

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from jaxtyping import Array, Bool, Float

from physjax.laws import OPERATORS
from physjax.models.layers import Linear, Table, repeat, softmax
from physjax.models.tokens import TRAITS, LawCode


class TokenStream(nnx.Module):
    """Embeds a law's tokens, with the table of symbols that the parameters' value tokens use too."""

    def __init__(self, width: int, *, rngs: nnx.Rngs) -> None:
        self.traits = Linear(TRAITS, width, rngs)

    def __call__(self, law: LawCode, symbols: Table) -> Float[Array, "tokens width"]:
        words = symbols(law.symbols) + self.traits(law.traits)
        count, width = words.shape
        angles = np.outer(np.arange(count), np.geomspace(2, 0.02, width)) + np.arange(width)
        # A product binds each word to its place. With a sum, attention's average would lose the order.
        return words * (1 + np.sin(angles).astype(np.float32))


class SignatureStream(nnx.Module):
    """The paper's law vector, as a stream of one token."""

    def __init__(self, width: int, *, rngs: nnx.Rngs) -> None:
        self.first = Linear(len(OPERATORS), width, rngs)
        self.second = Linear(width, width, rngs)

    def __call__(self, law: LawCode, symbols: Table) -> Float[Array, "1 width"]:
        return self.second(jax.nn.gelu(self.first(law.signature[None])))


class LawAttention(nnx.Module):
    """Each value token chooses among the law's tokens, which are the keys and the values themselves.

    With one head, key and value projections would only repeat the query and output projections.
    """

    def __init__(self, width: int, *, rngs: nnx.Rngs) -> None:
        self.query = Linear(width, width, rngs)
        self.out = Linear(width, width, rngs)

    def weights(
        self,
        rows: Float[Array, "rows width"],
        stream: Float[Array, "tokens width"],
        written: Bool[Array, "tokens"],
    ) -> Float[Array, "rows tokens"]:
        scores = self.query(rows) @ stream.T * rows.shape[-1] ** -0.5
        return softmax(jnp.where(written, scores, -jnp.inf), axis=-1)

    def __call__(
        self,
        rows: Float[Array, "rows width"],
        stream: Float[Array, "tokens width"],
        written: Bool[Array, "tokens"],
    ) -> Float[Array, "rows width"]:
        return self.out(self.weights(rows, stream, written) @ stream)


class OneKeyAttention(nnx.Module):
    """The paper's layer. A softmax over one key is 1, so its query and key weights exist but cannot matter."""

    def __init__(self, width: int, *, rngs: nnx.Rngs) -> None:
        self.value, self.out = Linear(width, width, rngs), Linear(width, width, rngs)
        self.inert = nnx.Variable(jnp.zeros((2, width + 1, width)))  # counted in the size, never trained

    def __call__(
        self, rows: Array, stream: Float[Array, "1 width"], written: Array
    ) -> Float[Array, "1 width"]:
        return repeat(self.out(self.value(stream))[0], len(rows))
