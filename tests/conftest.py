import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from language.codec import Codec
from language.corpus.cleaning import normalize_pair
from language.corpus.prepared import prepare
from language.corpus.readers import read_pairs
from language.settings import TextConfig
from transformer_keras import Translator, load_config

ROOT = Path(__file__).parents[1]
FIXTURES = ROOT / "tests" / "fixtures"
SMALL_CORPUS = [
    ROOT / "data" / "corpus" / f"{name}.tsv"
    for name in ("daily-life", "study-and-work", "travel-and-world")
]

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# One layer each, and dropout on, so that resuming has a random state to get right.
TINY = {
    "model.width": 32,
    "model.feed_forward_width": 32,
    "model.dropout": 0.1,
    "text.zh.vocabulary_size": 2200,
    "text.en.vocabulary_size": 300,
    "training.steps": 20,
    "training.batch_tokens": 200,
    "training.dev_sentences": 4,
    "training.placeholder_share": 0,
    "training.precision": "float32",
}
TINY_ARGUMENTS = ["--config", "smoke", "--set", *(f"{key}={value}" for key, value in TINY.items())]


def tiny_config(**training):
    return load_config(
        "smoke", TINY | {f"training.{key}": value for key, value in training.items()}
    )


def run_python(*arguments, env=None, **options):
    command = [sys.executable, *map(str, arguments)]
    environment = os.environ | {"PYTHONIOENCODING": "utf-8"} | (env or {})
    return subprocess.run(command, env=environment, capture_output=True, timeout=300, **options)


def run_cli(*arguments, **options):
    return run_python("-m", "transformer_keras", *arguments, **options)


@pytest.fixture(scope="session", autouse=True)
def _no_network(tmp_path_factory):
    """Every download goes to a closed port on this machine, and into an empty cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TRANSFORMER_KERAS_MIRROR", "http://127.0.0.1:9")
        patch.setenv("TRANSFORMER_KERAS_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("no_proxy", "127.0.0.1")
        yield


@pytest.fixture(scope="session")
def corpus():
    return [normalize_pair(pair) for pair in read_pairs(*SMALL_CORPUS)]


@pytest.fixture(scope="session")
def codec(corpus):
    return Codec.learn(corpus, TextConfig())


@pytest.fixture(scope="session")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data") / "毕业 设计"
    prepare(SMALL_CORPUS, folder, tiny_config().corpus, tiny_config().text)
    return folder


@pytest.fixture(scope="session")
def trained_run(prepared):
    from transformer_keras.training.pipeline import train

    folder = prepared.parent / "训练 结果"
    train(prepared, folder, tiny_config())
    return folder


@pytest.fixture(scope="session")
def gru_run(prepared):
    from transformer_keras.training.pipeline import train

    folder = prepared.parent / "gru"
    train(prepared, folder, tiny_config().override({"model.architecture": "gru"}))
    return folder


@pytest.fixture
def page():
    """A page in headless Chromium. Only this machine answers; `page.refused` lists the rest."""
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        pytest.skip("Chromium is not installed")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=[*quiet, offline])
        page = browser.new_page(viewport={"width": 1200, "height": 900})
        page.refused = []

        def refuse(route):
            page.refused.append(route.request.url)
            route.abort()

        page.route(re.compile(r"^https?://(?!127\.0\.0\.1[:/])"), refuse)
        yield page
        browser.close()


@pytest.fixture(scope="session")
def bundled():
    return Translator.load()


@pytest.fixture(scope="session")
def exported(tmp_path_factory):
    from transformer_keras.translation.export import export_model

    folder = tmp_path_factory.mktemp("export") / "导出 模型"
    export_model(None, folder)
    return folder
