"""Training examples that teach a model to move placeholders (see verbatim.py).

Few sentences of a corpus hold digits or Latin terms. So further examples are made from ordinary
pairs, by masking a number word or a noun together with its translation.
"""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from language.codec import sample
from language.numerals import CHINESE_NUMBER, DIGITS, EN_COUNT, ENGLISH_NUMBER, value_of
from language.pairs import Language, Pair, other
from language.tokenizers import ChineseWords
from language.verbatim import SLOT, find_spans, replace_ranges
from language.vocabulary import NUMBER_SLOTS, TERM_SLOTS

_NUMBERS = {
    "zh": re.compile(rf"(?<![第期周])(?:{CHINESE_NUMBER}|{DIGITS}|[二两三四五六七八九])"),
    "en": re.compile(rf"\b(?:{ENGLISH_NUMBER}|{DIGITS}|{EN_COUNT})", re.IGNORECASE | re.ASCII),
}
_WORD = re.compile(r"[A-Za-z]{3,}")
# A name inside a sentence, or a word that stands alone after an article.
_NOUN = re.compile(r"(?<=[a-z] )[A-Z][a-z]+|\b(?:the|an?|my|your) ([a-z]+)(?=[.,?]| is | of )")


class Link(NamedTuple):
    """Where the same thing stands in a source sentence and in its target."""

    source: tuple[int, int]
    target: tuple[int, int]
    is_number: bool


def masked_examples(
    pairs: Sequence[Pair], language: Language, extra_share: float, seed: int
) -> Iterator[tuple[str, str]]:
    """Yield each pair as (source, target), masked as in translation, and then extra examples."""
    rng = random.Random(seed)
    plain = []
    for pair in pairs:
        source, target = pair.side(language), pair.side(other(language))
        links = list(_copied_links(source, target, language))
        yield _mask_links(source, target, links, rng)
        if not links:
            plain.append(pair)

    wanted = int(extra_share * len(pairs))
    nouns = learn_nouns(pairs) if wanted else {}
    numbers_wanted = nouns_wanted = wanted // 2
    for pair in rng.sample(plain, len(plain)):
        if numbers_wanted and (links := list(_number_links(pair))):
            numbers_wanted -= 1
        elif nouns_wanted and (links := list(_noun_links(pair, nouns))):
            nouns_wanted -= 1
        else:
            continue
        if language == "en":
            links = [Link(link.target, link.source, link.is_number) for link in links]
        yield _mask_links(pair.side(language), pair.side(other(language)), links, rng)


def learn_nouns(pairs: Sequence[Pair]) -> dict[str, str]:
    """Return English nouns, each with the Chinese word that it nearly always occurs with."""
    pairs = sample(pairs, characters=200_000)
    nouns = {match[1] or match[0] for pair in pairs for match in _NOUN.finditer(pair.en)}
    english: Counter[str] = Counter()
    chinese: Counter[str] = Counter()
    together: Counter[tuple[str, str]] = Counter()
    for pair in pairs:
        en_words = nouns.intersection(_WORD.findall(pair.en))
        zh_words = {word for word in ChineseWords().split(pair.zh) if len(word) > 1}
        english.update(en_words)
        chinese.update(zh_words)
        together.update((en, zh) for en in en_words for zh in zh_words)
    dice = {
        (en, zh): 2 * count / (english[en] + chinese[zh])
        for (en, zh), count in together.items()
        if count >= 3
    }
    # Sorted so that each noun's best match comes last, and wins.
    return dict(sorted((key for key in dice if dice[key] >= 0.5), key=lambda key: (dice[key], key)))


def _copied_links(source: str, target: str, language: Language) -> Iterator[Link]:
    for span in find_spans(source, language):
        edge = r"[A-Za-z0-9]"
        found = [
            match.span()
            for match in re.finditer(rf"(?<!{edge}){re.escape(span.output)}(?!{edge})", target)
        ]
        text = source[span.start : span.end]
        if not found and _NUMBERS[language].fullmatch(text):  # 3 as three, 5200 as 5,200
            found = _places_of_value(text, target, other(language))
        if len(found) == 1:
            yield Link((span.start, span.end), found[0], span.is_number)


def _places_of_value(number: str, text: str, language: Language) -> list[tuple[int, int]]:
    matches = _NUMBERS[language].finditer(text)
    return [match.span() for match in matches if value_of(match[0]) == value_of(number)]


def _number_links(pair: Pair) -> Iterator[Link]:
    for match in _NUMBERS["zh"].finditer(pair.zh):
        found = _places_of_value(match[0], pair.en, "en")
        if len(found) == 1:
            yield Link(match.span(), found[0], True)


def _noun_links(pair: Pair, nouns: dict[str, str]) -> Iterator[Link]:
    for match in _WORD.finditer(pair.en):
        chinese = nouns.get(match[0])
        if chinese and pair.zh.count(chinese) == 1 == pair.en.count(match[0]):
            start = pair.zh.index(chinese)
            yield Link((start, start + len(chinese)), match.span(), False)


def _mask_links(source: str, target: str, links: list[Link], rng: random.Random) -> tuple[str, str]:
    if not links or SLOT.search(source + target):
        return source, target
    # Slots are dealt at random, so that the fourth is learnt as well as the first.
    free = {True: list(NUMBER_SLOTS), False: list(TERM_SLOTS)}
    for slots in free.values():
        rng.shuffle(slots)
    chosen: list[tuple[Link, str]] = []
    for link in links:
        clashes = any(
            _overlap(link.source, taken.source) or _overlap(link.target, taken.target)
            for taken, _ in chosen
        )
        if free[link.is_number] and not clashes:
            chosen.append((link, free[link.is_number].pop()))
    return (
        replace_ranges(source, [(*link.source, slot) for link, slot in chosen]),
        replace_ranges(target, [(*link.target, slot) for link, slot in chosen]),
    )


def _overlap(first: tuple[int, int], second: tuple[int, int]) -> bool:
    return first[0] < second[1] and second[0] < first[1]
