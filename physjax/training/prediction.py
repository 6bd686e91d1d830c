"""The mean over seeds with its band, for one draw or a table of them."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np
from jaxtyping import Float

from physjax import checker
from physjax.checker.status import CANNOT_CHECK
from physjax.errors import InputError
from physjax.laws import Law, check_parameters
from physjax.simulation import span_of
from physjax.simulation.datasets import named
from physjax.simulation.failures import describe_draw
from physjax.training.band import Band, Moments
from physjax.training.ensemble import Ensemble

VALUES_AT_A_TIME = 2**20  # of one seed: a large table's temporaries stay small


def parameter_columns(law: Law, given: Mapping[str, Any], xp: Any = np) -> Float[Any, "*draws parameters"]:
    """In the law's order. One that nothing uses may be absent, and takes the middle of its range."""
    columns = xp.broadcast_arrays(
        *(given.get(each.name, (each.low + each.high) / 2) for each in law.parameters)
    )
    return xp.stack(columns, axis=-1) if columns else xp.zeros(0)


class Prediction:
    """For parameters given as numbers, no array has a draw axis.

    If `physical` is false (the paper's recipe), `values` are shapes whose true peak is 1, not quantities.
    """

    def __init__(
        self, ensemble: Ensemble, law: Law, parameters: Mapping[str, Any], bands: Mapping[str, Any]
    ) -> None:
        table = parameter_columns(law, check_parameters(law, parameters))
        self.law, self._ensemble = law, ensemble
        self._table = np.atleast_2d(table)
        self._draws = 0 if table.ndim == 1 else slice(None)
        self.physical = ensemble.blueprint.design != "paper"
        points, rows = ensemble.blueprint.points, len(self._table)

        spans = span_of(law, self._table)
        for row in self._table[~((spans > 0) & np.isfinite(spans))][:1]:
            raise InputError(
                f"{describe_draw(law, row)} has no positive span, so no trajectory. Change those values."
            )
        self._grid = spans[:, None] * np.linspace(0, 1, points)
        self._outside = (self._table < [each.low for each in law.parameters]) | (
            self._table > [each.high for each in law.parameters]
        )
        curves, answers = np.empty((3, rows, points, len(law.outputs))), np.empty((3, rows, 1, 1))
        step = max(1, VALUES_AT_A_TIME // curves[0, 0].size // 4096) * 4096
        for start in range(0, rows, step):
            part, moments = slice(start, start + step), {"values": Moments(), "answer": Moments()}
            for values, answer in ensemble.each_seed(law.name, self._table[part]):
                moments["values"].add(values)
                moments["answer"].add(answer[:, None, None])
            for name, stored in bands.items():
                mean = moments[name].mean
                half_width = Band.from_json(stored).half_width(mean, moments[name].spread)
                (curves if name == "values" else answers)[:, part] = (
                    mean,
                    mean - half_width,
                    mean + half_width,
                )
        self._values = curves[0]
        self.grid, self.in_range = self._grid[self._draws], ~self._outside.any(axis=1)[self._draws]
        self.parameters = named(law, table)
        self.values, self.low, self.high = curves[:, self._draws]
        self.answer, self.answer_low, self.answer_high = (
            answers[:, self._draws, 0, 0] if "answer" in bands else (None, None, None)
        )

    @property
    def outside(self) -> list[str]:
        """The parameters that lie outside their trained range in some draw."""
        return [
            each.name for each, out in zip(self.law.parameters, self._outside.any(axis=0), strict=True) if out
        ]

    @property
    def names(self) -> list[str]:
        """Of the outputs. A shape does not go by its quantity's name."""
        return [name if self.physical else f"{name}_shape" for name in self.law.outputs]

    @property
    def units(self) -> dict[str, str | None]:
        return {name: self.law.unit_of(name) for name in (self.law.variable, *self.names)}

    def as_dict(self) -> dict[str, Any]:
        """What `physjax predict --json` prints."""
        columns, low, high = (
            dict(zip(self.names, np.moveaxis(part, -1, 0), strict=True))
            for part in (self.values, self.low, self.high)
        )
        return {
            "law": self.law.name,
            "physical": self.physical,
            "parameters": self.parameters,
            "columns": {self.law.variable: self.grid} | columns,
            "units": self.units,
            "low": low,
            "high": high,
            "answer": self.answer,
            "answer_low": self.answer_low,
            "answer_high": self.answer_high,
            "in_range": self.in_range,
            "check": [each.as_dict() for each in self.check] if self.grid.ndim > 1 else self.check.as_dict(),
        }

    def long_columns(self) -> list[tuple[str, np.ndarray]]:
        """A row for each point of each draw. A table's rows begin with the draw's number and parameters."""
        each_draw = (
            [("draw", np.arange(len(self._table)) + 1), *self.parameters.items()]
            if self.grid.ndim > 1
            else []
        )
        points = self.grid.shape[-1]
        return [
            *((name, np.repeat(column, points)) for name, column in each_draw),
            (self.law.variable, self.grid.ravel()),
            *(
                (name + suffix, part[..., output].ravel())
                for suffix, part in (("", self.values), ("_low", self.low), ("_high", self.high))
                for output, name in enumerate(self.names)
            ),
            ("in_range", np.repeat(self.in_range, points)),
        ]

    @functools.cached_property
    def per_seed(self) -> Float[np.ndarray, "seeds *draws points outputs"]:
        """Computed on first use: for many seeds and draws it is large."""
        return np.stack(
            [values[self._draws] for values, _ in self._ensemble.each_seed(self.law.name, self._table)]
        )

    @functools.cached_property
    def check(self) -> Any:
        """The checker's verdict on the mean: one, or a list with one for each draw."""
        if self.physical:
            verdicts = checker.check_trajectories(
                self.law, self._grid, self._values, named(self.law, self._table)
            )
        else:
            reason = "This run predicts shapes with no amplitude, which are not physical trajectories."
            verdicts = [checker.Verdict(CANNOT_CHECK, None, reason)] * len(self._table)
        return verdicts[self._draws]
