"""What goes into the compiled solver and what comes out, free of JAX."""

import enum
from typing import Any, NamedTuple


class Status(enum.IntEnum):
    RUNNING = 0
    SOLVED = 1
    STIFF = 2
    TOO_SLOW = 3
    BROKE_DOWN = 4
    UNDEFINED = 5  # the span or a condition
    UNMATCHED = 6  # no solution meets the conditions at both ends


class Effort(NamedTuple):
    """How to try. These are run-time values, so changing one compiles nothing."""

    tolerance: float
    steps: int = 2_000_000
    patience: int = 5_000  # steps between checks that the pace can reach the end
    stop_if_stiff: bool = True
    floor: float = 1e-5  # the share of a state's peak under which its error no longer has to shrink with it
    shortest_step: float = 1e-25
    slack: float = 1e-7  # the error, as a share of a state's peak, that a step at that limit may have


class Outcome(NamedTuple):
    """One row a draw."""

    states: Any  # [draws, points, states]
    status: Any
    reached: Any  # the fraction of the span
    peak: Any  # [draws, states]
    sank: Any  # some state fell far below the floor
    revived: Any  # and then grew again

    def take(self, rows: Any) -> "Outcome":
        return Outcome(*(column[rows] for column in self))

    def put(self, rows: Any, other: "Outcome") -> None:
        for column, replacement in zip(self, other, strict=True):
            column[rows] = replacement
