"""Splits a corpus so that no dev or test sentence is also a training sentence."""

import random
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from language.errors import InputError
from language.normalize import fold
from language.pairs import Pair
from language.settings import CorpusConfig

MAX_HELD_OUT_SHARE = 0.05  # for each of dev and test


class Split(NamedTuple):
    train: list[Pair]
    dev: list[Pair]
    test: list[Pair]


def split(
    pairs: Sequence[Pair],
    config: CorpusConfig,
    dev: Sequence[Pair] = (),
    test: Sequence[Pair] = (),
) -> Split:
    """A `dev` or `test` that is given stays as it is. One that is not is drawn from `pairs`."""
    if dev or test:
        taken = {fold(text) for pair in (*dev, *test) for text in pair} - {""}
        pairs = [pair for pair in pairs if taken.isdisjoint(map(fold, pair))]
    most = max(1, int(MAX_HELD_OUT_SHARE * len(pairs)))
    room = {
        "dev": 0 if dev else min(config.dev_size, most),
        "test": 0 if test else min(config.test_size, most),
    }
    parts = {"train": [], "dev": list(dev), "test": list(test)}

    families = _families(pairs) if any(room.values()) else range(len(pairs))
    sizes = list(Counter(families).items())
    random.Random(config.seed).shuffle(sizes)
    destination = {}
    for family, size in sizes[1:]:  # the first always trains
        name = next((n for n in room if size <= room[n]), None)
        if name:
            destination[family] = name
            room[name] -= size
    # In a tiny corpus every family may be too large. Dev then takes the smallest.
    if room["dev"] and "dev" not in destination.values() and len(sizes) > 1:
        destination[min(sizes[1:], key=lambda item: item[1])[0]] = "dev"
    for pair, family in zip(pairs, families, strict=True):
        parts[destination.get(family, "train")].append(pair)

    if not parts["train"] or not parts["dev"]:
        raise InputError(
            f"Too few different pairs are left to train on ({len(pairs)}) after cleaning and "
            "after removing the dev and test sentences. Add more data."
        )
    return Split(**parts)


def _families(pairs: Sequence[Pair]) -> list[int]:
    """Number the pairs so that any two that share a sentence, even through others, match."""
    parents = list(range(len(pairs)))

    def root(index: int) -> int:
        while parents[index] != index:
            parents[index] = index = parents[parents[index]]
        return index

    first_seen: dict[int, int] = {}
    for index, pair in enumerate(pairs):
        for text in pair:
            # A hash takes less memory than the text. A collision would only join two families.
            parents[root(index)] = root(first_seen.setdefault(hash(fold(text)), index))
    return [root(index) for index in range(len(pairs))]
