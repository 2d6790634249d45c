# Ways to cut text into tokens, on equal epochs. Smaller tokens take more steps for an epoch.
settings:
  training.epochs: 2
  model.dropout: 0  # these only slow so short a run
  training.word_dropout: 0
seeds: [1]
variants:
  bpe: {}
  unigram: {text.zh.kind: unigram, text.en.kind: unigram}
  chinese-characters: {text.zh.kind: characters}
  words:
    text.zh: {kind: words, vocabulary_size: 12000}
    text.en: {kind: words, vocabulary_size: 8000}
