"""Which rows a seed sees at each step. It depends on the seed and the step alone, so a resumed run agrees."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Int


class Picks(NamedTuple):
    laws: Int[Any, "*steps laws"]
    rows: Int[Any, "*steps laws batch"]


@dataclass(frozen=True)
class BatchOrder:
    laws: int
    draws: int
    largest_batch: int
    one_law_a_step: bool

    @property
    def batches(self) -> int:
        """For each law and epoch. They are of one size, so one compiled step serves them all."""
        return math.ceil(self.draws / self.largest_batch)

    @property
    def steps_an_epoch(self) -> int:
        return self.batches * (self.laws if self.one_law_a_step else 1)

    def picks(self, seed: int, start: int, count: int) -> Picks:
        first, skipped = divmod(start, self.steps_an_epoch)
        epochs = [
            self._epoch(seed, first + n) for n in range(math.ceil((skipped + count) / self.steps_an_epoch))
        ]
        return Picks(*(np.concatenate(part)[skipped : skipped + count] for part in zip(*epochs, strict=True)))

    def _epoch(self, seed: int, epoch: int) -> Picks:
        generator = np.random.default_rng([seed, epoch])
        shuffled = generator.permuted(np.tile(np.arange(self.draws, dtype=np.int32), (self.laws, 1)), axis=1)
        size = math.ceil(self.draws / self.batches)
        places = np.arange(self.batches * size).reshape(self.batches, size)
        rows = shuffled.take(places, axis=1, mode="wrap").swapaxes(0, 1)
        laws = np.tile(np.arange(self.laws, dtype=np.int32), (self.batches, 1))
        if not self.one_law_a_step:
            return Picks(laws, rows)
        order = generator.permutation(self.steps_an_epoch)
        return Picks(laws.reshape(-1, 1)[order], rows.reshape(-1, 1, size)[order])
