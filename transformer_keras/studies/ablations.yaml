# What each part of the recipe is worth: one change at a time, on equal epochs.
settings:
  training.epochs: 2
  model.dropout: 0  # these only slow so short a run
  training.word_dropout: 0
seeds: [1]
variants:
  full: {}
  no-positions: {model.positional_encoding: false}
  one-head: {model.heads: 1}
  post-norm: {model.norm: post}
  no-warm-up: {training.warmup_steps: 0}
  no-smoothing: {training.label_smoothing: 0}
  adam:  # with the rate, warm-up and batches that suit it
    training: {optimizer: adam, learning_rate: 0.0015, warmup_steps: 200, batch_tokens: 1500}
