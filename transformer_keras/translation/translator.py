"""Text in, text out."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import NamedTuple, Self, overload

from language.assembly import count_faults, mend, put_together
from language.codec import Codec
from language.errors import InputError
from language.glossary import Glossary
from language.normalize import tidy
from language.pairs import NAMES, Language, other
from language.pieces import Piece, take_apart
from language.scripts import ADDRESS, language_of
from transformer_keras.config import SearchConfig
from transformer_keras.quiet import import_keras_quietly
from transformer_keras.translation.hypothesis import Hypothesis, Search
from transformer_keras.translation.model_folder import (
    EXPORTED_MODEL,
    MODEL_KINDS,
    ModelInfo,
    find_model,
    read_description,
)

logger = logging.getLogger(__name__)

MAX_LINE_CHARACTERS = 100_000
LINES_AT_ONCE = 5000


class Alternative(NamedTuple):
    text: str
    score: float


@dataclass(frozen=True)
class Translation:
    text: str
    score: float = 0.0  # the mean of its sentences' search scores; nearer to 0 is surer
    alternatives: tuple[Alternative, ...] = ()  # the runners-up
    note: str = ""  # why the text was not translated


class Translator:
    def __init__(
        self, search: Search, codec: Codec, info: ModelInfo, glossary: Glossary | None = None
    ) -> None:
        self.search = search
        self.codec = codec
        self.info = info
        self.glossary = glossary or Glossary()

    @classmethod
    def load(
        cls, model: str | Path | None = None, glossary: str | Path | Mapping[str, str] | None = None
    ) -> Self:
        """Load a run, a model or an exported folder, or by default the bundled model.

        `glossary` is a file of term pairs, or a dictionary from Chinese to English.
        """
        is_file = isinstance(glossary, str | Path)
        terms = Glossary.load(glossary) if is_file else Glossary((glossary or {}).items())  # type: ignore
        folder = find_model(model)
        kind, codec, info = read_description(folder, *MODEL_KINDS)
        if kind == EXPORTED_MODEL:
            from transformer_keras.translation.exported import ExportedSearch

            return cls(ExportedSearch.load(folder, codec, info), codec, info, terms)
        import_keras_quietly(for_training=False)
        from transformer_keras.translation.search import BeamSearch
        from transformer_keras.translation.storage import load_model

        return cls(BeamSearch(load_model(folder).model), codec, info, terms)

    @property
    def targets(self) -> list[Language]:
        return self.info.targets

    def search_config(self, **changes: float) -> SearchConfig:
        return SearchConfig.parse(self.info.search.model_dump() | changes, "search")

    def pieces_of(self, line: str, language: Language, config: SearchConfig) -> list[Piece]:
        limit = config.max_source_tokens or self.info.max_source_tokens
        return list(take_apart(line, language, self.codec, limit, self.glossary))

    @overload
    def translate(self, text: str, to: Language | None = None, **search: float) -> str: ...  # type: ignore[overload-overlap]
    @overload
    def translate(
        self, text: Iterable[str], to: Language | None = None, **search: float
    ) -> list[str]: ...
    def translate(
        self, text: str | Iterable[str], to: Language | None = None, **search: float
    ) -> str | list[str]:
        """Translate a text or a list of texts. `search` takes the keys of `SearchConfig`."""
        results = self._translate([text] if isinstance(text, str) else list(text), to, search, 1)
        for note, count in Counter(result.note for result in results if result.note).items():
            logger.warning(note if count == 1 else f"{note} ({count} times)")
        return results[0].text if isinstance(text, str) else [result.text for result in results]

    @overload
    def translate_with_scores(  # type: ignore[overload-overlap]
        self, text: str, to: Language | None = None, n_best: int = 4, **search: float
    ) -> Translation: ...
    @overload
    def translate_with_scores(
        self, text: Iterable[str], to: Language | None = None, n_best: int = 4, **search: float
    ) -> list[Translation]: ...
    def translate_with_scores(
        self,
        text: str | Iterable[str],
        to: Language | None = None,
        n_best: int = 4,
        **search: float,
    ) -> Translation | list[Translation]:
        """Like `translate`, with scores. Up to `n_best` versions, and no more than the beams."""
        texts = [text] if isinstance(text, str) else list(text)
        results = self._translate(texts, to, search, max(n_best, 1))
        return results[0] if isinstance(text, str) else results

    def _translate(
        self, texts: list[str], to: Language | None, search: Mapping[str, float], n_best: int
    ) -> list[Translation]:
        config = self.search_config(**search)
        if to is not None and to not in self.targets:
            raise InputError(
                f"This model translates into {' and '.join(self.targets)}, not into {to}. "
                "Train one with --direction zh-en, en-zh or both."
            )
        for text in texts:
            if not isinstance(text, str):
                raise InputError(f"Only text can be translated, and {text!r} is not text.")
        documents = [text.split("\n") for text in texts]
        lines = [line for document in documents for line in document]
        if max(map(len, lines), default=0) > MAX_LINE_CHARACTERS:
            raise InputError(f"A line is over {MAX_LINE_CHARACTERS:,} characters. Break it up.")
        results = (
            result
            for start in range(0, len(lines), LINES_AT_ONCE)
            for result in self._lines(lines[start : start + LINES_AT_ONCE], to, config, n_best)
        )
        return [_join_lines([next(results) for _ in document]) for document in documents]

    def _lines(
        self, lines: list[str], to: Language | None, config: SearchConfig, n_best: int
    ) -> list[Translation]:
        results: dict[int, Translation] = {}
        plans: dict[int, tuple[Language, list[Piece]]] = {}
        for index, line in enumerate(lines):
            source = language_of(tidy(line))
            if source is None or ADDRESS.fullmatch(line.strip()):
                is_foreign = source is None and any(map(str.isalpha, line))
                note = "Left as it is: the text is neither Chinese nor English." * is_foreign
                results[index] = Translation(line, note=note)
            elif source == to or other(source) not in self.targets:
                why = (
                    f"the target is {NAMES[source]}"
                    if to
                    else f"the model is {self.info.direction}"
                )
                note = f"Left as it is: the text is in {NAMES[source]} already, and {why}."
                results[index] = Translation(line, note=note)
            else:
                plans[index] = other(source), self.pieces_of(line, source, config)

        sources = list(
            dict.fromkeys(p.ids for _, pieces in plans.values() for p in pieces if p.ids)
        )
        limits = [self.info.output_limit(len(source)) for source in sources]
        found = dict(zip(sources, self.search(sources, limits, config), strict=True))

        for index, (target, pieces) in plans.items():
            ranked = [
                self._rank(piece, found.get(piece.ids, []), target, n_best) for piece in pieces
            ]
            versions = []
            for choice in _nth_of_each(ranked):
                text = put_together(pieces, [option.text for option in choice], target, self.codec)
                scores = [option.score for option, p in zip(choice, pieces, strict=True) if p.ids]
                versions.append(Alternative(text, fmean(scores or [0])))
            results[index] = _best_first(versions)
        return [results[index] for index in range(len(lines))]

    def _rank(
        self, piece: Piece, hypotheses: list[Hypothesis], target: Language, n_best: int
    ) -> list[Alternative]:
        """Prefer hypotheses that keep every placeholder and do not loop, then the likelier."""
        if not piece.ids:
            return [Alternative(piece.text, 0.0)]
        candidates = []
        for tokens, score in hypotheses:
            output = self.codec.decode(tokens, target)
            candidates.append((count_faults(output, piece, target), -score, output))
            if n_best == 1 and candidates[-1][0] == 0:
                break
        return [
            Alternative(mend(output, piece, target), -cost)
            for _, cost, output in sorted(candidates)[:n_best]
        ]


def _nth_of_each(ranked: Sequence[Sequence[Alternative]]) -> list[list[Alternative]]:
    """Return every part's best, then every part's second best, and so on."""
    depth = max(map(len, ranked), default=1)
    return [[options[min(n, len(options) - 1)] for options in ranked] for n in range(depth)]


def _best_first(versions: list[Alternative], note: str = "") -> Translation:
    different: dict[str, Alternative] = {}
    for version in versions:
        different.setdefault(version.text, version)
    best, *others = different.values()
    return Translation(best.text, best.score, tuple(others), note)


def _join_lines(lines: list[Translation]) -> Translation:
    if len(lines) == 1:
        return lines[0]
    ranked = [[Alternative(line.text, line.score), *line.alternatives] for line in lines]
    versions = [
        Alternative(
            "\n".join(text for text, _ in choice), fmean([s for _, s in choice if s] or [0])
        )
        for choice in _nth_of_each(ranked)
    ]
    return _best_first(versions, next((line.note for line in lines if line.note), ""))
