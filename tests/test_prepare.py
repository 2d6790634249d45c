import json
from collections import Counter

import pytest
from conftest import SMALL_CORPUS
from hypothesis import given
from hypothesis import strategies as st
from test_readers import typed, write

from language.corpus.cleaning import clean
from language.corpus.prepared import load_pairs
from language.corpus.splitting import split
from language.errors import InputError
from language.normalize import fold
from language.pairs import Pair
from language.settings import CorpusConfig
from transformer_keras.apps.cli import main

DIRTY = {
    Pair("", "Hello."): "empty",
    Pair("☆☆☆", "***"): "symbols only",
    Pair("你\ufffd好。", "Hello."): "garbled or repeated characters",
    Pair("啊" * 20, "Ah, that is what it was all about."): "garbled or repeated characters",
    Pair("Hello.", "你好。"): "wrong language",
    Pair("私は学生です。", "I am a student."): "wrong language",
    Pair("我们去吃饭，" * 400, "We go and eat, " * 500): "too long",
    Pair("好。", "This sentence says far more than the other side could ever do."): "length ratio",
    Pair("我們走吧!", "Let’s go!"): "duplicate",
}


def test_each_dropped_pair_has_its_reason():
    good = Pair("我们走吧！", "Let's go!")
    cleaned = clean([good, *DIRTY], CorpusConfig())
    assert cleaned.pairs == [good]
    assert cleaned.dropped == Counter(DIRTY.values())


def sentences(pairs):
    return {fold(text) for pair in pairs for text in pair}


near_duplicates = st.builds(
    Pair,
    st.builds(
        "{}{}{}".format, st.sampled_from("们們"), st.integers(0, 60), st.sampled_from("。！")
    ),
    st.builds("{}{}{}".format, st.sampled_from("aA"), st.integers(0, 60), st.sampled_from(".?")),
)


@given(st.lists(near_duplicates, max_size=60), st.integers(0, 99))
def test_the_split_never_leaks_and_loses_nothing(pairs, seed):
    pairs = [*pairs, Pair("一", "one"), Pair("二", "two")]
    parts = split(pairs, CorpusConfig(seed=seed))
    assert parts.train and parts.dev
    assert not sentences(parts.train) & sentences(parts.dev + parts.test)
    assert not sentences(parts.dev) & sentences(parts.test)
    assert sorted(parts.train + parts.dev + parts.test) == sorted(pairs)


def test_the_seed_decides_the_split(corpus):
    first, again, second = (split(corpus, CorpusConfig(seed=seed)) for seed in (1, 1, 2))
    assert first == again != second
    assert len(first.dev) == len(first.test) == len(corpus) // 20


def test_one_family_cannot_be_split():
    with pytest.raises(InputError, match="Too few"):
        split([Pair("你好", "Hi"), Pair("你好", "Hello")], CorpusConfig())


def test_given_sets_are_kept_and_train_is_filtered(corpus, tmp_path):
    dev = [Pair(corpus[0].zh[:-1] + "!", "Something else."), Pair("圖書館", "library")]
    test = [Pair("别的句子。", corpus[1].en.upper()), Pair("☆", "*")]
    given = [f"--{n}={write(tmp_path, typed(p), n)}" for n, p in [("dev", dev), ("test", test)]]
    out = tmp_path / "out"
    assert main(["prepare", str(write(tmp_path, typed(corpus[:50]))), f"--out={out}", *given]) == 0
    assert [load_pairs(out, part) for part in ("train", "dev", "test")] == [corpus[2:50], dev, test]
    report = json.loads((out / "report.json").read_text(encoding="utf-8"))
    assert report["dropped"]["also in dev or test"] == 2
    assert report["vocabulary"]["en"]["train"]["unknown_rate"] == 0
    assert report["vocabulary"]["zh"]["dev"]["unknown_rate"] > 0


def test_earlier_data_is_replaced_only_when_asked(tmp_path, capsys):
    command = ["prepare", str(SMALL_CORPUS[0]), "--out", str(tmp_path)]
    assert main(command) == main(command) == 0  # the same again does no harm
    before = load_pairs(tmp_path, "dev")
    assert main([*command, "--set", "corpus.seed=2"]) == 1
    assert "--overwrite" in capsys.readouterr().err and load_pairs(tmp_path, "dev") == before
    assert main([*command, "--set", "corpus.seed=2", "--overwrite"]) == 0
    assert load_pairs(tmp_path, "dev") != before
    assert main(["prepare", str(tmp_path / "train.tsv"), f"--out={tmp_path}", "--overwrite"]) == 1
