"""Finds a model folder, and reads and writes all of it but the weights. Keras is not needed."""

from pathlib import Path

from pydantic import Field

from language.codec import Codec
from language.errors import InputError
from language.folders import MANIFEST, manifest_bytes, read_manifest
from language.settings import Settings
from transformer_keras.config import Direction, ModelConfig, SearchConfig

KERAS_MODEL = "model"
EXPORTED_MODEL = "exported model"
RUN = "training run"
MAX_OUTPUT_TOKENS = 1000


class ModelInfo(Settings):
    """What translating needs to know besides the weights and the dictionaries."""

    model: ModelConfig
    direction: Direction
    search: SearchConfig
    max_source_tokens: int = Field(ge=4, le=400)  # longer than this was rare in training
    length_ratio: float = Field(gt=0)  # target tokens for each source token in training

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
    if read_manifest(folder, KERAS_MODEL, EXPORTED_MODEL, RUN)["kind"] != RUN:
        return folder
    if not (folder / "model" / MANIFEST).exists():
        raise InputError(f"{folder} has saved no model yet. Go on training with --resume.")
    return folder / "model"


def read_description(folder: Path, *kinds: str) -> tuple[str, Codec, ModelInfo]:
    manifest = read_manifest(folder, *kinds)
    info = ModelInfo.parse(manifest.get("info"), folder / MANIFEST)
    return manifest["kind"], Codec.load(folder, manifest), info


def description_files(kind: str, codec: Codec, info: ModelInfo, **more: object) -> dict[str, bytes]:
    manifest = manifest_bytes(kind, info=info.model_dump(), **codec.manifest(), **more)
    return {**codec.files(), MANIFEST: manifest}
