"""Normalises pairs, and drops those that would teach a model nothing or something wrong."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from language.normalize import normalize
from language.pairs import Pair
from language.scripts import HAN, LATIN, language_of
from language.settings import CorpusConfig

REASONS = (
    "empty",
    "symbols only",
    "garbled or repeated characters",
    "wrong language",
    "too long",
    "length ratio",
    "duplicate",
)
HAN_PER_WORD = 1.6  # Chinese characters for each English word, on average
EXAMPLES_KEPT = 3

_HAN = re.compile(f"[{HAN}]")
_LATIN_WORD = re.compile(f"[{LATIN}0-9]+")
_LETTER = re.compile(r"[^\W\d_]")
_OTHER_SCRIPT = re.compile(rf"[^\W\d_{HAN}{LATIN}]")
# What wrong decoding leaves behind, and any letter or short run of letters eight times over.
_GARBLED = re.compile(r"[\ufffd\ue000-\uf8ff]|锟斤拷|â€|Ã[¡-¿]|\?{4}|([^\W\d_]{1,4}? ?)\1{7}")


@dataclass
class Cleaned:
    pairs: list[Pair] = field(default_factory=list)
    dropped: Counter[str] = field(default_factory=Counter)
    examples: defaultdict[str, list[Pair]] = field(default_factory=lambda: defaultdict(list))


def normalize_pair(pair: Pair) -> Pair:
    return Pair(normalize(pair.zh, "zh"), normalize(pair.en, "en"))


def clean(pairs: Iterable[Pair], config: CorpusConfig) -> Cleaned:
    cleaned = Cleaned()
    kept: dict[Pair, None] = {}  # a set that keeps its order
    for raw in pairs:
        pair = normalize_pair(raw)
        if pair == raw:
            pair = raw  # hold one copy of the text, not two
        reason = "duplicate" if pair in kept else find_fault(pair, config)
        if reason is None:
            kept[pair] = None
            continue
        cleaned.dropped[reason] += 1
        if len(cleaned.examples[reason]) < EXAMPLES_KEPT:
            cleaned.examples[reason].append(Pair(raw.zh[:100], raw.en[:200]))
    cleaned.pairs = list(kept)
    return cleaned


def find_fault(pair: Pair, config: CorpusConfig) -> str | None:
    if not pair.zh or not pair.en:
        return "empty"
    if not _LETTER.search(pair.zh) or not _LETTER.search(pair.en):
        return "symbols only"
    zh_words = len(_HAN.findall(pair.zh)) / HAN_PER_WORD + len(_LATIN_WORD.findall(pair.zh))
    en_words = pair.en.count(" ") + 1
    shorter, longer = sorted([zh_words, en_words])
    if longer > config.max_words or max(map(len, pair)) > 10 * config.max_words:
        return "too long"
    if any(map(_GARBLED.search, pair)):
        return "garbled or repeated characters"
    if (language_of(pair.zh), language_of(pair.en)) != ("zh", "en") or any(map(_is_foreign, pair)):
        return "wrong language"
    if longer + 2 > config.max_length_ratio * (shorter + 2):  # + 2: short sentences vary more
        return "length ratio"
    return None


def _is_foreign(text: str) -> bool:
    """Japanese, Korean or Russian, say. A Greek letter or two is not."""
    return not text.isascii() and len(_OTHER_SCRIPT.findall(text)) > max(1, len(text) / 5)
