import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from language.normalize import fold, normalize
from language.scripts import language_of

AWKWARD = [*"看著显妳乾燥薴们們，。,.?!:;\"'()（）“”「」… \t\u200b\u200dａ１a1<>&#/-《》"]
AWKWARD += ["&amp;", "lt;", "<b>", "<br>", "...", "甚", "麼", "é", "\u0301", "😍"]
texts = st.text() | st.lists(st.sampled_from(AWKWARD)).map("".join)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("他看著我", "他看着我"),
        ("乾隆喜歡乾燥的天氣", "乾隆喜欢干燥的天气"),
        ("妳在看甚麼？她看著書。", "你在看什么？她看着书。"),
        ("他是著名作家，穿著白衣。", "他是著名作家，穿着白衣。"),
        ("你好 , 世界 !", "你好，世界！"),
        ('他说:"好."', "他说：“好。”"),
        ("他說「走」(真的)", "他说“走”（真的）"),
        ("ＡＢＣ１２３在10：30", "ABC123在10:30"),
        ("<p>研发&amp;测试</p>", "研发&测试"),
        ("我 喜欢 New York .", "我喜欢New York。"),
    ],
)
def test_chinese(text, expected):
    assert normalize(text, "zh") == expected


@pytest.mark.parametrize(
    "text",
    [
        "这本著作的效果很显著",
        "打开文件，执行程序",
        "他编著了教材，以严谨著称。",
        "本书由鲁迅著",
        "请用<div>标签。",
        "《呐喊》，鲁迅著。",
        "请访问https://example.com/a?b=1&copy=2。",
        "共3,000人，面积5m²，List<T>和a<b。",
        "一家人👨‍👩‍👧",
    ],
)
def test_clean_chinese_is_unchanged(text):
    assert normalize(text, "zh") == text


@pytest.mark.parametrize(
    "text",
    [
        "Hello  world.",
        "Ｈｅｌｌｏ　ｗｏｒｌｄ．",
        "Hel\u200blo world .",
        "<i>Hello</i>&nbsp;world。",
    ],
)
def test_english(text):
    assert normalize(text, "en") == "Hello world."


@settings(max_examples=600)
@given(texts, st.sampled_from(["zh", "en"]))
def test_normalising_is_idempotent_and_gives_one_line(text, language):
    once = normalize(text, language)
    assert normalize(once, language) == once
    assert len(once.splitlines()) <= 1 and "\t" not in once


def test_fold_ignores_script_case_and_punctuation():
    assert fold("我們走吧！") == fold("我们 走吧。") != fold("我们走。")
    assert fold("Let’s GO!") == fold("lets go")


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("我在用ChatGPT写论文", "zh"),
        ("我喜欢The Lord of the Rings", "zh"),
        ("What does 谢谢 mean?", "en"),
        ("never", "en"),
        ("☆☆☆ 12345", None),
    ],
)
def test_language_of(text, language):
    assert language_of(text) == language
