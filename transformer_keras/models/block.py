"""The few stock Keras parts that the layers are made of."""

from typing import Any

import keras


class Block(keras.Layer):
    """A layer made of other layers."""

    def build(self, input_shape: Any = None) -> None:
        """Do nothing: the parts build themselves when first called.

        Without this method Keras makes a trial run of every level, which takes seconds.
        """


def linear(width: int, **kwargs: Any) -> keras.Layer:
    # Beside layer normalisation a bias adds time, and nothing to the score.
    return keras.layers.Dense(width, use_bias=False, **kwargs)


def layer_norm() -> keras.Layer:
    return keras.layers.LayerNormalization(epsilon=1e-5)


def dropout(rate: float) -> keras.Layer:
    # One mask for all of a sentence's positions: drawing one for each costs a tenth of a CPU step.
    return keras.layers.SpatialDropout1D(rate)
