"""Loss and accuracy over real tokens. Padding counts for nothing in either."""

from collections.abc import Callable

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
    labels, size = ops.cast(labels, "int32"), logits.shape[-1]

    @ops.custom_gradient
    def cross_entropy(logits: Tensor) -> tuple[Tensor, Callable[..., Tensor]]:
        log_probabilities = ops.log_softmax(logits)
        right = ops.take_along_axis(log_probabilities, labels[..., None], axis=-1)[..., 0]
        average = ops.mean(log_probabilities, axis=-1)

        def gradient(*arguments: Tensor, upstream: Tensor | None = None) -> Tensor:
            """Predicted minus wanted. Deriving it automatically takes twice as long."""
            upstream = arguments[0] if upstream is None else upstream  # PyTorch names it
            wanted = ops.one_hot(labels, size) * (1 - label_smoothing) + label_smoothing / size
            return (ops.exp(log_probabilities) - wanted) * upstream[..., None]

        return -(1 - label_smoothing) * right - label_smoothing * average, gradient

    return masked_mean(cross_entropy(logits), labels)


def masked_accuracy(labels: Tensor, logits: Tensor) -> Tensor:
    _, likeliest = ops.top_k(logits, 1)  # faster than argmax, which Keras guards against -0.0
    correct = ops.equal(likeliest[..., 0], ops.cast(labels, "int32"))
    return masked_mean(ops.cast(correct, "float32"), labels)
