"""Figures for the notebooks. They bring their own Chinese font, as many machines have none."""

from collections.abc import Mapping, Sequence
from functools import cache

import matplotlib.pyplot as plt
import numpy as np
from matplotlib import font_manager
from matplotlib.figure import Figure
from noto_cjk_sans_otc import FONT_PATH


@cache
def use_chinese_font() -> None:
    font_manager.fontManager.addfont(str(FONT_PATH))
    plt.rcParams["font.family"] = ["Noto Sans CJK SC", "DejaVu Sans"]


def plot_attention(weights: np.ndarray, source: Sequence[str], target: Sequence[str]) -> Figure:
    """Draw `weights` [H, T, S], a map for each head. Each row is one target token's attention."""
    use_chinese_font()
    columns = min(len(weights), 4)
    rows = -(-len(weights) // columns)
    size = (columns * (0.3 * len(source) + 0.9) + 1, rows * (0.3 * len(target) + 1.3))
    figure, axes = plt.subplots(rows, columns, figsize=size, squeeze=False, layout="constrained")
    labels = [[token.strip("▁") or "␣" for token in tokens] for tokens in (source, target)]
    for head, (axis, values) in enumerate(zip(axes.flat, weights, strict=False), start=1):
        image = axis.imshow(values, vmin=0, vmax=1, cmap="Blues")
        axis.set_xticks(range(len(source)), labels[0], rotation=60, parse_math=False)
        axis.set_yticks(range(len(target)), labels[1], parse_math=False)
        axis.set_title(f"注意力头 head {head}")
    for axis in axes.flat[len(weights) :]:
        axis.remove()
    figure.colorbar(image, ax=figure.axes, shrink=0.7)
    return figure


def plot_masks(masks: Mapping[str, np.ndarray], tokens: Sequence[str]) -> Figure:
    """Draw masks over one sentence. Dark is visible."""
    use_chinese_font()
    size = (3.2 * len(masks), 3.4)
    figure, axes = plt.subplots(1, len(masks), figsize=size, squeeze=False, layout="constrained")
    for axis, (title, mask) in zip(axes.flat, masks.items(), strict=True):
        square = np.broadcast_to(np.squeeze(mask), (len(tokens), len(tokens)))
        axis.imshow(square, vmin=0, vmax=1.3, cmap="Blues")
        axis.set_xticks(range(len(tokens)), tokens, rotation=60)
        axis.set_yticks(range(len(tokens)), tokens)
        axis.set(title=title, xlabel="被看的位置 key", ylabel="当前位置 query")
    return figure


def plot_history(history: Sequence[Mapping[str, float]]) -> Figure:
    use_chinese_font()
    figure, (loss, bleu) = plt.subplots(1, 2, figsize=(9, 3.2), layout="constrained")
    steps = [row["step"] for row in history]
    for axis, key, label in [
        (loss, "train_loss", "训练集（含平滑） train, smoothed"),
        (loss, "dev_loss", "验证集 dev"),
        (bleu, "dev_bleu", "验证集 dev"),
    ]:
        axis.plot(steps, [row[key] for row in history], marker="o", label=label)
        axis.legend()
    loss.set(xlabel="步数 step", ylabel="损失 loss")
    bleu.set(xlabel="步数 step", ylabel="BLEU")
    return figure
