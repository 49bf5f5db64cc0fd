"""What the readers of users' own files share."""

import unicodedata
from pathlib import Path

from coursework.data.store import DataError
from coursework.files import note_read
from coursework.settings import data_folder


def users_path(name: str | Path) -> Path:
    """A file or folder of the user's, looked up in the working folder and then the data folder."""
    for folder in (Path.cwd(), data_folder()):
        if (path := note_read(folder / Path(name).expanduser())).exists():
            return path
    raise DataError(f"There is no file {name} in {Path.cwd()} or in {data_folder()}.")


def decoded(content: bytes) -> str:
    """UTF-8 text, with composed accents and plain line ends."""
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        number = error.object.count(b"\n", 0, error.start) + 1
        raise ValueError(f"line {number} is not UTF-8; save it in that encoding") from error
    return unicodedata.normalize("NFC", text).replace("\r\n", "\n").replace("\r", "\n")


def refuse_past(limit: int, size: int) -> None:
    if size > limit:
        raise ValueError(f"it holds {size:,} bytes, and the limit is {limit:,}")
