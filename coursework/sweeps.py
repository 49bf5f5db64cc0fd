"""Mapping a function over settings, with every finished run kept on disk."""

import importlib
import os
import pickle
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import cloudpickle
import joblib

from coursework import hardware
from coursework.files import atomic
from coursework.fingerprint import fingerprint
from coursework.output import Progress
from coursework.settings import data_folder

Setting = TypeVar("Setting")
Result = TypeVar("Result")
Finished = Iterator[tuple[int, Any]]

# Each worker holds its own copy of the framework and the data. An 8 GB laptop gets two.
MAX_LOCAL_WORKERS = min(4, hardware.room_for(gigabytes=3.5))

# joblib replaces a worker whose memory has grown, between runs, and warns although none is lost.
warnings.filterwarnings("ignore", "A worker stopped while some jobs")


def sweep(
    run: Callable[[Setting], Result], settings: Sequence[Setting], label: str
) -> list[Result]:
    """`[run(setting) for setting in settings]`, in parallel, skipping the runs already done.

    `run` must seed itself, and get its data from its setting, a variable or a `Path`.
    """
    precision = os.environ.get("COURSEWORK_BFLOAT16")
    folder = data_folder() / "sweeps" / fingerprint((run, precision))[:32]
    paths = [folder / f"{fingerprint(setting)[:32]}.pickle" for setting in settings]
    results, waiting = {}, {}
    for index, path in enumerate(paths):
        try:
            results[index] = pickle.loads(path.read_bytes())
        except (OSError, EOFError, pickle.UnpicklingError):
            waiting[index] = settings[index]
    resumed = f", {len(results)} of them stored earlier" if results else ""
    progress = Progress(f"{label} ({len(paths)} runs{resumed})", len(waiting))
    errors = []
    execute = _on_dask if os.environ.get("DASK_SCHEDULER_ADDRESS") else _locally
    for index, result in execute(run, waiting) if waiting else ():
        if isinstance(result, Exception):
            errors.append(result)
            continue
        with atomic(paths[index]) as file:
            cloudpickle.dump(result, file)
        results[index] = result
        progress.update()
    if errors:
        raise errors[0]
    progress.close()
    return [results[index] for index in range(len(paths))]


def _attempt(run: Callable[[Any], Any], index: int, setting: Any) -> tuple[int, Any]:
    """An error is handed back, so that it does not cancel the other runs."""
    try:
        return index, run(setting)
    except Exception as error:
        error.add_note(f"The sweep's setting was {setting!r}. Its other runs are stored.")
        return index, error


def _start_worker(with_keras: bool) -> None:
    if with_keras:  # TensorFlow has its own thread settings, and is noisy if imported directly.
        os.environ.update(TF_NUM_INTRAOP_THREADS="1", TF_NUM_INTEROP_THREADS="1")
        importlib.import_module("coursework.keras_setup")


def _locally(run: Callable[[Any], Any], settings: dict[int, Any]) -> Finished:
    workers = 1 if hardware.gpus else min(joblib.cpu_count(), MAX_LOCAL_WORKERS)
    # One thread a worker, as on Dask: the order of a sum, and so its rounding, depends on it.
    start = {"initializer": _start_worker, "initargs": ("coursework.keras_setup" in sys.modules,)}
    with joblib.parallel_config("loky", inner_max_num_threads=1, **start):
        parallel = joblib.Parallel(workers, return_as="generator_unordered", batch_size=1)
        yield from parallel(joblib.delayed(_attempt)(run, *item) for item in settings.items())


def _attempt_on_dask(with_keras: bool, run: bytes, index: int, setting: Any) -> tuple[int, Any]:
    _start_worker(with_keras)
    return _attempt(pickle.loads(run), index, setting)


def _on_dask(run: Callable[[Any], Any], settings: dict[int, Any]) -> Finished:
    from distributed import Client, as_completed

    with Client(os.environ["DASK_SCHEDULER_ADDRESS"]) as client, warnings.catch_warnings():
        if max(client.nthreads().values(), default=1) > 1:
            raise ValueError("Start Dask workers with --nthreads 1: threads would share one seed.")
        warnings.filterwarnings("ignore", "Sending large graph")
        # Scattered data would die with its worker. The scheduler can repeat a task.
        shared = (
            "coursework.keras_setup" in sys.modules,
            client.submit(bytes, cloudpickle.dumps(run)),
        )
        tasks = [
            client.submit(_attempt_on_dask, *shared, *item, pure=False) for item in settings.items()
        ]
        for task in as_completed(tasks):
            yield task.result()
