"""Figures of attention, masks and training. They bring a Chinese font, as machines may lack one."""

import base64
import html
import io
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from noto_cjk_sans_otc import FONT_PATH

FONT_FAMILY = "Noto Sans CJK SC"
MAX_ROWS = 50  # a model that loops would fill pages


@cache
def use_chinese_font() -> None:
    font_manager.fontManager.addfont(str(FONT_PATH))
    plt.rcParams["font.family"] = [FONT_FAMILY, "DejaVu Sans"]


def panels(count: int, width: float = 9, height: float = 3.2, **options: Any) -> tuple[Figure, Any]:
    """Return a figure with `count` axes side by side."""
    use_chinese_font()
    figure, axes = plt.subplots(
        1, count, figsize=(width, height), squeeze=False, layout="constrained", **options
    )
    return figure, axes[0]


def as_image_tag(figure: Figure, description: str) -> str:
    """Close `figure`, and return it as HTML that needs no file and no font."""
    figure.savefig(file := io.BytesIO(), format="svg")
    plt.close(figure)
    source = f"data:image/svg+xml;base64,{base64.b64encode(file.getvalue()).decode()}"
    return f'<img alt="{html.escape(description)}" style="max-width: 100%" src="{source}">'


def draw_map(axis: Axes, weights: np.ndarray, source: Sequence[str], target: Sequence[str]) -> Any:
    columns, rows = ([token.strip("▁") or "␣" for token in side] for side in (source, target))
    image = axis.imshow(weights, vmin=0, vmax=1, cmap="Blues")
    axis.set_xticks(range(len(source)), columns, rotation=60, parse_math=False)
    axis.set_yticks(range(len(target)), rows, parse_math=False)
    return image


def plot_attention(
    weights: np.ndarray,
    source: Sequence[str],
    target: Sequence[str],
    head_label: str = "注意力头 head",
    first_head: int = 1,
) -> Figure:
    """Draw `weights` [H, T, S], a map for each head. Each row is one target token's attention."""
    use_chinese_font()
    weights, target = weights[:, :MAX_ROWS], target[:MAX_ROWS]
    columns = min(len(weights), 4)
    rows = -(-len(weights) // columns)
    size = (columns * (0.3 * len(source) + 0.9) + 1, rows * (0.3 * len(target) + 1.3))
    figure, axes = plt.subplots(rows, columns, figsize=size, squeeze=False, layout="constrained")
    for head, (axis, values) in enumerate(zip(axes.flat, weights, strict=False), first_head):
        image = draw_map(axis, values, source, target)
        axis.set_title(f"{head_label} {head}")
    for axis in axes.flat[len(weights) :]:
        axis.remove()
    figure.colorbar(image, ax=figure.axes, shrink=0.7)
    return figure


def plot_masks(masks: Mapping[str, np.ndarray], tokens: Sequence[str]) -> Figure:
    """Draw masks over one sentence. Dark is visible."""
    figure, axes = panels(len(masks), 3.2 * len(masks), 3.4)
    for axis, (title, mask) in zip(axes, masks.items(), strict=True):
        square = np.broadcast_to(np.squeeze(mask), (len(tokens), len(tokens)))
        axis.imshow(square, vmin=0, vmax=1.3, cmap="Blues")
        axis.set_xticks(range(len(tokens)), tokens, rotation=60)
        axis.set_yticks(range(len(tokens)), tokens)
        axis.set(title=title, xlabel="被看的位置 key", ylabel="当前位置 query")
    return figure


def plot_history(history: Sequence[Mapping[str, float]]) -> Figure:
    figure, (loss, bleu) = panels(2)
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
