"""Cuts a paragraph into sentences, and a sentence that is too long into clauses."""

import re
from collections.abc import Callable, Iterator

import sentencex

from language.pairs import Language

_INNER_END = re.compile(r"[.?!。？！].")
# Where to cut, from best to worst.
_CLAUSE_MARKS = [
    re.compile(p) for p in (r"[。？！]+[”’）]*|[.?!][\"')]* ", "[；：]|[;:] ", "，|, ")
]
_LAST_RESORTS = [re.compile(p) for p in ("、|——| (?=and |but |which |that )", " ", "(?s:.)")]


def split_sentences(text: str, language: Language) -> list[str]:
    if not _INNER_END.search(text):
        return [text]
    return [sentence.strip() for sentence in sentencex.segment(language, text) if sentence.strip()]


def split_clauses(text: str, overload: Callable[[str], float]) -> Iterator[str]:
    """Halve `text` until each part fits. `overload` is a text's size as a share of the limit.

    A cut between clauses does little harm, so it is made as soon as the text is over the limit.
    Any other cut waits until it is twice that.
    """
    load = overload(text)
    patterns = [] if load <= 1 else _CLAUSE_MARKS if load <= 2 else _CLAUSE_MARKS + _LAST_RESORTS
    for pattern in patterns:
        cuts = [
            m.end() for m in pattern.finditer(text) if len(text) / 8 <= m.end() < len(text) * 7 / 8
        ]
        if cuts:
            cut = min(cuts, key=lambda cut: abs(cut - len(text) / 2))
            for half in filter(None, (text[:cut].strip(), text[cut:].strip())):
                yield from split_clauses(half, overload)
            return
    yield text
