"""What a search returns, whether Keras or an exported model runs it."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from transformer_keras.config import SearchConfig


class Hypothesis(NamedTuple):
    tokens: list[int]  # without <s> and </s>
    score: float  # log-probability / length ** length_penalty, where </s> counts in both


class Search(Protocol):
    def __call__(
        self, sources: Sequence[Sequence[int]], limits: Sequence[int], config: SearchConfig
    ) -> list[list[Hypothesis]]:
        """Return each source's hypotheses, best first, of at most `limits` tokens."""
