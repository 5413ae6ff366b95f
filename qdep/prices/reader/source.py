"""Open a file of any container, and hand on each table in it as UTF-8 delimited text."""

import csv
import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NamedTuple

import pandas as pd

from qdep.prices.reader.dates import check_format
from qdep.prices.reader.numbers import vote_on_decimal
from qdep.prices.reader.vocabulary import UNSAVED, fold, tidy
from qdep.wording import option

MAX_BYTES = 2**31
MAX_CELLS = 500_000_000
SAMPLE_ROWS = 300
_GZIP_BEST_RATIO = 1100
# zipfile reports a password as a RuntimeError, and openpyxl bad XML as a SyntaxError.
_DAMAGE = (EOFError, KeyError, OSError, RuntimeError, SyntaxError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True)
class Options:
    date_format: str | None
    decimal: str | None
    sheet: str | int | None
    encoding: str | None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise ValueError(f'{option("decimal")} must be "." or ",", got {self.decimal!r}')
        check_format(self.date_format)


class Sheet(NamedTuple):
    text: bytes
    name: str | None = None  # of a worksheet or a member of a zip
    decimal: str | None = None  # the mark that a worksheet's numbers were written with
    excel_origin: str = "1899-12-30"
    typed_rows: pd.DataFrame | None = None  # of Parquet, by line; `text` is then only its top


def open_sheets(path: Path, options: Options) -> Iterator[Sheet]:
    """Yield the sheet that was asked for, or else each one. The content tells the container."""
    _check_bytes(size := path.stat().st_size)
    with path.open("rb") as file:
        magic = file.peek(4)[:4]
        try:
            if magic == b"PK\x03\x04":
                yield from _zip_sheets(file, options)
            elif magic == b"PAR1":
                yield _parquet_sheet(file)
            else:
                stream = _gunzip(file) if magic.startswith(b"\x1f\x8b") else file
                yield Sheet(_read_text(stream, size, options.encoding))
        except _DAMAGE as error:
            raise ValueError(f"cannot be unpacked: {tidy(str(error))}") from error
        except (UnicodeError, LookupError) as error:
            raise ValueError(f"{error}; pass another {option('encoding')}") from None


def check_cells(rows: int, width: int) -> None:
    if rows * width > MAX_CELLS:
        raise ValueError(f"{rows:,} rows by {width:,} are past the limit of {MAX_CELLS:,} cells")


def _check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(f"is, or unpacks to, more than the limit of {MAX_BYTES:,} bytes")


def _read_text(file: IO[bytes] | gzip.GzipFile, stated_size: int, encoding: str | None) -> bytes:
    from bs4 import UnicodeDammit

    blocks, size = [], 0
    while block := file.read(max(stated_size - size, 2**22)):  # a lone block joins without a copy
        blocks.append(block)
        _check_bytes(size := size + len(block))
    data, usual = b"".join(blocks), ("utf-8", "cp1252", "latin-1")
    if encoding is None:
        text = UnicodeDammit(data, user_encodings=usual).unicode_markup
    else:
        text = data.decode(encoding).removeprefix("\N{BYTE ORDER MARK}")
    if text is None or "\0" in text:
        raise ValueError(f"is binary, or needs {option('encoding')}; save it as UTF-8 CSV or xlsx")
    return io.IncrementalNewlineDecoder(None, translate=True).decode(text, final=True).encode()


def _gunzip(file: IO[bytes]) -> gzip.GzipFile:
    # The last four bytes hold the unpacked size modulo 4 GiB, unless the file is cut short.
    most = file.seek(-4, io.SEEK_END) * _GZIP_BEST_RATIO
    if MAX_BYTES < int.from_bytes(file.read(), "little") <= most:
        raise ValueError(f"unpacks to more than the limit of {MAX_BYTES:,} bytes, or is cut short")
    file.seek(0)
    return gzip.GzipFile(fileobj=file)


def _chosen(names: list[str], sheet: str | int | None) -> list[str]:
    by_name = [name for name in names if sheet is None or fold(name) == fold(str(sheet))]
    by_position = [name for position, name in enumerate(names) if str(position) == str(sheet)]
    if sheet is not None and not by_name and not by_position:
        raise ValueError(f"{option('sheet', sheet)} is not one of {names[:20]}")
    return by_name or by_position


def _zip_sheets(file: IO[bytes], options: Options) -> Iterator[Sheet]:
    archive = zipfile.ZipFile(file)
    _check_bytes(sum(member.file_size for member in archive.infolist()))
    if "xl/workbook.xml" in archive.namelist():
        yield from _workbook_sheets(file, options)
        return
    names = [
        name
        for name in archive.namelist()
        if Path(name).suffix.lower() in ("", ".csv", ".tsv", ".txt")
        and not (name.endswith("/") or Path(name).name.startswith("."))  # macOS adds dot files
    ]
    for name in _chosen(names, options.sheet):
        yield Sheet(_read_text(archive.open(name), 0, options.encoding), name)


def _workbook_sheets(file: IO[bytes], options: Options) -> Iterator[Sheet]:
    from openpyxl import load_workbook

    workbook = load_workbook(file, read_only=True, data_only=True)
    for name in _chosen([worksheet.title for worksheet in workbook.worksheets], options.sheet):
        workbook[name].reset_dimensions()  # exporters often state a wrong size
        cells = list(workbook[name].rows)
        rows = [[cell.value for cell in row] for row in cells]
        # A formula that was never calculated looks like a formatted blank, until it is read again.
        blanks = [c for row in cells for c in row if c.value is None and c.data_type == "n"]
        if stored := [(cell.row - 1, cell.column - 1) for cell in blanks if hasattr(cell, "row")]:
            sheet = load_workbook(file, read_only=True)[name]
            formulas = list(sheet.iter_rows(1, len(rows), 1, max(map(len, rows)), values_only=True))
            for row, column in stored:
                rows[row][column] = formulas[row][column] and UNSAVED
        # Numbers are written the way the sheet's text cells are, so that one mark reads both.
        words = (tidy(cell) for row in rows for cell in row if isinstance(cell, str))
        mark = options.decimal or vote_on_decimal(words)
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(
            [str(c).replace(".", mark or ".") if isinstance(c, float) else c for c in row]
            for row in rows
        )
        yield Sheet(text.getvalue().encode(), name, mark, str(workbook.epoch))


def _parquet_sheet(file: IO[bytes]) -> Sheet:
    try:
        from pyarrow import parquet
    except ImportError:
        raise ValueError("Parquet needs pyarrow: install qdep's 'parquet' extra") from None

    table = parquet.ParquetFile(file)
    check_cells(table.metadata.num_rows, table.metadata.num_columns)
    frame = table.read().to_pandas(date_as_object=False)
    top = frame.head(SAMPLE_ROWS)
    text = top.to_csv(lineterminator="\n").encode()
    first_line = text.count(b"\n") - len(top) + 1
    rows = frame.reset_index(allow_duplicates=True)
    rows.index, rows.columns = rows.index + first_line, range(rows.shape[1])
    return Sheet(text, typed_rows=rows)
