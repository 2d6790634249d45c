"""The value of a number written in Chinese or English, and its spelling in the other language."""

import re
from decimal import Decimal

from language.pairs import Language

_ONES = "one two three four five six seven eight nine".split()
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_CHINESE_DIGITS = str.maketrans("零一二两三四五六七八九点", "01223456789.")
_WORD_VALUES = {
    **{word: Decimal(value) for value, word in enumerate(_ONES + _TEENS, start=1)},
    **{word: Decimal(10 * value) for value, word in enumerate(_TENS, start=2)},
    **{"a": Decimal(1), "half a": Decimal("0.5"), "a half": Decimal("0.5")},
}
_UNITS = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8, "hundred": 100}
_UNITS |= {"thousand": 1000, "million": 10**6, "billion": 10**9, "bn": 10**9, "trillion": 10**12}

DIGITS = r"[0-9]{1,12}(?:,[0-9]{3}){0,4}(?:\.[0-9]{1,6})?"
_ZH_COUNT = rf"(?:{DIGITS}|[一二两三四五六七八九](?:点[零一二三四五六七八九]{{1,4}})?)"
_ZH_GROUP = rf"{_ZH_COUNT} ?[多余]?(?:[十万亿]|百(?!分)|千(?![克米瓦卡]))"
_ZH_LAST_DIGIT = r"(?:[二三四五六七八九]|一(?![年个月天次平台辆位件套斤吨]))"
CHINESE_NUMBER = (
    rf"(?:十|{_ZH_GROUP})(?:零?{_ZH_GROUP}|[多余几]?[万亿]){{0,12}}"
    rf"(?:(?<=十)[一二三四五六七八九]|零[一二三四五六七八九]"
    rf"|(?<=[一二两三四五六七八九][百千万亿]){_ZH_LAST_DIGIT}"
    r"|(?<=[0-9][百千万亿])[0-9]{1,4}(?![0-9.]))?"
)
EN_COUNT = rf"(?:(?:{'|'.join(_TENS)})(?:[- ](?:{'|'.join(_ONES)}))?|{'|'.join(_TEENS + _ONES)})\b"
_EN_UNIT = r"(?:[- ]?(?:hundred|thousand|million|billion|bn|trillion)\b)"
ENGLISH_NUMBER = (
    rf"(?:{DIGITS}|{EN_COUNT}(?: and a half)?|half a|(?<!of )a){_EN_UNIT}{{1,3}}"
    rf"(?:(?:(?<=hundred) and)? {EN_COUNT}{_EN_UNIT}{{1,3}}){{0,6}}"
    rf"(?:(?:(?<=hundred)|(?<=thousand))(?: and)? {EN_COUNT}(?!{_EN_UNIT}))?"
)

_TOKEN = re.compile(r"[0-9][0-9,.]*|half a|a half|[a-z]+|[十百千万亿]")


def value_of(number: str) -> Decimal:
    """三百五十万, 350万, 3.5 million and 3,500,000 all give 3500000."""
    text = number.lower().translate(_CHINESE_DIGITS)
    # In speech the last unit is left out: 三万五 is 三万五千.
    if short := re.search(r"([百千万亿])([1-9])$", text):
        text = text[:-1] + str(int(short[2]) * _UNITS[short[1]] // 10)
    terms: list[Decimal] = []
    for token in _TOKEN.findall(text):
        if token in _UNITS:
            # A unit multiplies the term before it, and every smaller term before that.
            count = terms.pop() if terms else Decimal(1)
            while terms and terms[-1] < _UNITS[token]:
                count += terms.pop()
            terms.append(count * _UNITS[token])
        elif token != "and":
            terms.append(_WORD_VALUES.get(token) or Decimal(token.replace(",", "")))
    return sum(terms, Decimal(0))


def spell(value: Decimal, language: Language) -> str:
    """3500000 gives 350万 or 3.5 million. Nothing is rounded."""
    for unit in ("万亿", "亿", "万") if language == "zh" else ("trillion", "billion", "million"):
        count = value / value_of(unit)
        if count >= 1 and count * 1000 % 1 == 0:
            return f"{count.normalize():f}{'' if language == 'zh' else ' '}{unit}"
    return format(value.normalize(), "f" if language == "zh" else ",f")
