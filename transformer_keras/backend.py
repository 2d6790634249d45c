"""All that differs between Keras's back ends in compiling and running a function."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import keras

from language.errors import InputError

Function = Callable[..., Any]


def always_uses_xla() -> bool:
    """XLA compiles anew for each shape, at seconds a time, so callers must keep shapes few."""
    return bool(keras.backend.backend() == "jax")


def uses_xla(wanted: bool) -> bool:
    """For `jit_compile`. Left to itself, Keras turns XLA on wherever TensorFlow has a GPU."""
    return always_uses_xla() or (wanted and keras.backend.backend() == "tensorflow")


def compiled(function: Function, model: keras.Model) -> Function:
    """Return a fast `function`. It takes nested arrays, then options by keyword."""
    if keras.backend.backend() == "tensorflow":
        return _one_graph(function)
    if keras.backend.backend() == "jax":
        return _jitted(function, model)
    import torch

    @torch.no_grad()
    def run(*arguments: Any, **options: Any) -> Any:
        tensors = keras.tree.map_structure(keras.ops.convert_to_tensor, arguments)
        return function(*tensors, **options)

    return run


def _one_graph(function: Function) -> Function:
    """TensorFlow would trace again for new shapes. Here only a vector's width is fixed."""
    import tensorflow as tf

    def any_shape(array: Any) -> tf.TensorSpec:
        shape = [None] * len(array.shape)
        if tf.as_dtype(array.dtype).is_floating:
            shape[-1] = array.shape[-1]
        return tf.TensorSpec(shape, array.dtype)

    graphs = {}

    def run(*arguments: Any, **options: Any) -> Any:
        key = tuple(options.items())
        if key not in graphs:
            graph = tf.function(lambda *tensors: function(*tensors, **options), autograph=False)
            graphs[key] = graph.get_concrete_function(*tf.nest.map_structure(any_shape, arguments))
        return graphs[key](*tf.nest.map_structure(tf.convert_to_tensor, arguments))

    return run


def _jitted(function: Function, model: keras.Model) -> Function:
    import jax

    def pure(weights: list[Any], arguments: Any, options: tuple[tuple[str, Any], ...]) -> Any:
        # The weights are an argument, or JAX would freeze the values that it first saw.
        with keras.StatelessScope(list(zip(model.weights, weights, strict=True))):
            return function(*arguments, **dict(options))

    jitted = jax.jit(pure, static_argnums=2)
    return lambda *arguments, **options: jitted(
        [weight.value for weight in model.weights], arguments, tuple(options.items())
    )


def device_scope(count: int) -> AbstractContextManager[Any]:
    """Return the scope in which to build and compile a model that trains on `count` devices."""
    if count == 1:
        return nullcontext()
    if keras.backend.backend() != "tensorflow":
        raise InputError("training.devices above 1 needs the TensorFlow back end.")
    import tensorflow as tf

    devices = tf.config.list_logical_devices("GPU") or tf.config.list_logical_devices("CPU")
    if len(devices) < count:
        raise InputError(f"training.devices is {count}, but TensorFlow sees {len(devices)}.")
    return tf.distribute.MirroredStrategy(devices[:count]).scope()


def prepare_training(model: keras.Model) -> None:
    """Create a compiled model's training state, which a checkpoint needs a place for.

    On TensorFlow, also make `train_on_batch` run Keras's own step as one graph for all shapes,
    with each device on its share of the rows.
    """
    if not model.optimizer.built:
        model.optimizer.build(model.trainable_variables)
    if keras.backend.backend() != "tensorflow" or model.run_eagerly:
        return
    # A trace that creates variables is made twice, so create the metrics' variables now.
    model.compute_metrics(None, keras.ops.zeros((1, 1), "int32"), keras.ops.zeros((1, 1, 2)))
    if model.jit_compile:
        return
    strategy = model.distribute_strategy
    count = strategy.num_replicas_in_sync

    def shared_step(batch: Any) -> Any:
        shares = strategy.experimental_distribute_values_from_function(
            lambda device: keras.tree.map_structure(
                lambda rows: rows[device.replica_id_in_sync_group :: count], batch
            )
        )
        logs = strategy.run(model.train_step, args=(shares,))
        return {name: strategy.reduce("mean", value, None) for name, value in logs.items()}

    step = _one_graph(model.train_step if count == 1 else shared_step)

    def train_function(batches: Iterator[Any]) -> Any:
        inputs, labels, _ = next(batches)
        return step((inputs, labels))

    model.train_function = train_function
