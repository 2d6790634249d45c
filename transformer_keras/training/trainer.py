"""The training loop."""

import math
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import keras
import numpy as np
from tqdm import tqdm

from language.errors import InputError
from transformer_keras.backend import always_uses_xla, prepare_training
from transformer_keras.devices import is_out_of_memory
from transformer_keras.training.batching import MIN_BATCHES, Batch, Batches, drop_words
from transformer_keras.training.checkpoints import (
    DivergedError,
    Progress,
    restore_checkpoint,
    save_checkpoint,
)
from transformer_keras.training.data import TrainingData
from transformer_keras.training.history import Row, best_row, rows_without_progress, write_history
from transformer_keras.training.run import Run
from transformer_keras.training.sampling import OwnGuesses
from transformer_keras.training.schedule import learning_rate, teacher_forcing
from transformer_keras.training.validation import Validator
from transformer_keras.translation.storage import save_model


class Trainer:
    """Trains a compiled model, from the run's newest checkpoint if it has one."""

    def __init__(self, model: keras.Model, data: TrainingData, run: Run) -> None:
        self.model, self.data, self.run = model, data, run
        self.config = config = run.config.training
        fixed_shapes = bool(model.jit_compile) or always_uses_xla()
        self.batches = Batches(data.train, config.batch_tokens, config.seed, fixed_shapes)
        self.steps_per_epoch = math.ceil(len(self.batches) / config.accumulate)
        self.validator = Validator(model, data, run.codec, config.batch_tokens)
        self.own_guesses = OwnGuesses(model, fixed_shapes)
        self.checkpoints = run.folder / "checkpoints"

        prepare_training(model)
        restored = restore_checkpoint(self.checkpoints, model)
        if restored is None and int(model.optimizer.iterations.numpy()) > 0:
            raise InputError("This model has been trained in another run. Build a new one.")
        steps = config.steps or config.epochs * self.steps_per_epoch
        self.progress = restored or Progress(total_steps=None if config.minutes else steps)
        self._first_step: tuple[int, float] | None = None

    def fit(self, on_evaluation: Callable[[list[Row]], object] | None = None) -> list[Row]:
        """Train to the end and return the history. The best model is in the run's `model/`."""
        progress = self.progress
        self._publish()  # in case the run was killed between a checkpoint and this
        if progress.finished:
            print(f"This run finished at step {progress.step}. To train on, use --init-from.")
            return progress.history
        if progress.step:
            print(f"Resuming from step {progress.step}.", flush=True)
        last_saved = time.perf_counter()
        bar = tqdm(
            total=progress.total_steps,
            initial=progress.step,
            unit="step",
            mininterval=1,
            smoothing=0.05,
        )
        with bar, _postponed_interrupt() as interrupted:
            while not progress.finished:
                self._advance()
                bar.set_postfix_str(f"loss {self._last_loss:.2f}", refresh=False)
                bar.update()
                length_is_new = bar.total != progress.total_steps
                bar.total = progress.total_steps
                is_due = time.perf_counter() - last_saved >= self.config.checkpoint_seconds
                stop = interrupted.is_set()
                if is_due or length_is_new or self._just_evaluated() or stop:
                    keep = self.config.keep_checkpoints
                    save_checkpoint(self.checkpoints, self.model, progress, keep)
                    self._publish()
                    last_saved = time.perf_counter()
                if on_evaluation and self._just_evaluated():
                    on_evaluation(progress.history)
                if stop:
                    tqdm.write(f"Stopped and saved at step {progress.step}. Resume to go on.")
                    raise KeyboardInterrupt
        best = best_row(progress.history)
        print(f"Best dev BLEU: {best['dev_bleu']:.1f}, at step {best['step']}.")
        return progress.history

    def _advance(self) -> None:
        """Take one step, and evaluate if that is due."""
        progress, started = self.progress, time.perf_counter()
        try:
            self._train_step()
        except Exception as error:
            if is_out_of_memory(error):
                raise InputError(
                    f"Out of memory. Halve training.batch_tokens (now {self.config.batch_tokens}) "
                    "and double training.accumulate, which trains alike, and begin a new run."
                ) from None
            raise
        progress.seconds += time.perf_counter() - started
        if progress.total_steps is None:
            self._turn_minutes_into_steps()
        progress.finished = progress.step == progress.total_steps
        interval = min(self.config.evaluate_every, max(self.steps_per_epoch, MIN_BATCHES))
        ends_soon = (progress.total_steps or math.inf) - progress.step < interval / 4
        if progress.finished or (progress.step % interval == 0 and not ends_soon):
            self._evaluate()

    def _train_step(self) -> None:
        progress, config = self.progress, self.config
        self.model.optimizer.learning_rate = self._learning_rate(progress.step + 1)
        for part in range(config.accumulate):  # Keras updates the weights after the last part
            source, shifted_target, labels = self._batch(progress.step * config.accumulate + part)
            loss, accuracy = self.model.train_on_batch((source, shifted_target), labels)
            if not math.isfinite(loss):
                raise DivergedError(progress.step + 1)
            progress.recent.append([float(loss), float(accuracy)])
        self._last_loss = loss
        progress.step += 1

    def _batch(self, number: int) -> Batch:
        batch, progress = self.batches[number], self.progress
        rng = np.random.default_rng([self.config.seed, number, 1])
        ratio = teacher_forcing(progress.step + 1, progress.total_steps, self.config)
        if ratio < 1:
            batch = self.own_guesses.mix_into(batch, ratio, rng)
        return drop_words(batch, self.config.word_dropout, rng)

    def _learning_rate(self, step: int) -> float:
        width = self.run.config.model.width
        return learning_rate(step, self.progress.total_steps, self.config, width)

    def _turn_minutes_into_steps(self) -> None:
        """After a third of the time, before the rate must fall, count the steps that still fit."""
        budget, progress = 60 * (self.config.minutes or 0), self.progress
        if self._first_step is None:  # it compiles, so it says nothing about the speed
            self._first_step = progress.step, progress.seconds
        elif progress.seconds >= budget / 3:
            step, seconds = self._first_step
            speed = (progress.step - step) / (progress.seconds - seconds)  # with evaluations
            steps_left = int(0.95 * (budget - progress.seconds) * speed)
            progress.total_steps = progress.step + max(1, steps_left)

    def _evaluate(self) -> None:
        progress, started = self.progress, time.perf_counter()
        dev_loss = self.validator.loss()
        if not math.isfinite(dev_loss):
            raise DivergedError(progress.step)
        bleu, samples = self.validator.translate()
        progress.seconds += time.perf_counter() - started
        loss, accuracy = np.mean(progress.recent, axis=0).tolist()
        row = {
            "step": progress.step,
            "epoch": round(progress.step / self.steps_per_epoch, 2),
            "minutes": round(progress.seconds / 60, 2),
            "learning_rate": self._learning_rate(progress.step),
            "train_loss": round(loss, 4),
            "train_accuracy": round(accuracy, 4),
            "dev_loss": round(dev_loss, 4),
            "dev_bleu": round(bleu, 2),
        }
        progress.history.append(row)
        progress.recent.clear()
        summary = f"step {progress.step}, epoch {row['epoch']:g}: loss {loss:.2f}"
        tqdm.write(
            "\n    ".join([f"{summary}, dev loss {dev_loss:.2f}, dev BLEU {bleu:.1f}", *samples])
        )

        if rows_without_progress(progress.history) >= self.config.patience:
            tqdm.write(f"Stopping early: no gain in {self.config.patience} evaluations.")
            progress.finished = True

    def _just_evaluated(self) -> bool:
        history = self.progress.history
        return bool(history) and history[-1]["step"] == self.progress.step

    def _publish(self) -> None:
        """Write what an evaluation found. Its checkpoint comes first, so this can be redone."""
        if self._just_evaluated():
            if best_row(self.progress.history)["step"] == self.progress.step:
                folder = self.run.folder / "model"
                save_model(folder, self.model, self.run.codec, self.data.info, overwrite=True)
            write_history(self.run.folder, self.progress.history)


@contextmanager
def _postponed_interrupt() -> Iterator[threading.Event]:
    """Turn Ctrl-C or Jupyter's stop button into a flag, so that the step ends and is saved."""
    interrupted = threading.Event()
    if threading.current_thread() is not threading.main_thread():  # only that one gets signals
        yield interrupted
        return
    signals = (signal.SIGINT, signal.SIGTERM)
    previous = [signal.signal(number, lambda *_: interrupted.set()) for number in signals]
    try:
        yield interrupted
    finally:
        for number, handler in zip(signals, previous, strict=True):
            signal.signal(number, handler)
