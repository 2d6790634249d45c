"""The report's tables."""

import random
from collections.abc import Mapping
from statistics import fmean, stdev

from language.pairs import other
from transformer_keras.evaluation.comparison.analysis import Comparison
from transformer_keras.evaluation.comparison.table import Number, Table

CONTRASTS_SHOWN = 3  # wins, and as many losses
RATED_SENTENCES = 20

Labels = Mapping[str, str]


def make_tables(comparison: Comparison, labels: Labels) -> dict[str, Table]:
    """Return the tables that have rows, by the name of their file."""
    makers = [scores, seeds, costs, settings, curves, lengths, search, contrasts, translations]
    tables = {make.__name__: make(comparison, labels) for make in makers}
    tables["rating"], tables["rating-key"] = rating(comparison, labels)
    return {name: table for name, table in tables.items() if table.rows}


def scores(comparison: Comparison, labels: Labels) -> Table:
    after = [labels["margin"], labels["p"]]
    table = Table([labels["system"], "BLEU", *after, "chrF", *after])
    for system, found, p_values in zip(
        comparison.systems, comparison.scores, comparison.p_values, strict=True
    ):
        table.rows.append([system.name])
        for metric, p in zip((found.bleu, found.chrf), p_values, strict=True):
            table.rows[-1] += [Number(metric.score, 2), Number(metric.margin, 2), Number(p, 3)]
    return table


def seeds(comparison: Comparison, labels: Labels) -> Table:
    columns = [f"{m} {labels[word]}" for m in ("BLEU", "chrF") for word in ("mean", "spread")]
    table = Table([labels["system"], labels["runs"], *columns])
    for name, numbers in comparison.families.items():
        if len(numbers) > 1:
            found = [comparison.scores[number] for number in numbers]
            metrics = [s.bleu.score for s in found], [s.chrf.score for s in found]
            cells = [Number(measure(values), 2) for values in metrics for measure in (fmean, stdev)]
            table.rows.append([name, Number(len(numbers)), *cells])
    return table


def costs(comparison: Comparison, labels: Labels) -> Table:
    table = Table([labels[key] for key in ("system", "parameters", "steps", "minutes", "speed")])
    for system in comparison.systems:
        last = system.history[-1] if system.history else {}
        training = Number(last.get("step")), Number(last.get("minutes"), 1)
        speed = Number(system.sentences_per_second)
        table.rows.append([system.name, Number(system.parameters), *training, speed])
    return table


def settings(comparison: Comparison, labels: Labels) -> Table:
    table = Table([labels["setting"], *comparison.families])
    for key in comparison.differing_settings:
        table.rows.append([key])
        for numbers in comparison.families.values():
            values = (str(comparison.systems[n].settings.get(key, "")) for n in numbers)
            table.rows[-1].append(", ".join(dict.fromkeys(values)))
    return table


def curves(comparison: Comparison, labels: Labels) -> Table:
    words = ("system", "steps", "minutes", "train loss", "dev loss", "dev bleu")
    digits = {"step": 0, "minutes": 2, "train_loss": 4, "dev_loss": 4, "dev_bleu": 2}
    return Table(
        [labels[word] for word in words],
        [
            [system.name, *(Number(row[key], places) for key, places in digits.items())]
            for system in comparison.systems
            for row in system.history
        ],
    )


def lengths(comparison: Comparison, labels: Labels) -> Table:
    names = [system.name for system in comparison.systems]
    table = Table([labels[f"length {other(comparison.to)}"], labels["sentences"], *names])
    for column, (name, rows) in enumerate(comparison.length_groups.items()):
        bleus = [Number(by_length[column], 1) for by_length in comparison.bleu_by_length]
        table.rows.append([name, Number(len(rows)), *bleus])
    return table


def search(comparison: Comparison, labels: Labels) -> Table:
    return Table(
        [labels["system"], labels["setting"], labels["value"], "BLEU", labels["seconds"]],
        [
            [system.name, labels[option], Number(value, 1), Number(bleu, 1), Number(seconds, 2)]
            for system in comparison.systems
            for option, trials in system.sweeps.items()
            for value, bleu, seconds in trials
        ],
    )


def contrasts(comparison: Comparison, labels: Labels) -> Table:
    words = ("system", "gain", "source", "reference", "baseline", "translation")
    table = Table([labels[word] for word in words])
    first = comparison.systems[0]
    for number, *_ in list(comparison.families.values())[1:]:
        system, found = comparison.systems[number], comparison.contrasts(number)
        wins = [contrast for contrast in found[:CONTRASTS_SHOWN] if contrast.gain > 0]
        losses = [contrast for contrast in found[-CONTRASTS_SHOWN:] if contrast.gain < 0]
        for row, gain in wins + losses:
            columns = comparison.sources, comparison.references, first.outputs, system.outputs
            table.rows.append([system.name, Number(gain, 1), *(texts[row] for texts in columns)])
    return table


def translations(comparison: Comparison, labels: Labels) -> Table:
    columns = [comparison.sources, comparison.references, *(s.outputs for s in comparison.systems)]
    return Table(
        [labels["source"], labels["reference"], *(system.name for system in comparison.systems)],
        [list(row) for row in zip(*columns, strict=True)],
    )


def rating(comparison: Comparison, labels: Labels) -> tuple[Table, Table]:
    """Return a sheet that names no system, and the key to it."""
    words = ("number", "source", "version", "translation", "fluency", "accuracy", "completeness")
    sheet = Table([labels[word] for word in words])
    key = Table([labels[word] for word in ("number", "version", "system")])
    systems = [comparison.systems[numbers[0]] for numbers in comparison.families.values()]
    rng, count = random.Random(0), len(comparison.sources)
    for number, row in enumerate(rng.sample(range(count), min(count, RATED_SENTENCES)), start=1):
        for version, system in enumerate(rng.sample(systems, len(systems)), start=1):
            source, output = comparison.sources[row], system.outputs[row]
            sheet.rows.append([Number(number), source, Number(version), output, "", "", ""])
            key.rows.append([Number(number), Number(version), system.name])
    return sheet, key
