"""From a trained model to translated text."""
