"""Everything that training needs to go on exactly where it stopped, in one file.

`.weights.h5` would not do: it lacks dropout's random state and the progress of the run.
"""

import io
import logging
import zipfile
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple

import keras
import numpy as np
from keras import ops

from language.errors import InputError
from language.folders import manifest_bytes, parse_manifest, write_files

logger = logging.getLogger(__name__)

KIND = "checkpoint"


@dataclass
class Progress:
    step: int = 0
    total_steps: int | None = None  # None while a run given in minutes measures its speed
    seconds: float = 0.0
    recent: list[list[float]] = field(default_factory=list)  # loss and accuracy since the last row
    history: list[dict[str, float]] = field(default_factory=list)
    finished: bool = False


class Checkpoint(NamedTuple):
    arrays: list[np.ndarray]  # in the order of `_variables`
    progress: Progress


class DivergedError(InputError):
    def __init__(self, step: int) -> None:
        super().__init__(
            f"Training reached NaN at step {step} and has stopped. Earlier checkpoints and the "
            "best model are kept. Train again with a lower training.learning_rate."
        )


def save_checkpoint(folder: Path, model: keras.Model, progress: Progress, keep: int) -> None:
    arrays = [ops.convert_to_numpy(variable) for variable in _variables(model)]
    if not all(np.isfinite(array).all() for array in arrays):
        raise DivergedError(progress.step)
    description = np.frombuffer(manifest_bytes(KIND, progress=asdict(progress)), "uint8")
    file = io.BytesIO()
    np.savez(file, *arrays, description=description)
    write_files(folder, {f"step-{progress.step:08d}.npz": file.getvalue()}, overwrite=True)
    reached = [path for path in newest_first(folder) if int(path.stem[5:]) <= progress.step]
    for path in [*reached[keep:], *folder.glob("*.partial")]:
        path.unlink()


def read_checkpoint(path: Path) -> Checkpoint | None:
    """Return None if the file is cut off or damaged."""
    try:
        with np.load(io.BytesIO(path.read_bytes()), allow_pickle=False) as file:
            description = file["description"].tobytes()
            arrays = [file[f"arr_{index}"] for index in range(len(file) - 1)]
    except (zipfile.BadZipFile, ValueError, EOFError, KeyError):
        return None
    return Checkpoint(arrays, Progress(**parse_manifest(description, path, KIND)["progress"]))


def restore_checkpoint(folder: Path, model: keras.Model) -> Progress | None:
    """Load the newest readable checkpoint into a compiled model. Return None if there is none."""
    paths = newest_first(folder)
    for path in paths:
        checkpoint = read_checkpoint(path)
        if checkpoint is None:
            logger.warning(f"{path} is cut off or damaged.")
            continue
        arrays, progress = checkpoint
        variables = _variables(model)
        if [array.shape for array in arrays] != [tuple(v.shape) for v in variables]:
            raise InputError(
                f"{path} does not fit this model. Was a layer or the optimizer changed?"
            )
        for variable, array in zip(variables, arrays, strict=True):
            variable.assign(array)
        return progress
    if paths:
        raise InputError(f"No checkpoint in {folder} can be read. Train into another folder.")
    return None


def _variables(model: keras.Model) -> list[keras.Variable]:
    """The weights, dropout's seeds and the optimizer's state, in the order of their creation."""
    # float16's loss scale is left out, so that a run begun on a GPU can go on without one.
    optimizer = getattr(model.optimizer, "inner_optimizer", model.optimizer)
    return [*model.variables, *optimizer.variables]


def newest_first(folder: Path) -> list[Path]:
    return sorted(folder.glob(f"step-{'[0-9]' * 8}.npz"), reverse=True)
