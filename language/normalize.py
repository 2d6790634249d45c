"""The one normalisation, used for training text and for text to translate."""

import html
import re
import unicodedata

from language.pairs import Language
from language.scripts import CHINESE_MARKS, HAN
from language.simplify import simplify

_ENTITY = re.compile(r"&(?:[A-Za-z]{2,8}|#\d{1,7}|#[xX][0-9A-Fa-f]{1,6});")
# Only HTML's own tags go, so that List<T> and a<b stay.
_TAG = re.compile(
    r"</?(?:(?P<block>br|p|div|li|ul|ol|td|tr|hr|h[1-6])|a|b|i|u|em|strong|span|font|img|sup|sub)"
    r"(?:\s+[\w-]+=(?:\"[^\"<>]*\"|'[^'<>]*'|[^\s<>\"']+))*\s*/?>"
    r"(?! ?(?:标签|元素|tags?\b))",  # a tag that the sentence is about
    re.IGNORECASE,
)
# The joiner U+200D is invisible between letters, but holds emoji together.
_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]*m|"  # a terminal's colour codes
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200c\u200e\u200f\u202a-\u202e\u2060\ufeff"
    "\ud800-\udfff]|(?<=[\\w -~])\u200d|\u200d(?=[\\w -~]|$)"
)
# Not NFKC, which would also turn x² into x2 and ，？ into ASCII.
_FULL_WIDTH = re.compile("[＂-＇＊＋－-９＜-＞＠-｝]")

_TO_CHINESE = dict(zip(",?!:;「」『』﹐﹖﹗｡⋯‧・•", "，？！：；“”‘’，？！。…···", strict=True))
_TO_ENGLISH = {
    **dict(zip("“”„「」『』‘’（）", '"""""""\'\'()', strict=True)),
    **{mark: f"{plain} " for mark, plain in zip("，、。？！：；", ",,.?!:;", strict=True)},
    "…": "...",
}
_CHINESE = f"[{HAN}{CHINESE_MARKS}]"
# An ASCII mark between ASCII characters belongs to a number, an address or code: 10:30, a?b=1.
_FOREIGN_IN_CHINESE = re.compile(
    rf"[「」『』﹐﹖﹗｡⋯‧・]|(?<=[{HAN}])•(?=[{HAN}])|(?<![!-~])[,?!:;]|[,?!:;](?![!-~])"
)
_CHINESE_RULES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (rf" (?:(?={_CHINESE})|(?<={_CHINESE} ))", ""),
        (r"(?<=\d)：(?=\d\d)", ":"),
        (rf"(?<=[{HAN}])\.{{3,}}|。{{3,}}", "……"),
        (rf"(?<=[{HAN}”）》])\.(?![A-Za-z.])|(?<=[^.])\.$", "。"),
        (r'"([^"]*)"', r"“\1”"),
        (rf"\((?:(?<=[{HAN}]\()|(?=[^()]*[{HAN}]))([^()]*)\)", r"（\1）"),
    ]
]
_FOREIGN_IN_ENGLISH = re.compile(f"[{''.join(_TO_ENGLISH)}]")
_SPACE_BEFORE_MARK = re.compile(r" (?=[,.?!:;]+(?: |$)|\))")


def normalize(text: str, language: Language) -> str:
    """Return `text` in one spelling: script, character width, punctuation and spaces."""
    # One change can uncover another (&amp;lt;), so go on until nothing changes.
    while (changed := _normalize_once(text, language)) != text:
        text = changed
    return text


def fold(text: str) -> str:
    """Return what is left of a sentence without its script, case, punctuation and spaces."""
    text = tidy(text)
    return letters_of(text if text.isascii() else simplify(text))


def letters_of(normalized: str) -> str:
    """`fold`, for text that is normalised already."""
    return re.sub(r"[\W_]+", "", normalized).casefold()


def tidy(text: str) -> str:
    """The steps that are the same in both languages."""
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    if "<" in text:
        text = _TAG.sub(lambda tag: " " if tag["block"] else "", text)
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
        text = _FULL_WIDTH.sub(lambda wide: chr(ord(wide[0]) - 0xFEE0), text)
    return " ".join(text.split())


def _normalize_once(text: str, language: Language) -> str:
    text = tidy(text)
    if language == "en":
        text = _FOREIGN_IN_ENGLISH.sub(lambda mark: _TO_ENGLISH[mark[0]], text)
        return _SPACE_BEFORE_MARK.sub("", text)
    text = _FOREIGN_IN_CHINESE.sub(lambda mark: _TO_CHINESE[mark[0]], simplify(text))
    for pattern, replacement in _CHINESE_RULES:
        text = pattern.sub(replacement, text)
    return text
