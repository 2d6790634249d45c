"""Settings for cleaning, splitting and tokenizing."""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from language.errors import InputError
from language.pairs import Language


class Settings(BaseModel):
    """Frozen, and strict about unknown keys: a typing slip must not pass for an experiment."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def parse(cls, values: Any, origin: object) -> Self:
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            faults = []
            for fault in error.errors():
                key = ".".join(map(str, fault["loc"]))
                unknown = fault["type"] == "extra_forbidden"
                reason = "no such setting (see docs/settings.md)" if unknown else fault["msg"]
                faults.append(f"{key}: {reason.removeprefix('Value error, ')}".removeprefix(": "))
            raise InputError(f"{origin}: {'; '.join(faults)}") from None


class CorpusConfig(Settings):
    max_words: int = Field(default=120, ge=1)
    max_length_ratio: float = Field(default=3.0, ge=1)
    dev_size: int = Field(default=1000, ge=1)
    test_size: int = Field(default=1000, ge=0)
    seed: int = Field(default=1, ge=0)


class TokenizerConfig(Settings):
    kind: Literal["bpe", "unigram", "words", "characters"] = "bpe"
    vocabulary_size: int = Field(default=6000, ge=16, le=500_000)


class TextConfig(Settings):
    zh: TokenizerConfig = TokenizerConfig(vocabulary_size=6000)
    en: TokenizerConfig = TokenizerConfig(vocabulary_size=4000)
    joint: bool = False
    jieba_first: bool = False
    lowercase: bool = False

    @model_validator(mode="after")
    def _joint_needs_one_subword_kind(self) -> Self:
        if self.joint and {self.zh.kind, self.en.kind} not in ({"bpe"}, {"unigram"}):
            raise ValueError("joint needs zh.kind and en.kind to be both bpe or both unigram")
        return self

    def side(self, language: Language) -> TokenizerConfig:
        return self.zh if language == "zh" else self.en
