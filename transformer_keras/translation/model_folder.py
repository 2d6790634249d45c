"""Finds a model folder, and reads and writes all of it but the weights. Keras is not needed."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from pydantic import Field

from language.codec import Codec
from language.corpus.overlap import load_seen
from language.errors import InputError
from language.folders import MANIFEST, manifest_bytes, read_manifest
from language.pairs import Language, other
from language.settings import Settings
from transformer_keras.config import SOURCE_LANGUAGES, Direction, ModelConfig, SearchConfig

KERAS_MODEL = "model"
EXPORTED_MODEL = "exported model"
MODEL_KINDS = (KERAS_MODEL, EXPORTED_MODEL)
RUN = "training run"
MAX_OUTPUT_TOKENS = 1000


class ModelInfo(Settings):
    """What translating needs to know besides the weights and the dictionaries."""

    model: ModelConfig
    direction: Direction
    search: SearchConfig
    max_source_tokens: int = Field(ge=4, le=400)  # longer than this was rare in training
    length_ratio: float = Field(gt=0)  # target tokens for each source token in training

    @property
    def targets(self) -> list[Language]:
        return [other(source) for source in SOURCE_LANGUAGES[self.direction]]

    def output_limit(self, source_tokens: int) -> int:
        return min(int(2 * self.length_ratio * source_tokens) + 10, MAX_OUTPUT_TOKENS)


def find_model(path: str | Path | None = None) -> Path:
    """Return the model folder for a run, a model, or None or "bundled" for the bundled model."""
    if path is None or path == "bundled":
        package = Path(__file__).parents[1]
        return package / "weights" if (package / "weights").is_dir() else package.parent / "weights"
    folder = Path(path)
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Name the folder of a run or a model.")
    if read_manifest(folder, *MODEL_KINDS, RUN)["kind"] != RUN:
        return folder
    if not (folder / "model" / MANIFEST).exists():
        raise InputError(f"{folder} has saved no model yet. Go on training with --resume.")
    return folder / "model"


def find_run(model_folder: Path) -> Path | None:
    """Return the run that a model folder stands in, if it does."""
    run = model_folder.resolve().parent
    if model_folder.resolve().name == "model":
        with suppress(InputError):
            return run if read_manifest(run, RUN) else None
    return None


def seen_by(model_folder: Path) -> np.ndarray | None:
    """Return the hashes of a model's training sentences, if they are known."""
    return load_seen(find_run(model_folder) or model_folder)


def read_description(folder: Path, *kinds: str) -> tuple[str, Codec, ModelInfo]:
    manifest = read_manifest(folder, *kinds)
    info = ModelInfo.parse(manifest.get("info"), folder / MANIFEST)
    return manifest["kind"], Codec.load(folder, manifest), info


def description_files(kind: str, codec: Codec, info: ModelInfo, **more: object) -> dict[str, bytes]:
    manifest = manifest_bytes(kind, info=info.model_dump(), **codec.manifest(), **more)
    return {**codec.files(), MANIFEST: manifest}


def short_names(models: Sequence[str | Path]) -> list[str]:
    """Name each model by as many of its last folders as tell them all apart."""
    parts = [("bundled",) if m == "bundled" else Path(m).resolve().parts for m in models]
    if len(set(parts)) < len(parts):
        raise InputError("A model is named twice.")
    depth = 1
    while len({each[-depth:] for each in parts}) < len(parts):
        depth += 1
    return ["/".join(each[-depth:]) for each in parts]
