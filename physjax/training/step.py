"""Training, written for one seed. The seed axis is added outside, in seed_axis.py."""

import functools
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import Array, Float, Int, UInt32

from physjax.laws import Law
from physjax.models.tokens import LawCode
from physjax.training.batches import Picks
from physjax.training.examples import Examples
from physjax.training.keys import seed_key
from physjax.training.losses import data_loss, physics_loss
from physjax.training.network import Network, Weights
from physjax.training.seed_axis import vmap_many

WORTH_A_BUCKET = 0.65  # a second bucket compiles the model again, so it must cut the arithmetic to this share


class Member(NamedTuple):
    """What sets one training apart from those beside it."""

    seed: UInt32[Any, ""]
    code: LawCode
    physics_weight: Float[Any, ""]


class State(NamedTuple):
    weights: Weights
    optimiser: optax.OptState
    losses: Float[Array, "2"]  # at the first step, and averaged over the latest ones


class Bucket(NamedTuple):
    """Laws that are padded to one size."""

    laws: np.ndarray
    inputs: int
    tokens: int


@dataclass(frozen=True, eq=False)
class Learner:
    network: Network
    optimiser: optax.GradientTransformation
    laws: Sequence[Law]
    code: LawCode
    one_law_a_step: bool
    physics_ramp: int | None  # in steps; None where no member has a physics loss

    def begin(self, seed: UInt32[Array, ""]) -> State:
        weights = self.network.initial(seed)
        state = State(weights, self.optimiser.init(self._learnt(weights)), jnp.zeros(2, jnp.float32))
        if self.network.per_law:
            return jax.tree.map(lambda leaf: jnp.broadcast_to(leaf, (len(self.laws), *leaf.shape)), state)
        return state

    def advance(
        self,
        state: State,
        member: Member,
        picks: Picks,
        examples: Examples,
        start: Int[Array, ""],
        count: Int[Array, ""],
    ) -> State:
        """Take `count` steps, from step `start`."""

        def steps(state: State, picks: Picks) -> State:
            def step(offset: Array, state: State) -> State:
                return self.step(
                    state, member, Picks(picks.laws[offset], picks.rows[offset]), examples, start + offset
                )

            return jax.lax.fori_loop(0, count, step, state)

        if not self.network.per_law:
            return steps(state, picks)
        each_law = jax.tree.map(lambda part: part.swapaxes(0, 1)[:, :, None], picks)
        if jax.default_backend() == "cpu":  # one network at a time stays in the core's cache
            return jax.lax.map(lambda pair: steps(*pair), (state, each_law))
        return jax.vmap(steps)(state, each_law)

    def step(
        self, state: State, member: Member, picks: Picks, examples: Examples, index: Int[Array, ""]
    ) -> State:
        key = jax.random.fold_in(seed_key(~member.seed), index)
        if self.physics_ramp is not None:
            member = member._replace(
                physics_weight=member.physics_weight * jnp.minimum(1, (index + 1) / self.physics_ramp)
            )
        learnt = self._learnt(state.weights)

        def loss(bucket: Bucket, picks: Picks, learnt: Weights) -> Array:
            return self._loss(state.weights | learnt, bucket, member, picks, examples, key)

        def loss_of_all_laws(learnt: Weights) -> Array:
            parts = (loss(each, Picks(each.laws, picks.rows[each.laws]), learnt) for each in self._buckets)
            return functools.reduce(jnp.add, parts) / len(self.laws)

        if self.one_law_a_step or self.network.per_law:
            holds_law = jnp.array([jnp.any(picks.laws[0] == each.laws) for each in self._buckets])
            branches = [jax.value_and_grad(functools.partial(loss, each, picks)) for each in self._buckets]
            value, gradient = jax.lax.switch(holds_law.argmax(), branches, learnt)
        else:
            value, gradient = jax.value_and_grad(loss_of_all_laws)(learnt)
        updates, optimiser = self.optimiser.update(gradient, state.optimiser, learnt)
        pace = jnp.array([index == 0, jnp.maximum(0.05, 1 / (index + 1))], jnp.float32)
        losses = state.losses + pace * (value.astype(jnp.float32) - state.losses)
        return State(state.weights | optax.apply_updates(learnt, updates), optimiser, losses)  # type: ignore[operator]

    def _loss(
        self, weights: Weights, bucket: Bucket, member: Member, picks: Picks, examples: Examples, key: Array
    ) -> Array:
        """Summed over the picked laws."""
        blueprint = self.network.blueprint

        def of_one_law(law: Array, rows: Array) -> tuple[Array, Array, Examples]:
            batch = jax.tree.map(lambda part: part.at[law, rows].get(mode="promise_in_bounds"), examples)
            code = jax.tree.map(lambda part: part[law], member.code.cut(bucket.inputs, bucket.tokens))
            targets = self.network.apply(
                weights, batch.inputs[:, : bucket.inputs], code, jax.random.fold_in(key, law)
            )
            return *data_loss(targets, batch, blueprint), batch

        losses, curves, batches = vmap_many(of_one_law, len(picks.laws))(picks.laws, picks.rows)
        if self.physics_ramp is None:
            return losses.sum()
        physics = jnp.zeros((), losses.dtype)
        for place, law in enumerate(picks.laws):
            # Where the step's law is only known at run time, each law of the bucket gets a branch.
            candidates = bucket.laws if isinstance(law, jax.Array) else np.array([law])
            curve, batch = jax.tree.map(operator.itemgetter(place), (curves, batches))
            laws = [self.laws[index] for index in candidates]
            physics += physics_loss(
                laws, jnp.argmax(law == candidates), curve, batch, blueprint.design == "paper"
            )
        return losses.sum() + member.physics_weight * physics

    def _learnt(self, weights: Weights) -> Weights:
        return {name: array for name, array in weights.items() if name in self.network.learnt}

    @functools.cached_property
    def _buckets(self) -> list[Bucket]:
        inputs, tokens = self.code.present.sum(axis=1), self.code.written.sum(axis=1)
        sizes = np.unique(inputs)
        if not self.network.unpadded:
            groups = [inputs > 0]
        elif self.one_law_a_step:
            groups = [inputs == size for size in sizes]
        else:
            work = {size: np.where(inputs <= size, size, sizes[-1]).mean() / sizes[-1] for size in sizes}
            best = min(work, key=work.__getitem__)
            groups = [inputs <= best, inputs > best] if work[best] < WORTH_A_BUCKET else [inputs > 0]
        return [
            Bucket(np.flatnonzero(each), int(inputs[each].max()), int(tokens[each].max())) for each in groups
        ]
