import ast
import shutil
import zipfile

from conftest import ROOT, run_python

LAYERS = ["models", "translation", "evaluation", "training", "apps"]


def test_the_wheel_works_outside_the_checkout(tmp_path):
    source = tmp_path / "source"
    for name in ["language", "transformer_keras", "weights", "data/corpus"]:
        shutil.copytree(ROOT / name, source / name)
    for name in ["pyproject.toml", "README.md", "LICENSE"]:
        shutil.copy(ROOT / name, source)
    built = run_python("-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, source)
    assert built.returncode == 0, built.stdout.decode()
    installed = tmp_path / "安装 位置"
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(installed)
    code = (
        "from transformer_keras.apps import cli; assert '安装 位置' in cli.__file__;"
        "cli.main(['translate', '我喜欢你。']);"
        "cli.main('prepare bundled --out out --set text.zh.kind=characters'.split())"
    )
    result = run_python("-c", code, cwd=installed)
    assert result.stdout.startswith(b"I like you.") and (installed / "out" / "zh.pkl").exists()


def imports(folder):
    nodes = (
        node for path in folder.rglob("*.py") for node in ast.walk(ast.parse(path.read_bytes()))
    )
    for node in nodes:
        if isinstance(node, ast.ImportFrom):
            yield node.module
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_imports_point_one_way():
    banned = ("keras", "tensorflow", "transformer_keras")
    assert not [name for name in imports(ROOT / "language") if name.startswith(banned)]
    for index, layer in enumerate(LAYERS):
        above = tuple(f"transformer_keras.{name}" for name in LAYERS[index + 1 :])
        assert not [n for n in imports(ROOT / "transformer_keras" / layer) if n.startswith(above)]
