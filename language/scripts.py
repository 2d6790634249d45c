"""Character classes, and telling Chinese from English."""

import re

from language.pairs import Language

# These go inside [...] in regular expressions.
HAN = "〇\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
LATIN = "A-Za-zÀ-ÖØ-öø-ɏḀ-ỿ"
CHINESE_MARKS = "，。？！：；、“”‘’（）《》〈〉【】…—·"

# An address may hold brackets in pairs, and does not end in a sentence's punctuation.
_URL_TAIL = r"(?:[!$'*,.:;?@]{0,3}(?:[\w/=#~%&+-]|\([\w.,%-]*\)))+"
ADDRESS = re.compile(
    rf"(?:https?://|ftp://|www\.){_URL_TAIL}"
    r"|(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+"
    r"|(?<![\w.-])(?:[\w-]{1,63}\.){1,8}(?:com|org|net|edu|gov|io|cn|uk|dev)\b"
    rf"(?:(?=[/:]){_URL_TAIL})?",
    re.ASCII,
)

_HAN = re.compile(f"[{HAN}]")
_KANA = re.compile("[ぁ-ゖァ-ヺ]")
_WORD = re.compile(f"[{LATIN}]+")
_CHINESE_TYPING = re.compile(f"[{HAN}][{LATIN}]|[{LATIN}][{HAN}]|。")
_ENGLISH_GRAMMAR = re.compile(
    r"\b(?:the|an?|is|are|was|were|do|does|did|i|you|we|he|she|it|they|my|to|of|in|and|means?)\b",
    re.IGNORECASE,
)


def language_of(text: str) -> Language | None:
    """Return the language that `text` is written in, or None if it has the letters of neither."""
    if not _HAN.search(text):
        return "en" if _WORD.search(text) else None
    if len(_KANA.findall(text)) > len(_HAN.findall(text)) / 2:
        return None  # Japanese
    # Chinese borrows Latin terms freely; English that quotes a Chinese word keeps its own grammar.
    quotes_chinese = (
        _ENGLISH_GRAMMAR.search(text)
        and not _CHINESE_TYPING.search(text)
        and len(_WORD.findall(text)) >= len(_HAN.findall(text))
    )
    return "en" if quotes_chinese else "zh"
