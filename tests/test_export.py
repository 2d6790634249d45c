import shutil

import pytest
from conftest import run_python

from transformer_keras import InputError, Translator
from transformer_keras.config import ModelConfig
from transformer_keras.evaluation.scores import score
from transformer_keras.models.building import build_model
from transformer_keras.models.layers import FeedForward
from transformer_keras.translation.export import export_model
from transformer_keras.translation.storage import load_model, save_model


def test_the_export_translates_like_keras(bundled, exported, corpus):
    sources = [pair.zh for pair in corpus if len(pair.zh) < 12][:150]
    outputs = Translator.load(exported).translate(sources)
    assert score(outputs, bundled.translate(sources), "en").bleu.score > 80


def test_an_export_needs_no_tensorflow(exported):
    code = (
        "import sys; from transformer_keras import Translator;"
        "print(Translator.load(sys.argv[1]).translate('我喜欢你。'),"
        "{'keras', 'tensorflow'} & set(sys.modules))"
    )
    assert run_python("-c", code, exported).stdout.decode().strip() == "I like you. set()"


def test_post_norm_untied_two_way_and_without_positions(trained_run, tmp_path):
    _, codec, info = load_model(trained_run)
    unusual = {"norm": "post", "tie_embeddings": False, "positional_encoding": False}
    config = ModelConfig(width=32, feed_forward_width=32, **unusual)
    info = info.model_copy(update={"model": config, "direction": "both"})
    save_model(
        tmp_path / "keras", build_model(config, codec.shared(), "both"), codec.shared(), info
    )
    export_model(tmp_path / "keras", tmp_path / "out")
    assert Translator.load(tmp_path / "out").targets == ["en", "zh"]


def test_a_changed_layer_is_refused(trained_run, tmp_path, monkeypatch):
    monkeypatch.setattr(FeedForward, "call", lambda self, x: self.contract(self.expand(x) ** 2))
    with pytest.raises(InputError, match="disagrees with Keras"):
        export_model(trained_run, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_recurrent_model_is_refused(gru_run, tmp_path):
    with pytest.raises(InputError, match="Only a Transformer"):
        export_model(gru_run, tmp_path)


def test_a_keras_model_is_never_replaced(trained_run):
    with pytest.raises(InputError, match="describes a model"):
        export_model(trained_run, trained_run / "model", overwrite=True)


def test_a_cut_off_export_is_named(exported, tmp_path):
    path = shutil.copytree(exported, tmp_path / "copy") / "model.bin"
    path.write_bytes(path.read_bytes()[:1000])
    with pytest.raises(InputError, match=r"model\.bin is cut off"):
        Translator.load(path.parent)
