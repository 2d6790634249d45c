"""Other back ends and devices. Each needs a process of its own."""

import json
from importlib.util import find_spec

import numpy as np
import pytest
from conftest import TINY_ARGUMENTS, run_cli, run_python, tiny_config

from transformer_keras import Translator, devices
from transformer_keras.training.pipeline import train


def dev_loss(run):
    header, *_, last = (line.split(",") for line in (run / "history.csv").read_text().splitlines())
    return float(last[header.index("dev_loss")])


@pytest.mark.parametrize("backend", ["torch", "jax"])
@pytest.mark.parametrize("architecture", ["transformer", "gru"])
def test_the_whole_path(backend, architecture, prepared, trained_run, gru_run, tmp_path):
    if not find_spec(backend):
        pytest.skip(f"{backend} is not installed")
    sentences = ["我喜欢你。", "今天天气很好。"]
    code = (
        "import sys, json; from transformer_keras import Translator;"
        "from transformer_keras.apps.cli import main; assert main(sys.argv[1:]) == 0;"
        f"results = Translator.load(sys.argv[4]).translate_with_scores({sentences});"
        "print(json.dumps([result.score for result in results]))"
    )
    arguments = ["train", prepared, "--out", tmp_path, *TINY_ARGUMENTS]
    if architecture == "gru":
        trained_run = gru_run
        arguments += ["model.architecture=gru", "training.final_teacher_forcing=0.8"]
    result = run_python("-c", code, *arguments, env={"KERAS_BACKEND": backend})
    assert result.returncode == 0, result.stderr.decode()
    assert f"on {backend}" in result.stdout.decode()
    assert dev_loss(tmp_path) == pytest.approx(dev_loss(trained_run), abs=0.3)
    here = [r.score for r in Translator.load(tmp_path).translate_with_scores(sentences)]
    np.testing.assert_allclose(json.loads(result.stdout.splitlines()[-1]), here, atol=1e-3)


def test_two_devices_share_each_batch(prepared, trained_run, tmp_path):
    code = (
        "import sys, tensorflow as tf; from transformer_keras.apps.cli import main;"
        "tf.config.set_visible_devices([], 'GPU');"
        "cpu = tf.config.list_physical_devices('CPU')[0];"
        "halves = [tf.config.LogicalDeviceConfiguration()] * 2;"
        "tf.config.set_logical_device_configuration(cpu, halves);"
        "sys.exit(main(sys.argv[1:]))"
    )
    arguments = ["train", prepared, "--out", tmp_path, *TINY_ARGUMENTS, "training.devices=2"]
    result = run_python("-c", code, *arguments)
    assert result.returncode == 0, result.stderr.decode()
    assert dev_loss(tmp_path) == pytest.approx(dev_loss(trained_run), abs=0.1)


def test_too_many_devices(prepared, tmp_path):
    result = run_cli("train", prepared, "--out", tmp_path, *TINY_ARGUMENTS, "training.devices=64")
    assert result.stderr.decode().startswith("error: training.devices is 64")


@pytest.mark.parametrize("xla", [False, True])
def test_compilations_are_few(prepared, tmp_path, monkeypatch, xla):
    import keras

    shapes, traces = set(), []
    train_on_batch, train_step = keras.Model.train_on_batch, keras.Model.train_step

    def count_shape(self, x, y):
        assert self.jit_compile == xla
        shapes.add((x[0].shape, y.shape))
        return train_on_batch(self, x, y)

    monkeypatch.setattr(keras.Model, "train_on_batch", count_shape)
    monkeypatch.setattr(keras.Model, "train_step", lambda *a: traces.append(1) or train_step(*a))
    train(prepared, tmp_path, tiny_config(xla=xla, steps=30))
    if xla:  # it compiles once for each shape that it is given
        assert len(traces) <= len(shapes) <= 4
    else:
        assert len(traces) == 1 and len(shapes) > 10


@pytest.mark.parametrize(
    ("generation", "precision"), [(6, "float32"), (7, "mixed_float16"), (8, "mixed_bfloat16")]
)
def test_precision_follows_the_gpu(monkeypatch, generation, precision):
    monkeypatch.setattr(devices, "has_gpu", lambda: True)
    monkeypatch.setattr(devices, "_compute_capability", lambda: generation)
    assert devices.choose_precision("auto") == precision


def test_an_unused_gpu_gets_advice(monkeypatch):
    monkeypatch.setattr(devices, "has_gpu", lambda: False)
    monkeypatch.setattr(devices.shutil, "which", lambda _: "nvidia-smi")
    assert "tensorflow[and-cuda]" in devices.describe_device()
