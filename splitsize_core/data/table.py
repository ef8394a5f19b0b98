"""A file's cells as typed, before any meaning is given to them."""

import difflib
import unicodedata
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from splitsize_core.arrays import Rows
from splitsize_core.data.wording import listed
from splitsize_core.errors import Notice, SplitsizeError


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    sha256: str
    cells: pd.DataFrame
    """One row for each row read, under unique column names. Text files give text, exactly as typed."""
    headers: tuple[str, ...] | None
    """The column names as typed, or None where the file has none."""
    reading: dict[str, Any]
    """How the file was read: its format, and the value found for each reading option that applies."""
    sheets: tuple[str, ...] = ()
    notices: tuple[Notice, ...] = ()
    set_aside: dict[str, Rows] = field(default_factory=dict)
    """For each reason, the positions in `cells` of rows that are not data, such as a totals row."""
    guessed: tuple[str, ...] = ()
    """The options in `reading` that the file left open, so that a column which depends on one must say so."""

    def data_rows(self) -> Rows:
        is_data = np.ones(len(self.cells), dtype=bool)
        for rows in self.set_aside.values():
            is_data[rows] = False
        return np.flatnonzero(is_data)


def folded(text: str) -> str:
    """The form in which spellings that differ only in spaces, case or Unicode form are equal."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def find_column(table: Table, name: str) -> str:
    """The table's own spelling of a column name, whatever the case and outer spaces."""
    names: list[str] = list(table.cells.columns)
    if name.strip() in names:
        return name.strip()
    matches = [column for column in names if folded(column) == folded(name)]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise SplitsizeError(f'"{name}" could mean {listed(matches, "or")}. Type the name exactly.')
    spellings = {folded(column): column for column in names}
    nearest = difflib.get_close_matches(folded(name), spellings, n=1)
    hint = f'Did you mean "{spellings[nearest[0]]}"? ' if nearest else ""
    raise SplitsizeError(f'There is no column "{name}". {hint}The columns are {listed(names, most=20)}.')
