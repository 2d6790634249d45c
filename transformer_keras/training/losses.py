"""Loss and accuracy over real tokens. Padding counts for nothing in either."""

from keras import ops

from language.vocabulary import PAD
from transformer_keras.models.seq2seq import Tensor


def masked_mean(values: Tensor, labels: Tensor) -> Tensor:
    real = ops.cast(ops.not_equal(labels, PAD), "float32")
    return ops.sum(values * real) / ops.maximum(ops.sum(real), 1.0)


def masked_loss(labels: Tensor, logits: Tensor, label_smoothing: float = 0.0) -> Tensor:
    """Cross-entropy for each real token, from labels [B, T] and logits [B, T, V].

    Smoothing takes that share of probability from the right token and spreads it over all.
    """
    size = logits.shape[-1]
    wanted = ops.one_hot(ops.cast(labels, "int32"), size)
    wanted = wanted * (1 - label_smoothing) + label_smoothing / size
    return masked_mean(-ops.sum(wanted * ops.log_softmax(logits), axis=-1), labels)


def masked_accuracy(labels: Tensor, logits: Tensor) -> Tensor:
    _, likeliest = ops.top_k(logits, 1)  # faster than argmax, which Keras guards against -0.0
    correct = ops.equal(likeliest[..., 0], ops.cast(labels, "int32"))
    return masked_mean(ops.cast(correct, "float32"), labels)
