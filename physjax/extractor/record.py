"""What an adapter's folder says about itself. Reading it needs no torch, so a bad folder fails quickly."""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from physjax.errors import InputError

FORMAT = 1  # raise it when the prompt, the placeholders or the labels change
DEFAULT_MODEL = "Qwen/Qwen2.5-0.5B-Instruct"
SHIPPED = Path(__file__).parent / "shipped"
RECORD, WEIGHTS, CONFIG = "extractor.json", "adapter_model.safetensors", "adapter_config.json"


@dataclass(frozen=True)
class Settings:
    """`layers` keeps only that many of the base model's first layers; 0 keeps all."""

    task: str
    model: str = DEFAULT_MODEL
    steps: int = 400
    batch_size: int = 16
    learning_rate: float = 5e-4
    rank: int = 16
    layers: int = 0
    seed: int = 0

    def __post_init__(self) -> None:
        if self.task not in ("article", "roles"):
            raise InputError(f"the task is {self.task!r}; choose article or roles")
        for name in ("steps", "batch_size", "learning_rate", "rank"):
            if not 0 < getattr(self, name) < 1e9:
                raise InputError(f"the {name.replace('_', ' ')} must be above 0 and below 1e9")
        if self.layers < 0 or not 0 <= self.seed < 2**32:
            raise InputError("the number of layers and the seed must be 0 or more, and the seed below 2^32")

    def command(self) -> str:
        options = (f"--{name.replace('_', '-')} {value}" for name, value in asdict(self).items())
        return f"physjax extractor train {' '.join(options)}"


def settings_for(task: str, **given: Any) -> Settings:
    """The task's defaults, with each given value that is not None."""
    defaults = Settings(task, steps=2000, batch_size=64) if task == "roles" else Settings(task)
    return replace(defaults, **{name: value for name, value in given.items() if value is not None})


@dataclass(frozen=True)
class Record:
    settings: Settings
    base_fingerprint: str
    hardware: str
    steps_done: int = 0
    seconds: float = 0.0
    threshold: float = 0.9
    validation_loss: dict[str, float] = field(default_factory=dict)  # by step

    def as_dict(self) -> dict[str, Any]:
        return {"format_version": FORMAT, "command": self.settings.command(), **asdict(self)}

    def to_json(self) -> str:
        return json.dumps(self.as_dict(), indent=2) + "\n"

    @classmethod
    def from_json(cls, text: str) -> "Record":
        fields = json.loads(text)
        if (version := fields.pop("format_version")) != FORMAT:
            raise InputError(f"it has format {version}, and this version of physjax reads format {FORMAT}")
        del fields["command"]
        return cls(**fields | {"settings": Settings(**fields["settings"])})


def read_record(folder: Path) -> Record:
    remedy = "give a folder made by `physjax extractor train`"
    if missing := [name for name in (RECORD, WEIGHTS, CONFIG) if not (folder / name).is_file()]:
        raise InputError(f"no adapter in {folder}: {missing[0]} is missing; {remedy}")
    try:
        return Record.from_json((folder / RECORD).read_text(encoding="utf-8"))
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"cannot use {folder / RECORD}: {error}; {remedy}") from None
