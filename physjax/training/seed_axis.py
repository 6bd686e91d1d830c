"""The seed axis: `vmap` within a device, `shard_map` across devices, and groups one after another."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import jax
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from physjax.runtime import training_devices

# A CPU core is fastest with one seed, whose weights then stay in its cache. An accelerator needs many.
SEEDS_PER_VMAP = {"cpu": 1}
ACCELERATOR_SEEDS_PER_VMAP = 256


def vmap_many(function: Callable[..., Any], count: int, mapped: int | None = None) -> Callable[..., Any]:
    """`vmap` over the first `mapped` arguments (by default all), whose leading axis has length `count`.

    One element is passed alone: `vmap` would turn each switch into a select that runs every branch.
    """

    def over_axis(*arguments: Any) -> Any:
        own, shared = arguments[:mapped], arguments[mapped:] if mapped else ()
        if count > 1:
            return jax.vmap(lambda *each: function(*each, *shared))(*own)
        return jax.tree.map(
            lambda leaf: leaf[None], function(*jax.tree.map(lambda leaf: leaf[0], own), *shared)
        )

    return over_axis


@dataclass(frozen=True)
class SeedAxis:
    mesh: Mesh
    per_device: int

    @classmethod
    def for_count(
        cls, members: int, seeds_per_vmap: int | None = None, devices: Sequence[Any] | None = None
    ) -> Self:
        devices = list(devices or training_devices())[:members]
        most = seeds_per_vmap or SEEDS_PER_VMAP.get(devices[0].platform, ACCELERATOR_SEEDS_PER_VMAP)
        groups = math.ceil(members / (most * len(devices)))
        return cls(Mesh(np.array(devices), ("seeds",)), math.ceil(members / (groups * len(devices))))

    @property
    def group_size(self) -> int:
        return self.mesh.size * self.per_device

    def lift(self, one_seed: Callable[..., Any], own: int, shared: int = 0) -> Any:
        """Compile for a group. The first `own` arguments gain a seed axis; the `shared` others do not."""

        on_device = vmap_many(one_seed, self.per_device, own)
        split = PartitionSpec("seeds")
        specs = (split,) * own + (PartitionSpec(),) * shared
        sharded = jax.shard_map(on_device, mesh=self.mesh, in_specs=specs, out_specs=split, check_vma=False)
        return jax.jit(sharded, in_shardings=tuple(NamedSharding(self.mesh, spec) for spec in specs))

    def stack[Tree](self, members: Sequence[Tree]) -> Tree:
        """A short group is filled with copies of its last member."""
        filled = [*members, *[members[-1]] * (self.group_size - len(members))]
        return jax.tree.map(lambda *leaves: np.stack(leaves), *filled)

    def scatter[Tree](self, members: Sequence[Tree]) -> Tree:
        return jax.device_put(self.stack(members), NamedSharding(self.mesh, PartitionSpec("seeds")))

    def share[Tree](self, tree: Tree) -> Tree:
        return jax.device_put(tree, NamedSharding(self.mesh, PartitionSpec()))
