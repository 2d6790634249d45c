"""The user's own term pairs, which a translation must use."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Self

from language.amounts import Span
from language.corpus.readers import read_pairs
from language.errors import InputError
from language.normalize import normalize
from language.pairs import LANGUAGES, Language, other

# A match may not end inside a Latin word or a number, though English may add a plural.
_EDGE = re.compile(r"(?<![A-Za-z0-9])|(?![A-Za-z0-9])")
_PLURAL = re.compile(r"e?s\b")


class Glossary:
    def __init__(self, terms: Iterable[tuple[str, str]] = ()) -> None:
        """Take (Chinese, English) pairs. Where a term occurs twice, the first counts."""
        self._outputs: dict[Language, dict[str, str]] = {"zh": {}, "en": {}}
        for zh, en in terms:
            sides = {"zh": zh.strip(), "en": en.strip()}
            if not all(sides.values()):
                raise InputError(f"The glossary term {zh or en} has no translation.")
            for language in LANGUAGES:
                key = normalize(sides[language], language).lower()
                self._outputs[language].setdefault(key, sides[other(language)])
        self._lengths = {
            language: sorted(set(map(len, outputs)) - {0}, reverse=True)
            for language, outputs in self._outputs.items()
        }

    @classmethod
    def load(cls, path: str | Path) -> Self:
        return cls(read_pairs(Path(path)))

    def find(self, text: str, language: Language) -> Iterator[Span]:
        """Yield the terms in normalised `text`, longest first. Letter case does not matter."""
        for length in self._lengths[language]:
            for start in range(len(text) - length + 1):
                end = start + length
                output = self._outputs[language].get(text[start:end].lower())
                if output and language == "en" and (plural := _PLURAL.match(text, end)):
                    end = plural.end()
                if output and _EDGE.match(text, start) and _EDGE.match(text, end):
                    yield Span(start, end, output, False)
