"""Traditional to simplified Chinese, safe on text that is simplified already.

OpenCC's Taiwan tables turn the simplified 显著 into 显着, so only its plain `t2s` is used.
What `t2s` leaves behind is converted here.
"""

import re
from functools import cache

import opencc

_VARIANTS = {"妳": "你", "牠": "它", "踫": "碰", "甚么": "什么"}

# 著 stays where it is read zhù ("to write", "marked"). Everywhere else it stands for 着.
_ZHU = re.compile(
    r"(?:[显昭卓名巨原土编专拙遗所新旧]|(?<![配混结符融迎])合|(?<![讨谈议争评辩])论"
    r"|(?<!翻)译|见微知)著"
    r"|著(?=名(?![字牌单片])|作(?![业出])|[称述者录]|有(?![趣关点些])|于世)"
    r"|(?<![看读拿抱带捧背翻放摆盯着])著(?=书)"
    r"|著(?=的?《)"
    r"|[》由][^。著]{1,12}(?<![看拿坐站躺等穿带陪跟])著(?=[的，。）]|$)"
    r"|(?P<zhe>著)"
)


@cache
def _converter() -> opencc.OpenCC:
    return opencc.OpenCC("t2s")


def simplify(text: str) -> str:
    text = _converter().convert(text)
    for variant, standard in _VARIANTS.items():
        text = text.replace(variant, standard)
    if "著" in text:
        text = _ZHU.sub(lambda match: "着" if match["zhe"] else match[0], text)
    return text
