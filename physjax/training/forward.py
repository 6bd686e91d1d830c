"""A trained model's forward pass, as an exported program, over any number of rows and on every core."""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

import jax
import numpy as np
from jax import export
from jax.sharding import Mesh, NamedSharding, PartitionSpec
from jaxtyping import Array, Float

from physjax.models.tokens import LawCode
from physjax.runtime import training_devices

if TYPE_CHECKING:
    from physjax.training.network import Network

BLOCK_ROWS = 128  # the program's one shape; a block's activations stay in a core's cache
BLOCKS_FOR_TABLES = 16


def export_forward(network: "Network", law: LawCode) -> export.Exported:
    """It takes flat weights, a block of inputs and one law's code, and runs without the model's class."""

    def forward(weights: Array, inputs: Array, *code: Array) -> Array:
        return network.apply(network.unflatten(weights), inputs, LawCode(*code))

    weights = jax.ShapeDtypeStruct((network.size,), np.float32)
    inputs = jax.ShapeDtypeStruct((BLOCK_ROWS, network.blueprint.inputs), np.float32)
    with jax.enable_x64(False):
        return export.export(jax.jit(forward), platforms=("cpu", "cuda", "rocm", "tpu"))(
            weights, inputs, *law
        )


class Forward:
    def __init__(self, program: export.Exported) -> None:
        self._mesh = Mesh(np.array(training_devices()), ("rows",))
        self._program = program

    def each_seed(
        self,
        weights: Sequence[Float[np.ndarray, "weights"]],
        law: LawCode,
        inputs: Float[np.ndarray, "draws inputs"],
    ) -> Iterator[Float[np.ndarray, "draws targets"]]:
        """Each seed's targets in turn. The next seed's are computed while the caller works on these."""
        rows, width = inputs.shape
        blocks = self._mesh.size * (BLOCKS_FOR_TABLES if rows > 8 * BLOCK_ROWS * self._mesh.size else 1)
        padded = np.pad(inputs, ((0, -rows % (blocks * BLOCK_ROWS)), (0, 0))).reshape(
            -1, blocks, BLOCK_ROWS, width
        )
        chunks = jax.device_put(list(padded), NamedSharding(self._mesh, PartitionSpec("rows")))
        code = jax.device_put(law, NamedSharding(self._mesh, PartitionSpec()))
        launched: list[Array] = []
        for row in [*weights, None]:
            ready, launched = (
                launched,
                [] if row is None else [self._sharded(row, chunk, code) for chunk in chunks],
            )
            if ready:
                yield np.concatenate(ready).reshape(padded.size // width, -1)[:rows]

    @functools.cached_property
    def _sharded(self) -> Callable[..., Array]:
        def on_device(weights: Array, blocks: Array, law: LawCode) -> Array:
            return jax.lax.map(lambda block: self._program.call(weights, block, *law), blocks)

        specs = (PartitionSpec(), PartitionSpec("rows"), PartitionSpec())
        sharded = jax.shard_map(
            on_device, mesh=self._mesh, in_specs=specs, out_specs=specs[1], check_vma=False
        )
        return jax.jit(sharded, in_shardings=tuple(NamedSharding(self._mesh, spec) for spec in specs))
