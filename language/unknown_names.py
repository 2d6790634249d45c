"""English names that a model has never seen. It would garble them, so they are copied instead."""

import re
from collections.abc import Iterable, Iterator, Set

from language.amounts import Span
from language.scripts import LATIN

_WORD = re.compile(f"[{LATIN}]+")
# O'Neill and Élise, but not Sgt., which as a placeholder would seem to end a sentence.
_CAPITALISED = re.compile(
    rf"(?<![{LATIN}0-9])(?![A-Z][a-z]{{1,3}}\. )(?:[A-Z]')?(?P<word>[A-ZÀ-ÖØ-Þ][{LATIN}]+)"
)
_ENDINGS = ("", "s", "es", "ed", "ing", "ly")  # a model that knows the stem can guess these
_SYLLABLE = r"(?:[zcs]h|[bpmfdtnlgkhjqxrzcsyw])?[iuy]?(?:a[io]|ei|ou|[aeoi]ng?|un|er|[aeiou])"
_PINYIN_NAME = re.compile(
    rf"\b(?=[A-Z][a-z]+ (?P<given>[A-Z]))(?=(?i:{_SYLLABLE} (?:{_SYLLABLE}){{1,2}})\b)"
)


def words_of(sentences: Iterable[str]) -> frozenset[str]:
    return frozenset(word for sentence in sentences for word in _WORD.findall(sentence.lower()))


def find_unknown_names(text: str, known: Set[str]) -> Iterator[Span]:
    """Yield each run of capitalised words that are not among the lower-case words `known`."""
    # Any Chinese name can be written, as training makes up thousands of them (see names.py).
    given_names = {match.start("given") for match in _PINYIN_NAME.finditer(text)}
    runs: list[tuple[int, int]] = []
    for match in _CAPITALISED.finditer(text):
        word, (start, end) = match["word"].lower(), match.span()
        if start in given_names or any(word.removesuffix(ending) in known for ending in _ENDINGS):
            continue
        if runs and text[runs[-1][1] : start] in (" ", "-"):
            start, _ = runs.pop()
        runs.append((start, end))
    return (Span(start, end, text[start:end], False) for start, end in runs)
