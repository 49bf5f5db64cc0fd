"""Start-up, each data set's second load, and each reader at a usual size and ten times it."""

import bz2
import subprocess
import sys
import tempfile
import time
import tracemalloc
import zipfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pretty_midi
from _course import timed

from coursework import data, hardware
from coursework.data import music, pairs, price_table, prices, svmlight, treebanks

RNG = np.random.default_rng(0)
LOADERS: list[Callable[[], object]] = [
    data.cifar10,
    data.mnist,
    data.imdb,
    data.sentence_pairs,
    data.turkish,
    data.labelled_rows,
    music.chorales,
    prices.from_file,
]


def write_pairs(path: Path, times: int) -> None:
    text = "".join(f"{source}\t{target}\n" for source, target in data.sentence_pairs().pairs)
    path.write_text(text * times, "utf-8")


def write_turkish(path: Path, times: int) -> None:
    path.write_text(" ".join(data.turkish().train)[:800_000] * times, "utf-8")


def write_rows(path: Path, times: int) -> None:
    path.write_text(data.shipped("diabetes").read_text() * 40 * times)


def write_prices(path: Path, times: int) -> None:
    days = pd.date_range("1950-01-01", periods=2_500 * times)
    pd.DataFrame(RNG.uniform(1, 500, (len(days), 8)).round(3), days).to_csv(path)


def write_midi(path: Path, times: int) -> None:
    midi, pitches = pretty_midi.PrettyMIDI(), RNG.integers(40, 80, 5_000 * times)
    midi.instruments.append(piano := pretty_midi.Instrument(0))
    piano.notes += [pretty_midi.Note(80, p, k / 16, k / 16 + 0.25) for k, p in enumerate(pitches)]
    midi.write(str(path))


READERS: dict[Callable[[Path], object], Callable[[Path, int], None]] = {
    pairs.read_pairs: write_pairs,
    treebanks.read_sentences: write_turkish,
    svmlight.read_rows: write_rows,
    price_table.read_closes: write_prices,
    music.read_voices: write_midi,
}


def peak_megabytes(read: Callable[[Path], object], path: Path) -> float:
    tracemalloc.start()
    read(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def refusals(folder: Path) -> None:
    with (
        zipfile.ZipFile(folder / "2GB.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("pairs.txt", "w", force_zip64=True) as member,
    ):
        member.writelines([b"a\tb\n" * 500_000] * 1000)
    (folder / "2GB.bz2").write_bytes(bz2.compress(b"1 1:1\n" * 200_000) * 1700)
    days = pretty_midi.PrettyMIDI(resolution=24)
    days.instruments.append(piano := pretty_midi.Instrument(0))
    piano.notes.append(pretty_midi.Note(80, 60, 0, 2 * 24 * 3600))
    days.write(str(folder / "two days.mid"))
    cases: dict[str, Callable[[Path], object]] = {
        "2GB.zip": pairs.read_pairs,
        "2GB.bz2": svmlight.read_rows,
        "two days.mid": music.read_voices,
    }
    for name, read in cases.items():
        started = time.perf_counter()
        try:
            read(folder / name)
        except (data.DataError, ValueError):
            print(f"{name}: refused in {time.perf_counter() - started:.2f} s")
        else:
            raise SystemExit(f"{name} was not refused.")


def main() -> None:
    print(hardware.describe())
    for command in (["-m", "coursework", "--help"], ["-c", "import coursework"]):
        turns = [timed(subprocess.check_output, [sys.executable, *command])[0] for _ in range(5)]
        print(f"{' '.join(command)}: {np.median(turns):.2f} s")
    for load in LOADERS:
        load()
        print(f"{load.__name__}: {timed(load)[0]:.2f} s")
    with tempfile.TemporaryDirectory() as folder:
        for read, write in READERS.items():
            for times in (1, 10):
                write(path := Path(folder, "sample"), times)
                print(
                    f"{read.__name__}, {path.stat().st_size / 1e6:.2f} MB: "
                    f"{timed(read, path)[0]:.2f} s, {peak_megabytes(read, path):.0f} MB"
                )
        refusals(Path(folder))


if __name__ == "__main__":
    main()
