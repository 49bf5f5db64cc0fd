"""Sentence pairs in the format of manythings.org/anki."""

import zipfile
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from coursework.data.store import Download, fetch, reading
from coursework.data.text import decoded, refuse_past, users_path
from coursework.files import note_read

MAX_BYTES = 500_000_000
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
    """The first two tab-separated columns of each line. A third, the attribution, is ignored."""
    with reading(path):
        pairs = []
        for number, line in enumerate(decoded(_content(path)).split("\n"), 1):
            if not line.strip():
                continue
            source, target, *_ = (column.strip() for column in f"{line}\t".split("\t"))
            if not (source and target):
                raise ValueError(f"line {number} is not two sentences with a tab between them")
            pairs.append((source, target))
        if not pairs:
            raise ValueError("it holds no sentences")
    return pairs


def _content(path: Path) -> bytes:
    if path.suffix.lower() != ".zip":
        refuse_past(MAX_BYTES, path.stat().st_size)
        return path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        # A leading "_" or "." marks the publisher's _about.txt and the files that macOS adds.
        texts = [
            member
            for member in archive.infolist()
            if PurePosixPath(member.filename.lower()).match("[!._]*.txt")
        ]
        if len(texts) != 1:
            raise ValueError(f"it should hold one .txt file of sentences, and holds {len(texts)}")
        refuse_past(MAX_BYTES, texts[0].file_size)
        return archive.read(texts[0])
