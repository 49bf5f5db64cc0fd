"""What this machine can do."""

import functools
import os
from typing import Any

import cpuinfo

gpus: list[str] = []  # Filled in when a framework is set up.


@functools.cache
def _cpu() -> dict[str, Any]:
    return dict(cpuinfo.get_cpu_info())


def describe() -> str:
    return ", ".join([_cpu().get("brand_raw", "CPU"), f"{os.cpu_count()} cores", *gpus])


def cpu_has_bfloat16() -> bool:
    """Whether the processor has bfloat16 instructions. Emulated, it is slower than float32."""
    return bool({"avx512_bf16", "amx_bf16"} & set(_cpu().get("flags", [])))
