# The default: the best recipe that we found for a CPU. Copy this file to make your own.
# What a file leaves out keeps its default; docs/settings.md lists every setting.
text:
  zh: {kind: bpe, vocabulary_size: 6000}
  en: {kind: bpe, vocabulary_size: 4000}
model:
  width: 256
  heads: 4
  feed_forward_width: 1024
  encoder_layers: 3
  decoder_layers: 2
  dropout: 0.1
  norm: pre
training:
  epochs: 8
  batch_tokens: 3000
  optimizer: muon
  schedule: linear
  learning_rate: 0.006
  warmup_steps: 60
