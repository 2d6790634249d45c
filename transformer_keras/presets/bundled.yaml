# The bundled model: one network for both directions. weights/README.md has the whole recipe.
text:
  zh: {vocabulary_size: 7000}
  en: {vocabulary_size: 5000}
model:
  width: 320
  heads: 5
  encoder_layers: 5
  dropout: 0.05
training:
  direction: both
  batch_tokens: 6000
  learning_rate: 0.0045
  warmup_steps: 100
  weight_decay: 0.1
  word_dropout: 0.05
  name_share: 0.3
  dev_sentences: 400
search:
  length_penalty: 1.2
  max_source_tokens: 22
