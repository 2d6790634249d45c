"""The text handling round a model. Scripted searches stand in for the model where they can."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from language.glossary import Glossary
from language.vocabulary import NUMBER_SLOTS, TERM_SLOTS
from transformer_keras import InputError, Translator
from transformer_keras.config import ModelConfig, SearchConfig
from transformer_keras.translation.hypothesis import Hypothesis
from transformer_keras.translation.model_folder import ModelInfo

AWKWARD = [
    *"我好，。？ \n\r①ⓐⓑ▁😍龘-.1(“”",
    "Hi",
    "3万",
    "a.com",
    "<unk>",
    "\ud800",
    "1. ",
    "March 5",
]
any_text = st.text() | st.lists(st.sampled_from(AWKWARD), max_size=40).map("".join)


def scripted(codec, reply, direction="zh-en", glossary=None):
    """Return a translator whose model answers `reply(source)`: one text, or several, best first."""
    codec = codec.shared()
    seen = []

    def search(sources, limits, config):
        results = []
        for ids in sources:
            tokens = "".join(codec.vocabularies["zh"].tokens[index] for index in ids)
            seen.append(tokens.replace("▁", " ").strip())
            texts = reply(seen[-1])
            texts = [texts] if isinstance(texts, str) else texts
            target = "zh" if tokens.startswith("▁") else "en"
            results.append(
                [Hypothesis(codec.encode(t, target), -1.0 - n) for n, t in enumerate(texts)]
            )
        return results

    info = ModelInfo(
        model=ModelConfig(),
        direction=direction,
        search=SearchConfig(),
        max_source_tokens=20,
        length_ratio=1,
    )
    translator = Translator(search, codec, info, glossary)
    translator.seen = seen
    return translator


def test_a_paragraph_goes_sentence_by_sentence(codec):
    translator = scripted(codec, lambda _: "Yes.")
    assert translator.translate("我饿了。你呢？我们去吃饭吧。他不来。明天见！") == " ".join(
        ["Yes."] * 5
    )
    assert translator.seen == ["我饿了。", "你呢？", "我们去吃饭吧。", "他不来。", "明天见！"]


def test_abbreviations_end_no_sentence(codec):
    translator = scripted(codec, lambda s: "他 ① 来 。" if "①" in s else "他 好 ， 吗 ？", "en-zh")
    assert translator.translate("Mr. Li came at 3.30 p.m. He was late.") == "他3.30来。他好，吗？"


def test_a_long_sentence_is_translated_whole(codec, corpus):
    clauses = [pair.zh[:-1] for pair in corpus if re.fullmatch("[一-鿿]{8,12}。", pair.zh)][:30]
    translator = scripted(codec, lambda _: "We go.")
    output = translator.translate("，".join(clauses))
    assert "，".join(translator.seen) == "，".join(clauses)
    assert output == "We go" + ", we go" * (len(translator.seen) - 1) + "."


def test_the_length_of_pieces_is_a_search_setting(codec):
    translator = scripted(codec, lambda _: "Go.")
    text = "我们今天去学校，他们明天去公园。"
    assert translator.translate(text) == "Go."
    assert (
        translator.translate(text, max_source_tokens=len(codec.encode(text, "zh")) - 1) == "Go, go."
    )


def test_text_without_any_mark_is_cut_but_not_lost(codec):
    translator = scripted(codec, lambda _: "Go.")
    text = "".join(sorted(c for c in codec.alphabets["zh"] if "丑" < c < "劳"))
    translator.translate(text)
    assert len(translator.seen) > 2 and "".join(translator.seen) == text


def test_lines_stay_in_step(codec):
    translator = scripted(codec, lambda _: "Hi.")
    assert translator.translate(["你好", "", "   ", "再见"]) == ["Hi.", "", "   ", "Hi."]
    assert translator.translate("你好\n\n再见") == "Hi.\n\nHi."
    assert translator.translate([]) == []


@pytest.mark.parametrize(
    "text", ["☆☆☆", "12345", "https://example.com/a", "Привет", "元気ですか。"]
)
def test_nothing_to_translate_is_returned_as_it_is(codec, text):
    assert scripted(codec, lambda _: "Wrong.", "both").translate(text) == text


def test_the_wrong_language_passes_with_a_note(codec, caplog):
    translator = scripted(codec, lambda _: "Wrong.")
    assert translator.translate("Hello there.") == "Hello there."
    assert "in English already, and the model is zh-en" in caplog.text
    with pytest.raises(InputError, match="not into zh"):
        translator.translate("Hello.", to="zh")


def test_a_two_way_model_tells_the_direction_line_by_line(codec):
    translator = scripted(codec, lambda source: "好。" if source.isascii() else "Good.", "both")
    assert translator.translate(["很好。", "Fine."]) == ["Good.", "好。"]
    assert translator.translate(["很好。", "Fine."], to="zh") == ["很好。", "好。"]


@pytest.mark.parametrize(
    ("text", "reply", "expected"),
    [
        ("我用Python写了500行。", "I wrote ① lines in ⓐ.", "I wrote 500 lines in Python."),
        ("我用Python写了500行。", "I wrote ① ① lines ④.", "I wrote 500 lines Python."),
        ("共有350万人。", ["There are many.", "There are ①."], "There are 3.5 million."),
        ("我喜欢龘这个字。", "I like ⓐ.", "I like 龘."),
        ("1. 太好看了😍", "So nice!", "1. So nice! 😍"),
        ("二、我喜欢猫。", "I like cats.", "2. I like cats."),
        ("我投了40份。", "I sent ①:00.", "I sent 40."),
        ("哈哈", "Ha ha ha ha ha ha ha ha.", "Ha."),
        ("你好", [".", "Hi."], "Hi."),
        ("你好", ".", "你好"),
    ],
)
def test_outputs_are_chosen_and_mended(codec, text, reply, expected):
    assert scripted(codec, lambda _: reply).translate(text) == expected


def test_more_numbers_than_placeholders(codec):
    def echo(source):
        return " and ".join(re.findall(f"[{NUMBER_SLOTS}{TERM_SLOTS}]", source)) + "."

    numbers = [str(n) for n in range(101, 112)]
    output = scripted(codec, echo).translate("和".join(numbers))
    assert re.findall(r"\d+", output) == numbers


def test_glossary(codec, tmp_path):
    (tmp_path / "terms.txt").write_bytes("注意力机制 = attention\n".encode("gbk"))
    translator = scripted(
        codec, lambda _: "I like ⓐ.", glossary=Glossary.load(tmp_path / "terms.txt")
    )
    assert translator.translate(["我喜欢注意力机制。", "注意力机制"]) == [
        "I like attention.",
        "attention",
    ]


def test_scores_and_alternatives(codec):
    result = scripted(codec, lambda _: ["Hi.", "Hello.", "Hi."]).translate_with_scores("你好。")
    assert (result.text, result.score, result.alternatives) == ("Hi.", -1, (("Hello.", -2),))


def test_limits(codec):
    translator = scripted(codec, lambda _: "Hi.")
    for text, options in [
        ("好" * 100_001, {}),
        ([None], {}),
        ("好", {"beam_size": 0}),
        ("好", {"beem": 1}),
    ]:
        with pytest.raises(InputError):
            translator.translate(text, **options)


@settings(max_examples=400)
@given(text=any_text, reply=st.sampled_from(["", "好 ① ⓐ ⓐ", "Go ④.", "."]))
def test_any_text_and_any_reply(codec, text, reply):
    output = scripted(codec, lambda _: reply, "both").translate(text)
    assert output.count("\n") == text.count("\n")
    assert any(map(str.isalnum, output)) or not re.search("[我好H]", text)


@given(
    st.lists(st.integers(1000, 10**12).map(str) | st.sampled_from(["GPU", "a@b.cn"]), max_size=9)
)
def test_copies_survive_a_model_that_ignores_them(codec, copies):
    output = scripted(codec, lambda _: "No.").translate("和".join(["我", *copies]) + "。")
    assert sorted(re.findall(r"\d+|GPU|a@b\.cn", output)) == sorted(copies)
