"""Open a file of any container, and hand on each table in it as UTF-8 delimited text."""

import csv
import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import pandas as pd

from qdep.prices.reader.numbers import vote_on_decimal
from qdep.prices.reader.vocabulary import fold, tidy

MAX_BYTES = 2**31
MAX_CELLS = 500_000_000
SAMPLE_ROWS = 300
_GZIP_BEST_RATIO = 1100
# In this order: a price file has too few letters for a statistical guess.
_ENCODINGS = ("utf-8", "cp1252", "latin-1")
# zipfile reports a password as a RuntimeError, and openpyxl bad XML as a SyntaxError.
_DAMAGE = (EOFError, KeyError, OSError, RuntimeError, SyntaxError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True)
class Sheet:
    """The text of a file, a worksheet or a member of a zip."""

    text: bytes
    name: str | None = None
    typed_rows: pd.DataFrame | None = None  # of Parquet, by line; `text` is then only its top


def open_sheets(
    path: Path, sheet: str | int | None, decimal: str | None, encoding: str | None
) -> Iterator[Sheet]:
    """Yield the sheet that was asked for, or else each one. The content tells the container."""
    _check_bytes(size := path.stat().st_size)
    with path.open("rb") as file:
        magic = file.peek(4)[:4]
        try:
            if magic.startswith(b"\x1f\x8b"):
                yield _gzip_sheet(file, encoding)
            elif magic == b"PK\x03\x04":
                yield from _zip_sheets(file, sheet, decimal, encoding)
            elif magic == b"PAR1":
                yield _parquet_sheet(file)
            else:
                yield Sheet(_read_text(file, encoding, size))
        except _DAMAGE as error:
            raise ValueError(f"cannot be unpacked: {tidy(str(error))}") from error


def check_cells(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise ValueError(
            f"{rows:,} rows of {columns:,} columns are past the limit of {MAX_CELLS:,} cells"
        )


def _check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(f"is, or unpacks to, more than the limit of {MAX_BYTES:,} bytes")


def _read_bytes(file: IO[bytes] | gzip.GzipFile, stated_size: int) -> bytes:
    """One block if the size is as stated, which joining then does not copy."""
    blocks, size = [], 0
    while block := file.read(max(stated_size - size, 2**22)):
        blocks.append(block)
        _check_bytes(size := size + len(block))
    return b"".join(blocks)


def _read_text(
    file: IO[bytes] | gzip.GzipFile, encoding: str | None, stated_size: int = 0
) -> bytes:
    from bs4 import UnicodeDammit

    data = _read_bytes(file, stated_size)
    text = (
        data.decode(encoding)
        if encoding
        else UnicodeDammit(data, user_encodings=_ENCODINGS).unicode_markup
    )
    if text is None or "\0" in text:
        raise ValueError("is binary, or text in an unknown encoding; save it as UTF-8 CSV or xlsx")
    return io.IncrementalNewlineDecoder(None, translate=True).decode(text, final=True).encode()


def _gzip_sheet(file: IO[bytes], encoding: str | None) -> Sheet:
    # The last four bytes hold the unpacked size modulo 4 GiB, unless the file is cut short.
    most = file.seek(-4, io.SEEK_END) * _GZIP_BEST_RATIO
    if MAX_BYTES < int.from_bytes(file.read(), "little") <= most:
        raise ValueError(f"unpacks to more than the limit of {MAX_BYTES:,} bytes, or is cut short")
    file.seek(0)
    return Sheet(_read_text(gzip.GzipFile(fileobj=file), encoding))


def _chosen(names: list[str], sheet: str | int | None) -> list[str]:
    if sheet is None:
        return names
    by_name = [name for name in names if fold(name) == fold(str(sheet))]
    by_position = [name for position, name in enumerate(names) if str(position) == str(sheet)]
    if not by_name and not by_position:
        raise ValueError(f"sheet={sheet!r} is not one of {names[:20]}")
    return by_name or by_position


def _zip_sheets(
    file: IO[bytes], sheet: str | int | None, decimal: str | None, encoding: str | None
) -> Iterator[Sheet]:
    archive = zipfile.ZipFile(file)
    _check_bytes(sum(member.file_size for member in archive.infolist()))
    if "xl/workbook.xml" in archive.namelist():
        yield from _workbook_sheets(file, sheet, decimal)
        return
    names = [
        name
        for name in archive.namelist()
        if Path(name).suffix.lower() in ("", ".csv", ".tsv", ".txt")
        and not Path(name).name.startswith(".")  # macOS adds such files
    ]
    for name in _chosen(names, sheet):
        yield Sheet(_read_text(archive.open(name), encoding), name)


def _workbook_sheets(
    file: IO[bytes], sheet: str | int | None, decimal: str | None
) -> Iterator[Sheet]:
    import openpyxl

    workbook = openpyxl.load_workbook(file, read_only=True, data_only=True)
    for name in _chosen([worksheet.title for worksheet in workbook.worksheets], sheet):
        workbook[name].reset_dimensions()  # exporters often state a wrong size
        rows = list(workbook[name].values)
        # Numbers are written the way the sheet's text cells are, so that one mark reads both.
        words = (tidy(cell) for row in rows for cell in row if isinstance(cell, str))
        mark = decimal or vote_on_decimal(words) or "."
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(
            [str(cell).replace(".", mark) if isinstance(cell, float) else cell for cell in row]
            for row in rows
        )
        yield Sheet(text.getvalue().encode(), name)


def _parquet_sheet(file: IO[bytes]) -> Sheet:
    try:
        from pyarrow import parquet
    except ImportError:
        raise ValueError("Parquet needs pyarrow: install qdep's 'parquet' extra") from None

    table = parquet.ParquetFile(file)
    check_cells(table.metadata.num_rows, table.metadata.num_columns)
    frame = table.read().to_pandas()
    top = frame.head(SAMPLE_ROWS)
    text = top.to_csv(lineterminator="\n").encode()
    first_line = text.count(b"\n") - len(top) + 1
    rows = frame.reset_index(allow_duplicates=True)
    rows.index, rows.columns = rows.index + first_line, range(rows.shape[1])
    return Sheet(text, typed_rows=rows)
