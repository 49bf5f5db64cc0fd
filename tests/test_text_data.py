import io
import tarfile
import unicodedata
import zipfile

import pytest

from coursework import data
from coursework.data import reviews, store, treebanks


def write_imdb(folder, texts):
    with tarfile.open(folder / "aclImdb_v1.tar.gz", "w:gz") as archive:
        for name, text in texts.items():
            member = tarfile.TarInfo(f"aclImdb/{name}.txt")
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))


def test_imdb_keeps_labels_and_drops_what_would_leak(data_folder, monkeypatch):
    monkeypatch.setattr(reviews, "PER_FOLDER", 1)
    texts = {"train/pos/0_9": "Très<br />bon", "train/neg/0_1": "Bad", "train/unsup/0_0": "?"}
    write_imdb(data_folder, texts)
    with pytest.raises(data.DataError, match="test/neg holds 0 reviews"):
        data.imdb()
    write_imdb(data_folder, texts | {"test/pos/0_8": "Good", "test/neg/0_2": "Bad"})
    for _ in range(2):  # Parsed, and then from the cache.
        _, *parts = data.imdb()
        assert [part.tolist() for part in parts] == [["Très bon"], [1], ["Bad", "Good"], [0, 1]]


def test_no_turkish_test_sentence_is_trained_on(data_folder):
    (data_folder / "turkish").mkdir()
    for download in store.listed("turkish"):
        text = (
            "Çok\tO\niyi\tO\n.\tO\n\n"
            if download.name.endswith(".conll")
            else "# text = Kış geldi.\n"
        )
        (data_folder / download.name).write_text(text, "utf-8")
    mine = unicodedata.normalize("NFD", "\ufeffkış geldi !\r\n\r\nGüneş açtı.\r\n")
    (data_folder / "mine.txt").write_bytes(mine.encode())
    corpus = data.turkish("mine.txt")
    assert corpus.train == ["Çok iyi.", "Güneş açtı."]
    assert set(corpus.test) == {"Kış geldi."}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a\nkış".encode("cp1254"), "line 2 is not UTF-8"),
        (b"kis", "no Turkish letters"),
        ("Çok\nkýþ".encode(), "line 2 has 'ý'"),
    ],
)
def test_unusable_turkish_text_is_refused(tmp_path, content, message):
    (tmp_path / "t.txt").write_bytes(content)
    with pytest.raises(data.DataError, match=message):
        treebanks.read_sentences(tmp_path / "t.txt")


def test_a_zipped_treebank_is_read_as_a_treebank(tmp_path):
    with zipfile.ZipFile(tmp_path / "tr.zip", "w") as archive:
        archive.writestr("LICENSE.txt", "Boğaziçi")
        archive.writestr("tr.conllu", "# text = Sigurðsson attı.\n1\tSigurðsson\n")
    assert treebanks.read_sentences(tmp_path / "tr.zip") == ["Sigurðsson attı."]
