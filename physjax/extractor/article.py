"""The article's task: the model writes the whole JSON answer, token by token."""

import functools
import json
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from random import Random
from typing import Any

import torch

from physjax.checker import check_energy
from physjax.checker.energy import ENERGIES
from physjax.extractor.adapter import Model, Tokenizer
from physjax.extractor.balance import Reading
from physjax.extractor.batches import IGNORED, Row
from physjax.extractor.mentions import View

SIZES = {"train": 1500, "validation": 300, "test": 100}
KEYS = (*ENERGIES, "residual_kj", "physics_status", "explanation")
INSTRUCTION = (
    "Check whether the thermal system satisfies energy conservation. "
    f"Answer in JSON with the keys {', '.join(KEYS)}."
)
MAX_NEW_TOKENS = 160
BATCH_TEXTS = 16


@dataclass(frozen=True)
class Problem:
    energy_in: int
    energy_out: int
    stored: int

    @property
    def text(self) -> str:
        return (
            f"Energy input is {self.energy_in} kJ. Energy output is {self.energy_out} kJ. "
            f"Stored energy change is {self.stored} kJ."
        )

    @property
    def answer(self) -> dict[str, Any]:
        energies = dict(zip(ENERGIES, (self.energy_in, self.energy_out, self.stored), strict=True))
        residual = self.energy_in - self.energy_out - self.stored
        return energies | {
            "residual_kj": residual,
            "physics_status": check_energy(energies).status,
            "explanation": f"The energy balance {'does not close' if residual else 'closes'}.",
        }


@functools.cache
def problems(seed: int = 0) -> dict[str, list[Problem]]:
    """Half balance, and half are off by 2, 5, 10 or 20 kJ. No two share both input and output."""
    random = Random(seed)
    flows = [(supplied, lost) for supplied in range(80, 301) for lost in range(20, supplied - 20)]
    drawn = (
        Problem(supplied, lost, supplied - lost + n % 2 * random.choice([2, 5, 10, 20, -2, -5, -10, -20]))
        for n, (supplied, lost) in enumerate(random.sample(flows, sum(SIZES.values())))
    )
    return {split: [next(drawn) for _ in range(size)] for split, size in SIZES.items()}


def prompt(tokenizer: Tokenizer, text: str) -> list[int]:
    for token in tokenizer.all_special_tokens:  # a text must not end its own turn
        text = text.replace(token, " ")
    request = f"{INSTRUCTION}\n{text}"
    if tokenizer.chat_template:
        turn = [{"role": "user", "content": request}]
        request = tokenizer.apply_chat_template(turn, tokenize=False, add_generation_prompt=True)
    else:
        request += "\nAnswer:\n"
    return tokenizer.encode(request, add_special_tokens=False)


def row(tokenizer: Tokenizer, split: str, index: int, seed: int) -> Row:
    """The loss falls on the answer's tokens only. Each pass over the problems has its own order."""
    epoch, place = divmod(index, SIZES[split])
    problem = Random(epoch).sample(problems(seed)[split], SIZES[split])[place]
    question = prompt(tokenizer, problem.text)
    answer = [*tokenizer.encode(json.dumps(problem.answer), add_special_tokens=False), tokenizer.eos_token_id]
    return question + answer, [IGNORED] * len(question) + answer


def forward(model: Model, **batch: torch.Tensor) -> Any:
    return model(**batch, use_cache=False)


@torch.inference_mode()
def generate(model: Model, tokenizer: Tokenizer, texts: Sequence[str], **lengths: int) -> list[str]:
    answers = []
    for start in range(0, len(texts), BATCH_TEXTS):
        prompts = {"input_ids": [prompt(tokenizer, text) for text in texts[start : start + BATCH_TEXTS]]}
        batch = tokenizer.pad(prompts, padding_side="left", return_tensors="pt").to(model.device)
        tokens = model.generate(
            **batch,
            **{"max_new_tokens": MAX_NEW_TOKENS} | lengths,
            do_sample=False,
            repetition_penalty=1.0,
            eos_token_id=tokenizer.eos_token_id,
            pad_token_id=tokenizer.pad_token_id,
        )
        answers += tokenizer.batch_decode(tokens[:, batch["input_ids"].shape[1] :], skip_special_tokens=True)
    return answers


def parse(answer: str) -> dict[str, Any] | None:
    """The JSON object that starts at the answer's first brace, if there is one."""
    try:
        return json.JSONDecoder().raw_decode(answer, answer.index("{"))[0]
    except ValueError:
        return None


def read(model: Model, tokenizer: Tokenizer, texts: Sequence[str], views: Sequence[View]) -> list[Reading]:
    """A generated number can be invented, so the three must be exactly the text's three energies."""
    readings = []
    for answer, seen in zip(generate(model, tokenizer, texts), views, strict=True):
        fields = parse(answer) or {}
        unused = {
            role: str(fields.get(key)) for role, key in zip(("in", "out", "rise"), ENERGIES, strict=True)
        }
        found: dict[str, Decimal] = {}
        roles = []
        for mention in seen.mentions:
            value = mention.value if mention.unit == "kJ" and mention.value is not None else Decimal("NaN")
            roles.append(
                next((r for r, said in unused.items() if said == str(value) and r not in found), "other")
            )
            found[roles[-1]] = value
        if len(found) == len(roles) == 3 and "other" not in found:
            readings.append(Reading((found["in"], found["out"], found["rise"]), "", tuple(roles)))
        else:
            reason = "the generated numbers are not the text's; this adapter knows only one pattern"
            readings.append(Reading(None, reason, tuple(roles)))
    return readings
