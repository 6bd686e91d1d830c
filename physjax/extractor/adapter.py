"""A base model with its LoRA adapter: making one, saving it, and loading it strictly."""

import hashlib
import os
import platform
from pathlib import Path
from typing import Any

import peft
import torch
import transformers
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from physjax.errors import InputError
from physjax.extractor.balance import LABELS
from physjax.extractor.record import CONFIG, RECORD, WEIGHTS, Record, Settings

type Model = Any
type Tokenizer = Any


def device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def has_bfloat16() -> bool:
    """Emulated bfloat16 is over ten times slower than float32."""
    if device().type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device().type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def hardware() -> str:
    if device().type == "cuda":
        return torch.cuda.get_device_name()
    if device().type != "cpu":
        return device().type
    return f"{torch.cpu.get_capabilities().get('cpu_name', platform.machine())}, {os.cpu_count()} cores"


def load_base(settings: Settings) -> tuple[Model, Tokenizer]:
    """In float32. For the roles task, a new head that labels tokens replaces the vocabulary head."""
    transformers.logging.set_verbosity_error()  # the dropped layers and the new head are on purpose
    transformers.logging.disable_progress_bar()
    name, roles = settings.model, settings.task == "roles"
    kind: Any = transformers.AutoModelForTokenClassification if roles else transformers.AutoModelForCausalLM
    try:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        if settings.layers > config.num_hidden_layers:
            raise ValueError(f"it has only {config.num_hidden_layers} layers")
        config.num_hidden_layers = settings.layers or config.num_hidden_layers
        if getattr(config, "layer_types", None):
            config.layer_types = config.layer_types[: config.num_hidden_layers]
        if roles:
            config.num_labels, config.use_cache, config.classifier_dropout = len(LABELS), False, 0.0
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        model, loaded = kind.from_pretrained(
            name,
            config=config,
            dtype=torch.float32,
            use_safetensors=True,
            trust_remote_code=False,
            output_loading_info=True,
        )
    except (OSError, ValueError, SafetensorError) as error:
        raise InputError(
            f"cannot load the base model {name!r}: {str(error).splitlines()[0]} "
            f"Check the name and the network, or run `hf download {name}` where there is one and copy the "
            "cache. Training also takes --model with another causal model's name or folder"
        ) from None
    if lost := [key for key in loaded["missing_keys"] if key.startswith(f"{model.base_model_prefix}.")]:
        raise InputError(f"the base model {name!r} lacks {lost[0]}; download it again")
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    return model, tokenizer


def fingerprint(base: Model) -> str:
    """A digest of the start of every weight: it tells apart two models of one shape."""
    starts = [
        weight.detach().flatten()[:256].cpu() for _, weight in sorted(base.base_model.named_parameters())
    ]
    return hashlib.sha256(torch.cat(starts).numpy().tobytes()).hexdigest()[:16]


def with_lora(base: Model, settings: Settings) -> Model:
    linear = (torch.nn.Linear, transformers.pytorch_utils.Conv1D)
    names = {
        name.split(".")[-1] for name, part in base.base_model.named_modules() if isinstance(part, linear)
    }
    config = peft.LoraConfig(
        task_type="TOKEN_CLS" if settings.task == "roles" else "CAUSAL_LM",
        r=settings.rank,
        lora_alpha=2 * settings.rank,
        target_modules=sorted(names),
    )
    return peft.get_peft_model(base, config)


def _weights(model: Model) -> dict[str, torch.Tensor]:
    return peft.get_peft_model_state_dict(model, save_embedding_layers=False)


def save(model: Model, record: Record, folder: Path) -> None:
    """In peft's own layout, in float16, with the record beside it."""
    model.peft_config["default"].save_pretrained(folder)
    save_file({name: weight.half().cpu() for name, weight in _weights(model).items()}, folder / WEIGHTS)
    (folder / RECORD).write_text(record.to_json(), encoding="utf-8")


def load(folder: Path, record: Record) -> tuple[Model, Tokenizer]:
    """peft only warns when an adapter does not fit, which would leave the base model answering alone."""
    try:
        saved = load_file(folder / WEIGHTS)
        config = peft.LoraConfig.from_pretrained(str(folder))
    except (SafetensorError, ValueError, TypeError) as error:
        raise InputError(f"the adapter in {folder} is damaged ({error}); copy or train it again") from None
    base, tokenizer = load_base(record.settings)
    mismatch = f"the adapter in {folder} does not match {record.settings.model}"
    if fingerprint(base) != record.base_fingerprint:
        raise InputError(f"{mismatch}: it was trained on other base weights; train it again")
    model = with_lora(base, record.settings)
    shapes = [
        {name: weight.shape for name, weight in weights.items()} for weights in (saved, _weights(model))
    ]
    if shapes[0] != shapes[1] or (config.r, config.lora_alpha) != (record.settings.rank, 2 * config.r):
        raise InputError(f"{mismatch}: {WEIGHTS} or {CONFIG} is from another adapter; train it again")
    if not all(weight.isfinite().all() for weight in saved.values()):
        raise InputError(f"the adapter in {folder} has weights that are not finite; train it again")
    peft.set_peft_model_state_dict(model, saved)
    return model.to(device()).eval(), tokenizer
