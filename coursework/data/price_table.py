"""A CSV file of prices, as spreadsheets and yfinance save it."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from coursework.data.store import reading
from coursework.data.text import csv_rows, read_text
from coursework.output import table

MAX_BYTES = 20_000_000
MISSING = {"", "-", "nan", "na", "n/a", "#n/a", "null"}
DATE = re.compile(r"\w{1,9}[-/., ]+\w{1,9}[-/., ]+\d{1,4}(?!\d)|\d{8}$")
DATE_FORMATS = [
    "%Y %m %d",
    "%y %m %d",
    "%Y%m%d",
    *map(
        " ".join,
        itertools.product(["%d %m", "%m %d", "%d %b", "%b %d", "%d %B", "%B %d"], ["%Y", "%y"]),
    ),
]


def read_closes(path: Path) -> pd.DataFrame:
    """A column of dates, and closing prices in the others. Oldest day first."""
    with reading(path):
        header, rows, delimiter = _split(read_text(path, MAX_BYTES))
        cells = pd.DataFrame.from_dict(rows, orient="index")
        columns = _with_prices(_close_columns(header, path.stem), cells)
        dates = _dates(cells[0])
        prices = cells[list(columns)].stack()
        closes = _prices(prices[~prices.str.lower().isin(MISSING)], delimiter).unstack()
        closes = closes.reindex(index=cells.index, columns=list(columns)).rename(columns=columns)
        return closes.set_axis(pd.DatetimeIndex(dates, name="Date")).sort_index()


def _split(text: str) -> tuple[list[list[str]], dict[int, list[str]], str]:
    """The header rows, the rows of prices by their line number, and the delimiter.

    The column of dates is moved to the front.
    """
    last_lines = "\n".join(text.strip().split("\n")[-20:])
    delimiter = next(
        (mark for mark in "\t;" if last_lines.count(mark) > last_lines.count("\n") // 2), ","
    )
    lines = csv_rows(text, delimiter)
    last_rows = list(lines.values())[-20:]
    dated = Counter(k for row in last_rows for k, cell in enumerate(row) if DATE.match(cell))
    place = min((k for k in dated if 2 * dated[k] > max(dated.values())), default=0)
    header: list[list[str]] = []
    rows: dict[int, list[str]] = {}
    for number, line in lines.items():
        row = [*line[place : place + 1], *line[:place], *line[place + 1 :]]
        if not rows and not (DATE.match(row[0]) and any(row[1:])):
            header += [row] * any(line[1:])  # A title fills only one cell.
        elif not header:
            raise ValueError(f"line {number} needs a row of names above it")
        elif len(row) < len(header[-1]) or any(row[len(header[-1]) :]):
            raise ValueError(f"line {number} does not have one cell for each name")
        else:
            rows[number] = row[: len(header[-1])]
    if not rows:
        raise ValueError("no line holds a date and a price")
    return header, rows, delimiter


def _close_columns(header: list[list[str]], stock: str) -> dict[int, str]:
    """The columns to read, with their names. Opening prices and volumes are not stocks."""
    for row in header:
        for label in (r"adj(usted)?[. _]*close\W*", r"close(\W*last|[ _]price)?\W*"):
            if found := [k for k, cell in enumerate(row) if re.fullmatch(label, cell.lower())]:
                tickers = next((other for other in header if other[0].lower() == "ticker"), None)
                return _distinct({k: tickers[k] if tickers else stock for k in found})
    if any(re.search("volume|vol\\.|high", cell.lower()) for row in header for cell in row):
        raise ValueError("it has highs or volumes; name the column of closing prices Close")
    return _distinct({k: name for k, name in enumerate(header[-1]) if k and name})


def _with_prices(columns: dict[int, str], cells: pd.DataFrame) -> dict[int, str]:
    """Notes, row numbers and empty columns are named and left out."""

    def holds_prices(name: str, column: pd.Series) -> bool:
        if len(column) > 2 and column.str.isdecimal().all():
            steps = set(column.astype(float).diff().iloc[1:])
            return steps not in ({1}, {-1}) and name.lower() not in ("year", "month", "week", "day")
        return bool(column.str.fullmatch(r"\D{0,4}\d[\W\deE]*\D{0,4}").any())

    kept = {k: name for k, name in columns.items() if holds_prices(name, cells[k])}
    if not kept:
        raise ValueError("no column holds prices")
    if left_out := [[name] for k, name in columns.items() if k not in kept]:
        table(["Left out, as it holds no prices"], left_out)
    return kept


def _distinct(columns: dict[int, str]) -> dict[int, str]:
    if len(set(columns.values())) < len(columns):
        raise ValueError("two columns of prices have the same name")
    return columns


def _only_reading(
    cells: pd.Series, readings: Sequence[pd.Series], what: str, advice: str
) -> pd.Series:
    """The one way of reading the cells that fits them all."""

    def place(flags: pd.Series) -> str:
        label = flags.idxmax()
        return f"line {label[0] if isinstance(label, tuple) else label} has {cells[label]!r}"

    best = max(readings, key=pd.Series.count)
    if best.isna().any():
        raise ValueError(f"{place(best.isna())}, which is not {what} like the others")
    for other in readings:
        if other.notna().all() and (other != best).any():
            raise ValueError(f"{place(other != best)}, which can be read in two ways; {advice}")
    return best


def _dates(cells: pd.Series) -> pd.Series:
    days = cells.str.replace(r"[ T]\d\d?:\d\d.*", "", regex=True).str.replace(
        r"[-/., ]+", " ", regex=True
    )
    readings = [pd.to_datetime(days, format=form, errors="coerce") for form in DATE_FORMATS]
    whole = [dates for dates in readings if dates.notna().all()]
    in_order = [d for d in whole if d.is_monotonic_increasing or d.is_monotonic_decreasing]
    dates = _only_reading(cells, in_order or readings, "a date", "write dates as 2024-01-31")
    if dates.duplicated().any():
        raise ValueError(f"line {dates.duplicated().idxmax()} repeats a date")
    return dates


def _prices(cells: pd.Series, delimiter: str) -> pd.Series:
    def read_with(point: str, thousands: str) -> pd.Series:
        pattern = rf"(\d+|\d{{1,3}}([{thousands}]\d{{3}})+)([{point}]\d+)?([eE][-+]?\d+)?"
        digits = bare.where(bare.str.fullmatch(pattern)).str.replace(thousands, "")
        return digits.str.replace(point, ".").astype(float)

    bare = cells.str.replace(r"[$€£¥\s\u00a0\u202f]", "", regex=True)
    readings = [read_with(".", ","), read_with(",", ".")]
    if delimiter == "," and readings[0].notna().all():
        del readings[1]
    prices = _only_reading(cells, readings, "a price", "save it with commas between the columns")
    if (prices == 0).any():
        raise ValueError(f"line {prices.idxmin()[0]} has a price of 0; leave a missing one empty")
    return prices
