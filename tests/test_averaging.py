import shutil

import numpy as np
import pytest
from conftest import tiny_config
from test_resume import after_step, contents

from transformer_keras.apps.cli import main
from transformer_keras.training.pipeline import train
from transformer_keras.translation.model_folder import seen_by
from transformer_keras.translation.storage import load_model


def test_the_average_is_the_mean_of_the_last_steps(prepared, tmp_path, monkeypatch, capsys):
    run, out, weights = tmp_path / "run", tmp_path / "平均 mean", []
    for step in (2, 3, 4):
        after_step(monkeypatch, step, lambda trainer: weights.append(trainer.model.get_weights()))
    train(prepared, run, tiny_config(steps=4, warmup_steps=0, checkpoint_seconds=0))

    assert main(["average", str(run), "--out", str(out)]) == 0
    assert "steps 2, 3, 4" in capsys.readouterr().out
    assert not np.allclose(weights[0][0], weights[2][0], atol=1e-4)
    for found, *steps in zip(load_model(out).model.get_weights(), *weights, strict=True):
        np.testing.assert_allclose(found, np.mean(steps, axis=0), atol=1e-6)
    np.testing.assert_equal(seen_by(out), seen_by(run))


@pytest.mark.parametrize(
    ("fault", "message"),
    [("one checkpoint", "nothing to average"), ("cut off", "damaged"), ("onto the run", "run")],
)
def test_a_refusal_changes_nothing(trained_run, tmp_path, capsys, fault, message):
    run = shutil.copytree(trained_run, tmp_path / "first")
    *older, last = sorted(run.glob("checkpoints/*.npz"))
    for path in older:
        path.unlink()
    if fault != "one checkpoint":
        size = 1000 if fault == "cut off" else None
        last.with_name("step-00000001.npz").write_bytes(last.read_bytes()[:size])
    out, before = run if fault == "onto the run" else tmp_path / "mean", contents(tmp_path)

    assert main(["average", str(run), "--out", str(out), "--overwrite"]) == 1
    assert message in capsys.readouterr().err.replace(str(tmp_path), "")
    assert contents(tmp_path) == before
