"""A table's columns under a law's names and in its units: a measured trajectory, or parameter values."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from physjax.errors import InputError, suggestion
from physjax.laws import Law
from physjax.tables.table import Column, Table, read_table

if TYPE_CHECKING:
    from jaxtyping import Float


@dataclass(frozen=True)
class Measurement:
    grid: "Float[np.ndarray, ' points']"
    values: "Float[np.ndarray, 'points columns']"  # NaN where one column of several is blank
    columns: tuple[str, ...]
    skipped_rows: int
    notes: list[str]  # sentences on what was skipped or assumed


@dataclass(frozen=True)
class ParameterTable:
    values: "dict[str, Float[np.ndarray, ' draws']]"
    lines: np.ndarray  # each draw's line in the file
    skipped_rows: int
    notes: list[str]


def read_parameters(path: str | Path, law: Law) -> ParameterTable:
    """A draw a row, from the columns named as the law's parameters. Rows that lack a number are skipped."""
    table, names = read_table(path), [parameter.name for parameter in law.parameters]
    chosen = {name: index for name in names if (index := table.find(name, names)) is not None}
    if not chosen:
        raise InputError(f"{path}: no column is named as a parameter ({', '.join(names)}). {_headers(table)}")
    columns = {name: table.column(index, law.unit_of(name)) for name, index in chosen.items()}
    columns = {name: column for name, column in columns.items() if name in law.used_parameters} | {
        name: column for name, column in columns.items() if not np.isnan(column.values).any()
    }
    kept = ~np.any([np.isnan(column.values) for column in columns.values()], axis=0)
    notes = _skipped(table, columns.values(), ~kept) + _unconverted(columns)
    if not kept.any():
        raise InputError(f"{path}: no row has a number for each parameter. {' '.join(notes)}")
    values = {name: column.values[kept] for name, column in columns.items()}
    return ParameterTable(values, table.lines[kept], int(np.sum(~kept)), notes)


def read_measurement(
    path: str | Path,
    law: Law,
    mapping: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
    window: tuple[float, float] = (-np.inf, np.inf),
) -> Measurement:
    """`mapping` takes a law's name to a header or a number from 1, and `units` overrides a header's unit."""
    keys = list(dict.fromkeys([law.variable, *law.outputs, *(s.key for s in (*law.states, *law.highest))]))
    mapping, units = mapping or {}, units or {}
    for key in (*mapping, *units):
        if key not in keys:
            raise InputError(f"{law.name} has no variable or output {key!r}. {suggestion(key, keys)}")
    table = read_table(path)
    chosen, notes = _choose_columns(table, law, keys, mapping)

    def read(key: str) -> Column:
        try:
            return table.column(chosen[key], law.unit_of(key), units.get(key))
        except InputError as error:
            hint = f'. To state its unit, give --unit "{key}=UNIT"' if "unit" in str(error) else ""
            raise InputError(f"{error}{hint}") from None

    time = read(law.variable)
    margin = 1e-12 * abs(time.values)  # a converted time may miss the window's edge by a rounding
    inside = ~((time.values + margin < window[0]) | (time.values - margin > window[1]))
    timed = inside & ~np.isnan(time.values)
    if not timed.any():
        raise InputError(_no_rows(table.label(chosen[law.variable]), time.values))
    _check_order(time.values[timed], table.lines[timed], table.label(chosen[law.variable]))
    signals = {key: read(key) for key in keys[1:] if key in chosen}
    if not signals:
        wanted = law.outputs[0]
        raise InputError(
            f'no column is named {wanted}. {_headers(table)} Choose one with --column "{wanted}=2"'
        )

    values = np.stack([column.values for column in signals.values()], axis=-1)
    kept = timed & ~np.isnan(values).all(-1)
    notes += _skipped(table, [time, *signals.values()], inside & ~kept)
    notes += _unconverted({law.variable: time} | signals)
    return Measurement(time.values[kept], values[kept], tuple(signals), int(np.sum(inside & ~kept)), notes)


def _choose_columns(
    table: Table, law: Law, keys: list[str], mapping: Mapping[str, str]
) -> tuple[dict[str, int], list[str]]:
    chosen = {key: table.choose(wanted) for key, wanted in mapping.items()}
    if len(set(chosen.values())) < len(chosen):
        raise InputError("two names are mapped to one column; give each its own")
    for key, name in [*zip(keys, keys, strict=True), *[(law.variable, "time")] * (law.variable == "t")]:
        if key not in chosen and (index := table.find(name, keys)) not in (None, *chosen.values()):
            chosen[key] = index  # type: ignore[assignment]

    # Position decides only where no name can: for the variable, and in a file without a header.
    free = [i for i in range(len(table.headings)) if i not in chosen.values()]
    named = [index for index in free if table.headings[index].text]
    free = named or [index for index in free if index in table.layout.numeric]
    assumed = [] if law.variable in chosen else [law.variable]
    if (
        not table.layout.header
        and not chosen.keys() - {law.variable}
        and len(free) - len(assumed) <= len(law.outputs)
    ):
        assumed += law.outputs
    if law.variable in assumed and not free:
        raise InputError(f"no column is left for {law.variable}; choose one with --column {law.variable}=1")
    guesses = dict(zip(assumed, free, strict=False))
    taken = ", ".join(f"{table.label(index)} as {key}" for key, index in guesses.items())
    return chosen | guesses, [f"Took {taken}."] if guesses else []


def _check_order(times: np.ndarray, lines: np.ndarray, label: str) -> None:
    steps = np.diff(times)
    if (steps < 0).any() and (steps > 0).any():
        at = int(np.argmax(steps < 0))
        raise InputError(
            f"the time column, {label}, does not increase: it falls from {times[at]:g} to {times[at + 1]:g} on "
            f"line {lines[at + 1]}. If it holds intervals, add them up; if it holds several runs, check each "
            "alone; otherwise sort the rows, or choose another column with --column"
        )


def _skipped(table: Table, columns: Iterable[Column], skipped: np.ndarray) -> list[str]:
    causes, unexplained = [], skipped.copy()
    for column in columns:
        for cause, rows in column.faults.items():
            if len(lines := table.lines[rows & unexplained]):
                causes.append(f"{len(lines):,} where {cause} (first on line {lines[0]})")
                unexplained &= ~rows
    return [f"Skipped {np.sum(skipped):,} of {len(skipped):,} rows: {'; '.join(causes)}."] if causes else []


def _unconverted(columns: Mapping[str, Column]) -> list[str]:
    listed = ", ".join(
        f"{key} ({column.unconverted})" for key, column in columns.items() if column.unconverted
    )
    return [f"The law declares no unit for {listed}, so those numbers were not converted."] if listed else []


def _no_rows(label: str, times: np.ndarray) -> str:
    if np.isnan(times).all():
        return f"the time column, {label}, holds no numbers; choose another with --column"
    return f"no row lies in the window: {label} runs from {np.nanmin(times):g} to {np.nanmax(times):g}"


def _headers(table: Table) -> str:
    texts = [repr(heading.text[:40]) for heading in table.headings[:20] if heading.text]
    return f"The headers are {', '.join(texts)}." if texts else "The file has no header."
