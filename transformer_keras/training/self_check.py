"""Checks that find a broken model in seconds, and not after an hour of training.

A model that sees the future, for one, reaches a splendid loss and cannot translate at all.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import keras
import numpy as np
from keras import ops

from transformer_keras.backend import prepare_training
from transformer_keras.config import TrainingConfig
from transformer_keras.training.batching import Batch, Example, make_batch
from transformer_keras.training.pipeline import compile_model

TOLERANCE = 1e-3  # on logits in float32
OVERFIT_STEPS = 500  # at most; a sound model ends the check long before


class Finding(NamedTuple):
    name: str
    passed: bool
    advice: str  # where to look if it failed

    def __str__(self) -> str:
        return f"✓ {self.name}" if self.passed else f"✗ {self.name}: {self.advice}"


def self_check(make_model: Callable[[], keras.Model]) -> Iterator[Finding]:
    """`make_model` returns a new float32 model. The last check trains it."""
    model, rng = make_model(), np.random.default_rng(0)
    # Only the first 16 ids occur: every dictionary has them.
    words = [rng.integers(4, 16, length).tolist() for length in (3, 4, 5, 6) * 4]
    batch = make_batch([Example(*pair) for pair in zip(words[:8], words[:7:-1], strict=True)])
    yield Finding(
        "不偷看未来 no leak from the future",
        _ignores_the_future(model, batch),
        "改动后面的词，前面的输出也变了，请检查因果掩码。"
        "A later token changed an earlier output. Check the causal mask.",
    )
    yield Finding(
        "不受填充影响 padding changes nothing",
        _ignores_padding(model, batch),
        "多加几个 <pad>，输出就变了，请检查填充掩码。"
        "More <pad> changed the output. Check the padding mask.",
    )
    yield Finding(
        "逐步解码与整句一致 the cache agrees with the full pass",
        _steps_agree(model, batch),
        "step 和 call 算出的结果不同，改了其中一个就要改另一个。"
        "step and call differ. A change to one belongs in the other too.",
    )
    yield Finding(
        "能背下 8 个句对 it can learn 8 pairs by heart",
        _overfits(model, batch),
        "连这几句都学不会：解码器读到原文了吗？梯度传得回去吗？"
        "Does the decoder read the source, and do gradients reach every layer?",
    )


def _logits(model: keras.Model, source: np.ndarray, target: np.ndarray) -> np.ndarray:
    return np.asarray(ops.convert_to_numpy(model((source, target))))


def _same(first: np.ndarray, second: np.ndarray) -> bool:
    return bool(np.allclose(first, second, rtol=0, atol=TOLERANCE))


def _ignores_the_future(model: keras.Model, batch: Batch) -> bool:
    changed = batch.shifted_target.copy()
    changed[:, 2:] = 4
    before, after = (_logits(model, batch.source, t) for t in (batch.shifted_target, changed))
    return _same(before[:, :2], after[:, :2])


def _ignores_padding(model: keras.Model, batch: Batch) -> bool:
    source, target, labels = (np.pad(part, [(0, 0), (0, 5)]) for part in batch)
    plain, padded = _logits(model, *batch[:2]), _logits(model, source, target)
    return _same(plain[batch.labels != 0], padded[labels != 0])


def _steps_agree(model: keras.Model, batch: Batch) -> bool:
    memory = model.encode(ops.convert_to_tensor(batch.source))
    state, steps = model.initial_state(memory), []
    for position, token in enumerate(batch.shifted_target.T):
        logits, state = model.step(ops.convert_to_tensor(token), position, memory, state)
        steps.append(ops.convert_to_numpy(logits))
    real = batch.labels != 0
    return _same(np.stack(steps, axis=1)[real], _logits(model, *batch[:2])[real])


def _overfits(model: keras.Model, batch: Batch) -> bool:
    compile_model(model, TrainingConfig(optimizer="adam", label_smoothing=0, weight_decay=0))
    prepare_training(model)
    for step in range(1, OVERFIT_STEPS + 1):
        model.optimizer.learning_rate = min(step / 20, 1) * 0.25 / model.config.width
        model.train_on_batch(batch[:2], batch.labels)
        if step % 10 == 0:
            guesses = _logits(model, *batch[:2]).argmax(axis=-1)
            if (guesses == batch.labels)[batch.labels != 0].all():
                return True
    return False
