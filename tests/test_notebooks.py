import inspect
import re
import shutil

import nbformat
import pytest
from conftest import ROOT, SMALL_CORPUS
from nbclient import NotebookClient

from transformer_keras.apps.course import answers


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (folder := tmp_path / "毕业 设计" / "notebooks").mkdir(parents=True)
    return folder


def read(name, **settings):
    notebook = nbformat.read(ROOT / "notebooks" / f"{name}.ipynb", as_version=4)
    for key, value in settings.items():
        for cell in notebook.cells:
            cell.source = re.sub(rf"(?m)^{key} = .*", f"{key} = {value!r}", cell.source)
    return notebook


def execute(notebook, folder):
    cells = []
    for cell in notebook.cells:
        writes_files = re.search(r"save_prepared\(|Run\.open\(|\.fit\(", cell.source)
        cells += [cell, nbformat.v4.new_code_cell(cell.source)] if writes_files else [cell]
    notebook.cells = cells  # what writes files runs twice
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": folder}}).execute()
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    printed = "".join(output.get("text", "") for output in outputs)
    assert "Warning" not in printed  # a missing glyph, for one
    return printed, sum("image/png" in output.get("data", {}) for output in outputs)


def test_the_course_runs_offline_with_an_empty_home(folder):
    shutil.copy(SMALL_CORPUS[0], folder / "我的.tsv")
    settings = {"PRESET": "smoke", "CHANGES": {"training.steps": 50, "training.dev_sentences": 8}}
    printed, pictures = execute(read("get_data", CORPUS="我的.tsv", **settings), folder)
    careless, careful = map(float, re.findall(r"BLEU ([\d.]+)", printed))
    assert "leaked sentences: 0" in printed and careless > 10 + careful and pictures == 2

    printed, pictures = execute(read("train_translate", CORPUS="我的", **settings), folder)
    assert printed.startswith("Keras 3") and "This run finished" in printed
    assert printed.count("✓") == 4 and "tok:13a" in printed and pictures > 10
    assert len(set(re.findall(r"(?:by hand|NLTK|sacreBLEU) +([\d.]+)", printed))) == 1
    assert float(re.search(r"largest difference: (\S+)", printed)[1]) < 1e-3


def test_a_failed_download_leads_to_the_bundled_corpus(folder):
    notebook = read("get_data", CORPUS="tatoeba")
    notebook.cells = [cell for cell in notebook.cells if cell.cell_type == "code"][:2]
    assert "Going on with the bundled corpus" in execute(notebook, folder)[0]


def test_the_exercises_blank_and_answered(folder):
    notebook = read("exercises")
    assert execute(notebook, folder)[0].endswith(" 0 / 10\n")
    notebook.cells.insert(0, nbformat.v4.new_code_cell(f"import {answers.__name__} as answers"))
    for cell in notebook.cells:
        if match := re.match(r"def (\w+)\((.*)\):", cell.source):
            name, arguments = match.groups()
            assert ", ".join(inspect.signature(getattr(answers, name)).parameters).startswith(
                arguments
            )
            answer = f"return answers.{name}({arguments})"
            cell.source = cell.source.replace("raise NotImplementedError", answer)
    assert execute(notebook, folder)[0].endswith("10 / 10\n")
