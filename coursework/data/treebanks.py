"""Turkish sentences with their diacritics."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from coursework.data.store import fetch, installed, listed, reading
from coursework.data.text import decoded, refuse_past, users_path
from coursework.files import note_read

MAX_BYTES = 10_000_000
TEST_FILES = ("tr_boun-ud-test.conllu", "tr_pud-ud-test.conllu")


class Sentences(NamedTuple):
    name: str
    train: list[str]
    test: list[str]


def turkish(extra: str | Path | None = None) -> Sentences:
    """Treebanks, Wikipedia and any text file of yours to train on; BOUN and PUD to test."""
    paths = [note_read(fetch(download)) for download in listed("turkish")]
    name = "Turkish UD treebanks and Wiki-NER" + (f", and {Path(extra).name}" if extra else "")
    train = [path for path in paths if path.name not in TEST_FILES]
    train += [users_path(extra)] if extra else []
    return _apart(name, _read_all(train), _read_all(p for p in paths if p.name in TEST_FILES))


def turkish_sample() -> Sentences:
    """The Wikipedia sentences of Google's Turkish treebank."""
    sentences = read_sentences(installed("turkish-treebanks", "data/wiki.conllu"))
    return _apart("a sample of Google's Turkish treebank", sentences[200:], sentences[:200])


def read_sentences(path: Path) -> list[str]:
    """CoNLL-U's `# text` lines, CoNLL's first column, or else the sentences of plain text."""
    with reading(path):
        refuse_past(MAX_BYTES, path.stat().st_size)
        text = decoded(path.read_bytes())
        if path.suffix.lower() == ".conllu":
            lines = re.findall(r"^# text = (.*)", text, re.MULTILINE)
        elif path.suffix.lower() == ".conll":
            blocks = (re.findall(r"^\S+", block, re.MULTILINE) for block in text.split("\n\n"))
            lines = [re.sub(r" ([.,;:!?])", r"\1", " ".join(words)) for words in blocks]
        else:
            lines = re.split(r"\n|(?<=[.!?])\s+(?=[A-ZÇĞİÖŞÜ])", text)
        if not re.search("[çğıöşüÇĞİÖŞÜ]", text):
            raise ValueError("it holds no Turkish letters to learn from")
    return [" ".join(line.split()) for line in lines if line.strip()]


def _read_all(paths: Iterable[Path]) -> list[str]:
    return [sentence for path in paths for sentence in read_sentences(path)]


def _apart(name: str, train: list[str], test: list[str]) -> Sentences:
    """Keep one copy of each training sentence, and none of a test sentence, however punctuated."""

    def letters(sentence: str) -> str:
        return re.sub(r"\W", "", sentence.lower())

    distinct, tested = {letters(s): s for s in train}, set(map(letters, test))
    return Sentences(name, [s for key, s in distinct.items() if key not in tested], test)
