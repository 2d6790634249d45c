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
    architecture: Literal["transformer", "gru", "lstm"] = "transformer"
    width: int = Field(default=256, ge=2, le=4096)
    heads: int = Field(default=4, ge=1)
    feed_forward_width: int = Field(default=1024, ge=1, le=16384)
    encoder_layers: int = Field(default=3, ge=1, le=48)
    decoder_layers: int = Field(default=2, ge=1, le=48)
    dropout: float = Field(default=0.1, ge=0, lt=1)
    norm: Literal["pre", "post"] = "pre"
    positional_encoding: bool = True
    attention: Literal["bahdanau", "luong", "none"] = "bahdanau"
    bidirectional: bool = True
    tie_embeddings: bool = True

    @model_validator(mode="after")
    def _fits_the_architecture(self) -> Self:
        is_transformer = self.architecture == "transformer"
        if is_transformer and (self.width % self.heads or self.width % 2):
            raise ValueError(f"width {self.width} must be even and a multiple of heads")
        # A setting that does nothing must not pass for an experiment.
        idle = ["attention", "bidirectional"] if is_transformer else ["norm", "positional_encoding"]
        for name in idle:
            if getattr(self, name) != type(self).model_fields[name].default:
                raise ValueError(f"{name} is not a setting of the {self.architecture} architecture")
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
    weight_decay: float = Field(default=0.2, ge=0)
    clip_norm: float = Field(default=1.0, ge=0)
    label_smoothing: float = Field(default=0.1, ge=0, lt=1)
    word_dropout: float = Field(default=0.1, ge=0, lt=1)
    teacher_forcing: float = Field(default=1.0, ge=0, le=1)
    final_teacher_forcing: float | None = Field(default=None, ge=0, le=1)
    placeholder_share: float = Field(default=0.05, ge=0, le=1)
    name_share: float = Field(default=0.0, ge=0, le=1)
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
    max_source_tokens: int | None = Field(default=None, ge=4, le=400)


class Config(Settings):
    corpus: CorpusConfig = CorpusConfig()
    text: TextConfig = TextConfig()
    model: ModelConfig = ModelConfig()
    training: TrainingConfig = TrainingConfig()
    search: SearchConfig = SearchConfig()

    @classmethod
    def of_run(cls, stored: Any, origin: object) -> Self:
        """Read a run's settings. One that does not mention word dropout was trained without."""
        config = cls.parse(stored, origin)
        if "word_dropout" in config.training.model_fields_set:
            return config
        training = config.training.model_copy(update={"word_dropout": 0.0})
        return config.model_copy(update={"training": training})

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
    values = read_yaml(preset, PRESETS, "preset")
    return Config().override(dict(flatten(values)) | dict(flatten(changes or {})), preset)


def read_yaml(name: str | Path, folder: Path, kind: str) -> dict[str, Any]:
    """Read the file of that name in the project's `folder`, or else a file of the user's."""
    shipped = {path.stem: path for path in sorted(folder.glob("*.yaml"))}
    path = shipped.get(str(name), Path(name))
    if not path.is_file():
        raise InputError(f"{name} is neither a file nor a {kind} ({', '.join(shipped)}).")
    try:
        text = "\n".join(Text(path.read_bytes(), path))
        values = yaml.safe_load(text.replace("\xa0", " ")) or {}  # as pasted from a web page
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from None
    if not isinstance(values, dict):
        raise InputError(f"{path} must hold sections of settings, as in docs/settings.md.")
    return values


def flatten(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield ("model.width", 256) and so on."""
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
