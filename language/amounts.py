"""Finds amounts and dates, whose digits change between the languages, and rewrites them by rule."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from language.numerals import CHINESE_NUMBER, DIGITS, EN_COUNT, ENGLISH_NUMBER, spell, value_of
from language.pairs import Language, other


class Span(NamedTuple):
    """A stretch of a sentence, and what stands for it in the translation."""

    start: int
    end: int
    output: str
    is_number: bool


_CURRENCIES = {"$": "美元", "€": "欧元", "£": "英镑"}
_AMOUNTS = {
    # Not after 几 or another numeral (几十万), and not 周一千万别, 十万火急 or 2020万圣节.
    "zh": re.compile(
        r"(?<![0-9.几数零一二两三四五六七八九十百千万])(?!(?<=[周期拜第统唯])[一二三四五六])"
        rf"(?:(?P<low>{DIGITS}|[一二两三四五六七八九])(?:[-~～—到至]|(?<![0-9])(?=[^0-9])))??"
        rf"(?P<amount>(?>{CHINESE_NUMBER}))(?!火急|(?<=20[0-9][0-9]万)[圣科达])"
    ),
    "en": re.compile(
        rf"(?<![\w.,])(?P<currency>[$€£])?"
        rf"(?:(?P<low>{DIGITS}|{EN_COUNT})(?:[-\u2013]| to | or | and )[$€£]?)??"
        rf"(?P<amount>(?>{ENGLISH_NUMBER}))",
        re.IGNORECASE | re.ASCII,
    ),
}
_LAST_UNITS = re.compile(r"(?:[百千万亿]|[- ]?(?:hundred|thousand|[a-z]+illion|bn))+$", re.I)
_PRICE = re.compile(rf"(?<!\w)([$€£])({DIGITS}(?:[-\u2013]{DIGITS})?)(?![.,]\d|\w| [mb]\b)")

_MONTHS = (
    "January February March April May June July August September October November December"
).split()
_DAY = r"(?:3[01]|[12][0-9]|0?[1-9])"
_CHINESE_DATE = re.compile(
    rf"(?<![0-9])(?:([0-9]{{4}})年)?(1[0-2]|0?[1-9])月份?(?:({_DAY})[日号])?"
)
_ENGLISH_DATE = re.compile(
    rf"\b(?:({_DAY})(?:st|nd|rd|th)? (?:of )?)?({'|'.join(_MONTHS)})"
    rf"(?: ({_DAY}(?:-{_DAY})?)(?:st|nd|rd|th)?\b(?![.,:][0-9]))?"
    r"(?:,? (1[0-9]{3}|20[0-9]{2}))?\b"
)


def find_amounts(text: str, language: Language) -> Iterator[Span]:
    """Yield 350万 as 3.5 million, or the reverse. Small numbers in words are left to the model."""
    for match in _AMOUNTS[language].finditer(text):
        amount = match["amount"]
        value = value_of(amount)
        if value < 10_000 and not amount[0].isdigit():
            continue
        currency = _CURRENCIES.get(match.groupdict().get("currency") or "", "")
        over = "over " if re.search("[多余几]", amount) else ""
        output = over + spell(value, other(language)) + currency
        start = match.start("amount") if match["low"] else match.start()
        if match["low"] and (units := _LAST_UNITS.search(amount)):
            low = value_of(f"{match['low']} {units[0]}")  # 3到5万 and 三四万 begin at 3万
            if low < value:
                joint = " to " if language == "zh" else "至"
                start, output = match.start(), spell(low, other(language)) + joint + output
        yield Span(start, match.end(), output, True)
    if language == "en":
        for match in _PRICE.finditer(text):
            yield Span(*match.span(), match[2] + _CURRENCIES[match[1]], True)


def find_dates(text: str, language: Language) -> Iterator[Span]:
    """Yield 2024年3月5日 as March 5, 2024, or the reverse."""
    if language == "zh":
        for match in _CHINESE_DATE.finditer(text):
            year, month, day = match.groups()
            date = _MONTHS[int(month) - 1] + (f" {int(day)}" if day else "")
            yield Span(*match.span(), f"{date}{',' * bool(day)} {year}" if year else date, True)
        return
    for match in _ENGLISH_DATE.finditer(text):
        day_before, month, day_after, year = match.groups()
        day = day_after or day_before
        if (day or year) and not (day_before and day_after):
            parts = [(year, "年"), (_MONTHS.index(month) + 1, "月"), (day, "日")]
            yield Span(*match.span(), "".join(f"{n}{unit}" for n, unit in parts if n), True)
