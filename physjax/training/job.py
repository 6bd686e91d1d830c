"""From laws and a recipe to all that the loop needs. Nothing here depends on the seeds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from physjax.errors import InputError
from physjax.laws import Law
from physjax.models.protocol import Blueprint
from physjax.models.tokens import encode_laws
from physjax.simulation.datasets import Dataset, make_datasets
from physjax.training.batches import BatchOrder
from physjax.training.examples import Examples, stack_examples
from physjax.training.network import ModelClass, Network
from physjax.training.recipes import Recipe
from physjax.training.scaling import Scaling
from physjax.training.sizing import settle
from physjax.training.step import Learner, Member


@dataclass(frozen=True)
class Job:
    datasets: list[Dataset]
    scalings: list[Scaling]
    examples: Examples
    order: BatchOrder
    steps: int
    learner: Learner

    @classmethod
    def prepare(
        cls,
        laws: Sequence[Law],
        model: ModelClass,
        recipe: Recipe,
        points: int = 50,
        data_seed: int = 0,
        inherited: Blueprint | None = None,
    ) -> Self:
        """`inherited` is the blueprint of a run that the training starts from."""
        code = encode_laws(laws)
        paper, per_law = recipe.design == "paper", getattr(model, "per_law", False)
        unsigned = [law.name for law in laws if not law.signature]
        if paper and unsigned and len(laws) > 1 and not per_law:
            raise InputError(
                f"the paper's recipe tells laws apart by `signature`, which {', '.join(unsigned)} lacks. "
                "Add one to the law file, or use the default recipe."
            )
        datasets = make_datasets(
            laws, (recipe.draws, recipe.calibration_draws, recipe.test_draws), points, data_seed
        )
        scalings = [Scaling.fit(each.law, each.train, paper) for each in datasets]
        width, steps, batch = settle(recipe, datasets, per_law)
        inputs, outputs = code.present.shape[1], max(len(law.outputs) for law in laws)
        blueprint = Blueprint(
            inputs, outputs, points, width, recipe.depth, recipe.heads, recipe.dropout, recipe.design
        )
        if inherited:
            blueprint = replace(inherited, inputs=inputs, outputs=outputs, dropout=recipe.dropout)

        network = Network(model, blueprint)
        order = BatchOrder(len(laws), recipe.draws, batch, recipe.one_law_a_step and not network.per_law)
        if recipe.epochs and not recipe.steps:
            steps = recipe.epochs * order.steps_an_epoch
        elif order.one_law_a_step and not recipe.steps:
            steps *= len(laws)
        optimiser = recipe.optimiser(steps) if callable(recipe.optimiser) else recipe.optimiser
        ramp = max(1, recipe.physics_ramp_epochs * order.steps_an_epoch) if recipe.physics_weight else None
        learner = Learner(network, optimiser, laws, code, order.one_law_a_step, ramp)
        return cls(
            datasets,
            scalings,
            stack_examples(datasets, scalings, blueprint, recipe.draws),
            order,
            steps,
            learner,
        )

    def member(self, seed: int, hide_law: bool = False, physics_weight: float = 0.0) -> Member:
        code = self.learner.code
        return Member(np.uint32(seed), code.hidden() if hide_law else code, np.float32(physics_weight))
