"""Running the compiled solver over any number of draws, a chunk to a core."""

import functools
from collections import deque
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import jax
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from physjax.export_cache import cached_export
from physjax.laws import Law
from physjax.runtime import start_jax
from physjax.simulation.draws import span_of
from physjax.simulation.outcome import Effort, Outcome

if TYPE_CHECKING:
    from jaxtyping import Float

LANES = 64  # draws in a chunk
IN_FLIGHT = 4  # calls queued ahead of the one being read


class Integrator:
    """Initial-value solves of some laws. Laws of like size share one program: compiling is the main cost."""

    def __init__(self, laws: Sequence[Law], points: int, one_draw: bool) -> None:
        start_jax()
        self.laws, self.points = tuple(dict.fromkeys(laws)), points
        self.lanes = 1 if one_draw else LANES
        self.devices = _devices()[: 1 if one_draw else None]

    def __call__(
        self,
        law: Law,
        draws: "Float[np.ndarray, 'draws parameters']",
        start: "Float[np.ndarray, 'draws states']",
        effort: Effort,
        stiff: bool = False,
        share: float = 1.0,
    ) -> Outcome:
        """Solve over this share of each draw's span."""
        peers = (law,) if stiff else tuple(other for other in self.laws if _size(other) == _size(law))
        count, states = start.shape
        width, columns = _widths(peers)
        span = share * span_of(law, draws)
        span = np.where(np.isfinite(span) & np.isfinite(start).all(axis=1), span, 0)
        table = np.zeros((width + columns + 1, count))
        table[:states], table[width : width + draws.shape[1]], table[-1] = start.T, draws.T, span
        settings = np.array([peers.index(law), *effort], np.float64)
        flags = np.zeros((2, count), bool)
        outcome = Outcome(
            np.empty((count, self.points, states)),
            np.empty(count, int),
            np.empty(count),
            np.empty((count, states)),
            *flags,
        )

        def collect(first: int, result: Sequence[jax.Array]) -> None:
            part = Outcome(*map(np.asarray, result)).take(slice(count - first))
            part = part._replace(states=part.states[..., :states], peak=part.peak[:, :states])
            outcome.put(slice(first, first + len(part.status)), part)

        batch = self.lanes * len(self.devices)
        table = np.pad(table, ((0, 0), (0, -count % batch)))  # a span of zero costs no steps
        queued: deque[tuple[int, Sequence[jax.Array]]] = deque()
        with jax.enable_x64(True):
            for first in range(0, count, batch):
                program = _program(peers, self.points, stiff, self.lanes, self.devices)
                queued.append((first, program(settings, table[:, first : first + batch])))
                if len(queued) > IN_FLIGHT:
                    collect(*queued.popleft())
            while queued:
                collect(*queued.popleft())
        return outcome


def _devices() -> tuple[Any, ...]:
    """This process's CPUs, if JAX may use them: short float64 loops suit them better than a GPU."""
    try:
        return tuple(jax.local_devices(backend="cpu"))
    except RuntimeError:
        return tuple(jax.local_devices())


def _size(law: Law) -> int:
    return max(2, (len(law.states) - 1).bit_length())


def _widths(laws: Sequence[Law]) -> tuple[int, int]:
    return max(len(law.states) for law in laws), max(len(law.parameters) for law in laws)


@functools.lru_cache(maxsize=64)
def _program(
    laws: tuple[Law, ...], points: int, stiff: bool, lanes: int, devices: tuple[Any, ...]
) -> Callable[..., Sequence[jax.Array]]:
    width, columns = _widths(laws)
    platform = "cuda" if devices[0].platform == "gpu" else devices[0].platform

    def trace() -> jax.export.Exported:
        from physjax.simulation.stepping import integrate  # imports diffrax, which a warm start never needs

        def chunk(settings: Any, table: jax.Array) -> tuple[jax.Array, ...]:
            kinds = Effort.__annotations__.values()
            effort = Effort(*(value.astype(kind) for value, kind in zip(settings[1:], kinds, strict=True)))
            which = settings[0].astype(int)
            return tuple(
                integrate(laws, points, stiff, effort, which, table[:width], table[width:-1], table[-1])
            )

        shapes = [(1 + len(Effort._fields),), (width + columns + 1, lanes)]
        export = jax.export.export(jax.jit(chunk), platforms=[platform])
        return export(*(jax.ShapeDtypeStruct(shape, np.float64) for shape in shapes))

    exported = cached_export(("solve", [law.source for law in laws], points, stiff, lanes, platform), trace)
    mesh, specs = Mesh(np.array(devices), "cores"), (PartitionSpec(), PartitionSpec(None, "cores"))
    split = jax.shard_map(
        exported.call, mesh=mesh, in_specs=specs, out_specs=PartitionSpec("cores"), check_vma=False
    )
    return jax.jit(split, in_shardings=[NamedSharding(mesh, spec) for spec in specs])
