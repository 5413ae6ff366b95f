"""Open a file of any container, and hand on each table in it as UTF-8 delimited text."""

import csv
import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple

import pandas as pd

from qdep.libraries import importing
from qdep.prices.reader.numbers import vote_on_decimal
from qdep.prices.reader.vocabulary import UNSAVED, fold, tidy
from qdep.wording import option

MAX_BYTES = 2**31
MAX_CELLS = 500_000_000
SAMPLE_ROWS = 300
_GZIP_BEST_RATIO = 1100
_ENCODINGS = ("utf-8", "cp1252", "latin-1")  # prices have too few letters for a statistical guess
_NO_VALUE = re.compile(rb"f>\s*(<(\w+:)?v ?(/>|></)|</(\w+:)?c>)")  # after a formula, in xlsx
# zipfile reports a password as a RuntimeError, and openpyxl bad XML as a SyntaxError.
_DAMAGE = (EOFError, KeyError, OSError, RuntimeError, SyntaxError, zipfile.BadZipFile, zlib.error)


class Options(NamedTuple):
    date_format: str | None
    decimal: str | None
    sheet: str | int | None
    encoding: str | None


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
                yield Sheet(_as_utf8(_blocks(stream, size), options.encoding))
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


def _blocks(file: IO[bytes] | gzip.GzipFile, stated_size: int) -> Iterator[bytes]:
    size = 0
    while block := file.read(max(stated_size - size, 2**22)):  # a lone block joins without a copy
        _check_bytes(size := size + len(block))
        yield block


def _as_utf8(blocks: Iterator[bytes], encoding: str | None) -> bytes:
    from bs4 import UnicodeDammit

    if encoding is None:
        text = UnicodeDammit(b"".join(blocks) or b"\n", user_encodings=_ENCODINGS).unicode_markup
    else:
        text = b"".join(blocks).decode(encoding).removeprefix("\N{BYTE ORDER MARK}")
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
        parts = (archive.read(name) for name in archive.namelist() if "/worksheets/" in name)
        yield from _workbook_sheets(file, options, unsaved=any(map(_NO_VALUE.search, parts)))
        return
    # Folders are listed too, and macOS adds files whose names start with a dot.
    files = [n for n in archive.namelist() if not (n.endswith("/") or Path(n).name.startswith("."))]
    names = [name for name in files if Path(name).suffix.lower() in ("", ".csv", ".tsv", ".txt")]
    for name in _chosen(names, options.sheet):
        yield Sheet(_as_utf8(_blocks(archive.open(name), 0), options.encoding), name)


def _workbook_sheets(file: IO[bytes], options: Options, *, unsaved: bool) -> Iterator[Sheet]:
    with importing():
        from openpyxl import load_workbook
    workbook = load_workbook(file, read_only=True, data_only=True)
    for name in _chosen([worksheet.title for worksheet in workbook.worksheets], options.sheet):
        workbook[name].reset_dimensions()  # exporters often state a wrong size
        rows = [list(row) for row in workbook[name].values]
        if unsaved:  # such a formula reads as a blank, unless formulas are read in place of values
            (formulas := load_workbook(file, read_only=True)[name]).reset_dimensions()
            for row, cells, typed in zip(rows, workbook[name].rows, formulas.values, strict=True):
                for place, cell in enumerate(cells):
                    if cell.value is None and cell.data_type == "n" and typed[place]:
                        row[place] = UNSAVED
        # Numbers are written the way the sheet's text cells are, so that one mark reads both.
        words = (tidy(cell) for row in rows for cell in row if isinstance(cell, str))
        mark = options.decimal or vote_on_decimal(words)
        point, text = mark or ".", io.StringIO()
        spelled = ([str(c).replace(".", point) if type(c) is float else c for c in r] for r in rows)
        csv.writer(text, lineterminator="\n").writerows(spelled)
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
