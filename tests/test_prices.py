import os

import numpy as np
import pandas as pd
import pytest
import yfinance
from hypothesis import given, settings
from hypothesis import strategies as st
from yfinance.exceptions import YFRateLimitError

from coursework.data import DataError, prices
from coursework.data.price_table import read_closes

CLEAN = "Date,A,B\n2024-01-02,1234.5,7\n2024-01-15,10.25,\n"
EXPECTED = [[1234.5, 7], [10.25, np.nan]]


def read(tmp_path, text):
    (tmp_path / "p.csv").write_bytes(text.encode())
    return read_closes(tmp_path / "p.csv")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
        "My stocks, 2024\n\n" + CLEAN.replace("Date", "DATE") + ",,\n",
        "Datum;A;B\n02.01.2024;1.234,5;7\n15.01.2024;10,25;\n",
        'Date,A,B\n1/15/24,$10.25,N/A\n1/2/24,"$1,234.50",7\n',
        "Date\tA\tB\n2 Jan 2024\t1234.5\t7\n15 Jan 2024\t10.25\t-\n",
        "A,Date,Notes,B\n1234.5,2024-01-02,split 2 for 1,7\n10.25,2024-01-15,,\n",
        ",Date,A,B\n0,2024-01-02,1234.5,7\n1,2024-01-15,10.25,\n",
        "Price,Close,Close,Volume,Volume\nTicker,A,B,A,B\nDate,,,,\n"
        "2024-01-02 00:00:00+08:00,1234.5,7,0,5\n2024-01-15 00:00:00+08:00,10.25,,3,0\n",
    ],
)
def test_ordinary_variants_read_alike(tmp_path, text):
    closes = read(tmp_path, text)
    assert list(closes) == ["A", "B"]
    assert list(closes.index) == [pd.Timestamp("2024-01-02"), pd.Timestamp("2024-01-15")]
    np.testing.assert_array_equal(closes, EXPECTED)


def test_row_numbers_are_not_a_stock(tmp_path, capsys):
    closes = read(
        tmp_path, "No.,Year,Date,A\n3,24,2024-01-02,5.5\n2,24,2024-01-03,6.5\n1,24,2024-01-04,7.5\n"
    )
    assert closes.to_dict("list") == {"A": [5.5, 6.5, 7.5]}
    assert "No." in capsys.readouterr().out


def test_one_stocks_open_high_and_low_are_not_other_stocks(tmp_path):
    closes = read(tmp_path, "Date,Open,Close,Adj Close,Volume\n2024-01-02,1,2,3,4\n")
    assert closes.to_dict("list") == {"p": [3]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Date,A\n01/02/2024,1\n", "line 2 has '01/02/2024', which can be read in two ways"),
        ("Date;A\n2024-01-02;1.234\n", "line 2 has '1.234', which can be read in two ways"),
        (CLEAN + "2024-01-16,ten,1\n", "line 4 has 'ten'"),
        ("Date,A,B\n2024-01-02,1,2 zł\n", "line 2 has '2 zł'"),
        (CLEAN + "2024-02-31,1,1\n", "line 4 has '2024-02-31'"),
        (CLEAN + "2024-01-02,1,1\n", "line 4 repeats a date"),
        (CLEAN + "2024-01-16,1,5,2,5\n", "line 4 does not have one cell"),
        (CLEAN + "2024-01-16,0,1\n", "line 4 has a price of 0"),
        ("2024-01-02,1\n", "line 1 needs a row of names"),
        ("", "no line holds a date"),
    ],
)
def test_doubt_and_damage_name_the_line(tmp_path, text, message):
    with pytest.raises(DataError, match=f"p.csv: {message}"):
        read(tmp_path, text)


@settings(derandomize=True, max_examples=15, deadline=None, database=None)
@given(st.lists(st.floats(0.01, 1e6), min_size=1, max_size=5), st.sampled_from([",.", ";,"]))
def test_what_pandas_writes_is_read_back(tmp_path_factory, values, marks):
    frame = pd.DataFrame(
        {"A": [*values, 0.5]}, pd.date_range("2024-01-01", periods=len(values) + 1)
    )
    text = frame.to_csv(sep=marks[0], decimal=marks[1])
    np.testing.assert_allclose(read(tmp_path_factory.mktemp("p"), text), frame)


@pytest.fixture
def yahoo(monkeypatch):
    """yfinance's own `download`, with only its request for one ticker replaced."""
    answers, asked = {}, []

    def history(ticker, **options):
        asked.append((ticker.ticker, options["auto_adjust"], options["period"]))
        if ticker.ticker not in answers:
            raise YFRateLimitError
        days = pd.date_range("2024-01-02", periods=2, tz="Asia/Taipei")
        return pd.DataFrame({"Open": 1.0, "Close": answers[ticker.ticker]}, days)

    monkeypatch.setattr(yfinance.Ticker, "history", history)
    return answers, asked


def test_a_failed_ticker_is_named_and_the_others_are_kept(yahoo, capsys):
    answers, asked = yahoo
    answers["A.TW"] = [5.0, 6.0]
    assert list(prices.from_yahoo(["a.tw", "GONE.TW"]).closes) == ["A.TW"]
    assert "no prices for GONE.TW." in capsys.readouterr().out
    assert prices.from_yahoo(["A.TW"]).closes.to_dict("list") == {"A.TW": [5, 6]}
    assert sorted(asked) == [("A.TW", True, "2y"), ("GONE.TW", True, "2y")]
    with pytest.raises(DataError, match="no prices for GONE"):
        prices.from_yahoo(["GONE"])


def test_a_failure_never_replaces_stored_prices(yahoo, data_folder, capsys):
    answers, _ = yahoo
    answers["A"] = [5.0, 6.0]
    prices.from_yahoo("A")
    os.utime(data_folder / "yahoo" / "A.csv", (0, 0))
    del answers["A"]
    assert list(prices.from_yahoo("A").closes["A"]) == [5, 6]
    assert "no prices for A, so their stored ones" in capsys.readouterr().out
    answers["A"] = [7.0, 8.0]
    assert list(prices.from_yahoo("A").closes["A"]) == [7, 8]
