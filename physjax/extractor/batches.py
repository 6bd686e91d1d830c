"""Rows of tokens, made on demand and padded into batches."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

import torch
from torch.nn.utils.rnn import pad_sequence

IGNORED = -100  # the label that transformers leaves out of the loss
GROUP = 4

type Row = tuple[list[int], list[int]]  # tokens and labels
type Batch = dict[str, torch.Tensor]


def padded(rows: Sequence[Row]) -> Batch:
    def stack(lists: list[list[int]], filler: int) -> torch.Tensor:
        return pad_sequence(
            [torch.tensor(values) for values in lists], batch_first=True, padding_value=filler
        )

    return {
        "input_ids": stack([ids for ids, _ in rows], 0),
        "attention_mask": stack([[1] * len(ids) for ids, _ in rows], 0),
        "labels": stack([labels for _, labels in rows], IGNORED),
    }


@dataclass(frozen=True)
class Groups(torch.utils.data.Dataset):
    """Item n is the batches of GROUP steps, sorted by length. It depends on n alone, so a run can resume."""

    row: Callable[[int], Row]
    batch_size: int

    def __getitem__(self, group: int) -> list[Batch]:
        size = self.batch_size
        rows = [self.row(group * GROUP * size + n) for n in range(GROUP * size)]
        rows.sort(key=lambda row: len(row[0]))
        batches = [padded(rows[start : start + size]) for start in range(0, len(rows), size)]
        Random(group).shuffle(batches)
        return batches
