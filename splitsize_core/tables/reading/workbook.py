"""Excel and OpenDocument workbooks."""

import datetime
import io
import os
import re
import sys
import threading
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from itertools import islice

import pandas as pd
from python_calamine import CalamineSheet, CalamineWorkbook, MergedCellsNotSupported, SheetTypeEnum, SheetVisibleEnum

from splitsize_core.errors import NotATableError, Notice, Remedy, SplitsizeError, not_one_of
from splitsize_core.settings import Settings
from splitsize_core.tables.cells import TEXT
from splitsize_core.tables.reading.header import HEAD_ROWS, find_header_rows
from splitsize_core.tables.reading.raw_table import RawTable, check_shape
from splitsize_core.tables.reading.row_profile import Row, filled_cells
from splitsize_core.tables.reading.stray_rows import TOTAL
from splitsize_core.tables.table import folded
from splitsize_core.wording import listed

# A shorter sheet in front of a longer one is usually a cover or a list of the columns.
LEAST_DATA_SHEET_ROWS = 30
MOST_CELLS = 30_000_000
EXTENT = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')
FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]*(?<!/)><[vif]')
# A whole number below this may be an ID, so it is written with all its digits.
LONGEST_KEY = 1e24
_REDIRECTING = threading.Lock()


def read_workbook(content: bytes, settings: Settings) -> RawTable:
    with _as_one_error():
        _check_extent(content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        found = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in sorted(found, key=lambda s: s.visible != SheetVisibleEnum.Visible)]
        sheet = _chosen_sheet(book, names, settings.sheet)
        check_shape(sheet.height - 1, sheet.width)
        values, merged = sheet.to_python(), sheet.merged_cell_ranges or []
    above, left = sheet.start or (0, 0)
    first = above if settings.skip_rows is None else settings.skip_rows
    rows = [[_typed(cell) for cell in row] for row in values]
    del values
    _check_has_rows(rows, sheet.name, names)
    rows = [[""] * sheet.width] * max(above - first, 0) + rows[max(first - above, 0) :]
    layout = find_header_rows(rows[:HEAD_ROWS], sheet.width, settings, first)
    top = layout.skip_rows + layout.header_rows
    body = rows[top - first :]
    for (row, column), (last_row, last_column) in merged:
        if row >= top and left <= column < left + sheet.width:
            _fill_merged(body[row - top : last_row - top + 1], column - left, last_column - left)
    notices = layout.notices
    if len(names) > 1 and settings.sheet is None:
        others = [name for name in names if name != sheet.name]
        remedies = tuple(Remedy(f'Read "{name}"', {"sheet": name}) for name in others[:3])
        message = f'Read the sheet "{sheet.name}". The workbook also has {listed(others)}.'
        notices += (Notice("sheet_chosen", message, remedies=remedies),)
    places = {"skip_rows": layout.skip_rows, "header_rows": layout.header_rows}
    cells = pd.DataFrame(body, columns=range(sheet.width), dtype=TEXT)
    reading = {"format": "excel", "sheet": sheet.name} | places
    return RawTable(cells, layout.headers, reading, notices, tuple(names), layout.aliases)


@contextmanager
def _as_one_error() -> Iterator[None]:
    """Turn every failure to open a workbook into a `SplitsizeError`."""
    advice = "Save it again as .xlsx without a password, or as CSV."
    try:
        with _without_standard_error():
            yield
    except (SplitsizeError, MemoryError):
        raise
    except Exception as error:
        raise NotATableError(f"The workbook cannot be opened ({error}). {advice}") from None
    except BaseException as error:
        # A panic in calamine's Rust code is no Exception, and its class cannot be imported.
        if type(error).__name__ != "PanicException":
            raise
        raise NotATableError(f"The workbook cannot be opened: a cell or a part of it is damaged. {advice}") from None


@contextmanager
def _without_standard_error() -> Iterator[None]:
    """Silence the process's standard error, to which Rust prints a panic before Python can catch it."""
    if sys.__stderr__ is None:
        yield
        return
    with _REDIRECTING, open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        kept = os.dup(2)
        try:
            os.dup2(nowhere.fileno(), 2)
            yield
        finally:
            os.dup2(kept, 2)
            os.close(kept)


def _check_has_rows(rows: list[Row], sheet: str, sheets: list[str]) -> None:
    filled = len(list(islice((row for row in rows if any(map(str.strip, row))), 2)))
    if filled < 2:
        others = [name for name in sheets if name != sheet]
        step = (
            f"Choose another sheet: {listed(others, 'or')}."
            if others
            else "It is the only sheet, so choose another file."
        )
        raise SplitsizeError(f'The sheet "{sheet}" {"has only one row" if filled else "is empty"}. {step}')


def _fill_merged(rows: list[Row], first: int, last: int) -> None:
    """Give a merged range's value to all its cells. A heading, note or total across a row stays one cell."""
    if not rows or not (value := rows[0][first]):
        return
    if last > first and (filled_cells(rows[0]) == 1 or TOTAL.match(value)):
        return
    for row in rows:
        row[first : last + 1] = [value] * len(row[first : last + 1])


def _check_extent(content: bytes) -> None:
    """A sheet is loaded as one rectangle, so a single far-off cell could exhaust the memory."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for name in archive.namelist():
            if not name.startswith("xl/worksheets/sheet"):
                continue
            with archive.open(name) as sheet:
                stated = EXTENT.search(sheet.read(4096))
            if stated and _cells_up_to(stated[1], stated[2]) <= MOST_CELLS:
                continue
            # Formatting alone widens the stated extent, so only cells with a value count.
            column, row = b"A", b"1"
            for cell in FILLED_CELL.finditer(archive.read(name)):
                column, row = max(column, cell[1], key=lambda letters: (len(letters), letters)), cell[2]
            if _cells_up_to(column, row) > MOST_CELLS:
                raise SplitsizeError(
                    f"A sheet reaches column {column.decode()} and row {int(row):,}, too far to open. "
                    "Clear any stray cells outside the table, or save it as CSV."
                )


def _cells_up_to(column: bytes, row: bytes) -> int:
    return int(row) * sum((letter - ord("@")) * 26**power for power, letter in enumerate(column[::-1]))


def _chosen_sheet(book: CalamineWorkbook, names: list[str], wanted: str | None) -> CalamineSheet:
    if wanted is not None:
        for name in names:
            if folded(name) == folded(wanted):
                return _loaded(book, name)
        raise not_one_of("The sheet", wanted, names)
    short = []
    for name in names:
        sheet = _loaded(book, name)
        if sheet.height > LEAST_DATA_SHEET_ROWS and sheet.width > 1:
            return sheet
        short.append(sheet)
    if not short:
        raise NotATableError("The workbook has no sheet of cells. Choose one that holds a table.")
    if not any(sheet.height for sheet in short):
        raise NotATableError("Every sheet of the workbook is empty. Choose another file.")
    return max(short, key=lambda sheet: sheet.height * sheet.width)


def _loaded(book: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # Calamine does not read those of OpenDocument files.
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _typed(cell: object) -> str:
    """A cell as it would be typed. Workbooks keep every number as a float, but 3 is typed without a point."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < LONGEST_KEY:
        return str(int(Decimal(repr(cell))))
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time.min:
        return str(cell.date())
    return str(cell)
