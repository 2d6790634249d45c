# A minute or less, to see that everything runs. It learns next to nothing.
model:
  width: 64
  heads: 2
  feed_forward_width: 128
  encoder_layers: 1
  decoder_layers: 1
training:
  steps: 150
  batch_tokens: 1000
  learning_rate: 0.01
  warmup_steps: 15
  dev_sentences: 100
