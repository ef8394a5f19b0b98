"""A file's cells as typed, before any meaning is given to them."""

import difflib
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from splitsize_core.arrays import Rows
from splitsize_core.errors import Notice, SplitsizeError
from splitsize_core.wording import listed

WRONG_SEPARATOR = "wrong_separator"


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    sha256: str
    cells: pd.DataFrame
    """One row for each row read, under unique column names. Text stays as typed, and a frame keeps its dtypes."""
    headers: tuple[str, ...] | None
    """The column names as typed, or None where the file has none."""
    reading: dict[str, Any]
    """How the file was read: its format, and the value found for each reading option that applies."""
    sheets: tuple[str, ...] = ()
    notices: tuple[Notice, ...] = ()
    set_aside: dict[str, Rows] = field(default_factory=dict)
    """For each reason, the positions in `cells` of rows that are not data, such as a totals row."""
    guessed: tuple[str, ...] = ()
    """The options in `reading` that had to be guessed. A column whose values depend on such a guess gets a notice."""
    aliases: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """For each column, its other names in a header of several rows."""

    def data_rows(self) -> Rows:
        is_data = np.ones(len(self.cells), dtype=bool)
        for rows in self.set_aside.values():
            is_data[rows] = False
        return np.flatnonzero(is_data)


@contextmanager
def reporting_wrong_separator(table: Table) -> Iterator[None]:
    """If the separator seems to be wrong, report that in place of any error in the block, as it is the likely cause."""
    try:
        yield
    except SplitsizeError as error:
        for notice in table.notices:
            if notice.code == WRONG_SEPARATOR:
                raise SplitsizeError(notice.message) from error
        raise


def folded(text: str) -> str:
    """The form in which spellings that differ only in spaces, case or Unicode form are equal."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def find_column(table: Table, name: str) -> str:
    """The table's own spelling of a column name, whatever the case and outer spaces."""
    if name.strip() in table.cells.columns:
        return name.strip()
    names: list[str] = list(table.cells.columns)
    matches = [column for column in names if folded(column) == folded(name)]
    matches = matches or [column for column, others in table.aliases.items() if folded(name) in map(folded, others)]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise SplitsizeError(f'"{name}" could mean {listed(matches, "or")}. Type the name exactly.')
    spellings = {folded(column): column for column in names}
    nearest = difflib.get_close_matches(folded(name), spellings, n=1)
    hint = f'Did you mean "{spellings[nearest[0]]}"? ' if nearest else ""
    if mark := _mark_beside(name, names) if table.reading.get("format") == "text" else None:
        hint = f'The separator is probably wrong: set it to "{mark}". '
    raise SplitsizeError(f'There is no column "{name}". {hint}The columns are {listed(names, most=20)}.')


def _mark_beside(name: str, columns: list[str]) -> str | None:
    """The character that joins this name to others within one column's name, as a missed separator does."""
    marks = r"[^\w\s()\[\]\"]" if len(columns) == 1 else "[,;|]"
    for column in columns:
        for mark in dict.fromkeys(re.findall(marks, column)):
            if folded(name) in (folded(piece.strip('"')) for piece in column.split(mark)):
                return str(mark)
    return None
