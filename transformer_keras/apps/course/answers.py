"""Right answers to the exercises, in NumPy. Look here only after you have tried.

Each has switches that make one of the usual mistakes, so that a check can recognise it.
"""

import math
from collections import Counter

import numpy as np

Array = np.ndarray


def padding_mask(tokens: Array, inverted: bool = False, flat: bool = False) -> Array:
    visible = (tokens == 0) if inverted else (tokens != 0)
    return visible if flat else visible[:, None, None, :]


def causal_mask(
    length: int, inverted: bool = False, transposed: bool = False, no_diagonal: bool = False
) -> Array:
    visible = np.tri(length, k=-no_diagonal, dtype=bool)
    return ~visible if inverted else visible.T if transposed else visible


def positional_encoding(
    length: int,
    width: int,
    halves: bool = False,
    swapped: bool = False,
    no_two: bool = False,
    from_one: bool = False,
) -> Array:
    exponents = np.arange(0, width, 2) / width / (2 if no_two else 1)
    angles = (np.arange(length)[:, None] + from_one) / 10_000**exponents
    waves = [np.cos(angles), np.sin(angles)] if swapped else [np.sin(angles), np.cos(angles)]
    return np.stack(waves, axis=1 if halves else 2).reshape(length, width)


def softmax(scores: Array, first_axis: bool = False, unstable: bool = False) -> Array:
    axis = 0 if first_axis else -1
    powers = np.exp(scores if unstable else scores - scores.max(axis, keepdims=True))
    return np.asarray(powers / powers.sum(axis, keepdims=True))


def attention(
    query: Array,
    key: Array,
    value: Array,
    visible: Array,
    unscaled: bool = False,
    no_root: bool = False,
    inverted: bool = False,
    unmasked: bool = False,
    zeroed: bool = False,
    masked_late: bool = False,
) -> Array:
    scores = query @ key.T / query.shape[-1] ** (0 if unscaled else 1 if no_root else 0.5)
    if not (unmasked or masked_late):
        scores = np.where(visible != inverted, scores, 0 if zeroed else -1e9)
    return np.asarray(softmax(scores) * (visible if masked_late else 1) @ value)


def split_heads(x: Array, heads: int, reshaped: bool = False, unswapped: bool = False) -> Array:
    batch, length, _ = x.shape
    if reshaped:
        return x.reshape(batch, heads, length, -1)
    x = x.reshape(batch, length, heads, -1)
    return x if unswapped else x.transpose(0, 2, 1, 3)


def learning_rate(
    step: int, width: int, warmup: int, maximum: bool = False, no_width: bool = False
) -> float:
    choose = max if maximum else min
    return float((1 if no_width else width**-0.5) * choose(step**-0.5, step * warmup**-1.5))


def masked_loss(
    labels: Array,
    probabilities: Array,
    unmasked: bool = False,
    over_all: bool = False,
    summed: bool = False,
    negative: bool = False,
) -> float:
    losses = -np.log(probabilities[np.arange(len(labels)), labels])
    counted = losses if unmasked else losses[labels != 0]
    total = -counted.sum() if negative else counted.sum()
    return float(total / (1 if summed else len(labels) if over_all else len(counted)))


def beam_step(
    scores: Array,
    log_probabilities: Array,
    no_history: bool = False,
    each_beam: bool = False,
    worst: bool = False,
    multiplied: bool = False,
) -> list[tuple[int, int]]:
    if each_beam:
        return list(enumerate(log_probabilities.argmax(axis=1)))
    history = 0 if no_history else scores[:, None]
    totals = history * log_probabilities if multiplied else history + log_probabilities
    best = np.argsort(totals if worst else -totals, axis=None)[: len(scores)]
    return [divmod(index, totals.shape[1]) for index in best]


def bleu(
    output: list[str],
    reference: list[str],
    unclipped: bool = False,
    no_penalty: bool = False,
    arithmetic: bool = False,
    rewards_length: bool = False,
) -> float:
    precisions = []
    for n in range(1, 5):
        ours, theirs = (
            Counter(tuple(words[at : at + n]) for at in range(len(words) - n + 1))
            for words in (output, reference)
        )
        matches = (
            sum(ours[g] for g in ours if g in theirs) if unclipped else (ours & theirs).total()
        )
        precisions.append(matches / ours.total())
    mean = sum(precisions) / 4 if arithmetic else math.prod(precisions) ** 0.25
    penalty = 1 if no_penalty else math.exp(1 - len(reference) / len(output))
    return float(100 * mean * (penalty if rewards_length else min(penalty, 1)))
