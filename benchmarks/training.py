"""Training: time to a given BLEU, BLEU in a given time, and tokens a second."""

import json
import time
from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras import ops

from benchmarks.workspace import Workspace, bleu, cli, report, seconds
from transformer_keras.backend import compiled, prepare_training
from transformer_keras.config import Config
from transformer_keras.devices import choose_precision
from transformer_keras.models.building import build_model
from transformer_keras.training.batching import Batches, Example
from transformer_keras.training.pipeline import compile_model

TARGET_BLEU = 22
MINUTES = 10
UNTIMED_STEPS = 20
# Both rates fall to zero, so a run's length is fixed before it starts. Each side begins with about
# the least that it needs, and starts again with more if it falls short.
OUR_EPOCHS, TORCH_EPOCHS, GROWTH, TRIES = 2.2, 4.0, 1.12, 6
TORCH_RECIPE = {"batch_tokens": 1500, "learning_rate": 1.5e-3, "warmup_steps": 200, "dropout": 0.0}


def time_to_bleu(space: Workspace) -> None:
    def ours(epochs: float) -> tuple[float, float]:
        steps = round(epochs * len(_batches(space)))
        # Our time includes scoring dev after each epoch. The peer's includes no scoring.
        settings = ["--set", "model.dropout=0", "training.word_dropout=0"]
        command = ["train", space.data, "--out", space.folder / "short", "--overwrite", *settings]
        elapsed = seconds(lambda: cli(*command, "--steps", steps))
        return elapsed, _dev_bleu(space, space.folder / "short")

    results = []
    for attempt, epochs in [(ours, OUR_EPOCHS), (lambda e: torch_run(space, e), TORCH_EPOCHS)]:
        for _ in range(TRIES):
            elapsed, score = attempt(epochs)
            if score >= TARGET_BLEU:
                break
            epochs *= GROWTH
        else:
            raise SystemExit(f"{TARGET_BLEU} BLEU is out of reach on this corpus: got {score:.1f}.")
        results.append((elapsed, f"{elapsed:.0f} s ({epochs:.2g} epochs, {score:.1f} BLEU)"))
    (our_time, our_text), (torch_time, torch_text) = results
    report(
        f"time to {TARGET_BLEU} dev BLEU", our_text, f"PyTorch {torch_text}", torch_time / our_time
    )


def torch_run(space: Workspace, epochs: float, **changes: Any) -> tuple[float, float]:
    """Return the seconds from its start to the end of training, and its dev BLEU."""
    dev = sorted(space.pairs("dev"), key=lambda pair: len(pair.zh))
    sources = [space.codec.encode(pair.zh, "zh") for pair in dev]
    result = space.run_peer("torch_loop", _torch_job(space, epochs=epochs, dev=sources, **changes))
    outputs = [space.codec.decode(ids, "en") for ids in result["outputs"]]
    return result["trained_at"] - result["started_at"], bleu(outputs, dev)


def ten_minutes(space: Workspace) -> None:
    run = space.folder / "ten-minutes"
    command = ["train", space.data, "--out", run, "--overwrite", "--minutes", MINUTES]
    elapsed = seconds(lambda: cli(*command))
    ours = _dev_bleu(space, run)
    space.run_peer("joey", joey_job(space, train=space.pairs("train"), seconds=60 * MINUTES))
    dev = space.pairs("dev")
    result = space.run_peer("joey", joey_job(space, sources=[pair.zh for pair in dev]))
    theirs = bleu(result["outputs"], dev)
    our_text = f"{ours:.1f} ({elapsed:.0f} s)"
    report(f"dev BLEU after {MINUTES} minutes", our_text, f"JoeyNMT {theirs:.1f}", ours / theirs)


def tokens_per_second(space: Workspace) -> None:
    config, batches = Config().override({"model.dropout": 0}), _batches(space)
    model = build_model(config.model, space.codec, "zh-en", choose_precision("auto"))
    compile_model(model, config.training)
    prepare_training(model)
    for step in range(len(batches)):
        if step in (0, UNTIMED_STEPS):
            started, tokens = time.perf_counter(), np.zeros(2)
        source, target, labels = batches[step]
        model.train_on_batch((source, target), labels)
        tokens += np.count_nonzero(source), np.count_nonzero(labels)
    source_rate, ours = tokens / (time.perf_counter() - started)
    job = _torch_job(space, epochs=1, dev=[], batch_tokens=config.training.batch_tokens)
    theirs = space.run_peer("torch_loop", job)["tokens_per_second"]
    report("target tokens a second", f"{ours:,.0f}", f"PyTorch {theirs:,.0f}", ours / theirs)

    # Forwards and backwards, each weight takes part in six operations for each token.
    decoding = model.decoder.count_params() + model.target_embedding.count_params()
    useful = 6 * (model.encoder.count_params() * source_rate + decoding * ours) / 1e9
    matrix = ops.cast(keras.random.normal((2048, 2048)), model.compute_dtype)
    product = compiled(lambda x: ops.matmul(x, x), model)
    peak = 2 * 2048**3 / seconds(lambda: product(matrix), repeats=21) / 1e9
    report(
        "GFLOP/s in training", f"{useful:.0f}", f"a bare matrix product {peak:.0f}", useful / peak
    )


def joey_job(space: Workspace, **job: Any) -> dict[str, Any]:
    return {
        "folder": space.folder / "joeynmt",
        "data": space.data,
        "model": Config().model.model_dump(),
        "tokens": {side: space.codec.vocabularies[side].tokens for side in ("zh", "en")},
        **job,
    }


def _examples(space: Workspace) -> list[Example]:
    encode = space.codec.encode
    return [Example(encode(zh, "zh"), encode(en, "en")) for zh, en in space.pairs("train")]


def _batches(space: Workspace) -> Batches:
    return Batches(_examples(space), Config().training.batch_tokens, seed=1)


def _torch_job(space: Workspace, **job: Any) -> dict[str, Any]:
    return TORCH_RECIPE | {
        "model": Config().model.model_dump(),
        "vocabulary_sizes": [len(space.codec.vocabularies[side]) for side in ("zh", "en")],
        "train": _examples(space),
        "bfloat16": choose_precision("auto") == "mixed_bfloat16",
        "untimed_steps": UNTIMED_STEPS,
        **job,
    }


def _dev_bleu(space: Workspace, run: Path) -> float:
    printed = cli("evaluate", space.data / "dev.tsv", "--model", run, "--json")
    return float(json.loads(printed)["bleu"]["score"])
