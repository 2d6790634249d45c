"""A study: variants of one preset, each trained with the same seeds."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from pydantic import Field, field_validator

from language.corpus.prepared import load_pairs
from language.errors import InputError
from language.pairs import Language
from language.settings import Settings
from transformer_keras.config import PRESETS, Config, flatten, load_config, read_yaml
from transformer_keras.evaluation.comparison.report import MAX_SENTENCES, MAX_SYSTEMS, compare
from transformer_keras.evaluation.comparison.table import Table
from transformer_keras.quiet import import_keras_quietly

STUDIES = PRESETS.parent / "studies"


class Study(Settings):
    preset: str = "laptop"
    settings: dict[str, Any] = Field(default={})  # for every variant
    seeds: list[int] = Field(default=[1], min_length=1)
    # The first is the baseline. One may name a preset of its own.
    variants: dict[str, dict[str, Any] | None] = Field(min_length=1)

    @field_validator("variants")
    @classmethod
    def _names_suit_folders(cls, variants: dict[str, Any]) -> dict[str, Any]:
        for name in variants:
            if not re.fullmatch(r"\w[\w .+=-]*", name):
                raise ValueError(f"{name} cannot be a folder's name: use letters, digits and -")
        if len(set(map(str.casefold, variants))) < len(variants):  # one folder, on Windows
            raise ValueError("two names differ only in letter case")
        return variants

    @classmethod
    def load(cls, name: str | Path, seeds: Sequence[int] | None = None) -> Self:
        """Read a YAML file, or a study that comes with the project."""
        return cls.parse(
            read_yaml(name, STUDIES, "study") | ({"seeds": seeds} if seeds else {}), name
        )

    def run(
        self,
        data_folder: Path,
        out: Path,
        changes: Mapping[str, Any],
        part: str = "test",
        language: Language = "zh",
    ) -> Table:
        """Train what is not finished yet, then compare all on the data's `part`."""
        configs = {out / name: config for name, config in self.runs(changes)}  # mistakes show now
        pairs = load_pairs(data_folder, part)
        if len(configs) > MAX_SYSTEMS or len(pairs) > MAX_SENTENCES:
            raise InputError(f"A study takes {MAX_SYSTEMS} runs and {MAX_SENTENCES:,} test pairs.")
        import_keras_quietly()
        from transformer_keras.training.pipeline import train

        for number, (folder, config) in enumerate(configs.items(), start=1):
            print(f"\nRun {number} of {len(configs)}: {folder.name}", flush=True)
            train(data_folder, folder, config, resume=folder.exists())
        return compare(list(configs), pairs, out / "report", language=language, overwrite=True)

    def runs(self, changes: Mapping[str, Any]) -> Iterator[tuple[str, Config]]:
        """Yield each run's name and settings. `changes` stand in for those of `settings`."""
        for name, variant in self.variants.items():
            own = dict(flatten(variant or {}))
            config = load_config(own.pop("preset", self.preset)).override(self.settings)
            config = config.override(changes).override(own, f"variant {name}")
            for seed in dict.fromkeys(self.seeds):
                yield f"{name}-seed{seed}", config.override({"training.seed": seed})
