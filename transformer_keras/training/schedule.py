"""The learning rate and the teacher-forcing ratio at each step. Steps count from 1."""

from transformer_keras.config import TrainingConfig

DECAY_SHARE = 0.6


def paper_schedule(step: int, width: int, warmup_steps: int) -> float:
    """Equation 3 of the paper: a linear rise, then a fall as 1/√step."""
    return width**-0.5 * min(step**-0.5, step * max(warmup_steps, 1) ** -1.5)


def linear_schedule(step: int, total_steps: int | None, warmup_steps: int) -> float:
    """Rise to 1, stay, then fall towards 0. This suits a run whose length is known."""
    rise = step / max(warmup_steps, 1)
    fall = (total_steps - step + 1) / (DECAY_SHARE * total_steps) if total_steps else 1.0
    return min(rise, 1.0, fall)


def learning_rate(step: int, total_steps: int | None, config: TrainingConfig, width: int) -> float:
    if config.schedule == "paper":
        return config.learning_rate * paper_schedule(step, width, config.warmup_steps)
    return config.learning_rate * linear_schedule(step, total_steps, config.warmup_steps)


def teacher_forcing(step: int, total_steps: int | None, config: TrainingConfig) -> float:
    """The share of the decoder's inputs that are the right tokens. It moves in a straight line."""
    first, last = config.teacher_forcing, config.final_teacher_forcing
    return first if last is None or not total_steps else first + (last - first) * step / total_steps
