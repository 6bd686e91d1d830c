"""Results as Markdown, for the terminal and for docs/speed.md alike."""

import operator
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

type Result = dict[str, Any]


class Target(NamedTuple):
    name: str
    value: float | None  # None where the measurement failed
    side: Literal["at most", "at least"]
    bound: float
    unit: str = ""

    @property
    def met(self) -> bool:
        return self.value is not None and (operator.le if self.side == "at most" else operator.ge)(
            self.value, self.bound
        )


def cell(value: object) -> str:
    """Three digits: no timing here holds more."""
    if isinstance(value, float):
        return f"{float(f'{value:.3g}'):,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    if isinstance(value, int):
        return f"{value:,}"
    return "" if value is None else " ".join(str(value).split()).replace("|", r"\|")


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    columns = []
    for title, *values in zip(header, *rows, strict=True):
        texts = [title, *map(cell, values)]
        width, words = max(3, *map(len, texts)), any(isinstance(value, str) for value in values)
        first, *body = (text.ljust(width) if words else text.rjust(width) for text in texts)
        columns.append([first, "-" * (width - 1) + ("-" if words else ":"), *body])
    return "\n".join(f"| {' | '.join(line)} |" for line in zip(*columns, strict=True))


def target_table(targets: Iterable[Target]) -> str:
    rows = [
        (
            each.name,
            f"{each.side} {cell(each.bound)}{each.unit}",
            "failed" if each.value is None else cell(each.value) + each.unit,
            "met" if each.met else "**not met**",
        )
        for each in targets
    ]
    return table(("Target", "Bound", "Measured", "Verdict"), rows)


def markdown(blocks: Iterable[str]) -> str:
    """Blocks that are not tables, headings or pictures are wrapped as paragraphs."""
    return "\n\n".join(
        block if block.startswith(("|", "#", "!")) else textwrap.fill(block, 110, break_on_hyphens=False)
        for block in blocks
    )


def show(blocks: Sequence[str], targets: Sequence[Target]) -> None:
    print(markdown([*blocks, target_table(targets)] if targets else blocks), end="\n\n", flush=True)
