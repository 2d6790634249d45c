import json
import shutil

import numpy as np
import pytest
from conftest import FIXTURES, run_python
from test_models import SOURCE, TARGET, array

from language.corpus.prepared import load_codec
from transformer_keras import InputError, Translator
from transformer_keras.translation.storage import load_model, save_model

OLD = (
    FIXTURES / "format-1"
)  # written once by the release that brought the format; never regenerated
OLD_MODEL = OLD / "run" / "model"


def logits(folder):
    return array(load_model(folder).model((SOURCE, TARGET)))


@pytest.mark.parametrize("run", ["trained_run", "gru_run"])
def test_a_new_process_loads_the_same_logits(request, run, tmp_path):
    saved = load_model(request.getfixturevalue(run))
    saved.model.set_weights([weights * 1.1 for weights in saved.model.get_weights()])
    save_model(tmp_path, *saved)
    code = (
        "import sys, numpy as np; from transformer_keras.translation.storage import load_model;"
        f"inputs = np.array({SOURCE.tolist()}), np.array({TARGET.tolist()});"
        "np.save(sys.argv[1] + '/logits.npy', load_model(sys.argv[1]).model(inputs))"
    )
    assert run_python("-c", code, tmp_path).returncode == 0
    np.testing.assert_array_equal(
        np.load(tmp_path / "logits.npy"), array(saved.model((SOURCE, TARGET)))
    )


def test_half_precision(trained_run, tmp_path):
    save_model(tmp_path, *load_model(trained_run), half_precision=True)
    sizes = [(f / "model.weights.h5").stat().st_size for f in (tmp_path, trained_run / "model")]
    assert sizes[0] < 0.8 * sizes[1]
    np.testing.assert_allclose(logits(tmp_path), logits(trained_run), atol=0.02)


def test_saving_twice_is_harmless_and_replacing_is_refused(trained_run, tmp_path):
    saved = load_model(trained_run)
    save_model(tmp_path, *saved)
    save_model(tmp_path, *saved)
    with pytest.raises(InputError, match="already holds"):
        save_model(tmp_path, *saved, half_precision=True)


def test_folders_stored_in_format_1_open():
    np.testing.assert_allclose(logits(OLD_MODEL), np.load(OLD / "logits.npy"), atol=1e-4)
    assert load_codec(OLD / "data").files() == load_model(OLD_MODEL).codec.files()
    keras_result, exported_result = (
        Translator.load(OLD / name).translate_with_scores("你好。", beam_size=1)
        for name in ("run", "exported")
    )
    assert keras_result.text == exported_result.text


def test_a_recurrent_model_stored_in_format_1_opens():
    np.testing.assert_allclose(logits(OLD / "gru"), np.load(OLD / "gru-logits.npy"), atol=1e-4)


@pytest.fixture
def folder(trained_run, tmp_path):
    return shutil.copytree(trained_run / "model", tmp_path / "model")


@pytest.mark.parametrize("fault", ["missing", "cut off", "from another model"])
@pytest.mark.parametrize("name", ["config.json", "model.weights.h5", "zh.pkl", "en.spm"])
def test_a_bad_file_is_named(folder, name, fault):
    path = folder / name
    if fault == "missing":
        path.unlink()
    else:
        path.write_bytes(
            path.read_bytes()[:-9] if fault == "cut off" else (OLD_MODEL / name).read_bytes()
        )
    named = "belongs to another" if (name, fault) == ("config.json", "from another model") else name
    with pytest.raises(InputError, match=named):
        Translator.load(folder)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda config: config.update(format_version=99), r"config\.json has format version 99"),
        (lambda config: config["info"]["model"].update(heads=4), "belongs to another model"),
        (lambda config: config["info"]["model"].update(width=64), "does not fit"),
    ],
)
def test_a_mismatched_description_is_named(folder, change, message):
    config = json.loads((folder / "config.json").read_bytes())
    change(config)
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(InputError, match=message):
        Translator.load(folder)
