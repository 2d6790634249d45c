import re

import nbformat
from conftest import ROOT
from nbclient import NotebookClient


def execute(name, folder):
    notebook = nbformat.read(ROOT / "notebooks" / f"{name}.ipynb", as_version=4)
    cells = []
    for cell in notebook.cells:
        if 'PRESET = "laptop"' in cell.source:
            cell.source = cell.source.replace('PRESET = "laptop"', 'PRESET = "smoke"')
            cell.source = re.sub(r"CHANGES = .*", "CHANGES = {}", cell.source)
        writes_files = re.search(r"save_prepared\(|Run\.open\(|\.fit\(", cell.source)
        cells += [cell, nbformat.v4.new_code_cell(cell.source)] if writes_files else [cell]
    notebook.cells = cells  # what writes files runs twice
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": folder}}).execute()
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    printed = "".join(output.get("text", "") for output in outputs)
    assert "Warning" not in printed  # a missing glyph, for one
    return printed, sum("image/png" in output.get("data", {}) for output in outputs)


def test_both_notebooks_run_offline_with_an_empty_home(tmp_path, monkeypatch):
    folder = tmp_path / "毕业 设计" / "notebooks"
    folder.mkdir(parents=True)
    monkeypatch.setenv("HOME", str(tmp_path))

    printed, _ = execute("get_data", folder)
    assert "Going on with the bundled corpus" in printed and "leaked sentences: 0" in printed

    printed, pictures = execute("train_translate", folder)
    assert printed.startswith("Keras 3") and "This run finished" in printed
    assert "tok:13a" in printed and "3200" in printed and pictures == 6
