"""The command line's grammar."""

import argparse
from pathlib import Path


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="transformer-keras", description="Chinese-English Transformer translation."
    )
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary.capitalize() + ".")

    prepare = command("prepare", "clean and split a corpus, and learn its dictionaries")
    train = command("train", "train a model on a prepared corpus")
    average = command("average", "make one model from the mean of a run's checkpoints")
    translate = command("translate", "translate text, a file or standard input")
    evaluate = command("evaluate", "score a model on sentence pairs")
    export = command("export", "convert a model to a faster one that needs no TensorFlow")
    compare = command("compare", "write a report with tables and figures on several models")
    study = command("study", "train the variants in a study file, then compare them")
    demo = command("demo", "open a translation page in this computer's browser")

    prepare.add_argument(
        "sources",
        nargs="+",
        metavar="SOURCE",
        help="a file or folder, or one of: bundled, tatoeba, manythings, news-commentary",
    )
    for part in ("dev", "test"):
        prepare.add_argument(
            f"--{part}",
            action="append",
            default=[],
            metavar="FILE",
            help=f"use this {part} set; give it twice for two aligned files",
        )

    train.add_argument("data", type=Path, metavar="DIR", help="a folder that prepare wrote")
    train.add_argument("--direction", choices=["zh-en", "en-zh", "both"])
    length = train.add_mutually_exclusive_group()
    length.add_argument("--epochs", type=int, metavar="N")
    length.add_argument("--steps", type=int, metavar="N")
    length.add_argument("--minutes", type=float, metavar="M")
    train.add_argument("--resume", action="store_true", help="go on from the last checkpoint")
    train.add_argument("--init-from", metavar="MODEL", help="start from a run, a model or bundled")

    average.add_argument("run", type=Path, metavar="RUN", help="a folder that train wrote")

    text = translate.add_mutually_exclusive_group()
    text.add_argument("text", nargs="*", default=[], metavar="TEXT", help="each gives one line")
    text.add_argument("--input", type=Path, metavar="FILE")
    translate.add_argument("--output", type=Path, metavar="FILE", help="written as UTF-8")

    evaluate.add_argument("files", nargs="+", metavar="FILE", help="pairs, as for prepare")
    evaluate.add_argument("--json", action="store_true", help="print JSON")

    compare.add_argument("models", nargs="+", metavar="RUN", help="the first is the baseline")
    compare.add_argument(
        "--test", action="append", required=True, metavar="FILE", help="pairs, as for prepare"
    )

    study.add_argument(
        "study", metavar="STUDY", help="a file, or: architectures, ablations, tokenizers"
    )
    study.add_argument("data", type=Path, metavar="DIR", help="a folder that prepare wrote")
    study.add_argument("--out", type=Path, required=True, metavar="DIR")
    study.add_argument("--seeds", type=int, nargs="+", metavar="N", help="instead of the study's")
    study.add_argument("--on", choices=["test", "dev"], default="test", help="the set to score")

    demo.add_argument("--model", action="append", metavar="DIR", help="give two to compare them")
    demo.add_argument("--port", type=int, metavar="N", help="default: 7860, or the next free one")

    for each in (compare, study):
        each.add_argument("--labels", choices=["zh", "en"], default="zh", help="default: zh")
    for each in (prepare, train, average, export, compare):
        each.add_argument("--out", type=Path, required=True, metavar="DIR")
        each.add_argument("--overwrite", action="store_true", help="replace what is in --out")
    for each in (prepare, train):
        each.add_argument("--config", metavar="PRESET|FILE", help="default: laptop")
    for each in (prepare, train, study):
        each.add_argument(
            "--set",
            action="extend",
            nargs="+",
            default=[],
            metavar="KEY=VALUE",
            help="change settings, as in: --set model.width=128",
        )
    for each in (prepare, evaluate, compare):
        each.add_argument("--columns", metavar="CHINESE,ENGLISH", help="numbers from 1, or names")
    for each in (translate, evaluate, export):
        each.add_argument("--model", metavar="DIR", help="a run or model folder; default: bundled")
    for each in (translate, evaluate, compare):
        each.add_argument("--to", choices=["en", "zh"], help="the target language")
    for each in (translate, evaluate):
        each.add_argument("--beam", type=int, dest="beam_size", metavar="N", help="1 is greedy")
        each.add_argument("--length-penalty", type=float, metavar="X", help="higher is longer")
        each.add_argument("--glossary", metavar="FILE", help="term pairs that must be used")
    return parser
