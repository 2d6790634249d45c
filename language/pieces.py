"""Takes a line apart into pieces that a model can manage."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from language.codec import Codec
from language.glossary import Glossary
from language.normalize import normalize
from language.numerals import value_of
from language.pairs import Language, other
from language.scripts import HAN, language_of
from language.sentences import split_clauses, split_sentences
from language.verbatim import SLOT, SYMBOL, find_spans, mask, number_slots, slots_suffice

_LIST_MARKER = re.compile(r"- ?|[(（]?①[.)）、] ?(?=[^①ⓐ])")
_CHINESE_LIST_MARKER = re.compile("([一二三四五六七八九十])、(?![一二三四五六七八九十])")
# Emoji and the like around a sentence have no place in its grammar.
_FRAME = re.compile(rf"([{SYMBOL} ]*)(.*?)((?<![{SYMBOL} ])[{SYMBOL} ]*+)([.?!。？！]*+)")
_CLAUSE_END = re.compile("[,;:，；：、]$")
# 哈哈哈哈 means 哈哈, and the longer form makes a model stutter. In 八八八八 each digit counts.
_DRAWN_OUT = re.compile(rf"(?![〇零幺一二三四五六七八九])([{HAN}])\1{{3,}}")


@dataclass
class Piece:
    """A sentence or clause for the model, or, with no `ids`, text that needs no translating."""

    text: str
    ids: tuple[int, ...] = ()
    copies: dict[str, str] = field(default_factory=dict)  # what each placeholder stands for
    is_clause: bool = False  # the sentence goes on in the next piece
    clause_mark: str = ""


def take_apart(
    line: str, language: Language, codec: Codec, max_tokens: int, glossary: Glossary
) -> Iterator[Piece]:
    text = normalize(line, language)
    terms = glossary.find(text, language)
    spans = find_spans(text, language, codec.alphabets[language], terms, codec.known_words)
    outputs = (span.output for span in spans)  # used up from left to right
    masked = mask(text, spans)

    def copied(part: str) -> Piece:
        return Piece(SLOT.sub(lambda _: next(outputs), part).strip())

    @cache
    def encode(part: str) -> tuple[int, ...]:
        return tuple(codec.encode(_DRAWN_OUT.sub(r"\1\1", number_slots(part)), language))

    def overload(part: str) -> float:
        return len(encode(part)) / max_tokens if slots_suffice(part) else float("inf")

    if marker := _LIST_MARKER.match(masked):
        yield copied(normalize(marker[0], "en").replace(",", "."))
        masked = masked[marker.end() :]
    elif marker := _CHINESE_LIST_MARKER.match(masked):
        yield Piece(f"{value_of(marker[1])}.")
        masked = masked[marker.end() :]
    for sentence in split_sentences(masked, language):
        before = after = ""
        if SYMBOL in sentence and (frame := _FRAME.fullmatch(sentence)) and frame[2]:
            before, sentence, after = frame[1], frame[2] + frame[4], frame[3]
            yield copied(before)
        clauses = list(split_clauses(sentence.replace(SYMBOL, "ⓐ"), overload))
        for index, clause in enumerate(clauses, start=1):
            if not language_of(clause):
                yield copied(normalize(clause, other(language)))
                continue
            mark = _CLAUSE_END.search(clause)
            body = clause[: mark.start()] if mark else clause
            numbered = number_slots(body)
            copies = {slot: next(outputs) for slot in SLOT.findall(numbered)}
            goes_on = bool(mark) or (
                index < len(clauses) and not re.search("[.?!。？！]\\W*$", body)
            )
            yield Piece(numbered, encode(body), copies, goes_on, mark[0] if mark else "")
        if after:
            yield copied(after)
