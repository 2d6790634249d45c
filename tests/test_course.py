import inspect
from functools import partial

import numpy as np
import pytest
from keras import ops
from numpy.testing import assert_allclose
from sacrebleu import corpus_bleu
from test_models import array

from transformer_keras.apps.course import answers
from transformer_keras.apps.course.exercises import Marks, find_fault, make_exercises
from transformer_keras.config import ModelConfig
from transformer_keras.models import attention, layers, masks, transformer
from transformer_keras.training import losses, schedule
from transformer_keras.training.self_check import self_check

EXERCISES = make_exercises()


@pytest.mark.parametrize("name", EXERCISES)
def test_a_check_passes_the_right_answer_and_names_each_mistake(name):
    right, exercise = getattr(answers, name), EXERCISES[name]
    assert find_fault(right, right, exercise) == ""
    switches = {n for n, p in inspect.signature(right).parameters.items() if p.default is False}
    assert switches == exercise.mistakes.keys()
    for switch, message in exercise.mistakes.items():
        assert find_fault(partial(right, **{switch: True}), right, exercise) == message


# Written apart from the answers: the package's own code, and sacreBLEU.
INDEPENDENT = {
    "padding_mask": lambda tokens: array(masks.padding_mask(tokens)),
    "causal_mask": lambda length: array(masks.causal_mask(length)),
    "positional_encoding": lambda n, width: array(layers.positional_encoding(np.arange(n), width)),
    "softmax": lambda scores: array(ops.softmax(scores - 500)),
    "attention": lambda *a: array(attention.scaled_dot_product_attention(*a)[0]),
    "split_heads": lambda x, h: array(attention.MultiHeadAttention(x.shape[-1], h).split_heads(x)),
    "learning_rate": schedule.paper_schedule,
    "masked_loss": lambda y, p: array(losses.masked_loss(y[None], np.log(p[None], dtype="f"))),
    "beam_step": lambda scores, table: sorted(
        np.ndindex(table.shape), key=lambda at: -scores[at[0]] - table[at]
    )[: len(scores)],
    "bleu": lambda ours, theirs: corpus_bleu([" ".join(ours)], [[" ".join(theirs)]]).score,
}


@pytest.mark.parametrize("name", EXERCISES)
def test_the_answers_are_right(name):
    for arguments in EXERCISES[name].inputs:
        assert_allclose(
            getattr(answers, name)(*arguments), INDEPENDENT[name](*arguments), 1e-4, 1e-9
        )
    assert find_fault(INDEPENDENT[name], getattr(answers, name), EXERCISES[name]) == ""


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (lambda n: None, "Is return missing"),
        (lambda n: 1 / 0, "ZeroDivisionError"),
        (lambda n: np.tri(n), "type is bool"),
        (lambda n: np.tri(n + 1, dtype=bool), "should be (4, 4)"),
        (lambda n: np.eye(n, dtype=bool), "the values are not"),
        (lambda n: np.triu(np.ones((n, n), bool), 1), "inverted"),
    ],
)
def test_the_latest_attempt_counts(body, message, capsys):
    def causal_mask(length):
        return body(length)

    marks = Marks()
    marks.check(answers.causal_mask)
    marks.check(answers.bleu)
    marks.check(causal_mask)
    marks.summary()
    printed = capsys.readouterr().out
    assert message in printed and printed.endswith("1 / 10\n")


def step_at_position_0(self, token, position, memory, state, step=transformer.Transformer.step):
    return step(self, token, 0, memory, state)


def deaf_encode(self, source, training=False, encode=transformer.Transformer.encode):
    return encode(self, ops.ones_like(source)[:, :1], training)


@pytest.mark.parametrize(
    ("fault", "failures"),
    [
        (None, []),
        ((transformer, "combined_mask", masks.padding_mask), [0, 2]),
        ((transformer, "padding_mask", lambda tokens: masks.padding_mask(tokens + 1)), [1]),
        ((transformer.Transformer, "step", step_at_position_0), [2]),
        ((transformer.Transformer, "encode", deaf_encode), [3]),
    ],
)
def test_the_self_check_finds_each_fault(monkeypatch, fault, failures):
    if fault:
        monkeypatch.setattr(*fault)
    config = ModelConfig(width=32, feed_forward_width=64, encoder_layers=1, decoder_layers=1)
    findings = self_check(lambda: transformer.Transformer(config, 20, 20))
    assert [number for number, finding in enumerate(findings) if not finding.passed] == failures
