"""Checks the exercises, and says which of the usual mistakes an answer makes."""

import copy
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from transformer_keras.apps.course import answers

Answer = Callable[..., Any]

_INVERTED = "掩码反了：True 表示看得见。The mask is inverted: True means visible."


class Exercise(NamedTuple):
    inputs: list[tuple[Any, ...]]
    mistakes: dict[str, str]  # a switch of the right answer, and what to tell the student


def make_exercises() -> dict[str, Exercise]:
    normal = partial(np.random.default_rng(0).normal, 0, 1)
    reference = "the cat sat on the mat and looked at the dog".split()
    probabilities = answers.softmax(np.asarray(normal((5, 6))))
    beams = [[-0.2, -0.9, -3.0, -4.0], [-2.5, -0.1, -3.1, -2.0], [-1.1, -1.2, -0.7, -5.0]]
    two = [[-9.0, -0.3, -2.0], [-0.5, -3.0, -4.0]]
    return {
        "padding_mask": Exercise(
            [(np.array([[5, 7, 3, 0], [1, 3, 0, 0]]),), (np.array([[9, 3, 0]]),)],
            {
                "inverted": _INVERTED,
                "flat": "还差两个长度为 1 的轴。Two axes of size 1 are missing.",
            },
        ),
        "causal_mask": Exercise(
            [(4,), (7,)],
            {
                "inverted": _INVERTED,
                "transposed": "行列颠倒了，现在只看得见未来。Transposed: it sees only the future.",
                "no_diagonal": "每个位置也应该看得见自己。Each position should see itself too.",
            },
        ),
        "positional_encoding": Exercise(
            [(6, 8), (3, 4)],
            {
                "halves": "正弦和余弦应逐列交替。Sines and cosines should alternate by column.",
                "swapped": "偶数列是正弦，奇数列是余弦。Even columns are sines, odd ones cosines.",
                "no_two": "指数是 2i/D，不是 i/D。The exponent is 2i/D, and not i/D.",
                "from_one": "位置从 0 开始数。Positions count from 0.",
            },
        ),
        "softmax": Exercise(
            [(normal((3, 4)),), (normal((2, 3)) + 1000,)],
            {
                "first_axis": "应沿最后一个轴归一化。Normalise along the last axis.",
                "unstable": "溢出了，先减去每行最大值。Overflow: subtract each row's maximum.",
            },
        ),
        "attention": Exercise(
            [(normal((3, 9)), normal((4, 9)), normal((4, 2)), np.tri(3, 4, dtype=bool))],
            {
                "unscaled": "忘了除以 √d。The scale is missing: divide by √d.",
                "no_root": "应除以 √d，而不是 d。Divide by √d, and not by d.",
                "inverted": _INVERTED,
                "unmasked": "没有用到掩码。The mask is not used.",
                "zeroed": "分数为 0 仍有权重，应为 -1e9。A score of 0 still has weight. Use -1e9.",
                "masked_late": "掩码要在 softmax 之前用。Apply the mask before the softmax.",
            },
        ),
        "split_heads": Exercise(
            [(normal((2, 3, 8)), 4), (normal((1, 5, 6)), 2)],
            {
                "reshaped": "只用 reshape 会把不同位置混在一起，还需要 transpose。"
                "reshape alone mixes up the positions: transpose is needed too.",
                "unswapped": "还要交换 T 和 H 两个轴。Now swap the axes T and H.",
            },
        ),
        "learning_rate": Exercise(
            [(step, 512, 4000) for step in (1, 2000, 4000, 50_000)] + [(30, 64, 100)],
            {
                "maximum": "应取两者中较小的。Take the smaller of the two.",
                "no_width": "漏了系数 D^-0.5。The factor D^-0.5 is missing.",
            },
        ),
        "masked_loss": Exercise(
            [(np.array([4, 1, 3, 0, 0]), probabilities)],
            {
                "unmasked": "<pad> 也被算进去了。Padding is counted.",
                "over_all": "应除以真实词元的个数。Divide by the number of real tokens.",
                "summed": "应取平均，而不是求和。Take the mean, and not the sum.",
                "negative": "少了负号。The minus sign is missing.",
            },
        ),
        "beam_step": Exercise(
            [
                (np.array([-0.5, -1.0, -4.0]), np.array(beams)),
                (np.array([-0.1, -1.0]), np.array(two)),
            ],
            {
                "no_history": "忘了加上每条候选已有的分数。Add each beam's score so far.",
                "each_beam": "应在所有组合里挑，一条候选可以有多个后继。"
                "Choose among all combinations: one beam may have several children.",
                "worst": "挑成了最差的：argsort 是从小到大。These are the worst: argsort rises.",
                "multiplied": "对数概率应相加。Log-probabilities add up.",
            },
        ),
        "bleu": Exercise(
            [
                ("the cat sat on the the the mat".split(), reference),
                ([*reference, "and", "the", "cat", "sat"], reference),
            ],
            {
                "unclipped": "匹配次数不能超过参考译文里的次数。Clip counts at the reference's.",
                "no_penalty": "漏了简短惩罚。The brevity penalty is missing.",
                "arithmetic": "应取几何平均。Take the geometric mean.",
                "rewards_length": "简短惩罚最大为 1。The brevity penalty is at most 1.",
            },
        ),
    }


class Marks:
    def __init__(self) -> None:
        self.exercises = make_exercises()
        self.passed = dict.fromkeys(self.exercises, False)

    def check(self, answer: Answer) -> None:
        """Mark the exercise that `answer` is named after. The latest attempt counts."""
        name = answer.__name__
        if name not in self.exercises:
            print(f"请保留函数原来的名字。Keep the function's name: {', '.join(self.exercises)}.")
            return
        fault = find_fault(answer, getattr(answers, name), self.exercises[name])
        self.passed[name] = not fault
        print(f"✗ {fault}" if fault else "✓ 正确。Correct.")

    def summary(self, student: str = "") -> None:
        for number, (name, passed) in enumerate(self.passed.items(), start=1):
            print(f"{number:2}. {'✓' if passed else '✗'} {name}")
        print(f"{student} 得分 mark: {sum(self.passed.values())} / {len(self.passed)}".strip())


def find_fault(answer: Answer, right: Answer, exercise: Exercise) -> str:
    """Return what is wrong with `answer`, or an empty string."""
    try:
        found = _results(answer, exercise.inputs)
    except NotImplementedError:
        return "还没有作答。Not answered yet."
    except Exception as error:  # a student's code may raise anything
        return f"运行出错。It raised {type(error).__name__}: {error}"
    expected = _results(right, exercise.inputs)
    if any(result.dtype.kind not in "biuf" for result in found):
        return "没有返回数值，是不是忘了 return？It returned no numbers. Is return missing?"
    if _agree(found, expected):
        is_mask = expected[0].dtype == bool
        return "掩码的类型应是 bool。A mask's type is bool." * (is_mask and found[0].dtype != bool)
    for switch, message in exercise.mistakes.items():
        if _agree(found, _results(partial(right, **{switch: True}), exercise.inputs)):
            return message
    for ours, theirs in zip(found, expected, strict=True):
        if ours.shape != theirs.shape:
            return f"形状不对。The shape is {ours.shape}, and should be {theirs.shape}."
    return "形状对了，数值不对。The shape is right, but the values are not."


def _results(answer: Answer, inputs: Iterable[tuple[Any, ...]]) -> list[np.ndarray]:
    with np.errstate(all="ignore"):  # and on copies, as an answer may change its arguments
        return [np.asarray(answer(*copy.deepcopy(arguments))) for arguments in inputs]


def _agree(first: list[np.ndarray], second: list[np.ndarray]) -> bool:
    return all(
        a.shape == b.shape and np.allclose(a, b, rtol=1e-4, atol=1e-10, equal_nan=True)
        for a, b in zip(first, second, strict=True)
    )
