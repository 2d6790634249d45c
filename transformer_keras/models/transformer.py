"""The encoder, the decoder and the whole Transformer."""

from typing import Any, NamedTuple

import keras
from keras import ops

from transformer_keras.config import ModelConfig
from transformer_keras.models.attention import KeysValues
from transformer_keras.models.block import Block, dropout, layer_norm
from transformer_keras.models.layers import (
    DecoderLayer,
    EncoderLayer,
    make_embeddings,
    make_output_layer,
)
from transformer_keras.models.masks import combined_mask, padding_mask
from transformer_keras.models.seq2seq import Tensor

Cache = dict[str, list[KeysValues]]  # "growing" or "fixed": each decoder layer's keys and values


class SourceMemory(NamedTuple):
    keys_values: list[KeysValues]  # the encoder's output, projected for each decoder layer
    visible: Tensor  # [B, 1, 1, S]


class Encoder(Block):
    def __init__(self, config: ModelConfig, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.dropout = dropout(config.dropout)
        self.blocks = [EncoderLayer(config) for _ in range(config.encoder_layers)]
        # Pre-norm layers leave their sum unnormalised.
        self.norm = layer_norm() if config.norm == "pre" else keras.layers.Identity()

    def call(self, x: Tensor, visible: Tensor, training: bool = False) -> Tensor:
        x = self.dropout(x, training=training)
        for block in self.blocks:
            x = block(x, visible, training=training)
        return self.norm(x)


class Decoder(Block):
    def __init__(self, config: ModelConfig, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.dropout = dropout(config.dropout)
        self.blocks = [DecoderLayer(config) for _ in range(config.decoder_layers)]
        self.norm = layer_norm() if config.norm == "pre" else keras.layers.Identity()

    def call(
        self,
        x: Tensor,
        memory: SourceMemory,
        visible: Tensor | None = None,
        caches: list[KeysValues] | None = None,
        training: bool = False,
    ) -> tuple[Tensor, list[KeysValues], list[Tensor]]:
        """Return the output [B, T, D], and each layer's cache and cross-attention."""
        x = self.dropout(x, training=training)
        new_caches, maps = [], []
        for index, block in enumerate(self.blocks):
            x, cache, weights = block(
                x,
                memory.keys_values[index],
                memory.visible,
                target_visible=visible,
                cache=caches[index] if caches else None,
                training=training,
            )
            new_caches.append(cache)
            maps.append(weights)
        return self.norm(x), new_caches, maps


class Transformer(keras.Model, Block):
    """Implements `Seq2Seq`. With `shared_vocabulary`, an id means the same on both sides."""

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
        self.encoder = Encoder(config)
        self.decoder = Decoder(config)
        self.to_logits = make_output_layer(config, self.target_embedding)

    def call(self, inputs: tuple[Tensor, Tensor], training: bool = False) -> Tensor:
        source, target = inputs
        memory = self.encode(source, training)
        x = self.target_embedding(target)
        x, _, _ = self.decoder(x, memory, combined_mask(target), training=training)
        return ops.cast(self.to_logits(x), "float32")

    def attention_maps(self, source: Tensor, target: Tensor) -> list[Tensor]:
        x = self.target_embedding(target)
        return self.decoder(x, self.encode(source), combined_mask(target))[2]

    def encode(self, source: Tensor, training: bool = False) -> SourceMemory:
        visible = padding_mask(source)
        x = self.encoder(self.source_embedding(source), visible, training=training)
        projected = [block.cross_attention.keys_values(x) for block in self.decoder.blocks]
        return SourceMemory(projected, visible)

    def initial_state(self, memory: SourceMemory, max_length: int | None = None) -> Cache:
        like = memory.keys_values[0][0]
        blank = ops.zeros((ops.shape(like)[0], self.config.heads, max_length or 0, like.shape[-1]))
        layers = [(ops.cast(blank, like.dtype),) * 2] * self.config.decoder_layers
        return {"fixed" if max_length else "growing": layers}

    def step(
        self, token: Tensor, position: Tensor, memory: SourceMemory, state: Cache
    ) -> tuple[Tensor, Cache]:
        x = self.target_embedding(token[:, None], start=position)
        if "growing" in state:  # it holds the past and nothing else, so no mask is needed
            x, caches, _ = self.decoder(x, memory, caches=state["growing"])
            state = {"growing": caches}
        else:  # it fills from the right: hide the blanks, and drop one for the new token
            size = ops.shape(state["fixed"][0][0])[2]
            visible = ops.arange(size + 1) >= size - position
            x, caches, _ = self.decoder(x, memory, visible, state["fixed"])
            state = {"fixed": [(keys[:, :, 1:], values[:, :, 1:]) for keys, values in caches]}
        return ops.cast(self.to_logits(x[:, 0]), "float32"), state
