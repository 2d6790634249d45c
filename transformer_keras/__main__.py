"""`python -m transformer_keras` is the same as `transformer-keras`."""

from transformer_keras.apps.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
