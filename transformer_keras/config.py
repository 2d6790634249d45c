"""Every setting, with its default and its limits. docs/settings.md explains them."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, Self

import yaml
from pydantic import Field, model_validator

from language.decoding import Text
from language.errors import InputError
from language.pairs import Language
from language.settings import CorpusConfig, Settings, TextConfig

PRESETS = Path(__file__).parent / "presets"

Direction = Literal["zh-en", "en-zh", "both"]
SOURCE_LANGUAGES: dict[Direction, tuple[Language, ...]] = {
    "zh-en": ("zh",),
    "en-zh": ("en",),
    "both": ("zh", "en"),
}


class ModelConfig(Settings):
    width: int = Field(default=256, ge=2, le=4096)
    heads: int = Field(default=4, ge=1)
    feed_forward_width: int = Field(default=1024, ge=1, le=16384)
    encoder_layers: int = Field(default=3, ge=1, le=48)
    decoder_layers: int = Field(default=2, ge=1, le=48)
    dropout: float = Field(default=0.1, ge=0, lt=1)
    norm: Literal["pre", "post"] = "pre"
    tie_embeddings: bool = True

    @model_validator(mode="after")
    def _width_divides(self) -> Self:
        if self.width % self.heads or self.width % 2:
            raise ValueError(f"width {self.width} must be even and a multiple of heads")
        return self


class TrainingConfig(Settings):
    direction: Direction = "zh-en"
    epochs: int = Field(default=8, ge=1)
    steps: int | None = Field(default=None, ge=1)
    minutes: float | None = Field(default=None, gt=0)
    batch_tokens: int = Field(default=3000, ge=16)
    max_tokens: int = Field(default=400, ge=2)
    accumulate: int = Field(default=1, ge=1)
    optimizer: Literal["muon", "adam"] = "muon"
    schedule: Literal["linear", "paper"] = "linear"
    learning_rate: float = Field(default=6e-3, gt=0)
    warmup_steps: int = Field(default=60, ge=0)
    weight_decay: float = Field(default=0.1, ge=0)
    clip_norm: float = Field(default=1.0, ge=0)
    label_smoothing: float = Field(default=0.1, ge=0, lt=1)
    placeholder_share: float = Field(default=0.05, ge=0, le=1)
    precision: Literal["auto", "float32", "mixed_bfloat16", "mixed_float16"] = "auto"
    xla: bool = False
    devices: int = Field(default=1, ge=1)
    evaluate_every: int = Field(default=1000, ge=1)
    dev_sentences: int = Field(default=1000, ge=1)
    patience: int = Field(default=5, ge=1)
    checkpoint_seconds: float = Field(default=45, ge=0)
    keep_checkpoints: int = Field(default=3, ge=1)
    seed: int = Field(default=1, ge=0, lt=2**31)

    @model_validator(mode="after")
    def _one_length(self) -> Self:
        if self.steps and self.minutes:
            raise ValueError("give steps or minutes, not both")
        if self.xla and self.devices > 1:
            raise ValueError("xla works on one device only")
        return self


class SearchConfig(Settings):
    beam_size: int = Field(default=4, ge=1, le=256)
    length_penalty: float = Field(default=1.0, ge=0, le=10)


class Config(Settings):
    corpus: CorpusConfig = CorpusConfig()
    text: TextConfig = TextConfig()
    model: ModelConfig = ModelConfig()
    training: TrainingConfig = TrainingConfig()
    search: SearchConfig = SearchConfig()

    def override(self, changes: Mapping[str, Any], origin: object = "settings") -> "Config":
        """Return a copy with `changes`, nested or dotted: {"model.width": 128}."""
        values = self.model_dump()
        for key, value in flatten(changes):
            *sections, name = key.split(".")
            section = values
            for part in sections:
                section = section.setdefault(part, {})
                if not isinstance(section, dict):
                    raise InputError(f"{origin}: {key}: no such setting (see docs/settings.md)")
            section[name] = value
        return Config.parse(values, origin)


def load_config(preset: str | Path = "laptop", changes: Mapping[str, Any] | None = None) -> Config:
    """Read a preset or a YAML file. What it leaves out keeps its default."""
    presets = {path.stem: path for path in sorted(PRESETS.glob("*.yaml"))}
    path = presets.get(str(preset), Path(preset))
    if not path.is_file():
        raise InputError(f"{preset} is neither a file nor a preset ({', '.join(presets)}).")
    try:
        values = yaml.safe_load("\n".join(Text(path.read_bytes(), path))) or {}
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from None
    if not isinstance(values, dict):
        raise InputError(f"{path} must hold sections of settings, as in docs/settings.md.")
    return Config().override(dict(flatten(values)) | dict(flatten(changes or {})), preset)


def flatten(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield ("model.width", 256) and so on."""
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
