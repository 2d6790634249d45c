"""The lessons' pictures."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from IPython.display import display
from matplotlib.figure import Figure

from language.pairs import Pair
from language.tokenizers import ChineseWords
from language.vocabulary import PAD
from transformer_keras.evaluation.plots import draw_map, panels, plot_history
from transformer_keras.training.history import Row
from transformer_keras.translation.inspection import Attention

SAMPLE_PAIRS = 20_000
SNAPSHOT_ROWS = 14  # early in training, a model loops
SUBLAYERS = {
    "self_attention": "自注意力 self-attention",
    "cross_attention": "交叉注意力 cross-attention",
    "feed_forward": "前馈网络 feed-forward",
}


def plot_corpus(pairs: Sequence[Pair]) -> Figure:
    """Draw the sentences' lengths, and the words' counts against their ranks."""
    figure, (lengths, counts) = panels(2)
    pairs = pairs[:: -(-len(pairs) // SAMPLE_PAIRS)]
    sides = {
        "中文 Chinese": [ChineseWords().split(pair.zh) for pair in pairs],
        "英文 English": [pair.en.lower().split() for pair in pairs],
    }
    for label, sentences in sides.items():
        lengths.hist(list(map(len, sentences)), range(1, 51), alpha=0.6, label=label)
        found = sorted(Counter(w for words in sentences for w in words).values(), reverse=True)
        counts.loglog(range(1, len(found) + 1), found, label=label)
    lengths.set(xlabel="句长（词） length in words", ylabel="句数 sentences")
    counts.set(xlabel="词的排名 rank of the word", ylabel="出现次数 count")
    lengths.legend()
    counts.legend()
    return figure


def plot_batch(parts: Mapping[str, tuple[np.ndarray, Sequence[str]]]) -> Figure:
    """Draw arrays of ids, each with its dictionary's tokens. Padding is grey."""
    figure, axes = plt.subplots(len(parts), figsize=(9, 1.5 * len(parts)), layout="constrained")
    width = max(ids.shape[1] for ids, _ in parts.values())
    for axis, (title, (ids, tokens)) in zip(axes, parts.items(), strict=True):
        colours = np.where((ids == PAD)[..., None], [0.85] * 3, [0.85, 0.92, 1.0])
        axis.pcolormesh(colours, edgecolors="white", linewidth=2)
        for (row, column), token in np.ndenumerate(ids):
            text = f"{tokens[token].strip('▁') or '␣'}\n{token}"
            axis.text(
                column + 0.5, row + 0.5, text, ha="center", va="center", size=8, parse_math=False
            )
        axis.set(xlim=(0, width), ylim=(len(ids), 0))
        axis.set_title(title, loc="left", size=10)
        axis.axis("off")
    return figure


def plot_steps(steps: Mapping[str, np.ndarray], tokens: Sequence[str]) -> Figure:
    """Draw square matrices over `tokens`, with their values written in."""
    figure, axes = panels(len(steps), 3 * len(steps), 3.2)
    for axis, (title, values) in zip(axes, steps.items(), strict=True):
        finite = values[np.isfinite(values)]
        low, high = min(finite.min(), 0), finite.max()
        axis.imshow(values, cmap="Blues", vmin=low, vmax=high + 0.7 * (high - low))
        for (row, column), value in np.ndenumerate(values):
            axis.text(column, row, f"{value:.2g}".replace("inf", "∞"), ha="center", va="center")
        axis.set_xticks(range(len(tokens)), tokens)
        axis.set_yticks(range(len(tokens)), tokens)
        axis.set_title(title)
    return figure


def plot_parameters(model: Any) -> Figure:
    """Draw how many of a model's parameters each kind of layer has."""
    tables = {model.source_embedding, model.target_embedding}  # one, if they are shared
    counts = Counter({"词向量 embeddings": sum(table.count_params() for table in tables)})
    for block in [*model.encoder.blocks, *getattr(model.decoder, "blocks", [])]:
        for name, label in SUBLAYERS.items():
            if hasattr(block, name):
                counts[label] += getattr(block, name).count_params()
    counts["其他 other"] = model.count_params() - counts.total()
    figure, (axis,) = panels(1, 7, 2.2)
    labels, sizes = zip(*counts.most_common()[::-1], strict=True)
    axis.bar_label(axis.barh(labels, sizes), fmt="{:,.0f}", padding=3)
    axis.set(xticks=[], xlim=(0, 1.2 * max(sizes)))
    return figure


def plot_beams(steps: Sequence[tuple[np.ndarray, np.ndarray]], tokens: Sequence[str]) -> Figure:
    """Draw one sentence's live beams, step by step: ids [K, T] and scores [K], best on top."""
    figure, (axis,) = panels(1, 1.15 * len(steps) + 1, 0.75 * len(steps[-1][0]) + 0.6)
    rows = {tuple(steps[0][0][0, :1]): 0}  # where each beginning of a translation is drawn
    box = {"boxstyle": "round", "facecolor": "#dceaf9", "edgecolor": "none"}
    axis.text(0, 0, "<s>", ha="center", va="center", bbox=box)
    for column, (beams, scores) in enumerate(steps, start=1):
        for row, (ids, score) in enumerate(zip(beams, scores, strict=True)):
            if np.isfinite(score):
                rows[tuple(ids)] = row
                axis.plot([column - 1, column], [rows[tuple(ids[:-1])], row], color="grey", lw=1)
                text = f"{tokens[ids[-1]].strip('▁') or '␣'}\n{score:.1f}"
                axis.text(column, row, text, ha="center", va="center", bbox=box, parse_math=False)
    axis.set(xlim=(-0.5, len(steps) + 0.5), ylim=(len(steps[-1][0]) - 0.5, -0.5))
    axis.axis("off")
    return figure


def plot_attention_over_time(snapshots: Mapping[int, Attention]) -> Figure:
    """Draw the last layer's attention, as a mean over its heads, at up to four steps."""
    steps = sorted(snapshots)
    steps = [steps[n] for n in np.unique(np.linspace(0, len(steps) - 1, 4).round().astype(int))]
    figure, axes = panels(len(steps), 3 * len(steps), 3.6)
    for axis, step in zip(axes, steps, strict=True):
        source, target, layers = snapshots[step]
        draw_map(axis, layers[-1].mean(axis=0)[:SNAPSHOT_ROWS], source, target[:SNAPSHOT_ROWS])
        axis.set_title(f"第 {step} 步 step {step}")
    return figure


class LiveCurves:
    """Redraws the learning curves in one place. Call it with the history so far."""

    def __init__(self) -> None:
        self._place = display("", display_id=True)

    def __call__(self, history: Sequence[Row]) -> None:
        figure = plot_history(history)
        if self._place:  # there is none outside a notebook
            self._place.update(figure)
        plt.close(figure)
