import keras
import numpy as np
import pytest
from keras import ops
from numpy.testing import assert_allclose

from language.vocabulary import PAD
from transformer_keras.config import ModelConfig
from transformer_keras.models.attention import MultiHeadAttention
from transformer_keras.models.layers import positional_encoding
from transformer_keras.models.masks import combined_mask, padding_mask
from transformer_keras.models.recurrent import Recurrent
from transformer_keras.models.transformer import Transformer
from transformer_keras.training.losses import masked_accuracy, masked_loss

SOURCE = np.array([[5, 6, 7, 8, 3], [9, 4, 3, 0, 0]], "int32")
TARGET = np.array([[2, 4, 5, 6], [2, 7, 0, 0]], "int32")
LABELS = np.array([[4, 5, 6, 3], [7, 3, 0, 0]], "int32")
array = ops.convert_to_numpy


def small_model(target_size=10, **settings):
    keras.utils.set_random_seed(0)
    sizes = {"width": 16, "heads": 2, "feed_forward_width": 32, "encoder_layers": 2, "dropout": 0.1}
    network = Recurrent if "architecture" in settings else Transformer
    model = network(ModelConfig(**sizes | settings), 12, target_size)
    model((SOURCE, TARGET % target_size))
    return model


ARCHITECTURES = [
    {},
    {"norm": "post", "tie_embeddings": False},
    {"architecture": "gru"},
    {"architecture": "gru", "attention": "none", "bidirectional": False},
    {"architecture": "lstm", "attention": "luong", "tie_embeddings": False},
]


@pytest.fixture(scope="module", params=ARCHITECTURES, ids=str)
def model(request):
    return small_model(**request.param)


def test_masks():
    assert array(padding_mask(TARGET))[1, 0, 0].tolist() == [True, True, False, False]
    expected = [[1, 0, 0, 0], [1, 1, 0, 0], [1, 1, 0, 0], [1, 1, 0, 0]]
    assert array(combined_mask(TARGET))[1, 0].tolist() == expected


def test_positions_follow_the_paper():
    expected = [np.sin(7), np.cos(7), np.sin(7 / 100), np.cos(7 / 100)]
    assert_allclose(array(positional_encoding(np.array([7]), 4))[0], expected, atol=1e-6)


def test_attention_agrees_with_keras():
    rng = np.random.default_rng(0)
    x, memory = (rng.normal(size=(2, length, 16)).astype("float32") for length in (4, 5))
    ours, theirs = MultiHeadAttention(16, 2), keras.layers.MultiHeadAttention(2, 8, use_bias=False)
    output, weights = ours(x, ours.keys_values(memory), padding_mask(SOURCE))
    theirs(x, memory)
    layers = [ours.to_query, ours.to_key, ours.to_value, ours.to_output]
    for layer, variable in zip(layers, theirs.weights, strict=True):
        variable.assign(ops.reshape(layer.kernel, variable.shape))
    visible = padding_mask(SOURCE)[:, 0]
    expected = theirs(x, memory, attention_mask=visible, return_attention_scores=True)
    assert_allclose(array(output), array(expected[0]), atol=1e-5)
    assert_allclose(array(weights), array(expected[1]), atol=1e-5)


def test_a_later_token_changes_no_earlier_logit(model):
    changed = TARGET.copy()
    changed[:, 2] = 9
    before, after = (array(model((SOURCE, target))) for target in (TARGET, changed))
    assert_allclose(before[:, :2], after[:, :2], atol=1e-6)
    assert np.abs(before[:, 2] - after[:, 2]).max() > 0.01


def test_the_source_and_its_order_matter(model):
    difference = array(model((SOURCE, TARGET)) - model((SOURCE[:, [1, 0, 2, 3, 4]], TARGET)))
    assert np.abs(difference).max() > 1e-3


def test_padding_changes_neither_output_nor_loss(model):
    source, target, labels = (np.pad(a, [(0, 1), (0, 3)]) for a in (SOURCE, TARGET, LABELS))
    plain, padded = model((SOURCE, TARGET)), model((source, target))
    assert_allclose(array(padded)[:2, :4], array(plain), atol=1e-5)
    for measure in (lambda *both: masked_loss(*both, 0.1), masked_accuracy):
        assert_allclose(array(measure(labels, padded)), array(measure(LABELS, plain)), rtol=1e-5)


@pytest.mark.parametrize("max_length", [None, 4])
def test_cached_steps_equal_the_full_pass(model, max_length):
    full = array(model((SOURCE, TARGET)))
    memory = model.encode(ops.convert_to_tensor(SOURCE))
    state = model.initial_state(memory, max_length)
    for position in range(TARGET.shape[1]):
        logits, state = model.step(TARGET[:, position], position, memory, state)
        real = TARGET[:, position] != PAD
        assert_allclose(array(logits)[real], full[real, position], atol=1e-5)


def test_dropout_acts_only_in_training(model):
    inputs = SOURCE, TARGET
    assert (array(model(inputs)) == array(model(inputs))).all()
    assert (array(model(inputs, training=True)) != array(model(inputs, training=True))).any()


def test_attention_maps_ignore_padding(model):
    maps = [array(layer) for layer in model.attention_maps(SOURCE, TARGET)]
    if model.config.architecture == "transformer":
        assert np.shape(maps) == (2, 2, 2, 4, 5)
    else:
        assert np.shape(maps) == ((0,) if model.config.attention == "none" else (1, 2, 1, 4, 5))
    for layer in maps:
        assert_allclose(layer[1, :, :, :3].sum(axis=-1), 1, atol=1e-6)


def test_without_positions_the_source_is_a_bag_of_words():
    model = small_model(positional_encoding=False)
    swapped = SOURCE[:, [1, 0, 2, 3, 4]]
    assert_allclose(array(model((swapped, TARGET))), array(model((SOURCE, TARGET))), atol=1e-5)


@pytest.mark.parametrize("style", ["bahdanau", "luong"])
def test_recurrent_attention_follows_its_formula(style):
    model = small_model(architecture="gru", attention=style)
    attention, memory = model.decoder.attention, model.encode(SOURCE)
    query = np.random.default_rng(0).normal(size=(2, 16)).astype("float32")
    values = array(memory.values)[1, :3]
    keys = values @ array(attention.to_key.kernel)
    if style == "luong":
        scores = keys @ query[1] / 4
    else:
        hidden = np.tanh(query[1] @ array(attention.to_query.kernel) + keys)
        scores = hidden @ array(attention.to_score.kernel)[:, 0]
    expected = np.exp(scores) / np.exp(scores).sum() @ values
    assert_allclose(array(attention(query, memory)[0])[1], expected, atol=1e-5)


def test_tying_saves_the_output_matrix():
    assert (
        small_model(tie_embeddings=False).count_params() - small_model().count_params() == 16 * 10
    )


def test_loss_and_accuracy_values():
    logits = np.random.default_rng(0).normal(size=(2, 4, 10)).astype("float32")
    real = LABELS != PAD
    stock = keras.losses.CategoricalCrossentropy(from_logits=True, label_smoothing=0.1)
    expected = stock(np.eye(10)[LABELS[real]], logits[real])
    assert_allclose(array(masked_loss(LABELS, logits, 0.1)), array(expected), rtol=1e-5)
    guesses = np.eye(10, dtype="float32")[[[4, 5, 9, 9], [7, 9, 0, 0]]]
    assert array(masked_accuracy(LABELS, guesses)) == 3 / 6
