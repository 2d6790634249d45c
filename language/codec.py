"""A tokenizer and a dictionary for each language: normalised text to ids, and back."""

import logging
import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from language.errors import InputError
from language.folders import MANIFEST, checksum, read_file
from language.pairs import LANGUAGES, NAMES, Language, Pair
from language.settings import TextConfig
from language.tokenizers import (
    Characters,
    ChineseWords,
    EnglishWords,
    Subwords,
    Tokenizer,
    VocabularyTooSmallError,
    learn_subwords,
    subword_chunks,
)
from language.vocabulary import RESERVED_TOKENS, SPECIAL_TOKENS, Vocabulary

logger = logging.getLogger(__name__)

SAMPLE_CHARACTERS = 3_000_000  # of Chinese; more text barely changes a vocabulary
SUBWORD_KINDS = ("bpe", "unigram")
KNOWN_WORDS = "en.words"


@dataclass(frozen=True)
class Codec:
    config: TextConfig
    tokenizers: Mapping[Language, Tokenizer]
    vocabularies: Mapping[Language, Vocabulary]
    known_words: frozenset[str] = frozenset()  # the English that a model has learnt to read

    def split(self, text: str, language: Language) -> list[str]:
        return self.tokenizers[language].split(text.lower() if self.config.lowercase else text)

    def encode(self, text: str, language: Language) -> list[int]:
        return self.vocabularies[language].encode(self.split(text, language))

    def decode(self, ids: Sequence[int], language: Language) -> str:
        return self.tokenizers[language].join(self.vocabularies[language].decode(ids))

    @cached_property
    def alphabets(self) -> dict[Language, frozenset[str]]:
        """The characters that each dictionary can spell."""
        alphabets = {}
        for language, vocabulary in self.vocabularies.items():
            known = "".join(vocabulary.tokens[len(SPECIAL_TOKENS) :]) + " "
            alphabets[language] = frozenset(known + known.upper() * self.config.lowercase)
        return alphabets

    @property
    def is_shared(self) -> bool:
        return self.vocabularies["zh"].ids == self.vocabularies["en"].ids

    def shared(self) -> Self:
        """Return this codec with one dictionary for both languages, as a two-way model needs."""
        merged = Vocabulary(self.vocabularies["zh"].tokens + self.vocabularies["en"].tokens)
        return replace(self, vocabularies=dict.fromkeys(LANGUAGES, merged))

    @classmethod
    def learn(cls, pairs: Sequence[Pair], config: TextConfig) -> Self:
        """Learn from normalised training pairs. Dev and test must have no part in this."""
        pairs = sample(pairs)
        texts = {language: [pair.side(language) for pair in pairs] for language in LANGUAGES}
        if config.lowercase:
            texts = {language: [text.lower() for text in texts[language]] for language in texts}
        joint_model = _learn_model(texts, LANGUAGES, config) if config.joint else b""
        tokenizers, vocabularies = {}, {}
        for language in LANGUAGES:
            if config.side(language).kind in SUBWORD_KINDS:
                model = joint_model or _learn_model(texts, [language], config)
                subwords = Subwords(model, language, config.jieba_first)
                tokenizer: Tokenizer = subwords
                tokens = subwords.pieces()
            else:
                tokenizer = _plain_tokenizer(config, language)
                counts = Counter(t for text in texts[language] for t in tokenizer.split(text))
                room = config.side(language).vocabulary_size - len(RESERVED_TOKENS)
                tokens = [token for token, _ in counts.most_common(room)]
            tokenizers[language], vocabularies[language] = tokenizer, Vocabulary(tokens)
            if len(vocabularies[language]) < config.side(language).vocabulary_size:
                logger.warning(
                    f"The corpus fills {len(vocabularies[language]):,} of the "
                    f"{config.side(language).vocabulary_size:,} places in the {NAMES[language]} "
                    "vocabulary, so that size is used."
                )
        return cls(config, tokenizers, vocabularies)

    def files(self) -> dict[str, bytes]:
        files = {}
        for language, tokenizer in self.tokenizers.items():
            files[f"{language}.pkl"] = self.vocabularies[language].to_pickle()
            if isinstance(tokenizer, Subwords):
                files[f"{language}.spm"] = tokenizer.model
        if self.known_words:
            files[KNOWN_WORDS] = "\n".join(sorted(self.known_words)).encode()
        return files

    def manifest(self) -> dict[str, Any]:
        """What a folder's config.json says about `files()`."""
        checksums = {name: checksum(data) for name, data in self.files().items()}
        return {"text": self.config.model_dump(), "checksums": checksums}

    @classmethod
    def load(cls, folder: Path, manifest: Mapping[str, Any]) -> Self:
        config = TextConfig.parse(manifest.get("text"), folder / MANIFEST)
        checksums = manifest.get("checksums")
        if not isinstance(checksums, dict):
            raise InputError(f"{folder / MANIFEST} is damaged: it lists no checksums.")
        tokenizers: dict[Language, Tokenizer] = {}
        vocabularies = {}
        for language in LANGUAGES:
            path = folder / f"{language}.pkl"
            data = read_file(path, checksums.get(path.name))
            vocabularies[language] = Vocabulary.from_pickle(data, path)
            if config.side(language).kind in SUBWORD_KINDS:
                path = folder / f"{language}.spm"
                model = read_file(path, checksums.get(path.name, ""))
                tokenizers[language] = Subwords(model, language, config.jieba_first)
            else:
                tokenizers[language] = _plain_tokenizer(config, language)
        words = b""
        if KNOWN_WORDS in checksums:
            words = read_file(folder / KNOWN_WORDS, checksums[KNOWN_WORDS])
        return cls(config, tokenizers, vocabularies, frozenset(words.decode().split()))


def sample(pairs: Sequence[Pair], characters: int = SAMPLE_CHARACTERS) -> Sequence[Pair]:
    """Return all `pairs`, or a fixed random share with about that many Chinese characters."""
    total = sum(len(pair.zh) for pair in pairs)
    if total <= characters:
        return pairs
    return random.Random(0).sample(pairs, len(pairs) * characters // total)


def _plain_tokenizer(config: TextConfig, language: Language) -> Tokenizer:
    if config.side(language).kind == "characters":
        return Characters()
    return ChineseWords() if language == "zh" else EnglishWords()


def _learn_model(
    texts: Mapping[Language, list[str]], languages: Sequence[Language], config: TextConfig
) -> bytes:
    chunks = (
        chunk
        for language in languages
        for chunk in subword_chunks(texts[language], language, config.jieba_first)
    )
    size = sum(config.side(language).vocabulary_size for language in languages)
    coverage = 0.9998 if "zh" in languages else 1.0  # the rarest Han characters cannot be learnt
    try:
        return learn_subwords(chunks, config.side(languages[0]).kind, size, coverage)
    except VocabularyTooSmallError as error:
        setting = " + ".join(f"text.{language}.vocabulary_size" for language in languages)
        raise InputError(
            f"A vocabulary of {size} cannot hold this corpus's characters. "
            f"The smallest {setting} that works is {error.smallest_size}."
        ) from None
