"""Measures a model on the dev set while it trains."""

from statistics import fmean

import keras
import numpy as np
from keras import ops

from language.codec import Codec
from language.pairs import other
from transformer_keras.backend import always_uses_xla, compiled
from transformer_keras.evaluation.scores import make_bleu, references_for
from transformer_keras.training.batching import Batches
from transformer_keras.training.data import TrainingData
from transformer_keras.training.losses import masked_loss
from transformer_keras.translation.search import BeamSearch
from transformer_keras.translation.translator import Translator

SAMPLES_SHOWN = 3


class Validator:
    def __init__(
        self, model: keras.Model, data: TrainingData, codec: Codec, batch_tokens: int
    ) -> None:
        self.pairs = data.dev_pairs
        self.translator = Translator(BeamSearch(model), codec, data.info)
        self.references = {to: references_for(self.pairs, to) for to in self.translator.targets}
        self.batches = Batches(data.dev, batch_tokens, seed=0, fixed_shapes=always_uses_xla())
        self._loss = compiled(lambda batch: masked_loss(batch[2], model(batch[:2])), model)

    def loss(self) -> float:
        """Cross-entropy for each token, without label smoothing."""
        batches = [self.batches[index] for index in range(len(self.batches))]
        losses = [ops.convert_to_numpy(self._loss(tuple(batch))) for batch in batches]
        return float(np.average(losses, weights=[np.count_nonzero(b.labels) for b in batches]))

    def translate(self) -> tuple[float, list[str]]:
        """Return BLEU, as a mean over the model's directions, and a few translations to show."""
        bleus, samples = [], []
        for to, references in self.references.items():
            sources = [pair.side(other(to)) for pair in self.pairs]
            outputs = [t.text for t in self.translator.translate_with_scores(sources, to, n_best=1)]
            lowercase = self.translator.codec.config.lowercase
            bleus.append(make_bleu(to, lowercase).corpus_score(outputs, [references]).score)
            shown = range(0, len(sources), -(-len(sources) // SAMPLES_SHOWN))
            samples += [f"{sources[index]} -> {outputs[index]}" for index in shown]
        return fmean(bleus), samples
