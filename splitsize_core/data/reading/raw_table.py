"""The result of reading a file of any format: the cells below the header, and the options that found them."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from splitsize_core.errors import Notice


@dataclass(frozen=True, eq=False)
class RawTable:
    cells: pd.DataFrame
    """Columns are numbered from 0."""
    headers: tuple[str, ...] | None
    reading: dict[str, Any]
    notices: tuple[Notice, ...] = ()
    sheets: tuple[str, ...] = ()
    aliases: tuple[tuple[str, ...], ...] = ()
    """For each column, its other names in a header of several rows."""
