"""A prepared corpus as token ids."""

import logging
import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from language.codec import Codec
from language.copying import masked_examples
from language.corpus.cleaning import normalize_pair
from language.corpus.prepared import load_pairs
from language.errors import InputError
from language.names import with_chinese_names
from language.pairs import Language, Pair, other
from transformer_keras.config import SOURCE_LANGUAGES, Config
from transformer_keras.training.batching import Example
from transformer_keras.translation.model_folder import ModelInfo

logger = logging.getLogger(__name__)

UNPUNCTUATED_SHARE = 0.1  # people often leave the last mark out, and clauses have none
_LAST_MARK = re.compile("(?<=[^.?!。？！])[.?!。？！]$")


@dataclass(frozen=True)
class TrainingData:
    train: list[Example]
    dev: list[Example]
    dev_pairs: list[Pair]  # as text, for BLEU
    info: ModelInfo

    @classmethod
    def load(cls, folder: Path, codec: Codec, config: Config, known_length: int = 0) -> Self:
        """`known_length` is the `max_source_tokens` of a model that is being fine-tuned."""
        training = config.training
        pairs = [normalize_pair(pair) for pair in load_pairs(folder, "train")]
        pairs = list(with_chinese_names(pairs, training.name_share, training.seed))
        dev_pairs = load_pairs(folder, "dev")
        if len(dev_pairs) > training.dev_sentences:
            dev_pairs = random.Random(0).sample(dev_pairs, training.dev_sentences)
        dev_normalized = [normalize_pair(pair) for pair in dev_pairs]

        train, dev, ratios = [], [], []
        for language in SOURCE_LANGUAGES[training.direction]:
            rng = random.Random(training.seed)
            texts = [
                (
                    _LAST_MARK.sub("", source) if rng.random() < UNPUNCTUATED_SHARE else source,
                    target,
                )
                for source, target in masked_examples(
                    pairs, language, training.placeholder_share, training.seed
                )
            ]
            examples = _encode(texts, language, codec, training.max_tokens)
            ratios.append(
                sum(len(e.target) for e in examples) / sum(len(e.source) for e in examples)
            )
            train += examples
            dev_texts = list(masked_examples(dev_normalized, language, 0, 0))
            dev += _encode(dev_texts, language, codec, training.max_tokens)

        usual_length = np.quantile([len(example.source) for example in train], 0.995)
        info = ModelInfo(
            model=config.model,
            direction=training.direction,
            search=config.search,
            max_source_tokens=int(np.clip(usual_length, max(known_length, 16), 400)),
            length_ratio=round(max(ratios), 2),
        )
        return cls(train, dev, dev_pairs, info)


def _encode(
    texts: Sequence[tuple[str, str]], language: Language, codec: Codec, max_tokens: int
) -> list[Example]:
    examples = [
        Example(codec.encode(s, language), codec.encode(t, other(language))) for s, t in texts
    ]
    kept = [e for e in examples if e.source and e.target and max(map(len, e)) <= max_tokens]
    if not kept:
        raise InputError(f"No pair is within training.max_tokens ({max_tokens}).")
    if len(kept) < len(examples):
        logger.warning(
            f"Left out {len(examples) - len(kept):,} pairs that are empty or longer than "
            f"training.max_tokens ({max_tokens})."
        )
    return kept
