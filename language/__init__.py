"""Text to tokens and back, for Chinese and English. Nothing here imports Keras."""
