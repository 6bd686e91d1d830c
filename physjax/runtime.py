"""Starting JAX the way physjax needs it. Importing this module does not load jax."""

import functools
import os
from pathlib import Path
from typing import Any

import platformdirs


def cache_folder() -> Path:
    """Per user; it follows XDG_CACHE_HOME."""
    return platformdirs.user_cache_path("physjax")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@functools.cache
def start_jax() -> None:
    """Ask for one CPU device a core and a compilation cache, unless the user has started or configured JAX."""
    import jax
    from jax._src.xla_bridge import backends_are_initialized  # JAX has no public way to ask

    if backends_are_initialized():
        return
    devices_chosen = "xla_force_host_platform_device_count" in os.environ.get("XLA_FLAGS", "")
    if jax.config.jax_num_cpu_devices < 0 and not devices_chosen:
        jax.config.update("jax_num_cpu_devices", usable_cores())
    if jax.config.jax_compilation_cache_dir is None:
        jax.config.update("jax_compilation_cache_dir", str(cache_folder() / "xla"))
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.05)


@functools.cache
def training_devices() -> list[Any]:
    """JAX's local devices; but one CPU device a core, even where the user has started JAX with fewer."""
    import jax
    from jaxlib.xla_client import make_cpu_client

    start_jax()
    devices = jax.local_devices()
    if devices[0].platform == "cpu" and len(devices) < usable_cores() and jax.process_count() == 1:
        return make_cpu_client(
            num_devices=usable_cores()
        ).local_devices()  # leaves the user's client as it is
    return devices
