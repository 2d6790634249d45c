"""Turns sentences of different lengths into rectangular arrays."""

from collections.abc import Sequence

import numpy as np

from language.vocabulary import PAD


def pad(rows: Sequence[Sequence[int]], length: int | None = None) -> np.ndarray:
    padded = np.full((len(rows), length or max(map(len, rows))), PAD, "int32")
    for index, row in enumerate(rows):
        padded[index, : len(row)] = row
    return padded


def round_up(sizes: np.ndarray | int) -> np.ndarray:
    """Round up to 8, 16, 32 and so on, so that XLA sees few shapes."""
    return np.asarray(2 ** np.ceil(np.log2(np.maximum(sizes, 8))), int)


def group_by_length(order: np.ndarray, lengths: np.ndarray, max_tokens: int) -> list[np.ndarray]:
    """Cut `order`, sorted from short to long, into groups of `max_tokens` with their padding."""
    groups, start = [], 0
    for position, length in enumerate(lengths[order].tolist()):
        if position > start and (position - start + 1) * length > max_tokens:
            groups.append(order[start:position])
            start = position
    return [*groups, order[start:]] if len(order) else []
