"""The bundled corpus, and the bundled weights on the inputs that break translators."""

import re
from collections import Counter

import pytest
from hypothesis import given, settings
from test_translator import any_text

from language.corpus.cleaning import clean
from language.corpus.overlap import count_seen
from language.corpus.readers import read_pairs
from language.normalize import letters_of
from language.settings import CorpusConfig
from transformer_keras.translation.model_folder import find_model, seen_by


def test_the_corpus_is_clean_and_varied():
    cleaned = clean(read_pairs("bundled"), CorpusConfig())
    pairs = cleaned.pairs
    assert not cleaned.dropped and len(pairs) > 30_000
    assert len({letters_of(text) for pair in pairs for text in pair}) == 2 * len(pairs)
    openings = Counter(" ".join(pair.en.split()[:4]) for pair in pairs)
    assert openings.most_common(1)[0][1] < 0.003 * len(pairs)
    assert sum(15 <= len(pair.en.split()) <= 35 for pair in pairs) > len(pairs) / 3


def test_the_weights_are_small_and_know_their_training_data(corpus):
    assert sum(path.stat().st_size for path in find_model().iterdir()) < 40e6
    assert count_seen(corpus[:100], seen_by(find_model())) > 95


def test_both_directions(bundled):
    assert bundled.translate(["我喜欢你。", "I like you."]) == ["I like you.", "我喜欢你。"]


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        ("我饿了。你呢？我们去吃饭吧。他不来。明天见！", r"^([A-Z][^.?!]+[.?!] ?){5}$"),
        ("Mr. Li came at 3.30 p.m. He was late.", r"^[^。]*3\.30[^。]*。[^。]+。$"),
        ("共有244890人。", r"\b244890\b"),
        ("我的电话是13800138000。", r"\b13800138000\b"),
        ("票房突破90亿元。", r"\b9 billion"),
        ("这个城市有350万人。", r"\b3\.5 million"),
        ("我在用ChatGPT写论文。", r"\bChatGPT\b"),
        ("请访问https://example.com/a?b=1。", r" https://example\.com/a\?b=1\.?( |$)"),
        ("我喜欢龘这个字。", "^I .*龘"),
        ("太好看了😍", "^[A-Za-z].*😍"),
        ("☆☆☆", "^☆☆☆$"),
        ("12345", "^12345$"),
        ("Hello, who are you?", "^[一-鿿]+，[一-鿿]+？$"),
        ("Yesterday I met Thorvaldsen at the station.", "^[一-鿿，]+ ?Thorvaldsen ?[一-鿿]*。$"),
        ("李明是我的老师。", "^Li Ming is my teacher"),
        ("张伟在杭州工作。", "^Zhang Wei .* Hangzhou"),
    ],
)
def test_what_must_come_out(bundled, text, pattern):
    assert re.search(pattern, bundled.translate(text))


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("我們明天去圖書館。", "我们明天去图书馆。"),
        ("Ｈｅｌｌｏ　　ｗｏｒｌｄ．", "Hello world."),
        ("Hel\u200blo  world.", "Hello world."),
    ],
)
def test_other_spellings_give_the_same(bundled, text, plain):
    assert bundled.translate(text) == bundled.translate(plain) != plain


def test_lines_stay_in_step(bundled):
    first, *blank, last = bundled.translate("你好\n\n   \n再见").split("\n")
    assert blank == ["", "   "] and re.match("Hello|Hi", first) and re.search("(?i)bye|see", last)


@pytest.mark.parametrize("text", ["哈哈哈哈哈哈", "never", "Quercus robur Betula pendula"])
def test_nothing_loops(bundled, text):
    output = bundled.translate(text)
    assert 0 < len(output) < 40 and not re.search(r"(?i)(\w+?)(\W*\1){3}", output)


def test_a_drawn_out_word_is_shortened_and_a_number_is_not(bundled):
    def read(text):
        (piece,) = bundled.pieces_of(text, "zh", bundled.search_config())
        return bundled.codec.decode(piece.ids, "zh")

    assert read("好好好好好，门牌是八八八八。") == "好好，门牌是八八八八。"


def test_300_characters_without_a_full_stop_are_all_translated(bundled):
    things = {"苹果": "apple", "牛奶": "milk", "咖啡": "coffee", "面包": "bread", "鸡蛋": "egg"}
    clauses = [
        f"{day}我妈妈在商店买了一些{thing}"
        for day, thing in zip(["星期一", "昨天", "上个月", "今天"] * 5, [*things] * 4, strict=True)
    ]
    text = "，".join(clauses)
    output = bundled.translate(text)
    assert len(text) > 300 and all(output.count(word) >= 3 for word in things.values())


def test_text_in_the_target_language_passes_with_a_note(bundled, caplog):
    assert bundled.translate("Good morning.", to="en") == "Good morning."
    assert "in English already" in caplog.text


@settings(max_examples=60)
@given(any_text)
def test_any_text_translates(bundled, text):
    output = bundled.translate(text)
    assert output.count("<unk>") <= text.count("<unk>")
    assert output.count("\n") == text.count("\n")
