"""Batches of similar length, in an order that depends only on the seed and the epoch."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from language.vocabulary import END, PAD, START, UNKNOWN
from transformer_keras.translation.padding import group_by_length, pad, round_up

MIN_BATCHES = 50  # a small corpus gets smaller batches, or an epoch would be a handful of steps
MIN_BATCH_TOKENS = 256


class Example(NamedTuple):
    source: Sequence[int]
    target: Sequence[int]


class Batch(NamedTuple):
    source: np.ndarray  # [B, S]  我 饿 了 </s>
    shifted_target: np.ndarray  # [B, T]  <s> I am hungry
    labels: np.ndarray  # [B, T]  I am hungry </s>


def make_batch(examples: Sequence[Example], length: int | None = None, rows: int = 0) -> Batch:
    """Pad to the longest example, or to `length`, and add empty rows to reach `rows`."""
    empty: list[list[int]] = [[]] * (rows - len(examples))
    return Batch(
        pad([[*example.source, END] for example in examples] + empty, length),
        pad([[START, *example.target] for example in examples] + empty, length),
        pad([[*example.target, END] for example in examples] + empty, length),
    )


def drop_words(batch: Batch, rate: float, rng: np.random.Generator) -> Batch:
    """Hide that share of the decoder's inputs, so that it leans on the source and not on habit."""

    def hidden(tokens: np.ndarray, share: float) -> np.ndarray:
        is_word = ~np.isin(tokens, (PAD, START, END))
        return np.where(is_word & (rng.random(tokens.shape) < share), UNKNOWN, tokens)

    # The source loses half as many: what is hidden there can only be guessed.
    return Batch(hidden(batch.source, rate / 2), hidden(batch.shifted_target, rate), batch.labels)


class Batches:
    """`batches[n]` is the same in every process, so resuming needs only the step number.

    With `fixed_shapes` there is one shape for each power of two in length, as XLA needs.
    """

    def __init__(
        self, examples: Sequence[Example], batch_tokens: int, seed: int, fixed_shapes: bool = False
    ) -> None:
        self.examples = examples
        self.seed = seed
        self.fixed_shapes = fixed_shapes
        source, target = np.array([(len(e.source) + 1, len(e.target) + 1) for e in examples]).T
        self._skew = source - target
        self._lengths = np.maximum(source, target)
        if fixed_shapes:
            self._lengths = round_up(self._lengths)
        small_corpus_tokens = int(self._lengths.sum()) // MIN_BATCHES
        self.batch_tokens = min(batch_tokens, max(small_corpus_tokens, MIN_BATCH_TOKENS))
        self._epoch = 0
        self._groups = self._plan(0)

    def __len__(self) -> int:
        """The batches in an epoch. Every epoch sorts the same lengths, so has the same number."""
        return len(self._groups)

    def __getitem__(self, number: int) -> Batch:
        epoch, index = divmod(number, len(self))
        if epoch != self._epoch:
            self._epoch, self._groups = epoch, self._plan(epoch)
        group = self._groups[index]
        examples = [self.examples[i] for i in group]
        if not self.fixed_shapes:
            return make_batch(examples)
        length = int(self._lengths[group].max())
        return make_batch(examples, length, rows=self.batch_tokens // length)

    def _plan(self, epoch: int) -> list[np.ndarray]:
        rng = np.random.default_rng([self.seed, epoch])
        # By the longer side, then by the difference, so that both sides need little padding.
        order = np.lexsort((rng.random(len(self.examples)), self._skew, self._lengths))
        groups = group_by_length(order, self._lengths, self.batch_tokens)
        return [groups[index] for index in rng.permutation(len(groups))]
