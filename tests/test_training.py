import csv

import keras
import numpy as np
import pytest
import tensorflow as tf
from conftest import tiny_config
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from test_models import LABELS, SOURCE, TARGET, array, small_model
from test_readers import typed, write

from transformer_keras import InputError, Translator, load_config
from transformer_keras.config import Config, flatten
from transformer_keras.training.batching import Batch, Batches, Example, drop_words, make_batch
from transformer_keras.training.history import best_row, rows_without_progress
from transformer_keras.training.losses import masked_loss
from transformer_keras.training.optimizers import Muon
from transformer_keras.training.pipeline import train
from transformer_keras.training.sampling import OwnGuesses
from transformer_keras.training.schedule import learning_rate, linear_schedule, teacher_forcing


@given(
    st.lists(st.tuples(st.integers(1, 40), st.integers(1, 40)), min_size=1, max_size=80),
    st.booleans(),
)
def test_an_epoch_holds_each_example_once_within_the_budget(lengths, fixed_shapes):
    examples = [Example([n + 4] * s, [n + 4] * t) for n, (s, t) in enumerate(lengths)]
    batches = Batches(examples, 100, seed=1, fixed_shapes=fixed_shapes)
    for epoch in (1, 0):
        taken = [batches[epoch * len(batches) + index] for index in range(len(batches))]
        first_tokens = [int(n) for batch in taken for n in batch.source[:, 0] if n]
        assert sorted(first_tokens) == list(range(4, len(examples) + 4))
        assert all(max(batch.source.size, batch.labels.size) <= 100 for batch in taken)
        assert not fixed_shapes or len({tuple(part.shape for part in b) for b in taken}) <= 4


def test_the_target_is_shifted():
    batch = Batches([Example([7, 8], [5, 6])], 100, seed=0)[0]
    assert [part.tolist() for part in batch] == [[[7, 8, 3]], [[2, 5, 6]], [[5, 6, 3]]]


def test_word_dropout_hides_only_words_and_never_labels():
    batch = make_batch([Example([7] * 2000, [8] * 2000), Example([7], [8])])
    dropped = drop_words(batch, 0.2, np.random.default_rng(0))
    changes = [before[before != after] for before, after in zip(batch, dropped, strict=True)]
    assert [set(changed) for changed in changes] == [{7}, {8}, set()]
    assert_allclose([(part == 1).sum() / 2000 for part in dropped], [0.1, 0.2, 0], atol=0.02)


@pytest.mark.parametrize("smoothing", [0, 0.1])
def test_the_loss_gradient_is_that_of_keras_cross_entropy(smoothing):
    logits = tf.Variable(np.random.default_rng(0).normal(size=(*LABELS.shape, 30)), dtype="float32")
    with tf.GradientTape(persistent=True) as tape:
        each = keras.losses.categorical_crossentropy(np.eye(30)[LABELS], logits, True, smoothing)
        losses = 3 * masked_loss(LABELS, logits, smoothing), 3 * tf.reduce_mean(each[LABELS != 0])
    assert_allclose(*losses, rtol=1e-5)
    assert_allclose(*(tape.gradient(loss, logits) for loss in losses), atol=1e-6)


def test_schedules():
    base = load_config("base")
    rates = [
        learning_rate(step, None, base.training, base.model.width) for step in (2000, 4000, 16000)
    ]
    assert_allclose(rates, [3.494e-4, 6.988e-4, 3.494e-4], rtol=1e-3)
    assert_allclose(
        [linear_schedule(step, 100, 10) for step in (5, 30, 71, 100)], [0.5, 1, 0.5, 1 / 60]
    )


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
@pytest.mark.parametrize("shape", [(16, 64), (64, 16)])
def test_muon_keeps_directions_and_evens_their_sizes(dtype, shape):
    left, _, right = np.linalg.svd(np.random.default_rng(0).normal(size=shape), full_matrices=False)
    gradient = (left * np.geomspace(1e-3, 1e-4, 16) @ right).astype("float32")
    muon = Muon(dtype)
    update = array(muon.zeropower_via_newtonschulz5(keras.ops.array(gradient), muon.ns_steps))
    assert_allclose(left.T @ update @ right.T, 0.95 * np.eye(16), atol=0.35)


def test_settings():
    assert load_config("laptop") == Config()
    assert load_config("smoke", {"model.width": "128"}).model.width == 128
    for changes, message in [
        ({"model.widht": 8}, r"model\.widht: no such setting"),
        ({"model.width.x": 8}, "no such setting"),
        ({"model.heads": 3}, "multiple of heads"),
        ({"training.epochs": "many"}, r"training\.epochs"),
        ({"text.joint": True, "text.zh.kind": "words"}, "joint needs"),
    ]:
        with pytest.raises(InputError, match=message):
            load_config("laptop", changes)


def test_settings_pasted_from_a_web_page(tmp_path):
    assert load_config(write(tmp_path, "model:\n\xa0\xa0heads:\xa02\n")).model.heads == 2


def test_a_settings_file_in_gbk(tmp_path):
    path = write(
        tmp_path, "# 我的设置\ntraining:\n  learning_rate: 1e-3\n".encode("gbk"), "my.yaml"
    )
    changed = set(flatten(load_config(path).model_dump())) - set(flatten(Config().model_dump()))
    assert changed == {("training.learning_rate", 0.001)}


@pytest.mark.parametrize("architecture", ["transformer", "gru", "lstm"])
def test_one_model_overfits_32_pairs_both_ways(corpus, tmp_path, architecture, monkeypatch):
    # Train on the very sentences that are asked for, final marks and all.
    monkeypatch.setattr("transformer_keras.training.data.UNPUNCTUATED_SHARE", 0)
    pairs = [pair for pair in corpus if len(pair.zh) < 9 and pair.zh[:-1].isalpha()][:32]
    for part in ("train", "dev"):
        write(tmp_path, typed(pairs), f"{part}.tsv")
    config = tiny_config(direction="both", steps=200, dev_sentences=32, word_dropout=0)
    model = {"width": 64, "dropout": 0, "architecture": architecture}
    train(tmp_path, tmp_path / "run", config.override({"model": model}))
    translator = Translator.load(tmp_path / "run")
    chinese, english = map(list, zip(*pairs, strict=True))
    assert translator.translate(chinese + english) == english + chinese


def test_history(trained_run):
    with (trained_run / "history.csv").open() as file:
        (row,) = csv.DictReader(file)
    assert row["step"] == "20" and 0 < float(row["dev_loss"]) < np.log(300)
    (events,) = (trained_run / "tensorboard").iterdir()
    assert b"dev_bleu" in events.read_bytes()


def test_the_best_row_and_patience():
    scores = [(0.0, 5.0), (9.0, 3.0), (8.0, 2.5), (8.5, 2.6), (8.9, 2.7)]
    history = [
        {"step": n, "dev_bleu": bleu, "dev_loss": loss} for n, (bleu, loss) in enumerate(scores)
    ]
    assert best_row(history)["step"] == 1
    assert rows_without_progress(history) == 2


def test_early_stopping_keeps_the_best_model(prepared, tmp_path, monkeypatch):
    from transformer_keras.training.validation import Validator

    bleus, snapshots = iter([1, 5, 4, 3]), []

    def translate(self):
        snapshots.append(self.translator.search.model.get_weights())
        return next(bleus), []

    monkeypatch.setattr(Validator, "translate", translate)
    monkeypatch.setattr(Validator, "loss", lambda _: 1.0)
    history = train(prepared, tmp_path, tiny_config(evaluate_every=2, patience=2))
    assert [row["step"] for row in history] == [2, 4, 6, 8]
    np.testing.assert_equal(Translator.load(tmp_path).search.model.get_weights(), snapshots[1])


@pytest.mark.parametrize("precision", ["mixed_bfloat16", "mixed_float16"])
def test_mixed_precision_and_accumulation_learn(prepared, tmp_path, precision):
    (row,) = train(prepared, tmp_path, tiny_config(precision=precision, accumulate=2))
    assert row["step"] == 20 and row["dev_loss"] < np.log(300) - 0.3


def test_teacher_forcing_falls_in_a_straight_line():
    config = tiny_config(teacher_forcing=0.9, final_teacher_forcing=0.5).training
    assert_allclose([teacher_forcing(step, 100, config) for step in (0, 50, 100)], [0.9, 0.7, 0.5])
    assert teacher_forcing(100, 100, tiny_config(teacher_forcing=0.8).training) == 0.8


@pytest.mark.parametrize("settings", [{}, {"architecture": "gru"}], ids=str)
def test_scheduled_sampling_feeds_back_the_models_own_guesses(settings):
    model, rng = small_model(**settings), np.random.default_rng(0)
    batch, guesses = Batch(SOURCE, TARGET, LABELS), OwnGuesses(model, fixed_shapes=False)
    np.testing.assert_equal(guesses.mix_into(batch, 1, rng), batch)
    source, target, labels = guesses.mix_into(batch, 0, rng)
    likeliest_words = array(model((source, target)))[:, :-1, 4:].argmax(axis=-1) + 4
    np.testing.assert_equal(target[:, 1:], likeliest_words * (TARGET[:, 1:] != 0))
    np.testing.assert_equal(labels, LABELS)
