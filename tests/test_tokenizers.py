import os
import pickle
import re

import pytest
from conftest import run_python
from hypothesis import given
from hypothesis import strategies as st

from language.codec import Codec
from language.errors import InputError
from language.normalize import normalize
from language.settings import TextConfig
from language.vocabulary import PAD, UNKNOWN, Vocabulary


def text_config(kind="bpe", size=6000, **more):
    side = {"kind": kind, "vocabulary_size": size}
    return TextConfig.model_validate({"zh": side, "en": side, **more})


CONFIGS = {
    "words": text_config("words", 20_000),
    "characters": text_config("characters"),
    "bpe": text_config(),
    "unigram": text_config("unigram"),
    "joint": text_config(joint=True),
    "jieba first": text_config(jieba_first=True),
}


@pytest.fixture(scope="module", params=CONFIGS)
def any_codec(request, corpus):
    return Codec.learn(corpus[::4], CONFIGS[request.param])


@given(
    # ▁ is SentencePiece's own sign for a space. Translation hides it behind a placeholder.
    text=st.text(st.characters(exclude_characters="▁")) | st.text("ab n't\"'`#.,-(①ⓐ我们，"),
    language=st.sampled_from(["zh", "en"]),
)
def test_tokens_join_into_the_same_text(any_codec, text, language):
    text = normalize(text, language)
    assert any_codec.tokenizers[language].join(any_codec.split(text, language)) == text


def test_ids_decode_to_the_same_text(any_codec, corpus):
    for language in ("zh", "en"):
        texts = [pair.side(language) for pair in corpus[:400:4]]
        known = [text for text in texts if UNKNOWN not in any_codec.encode(text, language)]
        assert len(known) > 95
        assert [any_codec.decode(any_codec.encode(t, language), language) for t in known] == known


def test_a_placeholder_is_one_token(any_codec):
    assert {"①", "ⓑ"} <= set(any_codec.split("有①个ⓑ。", "zh"))
    assert UNKNOWN not in any_codec.encode("I have ① ⓑ.", "en")


def test_saved_and_loaded(any_codec, tmp_path):
    for name, data in any_codec.files().items():
        (tmp_path / name).write_bytes(data)
    loaded = Codec.load(tmp_path, any_codec.manifest())
    assert loaded.encode("我们明天去北京。", "zh") == any_codec.encode("我们明天去北京。", "zh")
    dictionary = pickle.loads((tmp_path / "en.pkl").read_bytes())
    assert type(dictionary) is dict and dictionary["<pad>"] == PAD == 0


def test_words(corpus):
    codec = Codec.learn(corpus[:50], CONFIGS["words"])
    assert codec.split("我们去图书馆。", "zh") == ["我们", "去", "图书馆", "。"]
    assert codec.split("I don't know.", "en") == ["I", "do", "##n't", "know", "##."]


def test_case_is_kept_unless_lowered(corpus, codec):
    lowered = Codec.learn(corpus[:200], text_config(lowercase=True))
    assert lowered.decode(lowered.encode("The Rain", "en"), "en") == "the rain"
    assert codec.decode(codec.encode("The Rain", "en"), "en") == "The Rain"


@pytest.mark.parametrize("kind", ["bpe", "unigram"])
def test_a_small_corpus_gets_the_size_that_fits(corpus, caplog, kind):
    size = len(Codec.learn(corpus[:50], text_config(kind, 8000)).vocabularies["zh"])
    assert size < 8000 and f"{size:,} of the 8,000" in caplog.text


def test_a_small_vocabulary_names_the_smallest_that_works(corpus):
    with pytest.raises(InputError, match=r"text\.zh\.vocabulary_size") as error:
        Codec.learn(corpus, text_config(size=500))
    smallest = int(re.findall(r"\d+", str(error.value))[-1])
    assert len(Codec.learn(corpus, text_config(size=smallest)).vocabularies["zh"]) == smallest
    with pytest.raises(InputError):
        Codec.learn(corpus, text_config(size=smallest - 1))


def test_a_dictionary_cannot_run_code(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    with pytest.raises(InputError, match=r"zh\.pkl"):
        Vocabulary.from_pickle(pickle.dumps(MakesAFolder()), "zh.pkl")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("setuptools", ["pass", "sys.modules['pkg_resources'] = None"])
def test_jieba_prints_nothing(setuptools):
    code = "from language.tokenizers import ChineseWords; assert ChineseWords().split('我们走')"
    result = run_python("-W", "default", "-c", f"import sys; {setuptools}; {code}")
    assert (result.returncode, result.stdout, result.stderr) == (0, b"", b"")
