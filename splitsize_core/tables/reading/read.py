"""Open a file or a frame, whatever its format, as a table."""

import gzip
import hashlib
import io
import os
import re
import zipfile
from pathlib import Path, PureWindowsPath

import numpy as np
import pandas as pd
import pyarrow as pa

from splitsize_core.errors import NotATableError, SplitsizeError
from splitsize_core.settings import Settings
from splitsize_core.tables.cells import as_text, is_typed, matches, sample_positions, trimmed
from splitsize_core.tables.reading.delimited import read_delimited
from splitsize_core.tables.reading.header import unique_names
from splitsize_core.tables.reading.raw_table import RawTable, check_bytes, check_shape
from splitsize_core.tables.reading.stray_rows import blank_rows, find_set_aside, rows_as_text
from splitsize_core.tables.reading.typed_tables import fingerprint, read_frame, read_parquet
from splitsize_core.tables.reading.workbook import read_workbook
from splitsize_core.tables.table import Table
from splitsize_core.tables.values.dates import YEAR_LAST, order_shown
from splitsize_core.tables.values.numbers import bare_numbers, decimal_shown
from splitsize_core.tables.values.unit_suffixes import without_units

GZIP, ZIP, OLD_EXCEL, PARQUET = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1\x15"
# How PNG, JPEG, GIF, TIFF, BMP, WebP, and HEIC or AVIF files begin.
IMAGE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|BM.{4}\0{4}|RIFF.{4}WEBP|.{4}ftyp(hei[cx]|mif1|avif)", re.DOTALL
)
CHUNK_BYTES = 8_000_000
SAMPLE_CELLS = 20_000
LOCK_FILE_BYTES = range(160, 172)


def read_table(
    source: str | os.PathLike[str] | bytes | pd.DataFrame, settings: Settings, *, name: str | None = None
) -> Table:
    """Read a path, a file's bytes or a frame. The format is told from the content, never from the name."""
    if name is None:
        name = os.fspath(source) if isinstance(source, str | os.PathLike) else "data"
    name = PureWindowsPath(name).name
    if isinstance(source, pd.DataFrame):
        grid = read_frame(source)
        sha256 = fingerprint(grid)
    else:
        content = source if isinstance(source, bytes) else _file_bytes(source)
        check_bytes(len(content))
        _check_is_no_lock_file(name, content)
        sha256 = hashlib.sha256(content).hexdigest()
        grid = _read_content(content, settings)
        del content
    cells, headers = _without_empty_edges(grid)
    check_shape(*cells.shape)
    names, renamed = unique_names(headers or ("",) * cells.shape[1])
    spelling, guessed = _spelling(cells, grid.reading.get("separator"), settings)
    aliases = {name: grid.aliases[place] for name, place in zip(names, cells.columns, strict=True) if grid.aliases}
    return Table(
        name=name,
        sha256=sha256,
        cells=cells.set_axis(names, axis=1),
        headers=headers,
        reading=grid.reading | spelling,
        sheets=grid.sheets,
        notices=(*grid.notices, *renamed),
        set_aside=find_set_aside(cells, headers, spelling["decimal"]),
        guessed=guessed,
        aliases=aliases,
    )


def _file_bytes(source: object) -> bytes:
    if not isinstance(source, str | os.PathLike):
        raise SplitsizeError(f"The data must be a file's path or a DataFrame, not {type(source).__name__}.")
    # Path.expanduser would fail on "~$book.csv", for want of a user called "$book.csv".
    path = Path(os.path.expanduser(source))  # noqa: PTH111
    if "\0" in str(path):
        raise SplitsizeError("The path holds a NUL character, which no file's name does. Check the path.")
    try:
        check_bytes(path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise SplitsizeError(f'"{path}" cannot be opened: {error.strerror}. Check the path.') from None


def _check_is_no_lock_file(name: str, content: bytes) -> None:
    if name.startswith("~$") and len(content) in LOCK_FILE_BYTES and b"\0" in content:
        raise NotATableError(f'"{name}" is the lock file that Excel keeps beside an open file. Choose "{name[2:]}".')


def _read_content(content: bytes, settings: Settings) -> RawTable:
    try:
        if content.startswith(GZIP):
            content = _gunzipped(content)
        if content.startswith(ZIP):
            content = _unzipped(content)
    except (SplitsizeError, MemoryError):
        raise
    except NotImplementedError:
        raise NotATableError("The archive is packed in a way that cannot be read here. Unpack it first.") from None
    except Exception:
        # Each way of packing (deflate, bzip2, LZMA, Zstandard) has an error class of its own.
        raise NotATableError("The file is damaged, cut short or locked. Download or save it again.") from None
    if IMAGE.match(content):
        raise NotATableError(
            "The file is an image, not a table. Choose a CSV, Excel or Parquet file. "
            "If the image shows a table, export that table from the program that holds it."
        )
    if content.startswith((ZIP, OLD_EXCEL)):
        return read_workbook(content, settings)
    return read_parquet(content) if content.startswith(PARQUET) else read_delimited(content, settings)


def _gunzipped(content: bytes) -> bytes:
    """Unpack a gzip file. Its size is first measured without keeping the data, as the stated size can be wrong."""
    with gzip.open(io.BytesIO(content)) as file:
        size = 0
        while chunk := file.read(CHUNK_BYTES):
            if size == 0 and len(chunk) < CHUNK_BYTES:
                check_bytes(len(chunk), unpacked=True)
                return chunk
            check_bytes(size := size + len(chunk), unpacked=True)
    return gzip.decompress(content)


def _unzipped(content: bytes) -> bytes:
    """The one file in an archive. A workbook is an archive too, and is returned as it is."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()), unpacked=True)
        names = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name]
        if {"[Content_Types].xml", "content.xml"} & set(names):
            return content
        if len(names) != 1:
            raise NotATableError(f"The archive holds {len(names)} files. Unpack it and choose one of them.")
        inner = archive.read(names[0])
    return _unzipped(inner) if names[0].lower().endswith((".xlsx", ".ods")) else inner


def _without_empty_edges(grid: RawTable) -> tuple[pd.DataFrame, tuple[str, ...] | None]:
    """Drop what is no part of the table: empty rows below it, and columns with neither name nor cells."""
    cells, headers = grid.cells, grid.headers
    filled = np.delete(np.arange(len(cells)), blank_rows(cells))
    if not len(filled):
        raise SplitsizeError("The table has no rows of data. Check that the export finished, or choose another file.")
    cells = cells.iloc[: filled[-1] + 1]
    first = rows_as_text(cells, filled[:1])[0]
    kept = [
        place
        for place in range(cells.shape[1])
        if (headers and headers[place].strip()) or first[place] or len(blank_rows(cells, [place])) < len(cells)
    ]
    if len(kept) == cells.shape[1]:
        return cells, headers
    return cells.iloc[:, kept], tuple(headers[place] for place in kept) if headers else None


def _spelling(cells: pd.DataFrame, separator: str | None, settings: Settings) -> tuple[dict[str, str], tuple[str, ...]]:
    """The file's decimal mark and order of day and month, for columns that do not show their own."""
    rows = sample_positions(len(cells), max(SAMPLE_CELLS // cells.shape[1], 20))
    columns = [as_text(column).take(rows) for _, column in cells.items() if not is_typed(column)]
    text = trimmed(pa.chunked_array(columns, pa.large_string()).unique())
    found, guessed = {}, []
    marked = bare_numbers(text.filter(matches(text, r"[.,]\d")))[0]
    decimal = settings.decimal or decimal_shown(without_units(marked, marked)[0])
    if decimal is None:
        guessed.append("decimal")
        # Files are separated by semicolons mostly in countries that write a decimal comma.
        decimal = "," if separator == ";" and matches(text, r"\d,\d{3}\b").any() else "."
    found["decimal"] = decimal
    dates = text.filter(matches(text, rf"^({YEAR_LAST})\b"))
    if len(dates) or settings.date_order:
        order = settings.date_order or order_shown(dates)
        if order is None:
            guessed.append("date_order")
            european = found["decimal"] == "," or separator == ";" or matches(dates, r"^\d+\.").all()
            order = "day-first" if european else "month-first"
        found["date_order"] = order
    return found, tuple(guessed)
