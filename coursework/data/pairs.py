"""Sentence pairs in the format of manythings.org/anki."""

import re
from collections import Counter
from collections.abc import Collection
from itertools import count, islice, takewhile
from pathlib import Path
from typing import NamedTuple

from coursework.data.store import Download, fetch, reading
from coursework.data.text import csv_rows, read_text, users_path
from coursework.files import note_read
from coursework.output import say

MAX_BYTES, MAX_HEADINGS = 500_000_000, 5
COLUMN_NAME = re.compile(r"(source|src|english|eng?)([ _](sentences?|text))?", re.IGNORECASE)
QUOTED = re.compile(r'(?<![^\t\n])"(?:[^"\n]|"")*+"(?![^\t\n])')
SPANISH_URL = "https://storage.googleapis.com/download.tensorflow.org/data/spa-eng.zip"


class Pairs(NamedTuple):
    name: str
    pairs: list[tuple[str, str]]


def sentence_pairs(file: str | Path | None = None) -> Pairs:
    """Tatoeba's English and Spanish, or the pairs in your own `.zip` or text file.

    A relative path is looked up in the working folder, then in the data folder.
    """
    if file is None:
        path = fetch(Download("spa-eng.zip", [SPANISH_URL], validate=read_pairs))
        return Pairs("Tatoeba, English to Spanish", read_pairs(note_read(path)))
    path = users_path(file)
    return Pairs(path.name, read_pairs(path))


def read_pairs(path: Path) -> list[tuple[str, str]]:
    """The first two columns of text. A third, the attribution, is ignored."""
    with reading(path):
        text = read_text(path, MAX_BYTES)
        rows = _tabbed(text) if "\t" in text else _from_spreadsheet(text)
        numbers = _number_columns(list(rows.values())[-20:])
        source, target = islice((column for column in count() if column not in numbers), 2)
        top = islice(rows, MAX_HEADINGS)
        headings = list(takewhile(lambda n: _is_heading(rows[n], numbers), top))
        for number in headings:
            if "source" in map(str.lower, rows.pop(number)[target : target + 1]):
                source, target = target, source
        if not rows:
            raise ValueError("it holds no sentences with a translation beside them")
        for number, row in rows.items():
            if len(row) <= max(source, target) or not (row[source] and row[target]):
                raise ValueError(f"line {number} is not two sentences with a tab between them")
    if headings:
        say(f"The text up to line {headings[-1]} is taken for a heading, and left out.")
    return [(row[source], row[target]) for row in rows.values()]


def _number_columns(rows: list[list[str]]) -> set[int]:
    """Tatoeba's own export puts a number before each sentence, and pandas one before each row."""
    counts = Counter(k for row in rows if len(row) > 2 for k in (0, 1, 2) if row[k].isdecimal())
    return {column for column in counts if counts[column] > len(rows) / 2}


def _tabbed(text: str) -> dict[int, list[str]]:
    # Quotes belong to the sentences, unless every one stands where a spreadsheet would put it.
    if '"' not in QUOTED.sub("", text):
        return csv_rows(text, "\t")
    lines = enumerate(text.split("\n"), 1)
    return {n: [cell.strip() for cell in line.split("\t")] for n, line in lines if line.strip()}


def _from_spreadsheet(text: str) -> dict[int, list[str]]:
    """A stray comma would cut a sentence in two, so all the rows must be equally wide."""
    rows = csv_rows(text, ";" if 2 * text.count(";") > len(re.findall(r"\w.*", text)) else ",")
    narrowest = min((len(row) for row in rows.values() if not _is_heading(row)), default=0)
    for number, row in rows.items():
        if len(row) > narrowest and not _is_heading(row):
            raise ValueError(f"line {number} has more cells than others; put a tab between the two")
    return rows


def _is_heading(row: list[str], numbers: Collection[int] = ()) -> bool:
    """A title fills one cell. A header names the source, or has words above the numbers."""
    return (
        sum(map(bool, row)) < 2
        or any(COLUMN_NAME.fullmatch(cell) for cell in row[:3])
        or any(not cell.isdecimal() for k, cell in enumerate(row) if k in numbers)
    )
