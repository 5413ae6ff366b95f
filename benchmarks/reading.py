"""Compare `read_prices` with `pandas.read_csv` on minute bars, in time and peak memory.

Usage: python benchmarks/reading.py [--rows 10000000] [--dialects iso epoch terminal]

Each reader runs in a process of its own. Peak memory comes from `resource`, which Windows lacks.
"""

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

from qdep.prices.reader import read_prices

DIALECTS = ("iso", "epoch", "terminal")
FIELDS = ["Open", "High", "Low", "Close", "Volume"]
CHUNK = 1_000_000


def write_bars(path: Path, rows: int, dialect: str) -> None:
    rng = np.random.default_rng(0)
    for start in range(0, rows, CHUNK):
        minutes = np.arange(start, min(start + CHUNK, rows))
        stamps = pd.DatetimeIndex(np.datetime64("2005-01-01", "s") + 60 * minutes)
        close = 100 * np.exp(np.cumsum(rng.normal(0, 3e-4, len(minutes))))
        values = [close - 0.01, close + 0.05, close - 0.05, close, rng.poisson(2000, len(close))]
        bars = pd.DataFrame(dict(zip(FIELDS, values, strict=True))).round(4)
        if dialect == "terminal":
            text = stamps.astype(str)
            bars.insert(0, "Time", text.str[11:16])
            bars.insert(0, "Date", text.str[:10].str.replace("-", "."))
        else:
            bars.insert(0, "Date", stamps if dialect == "iso" else stamps.as_unit("ms").asi8)
        bars.to_csv(path, mode="a", header=start == 0, index=False)


def with_pandas(path: Path, dialect: str, fields: list[str]) -> pd.Series:
    if dialect == "iso":
        options = {"index_col": "Date", "parse_dates": True, "date_format": "ISO8601"}
        return pd.read_csv(path, usecols=["Date", *fields], **options)["Close"]
    if dialect == "epoch":
        bars = pd.read_csv(path, usecols=["Date", *fields])
        return bars["Close"].set_axis(pd.to_datetime(bars["Date"], unit="ms"))
    bars = pd.read_csv(path, usecols=["Date", "Time", *fields])
    stamps = pd.to_datetime(bars["Date"] + " " + bars["Time"], format="%Y.%m.%d %H:%M")
    return bars["Close"].set_axis(stamps)


READERS: dict[str, Callable[[Path, str], pd.Series]] = {
    "read_prices": lambda path, dialect: read_prices(path).iloc[:, 0],
    "read_csv, every column": lambda path, dialect: with_pandas(path, dialect, FIELDS),
    "read_csv, close only": lambda path, dialect: with_pandas(path, dialect, ["Close"]),
}


def measure(reader: str, path: Path, dialect: str) -> tuple[float, float, tuple[object, ...]]:
    """Return seconds, peak megabytes, and a digest of what was read."""
    start = time.perf_counter()
    close = READERS[reader](path, dialect)
    seconds = time.perf_counter() - start
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6
    return seconds, peak, (len(close), close.index[-1], close.sum())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--dialects", nargs="+", choices=DIALECTS, default=DIALECTS)
    arguments = parser.parse_args()

    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as pool:
        for dialect in arguments.dialects:
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, "bars.csv")
                pool.submit(write_bars, path, arguments.rows, dialect).result()
                print(f"{dialect}: {arguments.rows:,} rows, {path.stat().st_size / 1e6:.0f} MB")
                results = {
                    reader: pool.submit(measure, reader, path, dialect).result()
                    for reader in READERS
                }
            own_seconds, own_peak, own_digest = results["read_prices"]
            for reader, (seconds, peak, digest) in results.items():
                if digest != own_digest:
                    sys.exit(f"{reader} read {digest}, but read_prices read {own_digest}")
                print(
                    f"  {reader:24}{seconds:7.2f} s{peak:7.0f} MB   read_prices takes "
                    f"{own_seconds / seconds:.2f} x the time, {own_peak / peak:.2f} x the memory"
                )


if __name__ == "__main__":
    main()
