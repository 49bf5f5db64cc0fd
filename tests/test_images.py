import gzip
import hashlib
import tarfile

import numpy as np
import pytest

from coursework import data
from coursework.data import images
from coursework.data.store import Download


@pytest.fixture
def cifar_folder(data_folder):
    """Blank images in CIFAR-10's format, but for one green pixel in row 1, column 2."""
    rows = np.zeros((10_000, 3073), np.uint8)
    rows[:, 0] = np.arange(10_000) % 10
    rows[:, 1 + 1024 + 1 * 32 + 2] = 255
    folder = data_folder / "cifar-10-batches-bin"
    folder.mkdir()
    for name in images.CIFAR10_BATCHES:
        rows.tofile(folder / name)
    return folder


def test_cifar10_is_downloaded_and_read_from_its_archive(
    cifar_folder, tmp_path, server, monkeypatch
):
    moved = cifar_folder.rename(tmp_path / cifar_folder.name)
    with tarfile.open(tmp_path / "c.tgz", "w:gz", compresslevel=1) as archive:
        archive.add(moved, moved.name)
    server.files["c.tgz"] = content = (tmp_path / "c.tgz").read_bytes()
    download = Download("c.tar.gz", [f"{server.url}/c.tgz"], hashlib.sha256(content).hexdigest())
    monkeypatch.setattr(images, "CIFAR10", download)
    cifar = data.cifar10()
    assert cifar.x_train.shape == (50_000, 32, 32, 3)
    assert np.argwhere(cifar.x_test[-1]).tolist() == [[1, 2, 1]]
    assert cifar.y_test[:3].tolist() == [0, 1, 2]


def test_damaged_cifar10_batches_are_refused(cifar_folder):
    batch = cifar_folder / "data_batch_3.bin"
    batch.write_bytes(bytes(30_730_000))
    with pytest.raises(data.DataError, match="5,000 training"):
        data.cifar10()
    batch.write_bytes(bytes(100))
    with pytest.raises(data.DataError, match=r"data_batch_3\.bin has 100 bytes"):
        data.cifar10()
    batch.unlink()
    with pytest.raises(data.DataError, match=r"data_batch_3\.bin"):
        data.cifar10()


def test_mnist_is_validated_by_content(data_folder):
    (data_folder / "mnist").mkdir()
    for name, _, shape in images.MNIST_FILES.values():
        header = bytes([0, 0, 8, len(shape)]) + np.array(shape, ">u4").tobytes()
        content = header + bytes(range(10)) * (int(np.prod(shape)) // 10)
        (data_folder / "mnist" / name).write_bytes(gzip.compress(content, 1))
    digits = data.mnist()
    assert digits.x_train[0, 1, 0] == 28 % 10
    assert digits.y_test.shape == (10_000,)

    labels = data_folder / "mnist" / "t10k-labels-idx1-ubyte.gz"
    labels.write_bytes(labels.read_bytes()[:-9])
    with pytest.raises(data.DataError, match="t10k-labels"):
        data.mnist()
