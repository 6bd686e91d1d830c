"""One LoRA training loop for both tasks."""

import math
import os
import sys
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from tqdm import tqdm

from physjax.errors import InputError
from physjax.extractor import adapter, article, roles
from physjax.extractor.batches import GROUP, IGNORED, Batch, Groups, padded
from physjax.extractor.evaluation import choose_threshold
from physjax.extractor.extraction import Extractor
from physjax.extractor.record import RECORD, WEIGHTS, Record, Settings, read_record

CHECKPOINT = "checkpoint.safetensors"
VALIDATIONS = 5
VALIDATION_ROWS = 300
CALIBRATION_TEXTS = 2000
SAVE_SECONDS = 60


def train(settings: Settings, out: Path, resume: bool = False) -> Record:
    """Train an adapter into `out`. With `resume`, go on from the checkpoint there."""
    if Path(settings.model).is_dir():
        settings = replace(settings, model=str(Path(settings.model).resolve()))
    earlier = _earlier_run(settings, out, resume)
    if earlier and not (out / CHECKPOINT).exists():
        return earlier
    torch.manual_seed(settings.seed)
    torch.backends.cuda.enable_cudnn_sdp(False)  # it would compile again for each length of batch
    base, tokenizer = adapter.load_base(settings)
    record = earlier or Record(settings, adapter.fingerprint(base), adapter.hardware())
    if record.base_fingerprint != adapter.fingerprint(base):
        raise InputError(f"{settings.model} has changed since the run in {out} began; choose a new --out")
    model = adapter.with_lora(base, settings).to(adapter.device())
    weights = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
    optimiser = torch.optim.AdamW(weights.values(), fused=True)
    if earlier:
        _restore(out, weights, optimiser)
    out.mkdir(parents=True, exist_ok=True)

    task: Any = roles if settings.task == "roles" else article
    seen = settings.steps * settings.batch_size
    spare = 8 + seen // 20  # so that validation takes a small share of a short run
    held_out = [
        task.row(tokenizer, "validation", n, settings.seed) for n in range(min(VALIDATION_ROWS, spare))
    ]
    validation = [padded(held_out[n : n + 25]) for n in range(0, len(held_out), 25)]
    batches = _batches(partial(task.row, tokenizer, "train", seed=settings.seed), settings, record.steps_done)
    progress = tqdm(batches, "training", settings.steps, initial=record.steps_done, mininterval=2)
    started, saved = time.monotonic() - record.seconds, time.monotonic()
    for step, batch in enumerate(progress, record.steps_done + 1):
        optimiser.param_groups[0]["lr"] = settings.learning_rate * _schedule(step, settings.steps)
        model.train()
        _loss(task, model, batch).backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        record = replace(record, steps_done=step, seconds=round(time.monotonic() - started, 1))
        validating = step % math.ceil(settings.steps / VALIDATIONS) == 0 or step == settings.steps
        if validating:
            record.validation_loss[str(step)] = loss = _validate(task, model, validation)
            progress.write(f"step {step}: validation loss {loss:.4f}", file=sys.stderr)
        if validating or time.monotonic() - saved > SAVE_SECONDS:
            _checkpoint(out, weights, optimiser, record)
            saved = time.monotonic()

    if settings.task == "roles":
        extractor = Extractor(model.eval(), tokenizer, record)
        record = replace(record, threshold=choose_threshold(extractor, min(CALIBRATION_TEXTS, spare)))
    adapter.save(model, record, out)
    (out / CHECKPOINT).unlink()
    return record


def _schedule(step: int, steps: int) -> float:
    """A short warm-up, then a straight line down."""
    return min(step / math.ceil(0.05 * steps), (steps + 1 - step) / steps)


def _batches(row: Any, settings: Settings, done: int) -> Iterator[Batch]:
    groups = range(done // GROUP, math.ceil(settings.steps / GROUP))
    # A GPU would wait for the generator; a CPU has no core to spare for it.
    workers = min(4, os.cpu_count() or 0) if adapter.device().type == "cuda" else 0
    loader = torch.utils.data.DataLoader(
        Groups(row, settings.batch_size), batch_size=None, sampler=groups, num_workers=workers
    )
    return islice(chain.from_iterable(loader), done % GROUP, done % GROUP + settings.steps - done)


def _loss(task: Any, model: adapter.Model, batch: Batch) -> torch.Tensor:
    device = adapter.device()
    with torch.autocast(device.type, torch.bfloat16, enabled=adapter.has_bfloat16()):
        return task.forward(model, **{key: tensor.to(device) for key, tensor in batch.items()}).loss


@torch.no_grad()
def _validate(task: Any, model: adapter.Model, batches: Iterable[Batch]) -> float:
    model.eval()
    parts = [(float(_loss(task, model, batch)), int((batch["labels"] != IGNORED).sum())) for batch in batches]
    loss = sum(mean * count for mean, count in parts) / sum(count for _, count in parts)
    if not math.isfinite(loss):
        raise InputError("training diverged; start again with a lower --learning-rate")
    return loss


def _earlier_run(settings: Settings, out: Path, resume: bool) -> Record | None:
    if not any((out / name).exists() for name in (CHECKPOINT, RECORD, WEIGHTS)):
        return None
    if not resume:
        raise InputError(f"{out} already holds a run; choose another --out, or add --resume")
    if (out / CHECKPOINT).exists():
        try:
            with safe_open(out / CHECKPOINT, "pt") as file:
                record = Record.from_json(file.metadata()["record"])
        except SafetensorError as error:
            raise InputError(f"{out / CHECKPOINT} is damaged ({error}); choose a new --out") from None
    else:
        record = read_record(out)
    if record.settings != settings:
        raise InputError(f"{out} holds a run with other settings; resume it as `{record.settings.command()}`")
    return record


def _checkpoint(out: Path, weights: dict[str, Any], optimiser: torch.optim.Optimizer, record: Record) -> None:
    tensors = {
        f"{name}/{key}": value.detach().cpu()
        for name, weight in weights.items()
        for key, value in {"weight": weight, **optimiser.state[weight]}.items()
    }
    draft = out / f"{CHECKPOINT}.part"
    save_file(tensors, draft, {"record": record.to_json()})
    draft.replace(out / CHECKPOINT)


def _restore(out: Path, weights: dict[str, Any], optimiser: torch.optim.Optimizer) -> None:
    for path, value in load_file(out / CHECKPOINT, str(adapter.device())).items():
        name, key = path.split("/")
        if key == "weight":
            weights[name].data.copy_(value)
        else:
            optimiser.state[weights[name]][key] = value.clone()
