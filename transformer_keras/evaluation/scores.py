"""Corpus BLEU and chrF, as sacreBLEU computes them on detokenised text."""

import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass

from sacrebleu.metrics import BLEU, CHRF

from language.errors import InputError
from language.pairs import Language, Pair, other
from language.simplify import simplify
from transformer_keras.translation.translator import Translator

logger = logging.getLogger(__name__)

BOOTSTRAP_SAMPLES = 1000
BOOTSTRAP_SENTENCES = 10_000_000  # sacreBLEU holds all its samples at once: about 800 MB


@dataclass(frozen=True)
class Score:
    score: float
    margin: float  # half the width of the 95% confidence interval
    signature: str

    def __str__(self) -> str:
        return f"{self.score:.1f} ± {self.margin:.1f}  {self.signature}"


@dataclass(frozen=True)
class Scores:
    to: Language
    sentences: int
    bleu: Score
    chrf: Score

    def __str__(self) -> str:
        heading = f"{other(self.to)}-{self.to}, {self.sentences:,} sentences"
        return f"{heading}\nBLEU {self.bleu}\nchrF {self.chrf}"


def make_bleu(
    to: Language, lowercase: bool = False, references: Sequence[Sequence[str]] | None = None
) -> BLEU:
    tokenize = "zh" if to == "zh" else "13a"
    return BLEU(lowercase=lowercase, force=True, tokenize=tokenize, references=references)


def bootstrap_samples(sentences: int) -> int:
    return max(100, min(BOOTSTRAP_SAMPLES, BOOTSTRAP_SENTENCES // sentences))


def score(
    outputs: Sequence[str],
    references: Sequence[str],
    to: Language,
    lowercase: bool = False,
) -> Scores:
    results, samples = [], bootstrap_samples(len(outputs))
    for metric in (make_bleu(to, lowercase), CHRF(lowercase=lowercase)):
        result = metric.corpus_score(outputs, [references], n_bootstrap=samples)
        signature = str(metric.get_signature())
        details = json.loads(result.format(width=4, signature=signature, is_json=True))
        results.append(Score(result.score, details["confidence_var"], signature))
    return Scores(to, len(outputs), *results)


def references_for(pairs: Sequence[Pair], to: Language) -> list[str]:
    """Return the references as they are, unless they are in traditional script."""
    references = [pair.side(to) for pair in pairs]
    if to == "zh":
        simplified = list(map(simplify, references))
        if sum(map(str.__ne__, references, simplified)) > 0.05 * len(references):
            logger.warning("Models write simplified Chinese, so the references are simplified.")
            return simplified
    return references


def scorable(pairs: Sequence[Pair], to: Language) -> list[Pair]:
    """Return the pairs that have both sides, with their references as they are scored."""
    complete = list(filter(all, pairs))
    if incomplete := len(pairs) - len(complete):
        logger.warning(f"Left out {incomplete:,} rows that lack one of the languages.")
    if not complete:
        raise InputError("There is no pair to score.")
    references = references_for(complete, to)
    return [p._replace(**{to: text}) for p, text in zip(complete, references, strict=True)]


def evaluate(
    translator: Translator, pairs: Sequence[Pair], to: Language | None = None, **search: float
) -> Scores:
    """Translate one side of `pairs` and score it against the other."""
    to = to or translator.targets[0]
    pairs = scorable(pairs, to)
    outputs = translator.translate([pair.side(other(to)) for pair in pairs], to, **search)
    return score(outputs, [p.side(to) for p in pairs], to, translator.codec.config.lowercase)
