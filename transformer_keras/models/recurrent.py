"""The baseline that came before the Transformer: a GRU or LSTM encoder and decoder.

Attribute names are the keys in `.weights.h5` files: renaming one breaks saved models.
"""

from typing import Any, NamedTuple

import keras
from keras import ops

from transformer_keras.config import ModelConfig
from transformer_keras.models.attention import masked_softmax
from transformer_keras.models.block import Block, dropout, layer_norm, linear
from transformer_keras.models.layers import make_embeddings, make_output_layer
from transformer_keras.models.masks import padding_mask
from transformer_keras.models.seq2seq import Tensor


class RecurrentMemory(NamedTuple):
    values: Tensor  # [B, S, D], the encoder's outputs
    keys: Tensor  # [B, S, D], those outputs as attention compares them
    visible: Tensor  # [B, 1, S]
    summary: Tensor  # [B, D], from the encoder's last states


class RecurrentState(NamedTuple):
    hidden: list[list[Tensor]]  # for each layer, [h] of a GRU or [h, c] of an LSTM, each [B, D]
    context: Tensor  # [B, D], what was last read from the source


class RecurrentAttention(Block):
    """Bahdanau's score is v·tanh(Wq + Uh). Luong's is q·Uh, scaled here as in the Transformer."""

    def __init__(self, config: ModelConfig, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.is_additive = config.attention == "bahdanau"
        self.to_key = linear(config.width)
        if self.is_additive:
            self.to_query = linear(config.width)
            self.to_score = linear(1)

    def call(self, query: Tensor, memory: RecurrentMemory) -> tuple[Tensor, Tensor]:
        """Return the context [B·K, D] and the weights [B, K, S] for `query` [B·K, D]."""
        width = query.shape[-1]
        query = ops.reshape(query, (ops.shape(memory.keys)[0], -1, width))  # beams share a source
        if self.is_additive:
            sums = self.to_query(query)[:, :, None] + memory.keys[:, None]  # [B, K, S, D]
            scores = ops.squeeze(self.to_score(ops.tanh(sums)), -1)
        else:
            scores = ops.matmul(query, ops.swapaxes(memory.keys, 1, 2)) * width**-0.5
        weights = masked_softmax(scores, memory.visible)
        context = ops.matmul(ops.cast(weights, query.dtype), memory.values)
        return ops.reshape(context, (-1, width)), weights


def encoder_layer(config: ModelConfig) -> keras.Layer:
    kind = keras.layers.GRU if config.architecture == "gru" else keras.layers.LSTM
    # Not cuDNN, which refuses a row that is all padding, as batches of a fixed shape have.
    layer = kind(config.width, return_sequences=True, return_state=True, use_cudnn=False)
    if config.bidirectional:
        layer = keras.layers.Bidirectional(layer)
        layer.forward_layer.supports_masking = layer.backward_layer.supports_masking = True
    layer.supports_masking = True  # they do use a mask, but Keras 3.16 warns that they do not
    return layer


class RecurrentEncoder(Block):
    def __init__(self, config: ModelConfig, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.blocks = [encoder_layer(config) for _ in range(config.encoder_layers)]
        self.dropout = dropout(config.dropout)
        self.to_output = linear(config.width)
        self.norm = layer_norm()
        self.to_summary = linear(config.width, activation="tanh")

    def call(self, x: Tensor, real: Tensor, training: bool = False) -> tuple[Tensor, Tensor]:
        """Return an output for each position [B, S, D], and one for the whole sentence [B, D]."""
        for block in self.blocks:
            x, *last_states = block(self.dropout(x, training=training), mask=real)
        x = self.norm(self.to_output(self.dropout(x, training=training)))
        return x, self.to_summary(ops.concatenate(last_states, axis=-1))


class RecurrentDecoder(Block):
    def __init__(self, config: ModelConfig, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.style = config.attention
        kind = keras.layers.GRUCell if config.architecture == "gru" else keras.layers.LSTMCell
        self.cells = [kind(config.width) for _ in range(config.decoder_layers)]
        self.attention = None if self.style == "none" else RecurrentAttention(config)
        self.dropout = dropout(config.dropout)
        self.to_output = linear(config.width, activation="tanh")
        self.norm = layer_norm()

    def advance(
        self, x: Tensor, memory: RecurrentMemory, state: RecurrentState
    ) -> tuple[RecurrentState, Tensor]:
        """Read one token [B·K, D]. Without attention, the context stays the encoder's summary."""
        context, weights = state.context, ops.cast(memory.visible, "float32")
        if self.attention and self.style == "bahdanau":  # look at the source, then step
            context, weights = self.attention(state.hidden[-1][0], memory)
        x, hidden = ops.concatenate([x, context], axis=-1), []
        for cell, previous in zip(self.cells, state.hidden, strict=True):
            x, new = cell(x, previous)
            hidden.append(list(new))
        if self.attention and self.style == "luong":  # step, then look
            context, weights = self.attention(x, memory)
        return RecurrentState(hidden, context), weights

    def read_out(self, token: Tensor, state: RecurrentState) -> Tensor:
        """Return [rows, D] for the output layer. Several positions' rows may come at once."""
        x = ops.concatenate([token, state.hidden[-1][0], state.context], axis=-1)
        return self.norm(self.to_output(ops.reshape(x, (-1, x.shape[-1]))))

    def call(
        self, x: Tensor, memory: RecurrentMemory, state: RecurrentState, training: bool = False
    ) -> tuple[Tensor, Tensor]:
        """Read a whole target, one token after another. Return [B, T, D] and [B, 1, T, S]."""

        def one_token(carried: tuple[RecurrentState, Tensor], token: Tensor) -> tuple[Any, Any]:
            result = self.advance(token, memory, carried[0])
            return result, result  # on TensorFlow, what is collected must be what is carried

        x = ops.swapaxes(self.dropout(x, training=training), 0, 1)  # scan walks along axis 0
        start = state, ops.cast(memory.visible, "float32")
        _, (states, weights) = ops.scan(one_token, start, x)
        output = ops.swapaxes(ops.reshape(self.read_out(x, states), ops.shape(x)), 0, 1)
        return self.dropout(output, training=training), ops.transpose(weights, (1, 2, 0, 3))


class Recurrent(keras.Model, Block):
    """Implements `Seq2Seq`. It reads in order, so it needs no positional encoding."""

    def __init__(
        self,
        config: ModelConfig,
        source_size: int,
        target_size: int,
        shared_vocabulary: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.config = config
        self.target_embedding, self.source_embedding = make_embeddings(
            config, source_size, target_size, shared_vocabulary
        )
        self.encoder = RecurrentEncoder(config)
        self.decoder = RecurrentDecoder(config)
        self.to_logits = make_output_layer(config, self.target_embedding)

    def build(self, input_shape: Any = None) -> None:
        """Take one step, as JAX cannot create weights inside the decoder's loop."""
        memory = self.encode(ops.ones((1, 1), "int32"))
        self.step(ops.ones((1,), "int32"), 0, memory, self.initial_state(memory))

    def call(self, inputs: tuple[Tensor, Tensor], training: bool = False) -> Tensor:
        x, _ = self._decode(*inputs, training)
        return ops.cast(self.to_logits(x), "float32")

    def attention_maps(self, source: Tensor, target: Tensor) -> list[Tensor]:
        return [self._decode(source, target)[1]] if self.decoder.attention else []

    def encode(self, source: Tensor, training: bool = False) -> RecurrentMemory:
        visible = padding_mask(source)[:, 0]
        x, summary = self.encoder(self.source_embedding(source), visible[:, 0], training=training)
        keys = self.decoder.attention.to_key(x) if self.decoder.attention else x
        return RecurrentMemory(x, keys, visible, summary)

    def initial_state(
        self, memory: RecurrentMemory, max_length: int | None = None
    ) -> RecurrentState:
        layer = [memory.summary] * (1 if self.config.architecture == "gru" else 2)
        return RecurrentState([layer] * self.config.decoder_layers, memory.summary)

    def step(
        self, token: Tensor, position: Tensor, memory: RecurrentMemory, state: RecurrentState
    ) -> tuple[Tensor, RecurrentState]:
        x = self.target_embedding(token[:, None])[:, 0]
        state, _ = self.decoder.advance(x, memory, state)
        return ops.cast(self.to_logits(self.decoder.read_out(x, state)), "float32"), state

    def _decode(
        self, source: Tensor, target: Tensor, training: bool = False
    ) -> tuple[Tensor, Tensor]:
        memory = self.encode(source, training)
        x = self.target_embedding(target)
        return self.decoder(x, memory, self.initial_state(memory), training=training)
