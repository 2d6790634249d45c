# The Transformer against recurrent models, with and without attention, on equal epochs.
settings:
  training.epochs: 2
  model.dropout: 0  # these only slow so short a run
  training.word_dropout: 0
seeds: [1]
variants:
  transformer: {}
  gru-bahdanau: {preset: gru}
  gru-luong: {preset: gru, model.attention: luong}
  gru-no-attention: {preset: gru, model.attention: none}
  lstm-bahdanau: {preset: gru, model.architecture: lstm}
