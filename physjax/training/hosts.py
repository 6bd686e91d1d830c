"""Several hosts. Seeds are independent, so the processes share only a folder and two meeting points."""

import itertools
import os
from collections.abc import Callable

import jax
from jax._src.distributed import global_state  # the coordinator's key-value store has no public name

from physjax.errors import InputError
from physjax.runtime import start_jax

WAIT_MILLISECONDS = 7 * 24 * 3600 * 1000  # a dead process is noticed by its heartbeat, not by this
_meetings = itertools.count()


def join_hosts() -> None:
    """Start JAX, across hosts if the launcher's settings ask for that."""
    coordinator = os.environ.get("JAX_COORDINATOR_ADDRESS")
    under_srun = "SLURM_STEP_NODELIST" in os.environ and int(os.environ.get("SLURM_NTASKS", "1")) > 1
    if (coordinator or under_srun) and not jax.distributed.is_initialized():
        try:
            count, index = (
                int(os.environ[name]) if name in os.environ else None
                for name in ("JAX_NUM_PROCESSES", "JAX_PROCESS_ID")
            )
            jax.distributed.initialize(
                num_processes=count,
                process_id=index,
                # JAX would listen on every interface. Keep to the one that the user named.
                coordinator_bind_address=os.environ.get("JAX_COORDINATOR_BIND_ADDRESS", coordinator),
            )
        except (ValueError, IndexError, RuntimeError) as error:
            raise InputError(
                f"cannot join the other hosts: {error} Start under srun, or set JAX_COORDINATOR_ADDRESS (host:port), "
                "JAX_NUM_PROCESSES and JAX_PROCESS_ID, before any other use of JAX."
            ) from None
        jax.config.update("jax_cpu_collectives_implementation", None)  # unused, and it would open more ports
    start_jax()


def on_first_host(work: Callable[[], str | None]) -> str:
    """Wait for every process, let the first do `work`, and give each its result or its InputError."""
    if jax.process_count() == 1:
        return work() or ""
    client, key = global_state.client, f"physjax-{next(_meetings)}"
    assert client is not None
    client.wait_at_barrier(key, WAIT_MILLISECONDS)
    if jax.process_index() == 0:
        try:
            client.key_value_set(key, f"done:{work() or ''}")
        except (InputError, OSError) as error:
            client.key_value_set(key, f"error:{error}")
    outcome, _, text = client.blocking_key_value_get(key, WAIT_MILLISECONDS).partition(":")
    if outcome == "error":
        raise InputError(text)
    return text
