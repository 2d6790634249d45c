"""A run's history: what it says about progress, and its copies as CSV and for TensorBoard."""

import csv
import io
import logging
from collections.abc import Sequence
from pathlib import Path

from language.folders import write_files

logger = logging.getLogger(__name__)

Row = dict[str, float]


def best_row(history: Sequence[Row]) -> Row:
    """Highest dev BLEU. Early on BLEU is flat, and the lower loss decides."""
    return max(history, key=lambda row: (round(row["dev_bleu"], 1), -row["dev_loss"]))


def rows_without_progress(history: Sequence[Row]) -> int:
    """Count the evaluations since either dev BLEU or dev loss was at its best."""
    lowest_loss = min(history, key=lambda row: row["dev_loss"])
    last_gain = max(best_row(history)["step"], lowest_loss["step"])
    return sum(row["step"] > last_gain for row in history)


def write_history(folder: Path, history: Sequence[Row]) -> None:
    from tensorboardX import SummaryWriter

    table = io.StringIO()
    writer = csv.DictWriter(table, list(history[0]))
    writer.writeheader()
    writer.writerows(history)
    path, content = folder / "history.csv", table.getvalue().encode()
    if path.exists() and path.read_bytes() == content:
        return
    try:
        write_files(folder, {path.name: content}, overwrite=True)
    except PermissionError:  # Windows locks a file that is open in Excel; training must go on
        logger.warning(f"{path} is open in another program, and was not updated.")

    step = int(history[-1]["step"])
    # purge_step hides what a killed run logged after its last checkpoint.
    with SummaryWriter(
        str(folder / "tensorboard"), purge_step=step, filename_suffix=f".{step}"
    ) as board:
        for name, value in history[-1].items():
            board.add_scalar(name, value, step)
