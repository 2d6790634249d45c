"""Translation: sentences a second, the wait for one sentence, and the wait for a new process."""

import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from keras import ops

from benchmarks.training import joey_job
from benchmarks.workspace import Workspace, bleu, cli, report, run, seconds
from language.folders import write_files
from language.vocabulary import END, START
from transformer_keras import Translator
from transformer_keras.backend import compiled
from transformer_keras.translation.export import convert
from transformer_keras.translation.storage import load_model

REPEATS = 3
SHORT_SENTENCES = 20


def throughput(space: Workspace) -> None:
    test, model = space.pairs("test"), space.model
    sources = [pair.zh for pair in test]
    for precision in ("float32", "int8"):
        write_files(space.folder / precision, convert(load_model(model), precision), overwrite=True)

    def ours(folder: Path) -> Callable[[], dict[str, Any]]:
        translator = Translator.load(folder)
        outputs = translator.translate(sources)
        return lambda: {
            "seconds": seconds(lambda: translator.translate(sources)),
            "outputs": outputs,
        }

    def engine(precision: str, **options: int) -> Callable[[], dict[str, Any]]:
        job = {"model": space.folder / precision, "spm": model / "zh.spm", "options": options}
        return partial(space.run_peer, "engine", job | {"sources": sources})

    systems = {
        "Keras": ours(model),
        "exported": ours(space.exported),
        "CTranslate2 float32": engine("float32"),
        "CTranslate2 int8": engine("int8"),
        "CTranslate2 int8, a batch on each core": engine(
            "int8", inter_threads=os.cpu_count() or 1, intra_threads=1
        ),
    }
    # Round by round, so that a slow spell of the machine falls on all alike.
    rounds = [{name: system() for name, system in systems.items()} for _ in range(REPEATS)]
    # JoeyNMT's model comes from the benchmark ten_minutes, and is the size of ours from there.
    if not space.given_model and (space.folder / "joeynmt" / "latest.ckpt").exists():
        rounds[0]["JoeyNMT"] = space.run_peer("joey", joey_job(space, sources=sources))
    rates, texts = {}, {}
    for name, result in rounds[0].items():
        rates[name] = len(sources) / median(r[name]["seconds"] for r in rounds if name in r)
        texts[name] = f"{name} {rates[name]:,.0f} ({bleu(result['outputs'], test):.1f} BLEU)"
    comparisons: list[tuple[str, str]] = [
        ("Keras", name) for name in ("JoeyNMT", "CTranslate2 float32") if name in rates
    ]
    comparisons += [("exported", name) for name in systems if name.startswith("CTranslate2")]
    for we, they in comparisons:
        report("sentences a second", texts[we], texts[they], rates[we] / rates[they])


def one_sentence(space: Workspace) -> None:
    model, codec, _ = load_model(space.model)
    sources = [pair.zh for pair in space.pairs("test") if 6 <= len(pair.zh) <= 12][:SHORT_SENTENCES]

    def tutorial_loop(forward: Callable[..., Any], text: str) -> str:
        """Greedy, and the whole model again for each new token."""
        source, target = np.array([[*codec.encode(text, "zh"), END]], "int32"), [START]
        while target[-1] != END and len(target) < 50:
            logits = forward((source, np.array([target], "int32")))
            target.append(int(ops.convert_to_numpy(logits)[0, -1].argmax()))
        return codec.decode(target, "en")

    def milliseconds(translate: Callable[[str], object]) -> float:
        translate(sources[0])
        return 1000 * median(seconds(partial(translate, text), repeats=3) for text in sources)

    translator = Translator.load(space.model)
    translator.translate(sources * 10)  # as in a program that has been running for a while
    ours = milliseconds(translator.translate)
    greedy = milliseconds(partial(translator.translate, beam_size=1))
    eager = milliseconds(partial(tutorial_loop, model))
    graph = milliseconds(partial(tutorial_loop, compiled(model, model)))
    measure = "one short sentence"
    report(measure, f"{ours:.1f} ms, beam 4", f"eager greedy loop {eager:.0f} ms", eager / ours)
    report(
        measure, f"{greedy:.1f} ms, greedy", f"that loop compiled {graph:.1f} ms", graph / greedy
    )


def start_up(space: Workspace) -> None:
    commands = {
        "import": partial(run, sys.executable, "-c", "import keras"),
        "Keras": partial(cli, "translate", "今天下午我要去图书馆。", "--model", space.model),
        "exported": partial(cli, "translate", "今天下午我要去图书馆。", "--model", space.exported),
    }
    rounds = [
        {name: seconds(command) for name, command in commands.items()} for _ in range(REPEATS)
    ]
    times = {name: median(each[name] for each in rounds) for name in commands}
    for name in ("Keras", "exported"):
        theirs = f"import keras {times['import']:.2f} s"
        report(
            "start to first translation",
            f"{name} {times[name]:.2f} s",
            theirs,
            times["import"] / times[name],
        )
