"""The public functions: open several files, share out the options, and join the results."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

from qdep.prices.reader.dates import check_format
from qdep.prices.reader.extract import PriceFile
from qdep.prices.reader.layout import Layout, NoTableError, find_layout
from qdep.prices.reader.report import FileReport
from qdep.prices.reader.source import open_sheets
from qdep.prices.reader.vocabulary import fold
from qdep.wording import listing

_EXTENSIONS = re.compile(r"(?<=.)(\.(csv|tsv|txt|dat|xlsx|xlsm|parquet|pq|gz|zip))+$", re.I)


def read_prices(
    *paths: str | os.PathLike[str],
    columns: str | Sequence[str] | None = None,
    date_format: str | None = None,
    decimal: str | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read price files as they were downloaded or saved.

    A file may hold one asset's bars, a column an asset, or a row a date and ticker. Of bars,
    the adjusted close is taken, else the close. `inspect_prices` shows each choice.

    Parameters
    ----------
    *paths : str or path
        Local files: delimited text, gzip, zip, xlsx or Parquet.
    columns : str or list of str, optional
        The assets to read, across all files, in this order and in any letter case. A field
        such as ``"Open"`` among them is read in place of the close.
    date_format : str, optional
        A ``strptime`` format such as ``"%d/%m/%Y"``, or one of ``"excel"``, ``"epoch_s"``,
        ``"epoch_ms"``, ``"epoch_us"`` and ``"epoch_ns"``.
    decimal : {".", ","}, optional
        The decimal mark.
    sheet : str or int, optional
        The worksheet, or the member of a zip, by name or by position from 0.
    encoding : str, optional
        The code page of text files, such as ``"gbk"``.

    Returns
    -------
    DataFrame
        A float64 column an asset, on the ascending union of the files' dates.

    Raises
    ------
    ValueError
        If a file is ambiguous or damaged. The message names the file, the line, and the option
        that settles it.

    Examples
    --------
    >>> prices = read_prices("data/ecb_euro_rates.csv", "data/wti.csv", columns=["CAD", "WTI"])
    >>> prices.loc["1999-01-04"].to_dict()
    {'CAD': 1.8004, 'WTI': 12.42}
    """
    reports = inspect_prices(
        *paths,
        columns=columns,
        date_format=date_format,
        decimal=decimal,
        sheet=sheet,
        encoding=encoding,
    )
    return join_prices(reports, columns)


def inspect_prices(
    *paths: str | os.PathLike[str],
    columns: str | Sequence[str] | None = None,
    date_format: str | None = None,
    decimal: str | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
) -> list[FileReport]:
    """Read price files, and report what was chosen and skipped in each.

    Parameters
    ----------
    *paths, columns, date_format, decimal, sheet, encoding
        As for `read_prices`.

    Returns
    -------
    list of FileReport
        One a file.

    Examples
    --------
    >>> (report,) = inspect_prices("data/wti.csv")
    >>> report.layout, report.date_format
    ('wide', '%Y-%m-%d')
    """
    names = _as_names(columns)
    _check_options(paths, date_format, decimal)
    files = [
        _open(Path(path).expanduser(), date_format, decimal, sheet, encoding) for path in paths
    ]
    fields = [name for name in names if _is_field(name, files)]
    assets = [name for name in names if name not in fields]

    reports = []
    for file in files:
        with _naming(file.path):
            reports.append(file.read(assets, fields))

    found = {fold(origin.asset) for report in reports for origin in report.origins}
    for name in assets:
        if fold(name) not in found:
            offers = "; ".join(map(_offer, files))
            raise ValueError(f"columns: {name!r} is in no file; {offers}")
    return reports


def join_prices(
    reports: Sequence[FileReport], columns: str | Sequence[str] | None = None
) -> pd.DataFrame:
    """Join the prices of several files on the union of their dates.

    Parameters
    ----------
    reports : list of FileReport
        From `inspect_prices`.
    columns : str or list of str, optional
        As given to `inspect_prices`. Here it sets the order.

    Returns
    -------
    DataFrame
        As from `read_prices`.
    """
    reports = [report for report in reports if report.origins]
    if not reports:
        raise ValueError("reports must hold at least one column of prices, got none")
    _check_distinct_names(reports)
    prices = pd.concat(_on_one_clock(reports), axis=1, sort=True)
    prices.index.freq = None  # pandas infers one for some joins and not for others

    rank = {fold(name): position for position, name in enumerate(_as_names(columns))}
    ranks = [rank.get(fold(origin.asset), 0) for report in reports for origin in report.origins]
    return prices.iloc[:, sorted(range(len(ranks)), key=ranks.__getitem__)]


def _as_names(columns: str | Sequence[str] | None) -> list[str]:
    if columns is None:
        return []
    names = [columns] if isinstance(columns, str) or not np.iterable(columns) else list(columns)
    if not all(isinstance(name, str) for name in names):
        raise TypeError(f"columns must be a name or a list of names, got {columns!r}")
    if not names or len(set(map(fold, names))) < len(names):
        raise ValueError(f"columns must give one or more names, each once, got {columns!r}")
    return names


def _check_options(paths: Sequence[object], date_format: str | None, decimal: str | None) -> None:
    if not paths:
        raise TypeError("paths must name at least one file, got none")
    for path in paths:
        if not isinstance(path, str | os.PathLike):
            raise TypeError(f"each of paths must be a str or a path, got {type(path).__name__}")
        if re.match(r"\w{2,}://", str(path)):
            raise ValueError(f"{path}: only local files are read; download it first")
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal must be "." or ",", got {decimal!r}')
    if date_format is not None:
        check_format(date_format)


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _open(
    path: Path,
    date_format: str | None,
    decimal: str | None,
    sheet: str | int | None,
    encoding: str | None,
) -> PriceFile:
    """Find the one sheet that holds a table."""
    stem = _EXTENSIONS.sub("", path.name)
    layouts: list[Layout] = []
    failure = NoTableError("holds no CSV, TSV or text file")
    with _naming(path):
        for candidate in open_sheets(path, sheet, decimal, encoding):
            try:
                layouts.append(find_layout(candidate, stem, date_format, decimal))
            except NoTableError as error:
                failure = error
            if len(layouts) > 1:
                first, second = (layout.sheet.name for layout in layouts)
                raise ValueError(f"both {first!r} and {second!r} hold prices; pick with sheet=")
        if not layouts:
            raise failure
    return PriceFile(path, stem, layouts[0], date_format)


def _is_field(name: str, files: list[PriceFile]) -> bool:
    """An asset wins over a field, as the ticker LOW does, unless only the field is spelled so."""
    labels = [label for file in files if (label := file.field_named(name))]
    if not labels:
        return False
    assets = []
    for file in files:
        with _naming(file.path):
            assets += [asset for asset in file.assets if fold(asset) == fold(name)]
    return not assets or (name in labels and name not in assets)


def _offer(file: PriceFile) -> str:
    fields = f" (fields {listing(file.fields, 20)})" if file.fields else ""
    return f"{file.path} has {listing(file.assets, 50)}{fields}"


def _check_distinct_names(reports: Sequence[FileReport]) -> None:
    sources: dict[str, FileReport] = {}
    for report in reports:
        for name in report.prices.columns:
            if earlier := sources.get(fold(name)):
                where = report.path if earlier is report else f"{earlier.path} and {report.path}"
                raise ValueError(
                    f"{where}: two columns are named {name!r}; rename one, or leave both out "
                    "with columns="
                )
            sources[fold(name)] = report


def _on_one_clock(reports: Sequence[FileReport]) -> list[pd.DataFrame]:
    """Return the tables, all with a time zone or all without."""
    zoned = next((report for report in reports if report.prices.index.tz), None)
    tables = []
    for report in reports:
        prices = report.prices
        if zoned and not prices.index.tz:
            if not report.date_format.startswith("epoch"):  # which counts in UTC
                raise ValueError(
                    f"{zoned.path} has times with a UTC offset and {report.path} has none; "
                    "read them apart and use tz_localize"
                )
            prices = prices.tz_localize("UTC")
        tables.append(prices)
    return tables
