"""Masks are boolean, and True means visible. They broadcast against scores [B, H, T, S]."""

from keras import ops

from language.vocabulary import PAD
from transformer_keras.models.seq2seq import Tensor


def padding_mask(tokens: Tensor) -> Tensor:
    """Return [B, 1, 1, S], True where a token is not padding."""
    return ops.not_equal(tokens, PAD)[:, None, None, :]


def causal_mask(length: int) -> Tensor:
    """Return [T, T], True where the key is not later than the query."""
    positions = ops.arange(length)
    return positions[None, :] <= positions[:, None]


def combined_mask(target: Tensor) -> Tensor:
    """Return [B, 1, T, T]: the decoder sees neither padding nor the future."""
    return ops.logical_and(padding_mask(target), causal_mask(ops.shape(target)[1]))
