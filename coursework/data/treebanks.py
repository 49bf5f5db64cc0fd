"""Turkish sentences with their diacritics."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from coursework.data.store import fetch, installed, listed, reading
from coursework.data.text import line_of, read_text, unpacked_suffix, users_path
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
        text = read_text(path, MAX_BYTES)
        _refuse_garbled(text)
        if (suffix := unpacked_suffix(path)) == ".conllu":
            lines = re.findall(r"^# *text *=(.*)", text, re.MULTILINE | re.IGNORECASE)
            if not lines:
                raise ValueError("no line starts with '# text ='")
        elif suffix == ".conll":
            blocks = (re.findall(r"^ *(\S+)", b, re.MULTILINE) for b in re.split(r"\n\s*\n", text))
            lines = [re.sub(r" ([.,;:!?])", r"\1", " ".join(words)) for words in blocks]
        else:
            unbroken = text.replace("\N{SOFT HYPHEN}", "")
            lines = re.split(r"\n|(?<=[.!?])\s+(?=[A-ZÇĞİÖŞÜ])", unbroken)
    return [" ".join(line.split()) for line in lines if line.strip()]


def _refuse_garbled(text: str) -> None:
    """Turkish that was once opened as Western European would teach wrong spellings."""
    garbled = list(re.finditer("[ýþðÝÞ]|Ä[±°Ÿ]|Å[Ÿž]|Ã[§¶¼]", text))
    sound = sum(map(text.count, "ığş"))
    if len(garbled) > (sound and 2 + sound / 100):  # Sound text may hold a few Icelandic names.
        raise ValueError(
            f"line {line_of(text, garbled[0].start())} has {garbled[0][0]!r} for a Turkish letter, "
            "so the text was once opened in the wrong encoding"
        )
    if not sound and not re.search("[çöüÇĞİÖŞÜ]", text):
        raise ValueError("it holds no Turkish letters to learn from")


def _read_all(paths: Iterable[Path]) -> list[str]:
    return [sentence for path in paths for sentence in read_sentences(path)]


def _apart(name: str, train: list[str], test: list[str]) -> Sentences:
    """Keep one copy of each training sentence, and none of a test sentence, however punctuated."""

    def letters(sentence: str) -> str:
        return re.sub(r"\W", "", sentence.lower())

    distinct, tested = {letters(s): s for s in train}, set(map(letters, test))
    return Sentences(name, [s for key, s in distinct.items() if key not in tested], test)
