"""Attention, as in section 3.2 of "Attention Is All You Need" (Vaswani et al., 2017)."""

from typing import Any

from keras import ops

from transformer_keras.models.block import Block, linear
from transformer_keras.models.seq2seq import Tensor

KeysValues = tuple[Tensor, Tensor]  # each [B, H, S, D/H]


def masked_softmax(scores: Tensor, visible: Tensor | None = None) -> Tensor:
    """Return weights that sum to 1 over the last axis, and are 0 where nothing is visible."""
    scores = ops.cast(scores, "float32")  # softmax needs the precision
    if scores.shape[-1] == 1:  # as at a search's first step, where Keras's softmax would warn
        return ops.ones_like(scores)
    return ops.softmax(scores if visible is None else ops.where(visible, scores, -1e9))


def scaled_dot_product_attention(
    query: Tensor, key: Tensor, value: Tensor, visible: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    """Return softmax(QKᵀ/√d)V [..., T, d] and the weights [..., T, S]."""
    scores = ops.cast(ops.matmul(query, ops.swapaxes(key, -1, -2)), "float32")
    weights = masked_softmax(scores * query.shape[-1] ** -0.5, visible)
    return ops.matmul(ops.cast(weights, value.dtype), value), weights


class MultiHeadAttention(Block):
    def __init__(self, width: int, heads: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.width = width
        self.heads = heads
        self.to_query = linear(width)
        self.to_key = linear(width)
        self.to_value = linear(width)
        self.to_output = linear(width)

    def keys_values(self, x: Tensor) -> KeysValues:
        """Project what is attended to. This is apart from `call` so that a search can keep it."""
        return self.split_heads(self.to_key(x)), self.split_heads(self.to_value(x))

    def call(
        self, x: Tensor, keys_values: KeysValues, visible: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Return the output [B, T, D] and the weights [B, H, T, S]."""
        query = self.split_heads(self.to_query(x))
        attended, weights = scaled_dot_product_attention(query, *keys_values, visible)
        return self.to_output(self.merge_heads(attended)), weights

    def split_heads(self, x: Tensor) -> Tensor:
        """[B, T, D] to [B, H, T, D/H]."""
        x = ops.reshape(x, (ops.shape(x)[0], -1, self.heads, self.width // self.heads))
        return ops.transpose(x, (0, 2, 1, 3))

    def merge_heads(self, x: Tensor) -> Tensor:
        """[B, H, T, D/H] to [B, T, D]."""
        return ops.reshape(ops.transpose(x, (0, 2, 1, 3)), (ops.shape(x)[0], -1, self.width))
