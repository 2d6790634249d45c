# The base model of "Attention Is All You Need". It wants a GPU and a large corpus.
model:
  width: 512
  heads: 8
  feed_forward_width: 2048
  encoder_layers: 6
  decoder_layers: 6
  dropout: 0.1
  norm: post
training:
  steps: 100000
  batch_tokens: 4096  # the paper's 25,000 is about this with accumulate: 6
  optimizer: adam
  schedule: paper
  learning_rate: 1.0  # a factor on the paper's formula
  warmup_steps: 4000
  weight_decay: 0.0
  word_dropout: 0.0
  patience: 10
search:
  length_penalty: 0.6
