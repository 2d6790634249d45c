"""Translates a test set with one model, and gathers what a report says about that model."""

import csv
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from language.corpus.overlap import count_seen
from language.decoding import Text
from language.errors import InputError
from language.folders import MANIFEST, read_manifest
from language.pairs import Language, Pair, other
from transformer_keras.config import Config, flatten
from transformer_keras.evaluation.scores import make_bleu
from transformer_keras.translation.inspection import Attention, attention_of
from transformer_keras.translation.model_folder import RUN, find_model, find_run, seen_by
from transformer_keras.translation.translator import Translator

SWEEP_SENTENCES = 300
BEAM_SIZES = (1, 2, 4, 8)
LENGTH_PENALTIES = (0.0, 0.6, 1.0, 1.4)


class Trial(NamedTuple):
    value: float
    bleu: float
    seconds: float


@dataclass
class System:
    name: str
    settings: dict[str, Any]  # dotted keys; a model without its run has no training settings
    outputs: list[str]
    sentences_per_second: float
    parameters: int | None  # None for an exported model
    seen: int | None  # test pairs that it trained on; None if that is not known
    history: list[dict[str, float]] = field(default_factory=list)
    sweeps: dict[str, list[Trial]] = field(default_factory=dict)
    attention: Attention | None = None


def measure(
    name: str, path: str | Path, pairs: Sequence[Pair], to: Language, sweep: bool = True
) -> System:
    """`pairs` holds the references as they are scored."""
    translator, folder = Translator.load(path), find_model(path)
    sources = [pair.side(other(to)) for pair in pairs]
    translator.translate(sources[:8], to)  # the first call compiles
    started = time.perf_counter()
    outputs = translator.translate(sources, to)
    speed = len(sources) / (time.perf_counter() - started)

    model, seen = getattr(translator.search, "model", None), seen_by(folder)
    info = translator.info
    settings = {
        "text": translator.codec.config.model_dump(),
        **info.model_dump(include={"model", "search"}),
        "training": {"direction": info.direction},
    }
    history = []
    if run := find_run(folder):
        manifest = read_manifest(run, RUN)
        stored = Config.of_run(manifest.get("config"), run / MANIFEST)
        settings |= stored.model_dump(include={"training"})
        settings |= {"data": manifest.get("data", {}), "init_from": manifest.get("init_from")}
        history = _read_history(run / "history.csv")
    system = System(
        name,
        dict(flatten(settings)),
        outputs,
        speed,
        model.count_params() if model else None,
        None if seen is None else count_seen(pairs, seen),
        history,
    )
    if sweep:
        sample = pairs[:: -(-len(pairs) // SWEEP_SENTENCES)]
        for option, values in [("beam_size", BEAM_SIZES), ("length_penalty", LENGTH_PENALTIES)]:
            system.sweeps[option] = [_try(translator, sample, to, option, v) for v in values]
    with suppress(InputError):  # an exported model, or one without attention
        system.attention = attention_of(translator, min(sources, key=lambda s: _drawn_size(s, to)))
    return system


def _try(
    translator: Translator, pairs: Sequence[Pair], to: Language, option: str, value: float
) -> Trial:
    sources = [pair.side(other(to)) for pair in pairs]
    translator.translate(sources[:1], to, **{option: value})  # a new beam size compiles again
    started = time.perf_counter()
    outputs = translator.translate(sources, to, **{option: value})
    seconds = time.perf_counter() - started
    bleu = make_bleu(to, translator.codec.config.lowercase)
    return Trial(value, bleu.corpus_score(outputs, [[p.side(to) for p in pairs]]).score, seconds)


def _drawn_size(source: str, to: Language) -> int:
    """Return how far a sentence is from the length that makes a readable map."""
    return abs(len(source) - (13 if to == "en" else 42))


def _read_history(path: Path) -> list[dict[str, float]]:
    if not path.is_file():
        return []
    columns = ("step", "minutes", "train_loss", "dev_loss", "dev_bleu")
    try:
        rows = csv.DictReader(Text(path.read_bytes(), path))
        return [{key: float(row[key]) for key in columns} for row in rows if any(row.values())]
    except (KeyError, ValueError, TypeError, csv.Error):
        raise InputError(f"{path} is not as training wrote it. Restore or delete it.") from None
