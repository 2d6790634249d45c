"""Averages a run's checkpoints into one model, which evens out the noise of the last batches."""

from pathlib import Path

import numpy as np

from language.corpus.overlap import SEEN
from language.errors import InputError
from language.folders import MANIFEST, read_file, read_manifest, write_files
from transformer_keras.training.checkpoints import newest_first, read_checkpoint
from transformer_keras.translation.model_folder import KERAS_MODEL, RUN
from transformer_keras.translation.storage import load_model, save_model


def average_checkpoints(run: Path, out: Path, overwrite: bool = False) -> list[int]:
    """Write the mean of all checkpoints that `run` has kept to `out`. Return their steps."""
    read_manifest(run, RUN)
    if (out / MANIFEST).exists():
        read_manifest(out, KERAS_MODEL)  # never replace a run, an export or a corpus
    paths = newest_first(run / "checkpoints")
    if len(paths) < 2:
        raise InputError(f"{run} has fewer than two checkpoints, so there is nothing to average.")

    model, codec, info = load_model(run)
    sums, steps = [np.zeros(variable.shape) for variable in model.variables], []
    for path in paths:
        checkpoint = read_checkpoint(path)
        if checkpoint is None:
            raise InputError(f"{path} is cut off or damaged. Delete it to average the others.")
        arrays = checkpoint.arrays[: len(sums)]  # the optimizer's state follows
        if [array.shape for array in arrays] != [total.shape for total in sums]:
            raise InputError(f"{path} belongs to another model than {run} holds.")
        for total, array in zip(sums, arrays, strict=True):
            total += array
        steps.append(checkpoint.progress.step)
    for variable, total in zip(model.variables, sums, strict=True):
        if variable.trainable:  # and not dropout's seeds
            variable.assign(total / len(paths))

    save_model(out, model, codec, info, overwrite=overwrite)
    if (run / SEEN).exists():
        write_files(out, {SEEN: read_file(run / SEEN)}, overwrite=True)
    else:
        (out / SEEN).unlink(missing_ok=True)
    return sorted(steps)
