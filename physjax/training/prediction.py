"""The mean over seeds with its band, for one draw or a table of them."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np
from jaxtyping import Float

from physjax import checker
from physjax.laws import Law, check_parameters
from physjax.simulation import span_of
from physjax.simulation.datasets import named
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

        spans = np.broadcast_to(span_of(law, named(law, self._table)), rows)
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
            reason = "this run predicts shapes with no amplitude, so they are not physical trajectories"
            verdicts = [checker.TrajectoryVerdict("cannot_check", None, reason)] * len(self._table)
        return verdicts[self._draws]
