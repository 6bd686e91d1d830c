"""The authority on physics: trajectories against laws, and energy balances. Each name loads on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from physjax.checker.balances import has_residual as has_residual
    from physjax.checker.energy import EnergyVerdict as EnergyVerdict
    from physjax.checker.energy import check_energies as check_energies
    from physjax.checker.energy import check_energy as check_energy
    from physjax.checker.residuals import residual as residual
    from physjax.checker.residuals import residual_over_span as residual_over_span
    from physjax.checker.status import exit_status as exit_status
    from physjax.checker.trajectory import Verdict as Verdict
    from physjax.checker.trajectory import check_trajectories as check_trajectories
    from physjax.checker.trajectory import check_trajectory as check_trajectory

_HOMES = {
    "EnergyVerdict": "energy",
    "check_energies": "energy",
    "check_energy": "energy",
    "exit_status": "status",
    "has_residual": "balances",
    "residual": "residuals",
    "residual_over_span": "residuals",
    "Verdict": "trajectory",
    "check_trajectories": "trajectory",
    "check_trajectory": "trajectory",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'physjax.checker' has no attribute {name!r}")
    return getattr(import_module(f"physjax.checker.{_HOMES[name]}"), name)
