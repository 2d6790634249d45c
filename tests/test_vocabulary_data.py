"""Training data that is there for its words: a dictionary's entries, and personal names."""

import gzip
import re

from hypothesis import given
from hypothesis import strategies as st
from test_readers import write

from language.corpus.readers import read_pairs
from language.names import pinyin_of, with_chinese_names
from language.pairs import Pair

# In CC-CEDICT's layout, but written for this test.
DICTIONARY = """# a comment
#! entries=7

鴕鳥 鸵鸟 [tuo2 niao3] /(zoology) ostrich/CL:隻|只[zhi1]/
學習 学习 [xue2 xi2] /to study; to learn/
大意 大意 [da4 yi5] /careless/
大意 大意 [da4 yi4] /gist/main idea/
蘇州 苏州 [Su1 zhou1] /see 蘇州市|苏州市[Su1 zhou1 Shi4]/
蘇州市 苏州市 [Su1 zhou1 Shi4] /Suzhou, a city with gardens/
的 的 [de5] /of/
"""


def test_a_dictionary_gives_words_from_the_commonest_down(tmp_path):
    data = gzip.compress(DICTIONARY.replace("\n", "\r\n").encode())
    pairs = read_pairs(write(tmp_path, data))
    assert pairs[0] == ("学习", "study")
    assert dict(pairs[1:]) == {
        "鸵鸟": "ostrich",
        "大意": "gist",
        "苏州": "Suzhou",
        "苏州市": "Suzhou",
    }


def test_pinyin():
    names = {"王芳": "Wang Fang", "陈建安": "Chen Jian'an", "曾小红": "Zeng Xiaohong"}
    assert {name: pinyin_of(name) for name in names} == names


@given(st.integers(0, 10**6))
def test_a_name_changes_alike_on_both_sides(seed):
    kept = [
        Pair("约翰·列侬来了。", "John Lennon came."),
        Pair("汤姆来了。", "He came."),
        Pair("明天", "Tomorrow"),
    ]
    pair = Pair("汤姆拿了汤姆的书给玛丽。", "Tom took Tom's book to Mary.")
    changed, *rest = with_chinese_names([pair, *kept], 1, seed)
    first, second = re.fullmatch(r"(.{2,3})拿了\1的书给(.{2,3})。", changed.zh).groups()
    assert changed.en == "{0} took {0}'s book to {1}.".format(pinyin_of(first), pinyin_of(second))
    assert rest == kept and list(with_chinese_names([pair], 0, seed)) == [pair]
