"""The docs' commands and examples, run as written but on a tiny corpus and a tiny model."""

import io
import re
import shlex
import zipfile

import openpyxl
import pytest
from conftest import ROOT, TINY
from test_readers import typed, write

from transformer_keras import load_config
from transformer_keras.apps import cli, study, web
from transformer_keras.config import Config, flatten
from transformer_keras.models import layers
from transformer_keras.translation.model_folder import find_model

PAGES = [
    *ROOT.glob("*.md"),
    *ROOT.glob("docs/*.md"),
    ROOT / "data" / "README.md",
    ROOT / "weights" / "README.md",
]


def blocks(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    words = (shlex.split(line, comments=True) for line in lines)
    return [command[1:] for command in words if command[:1] == ["transformer-keras"]]


@pytest.fixture
def a_users_folder(corpus, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TRANSFORMER_KERAS_CACHE", str(tmp_path))
    with zipfile.ZipFile("cmn-en.txt.zip", "w") as download:
        download.writestr("pairs.tsv", typed(corpus[:200]))
    for start, part in [(200, "train"), (220, "dev"), (240, "test")]:
        write(tmp_path, typed(corpus[start : start + 20]), f"{part}.tsv")
    for side, names in [("zh", ["more.zh", "chinese.txt"]), ("en", ["more.en", "english.txt"])]:
        for name in names:
            write(tmp_path, "\n".join(pair.side(side) for pair in corpus[260:280]), name)
    workbook = openpyxl.Workbook()
    for pair in corpus[280:300]:
        workbook.active.append(pair)
    workbook.save("mine.xlsx")
    write(tmp_path, "小笼包,xiaolongbao", "terms.csv")
    write(tmp_path, blocks("docs/usage.md", "yaml")[0].replace("1, 2, 3", "1"), "heads.yaml")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("你好。\n".encode())))

    def tiny(preset, changes=None):
        one_layer = {"model.encoder_layers": 1, "model.decoder_layers": 1, "training.steps": 2}
        every_step = {"training.checkpoint_seconds": 0}  # so that there is something to average
        return load_config(preset, TINY | one_layer | every_step | (changes or {}))

    monkeypatch.setattr(cli, "load_config", tiny)
    monkeypatch.setattr(study, "load_config", tiny)
    monkeypatch.setattr(web, "serve", lambda models, _: list(map(find_model, models)))  # test_demo


def test_the_manual_from_top_to_bottom(a_users_folder, capsys):
    manual = commands("docs/usage.md")
    readme = commands("README.md")
    assert readme == commands("README.zh-CN.md")
    for command in manual + [command for command in readme if command not in manual]:
        shortened = re.sub(r"--(?:epochs|minutes) \d+", "--steps 2", shlex.join(command))
        assert cli.main(shlex.split(shortened)) == 0, (command, capsys.readouterr().err)


@pytest.mark.parametrize("page", ["README.md", "README.zh-CN.md", "docs/usage.md"])
def test_the_python_examples(page, capsys):
    for block in blocks(page, "python"):
        exec(block, {})
    assert capsys.readouterr().out.strip()


def test_the_adapted_layer_passes_the_self_check(monkeypatch, capsys):
    layer, check = blocks("docs/adapting.md", "python")
    exec(layer, names := {"__name__": __name__})
    monkeypatch.setattr(layers, "FeedForward", names["FeedForward"])
    exec(check, {})
    assert capsys.readouterr().out.count("✓") == 4


def test_every_setting_is_given_with_its_default():
    page = (ROOT / "docs" / "settings.md").read_text(encoding="utf-8")
    documented = dict(re.findall(r"^\| `([\w.]+)` \| `(.*?)` \|", page, re.MULTILINE))
    values = {key: None if value == "null" else value for key, value in documented.items()}
    assert Config().override(values) == Config()
    assert documented.keys() == dict(flatten(Config().model_dump())).keys()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_commands_parse_and_links_lead_somewhere(page):
    for command in commands(page):
        cli.make_parser().parse_args(command)
    text = page.read_text(encoding="utf-8")
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]
    for name in re.findall(r"`(\w+/[\w/]+\.py)`", text):
        assert (ROOT / name).exists() or (ROOT / "transformer_keras" / name).exists(), name
