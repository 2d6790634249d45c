"""The optimizers. The trainer sets their learning rate at every step."""

from typing import Any

import keras
from keras import ops

from transformer_keras.config import TrainingConfig
from transformer_keras.models.seq2seq import Tensor


class Muon(keras.optimizers.Muon):
    """Keras's Muon with a cheaper orthogonalisation.

    Muon pushes all singular values of a matrix's update towards 1, so that rare directions learn
    as fast as common ones. That need not be exact, so it runs in the model's own precision.
    """

    def __init__(self, compute_dtype: str = "float32", **kwargs: Any) -> None:
        super().__init__(ns_steps=3, **kwargs)
        self.compute_dtype = compute_dtype

    def zeropower_via_newtonschulz5(self, x: Tensor, steps: int) -> Tensor:
        is_tall = x.shape[0] > x.shape[1]
        x = x / (ops.norm(x) + 1e-7)
        x = ops.cast(ops.transpose(x) if is_tall else x, self.compute_dtype)
        identity = ops.eye(x.shape[0], dtype=self.compute_dtype)
        for step in range(steps):
            gram = ops.matmul(x, ops.transpose(x))
            if step == 0:
                # This bounds the largest singular value more tightly, which saves an iteration.
                scale = ops.cast(ops.rsqrt(ops.norm(ops.cast(gram, "float32")) + 1e-4), x.dtype)
                x, gram = x * scale, gram * (scale * scale)
            squared = ops.matmul(gram, gram)
            x = ops.matmul(self.muon_a * identity + self.muon_b * gram + self.muon_c * squared, x)
        return ops.cast(ops.transpose(x) if is_tall else x, "float32")


def make_optimizer(config: TrainingConfig, compute_dtype: str = "float32") -> keras.Optimizer:
    shared = {
        "weight_decay": config.weight_decay,
        "global_clipnorm": config.clip_norm or None,
        "gradient_accumulation_steps": config.accumulate if config.accumulate > 1 else None,
    }
    if config.optimizer == "adam":
        return keras.optimizers.Adam(beta_1=0.9, beta_2=0.98, epsilon=1e-9, **shared)
    return Muon(
        compute_dtype,
        adam_lr_ratio=2,
        adam_weight_decay=config.weight_decay,
        momentum=0.9,
        **shared,
    )
