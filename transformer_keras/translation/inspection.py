"""Looks inside one translation: its tokens, and where each output token looked."""

from typing import NamedTuple

import numpy as np

from language.errors import InputError
from language.normalize import tidy
from language.pairs import other
from language.scripts import language_of
from language.verbatim import SLOT
from language.vocabulary import END, START
from transformer_keras.translation.translator import Translator


class Attention(NamedTuple):
    source: list[str]
    target: list[str]
    layers: list[np.ndarray]  # [H, T, S] for each layer


def attention_of(translator: Translator, text: str, **search: float) -> Attention:
    """Translate the first sentence of `text`, and return the decoder's attention over it."""
    model = getattr(translator.search, "model", None)
    if model is None:
        raise InputError("An exported model keeps no attention maps. Use the Keras model.")
    from keras import ops

    codec, info, language = translator.codec, translator.info, language_of(tidy(text))
    if language is None or other(language) not in translator.targets:
        raise InputError("The text is not in a language that this model reads.")
    config = translator.search_config(**search)
    pieces = translator.pieces_of(text, language, config)
    piece = next((piece for piece in pieces if piece.ids), None)
    if piece is None:
        raise InputError("The text holds nothing that the model had to translate.")
    best = translator.search([piece.ids], [info.output_limit(len(piece.ids))], config)[0][0]
    source, target = [*piece.ids, END], [START, *best.tokens]
    maps = model.attention_maps(np.array([source], "int32"), np.array([target], "int32"))
    if not maps:
        raise InputError("This model has no attention.")

    def spell(ids: list[int], tokens: list[str]) -> list[str]:
        return [SLOT.sub(lambda slot: piece.copies.get(slot[0], slot[0]), tokens[i]) for i in ids]

    return Attention(
        spell(source, codec.vocabularies[language].tokens),
        spell([*best.tokens, END], codec.vocabularies[other(language)].tokens),
        [ops.convert_to_numpy(layer)[0] for layer in maps],
    )
