"""Keras on TensorFlow, imported quietly and with the fast CPU kernels switched on."""

import contextlib
import os
import warnings
from collections.abc import Iterator

from coursework import hardware


@contextlib.contextmanager
def _without_native_logs() -> Iterator[None]:
    """TensorFlow's C++ code writes to descriptor 2 before it reads any log setting."""
    original = os.dup(2)
    try:
        with open(os.devnull, "wb") as sink:
            os.dup2(sink.fileno(), 2)
        yield
    finally:
        os.dup2(original, 2)
        os.close(original)


os.environ["KERAS_BACKEND"] = "tensorflow"
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# TensorFlow enables oneDNN only on recent Intel processors, but it is as useful on others.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")

try:
    with _without_native_logs():
        import keras
        import tensorflow as tf
        from keras import layers, ops

        _devices = tf.config.list_physical_devices("GPU")
        _GPUS = [tf.config.experimental.get_device_details(device) for device in _devices]
        tf.zeros(1)  # The first operation logs too.
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"This notebook needs {error.name}. Run: pip install 'dl-coursework[keras]'"
    ) from error

# Keras says this of any recurrent layer that is given a mask and returns only its last state.
warnings.filterwarnings("ignore", "Layer .* was passed an input with a mask")
tf.get_logger().setLevel("ERROR")
hardware.gpus[:] = [gpu.get("device_name", "GPU") for gpu in _GPUS]


def fastest_precision() -> str:
    """The Keras dtype policy for this machine, unless `COURSEWORK_BFLOAT16` is 0 or 1."""
    on_gpu = _GPUS[0].get("compute_capability", (0, 0)) >= (8, 0) if _GPUS else None
    return "mixed_bfloat16" if hardware.use_bfloat16(on_gpu) else "float32"


__all__ = ["fastest_precision", "keras", "layers", "ops", "tf"]
