"""Saves and loads a Keras model as a folder that stands alone. Loading runs no code from it."""

import io
import tempfile
from pathlib import Path
from typing import NamedTuple

import h5py
import keras
import numpy as np

from language.codec import Codec
from language.errors import InputError
from language.folders import MANIFEST, checksum, json_bytes, read_file, write_files
from language.pairs import LANGUAGES
from transformer_keras.models.building import build_model
from transformer_keras.translation.model_folder import (
    KERAS_MODEL,
    ModelInfo,
    description_files,
    find_model,
    read_description,
)

WEIGHTS = "model.weights.h5"


class SavedModel(NamedTuple):
    model: keras.Model
    codec: Codec
    info: ModelInfo


def save_model(
    folder: Path,
    model: keras.Model,
    codec: Codec,
    info: ModelInfo,
    *,
    half_precision: bool = False,
    overwrite: bool = False,
) -> None:
    weights = io.BytesIO()
    with tempfile.TemporaryDirectory() as scratch, h5py.File(weights, "w") as kept:
        model.save_weights(Path(scratch) / WEIGHTS)
        with h5py.File(Path(scratch) / WEIGHTS) as written:

            def copy(name: str, item: h5py.HLObject) -> None:
                if name.startswith("optimizer"):  # Keras adds it, at twice the model's size
                    return
                if isinstance(item, h5py.Group):
                    kept.require_group(name)
                else:
                    values = item[()].astype("float16") if half_precision else item[()]
                    kept.create_dataset(name, data=values, fletcher32=values.ndim > 0)

            written.visititems(copy)
        kept.attrs["belongs_to"] = _stamp(codec, info)
    files = {WEIGHTS: weights.getvalue(), **description_files(KERAS_MODEL, codec, info)}
    write_files(folder, files, overwrite)


def load_model(path: str | Path | None = None) -> SavedModel:
    folder = find_model(path)
    _, codec, info = read_description(folder, KERAS_MODEL)
    model = build_model(info.model, codec, info.direction)
    load_weights(folder, model, codec, info)
    return SavedModel(model, codec, info)


def load_weights(folder: Path, model: keras.Model, codec: Codec, info: ModelInfo) -> None:
    path = folder / WEIGHTS
    try:
        with h5py.File(io.BytesIO(read_file(path))) as file:
            stamp = file.attrs.get("belongs_to")
    except OSError:
        raise InputError(f"{path} is cut off or damaged. Copy the whole folder again.") from None
    if stamp not in (_stamp(codec, info), None):  # a plain `model.save_weights` leaves none
        raise InputError(f"{path} belongs to another model than {folder / MANIFEST} describes.")
    try:
        model.load_weights(path)
    except (ValueError, OSError, KeyError):
        raise InputError(
            f"{path} is damaged, or does not fit the network that {folder / MANIFEST} describes. "
            "If you changed a layer, train a new model."
        ) from None
    if not all(np.isfinite(values).all() for values in model.get_weights()):
        raise InputError(f"{path} holds weights that are not numbers.")


def _stamp(codec: Codec, info: ModelInfo) -> str:
    """Weights of the right shapes can still be another model's, so they name their own."""
    model = info.model
    layout: list[object] = [info.direction, model.heads, model.norm]
    layout += [model.encoder_layers, model.decoder_layers]
    if not model.positional_encoding:
        layout.append("no positional encoding")
    if model.architecture != "transformer":
        layout += [model.architecture, model.attention]
    return checksum(json_bytes([layout, *(codec.vocabularies[side].tokens for side in LANGUAGES)]))
