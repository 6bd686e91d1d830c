"""Traced programs kept on disk, so that a warm start skips importing and tracing the code behind them."""

import contextlib
import functools
import hashlib
import tempfile
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

import jax
from jax import export

from physjax.runtime import cache_folder

TRACED_LIBRARIES = ("jax", "jaxlib", "diffrax", "flax", "optax")


@functools.cache
def _code_digest() -> bytes:
    digest = hashlib.sha256(repr([version(name) for name in TRACED_LIBRARIES]).encode())
    package = Path(__file__).parent
    for part in ("laws", "checker", "simulation", "models", "training"):
        for source in sorted((package / part).glob("*.py")):
            digest.update(source.read_bytes())
    return digest.digest()


def cached_export(key: object, trace: Callable[[], export.Exported]) -> export.Exported:
    """What `trace` returns. The repr of `key` must cover all that it depends on, code aside."""
    name = hashlib.sha256(_code_digest() + repr((key, jax.default_backend())).encode()).hexdigest()
    path = cache_folder() / "programs" / name
    with contextlib.suppress(OSError):
        stored = path.read_bytes()
        checksum, program = stored[:32], stored[32:]
        if hashlib.sha256(program).digest() == checksum:
            return export.deserialize(bytearray(program))
    exported = trace()
    program = bytes(exported.serialize())
    with contextlib.suppress(OSError):  # a read-only home only costs time
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:
            draft.write(hashlib.sha256(program).digest() + program)
        Path(draft.name).replace(path)
    return exported
