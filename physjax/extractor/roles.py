"""The roles task: one forward pass says what each number of a text is for."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch

from physjax.extractor.adapter import Model, Tokenizer
from physjax.extractor.balance import LABELS, Reading, best_reading
from physjax.extractor.batches import IGNORED, Row, padded
from physjax.extractor.generator import example
from physjax.extractor.mentions import View, view

BATCH_TOKENS = 1024


def encode(tokenizer: Tokenizer, seen: View) -> tuple[list[int], list[int]]:
    """The tokens, and where to read each mention's role and then the text's shape."""
    tokens = tokenizer(seen.text, add_special_tokens=False, split_special_tokens=True)
    first = tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id
    ids = [first, *tokens["input_ids"], tokenizer.eos_token_id]
    return ids, [*(1 + tokens.char_to_token(anchor) for anchor in seen.anchors), len(ids) - 1]


def row(tokenizer: Tokenizer, split: str, index: int, seed: int) -> Row:
    text = example(split, index, seed)
    seen = view(text.text)
    ids, places = encode(tokenizer, seen)
    labels = [IGNORED] * len(ids)
    for place, label in zip(places, text.labels(seen.mentions), strict=True):
        labels[place] = LABELS.index(label)
    return ids, labels


def forward(model: Model, input_ids: torch.Tensor, attention_mask: torch.Tensor, **labels: Any) -> Any:
    """Runs a causal model without its causal mask, since a role often depends on the words that follow."""
    visible = attention_mask.bool()[:, None, None, :].repeat(1, 1, input_ids.shape[1], 1)
    visible[:, :, 0, 1:] = False  # pretrained attention rests on the first token, so leave that as it was
    return model(input_ids=input_ids, attention_mask=torch.where(visible, 0.0, -1e9), **labels)


@torch.inference_mode()
def read(model: Model, tokenizer: Tokenizer, texts: Sequence[str], views: Sequence[View]) -> list[Reading]:
    encoded = [encode(tokenizer, seen) for seen in views]
    readings = {}
    for batch in _by_length([len(ids) for ids, _ in encoded]):
        tensors = padded([(encoded[n][0], encoded[n][0]) for n in batch])
        inputs = (tensors[key].to(model.device) for key in ("input_ids", "attention_mask"))
        for n, logits in zip(batch, forward(model, *inputs).logits.cpu(), strict=True):
            readings[n] = best_reading(
                texts[n], views[n].mentions, logits[encoded[n][1]].softmax(-1).tolist()
            )
    return [readings[n] for n in range(len(texts))]


def _by_length(lengths: list[int]) -> Iterator[list[int]]:
    """Batches of texts of like length, so that little time goes on padding."""
    batch: list[int] = []
    for n in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (lengths[n] * (len(batch) + 1) > BATCH_TOKENS or lengths[n] > 1.25 * lengths[batch[0]]):
            yield batch
            batch = []
        batch.append(n)
    if batch:
        yield batch
