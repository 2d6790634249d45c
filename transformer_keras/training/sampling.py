"""Scheduled sampling (Bengio et al., 2015): the decoder sometimes reads its own guesses.

In translation a model must go on from its own mistakes, which teacher forcing never shows it.
"""

import numpy as np
from keras import ops

from language.vocabulary import PAD, SPECIAL_TOKENS
from transformer_keras.backend import compiled
from transformer_keras.models.seq2seq import Memory, Seq2Seq, State, Tensor
from transformer_keras.training.batching import Batch


class OwnGuesses:
    """No gradient flows through a guess, so they can all be made before the training step."""

    def __init__(self, model: Seq2Seq, fixed_shapes: bool) -> None:
        self.model = model
        self.fixed_shapes = fixed_shapes
        self._start = compiled(self._encode, model)
        self._guess = compiled(self._step, model)

    def mix_into(self, batch: Batch, teacher_forcing: float, rng: np.random.Generator) -> Batch:
        """Keep each input with the probability `teacher_forcing`. The labels stay as they are."""
        target = batch.shifted_target.copy()
        replaced = (rng.random(target.shape) >= teacher_forcing) & (target != PAD)
        max_length = target.shape[1] if self.fixed_shapes else None
        memory, state = self._start(batch.source, max_length=max_length)
        for position in range(target.shape[1] - 1):
            guess, state = self._guess(target[:, position], np.int32(position), memory, state)
            rows = replaced[:, position + 1]
            target[rows, position + 1] = ops.convert_to_numpy(guess)[rows]
        return batch._replace(shifted_target=target)

    def _encode(self, source: Tensor, max_length: int | None) -> tuple[Memory, State]:
        memory = self.model.encode(source)
        return memory, self.model.initial_state(memory, max_length)

    def _step(
        self, token: Tensor, position: Tensor, memory: Memory, state: State
    ) -> tuple[Tensor, State]:
        logits, state = self.model.step(token, position, memory, state)
        first_word = len(SPECIAL_TOKENS)  # a decoder never reads <pad> or </s> in translation
        return ops.argmax(logits[:, first_word:], axis=-1) + first_word, state
