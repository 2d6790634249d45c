from itertools import product

import numpy as np
import pytest
from keras import ops
from numpy.testing import assert_allclose
from test_models import array, small_model

from language.vocabulary import END, SPECIAL_TOKENS, START
from transformer_keras.config import SearchConfig
from transformer_keras.training.batching import Example, make_batch
from transformer_keras.translation.search import BeamSearch

WORDS = [4, 5, 6]
SOURCES = [[5, 6, 7, 8, 9, 10], [9], [4, 11, 4], [7, 7]]
LIMITS = [6, 3, 5, 4]


@pytest.fixture(
    scope="module",
    params=[{}, {"architecture": "gru"}, {"architecture": "lstm", "attention": "luong"}],
    ids=str,
)
def model(request):
    return small_model(target_size=7, tie_embeddings=False, **request.param)


@pytest.fixture(scope="module", params=[False, True], ids=["growing", "fixed shapes"])
def search(request, model):
    return BeamSearch(model, fixed_shapes=request.param)


def teacher_forced_scores(model, source, targets, length_penalty):
    batch = make_batch([Example(source, target) for target in targets])
    log_probabilities = array(ops.log_softmax(model(batch[:2])))
    chosen = np.take_along_axis(log_probabilities, batch.labels[..., None], -1)[..., 0]
    real = batch.labels != 0
    return (chosen * real).sum(axis=1) / real.sum(axis=1) ** length_penalty


@pytest.mark.parametrize("length_penalty", [0, 1])
def test_every_hypothesis_keeps_its_own_history(model, search, length_penalty):
    results = search(SOURCES, LIMITS, SearchConfig(length_penalty=length_penalty))
    for source, limit, found in zip(SOURCES, LIMITS, results, strict=True):
        tokens, scores = zip(*found, strict=True)
        assert len(set(map(tuple, tokens))) == 4 and list(scores) == sorted(scores, reverse=True)
        assert all(0 < len(ids) <= limit and set(ids) <= set(WORDS) for ids in tokens)
        assert_allclose(
            scores, teacher_forced_scores(model, source, tokens, length_penalty), atol=1e-4
        )


def test_batched_equals_one_at_a_time(search):
    config = SearchConfig()
    for source, limit, together in zip(
        SOURCES, LIMITS, search(SOURCES, LIMITS, config), strict=True
    ):
        (alone,) = search([source], [limit], config)
        assert [h.tokens for h in alone] == [h.tokens for h in together]
        assert_allclose([h.score for h in alone], [h.score for h in together], atol=1e-5)


@pytest.mark.parametrize("length_penalty", [0, 1])
def test_a_wide_beam_equals_exhaustive_search(model, search, length_penalty):
    everything = [list(ids) for length in (1, 2, 3) for ids in product(WORDS, repeat=length)]
    scores = teacher_forced_scores(model, SOURCES[0], everything, length_penalty)
    (found,) = search(SOURCES[:1], [3], SearchConfig(beam_size=40, length_penalty=length_penalty))
    assert [h.tokens for h in found] == [everything[index] for index in np.argsort(-scores)]


def test_beam_one_is_greedy(model, search):
    for source, (found,) in zip(
        SOURCES, search(SOURCES, [5] * 4, SearchConfig(beam_size=1)), strict=True
    ):
        target = [START]
        while len(target) <= 5:
            logits = array(model((np.array([[*source, END]]), np.array([target]))))[0, -1]
            allowed = range(END if len(target) > 1 else len(SPECIAL_TOKENS), len(logits))
            if (word := max(allowed, key=logits.__getitem__)) == END:
                break
            target.append(word)
        assert found.tokens == target[1:]
