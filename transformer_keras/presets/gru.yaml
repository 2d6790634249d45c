# The recurrent baseline: a bidirectional GRU with Bahdanau's attention.
model:
  architecture: gru
  attention: bahdanau
  bidirectional: true
  width: 256
  encoder_layers: 1
  decoder_layers: 1
