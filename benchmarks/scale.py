"""Time and memory of whole commands as their input grows. It needs Linux."""

import os
import random
import subprocess
import sys
import time
from collections.abc import Iterable
from pathlib import Path

from benchmarks.workspace import Workspace
from language.corpus.readers import read_pairs

SENTENCES_IN_A_PARAGRAPH = 5


def scale(space: Workspace) -> None:
    print("\n| command | input | seconds | peak MB |\n|---|---|---|---|")
    train, test, rng = read_pairs(space.corpus / "train.tsv"), space.pairs("test"), random.Random(0)

    def doubled(count: int) -> Iterable[tuple[str, str]]:
        """Two random pairs joined make a new one, so that no line repeats another."""
        for first, second in (rng.sample(train, 2) for _ in range(count)):
            yield first.zh + second.zh, f"{first.en} {second.en}"

    for count in (100_000, 1_000_000):
        path = _write(space, map("\t".join, doubled(count)))
        out = space.folder / "scale"
        _measure("prepare", f"{count:,} pairs", ["prepare", path, "--out", out, "--overwrite"])

    for name, model in [("Keras", space.model), ("exported", space.exported)]:
        for pairs in (test[:1000], train[:10_000]):
            command = ["evaluate", _write(space, map("\t".join, pairs)), "--model", model]
            _measure(f"evaluate, {name}", f"{len(pairs):,} pairs", command)
        translate = ["translate", "--model", model]
        for count in (10_000, 100_000):
            path = _write(space, (pair.zh for pair in (train * 9)[:count]))
            _measure(f"translate, {name}", f"{count:,} lines in a pipe", translate, path)
        if space.long_sentences:
            long = [pair.zh for pair in read_pairs(space.long_sentences)]
            for count in (len(long) // 10, len(long)):
                starts = range(0, count, SENTENCES_IN_A_PARAGRAPH)
                path = _write(
                    space, ("".join(long[at:][:SENTENCES_IN_A_PARAGRAPH]) for at in starts)
                )
                _measure(f"translate, {name}", f"{len(starts)} paragraphs", translate, path)


def _write(space: Workspace, lines: Iterable[str]) -> Path:
    with (space.folder / "input.txt").open("w", encoding="utf-8") as file:
        file.writelines(f"{line}\n" for line in lines)
    return space.folder / "input.txt"


def _measure(name: str, size: str, arguments: Iterable[object], piped: Path | None = None) -> None:
    # The process reads its own peak: what Linux tells a parent includes the parent's size.
    code = (
        "from transformer_keras.apps.cli import main; assert main() == 0;"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    started = time.perf_counter()
    with open(piped or os.devnull, "rb") as source:
        command = [sys.executable, "-c", code, *map(str, arguments)]
        printed = subprocess.run(command, stdin=source, capture_output=True, check=True).stdout
    elapsed, megabytes = time.perf_counter() - started, int(printed.split()[-1]) / 1024
    print(f"| {name} | {size} | {elapsed:.1f} | {megabytes:,.0f} |", flush=True)
