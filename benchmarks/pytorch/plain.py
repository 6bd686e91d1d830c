"""The yardstick: the paper's model from PyTorch's standard layers, one seed, eager."""

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

from benchmarks.pytorch.task import CLIP, DECAY, DEPTH, DROPOUT, HEADS, OUTPUTS, POINTS, RATE, WIDTH, Task
from physjax.laws import OPERATORS
from physjax.models.tokens import QUANTITIES

POSITIONS = 15


def perceptron(inputs: int, hidden: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.GELU(), nn.Linear(hidden, outputs))


class Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = nn.TransformerEncoderLayer(WIDTH, HEADS, 2 * WIDTH, DROPOUT, "gelu", batch_first=True)
        self.law_attention = nn.MultiheadAttention(WIDTH, HEADS, batch_first=True)
        self.norm = nn.LayerNorm(WIDTH)

    def forward(
        self, tokens: Float[Tensor, "draws tokens width"], law: Float[Tensor, "draws 1 width"]
    ) -> Float[Tensor, "draws tokens width"]:
        tokens = self.encoder(tokens)
        return self.norm(tokens + self.law_attention(tokens, law, law, need_weights=False)[0])


class PhysFormer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.quantities, self.positions = nn.Embedding(len(QUANTITIES), WIDTH), nn.Embedding(POSITIONS, WIDTH)
        self.value = nn.Linear(1, WIDTH)
        self.law = perceptron(len(OPERATORS), WIDTH, WIDTH)
        self.layers = nn.ModuleList(Layer() for _ in range(DEPTH))
        self.modulation = nn.Linear(WIDTH, 2 * WIDTH)
        self.curve_head, self.answer_head = (
            perceptron(WIDTH, 64, OUTPUTS * POINTS),
            perceptron(WIDTH, WIDTH, 1),
        )

    def forward(
        self,
        inputs: Float[Tensor, "draws tokens"],
        quantities: Int[Tensor, "tokens"],
        signature: Float[Tensor, "operators"],
    ) -> tuple[Float[Tensor, "draws targets"], Float[Tensor, "draws"]]:
        tokens = self.quantities(quantities) + self.positions.weight[: len(quantities)]
        tokens = tokens + self.value(inputs[..., None])
        law = self.law(signature)
        for layer in self.layers:
            tokens = layer(tokens, law.expand(len(inputs), 1, -1))
        scale, shift = self.modulation(law).chunk(2)
        readout = tokens[:, -1] * (1 + scale) + shift
        return self.curve_head(readout), self.answer_head(readout)[:, 0]


class Plain:
    seeds = 1

    def __init__(self) -> None:
        self.model = PhysFormer()
        # Fused: the default, a Python loop over the weights, would inflate the yardstick.
        self.optimiser = torch.optim.AdamW(self.model.parameters(), RATE, weight_decay=DECAY, fused=True)

    def step(self, task: Task, picks: Int[Tensor, "1 draws"]) -> Float[Tensor, ""]:
        batch = task.batch(picks[0])
        curves, answer = self.model(batch.inputs, task.quantities, task.signature)
        loss = task.loss(curves, answer, batch)
        self.optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(self.model.parameters(), CLIP)
        self.optimiser.step()
        return loss.detach()
