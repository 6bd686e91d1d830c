"""The verdicts, and the exit status that each gives."""

from collections.abc import Iterable

CONSISTENT = "consistent"
VIOLATES_LAW = "violates_law"
VIOLATES_CONSERVATION = "violates_conservation"
CANNOT_CHECK = "cannot_check"

TOLERANCE = 0.025  # for trajectories: half of what a coefficient that is 10% off gives

_EXIT_STATUS = {CONSISTENT: 0, VIOLATES_LAW: 1, VIOLATES_CONSERVATION: 1, CANNOT_CHECK: 3}


def exit_status(statuses: Iterable[str]) -> int:
    """That of the worst verdict in a batch."""
    return max((_EXIT_STATUS[status] for status in statuses), default=_EXIT_STATUS[CANNOT_CHECK])
