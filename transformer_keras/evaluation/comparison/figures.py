"""The report's figures. Runs that differ only in their seed share a colour."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from language.pairs import other
from transformer_keras.evaluation.comparison.analysis import Comparison
from transformer_keras.evaluation.comparison.systems import System
from transformer_keras.evaluation.plots import panels, plot_attention

MARKERS = "os^DvPX*"  # so that a thesis printed in black and white stays readable

Labels = Mapping[str, str]


def make_figures(comparison: Comparison, labels: Labels) -> Iterator[tuple[str, Figure]]:
    """Yield each figure with its file's name, whose first word is its section."""
    yield "scores", scores(comparison)
    if any(system.history for system in comparison.systems):
        yield "curves-by-step", curves(comparison, labels, "step", labels["steps"])
        yield "curves-by-minute", curves(comparison, labels, "minutes", labels["minutes"])
    yield "lengths", lengths(comparison, labels)
    for option in comparison.systems[0].sweeps:
        yield f"search-{option.replace('_', '-')}", search(comparison, labels, option)
    for count, (name, (number, *_)) in enumerate(comparison.families.items(), start=1):
        if attention := comparison.systems[number].attention:
            source, target, layers = attention
            figure = plot_attention(layers[-1], source, target, labels["head"])
            figure.suptitle(name, parse_math=False)
            yield f"attention-{count}", figure


def scores(comparison: Comparison) -> Figure:
    systems = comparison.systems
    figure, axes = panels(2, height=1 + 0.35 * len(systems), sharey=True)
    for axis, metric in zip(axes, ("BLEU", "chrF"), strict=True):
        for number, _, style in _styled(comparison):
            found = getattr(comparison.scores[number], metric.lower())
            axis.errorbar(found.score, number, xerr=found.margin, capsize=3, **style)
        axis.set(xlabel=metric, ylim=(len(systems) - 0.5, -0.5))
    axes[0].set_yticks(range(len(systems)), [system.name for system in systems], parse_math=False)
    return figure


def curves(comparison: Comparison, labels: Labels, along: str, along_label: str) -> Figure:
    figure, axes = panels(3)
    for axis, key in zip(axes, ("train_loss", "dev_loss", "dev_bleu"), strict=True):
        for _, system, style in _styled(comparison):
            if rows := system.history:
                axis.plot([row[along] for row in rows], [row[key] for row in rows], **style)
        axis.set(xlabel=along_label, ylabel=labels[key.replace("_", " ")])
    return _with_legend(figure)


def lengths(comparison: Comparison, labels: Labels) -> Figure:
    figure, (axis,) = panels(1, width=6)
    for number, _, style in _styled(comparison):
        axis.plot(list(comparison.length_groups), comparison.bleu_by_length[number], **style)
    axis.set(xlabel=labels[f"length {other(comparison.to)}"], ylabel="BLEU")
    return _with_legend(figure)


def search(comparison: Comparison, labels: Labels, option: str) -> Figure:
    figure, axes = panels(2)
    for _, system, style in _styled(comparison):
        if system.sweeps:
            values, *results = np.transpose(system.sweeps[option])
            for axis, result, label in zip(axes, results, ("BLEU", labels["seconds"]), strict=True):
                axis.plot(values, result, **style)
                axis.set(xlabel=labels[option], ylabel=label, xticks=values)
    axes[1].set_ylim(bottom=0)
    return _with_legend(figure)


def _styled(comparison: Comparison) -> Iterator[tuple[int, System, dict[str, Any]]]:
    for count, (name, numbers) in enumerate(comparison.families.items()):
        style = {"color": f"C{count}", "marker": MARKERS[count % len(MARKERS)], "markersize": 4}
        for number in numbers:
            yield number, comparison.systems[number], style | {"label": name}


def _with_legend(figure: Figure) -> Figure:
    lines = {str(line.get_label()): line for line in figure.axes[0].lines}
    legend = figure.legend(
        lines.values(), lines, loc="outside upper center", ncols=min(len(lines), 4), frameon=False
    )
    for text in legend.get_texts():
        text.set_parse_math(False)  # a $ in a name is no formula
    return figure
