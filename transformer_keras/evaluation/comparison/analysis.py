"""Statistics over the systems' outputs. Every score is sacreBLEU's."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from sacrebleu.metrics import CHRF
from sacrebleu.significance import PairedTest

from language.pairs import Language, Pair, other
from transformer_keras.evaluation.comparison.systems import System
from transformer_keras.evaluation.scores import Scores, bootstrap_samples, make_bleu, score

LENGTH_GROUPS = 4


class Contrast(NamedTuple):
    row: int
    gain: float  # in sentence chrF, over the first system


@dataclass(frozen=True)
class Comparison:
    systems: Sequence[System]  # the first is the baseline
    pairs: Sequence[Pair]
    to: Language

    @cached_property
    def sources(self) -> list[str]:
        return [pair.side(other(self.to)) for pair in self.pairs]

    @cached_property
    def references(self) -> list[str]:
        return [pair.side(self.to) for pair in self.pairs]

    @cached_property
    def lowercase(self) -> bool:
        """If one system cannot write capitals, all are scored without them."""
        return any(system.settings["text.lowercase"] for system in self.systems)

    @cached_property
    def scores(self) -> list[Scores]:
        return [score(s.outputs, self.references, self.to, self.lowercase) for s in self.systems]

    @cached_property
    def p_values(self) -> list[tuple[float | None, float | None]]:
        """For BLEU and chrF: the paired bootstrap of each system against the first."""
        if len(self.systems) == 1:
            return [(None, None)]
        references = [self.references]
        metrics = {
            "BLEU": make_bleu(self.to, self.lowercase, references),
            "chrF": CHRF(lowercase=self.lowercase, references=references),
        }
        named = [(system.name, system.outputs) for system in self.systems]
        test = PairedTest(named, metrics, None, "bs", bootstrap_samples(len(self.pairs)))  # type: ignore[arg-type]
        _, bleu, chrf = test()[1].values()
        results: list[Any] = list(zip(bleu, chrf, strict=True))
        # sacreBLEU gives its smallest p-value for identical outputs, so none is shown.
        return [
            (None, None) if s.outputs == self.systems[0].outputs else (b.p_value, c.p_value)
            for s, (b, c) in zip(self.systems, results, strict=True)
        ]

    @cached_property
    def families(self) -> dict[str, list[int]]:
        """The systems' numbers, with runs that differ only in their seed under one name."""
        groups: defaultdict[str, list[int]] = defaultdict(list)
        for number, system in enumerate(self.systems):
            others = {k: v for k, v in system.settings.items() if k != "training.seed"}
            seeds = system.settings.get("training.seed")
            key = repr(others) if seeds is not None else str(number)
            if any(self.systems[n].settings["training.seed"] == seeds for n in groups[key]):
                key = str(number)  # the same seed again says nothing about the spread
            groups[key].append(number)
        names = [self._family_name(numbers) for numbers in groups.values()]
        if len(set(names)) < len(names):
            names = [self.systems[numbers[0]].name for numbers in groups.values()]
        return dict(zip(names, groups.values(), strict=True))

    @cached_property
    def differing_settings(self) -> list[str]:
        keys = dict.fromkeys(key for system in self.systems for key in system.settings)
        known = {k: {repr(s.settings[k]) for s in self.systems if k in s.settings} for k in keys}
        return [key for key, values in known.items() if len(values) > 1]

    @cached_property
    def length_groups(self) -> dict[str, list[int]]:
        """The sentences in about equal groups, by Chinese characters or English words of source."""
        lengths = np.array([len(s if self.to == "en" else s.split()) for s in self.sources])
        edges = np.quantile(lengths, np.linspace(0, 1, LENGTH_GROUPS + 1)[1:-1])
        numbers = np.searchsorted(edges, lengths)
        groups = (np.flatnonzero(numbers == number) for number in np.unique(numbers))
        return {f"{lengths[rows].min()}–{lengths[rows].max()}": rows.tolist() for rows in groups}

    @cached_property
    def bleu_by_length(self) -> list[list[float]]:
        """[systems, length groups]."""
        bleu = make_bleu(self.to, self.lowercase)
        return [
            [
                bleu.corpus_score(
                    [system.outputs[row] for row in rows], [[self.references[row] for row in rows]]
                ).score
                for rows in self.length_groups.values()
            ]
            for system in self.systems
        ]

    def contrasts(self, number: int) -> list[Contrast]:
        """Return the sentences on which a system and the first differ, its largest win first."""
        gains = self._sentence_chrf[number] - self._sentence_chrf[0]
        order = np.argsort(-gains, kind="stable")
        return [Contrast(int(row), float(gains[row])) for row in order if gains[row]]

    @cached_property
    def _sentence_chrf(self) -> np.ndarray:
        chrf = CHRF(lowercase=self.lowercase)
        return np.array(
            [
                [
                    chrf.sentence_score(output, [reference]).score
                    for output, reference in zip(system.outputs, self.references, strict=True)
                ]
                for system in self.systems
            ]
        )

    def _family_name(self, numbers: Sequence[int]) -> str:
        name = self.systems[numbers[0]].name
        if len(numbers) == 1:
            return name
        return re.sub(r"[-_ .]*(?:seed)?[-_ ]*\d+$", "", name) or name  # gru-seed1 is gru
