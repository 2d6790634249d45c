"""Trains JoeyNMT for a number of seconds, or translates with what it trained.

Reads a job as JSON, and prints its result as JSON.
"""

import _thread
import json
import logging
import random
import shutil
import signal
import sys
import threading
import time
from pathlib import Path
from typing import Any

import sentencepiece
from joeynmt.config import parse_global_args
from joeynmt.prediction import predict, prepare
from joeynmt.training import train

BATCH_SENTENCES = 128


def configuration(job: dict[str, Any]) -> dict[str, Any]:
    folder, size = Path(job["folder"]), job["model"]

    def stack(layers: int) -> dict[str, Any]:
        return {
            "type": "transformer",
            "num_layers": layers,
            "num_heads": size["heads"],
            "embeddings": {"embedding_dim": size["width"], "scale": True},
            "hidden_size": size["width"],
            "ff_size": size["feed_forward_width"],
            "dropout": 0.0,  # in so short a run it would only cost time
            "layer_norm": "pre",
        }

    def side(language: str) -> dict[str, Any]:
        return {
            "lang": language,
            "level": "word",
            "voc_file": str(folder / f"vocabulary.{language}"),
        }

    corpus = {part: str(folder / part) for part in ("train", "dev")}
    return {
        "name": "peer",
        "model_dir": str(folder),
        "use_cuda": False,
        "data": {**corpus, "dataset_type": "plain", "src": side("zh"), "trg": side("en")},
        "model": {
            "initializer": "xavier_uniform",
            "embed_initializer": "xavier_uniform",
            "tied_softmax": True,
            "encoder": stack(size["encoder_layers"]),
            "decoder": stack(size["decoder_layers"]),
        },
        "training": {
            "optimizer": "adamw",
            "adam_betas": [0.9, 0.98],
            "learning_rate": 1.5e-3,
            "learning_rate_min": 1e-8,
            "scheduling": "warmupinversesquareroot",
            "learning_rate_warmup": 200,
            "label_smoothing": 0.1,
            "clip_grad_norm": 1.0,
            "normalization": "tokens",
            "batch_size": BATCH_SENTENCES,
            "shuffle": False,
            "epochs": 1000,
            "validation_freq": 10**9,
        },
        "testing": {"beam_size": 4, "beam_alpha": 1.0, "batch_size": 64, "eval_metrics": ["bleu"]},
    }


def tokenizer(job: dict[str, Any], language: str) -> Any:
    model = (Path(job["data"]) / f"{language}.spm").read_bytes()
    return sentencepiece.SentencePieceProcessor(model_proto=model)


def train_for_a_time(job: dict[str, Any]) -> dict[str, Any]:
    folder = Path(job["folder"])
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    zh, en = tokenizer(job, "zh"), tokenizer(job, "en")
    pairs = [(zh.encode_as_pieces(s), en.encode_as_pieces(f" {t}")) for s, t in job["train"]]
    # JoeyNMT does not sort by length, and would spend most of its time on padding. So it gets
    # the corpus as shuffled blocks of equal length, and its own shuffling is off.
    random.seed(1)
    random.shuffle(pairs)
    pairs.sort(key=lambda pair: (max(map(len, pair)), len(pair[0]) - len(pair[1])))
    blocks = [pairs[at : at + BATCH_SENTENCES] for at in range(0, len(pairs), BATCH_SENTENCES)]
    blocks[:-1] = random.sample(blocks[:-1], len(blocks) - 1)
    for index, language in enumerate(("zh", "en")):
        lines = [" ".join(pair[index]) for block in blocks for pair in block]
        for name, content in [
            ("train", lines),
            ("dev", lines[:10]),
            ("vocabulary", job["tokens"][language][4:]),
        ]:
            (folder / f"{name}.{language}").write_text("\n".join(content) + "\n", encoding="utf-8")
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would ignore it
    threading.Timer(job["seconds"], _thread.interrupt_main).start()  # it saves when interrupted
    train(0, 1, configuration(job), skip_test=True)
    return {}


def translate(job: dict[str, Any]) -> dict[str, Any]:
    config = configuration(job)
    config["testing"]["load_model"] = str(Path(job["folder"]) / "latest.ckpt")
    args = parse_global_args(config, rank=0, mode="translate")
    model, _, _, stream = prepare(args, rank=0, mode="translate")
    zh, sources = tokenizer(job, "zh"), job["sources"]
    started = time.perf_counter()
    order = sorted(range(len(sources)), key=lambda index: len(sources[index]))
    for index in order:
        stream.set_item(" ".join(zh.encode_as_pieces(sources[index])))
    hypotheses = predict(model, stream, args.device, 0, args=args.test, autocast=args.autocast)[2]
    texts = [text.replace(" ", "").replace("▁", " ").strip() for text in hypotheses]
    outputs = [text for _, text in sorted(zip(order, texts, strict=True))]
    return {"seconds": time.perf_counter() - started, "outputs": outputs}


if __name__ == "__main__":
    logging.disable(logging.INFO)
    job = json.loads(Path(sys.argv[1]).read_bytes())
    print(json.dumps(train_for_a_time(job) if "train" in job else translate(job)))
