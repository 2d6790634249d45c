import json
import os
import subprocess
import sys

import pytest
from conftest import SMALL_CORPUS, run_cli, run_python
from test_readers import saved, write

from transformer_keras.apps.cli import main
from transformer_keras.evaluation.scores import references_for, score


def test_translating_prints_nothing_else(tmp_path):
    result = run_cli(
        "translate", "我喜欢你。", env={"HOME": str(tmp_path), "USERPROFILE": str(tmp_path)}
    )
    assert (result.stdout.splitlines(), result.stderr) == ([b"I like you."], b"")


@pytest.mark.parametrize("arguments", [["--help"], ["prepare", SMALL_CORPUS[0], "--out", "out"]])
def test_some_commands_need_no_keras(arguments, tmp_path):
    result = run_python("-X", "importtime", "-m", "transformer_keras", *arguments, cwd=tmp_path)
    imported = {line.split()[-1] for line in result.stderr.decode().splitlines()}
    assert result.returncode == 0 and "pydantic" in imported
    assert not imported & {"keras", "tensorflow"}


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030", "utf-16"])
def test_a_pipe_in_a_gbk_locale(exported, encoding):
    text = "我喜欢你。\r\n\r\n  \r\n☆😍\r\nHello.".encode(encoding)
    command = ["translate", "--model", exported, "--to", "en"]
    result = run_cli(*command, input=text, env={"PYTHONIOENCODING": "gbk"})
    assert result.stdout.decode("gb18030").splitlines() == [
        "I like you.",
        "",
        "  ",
        "☆😍",
        "Hello.",
    ]
    assert b"in English already" in result.stderr


def test_a_pipe_gets_answers_as_it_goes(exported):
    command = [sys.executable, "-m", "transformer_keras", "translate", "--model", exported]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as pipe:
        for _ in range(2):
            pipe.stdin.write("我喜欢你。\n".encode())
            assert pipe.stdout.readline().strip() == b"I like you."


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_prompt(exported):
    keyboard, terminal = os.openpty()
    os.write(keyboard, "我喜欢你。\n\x04".encode())
    result = run_cli("translate", "--model", exported, stdin=terminal)
    assert result.stdout == b"I like you.\n" and result.stderr.endswith(b"> > ")


def test_files_and_a_glossary(exported, tmp_path):
    source = write(tmp_path, "我喜欢你。\n\n我喜欢小笼包。\n".encode("gbk"), "输入.txt")
    terms = write(tmp_path, "小笼包,xiaolongbao\n", "terms.csv")
    command = ["translate", f"--model={exported}", f"--input={source}", f"--glossary={terms}"]
    assert main([*command, f"--output={tmp_path / 'out.txt'}"]) == 0
    assert (tmp_path / "out.txt").read_text() == "I like you.\n\nI like xiaolongbao.\n"
    assert main([*command, f"--output={source}"]) == 1


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("translate 好 --model nowhere", "nowhere is not a folder"),
        ("translate --input nowhere.txt", "nowhere.txt"),
        ("prepare tatoeba --out out", "by hand"),
        ("prepare tatoba --out out", "tatoeba"),
        ("prepare bundled --out out --config huge", "laptop"),
        ("train nowhere --out out", "train.tsv is missing"),
        ("train nowhere --out out --set width", "KEY=VALUE"),
        ("train nowhere --out out --epochs 0", "training.epochs"),
    ],
)
def test_mistakes_get_a_message(command, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(command.split()) == 1
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def sacrebleu_command(folder, outputs, references, *options):
    files = [
        write(folder, "\n".join(lines), name) for name, lines in [("r", references), ("o", outputs)]
    ]
    command = ["-m", "sacrebleu", files[0], "-i", files[1], "-m", "bleu", "chrf", "-w", "4", "-ci"]
    return json.loads(run_python(*command, *options).stdout)


def test_evaluate_equals_the_sacrebleu_command(exported, corpus, tmp_path, capsys):
    chinese, english = zip(*corpus[:60], strict=True)
    assert main(["translate", f"--model={exported}", *chinese]) == 0
    outputs = capsys.readouterr().out.splitlines()
    path = write(tmp_path, saved(corpus[:60]).encode("gbk"))
    assert main(["evaluate", str(path), f"--model={exported}", "--json"]) == 0
    ours = json.loads(capsys.readouterr().out)
    for name, theirs in zip(
        ["bleu", "chrf"], sacrebleu_command(tmp_path, outputs, english), strict=True
    ):
        assert ours[name]["score"] == pytest.approx(theirs["score"], abs=1e-4)
        assert ours[name]["margin"] == pytest.approx(theirs["confidence_var"], abs=1e-3)
        assert ours[name]["signature"] == theirs["signature"]


def test_chinese_is_scored_by_character(corpus, tmp_path):
    references = references_for(corpus[:30], "zh")
    outputs = [text[1:] for text in references]
    theirs = sacrebleu_command(tmp_path, outputs, references, "-tok", "zh")[0]
    assert score(outputs, references, "zh").bleu.score == pytest.approx(theirs["score"], abs=1e-4)
    assert references_for([corpus[0]._replace(zh="圖書館")], "zh") == ["图书馆"]
