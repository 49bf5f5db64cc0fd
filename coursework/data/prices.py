"""Daily closing prices: shipped, from a CSV file, or from Yahoo Finance."""

import logging
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import pandas as pd

from coursework.data.price_table import read_closes
from coursework.data.store import DataError, shipped
from coursework.data.text import users_path
from coursework.files import note_read, write_text
from coursework.output import say
from coursework.settings import data_folder

TAIWAN = tuple(f"{code}.TW" for code in (2888, 2344, 2610, 3481, 2317, 2371, 4562, 1802))
FRESH_SECONDS = 24 * 3600


class Prices(NamedTuple):
    name: str
    closes: pd.DataFrame  # A row for each day, oldest first, and a column for each stock.


def from_file(file: str | Path | None = None) -> Prices:
    if file is None:
        return Prices("eight US stocks, 2013 to 2022", read_closes(shipped("stock_closes.csv")))
    return Prices(Path(file).name, read_closes(users_path(file)))


def from_yahoo(tickers: Sequence[str] = TAIWAN) -> Prices:
    """Two years of adjusted closes. Each ticker is kept for a day, and longer if Yahoo fails."""
    names = tickers.replace(",", " ").split() if isinstance(tickers, str) else tickers
    folder = data_folder() / "yahoo"
    paths = {name.upper(): folder / f"{quote(name.upper(), safe='')}.csv" for name in names}
    due = [name for name, path in paths.items() if not _is_fresh(path)]
    replies = _download(due) if due else {}
    fetched = {name: closes for name, closes in replies.items() if _is_whole(closes, paths[name])}
    for name, closes in fetched.items():
        write_text(paths[name], closes.to_csv(index_label="Date", date_format="%Y-%m-%d"))
    if missing := [name for name, path in paths.items() if not path.exists()]:
        message = (
            f"Yahoo gave no prices for {', '.join(missing)}. A ticker may be misspelt or delisted, "
            "or Yahoo may be out of reach or limiting requests."
        )
        if len(missing) == len(paths):
            raise DataError(message)
        say(f"**{message}** We go on without.")
    if stale := [name for name in due if name not in [*fetched, *missing]]:
        say(f"Yahoo gave no prices for {', '.join(stale)}, so their stored ones are used.")
    columns = [read_closes(note_read(path)) for path in paths.values() if path.exists()]
    return Prices("prices from Yahoo Finance", pd.concat(columns, axis=1, sort=True))


def _is_fresh(path: Path) -> bool:
    return path.exists() and time.time() - path.stat().st_mtime < FRESH_SECONDS


def _download(tickers: list[str]) -> dict[str, pd.Series]:
    """yfinance logs a failure, a rate limit included, and returns an empty column for it."""
    import yfinance

    logging.getLogger("yfinance").setLevel(logging.CRITICAL)
    table = yfinance.download(tickers, period="2y", auto_adjust=True, progress=False, threads=False)
    return {name: table["Close", name].dropna().rename(name) for name in tickers}


def _is_whole(closes: pd.Series, stored: Path) -> bool:
    """A delisted stock may still return its last few days."""
    return len(closes) > (0.9 * len(read_closes(stored)) if stored.exists() else 1)
