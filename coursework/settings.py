"""The environment variables that choose a run's size, seed and data folder."""

import os
from pathlib import Path
from typing import TypeVar

import platformdirs

PROFILES = ("quick", "laptop", "full")

T = TypeVar("T")


def profile() -> str:
    """The size of this run, from `COURSEWORK_PROFILE`."""
    name = os.environ.get("COURSEWORK_PROFILE") or "laptop"
    if name not in PROFILES:
        raise ValueError(f"COURSEWORK_PROFILE is {name!r}; choose one of {', '.join(PROFILES)}.")
    return name


def pick(*, quick: T, laptop: T, full: T) -> T:
    """The value that belongs to this run's profile."""
    return {"quick": quick, "laptop": laptop, "full": full}[profile()]


def seed() -> int:
    """The seed that a notebook's random choices start from, from `COURSEWORK_SEED`."""
    value = os.environ.get("COURSEWORK_SEED") or "0"
    if not value.isdecimal():
        raise ValueError(f"COURSEWORK_SEED is {value!r}; use a whole number, such as 1.")
    return int(value)


def data_folder() -> Path:
    """Where data sets are kept, from `COURSEWORK_DATA`."""
    folder = os.environ.get("COURSEWORK_DATA") or platformdirs.user_cache_dir("dl-coursework")
    return Path(folder).expanduser().resolve()
