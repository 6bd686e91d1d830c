"""A finished run."""

import functools
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

from physjax.errors import InputError
from physjax.laws import Law, check_parameters, evaluate
from physjax.runtime import start_jax
from physjax.simulation.datasets import Dataset, make_datasets
from physjax.training.ensemble import Ensemble
from physjax.training.folder import REPORT, read_document, read_manifest
from physjax.training.prediction import Prediction, parameter_columns
from physjax.training.scaling import network_inputs
from physjax.training.summary import tidy_rows

if TYPE_CHECKING:
    from physjax.training.network import ModelClass


class Guess(NamedTuple):
    grid: Float[Array, "*draws points"]
    values: Float[Array, "*draws points outputs"]
    answer: Float[Array, "*draws"] | None


class Run:
    """`report` is what `physjax train --json` prints; `seeds` are those that did not fail."""

    def __init__(self, ensemble: Ensemble) -> None:
        self.ensemble, self.folder, self.laws = ensemble, ensemble.folder, ensemble.laws
        self.report = {"run": str(self.folder), **read_document(self.folder / REPORT)}
        self._bands = self.report.pop("bands")
        for seed in self.report["failed_seeds"]:
            ensemble.weights.pop(seed, None)
        self.seeds = list(ensemble.weights)

    def __repr__(self) -> str:
        report = self.report
        return f"<Run {self.folder}: {len(self.seeds)} seeds, median {report['metric']} {report['median_error']:.2g}>"

    def predict(self, law: str | Path | Law, parameters: Mapping[str, Any]) -> Prediction:
        """`parameters` maps each name to a number, or to an array with one value a draw."""
        law = self.ensemble.law(law)
        return Prediction(self.ensemble, law, parameters, self._bands[law.name])

    def surrogate(
        self, law: str | Path | Law, seed: int | None = None
    ) -> Callable[[Mapping[str, Any]], Guess]:
        """A plain JAX function of the parameters: one seed's prediction, or the mean over seeds."""
        if seed is not None and seed not in self.seeds:
            raise InputError(f"{self.folder} has no trained seed {seed}. Choose from {self.seeds}.")
        ensemble, trained = self.ensemble, self.ensemble.law(law)
        network, scaling = ensemble.network, ensemble.scalings[trained.name]
        weights = np.stack(ensemble.rows(trained.name, self.seeds if seed is None else [seed]))
        code = ensemble.code(trained.name)
        if network.unpadded:
            code = code.cut(code.present.sum(), code.written.sum())

        @jax.jit
        def predict(given: Mapping[str, Array]) -> Guess:
            table = parameter_columns(trained, given, jnp)
            standard = scaling.standardise(jnp.atleast_2d(table), jnp)
            inputs = network_inputs(standard, len(code.present), jnp)
            targets = jax.lax.map(lambda row: network.apply(network.unflatten(row), inputs, code), weights)
            with jax.default_matmul_precision("highest"):
                values, answer = scaling.physical(standard, targets, ensemble.blueprint, jnp)
            span = jnp.broadcast_to(evaluate(trained.span, given, jnp), table.shape[:-1])
            draws = 0 if table.ndim == 1 else slice(None)
            grid = span[..., None] * np.linspace(0, 1, ensemble.blueprint.points)
            return Guess(
                grid, values.mean(0)[draws], None if trained.answer is None else answer.mean(0)[draws]
            )

        def surrogate(parameters: Mapping[str, Any]) -> Guess:
            check_parameters(trained, dict.fromkeys(parameters, 0.0))  # the names only: values may be tracers
            return predict({name: jnp.asarray(value, float) for name, value in parameters.items()})

        return surrogate

    def table(self) -> Iterator[tuple[str, int, str, float]]:
        """Rows of law, seed, metric and value, as in the run's results.csv."""
        return tidy_rows(self.report)

    @functools.cached_property
    def datasets(self) -> dict[str, Dataset]:
        """The run's own draws, solved again."""
        manifest = self.ensemble.manifest
        counts = tuple(manifest["recipe"][name] for name in ("draws", "calibration_draws", "test_draws"))
        datasets = make_datasets(list(self.laws.values()), counts, manifest["points"], manifest["data_seed"])
        return dict(zip(self.laws, datasets, strict=True))


def load_run(folder: str | Path, model: "ModelClass | None" = None) -> Run:
    """Open a finished run. A user's own model needs its class only for `surrogate` and `start_from`."""
    folder = Path(folder)
    read_manifest(folder)
    if not (folder / REPORT).exists():
        raise InputError(
            f"{folder} has no {REPORT}: its training did not finish. Run `physjax train --out {folder} --resume`."
        )
    start_jax()
    ensemble = Ensemble(folder, model)
    if model is not None:
        ensemble.network  # noqa: B018 (a mismatch is an error at load)
    return Run(ensemble)
