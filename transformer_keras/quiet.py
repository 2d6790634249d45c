"""Imports Keras without TensorFlow's start-up messages."""

import os
import sys


def import_keras_quietly(for_training: bool = True) -> None:
    if "keras" in sys.modules:
        return
    if not for_training:
        # oneDNN speeds up training. In a search it gains nothing, and doubles the memory.
        os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
    # TensorFlow itself sets 1, which a command run from a notebook inherits. 0 shows everything.
    if os.environ.get("TF_CPP_MIN_LOG_LEVEL") == "0":
        return
    os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
    # Some messages come from C++ before that setting is read. A failed import still raises.
    standard_error = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
            import keras  # noqa: F401
    finally:
        os.dup2(standard_error, 2)
        os.close(standard_error)
    if "tensorflow" in sys.modules:
        sys.modules["tensorflow"].get_logger().setLevel("ERROR")
