import csv
import json
import re
import shutil
import statistics

import pytest
from conftest import TINY, run_python
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from test_readers import saved, write

from language.corpus.prepared import load_pairs
from language.pairs import Pair
from transformer_keras import InputError
from transformer_keras.apps.cli import main
from transformer_keras.apps.study import STUDIES, Study
from transformer_keras.evaluation.comparison.analysis import Comparison
from transformer_keras.evaluation.comparison.report import compare
from transformer_keras.evaluation.comparison.systems import System
from transformer_keras.evaluation.comparison.table import Number, Table

AWKWARD = [
    Pair("他写了<script>alert(1)</script>。", "He wrote <script>alert(1)</script>."),
    Pair("=1+1等于二。", "=1+1 is two."),
    Pair("用|和$x^$分开。", "Split at | and $x^$."),
]


def rows_of(folder, name):
    with (folder / "tables" / f"{name}.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.fixture(scope="module")
def report(prepared, trained_run, gru_run, exported, tmp_path_factory):
    folder = tmp_path_factory.mktemp("compare")
    odd = shutil.copytree(gru_run, folder / "=gru $x^$ & co")
    pairs = [*AWKWARD, *load_pairs(prepared, "test")[:10], *load_pairs(prepared, "train")[:2]]
    test = write(folder, saved(pairs).encode("gbk"))
    models = map(str, [trained_run, odd, exported])
    assert main(["compare", *models, f"--test={test}", f"--out={folder / '报告'}"]) == 0
    return folder / "报告"


def test_the_scores_equal_the_sacrebleu_command(report, tmp_path):
    _, *columns = zip(*rows_of(report, "translations")[1:], strict=True)
    reference, *outputs = (
        write(tmp_path, "\n".join(text.removeprefix("'") for text in column), f"{number}.txt")
        for number, column in enumerate(columns)
    )
    options = ["-m", "bleu", "chrf", "--paired-bs", "-w", "2", "--format", "text"]  # its JSON fails
    theirs = run_python("-m", "sacrebleu", reference, "-i", *outputs, *options).stdout.decode()
    ours = [cells for row in rows_of(report, "scores")[1:] for cells in (row[1:4], row[4:])]
    assert re.findall(r"([\d.]+) \([\d.]+ ± ([\d.]+)\)", theirs) == [(s, m) for s, m, _ in ours]
    p_values = list(map(float, re.findall(r"\(p = ([\d.]+)", theirs)))
    assert [float(p) for *_, p in ours if p] == pytest.approx(p_values, abs=6e-4)


def test_the_files(report):
    figures = {path.name for path in (report / "figures").iterdir()}
    for name in ["scores", "curves-by-minute", "lengths", "search-beam-size", "attention-2"]:
        assert {f"{name}.png", f"{name}.svg", f"{name}.pdf"} <= figures
    assert ["model.architecture", "transformer", "gru", "transformer"] in rows_of(
        report, "settings"
    )
    assert not [
        cell
        for path in report.glob("tables/*.csv")
        for row in rows_of(report, path.stem)
        for cell in row
        if cell.startswith("=")
    ]


def test_the_rating_sheet_names_no_system_and_its_key_fits(report):
    (_, _, *names), *translations = rows_of(report, "translations")
    by_source = {row[0]: dict(zip(names, row[2:], strict=True)) for row in translations}
    sheet, key = rows_of(report, "rating")[1:], rows_of(report, "rating-key")[1:]
    assert len(sheet) == 15 * 3 and not any(name in str(sheet) for name in names)
    assert len({system for _, version, system in key if version == "1"}) > 1
    for (_, source, _, translation, *_), (*_, system) in zip(sheet, key, strict=True):
        assert by_source[source][system] == translation


def test_the_page_in_a_browser(report, page):
    page.goto((report / "report.html").as_uri())
    assert "含有 2 个测试句" in page.locator(".warning").first.inner_text()
    text = page.locator("#translations").inner_text()
    assert all(pair.en in text for pair in AWKWARD) and not page.locator("script").count()
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 100)")
    assert page.evaluate("document.fonts.ready.then(f => [...f].map(x => x.status))") == ["loaded"]
    assert not page.refused


def test_an_edited_sheet_is_never_replaced(report, trained_run, tmp_path):
    copy = shutil.copytree(report, tmp_path / "copy")
    with pytest.raises(InputError, match="earlier report"):
        compare([trained_run], AWKWARD, copy)
    with (copy / "tables" / "rating.csv").open("a") as file:
        file.write("5")
    with pytest.raises(InputError, match=r"rating\.csv has been edited"):
        compare([trained_run], AWKWARD, copy, overwrite=True)
    with pytest.raises(InputError, match="Not all translate into zh"):
        compare([trained_run], AWKWARD, tmp_path / "new", to="zh")


@given(st.text(st.sampled_from([*"<>|=+-@*_`\\[]()&~$#!a1 ,\"'好", "\n"]), min_size=1))
def test_a_cell_stays_text(text):
    table = Table(["h", "n"], [[text, Number(-1.5, 1)]])
    _, (cell, number) = csv.reader(table.csv().decode("utf-8-sig").splitlines(keepends=True))
    assert cell in (text, f"'{text}") and cell.strip()[:1] not in [*"=+-@"] and number == "-1.5"
    tokens = MarkdownIt("gfm-like", {"linkify": False}).parse(table.markdown().decode())
    _, _, parsed, _ = (token.children for token in tokens if token.type == "inline")
    assert {part.type for part in parsed} <= {"text"}
    assert "".join(part.content for part in parsed) == " ".join(text.split())


def test_wins_and_losses_and_lengths():
    pairs = [Pair("好" * n, text) for n, text in enumerate(["a b c d", "e f g h", "i j k l"], 1)]
    settings = {"text.lowercase": False}
    outputs = [["a b c d", "x", "i j k l"], ["x", "e f g h", "i j k l"]]
    comparison = Comparison([System("s", settings, o, 1, 1, 0) for o in outputs], pairs, "en")
    assert comparison.contrasts(1) == [(1, 100), (0, -100)]
    assert comparison.length_groups == {"1–1": [0], "2–2": [1], "3–3": [2]}
    assert [[round(b) for b in row] for row in comparison.bleu_by_length] == [
        [100, 0, 100],
        [0, 100, 100],
    ]


def test_a_study_trains_only_what_is_unfinished(prepared, trained_run, tmp_path, capsys):
    study = {"preset": "smoke", "settings": TINY, "seeds": [1, 2], "variants": {"小模型": None}}
    path = write(tmp_path, json.dumps(study, ensure_ascii=False).encode("gbk"), "study.yaml")
    shutil.copytree(trained_run, tmp_path / "out" / "小模型-seed1")
    assert (
        main(["study", str(path), str(prepared), f"--out={tmp_path / 'out'}", "--labels=en"]) == 0
    )
    printed = capsys.readouterr().out
    assert printed.count("This run finished") == printed.count("Best dev BLEU") == 1
    chrfs = [float(row[4]) for row in rows_of(tmp_path / "out" / "report", "scores")[1:]]
    _, (name, runs, _, _, mean, spread) = rows_of(tmp_path / "out" / "report", "seeds")
    assert (name, runs) == ("小模型", "2")
    assert [float(mean), float(spread)] == pytest.approx(
        [statistics.fmean(chrfs), statistics.stdev(chrfs)], abs=0.02
    )


@pytest.mark.parametrize("path", sorted(STUDIES.glob("*.yaml")), ids=lambda path: path.stem)
def test_each_shipped_variant_differs(path):
    configs = [config for _, config in Study.load(path.stem, [1]).runs({"training.epochs": 7})]
    assert len(set(configs)) == len(configs) > 2
    assert {config.training.epochs for config in configs} == {7}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("variants: {a: {model.widht: 8}}", "variant a: model.widht"),
        ("variants: {../a: {}}", "folder's name"),
        ("variants: {a: {model.attention: luong}}", "not a setting of the transformer"),
        ("seeds: [1]", "variants"),
    ],
)
def test_a_faulty_study_trains_nothing(prepared, tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        Study.load(write(tmp_path, text)).run(prepared, tmp_path / "out", {})
    assert not (tmp_path / "out").exists()
