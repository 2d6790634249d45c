"""The Transformer's building blocks.

Attribute names are the keys in `.weights.h5` files: renaming one breaks saved models.
"""

from collections.abc import Callable
from typing import Any

import keras
from keras import ops

from transformer_keras.config import ModelConfig
from transformer_keras.models.attention import KeysValues, MultiHeadAttention
from transformer_keras.models.block import Block, dropout, layer_norm, linear
from transformer_keras.models.seq2seq import Tensor


def positional_encoding(positions: Tensor, width: int) -> Tensor:
    """Return [T, D]: sines in the even columns, cosines in the odd ones."""
    rates = ops.power(10_000.0, -ops.arange(0, width, 2, dtype="float32") / width)
    angles = ops.cast(positions, "float32")[:, None] * rates  # [T, D/2]
    return ops.reshape(ops.stack([ops.sin(angles), ops.cos(angles)], axis=-1), (-1, width))


class TokenEmbedding(keras.Layer):
    def __init__(
        self, vocabulary_size: int, width: int, positions: bool = True, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.width = width
        self.adds_positions = positions
        # Muon leaves a weight to Adam if its name holds "embedding", as it should for a table.
        self.table = self.add_weight(
            name="embedding",
            shape=(vocabulary_size, width),
            initializer=keras.initializers.RandomNormal(stddev=0.5 * width**-0.5),
        )

    def call(self, tokens: Tensor, start: Tensor | int = 0) -> Tensor:
        """Return [B, T, D]: what each token is, plus where it stands."""
        vectors = ops.take(self.table, tokens, axis=0) * self.width**0.5
        if not self.adds_positions:
            return vectors
        positions = positional_encoding(ops.arange(ops.shape(tokens)[1]) + start, self.width)
        return vectors + ops.cast(positions, vectors.dtype)

    def logits(self, x: Tensor) -> Tensor:
        """Use the table the other way round, as the output layer: [B, T, D] to [B, T, V]."""
        return ops.matmul(x, ops.transpose(ops.cast(self.table, x.dtype)))


def make_embeddings(
    config: ModelConfig, source_size: int, target_size: int, shared_vocabulary: bool
) -> tuple[TokenEmbedding, TokenEmbedding]:
    """Return the target's and the source's. With one vocabulary, tying makes them one table."""
    positions = config.architecture == "transformer" and config.positional_encoding
    target = TokenEmbedding(target_size, config.width, positions)
    if shared_vocabulary and config.tie_embeddings:
        return target, target
    return target, TokenEmbedding(source_size, config.width, positions)


def make_output_layer(config: ModelConfig, target: TokenEmbedding) -> Callable[[Tensor], Tensor]:
    if config.tie_embeddings:
        return target.logits
    return linear(target.table.shape[0], name="output_embedding")


class FeedForward(Block):
    def __init__(self, width: int, hidden_width: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.expand = linear(hidden_width, activation="relu")
        self.contract = linear(width)

    def call(self, x: Tensor) -> Tensor:
        return self.contract(self.expand(x))


class Residual(Block):
    """The connection around a sublayer f. Pre-norm is x + f(norm(x)); post-norm, norm(x + f(x))."""

    def __init__(self, config: ModelConfig, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.pre_norm = config.norm == "pre"
        self.norm = layer_norm()
        self.dropout = dropout(config.dropout)

    def sublayer_input(self, x: Tensor) -> Tensor:
        return self.norm(x) if self.pre_norm else x

    def call(self, x: Tensor, sublayer_output: Tensor, training: bool = False) -> Tensor:
        x = x + self.dropout(sublayer_output, training=training)
        return x if self.pre_norm else self.norm(x)


class EncoderLayer(Block):
    def __init__(self, config: ModelConfig, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.self_attention = MultiHeadAttention(config.width, config.heads)
        self.self_residual = Residual(config)
        self.feed_forward = FeedForward(config.width, config.feed_forward_width)
        self.feed_forward_residual = Residual(config)

    def call(self, x: Tensor, visible: Tensor, training: bool = False) -> Tensor:
        y = self.self_residual.sublayer_input(x)
        y, _ = self.self_attention(y, self.self_attention.keys_values(y), visible)
        x = self.self_residual(x, y, training=training)

        y = self.feed_forward(self.feed_forward_residual.sublayer_input(x))
        return self.feed_forward_residual(x, y, training=training)


class DecoderLayer(Block):
    def __init__(self, config: ModelConfig, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.self_attention = MultiHeadAttention(config.width, config.heads)
        self.self_residual = Residual(config)
        self.cross_attention = MultiHeadAttention(config.width, config.heads)
        self.cross_residual = Residual(config)
        self.feed_forward = FeedForward(config.width, config.feed_forward_width)
        self.feed_forward_residual = Residual(config)

    def call(
        self,
        x: Tensor,
        source: KeysValues,
        source_visible: Tensor,
        target_visible: Tensor | None = None,
        cache: KeysValues | None = None,
        training: bool = False,
    ) -> tuple[Tensor, KeysValues, Tensor]:
        """Return the output, the target's keys and values so far, and the cross-attention."""
        y = self.self_residual.sublayer_input(x)
        keys, values = self.self_attention.keys_values(y)
        if cache is not None:
            keys = ops.concatenate([cache[0], keys], axis=2)
            values = ops.concatenate([cache[1], values], axis=2)
        y, _ = self.self_attention(y, (keys, values), target_visible)
        x = self.self_residual(x, y, training=training)

        # In a search x is [B·K, 1, D]. As [B, K, D], a sentence's beams share its source.
        y = self.cross_residual.sublayer_input(x)
        y = ops.reshape(y, (ops.shape(source_visible)[0], -1, x.shape[-1]))
        y, weights = self.cross_attention(y, source, source_visible)
        x = self.cross_residual(x, ops.reshape(y, ops.shape(x)), training=training)

        y = self.feed_forward(self.feed_forward_residual.sublayer_input(x))
        return self.feed_forward_residual(x, y, training=training), (keys, values), weights
