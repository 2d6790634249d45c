"""Chinese-English Transformer translation on Keras 3."""

from language.errors import InputError
from transformer_keras.config import load_config
from transformer_keras.translation.translator import Translation, Translator

__all__ = ["InputError", "Translation", "Translator", "load_config"]
