"""What every benchmark shares: the prepared corpus, the peers' environment and the clock."""

import json
import os
import subprocess
import sys
import time
import venv
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import median
from typing import Any

from language.codec import Codec
from language.corpus.cleaning import normalize_pair
from language.corpus.prepared import load_codec, load_pairs
from language.pairs import Pair
from transformer_keras.evaluation.scores import make_bleu
from transformer_keras.translation.model_folder import find_model

PEER_SCRIPTS = Path(__file__).parent / "peers"


def run(*command: object, **options: Any) -> str:
    result = subprocess.run(
        list(map(str, command)), capture_output=True, encoding="utf-8", **options
    )
    if result.returncode:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{result.stderr[-3000:]}")
    return str(result.stdout)


def cli(*arguments: object) -> str:
    return run(sys.executable, "-m", "transformer_keras", *arguments)


def seconds(action: Callable[[], object], repeats: int = 1) -> float:
    """Return the median wall time of `action`."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    return median(times)


def report(measure: str, ours: str, peer: str, ratio: float) -> None:
    print(f"| {measure} | {ours} | {peer} | {ratio:.2f}× |", flush=True)


def bleu(outputs: list[str], pairs: list[Pair]) -> float:
    return float(make_bleu("en").corpus_score(outputs, [[pair.en for pair in pairs]]).score)


@dataclass
class Workspace:
    corpus: Path
    folder: Path
    long_sentences: Path | None = None
    given_model: Path | None = None

    @cached_property
    def data(self) -> Path:
        held_out = [f"--{part}={self.corpus / part}.tsv" for part in ("dev", "test")]
        cli(
            "prepare",
            self.corpus / "train.tsv",
            *held_out,
            "--out",
            self.folder / "data",
            "--overwrite",
        )
        return self.folder / "data"

    @cached_property
    def codec(self) -> Codec:
        codec = load_codec(self.data)
        assert codec
        return codec

    def pairs(self, part: str) -> list[Pair]:
        """The peers get normalised Chinese, as we do, and are not timed for normalising it."""
        pairs = load_pairs(self.data, part)
        return pairs if part == "train" else [p._replace(zh=normalize_pair(p).zh) for p in pairs]

    @property
    def model(self) -> Path:
        model = self.given_model or self.folder / "ten-minutes"
        if not model.exists():
            raise SystemExit("Name a --model, or run the benchmark ten_minutes, which trains one.")
        return find_model(model)

    @cached_property
    def exported(self) -> Path:
        cli("export", "--model", self.model, "--out", self.folder / "exported", "--overwrite")
        return self.folder / "exported"

    @cached_property
    def peer_python(self) -> Path:
        environment = self.folder / "peers"
        python = environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
        if not python.exists():
            venv.create(environment, with_pip=True)
        run(python, "-m", "pip", "install", "-r", PEER_SCRIPTS / "requirements.txt")
        return python

    def run_peer(self, script: str, job: dict[str, Any]) -> dict[str, Any]:
        """Return what the script prints, and the time at which its process started."""
        python, path = self.peer_python, self.folder / "job.json"
        path.write_text(json.dumps(job, default=str), encoding="utf-8")
        started_at = time.time()
        printed = run(python, PEER_SCRIPTS / f"{script}.py", path)
        return {"started_at": started_at, **json.loads(printed.splitlines()[-1])}
