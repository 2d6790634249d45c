"""Makes a model that fits a codec's dictionaries, with its weights in place."""

import keras
import numpy as np

from language.codec import Codec
from language.pairs import other
from transformer_keras.config import SOURCE_LANGUAGES, Direction, ModelConfig
from transformer_keras.models.recurrent import Recurrent
from transformer_keras.models.transformer import Transformer


def build_model(
    config: ModelConfig, codec: Codec, direction: Direction, precision: str = "float32"
) -> keras.Model:
    source = SOURCE_LANGUAGES[direction][0]
    sizes = len(codec.vocabularies[source]), len(codec.vocabularies[other(source)])
    # Layers take their precision from a global setting. Leave it as it was found.
    previous = keras.config.dtype_policy()
    keras.config.set_dtype_policy(precision)
    try:
        network = Transformer if config.architecture == "transformer" else Recurrent
        model = network(config, *sizes, shared_vocabulary=codec.is_shared)
    finally:
        keras.config.set_dtype_policy(previous)
    tokens = np.ones((1, 2), "int32")
    model((tokens, tokens))  # Keras creates weights at the first call
    return model
