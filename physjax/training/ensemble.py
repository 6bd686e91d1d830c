"""A run's trained seeds, as functions from parameters to trajectories."""

import functools
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from jax import export
from jaxtyping import Float

from physjax.errors import InputError, suggestion
from physjax.export_cache import cached_export
from physjax.laws import Law, load_law
from physjax.models.protocol import Blueprint
from physjax.models.tokens import LawCode, encode_laws
from physjax.training.checkpoints import Checkpoints
from physjax.training.folder import CHECKPOINTS, PROGRAM, damaged, read_manifest, stored_laws
from physjax.training.forward import Forward, export_forward
from physjax.training.scaling import Scaling, network_inputs

if TYPE_CHECKING:
    from physjax.training.network import ModelClass, Network

DIVERGED_RATIO = 3  # a seed has diverged if its loss ends this many times above where it began


class Ensemble:
    def __init__(self, folder: Path, model: "ModelClass | None" = None) -> None:
        self.folder, self._model = folder, model
        self.manifest = read_manifest(folder)
        self.laws = {law.name: law for law in stored_laws(self.manifest)}
        self.blueprint = Blueprint(**self.manifest["blueprint"])
        self.scalings = {name: Scaling.from_json(each) for name, each in self.manifest["scalings"].items()}
        finished = {each.seed: each for each in Checkpoints(folder).finished()}
        if missing := [seed for seed in self.manifest["seeds"] if seed not in finished]:
            raise damaged(folder / CHECKPOINTS, f"the weights of seed {missing[0]} are missing")
        self.weights = {
            seed: each.weights
            for seed, each in sorted(finished.items())
            if np.isfinite(each.weights).all()
            and np.all(each.losses[:, 1] <= DIVERGED_RATIO * each.losses[:, 0])
        }

    def law(self, law: str | Path | Law) -> Law:
        """The run's own copy of a law, from its name, its file or the law itself."""
        if isinstance(law, str) and law in self.laws:
            return self.laws[law]
        given = load_law(law) if isinstance(law, Law) or Path(law).is_file() else None
        name = given.name if given else str(law)
        if name not in self.laws:
            raise InputError(f"{self.folder} was not trained on {name!r}. {suggestion(name, self.laws)}")
        if given and _meaning(given) != _meaning(self.laws[name]):
            raise InputError(
                f"{name} has changed since {self.folder} was trained. Train again, or give just the name "
                f"{name!r} to use the run's copy."
            )
        return self.laws[name]

    def code(self, name: str) -> LawCode:
        return LawCode(*(part[list(self.laws).index(name)] for part in self._codes))

    def rows(self, name: str, seeds: Sequence[int]) -> list[Float[np.ndarray, "weights"]]:
        """The seeds' weights for a law: its own copy's, if the model has one a law."""
        place = list(self.laws).index(name)
        return [self.weights[seed][place % len(self.weights[seed])] for seed in seeds]

    def each_seed(
        self, name: str, parameters: Float[np.ndarray, "draws parameters"], told: str | None = None
    ) -> Iterator[tuple[Float[np.ndarray, "draws points outputs"], Float[np.ndarray, "draws"]]]:
        """Each good seed's trajectories and answers. `told` names another law to show the network instead."""
        scaling = self.scalings[name]
        standard = scaling.standardise(parameters)
        inputs = network_inputs(standard, self.blueprint.inputs)
        code = self.code(name)
        if told:
            code = self.code(told)._replace(quantities=code.quantities, present=code.present)
        for targets in self._forward.each_seed(self.rows(name, list(self.weights)), code, inputs):
            with np.errstate(over="ignore", invalid="ignore"):
                result = scaling.physical(standard, targets, self.blueprint)
            yield result

    @functools.cached_property
    def network(self) -> "Network":
        from physjax.training.network import Network, model_class

        name = self.manifest["model"]
        if self._model is None and name.startswith("own:"):
            raise InputError(
                f"this needs the model's class: open the run with load_run(folder, model={name[4:]})."
            )
        network = Network(model_class(self._model or name), self.blueprint)
        if network.layout != self.manifest["layout"]:
            raise InputError(
                f"the model's weights do not match those saved in {self.folder}. Give the class that it was trained with."
            )
        return network

    @functools.cached_property
    def _codes(self) -> LawCode:
        codes = encode_laws(list(self.laws.values()))
        return codes.hidden() if self.manifest["recipe"]["hide_law"] else codes

    @functools.cached_property
    def _forward(self) -> Forward:
        code = self.code(next(iter(self.laws)))
        if not self.manifest["model"].startswith("own:"):
            key = ("forward", self.manifest["model"], self.blueprint, len(code.symbols))
            return Forward(cached_export(key, lambda: export_forward(self.network, code)))
        if self._model:
            return Forward(export_forward(self.network, code))
        try:
            program = zlib.decompress((self.folder / PROGRAM).read_bytes())
        except (OSError, zlib.error) as error:
            raise damaged(self.folder / PROGRAM, error) from None
        return Forward(export.deserialize(bytearray(program)))


def _meaning(law: Law) -> tuple[Any, ...]:
    equations = [(each.left, each.right) for each in law.equations]
    return equations, law.parameters, law.initial, law.final, law.span, law.output_expressions, law.answer
