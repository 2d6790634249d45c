"""What the trainer, the search and the plots ask of a model."""

from typing import Any, Protocol, TypeAlias

Tensor: TypeAlias = Any  # its class depends on the Keras back end
Memory: TypeAlias = Any  # nested tensors, each with the sentences on axis 0
State: TypeAlias = Any  # nested tensors, each with the hypotheses on axis 0


class Seq2Seq(Protocol):
    def __call__(self, inputs: tuple[Tensor, Tensor], training: bool = False) -> Tensor:
        """Return logits [B, T, V] for (source [B, S], shifted target [B, T])."""

    def attention_maps(self, source: Tensor, target: Tensor) -> list[Tensor]:
        """Return where the target looks in the source: [B, H, T, S] for each layer, if any."""

    def encode(self, source: Tensor) -> Memory:
        """Read the source. The result does not change during a search."""

    def initial_state(self, memory: Memory, max_length: int | None = None) -> State:
        """Return the state before the first token, with one hypothesis for each sentence.

        Given `max_length`, the state keeps its shape from step to step, as XLA needs.
        """

    def step(
        self, token: Tensor, position: Tensor, memory: Memory, state: State
    ) -> tuple[Tensor, State]:
        """Return next-token logits [B·K, V] for `token` [B·K]. K hypotheses share one memory."""
