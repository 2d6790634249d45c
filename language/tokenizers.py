"""Three ways to cut normalised text into tokens. Joining the tokens gives the text back."""

import io
import logging
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import Any, Protocol

import sentencepiece

from language.errors import InputError
from language.pairs import Language
from language.vocabulary import END, PAD, SLOTS, START, UNKNOWN


class Tokenizer(Protocol):
    def split(self, text: str) -> list[str]: ...
    def join(self, tokens: Sequence[str]) -> str: ...


class Characters:
    def split(self, text: str) -> list[str]:
        return list(text)

    def join(self, tokens: Sequence[str]) -> str:
        return "".join(tokens)


class ChineseWords(Characters):
    """Words as jieba cuts them."""

    def split(self, text: str) -> list[str]:
        return list(_jieba().cut(text))


class EnglishWords:
    """Words as NLTK cuts them. ## marks a token with no space before it: do ##n't ##."""

    def split(self, text: str) -> list[str]:
        # NLTK respells straight quotes, so hide them, and take only the lengths of its tokens.
        spaced = re.sub(f"[{SLOTS}]", r" \g<0> ", text.replace('"', "“"))
        tokens, position = [], 0
        for word in _nltk()(spaced):
            start = position + text.startswith(" ", position)
            prefix = "##" if 0 < start == position else ""
            position = start + len(word)
            tokens.append(prefix + text[start:position])
        return tokens

    def join(self, tokens: Sequence[str]) -> str:
        words = (token[2:] if token.startswith("##") else f" {token}" for token in tokens)
        return "".join(words).strip()


class Subwords:
    """SentencePiece's pieces. ▁ stands for a space, so English words begin with it."""

    def __init__(self, model: bytes, language: Language, jieba_first: bool) -> None:
        self.model = model  # bytes, as SentencePiece cannot open Chinese paths on Windows
        self._processor = sentencepiece.SentencePieceProcessor(model_proto=model)
        self._language = language
        self._jieba_first = jieba_first

    def split(self, text: str) -> list[str]:
        chunks = subword_chunks([text], self._language, self._jieba_first)
        return [piece for chunk in chunks for piece in self._processor.encode(chunk, out_type=str)]

    def join(self, tokens: Sequence[str]) -> str:
        return "".join(tokens).replace("▁", " ").strip()

    def pieces(self) -> list[str]:
        return [self._processor.id_to_piece(index) for index in range(len(self._processor))]


def subword_chunks(texts: Iterable[str], language: Language, jieba_first: bool) -> Iterator[str]:
    """Yield the stretches of text that no subword may cross."""
    for text in filter(None, texts):
        if language == "en":
            yield f" {text}"  # so that the first word is spelt like any other
        elif jieba_first:
            yield from _jieba().cut(text)
        else:
            yield text


def learn_subwords(chunks: Iterable[str], kind: str, size: int, coverage: float) -> bytes:
    """Return a SentencePiece model of at most `size` pieces; a small corpus gives fewer."""
    model = io.BytesIO()
    try:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(chunks),
            model_writer=model,
            model_type=kind,
            vocab_size=size,
            hard_vocab_limit=False,
            character_coverage=coverage,
            normalization_rule_name="identity",  # the default would turn ，？： into ASCII
            add_dummy_prefix=False,
            remove_extra_whitespaces=False,
            user_defined_symbols=list(SLOTS),
            pad_id=PAD,
            unk_id=UNKNOWN,
            bos_id=START,
            eos_id=END,
            num_threads=2,  # fixed, so that every machine learns the same pieces
            minloglevel=2,
        )
    except (RuntimeError, ValueError) as error:
        needed = re.search(r"smaller than required_chars\. \d+ vs (\d+)", str(error))
        if needed:
            raise VocabularyTooSmallError(int(needed[1])) from None
        raise InputError(f"SentencePiece could not learn from this corpus: {error}") from None
    return model.getvalue()


class VocabularyTooSmallError(Exception):
    def __init__(self, smallest_size: int) -> None:
        self.smallest_size = smallest_size


def chinese_word_counts() -> dict[str, int]:
    """Return how often jieba's makers counted each word."""
    _jieba().check_initialized()
    return dict(_jieba().FREQ)


@cache
def _jieba() -> Any:
    with warnings.catch_warnings(action="ignore"):  # about pkg_resources and its own escapes
        import jieba
    jieba.setLogLevel(logging.CRITICAL)
    return jieba.Tokenizer()  # our own, untouched by words that a program adds to jieba's


@cache
def _nltk() -> Callable[[str], list[str]]:
    from nltk.tokenize import NLTKWordTokenizer  # unlike word_tokenize, it needs no download

    return NLTKWordTokenizer().tokenize
