"""Training examples that teach a model to write Chinese names in pinyin.

Tatoeba's people are nearly all called Tom or Mary. Giving some of them Chinese names shows the
model many names in real sentences, and it learns from the context what is a name and what is not.
"""

import random
import re
from collections.abc import Iterator, Sequence

from language.pairs import Pair

STOCK_NAMES = {"汤姆": "Tom", "玛丽": "Mary", "约翰": "John"}
# Roughly from the commonest down.
SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林高罗郑梁谢宋唐许邓韩冯曹彭曾肖田董潘袁蔡蒋余于杜叶程魏苏吕"
    "丁任卢姚沈钟姜崔谭陆范汪廖石金韦贾夏付方邹熊白孟秦邱侯江尹薛闫段雷龙黎史陶贺毛郝顾龚邵万钱戴严"
    "莫孔常汤向赖武康易乔文施洪庞樊兰殷颜倪温季鲁俞葛聂柳岳梅齐"
)
GIVEN_NAME_CHARACTERS = (
    "伟芳娜敏静丽强磊军洋勇艳杰娟涛明超秀霞平刚英华玉兰文建国志晓小红梅海春金德永林新成云峰波宇浩"
    "欣怡子涵雨轩梓佳俊思琪婷雪慧颖琳鹏飞辉斌凯健鑫亮龙博毅晨阳天泽瑞嘉诗梦雅悦萱彤瑶露丹萍玲燕莉"
    "倩蕾洁雯璐晶珊凤桂淑珍芬兴东庆荣光忠民安宁康福家振立学世宏旭昊然睿哲豪铭航远帆翔松柏青山江河"
    "清源润泉冰月星秋冬晴岚虹美爱心惠娇妍婉若语可依一亚正中大元友仁义礼智信克力利勤卫向启坤培奇威"
    "宝富少展巧希广延彦彬怀恒恩承敬昌景有本杨树森楠欢武汉沐洪淼灵炜焕琴琦瑜璇生盛祥秉程素继维耀胜"
    "良艺芝花苗茂荷菲萌蓉薇裕诚贵越辰达进逸钢银锋锦雄震韬顺颂香馨骏高鸣鸿鹤麟二三四五六七八九"
)
_SURNAME_WEIGHTS = [rank**-0.5 for rank in range(1, len(SURNAMES) + 1)]
_SURNAME_READINGS = {"曾": "Zeng", "吕": "Lyu"}


def with_chinese_names(pairs: Sequence[Pair], share: float, seed: int) -> Iterator[Pair]:
    """Yield `pairs`, with Chinese names in `share` of those that have a stock name."""
    rng = random.Random(seed)
    for zh, en in pairs:
        for stock_zh, stock_en in STOCK_NAMES.items() if rng.random() < share else ():
            # Not in a full name, such as 约翰·列侬.
            alone = rf"\b{stock_en}\b(?! [A-Z][a-z])"
            if 0 < zh.count(stock_zh) == len(re.findall(alone, en)) and "·" not in zh:
                name = random_name(rng)
                zh, en = zh.replace(stock_zh, name), re.sub(alone, pinyin_of(name), en)
        yield Pair(zh, en)


def random_name(rng: random.Random) -> str:
    given = rng.choices(GIVEN_NAME_CHARACTERS, k=rng.choice([1, 2]))
    return "".join(rng.choices(SURNAMES, _SURNAME_WEIGHTS) + given)


def pinyin_of(name: str) -> str:
    """Spell a name with a one-character surname: 陈建安 is Chen Jian'an."""
    from pypinyin import lazy_pinyin  # here, as it loads large tables

    surname, first, *rest = (lazy_pinyin(character)[0] for character in name)
    given = first + "".join(f"'{part}" if part[0] in "aeo" else part for part in rest)
    return f"{_SURNAME_READINGS.get(name[0], surname.title())} {given.capitalize()}"
