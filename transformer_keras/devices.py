"""What the machine offers, and the precision that suits it."""

import os
import shutil
from pathlib import Path

import keras


def has_gpu() -> bool:
    return any(name.startswith(("gpu", "cuda")) for name in keras.distribution.list_devices())


def choose_precision(setting: str) -> str:
    """Resolve "auto" to the 16-bit format that the device computes natively, or to float32."""
    if setting != "auto":
        return setting
    if has_gpu():
        generation = _compute_capability()  # 7: V100 and T4; 8: A100, RTX 30 and later
        return (
            "mixed_bfloat16"
            if generation >= 8
            else "mixed_float16"
            if generation >= 7
            else "float32"
        )
    cpu_info = Path("/proc/cpuinfo")  # Linux only; elsewhere float32 is the safe choice
    has_bfloat16 = cpu_info.exists() and "avx512_bf16" in cpu_info.read_text()
    has_onednn = os.environ.get("TF_ENABLE_ONEDNN_OPTS") != "0"  # which has the bfloat16 kernels
    is_fast = has_bfloat16 and has_onednn and keras.backend.backend() == "tensorflow"
    return "mixed_bfloat16" if is_fast else "float32"


def describe_device() -> str:
    """Say what Keras computes on, and what to install if an NVIDIA GPU stands unused."""
    software = f"Keras {keras.__version__} on {keras.backend.backend()}"
    if has_gpu():
        return f"{software}, GPU"
    if not shutil.which("nvidia-smi"):
        return f"{software}, CPU"
    return (
        f"{software}, CPU. This machine has an NVIDIA driver, but the GPU is not in use.\n"
        'Linux or WSL2: pip install "tensorflow[and-cuda]"\n'
        "Windows: TensorFlow has no GPU support there. Install PyTorch's CUDA build as "
        "pytorch.org says, and set KERAS_BACKEND=torch before Python starts."
    )


def is_out_of_memory(error: Exception) -> bool:
    """Each back end has its own exception for this."""
    names = ("MemoryError", "OutOfMemoryError", "ResourceExhaustedError")
    return type(error).__name__ in names or "RESOURCE_EXHAUSTED" in str(error)


def _compute_capability() -> int:
    """Return the major version of the first NVIDIA GPU's compute capability, or 0."""
    if keras.backend.backend() == "torch":
        import torch

        return int(torch.cuda.get_device_capability()[0]) if torch.cuda.is_available() else 0
    if keras.backend.backend() == "jax":
        import jax

        major = str(getattr(jax.devices()[0], "compute_capability", "0")).split(".")[0]
        return int(major) if major.isdigit() else 0
    import tensorflow as tf

    details = tf.config.experimental.get_device_details(tf.config.list_physical_devices("GPU")[0])
    return int(details.get("compute_capability", (0,))[0])
