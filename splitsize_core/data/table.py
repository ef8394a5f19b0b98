"""A file's cells as typed, before any meaning is given to them."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from splitsize_core.errors import Notice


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
