"""The steps of `transformer-keras train`, which the training notebook takes one by one."""

import time
from functools import partial
from pathlib import Path

import keras

from language.errors import InputError
from transformer_keras.backend import device_scope, uses_xla
from transformer_keras.config import Config, TrainingConfig
from transformer_keras.devices import choose_precision, describe_device
from transformer_keras.models.building import build_model
from transformer_keras.training.data import TrainingData
from transformer_keras.training.history import Row
from transformer_keras.training.losses import masked_accuracy, masked_loss
from transformer_keras.training.optimizers import make_optimizer
from transformer_keras.training.run import Run, has_checkpoint
from transformer_keras.training.trainer import Trainer
from transformer_keras.translation.model_folder import find_model
from transformer_keras.translation.storage import SavedModel, load_model


def train(
    data_folder: Path,
    out: Path,
    config: Config,
    *,
    resume: bool = False,
    overwrite: bool = False,
    init_from: str | None = None,
) -> list[Row]:
    """Train into the run folder `out`. `init_from` names a model whose weights to start from."""
    began, start = time.perf_counter(), None
    if init_from and not (resume and has_checkpoint(out)):
        if find_model(init_from).resolve().is_relative_to(out.resolve()):
            raise InputError("--init-from needs another --out, so that the earlier run is kept.")
        start = load_model(init_from)
        _check_fit(config, start, init_from)
    run = Run.open(
        out, data_folder, config, resume=resume, overwrite=overwrite, init_from=init_from
    )
    data = TrainingData.load(data_folder, run.codec, config, run.known_length)

    keras.utils.set_random_seed(config.training.seed)
    precision = choose_precision(config.training.precision)
    with device_scope(config.training.devices):
        model = build_model(config.model, run.codec, config.training.direction, precision)
        if start:
            model.set_weights(start.model.get_weights())
        compile_model(model, config.training)
        trainer = Trainer(model, data, run)
    if not trainer.progress.step:  # getting ready counts towards training.minutes
        trainer.progress.seconds = time.perf_counter() - began
    print(describe_device())
    print(f"{model.count_params():,} parameters in {precision}, {len(data.train):,} examples.")
    return trainer.fit()


def compile_model(model: keras.Model, config: TrainingConfig) -> None:
    model.compile(
        optimizer=make_optimizer(config, model.compute_dtype),
        loss=partial(masked_loss, label_smoothing=config.label_smoothing),
        metrics=[masked_accuracy],
        jit_compile=uses_xla(config.xla),
    )


def _check_fit(config: Config, start: SavedModel, name: str) -> None:
    wanted = config.model.model_dump(exclude={"dropout"})
    if start.info.direction != "both":  # a two-way model may go on in one direction
        wanted["direction"] = config.training.direction
    found = start.info.model.model_dump() | {"direction": start.info.direction}
    differences = [f"{key} {found[key]}" for key in wanted if wanted[key] != found[key]]
    if config.text != start.codec.config:
        differences.append("other text settings")
    if differences:
        raise InputError(f"{name} has {', '.join(differences)}, which --init-from cannot change.")
