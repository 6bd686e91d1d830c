"""The same training for many seeds at once, with all that cannot affect the result skipped.

No padding; the last layer for the readout token only; one-key attention as a bias; one fused optimiser
step on one flat array; and 16 random bits for each dropout decision.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor
from torch.nn import functional

from benchmarks.pytorch.task import CLIP, DECAY, DEPTH, DROPOUT, HEADS, RATE, WIDTH, Task

type Weights = Mapping[str, Tensor]
type Style = Literal["by hand", "vmap", "compiled"]

CHANNELS = torch.eye(HEADS).repeat_interleave(WIDTH // HEADS, dim=0)  # which head each channel belongs to


def live_weights(plain: Weights) -> dict[str, Tensor]:
    """The plain model's weights (or gradients) that can affect its output, laid out for `forward`."""
    live: dict[str, Tensor] = {}
    for name, array in plain.items():
        if "law_attention.in_proj" in name:
            array = array[2 * WIDTH :]  # a softmax over one key is 1, whatever the query and the key
        name = name.replace("in_proj_", "in_proj.")
        parts = {name: array}
        if "self_attn.in_proj" in name:
            roles = ("query", "key", "value")
            parts = {
                name.replace("in_proj", role): part for role, part in zip(roles, array.chunk(3), strict=True)
            }
        is_table = name.startswith(("quantities", "positions"))
        live |= {
            key: part if is_table else part[None] if part.ndim == 1 else part.T for key, part in parts.items()
        }
    return live


def mask_shapes(tokens: int, draws: int) -> list[tuple[int, ...]]:
    """Of each place with dropout, in the order in which `forward` meets them."""
    return [
        shape
        for asking in [tokens] * (DEPTH - 1) + [1]
        for shape in [(tokens, asking, draws, HEADS), *((asking * draws, n * WIDTH) for n in (1, 2, 1))]
    ]


def forward(
    weights: Weights,
    inputs: Float[Tensor, "*seeds draws tokens"],
    masks: Sequence[Tensor],
    quantities: Int[Tensor, "tokens"],
    signature: Float[Tensor, "operators"],
) -> tuple[Float[Tensor, "*seeds draws targets"], Float[Tensor, "*seeds draws"]]:
    *seeds, draws, tokens = inputs.shape

    def linear(name: str, rows: Tensor) -> Tensor:
        return (torch.baddbmm if seeds else torch.addmm)(
            weights[f"{name}.bias"], rows, weights[f"{name}.weight"]
        )

    def perceptron(name: str, rows: Tensor) -> Tensor:
        return linear(f"{name}.2", functional.gelu(linear(f"{name}.0", rows)))

    def norm(name: str, rows: Tensor) -> Tensor:
        return torch.addcmul(
            weights[f"{name}.bias"], functional.layer_norm(rows, [WIDTH]), weights[f"{name}.weight"]
        )

    def attention(name: str, asking: Tensor, rows: Tensor, mask: Tensor) -> Tensor:
        queries = linear(f"{name}.query", asking).view(*seeds, 1, -1, draws, WIDTH)
        keys, values = (
            linear(f"{name}.{role}", rows).view(*seeds, tokens, 1, draws, WIDTH) for role in ("key", "value")
        )
        shares = ((queries * keys) @ (CHANNELS * (WIDTH // HEADS) ** -0.5)).softmax(-4) * mask
        return linear(f"{name}.out_proj", ((shares @ CHANNELS.T) * values).sum(-4).flatten(-3, -2))

    identity = weights["quantities.weight"].index_select(-2, quantities) + weights["value.bias"]
    identity = identity + weights["positions.weight"][..., :tokens, :]
    rows = torch.addcmul(
        identity[..., None, :], inputs.mT.contiguous()[..., None], weights["value.weight"][..., None, :]
    ).flatten(-3, -2)
    law = perceptron("law", signature.expand(*seeds, 1, -1))
    for depth in range(DEPTH):
        layer, encoder, kept = f"layers.{depth}", f"layers.{depth}.encoder", masks[4 * depth : 4 * depth + 4]
        asking = rows[..., -draws:, :] if depth == DEPTH - 1 else rows
        attended = attention(f"{encoder}.self_attn", asking, rows, kept[0])
        rows = norm(f"{encoder}.norm1", torch.addcmul(asking, attended, kept[1]))
        hidden = functional.gelu(linear(f"{encoder}.linear1", rows)) * kept[2]
        rows = norm(f"{encoder}.norm2", torch.addcmul(rows, linear(f"{encoder}.linear2", hidden), kept[3]))
        bias = linear(f"{layer}.law_attention.out_proj", linear(f"{layer}.law_attention.in_proj", law))
        rows = norm(f"{layer}.norm", rows + bias)
    scale, shift = linear("modulation", law).chunk(2, dim=-1)
    readout = torch.addcmul(shift, rows, 1 + scale)
    return perceptron("curve_head", readout), perceptron("answer_head", readout)[..., 0]


class Batched:
    def __init__(self, models: Sequence[torch.nn.Module], style: Style, dropout: float = DROPOUT) -> None:
        each_seed = [live_weights(model.state_dict()) for model in models]
        self.seeds, self.dropout, self.bits = len(models), dropout, np.random.SFC64(0)
        self.flat = torch.cat(
            [torch.stack([each[name] for each in each_seed]).flatten() for name in each_seed[0]]
        )
        self.flat.grad = torch.zeros_like(self.flat)
        self.weights, self.gradients = (
            self._views(flat, each_seed[0]) for flat in (self.flat.detach(), self.flat.grad)
        )
        for each in self.weights.values():
            each.requires_grad_()
        self.optimiser = torch.optim.AdamW([self.flat], RATE, weight_decay=DECAY, fused=True)
        self.forward = forward
        if style == "vmap":
            self.forward = torch.func.vmap(forward, in_dims=(0, 0, 0, None, None))
        elif style == "compiled":
            self.forward = torch.compile(forward, fullgraph=True, dynamic=False)

    def masks(self, tokens: int, draws: int) -> list[Tensor]:
        shapes = [(self.seeds, *shape) for shape in mask_shapes(tokens, draws)]
        sizes = [math.prod(shape) for shape in shapes]
        kept = self.bits.random_raw(sum(sizes) // 4).view(np.uint16) >= round(self.dropout * 2**16)
        flat = torch.from_numpy(kept * np.float32(1 / (1 - self.dropout)))
        return [part.view(shape) for part, shape in zip(flat.split(sizes), shapes, strict=True)]

    def step(self, task: Task, picks: Int[Tensor, "seeds draws"]) -> Float[Tensor, "seeds"]:
        batch = task.batch(picks)
        masks = self.masks(len(task.quantities), picks.shape[1])
        losses = task.loss(
            *self.forward(self.weights, batch.inputs, masks, task.quantities, task.signature), batch
        )
        gradients = torch.autograd.grad(losses.sum(), list(self.weights.values()))
        norms = torch.stack([torch.linalg.vector_norm(each, dim=(1, 2)) for each in gradients]).norm(dim=0)
        clipping = (CLIP / (norms + 1e-6)).clamp(max=1)[:, None, None]
        for gradient, clipped in zip(gradients, self.gradients.values(), strict=True):
            torch.mul(gradient, clipping, out=clipped)
        self.optimiser.step()
        return losses.detach()

    def _views(self, flat: Tensor, like: Weights) -> dict[str, Tensor]:
        parts = flat.split([self.seeds * each.numel() for each in like.values()])
        return {
            name: part.view(self.seeds, *like[name].shape).detach()
            for name, part in zip(like, parts, strict=True)
        }
