import pytest
from hypothesis import given
from hypothesis import strategies as st

from language.copying import learn_nouns, masked_examples
from language.glossary import Glossary
from language.numerals import spell, value_of
from language.pairs import Pair
from language.unknown_names import find_unknown_names, words_of
from language.verbatim import SLOT, find_spans


@pytest.mark.parametrize(
    ("text", "copies"),
    [
        ("共有244890人。", ["244890"]),
        ("票房突破90亿元，观众350万。", ["9 billion", "3.5 million"]),
        (
            "1.2万亿，3亿5000万，三百五十万，两万三千，3万5",
            ["1.2 trillion", "350 million", "3.5 million", "23,000", "35,000"],
        ),
        (
            "3到5万人，300多万元，100万一年，5千克",
            ["30,000 to 50,000", "over 3 million", "1 million", "5"],
        ),
        (
            "四万万人，1万2千5，两三万，十几万",
            ["400 million", "12,500", "20,000 to 30,000", "over 100,000"],
        ),
        ("2020万圣节涨了2百分点，利润是-3万，要3到5天", ["2020", "2", "-30,000", "3 to 5"]),
        ("万一下雨，周一千万别来，十万火急，几十万", []),
        ("2024年3月5日的10:30，气温-5°C", ["March 5, 2024", "10:30", "-5°C"]),
        ("我用ChatGPT和iPhone 15 Pro学C++。", ["ChatGPT", "iPhone 15 Pro", "C++"]),
        (
            "见https://example.com/a?b=1或写信给a.b@example.org。",
            ["https://example.com/a?b=1", "a.b@example.org"],
        ),
    ],
)
def test_chinese_spans(text, copies):
    assert [span.output for span in find_spans(text, "zh")] == copies


@pytest.mark.parametrize(
    ("text", "copies"),
    [
        ("It has 3.5 million people and 9 billion ants.", ["350万", "90亿"]),
        ("two hundred and fifty thousand, half a million, two cats", ["25万", "50万"]),
        ("from $2 million to $5, or 3 to 5 billion", ["200万美元", "5美元", "30亿至50亿"]),
        ("On March 5, 2024 it rose 50% to 5,200.", ["2024年3月5日", "50%", "5,200"]),
        (
            "Ask ChatGPT about COVID-19 at www.example.com/a.",
            ["ChatGPT", "COVID-19", "www.example.com/a"],
        ),
        ("$5-10, $2 to $3 million, 1.2 trillion", ["5-10美元", "200万至300万美元", "1.2万亿"]),
        ("In March 5000 came, on May 5-7, 2024.", ["5000", "2024年5月5-7日"]),
        ("May I come? It's well-known.", []),
    ],
)
def test_english_spans(text, copies):
    assert [span.output for span in find_spans(text, "en")] == copies


@given(st.integers(1, 99_999), st.integers(0, 7), st.sampled_from(["zh", "en"]))
def test_amounts_keep_their_value(digits, zeros, language):
    value = value_of(str(digits * 10**zeros))
    (span,) = find_spans(spell(value, language), language)
    assert value_of(span.output) == digits * 10**zeros


@pytest.mark.parametrize(
    ("text", "copies"),
    [
        ("Keras met Tom in Paris.", ["Keras"]),
        ("Tom met Siobhán O'Neill's cat, Élise.", ["Siobhán O'Neill", "Élise"]),
        ("Cats met NASA in Jean-Luc, Oslo.", ["NASA", "Jean-Luc", "Oslo"]),
        ("TOM MET ChatGPT Turbo in paris, oslo.", ["ChatGPT", "Turbo"]),
        ("Can Li Xiaoyu?", []),
        ("Sgt. Li Xiaoyu met Li Qiang and Li Thompson.", ["Thompson"]),
    ],
)
def test_names_that_training_lacked_are_copied(text, copies):
    known = words_of(["Tom met Li in Paris.", "Cat can"])
    assert [span.output for span in find_spans(text, "en", known_words=known)] == copies


@given(st.text("AZabnÉé' -.,1"))
def test_no_word_of_a_training_sentence_is_unknown(text):
    assert not list(find_unknown_names(text, words_of([text])))


def test_glossary_takes_the_longest_whole_term():
    glossary = Glossary([("学习", "learning"), ("機器學習", "machine learning"), ("猫", "cat")])

    def copies(text, language):
        return [s.output for s in find_spans(text, language, terms=glossary.find(text, language))]

    assert copies("我学习机器学习", "zh") == ["learning", "machine learning"]
    assert copies("Cats concatenate Machine Learning", "en") == ["猫", "機器學習"]


@pytest.mark.parametrize("language", ["zh", "en"])
def test_training_masks_both_sides_alike(language):
    pairs = [Pair("它卖5200元。", "It costs 5,200 yuan."), Pair("他有3只猫。", "He has pets.")]
    masked, untouched = masked_examples(pairs, language, 0, seed=0)
    slot = SLOT.findall(masked[0])[0]
    assert set(masked) == {f"它卖{slot}元。", f"It costs {slot} yuan."}
    assert set(untouched) == set(pairs[1])


def test_extra_examples_mask_a_word_and_its_translation(corpus):
    assert learn_nouns(corpus)["library"] == "图书馆"
    extra = list(masked_examples(corpus, "zh", 0.05, seed=0))[len(corpus) :]
    assert len(extra) == len(corpus) // 40 * 2
    for source, target in extra:
        assert sorted(SLOT.findall(source)) == sorted(SLOT.findall(target)) != []
