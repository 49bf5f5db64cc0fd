import bz2
import gzip
import zipfile

import numpy as np
import pytest
from sklearn.datasets import load_svmlight_file

from coursework import data
from coursework.data import svmlight

CLEAN = "+1 1:0.5 3:7\n-1 2:-1e-3\n+1\n"


def read(folder, content, name="mine"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return data.labelled_rows(name)


def test_the_shipped_rows_are_scikit_learns():
    sparse, labels = load_svmlight_file(data.shipped("diabetes"))
    np.testing.assert_array_equal(data.labelled_rows().features, sparse.toarray())
    np.testing.assert_array_equal(data.labelled_rows().labels, labels)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("mine", CLEAN),
        ("mine", "\ufeff" + CLEAN.replace("\n", " \r\n\r\n")),
        ("mine", "Exported at 12:30\n# Three of them\n" + CLEAN.replace(" ", "\t")),
        ("mine", "4 0:0.5 2000000000:7 # ünal\n2 1:-1E-3\n4 5:0"),
        ("mine.bz2", bz2.compress(CLEAN.encode())),
        ("mine.GZ", gzip.compress(CLEAN.encode(), mtime=0)),
    ],
)
def test_ordinary_variants_read_alike(data_folder, name, content):
    _, features, labels = read(data_folder, content, name)
    assert features.tolist() == [[0.5, 0, 7], [0, -1e-3, 0], [0, 0, 0]]
    assert labels.tolist() == [1, -1, 1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "\n-1 1:0,5\n" + CLEAN, "line 5 does not have the form.*0,5"),
        (CLEAN + "-1 2:1 1:1\n", "line 4 .*sorted"),
        (CLEAN + "-1 1:nan\n", "line 4 .*missing or infinite"),
        (CLEAN + "-1 1:", "line 4 does not have the form"),
        ("ill 1:1\n" + CLEAN, "line 1 does not have the form"),
        (CLEAN + "0 1:1\n", "line 4 has a third label"),
        ("1 1:1\n1 1:2\n", "all its rows have the same label"),
        ("label,a\n1,2\n", "line 2 does not have the form"),
        ("", "no line has the form"),
        (CLEAN + "1 " + " ".join(f"{k}:1" for k in range(2001)), "it has 4 rows of 2,001 features"),
    ],
)
def test_damage_names_the_line(data_folder, text, message):
    with pytest.raises(data.DataError, match=f"mine: {message}"):
        read(data_folder, text)


def test_packed_files_stop_at_the_limit(data_folder, monkeypatch):
    monkeypatch.setattr(svmlight, "MAX_BYTES", 1000)
    with pytest.raises(data.DataError, match="the limit is 1,000"):
        read(data_folder, bz2.compress(CLEAN.encode() * 1000), "big.bz2")


def test_a_zip_writes_nothing(data_folder):
    with zipfile.ZipFile(data_folder / "mine.zip", "w") as archive:
        archive.writestr("../outside", CLEAN)
    assert len(data.labelled_rows("mine.zip").labels) == 3
    assert {path.name for path in data_folder.parent.rglob("*")} == {"data", "mine.zip"}
