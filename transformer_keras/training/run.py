"""A run's folder, which remembers the settings, data and dictionaries that it began with."""

import logging
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from language.codec import KNOWN_WORDS, Codec
from language.corpus.cleaning import normalize_pair
from language.corpus.overlap import SEEN, seen_bytes
from language.corpus.prepared import load_codec, load_pairs
from language.errors import InputError
from language.folders import MANIFEST, checksum, manifest_bytes, read_manifest, write_files
from language.normalize import normalize
from language.pairs import Pair
from language.unknown_names import words_of
from transformer_keras.config import Config, flatten
from transformer_keras.translation.model_folder import (
    KERAS_MODEL,
    RUN,
    find_model,
    read_description,
    seen_by,
)

logger = logging.getLogger(__name__)

RESULTS = ("checkpoints", "model", "tensorboard", "history.csv", SEEN)
MAY_CHANGE = ("training.checkpoint_seconds", "training.keep_checkpoints")  # and corpus.*


@dataclass(frozen=True)
class Run:
    folder: Path
    config: Config
    codec: Codec
    known_length: int = 0  # the source tokens that the `init_from` model could take at once

    @classmethod
    def open(
        cls,
        folder: Path,
        data_folder: Path,
        config: Config,
        *,
        resume: bool = False,
        overwrite: bool = False,
        init_from: str | None = None,
    ) -> Self:
        """Begin a run, or with `resume` go on with one."""
        pairs = {part: load_pairs(data_folder, part) for part in ("train", "dev")}
        data = {part: _fingerprint(each) for part, each in pairs.items()}
        origin = {"config": config.model_dump(), "data": data, "init_from": init_from}
        if (folder / MANIFEST).exists():
            manifest = read_manifest(folder, RUN)
        elif any(not _written_at_the_start(path) for path in folder.glob("*")):
            raise InputError(f"{folder} holds other files. Give the run a folder of its own.")
        else:
            manifest = None

        if manifest and resume and has_checkpoint(folder):
            _refuse_differences(folder, manifest, origin)
            return cls(
                folder, config, Codec.load(folder, manifest), manifest.get("known_length", 0)
            )
        if (has_checkpoint(folder) or (folder / "model").exists()) and not overwrite:
            go_on = "--resume" if has_checkpoint(folder) else "--init-from, into another folder"
            raise InputError(
                f"{folder} holds an earlier run. Go on with {go_on}, choose another folder, "
                "or replace it with --overwrite."
            )
        if resume:
            logger.warning("There is no checkpoint yet, so training starts from the beginning.")

        if init_from:
            _, codec, info = read_description(find_model(init_from), KERAS_MODEL)
            known_length = info.max_source_tokens
        else:
            codec, known_length = _choose_codec(data_folder, pairs["train"], config), 0
        if config.training.direction == "both":
            codec = codec.shared()
        # If the first model has no list of its words, this corpus alone would make a wrong one.
        if config.training.direction != "zh-en" and (codec.known_words or not init_from):
            words = words_of(normalize(pair.en, "en") for pair in pairs["train"])
            codec = replace(codec, known_words=codec.known_words | words)
        for path in (folder / name for name in RESULTS):
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
        files = codec.files()
        earlier = seen_by(find_model(init_from)) if init_from else None
        # prepare normalises train.tsv. Without a record of the first model's data, there is none.
        if earlier is not None or not init_from:
            is_prepared = (data_folder / MANIFEST).exists()
            train = pairs["train"] if is_prepared else map(normalize_pair, pairs["train"])
            files[SEEN] = seen_bytes(train, earlier)
        files[MANIFEST] = manifest_bytes(
            RUN, **origin, known_length=known_length, **codec.manifest()
        )
        write_files(folder, files, overwrite=manifest is not None)
        return cls(folder, config, codec, known_length)


def has_checkpoint(folder: Path) -> bool:
    return any(folder.glob("checkpoints/*.npz"))


def stored_settings(folder: Path) -> tuple[Config, str | None] | None:
    """Return the settings of the run in `folder` and the model that it began from, if any."""
    if not (folder / MANIFEST).exists():
        return None
    manifest = read_manifest(folder, RUN)
    return Config.of_run(manifest.get("config"), folder / MANIFEST), manifest.get("init_from")


def _written_at_the_start(path: Path) -> bool:
    """A run that was killed before its manifest was written leaves only these."""
    return path.name in (SEEN, KNOWN_WORDS) or path.suffix in (".pkl", ".spm", ".partial")


def _fingerprint(pairs: list[Pair]) -> str:
    return checksum("\n".join(map("\t".join, pairs)).encode())


def _choose_codec(data_folder: Path, pairs: list[Pair], config: Config) -> Codec:
    prepared = load_codec(data_folder)
    if prepared and prepared.config == config.text:
        return prepared
    logger.warning("No prepared dictionaries match the text settings: learning from train.tsv.")
    return Codec.learn([normalize_pair(pair) for pair in pairs], config.text)


def _refuse_differences(folder: Path, before: dict[str, Any], now: dict[str, Any]) -> None:
    stored = dict(flatten(Config.of_run(before.get("config"), folder / MANIFEST).model_dump()))
    differences = [
        f"{key} was {stored[key]} and is now {value}"
        for key, value in flatten(now["config"])
        if stored[key] != value and key not in MAY_CHANGE and not key.startswith("corpus.")
    ]
    for part, fingerprint in now["data"].items():
        if before.get("data", {}).get(part) != fingerprint:
            differences.append(f"{part}.tsv has changed")
    if len({Path(each.get("init_from") or "").resolve() for each in (before, now)}) > 1:
        differences.append(f"--init-from was {before.get('init_from')}")
    if differences:
        raise InputError(
            f"{folder} cannot be resumed: {'; '.join(differences)}. "
            "Undo that, or train into another folder."
        )
