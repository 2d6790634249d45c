"""Reads the CC-CEDICT dictionary as pairs of a frequent word and its first plain meaning."""

import re
from collections.abc import Iterable, Iterator

from language.pairs import Pair
from language.tokenizers import chinese_word_counts

FREQUENT_WORDS = 30_000  # rarer ones are more than a small model can hold

# 好評 好评 [hao3 ping2] /favorable criticism/positive evaluation/
_ENTRY = re.compile(r"\S+ (?P<word>\S+) \[(?P<pinyin>[^\]]*)\] /(?P<meanings>.*)/")
_REMARK = re.compile(r"\([^()]*\)")
_PLAIN = re.compile(r"[A-Za-z'-]+(?: [A-Za-z'-]+){0,3}")
_ABOUT_THE_WORD = re.compile(
    r"\b(?:surname|variant|classifier|particle|prefix|suffix|abbr|sb|sth)\b"
)


def is_cedict(lines: Iterable[str]) -> bool:
    entries = (line for line in lines if line.strip() and not line.startswith("#"))
    return bool(_ENTRY.fullmatch(" ".join(next(entries, "").split())))


def dictionary_pairs(lines: Iterable[str]) -> Iterator[Pair]:
    # A word with several readings takes the one that is no name and has the most meanings.
    entries = sorted(
        filter(None, (_ENTRY.fullmatch(" ".join(line.split())) for line in lines)),
        key=lambda entry: (entry["pinyin"].islower(), entry["meanings"].count("/")),
    )
    meanings = {entry["word"]: _first_plain_meaning(entry["meanings"]) for entry in entries}
    for word, meaning in list(meanings.items()):
        if word.endswith(("市", "省")) and meaning[:1].isupper() and not meanings.get(word[:-1]):
            meanings[word[:-1]] = meaning  # the entry for 杭州 only points to 杭州市
    # A single character has too many uses for one meaning to stand for it.
    words = [word for word, meaning in meanings.items() if meaning and len(word) > 1]
    counts = chinese_word_counts()
    words.sort(key=lambda word: (-counts.get(word, 0), word))
    return (Pair(word, meanings[word]) for word in words[:FREQUENT_WORDS])


def _first_plain_meaning(meanings: str) -> str:
    for meaning in re.split("[/;]", _REMARK.sub("", meanings)):
        if meaning.strip()[:1].isupper():  # Hangzhou, capital of Zhejiang
            meaning = re.split(
                ",| (?:prefecture|subprovincial|county|municipality|[Pp]rovince)", meaning
            )[0]
        meaning = " ".join(meaning.split()).removeprefix("to be ").removeprefix("to ")
        if _PLAIN.fullmatch(meaning) and not _ABOUT_THE_WORD.search(meaning):
            return meaning
    return ""
