"""What this machine can do."""

import functools
import os
from typing import Any

import cpuinfo
import psutil

gpus: list[str] = []  # Filled in when a framework is set up.


@functools.cache
def _cpu() -> dict[str, Any]:
    return dict(cpuinfo.get_cpu_info())


def describe() -> str:
    return ", ".join([_cpu().get("brand_raw", "CPU"), f"{os.cpu_count()} cores", *gpus])


def room_for(gigabytes: float) -> int:
    """How many processes of this size fit in the machine's memory; at least one."""
    return max(1, int(psutil.virtual_memory().total / (gigabytes * 1e9)))


def use_bfloat16(gpu_has_it: bool | None) -> bool:
    """Emulated, bfloat16 is slower than float32. Pass None where there is no GPU."""
    if forced := os.environ.get("COURSEWORK_BFLOAT16"):
        return forced == "1"
    if gpu_has_it is not None:
        return gpu_has_it
    return bool({"avx512_bf16", "amx_bf16"} & set(_cpu().get("flags", [])))
