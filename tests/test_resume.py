import errno
import os
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from conftest import FIXTURES, TINY_ARGUMENTS, tiny_config
from test_readers import typed, write

from transformer_keras import InputError, Translator
from transformer_keras.apps.cli import main
from transformer_keras.training.pipeline import train
from transformer_keras.training.trainer import Trainer
from transformer_keras.translation.storage import load_model


def last_checkpoint(run):
    with np.load(max(run.glob("checkpoints/*.npz"))) as file:
        return [file[name] for name in file if name != "description"]


def contents(folder):
    return {path: path.read_bytes() for path in sorted(folder.rglob("*")) if path.is_file()}


def after_step(monkeypatch, step, action):
    original = Trainer._train_step

    def train_step(self):
        original(self)
        if self.progress.step == step:
            action(self)

    monkeypatch.setattr(Trainer, "_train_step", train_step)


def test_a_killed_run_resumes_to_the_same_weights(prepared, trained_run, tmp_path, capsys):
    arguments = ["train", str(prepared), "--out", str(tmp_path)]
    command = [sys.executable, "-m", "transformer_keras", *arguments, *TINY_ARGUMENTS]
    with subprocess.Popen([*command, "training.checkpoint_seconds=0"]) as process:
        while process.poll() is None and not any(tmp_path.glob("checkpoints/step-*0[5-9].npz")):
            time.sleep(0.002)
        process.kill()
    assert main([*arguments, "--resume"]) == 0  # the settings come from the run
    assert "Resuming from step" in capsys.readouterr().out
    np.testing.assert_equal(last_checkpoint(tmp_path), last_checkpoint(trained_run))
    assert len(list((tmp_path / "checkpoints").iterdir())) == 3


def test_an_interrupt_saves_and_a_full_disk_loses_nothing(
    prepared, trained_run, tmp_path, capsys, caplog
):
    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        after_step(patch, 10, lambda _: signal.raise_signal(signal.SIGINT))
        train(prepared, tmp_path, tiny_config(), resume=True)
    assert "starts from the beginning" in caplog.text
    before = contents(tmp_path)

    def full_disk(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.MonkeyPatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(os, "fsync", full_disk)
        train(prepared, tmp_path, tiny_config(checkpoint_seconds=0), resume=True)
    assert contents(tmp_path) == before

    (tmp_path / "checkpoints" / "step-00000015.npz").write_bytes(b"PK\x03\x04 cut off")
    train(prepared, tmp_path, tiny_config(), resume=True)
    assert capsys.readouterr().out.count("Resuming from step 10.") == 2
    np.testing.assert_equal(last_checkpoint(tmp_path), last_checkpoint(trained_run))


def test_nan_stops_the_run_and_keeps_the_last_good_checkpoint(prepared, tmp_path, monkeypatch):
    def poison(trainer):
        trainer.model.weights[0].assign(trainer.model.weights[0] * np.nan)

    after_step(monkeypatch, 3, poison)
    with pytest.raises(InputError, match="NaN at step 3"):
        train(prepared, tmp_path, tiny_config(checkpoint_seconds=0))
    assert max(tmp_path.glob("checkpoints/*")).name == "step-00000002.npz"
    assert all(np.isfinite(array).all() for array in last_checkpoint(tmp_path))


def test_out_of_memory_names_the_setting(prepared, tmp_path, monkeypatch):
    monkeypatch.setattr(Trainer, "_train_step", lambda _: bytearray(2**60))
    with pytest.raises(InputError, match=r"Halve training\.batch_tokens"):
        train(prepared, tmp_path, tiny_config())


def test_an_earlier_run_is_safe(prepared, trained_run, tmp_path):
    before = contents(trained_run)
    with pytest.raises(InputError, match="earlier run"):
        train(prepared, trained_run, tiny_config())
    with pytest.raises(InputError, match=r"training\.seed was 1 and is now 2"):
        train(prepared, trained_run, tiny_config(seed=2), resume=True)
    with pytest.raises(InputError, match="another --out"):
        train(prepared, trained_run, tiny_config(), init_from=str(trained_run), overwrite=True)
    with pytest.raises(InputError, match="describes a model"):
        train(prepared, trained_run / "model", tiny_config(), overwrite=True)
    other_data = shutil.copytree(prepared, tmp_path / "data")
    with (other_data / "train.tsv").open("a", encoding="utf-8") as file:
        file.write("多一句。\tOne more.\n")
    with pytest.raises(InputError, match=r"train\.tsv has changed"):
        train(other_data, trained_run, tiny_config(), resume=True)
    assert len(train(prepared, trained_run, tiny_config(), resume=True)) == 1  # finished already
    assert contents(trained_run) == before


def test_a_model_whose_checkpoints_were_deleted_is_safe(prepared, trained_run, tmp_path):
    run = shutil.copytree(trained_run, tmp_path / "run", ignore=lambda *_: ["checkpoints"])
    with pytest.raises(InputError, match="earlier run"):
        train(prepared, run, tiny_config(), resume=True)


def test_a_kill_just_after_the_last_checkpoint_loses_no_model(prepared, trained_run, tmp_path):
    run = shutil.copytree(trained_run, tmp_path / "run", ignore=lambda *_: ["model"])
    train(prepared, run, tiny_config(), resume=True)
    assert list(contents(run / "model").values()) == list(contents(trained_run / "model").values())


def test_init_from_and_minutes(prepared, trained_run, tmp_path, capsys):
    arguments = ["train", str(prepared), "--out", str(tmp_path)]
    still = ["--set", "training.learning_rate=1e-12", "training.dev_sentences=2"]
    assert main([*arguments, "--init-from", str(trained_run), "--minutes", "0.01", *still]) == 0
    before, after = (load_model(run).model.get_weights() for run in (trained_run, tmp_path))
    np.testing.assert_allclose(*(np.concatenate(w, axis=None) for w in (before, after)), atol=1e-7)
    assert main([*arguments, "--resume"]) == 0
    assert "This run finished at step" in capsys.readouterr().out


def test_fine_tuning_on_short_sentences_keeps_long_ones_whole(trained_run, corpus, tmp_path):
    for part in ("train", "dev"):
        write(tmp_path, typed([pair for pair in corpus if len(pair.zh) < 6][:9]), f"{part}.tsv")
    train(tmp_path, tmp_path / "run", tiny_config(steps=1), init_from=str(trained_run))
    before, after = (load_model(run).info for run in (trained_run, tmp_path / "run"))
    assert after.max_source_tokens == before.max_source_tokens > 16


def test_a_model_remembers_its_words_through_fine_tuning(tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    for data, pair in ((first, "我爱巴黎。\tI love Paris."), (second, "我爱罗马。\tI love Rome.")):
        data.mkdir()
        write(data, pair, "train.tsv")
        write(data, "我爱奥斯陆。\tI love Oslo.", "dev.tsv")
    config = tiny_config(steps=1, direction="en-zh")
    train(first, first / "run", config)
    train(second, second / "run", config, init_from=str(first / "run"))
    tuned = Translator.load(second / "run")
    assert tuned.codec.known_words == {"i", "love", "paris", "rome"}
    assert "Oslo" in tuned.translate("I love Oslo.")


def test_only_a_two_way_model_may_change_direction(prepared, trained_run, tmp_path, capsys):
    arguments = ["train", str(prepared), f"--out={tmp_path}", "--direction=en-zh", "--steps=1"]
    assert main([*arguments, f"--init-from={trained_run}"]) == 1
    assert "has direction zh-en" in capsys.readouterr().err
    assert main([*arguments, "--init-from=bundled", "--set", "training.dev_sentences=2"]) == 0
    tuned = Translator.load(tmp_path)
    assert tuned.targets == ["zh"] and tuned.translate("I like you.") == "我喜欢你。"


def test_a_run_stored_in_format_1_resumes(tmp_path, monkeypatch):
    run = shutil.copytree(FIXTURES / "format-1" / "run", tmp_path / "run")
    weights_at_step_6, fit = load_model(run).model.get_weights(), Trainer.fit

    def checked_fit(trainer):
        np.testing.assert_equal(trainer.model.get_weights(), weights_at_step_6)
        assert trainer.progress.step == int(trainer.model.optimizer.iterations.numpy()) == 6
        assert trainer.config.word_dropout == 0  # as the run began, whatever the default
        return fit(trainer)

    monkeypatch.setattr(Trainer, "fit", checked_fit)
    assert main(["train", str(FIXTURES / "format-1" / "data"), f"--out={run}", "--resume"]) == 0
    assert (run / "checkpoints" / "step-00000012.npz").exists()
