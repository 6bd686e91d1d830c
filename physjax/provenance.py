"""Where a result came from: the command, the commit, the versions and the hardware."""

import os
import platform
import re
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from physjax.runtime import usable_cores

LIBRARIES = ("physjax", "jax", "jaxlib", "flax", "optax", "diffrax", "numpy", "scipy")
_ROOT = Path(__file__).resolve().parent.parent


def provenance(command: str, libraries: Iterable[str] = LIBRARIES) -> dict[str, Any]:
    """JSON keys for a result. Give `command` as a reader would type it, with no path of your own machine."""
    return {
        "command": command,
        "date": datetime.now(UTC).date().isoformat(),
        **code_state(),
        "versions": versions(libraries),
        "hardware": hardware(),
    }


def code_state() -> dict[str, Any]:
    """Both are None for an installed wheel, even one inside another project's repository."""
    if (_ROOT / ".git").exists():
        with suppress(OSError, subprocess.CalledProcessError):
            changes = _git("status", "--porcelain", "--", "physjax", "benchmarks")
            return {"commit": _git("rev-parse", "HEAD"), "uncommitted_changes": bool(changes)}
    return {"commit": None, "uncommitted_changes": None}


def versions(libraries: Iterable[str] = LIBRARIES) -> dict[str, str]:
    """Python's, and those of the libraries that are installed."""
    found = {"python": platform.python_version()}
    for name in libraries:
        with suppress(PackageNotFoundError):
            found[name] = version(name)
    return found


def hardware() -> dict[str, Any]:
    processor, memory = platform.processor() or platform.machine(), None
    with suppress(OSError):  # on Linux, `platform` gives only the architecture
        if named := re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text()):
            processor = named[1].strip()
    if hasattr(os, "sysconf"):
        memory = round(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30, 1)
    return {
        "processor": processor,
        "cores": usable_cores(),
        "memory_gib": memory,
        "system": f"{platform.system()} {platform.machine()}",
    }


def _git(*words: str) -> str:
    command = ["git", "--no-optional-locks", "-C", str(_ROOT), *words]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
