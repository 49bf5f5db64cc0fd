"""CIFAR-10 and MNIST, read from their publishers' files."""

import gzip
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from coursework.data.store import Arrays, DataError, Download, archived, cached, fetch, reading
from coursework.settings import data_folder

CIFAR10 = Download(
    "cifar-10-binary.tar.gz",
    ["https://www.cs.toronto.edu/~kriz/cifar-10-binary.tar.gz"],
    "c4a38c50a1bc5f3a1c5537f2155ab9d68f9f25eb1ed8d9ddda3db29a59bca1dd",
)
CIFAR10_BATCHES = [*(f"data_batch_{number}.bin" for number in range(1, 6)), "test_batch.bin"]
CIFAR10_CLASSES = tuple("airplane automobile bird cat deer dog frog horse ship truck".split())

MNIST_HOSTS = [
    "https://storage.googleapis.com/cvdf-datasets/mnist/",
    "https://ossci-datasets.s3.amazonaws.com/mnist/",
]
MNIST_FILES = {  # Name, checksum and shape.
    "x_train": (
        "train-images-idx3-ubyte.gz",
        "440fcabf73cc546fa21475e81ea370265605f56be210a4024d2ca8f203523609",
        (60_000, 28, 28),
    ),
    "y_train": (
        "train-labels-idx1-ubyte.gz",
        "3552534a0a558bbed6aed32b30c495cca23d567ec52cac8be1a0730e8010255c",
        (60_000,),
    ),
    "x_test": (
        "t10k-images-idx3-ubyte.gz",
        "8d422c7b0a1c1c79245a5bcf07fe86e33eeafee792b84584aec276f5a2dbc4e6",
        (10_000, 28, 28),
    ),
    "y_test": (
        "t10k-labels-idx1-ubyte.gz",
        "f7ae60f92e00ec6debd23a6088c31dbd2371eca3ffa0defaefb259924204aec6",
        (10_000,),
    ),
}
DIGITS = tuple("0123456789")


class Images(NamedTuple):
    """Labelled images. Pixels are bytes, with any colour channels last."""

    name: str
    classes: tuple[str, ...]
    x_train: np.ndarray
    y_train: np.ndarray
    x_test: np.ndarray
    y_test: np.ndarray


def cifar10() -> Images:
    """50,000 training and 10,000 test photographs, from the archive or its unpacked folder."""
    folder = data_folder() / "cifar-10-batches-bin"
    sources = [folder / name for name in CIFAR10_BATCHES] if folder.is_dir() else [fetch(CIFAR10)]
    arrays = cached("cifar10", sources, lambda: _parse_cifar10(sources))
    return Images("CIFAR-10", CIFAR10_CLASSES, **arrays)


def _cifar10_batches(source: Path) -> Iterator[tuple[str, bytes]]:
    if source.suffix == ".bin":
        yield source.name, source.read_bytes()
        return
    names = "|".join(map(re.escape, CIFAR10_BATCHES))
    for match, content in archived(source, rf"(?:^|/)({names})$"):
        yield match[1], content


def _parse_cifar10(sources: list[Path]) -> Arrays:
    batches = {}
    for source in sources:
        with reading(source):
            for name, content in _cifar10_batches(source):
                if len(content) != 10_000 * 3073:
                    raise ValueError(f"{name} has {len(content):,} bytes, not 30,730,000")
                batches[name] = np.frombuffer(content, np.uint8).reshape(10_000, 3073)
    if missing := [name for name in CIFAR10_BATCHES if name not in batches]:
        raise DataError(f"{sources[0]} lacks {missing[0]}. It should be {CIFAR10.urls[0]}.")
    rows = np.concatenate([batches.pop(name) for name in CIFAR10_BATCHES])
    y_train, y_test = np.split(rows[:, 0].astype(np.int32), [50_000])
    if np.bincount(y_train).tolist() != [5000] * 10 or np.bincount(y_test).tolist() != [1000] * 10:
        raise DataError(
            f"The CIFAR-10 files in {sources[0].parent} are damaged: each class should have "
            f"5,000 training and 1,000 test images. Replace them with {CIFAR10.urls[0]}."
        )
    x = np.ascontiguousarray(rows[:, 1:].reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1))
    return {"x_train": x[:50_000], "y_train": y_train, "x_test": x[50_000:], "y_test": y_test}


def mnist() -> Images:
    """60,000 training and 10,000 test digits."""
    paths = {
        part: fetch(Download(f"mnist/{name}", [host + name for host in MNIST_HOSTS], sha256))
        for part, (name, sha256, _) in MNIST_FILES.items()
    }

    def parse() -> Arrays:
        return {part: _read_idx(paths[part], shape) for part, (*_, shape) in MNIST_FILES.items()}

    return Images("MNIST", DIGITS, **cached("mnist", list(paths.values()), parse))


def _read_idx(path: Path, shape: tuple[int, ...]) -> np.ndarray:
    header = bytes([0, 0, 8, len(shape)]) + np.array(shape, ">u4").tobytes()
    with reading(path):
        content = gzip.decompress(path.read_bytes())
        if not content.startswith(header):
            raise ValueError(f"it is not an idx file of shape {shape}")
        values = np.frombuffer(content, np.uint8, offset=len(header)).reshape(shape)
        if values.ndim == 1 and set(values.tolist()) != set(range(10)):
            raise ValueError("its labels are not the digits 0 to 9")
    return values.astype(np.int32 if values.ndim == 1 else np.uint8)
