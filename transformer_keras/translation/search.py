"""Batched beam search over any `Seq2Seq` model. Greedy decoding is beam size 1.

The model's step runs as a compiled graph. Choosing among its candidates is plain NumPy.
"""

from collections.abc import Callable, Sequence
from typing import Any

import keras
import numpy as np
from keras import ops

from language.vocabulary import END, SPECIAL_TOKENS, START
from transformer_keras.backend import always_uses_xla, compiled
from transformer_keras.config import SearchConfig
from transformer_keras.models.seq2seq import Memory, Seq2Seq, State, Tensor
from transformer_keras.translation.hypothesis import Hypothesis
from transformer_keras.translation.padding import group_by_length, pad, round_up

BATCH_TOKENS = 12_000  # source tokens × beams


class BeamSearch:
    def __init__(
        self,
        model: Seq2Seq,
        fixed_shapes: bool | None = None,
        watch: Callable[[np.ndarray, np.ndarray], object] | None = None,
    ) -> None:
        """With `fixed_shapes`, no tensor shrinks or grows during a search, as XLA needs.

        `watch` gets the live beams' tokens [B, K, T] and scores [B, K] after each step.
        """
        self.model = model
        self.watch = watch
        self.fixed_shapes = always_uses_xla() if fixed_shapes is None else fixed_shapes
        self._start = compiled(self._encode, model)
        self._advance = compiled(self._step, model)

    def __call__(
        self, sources: Sequence[Sequence[int]], limits: Sequence[int], config: SearchConfig
    ) -> list[list[Hypothesis]]:
        lengths = np.array([len(source) + 1 for source in sources])
        if self.fixed_shapes:
            lengths = round_up(lengths)
        order = np.argsort(lengths, kind="stable")
        found: dict[int, list[Hypothesis]] = {}
        for group in group_by_length(order, lengths, BATCH_TOKENS // config.beam_size):
            rows = np.resize(group, int(round_up(len(group)))) if self.fixed_shapes else group
            source = pad([[*sources[row], END] for row in rows], lengths[group].max())
            results = self._search(source, np.array([limits[row] for row in rows]), config)
            found.update(zip(rows.tolist(), results, strict=True))
        return [found[index] for index in range(len(sources))]

    def _search(
        self, source: np.ndarray, limits: np.ndarray, config: SearchConfig
    ) -> list[list[Hypothesis]]:
        beams = config.beam_size
        width = beams + len(SPECIAL_TOKENS)  # C: enough for K words that are not special
        max_length = int(round_up(limits.max() + 1)) if self.fixed_shapes else None
        memory, state = self._start(source, max_length=max_length)
        finished: list[list[Hypothesis]] = [[] for _ in source]
        best_finished = np.full(len(source), -np.inf)
        finished_count = np.zeros(len(source), int)

        # The sentences still being searched, each with its live beams: one at first, then K.
        active = np.arange(len(source))  # [B]
        tokens = np.full((len(source), 1, 1), START)  # [B, K, T]
        scores = np.zeros((len(source), 1))  # [B, K]
        parents = active  # [B·K], the row of `state` that each beam continues

        for position in range(limits.max() + 1):
            last = tokens[:, :, -1].ravel()
            inputs = [np.asarray(array, "int32") for array in (last, position, active, parents)]
            *outputs, state = self._advance(*inputs, memory, state, width=width)
            words, word_scores, end_scores = map(ops.convert_to_numpy, outputs)

            # Candidates [B, K·C]: each beam with each of its C likeliest words, then with </s>.
            word_scores = np.where(words < len(SPECIAL_TOKENS), -np.inf, word_scores)  # no <unk>
            word_scores[np.repeat(position >= limits[active], scores.shape[1])] = -np.inf
            going_on = (scores.reshape(-1, 1) + word_scores).reshape(len(active), -1)
            ending = scores + end_scores.reshape(scores.shape)
            if position == 0:
                ending[:] = -np.inf  # an empty translation is never right

            # A beam finishes if ending now is among its sentence's K best moves.
            penalty = (position + 1) ** config.length_penalty
            kth_best = np.sort(np.hstack([going_on, ending]))[:, -beams:][:, :1]
            for row, beam in np.argwhere((ending >= kth_best) & (ending > -np.inf)):
                sentence, score = active[row], ending[row, beam] / penalty
                finished[sentence].append(Hypothesis(tokens[row, beam, 1:].tolist(), float(score)))
                best_finished[sentence] = max(best_finished[sentence], score)
                finished_count[sentence] += 1

            # The K best of the others go on, each with its parent's history.
            rows = np.arange(len(active))[:, None]
            best = np.argsort(-going_on, kind="stable")[:, :beams]  # [B, K]
            parent_beams = best // words.shape[1]
            parents = rows * scores.shape[1] + parent_beams
            new_words = words.reshape(len(active), -1)[rows, best]
            tokens = np.concatenate([tokens[rows, parent_beams], new_words[..., None]], axis=2)
            scores = going_on[rows, best]

            if self.watch:
                self.watch(tokens, scores.copy())

            # A sentence is done once K beams have finished and no live one is ahead of them all.
            is_behind = scores[:, 0] / penalty <= best_finished[active]
            scores[is_behind & (finished_count[active] >= beams)] = -np.inf
            alive = scores[:, 0] > -np.inf
            if not alive.any():
                break
            keep = slice(None) if self.fixed_shapes else alive
            active, tokens, scores = active[keep], tokens[keep], scores[keep]
            parents = parents[keep].ravel()

        return [sorted(found, key=lambda h: -h.score)[:beams] for found in finished]

    def _encode(self, source: Tensor, max_length: int | None) -> tuple[Memory, State]:
        memory = self.model.encode(source)
        return memory, self.model.initial_state(memory, max_length)

    def _step(
        self,
        token: Tensor,
        position: Tensor,
        active: Tensor,
        parents: Tensor,
        memory: Memory,
        state: State,
        width: int,
    ) -> tuple[Tensor, Tensor, Tensor, State]:
        """Return each beam's likeliest words [B·K, C], their scores, the score of </s>."""
        logits, state = self.model.step(
            token, position, _take_rows(memory, active), _take_rows(state, parents)
        )
        log_probabilities = ops.log_softmax(logits)
        word_scores, words = ops.top_k(log_probabilities, min(width, logits.shape[-1]))
        return words, word_scores, log_probabilities[:, END], state


def _take_rows(tensors: Any, rows: Tensor) -> Any:
    return keras.tree.map_structure(lambda tensor: ops.take(tensor, rows, axis=0), tensors)
