"""Rows of numbers in two classes, in the format of svmlight and LIBSVM."""

import io
import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from coursework.data.store import reading, shipped
from coursework.data.text import read_text, users_path
from coursework.output import say

MAX_BYTES, MAX_COLUMNS, MAX_CELLS = 100_000_000, 2_000, 50_000_000
STARTS_A_ROW = re.compile(r"[-+]?[\d.]+(\s|,|$)|\S+\s+\d+:")


class Rows(NamedTuple):
    name: str
    features: np.ndarray
    labels: np.ndarray  # -1 for the smaller of the file's two labels, and +1 for the larger.


def labelled_rows(file: str | Path | None = None) -> Rows:
    """Pima Indians Diabetes, or the rows of your own file."""
    if file is None:
        return Rows("Pima Indians Diabetes", *read_rows(shipped("diabetes")))
    return Rows(Path(file).name, *read_rows(users_path(file)))


def read_rows(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """Dense features, without the columns that are zero throughout, and labels of ±1."""
    with reading(path):
        numbered = enumerate(read_text(path, MAX_BYTES).split("\n"), 1)
        lines = [(n, row) for n, line in numbered if (row := line.partition("#")[0].strip())]
        first = next((k for k, (_, row) in enumerate(lines) if STARTS_A_ROW.match(row)), None)
        if first is None:
            raise ValueError("no line has the form '+1 1:0.5 2:7'")
        if first:
            say(f"The rows start on line {lines[first][0]}. What is above is taken for a title.")
        sparse, labels = _parsed(lines[first:])
        classes, first_seen = np.unique(labels, return_index=True)
        if len(classes) == 1:
            raise ValueError("all its rows have the same label")
        if len(classes) > 2:
            raise ValueError(f"line {lines[first + sorted(first_seen)[2]][0]} has a third label")
        sparse.eliminate_zeros()
        used, columns = np.unique(sparse.indices, return_inverse=True)
        if len(used) > MAX_COLUMNS or len(labels) * len(used) > MAX_CELLS:
            raise ValueError(
                f"it has {len(labels):,} rows of {len(used):,} features; "
                f"the limit is {MAX_COLUMNS:,} features and {MAX_CELLS:,} numbers"
            )
    features = np.zeros((len(labels), len(used)))
    features[sparse.tocoo().row, columns] = sparse.data
    return features, np.where(labels == classes[1], 1.0, -1.0)


def _parsed(lines: list[tuple[int, str]]) -> tuple[Any, np.ndarray]:
    """scikit-learn's errors name no line, so a failure is narrowed down by halves."""
    from sklearn.datasets import load_svmlight_file

    try:
        content = io.BytesIO("\n".join(" ".join(row.split()) for _, row in lines).encode())
        sparse, labels = load_svmlight_file(content, zero_based=True)
        if not (np.isfinite(sparse.data).all() and np.isfinite(labels).all()):
            raise ValueError("a number is missing or infinite")
        return sparse, labels
    except (ValueError, OverflowError) as error:
        cause = str(error).rstrip(".")
    if len(lines) > 1:
        _parsed(lines[: len(lines) // 2])
        _parsed(lines[len(lines) // 2 :])
    raise ValueError(f"line {lines[0][0]} does not have the form '+1 1:0.5 2:7' ({cause})")
