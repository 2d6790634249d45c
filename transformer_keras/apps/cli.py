"""The `transformer-keras` command. Each subcommand imports only what it needs, to start fast."""

import json
import os
import sys
from argparse import Namespace
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from language.decoding import Text
from language.errors import InputError
from language.folders import write_files
from transformer_keras.apps.arguments import make_parser
from transformer_keras.apps.streams import incoming_lines, make_output_lossless
from transformer_keras.config import Config, load_config
from transformer_keras.quiet import import_keras_quietly
from transformer_keras.translation.model_folder import KERAS_MODEL, find_model, read_description
from transformer_keras.translation.translator import Translator

COURSE_MODULES = ("fontTools", "gradio", "jinja2", "matplotlib", "noto_cjk_sans_otc")
FINE_TUNING_RATE_SHARE = 1 / 20  # a higher rate would undo much of what a trained model knows


def main(argv: Sequence[str] | None = None) -> int:
    make_output_lossless()
    args = make_parser().parse_args(argv)
    functions = prepare, train, average, translate, evaluate, export, compare, study, demo
    commands = {function.__name__: function for function in functions}
    try:
        commands[args.command](args)
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except ModuleNotFoundError as error:
        if error.name not in COURSE_MODULES:
            raise
        print(
            f'error: this needs {error.name}. In the clone: pip install -e ".[course]"',
            file=sys.stderr,
        )
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def prepare(args: Namespace) -> None:
    from language.corpus import prepared

    config = load_config(args.config or "laptop", _changes(args))
    report = prepared.prepare(
        args.sources,
        args.out,
        config.corpus,
        config.text,
        dev=args.dev,
        test=args.test,
        columns=args.columns,
        overwrite=args.overwrite,
    )
    print(prepared.format_report(report))
    print(f"Saved in {args.out}")


def train(args: Namespace) -> None:
    config, init_from = _training_settings(args)
    import_keras_quietly()
    from transformer_keras.training import pipeline

    pipeline.train(
        args.data,
        args.out,
        config,
        resume=args.resume,
        overwrite=args.overwrite,
        init_from=init_from,
    )
    print(f"Try it: transformer-keras translate --model {args.out}")


def average(args: Namespace) -> None:
    import_keras_quietly()
    from transformer_keras.training.averaging import average_checkpoints

    steps = average_checkpoints(args.run, args.out, args.overwrite)
    print(f"Saved the mean of steps {', '.join(map(str, steps))} in {args.out}")


def translate(args: Namespace) -> None:
    batches: Iterable[list[str]] = incoming_lines()
    if args.text:
        batches = [args.text]
    elif args.input:
        if args.output and args.output.resolve() == args.input.resolve():
            raise InputError("--output would replace --input. Choose another name.")
        batches = [list(Text(args.input.read_bytes(), args.input))]
    translator = Translator.load(args.model, args.glossary)
    translator.translate([], args.to, **_search(args))  # refuse bad options before reading a pipe
    saved = []
    for lines in batches:
        text = "".join(
            f"{line}\n" for line in translator.translate(lines, args.to, **_search(args))
        )
        if args.output:
            saved.append(text.encode(errors="replace"))
        else:
            print(text, end="", flush=True)
    if args.output:
        write_files(args.output.parent, {args.output.name: b"".join(saved)}, overwrite=True)


def evaluate(args: Namespace) -> None:
    from language.corpus.readers import read_pairs
    from transformer_keras.evaluation import scores

    pairs = read_pairs(*args.files, columns=args.columns)
    translator = Translator.load(args.model, args.glossary)
    result = scores.evaluate(translator, pairs, args.to, **_search(args))
    print(json.dumps(asdict(result), indent=2) if args.json else result)


def export(args: Namespace) -> None:
    import_keras_quietly()
    from transformer_keras.translation.export import export_model

    export_model(args.model, args.out, args.overwrite)
    print(f"Exported and checked. Try it: transformer-keras translate --model {args.out}")


def compare(args: Namespace) -> None:
    from language.corpus.readers import read_pairs
    from transformer_keras.evaluation.comparison import report

    pairs = read_pairs(*args.test, columns=args.columns)
    table = report.compare(args.models, pairs, args.out, args.to, args.labels, args.overwrite)
    print(f"{table.markdown().decode()}Open {args.out / 'report.html'}")


def study(args: Namespace) -> None:
    from transformer_keras.apps.study import Study

    plan = Study.load(args.study, args.seeds)
    table = plan.run(args.data, args.out, _changes(args), args.on, args.labels)
    print(f"{table.markdown().decode()}Open {args.out / 'report' / 'report.html'}")


def demo(args: Namespace) -> None:
    from transformer_keras.apps.web import serve

    serve(args.model or ["bundled"], args.port)


def _training_settings(args: Namespace) -> tuple[Config, str | None]:
    """Start from the run that is resumed, the model that is continued, or else the preset."""
    from transformer_keras.training.run import stored_settings

    stored, stored_init_from = (args.resume and stored_settings(args.out)) or (None, None)
    init_from = args.init_from or stored_init_from
    config = stored if stored and not args.config else load_config(args.config or "laptop")
    if init_from and config is not stored:
        _, codec, info = read_description(find_model(init_from), KERAS_MODEL)
        inherited = {
            "model": info.model.model_dump(exclude={"dropout"}),
            "text": codec.config.model_dump(),
            "search": info.search.model_dump(),
            "training.direction": info.direction,
            "training.learning_rate": config.training.learning_rate * FINE_TUNING_RATE_SHARE,
        }
        config = config.override(inherited)

    changes = _changes(args)
    for name in ("direction", "epochs", "steps", "minutes"):
        if getattr(args, name) is not None:
            changes[f"training.{name}"] = getattr(args, name)
    if changes.keys() & {"training.epochs", "training.steps", "training.minutes"}:
        changes = {"training.steps": None, "training.minutes": None} | changes
    return config.override(changes), init_from


def _changes(args: Namespace) -> dict[str, Any]:
    changes = {}
    for setting in args.set:
        key, equals, value = setting.partition("=")
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, as in model.width=128, not {setting}.")
        changes[key.strip()] = None if value == "null" else value.strip()
    return changes


def _search(args: Namespace) -> dict[str, Any]:
    options = {"beam_size": args.beam_size, "length_penalty": args.length_penalty}
    return {name: value for name, value in options.items() if value is not None}
