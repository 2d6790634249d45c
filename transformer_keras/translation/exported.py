"""Runs an exported model with CTranslate2. Neither Keras nor TensorFlow is imported."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

import ctranslate2
import numpy as np

from language.codec import Codec
from language.errors import InputError
from language.folders import MANIFEST, read_file, read_manifest
from language.pairs import other
from language.vocabulary import PAD, SPECIAL_TOKENS, START
from transformer_keras.config import SOURCE_LANGUAGES, SearchConfig
from transformer_keras.translation.hypothesis import Hypothesis
from transformer_keras.translation.model_folder import EXPORTED_MODEL, ModelInfo
from transformer_keras.translation.padding import group_by_length

BATCH_TOKENS = 1200  # source tokens × beams; small batches stay in the processor's cache
MAX_WORKERS = 8


class ExportedSearch:
    def __init__(self, files: Mapping[str, bytes], codec: Codec, info: ModelInfo) -> None:
        source = SOURCE_LANGUAGES[info.direction][0]
        self.source_tokens = codec.vocabularies[source].tokens
        self.target_vocabulary = codec.vocabularies[other(source)]
        # From bytes, as CTranslate2 cannot open Chinese paths on Windows. One batch for each core
        # is faster than all cores on one batch.
        workers = min(os.cpu_count() or 1, MAX_WORKERS)
        self.engine = ctranslate2.Translator(
            "model", files=dict(files), inter_threads=workers, intra_threads=1
        )

    @classmethod
    def load(cls, folder: Path, codec: Codec, info: ModelInfo) -> Self:
        checksums = read_manifest(folder, EXPORTED_MODEL).get("engine_checksums", {})
        files = {
            name: read_file(folder / Path(name).name, sum_) for name, sum_ in checksums.items()
        }
        try:
            return cls(files | {MANIFEST: read_file(folder / MANIFEST)}, codec, info)
        except (RuntimeError, ValueError) as error:
            raise InputError(f"CTranslate2 cannot load {folder}: {error}") from None

    def __call__(
        self, sources: Sequence[Sequence[int]], limits: Sequence[int], config: SearchConfig
    ) -> list[list[Hypothesis]]:
        lengths = np.array([len(source) + 1 for source in sources])
        order = np.argsort(lengths, kind="stable")
        running: dict[int, ctranslate2.AsyncTranslationResult] = {}
        for group in group_by_length(order, lengths, BATCH_TOKENS // config.beam_size):
            results = self.engine.translate_batch(
                [[self.source_tokens[token] for token in sources[row]] for row in group],
                asynchronous=True,
                beam_size=config.beam_size,
                num_hypotheses=config.beam_size,
                length_penalty=config.length_penalty,
                max_input_length=0,  # by default it cuts long input off
                max_decoding_length=max(limits[row] for row in group),
                disable_unk=True,
                suppress_sequences=[[SPECIAL_TOKENS[PAD]], [SPECIAL_TOKENS[START]]],
                return_scores=True,
            )
            running.update(zip(group.tolist(), results, strict=True))
        encode = self.target_vocabulary.encode
        finished = (running[row].result() for row in range(len(sources)))
        return [list(map(Hypothesis, map(encode, f.hypotheses), f.scores)) for f in finished]
