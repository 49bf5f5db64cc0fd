"""PyTorch, with the device and the precision that suit this machine."""

import os

from coursework import hardware

try:
    import torch
    from torch import Tensor, nn
    from torch.nn import functional
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"This notebook needs {error.name}. Run: pip install 'dl-coursework[torch]'"
    ) from error

# Pretrained models load without progress bars, which a saved page cannot show.
os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
os.environ.setdefault("HF_HUB_VERBOSITY", "error")
os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")

hardware.gpus[:] = [torch.cuda.get_device_name()] if torch.cuda.is_available() else []


def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def autocast() -> torch.autocast:
    """A context that computes in bfloat16 where the hardware has it, and else in float32."""
    on_gpu = torch.cuda.is_bf16_supported(False) if torch.cuda.is_available() else None
    return torch.autocast(device().type, torch.bfloat16, enabled=hardware.use_bfloat16(on_gpu))


__all__ = ["Tensor", "autocast", "device", "functional", "nn", "torch"]
