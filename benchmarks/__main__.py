"""Prints a Markdown table of our speed against peers. A ratio above 1 is in our favour."""

import argparse
from pathlib import Path

from benchmarks.workspace import Workspace
from transformer_keras.quiet import import_keras_quietly


def main() -> None:
    import_keras_quietly()
    from benchmarks.scale import scale
    from benchmarks.training import ten_minutes, time_to_bleu, tokens_per_second
    from benchmarks.translation import one_sentence, start_up, throughput

    in_order = [
        time_to_bleu,
        tokens_per_second,
        ten_minutes,
        throughput,
        one_sentence,
        start_up,
        scale,
    ]
    benchmarks = {benchmark.__name__: benchmark for benchmark in in_order}
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder with train.tsv, dev.tsv and test.tsv")
    parser.add_argument("--work", type=Path, default=Path("runs/benchmarks"), help="scratch folder")
    parser.add_argument("--only", nargs="+", choices=list(benchmarks), default=list(benchmarks))
    parser.add_argument("--long", type=Path, help="pairs of long sentences, such as FLORES dev")
    parser.add_argument("--model", type=Path, help="translate with this, not the ten-minute model")
    args = parser.parse_args()

    space = Workspace(args.corpus, args.work.absolute(), args.long, args.model)
    print("| measure | ours | peer | ratio |\n|---|---|---|---|", flush=True)
    for name in args.only:
        benchmarks[name](space)


if __name__ == "__main__":
    main()
