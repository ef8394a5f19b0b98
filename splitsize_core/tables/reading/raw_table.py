"""What the readers of all formats share: their input, their result, and the largest table that is read."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
import pyarrow as pa

from splitsize_core.errors import Notice, SplitsizeError
from splitsize_core.settings import MAX_BYTES, MAX_COLUMNS, MAX_ROWS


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


def arrow_reader(content: bytes | pa.Buffer) -> pa.BufferReader:
    """A reader over a copy that Arrow owns.

    Arrow reads ahead in threads of its own. If one of them lets go of Python's memory while Python is exiting,
    the process aborts.
    """
    copy = pa.allocate_buffer(len(content))
    pa.FixedSizeBufferWriter(copy).write(content)
    return pa.BufferReader(copy)


def check_bytes(count: int, *, unpacked: bool = False) -> None:
    if count > MAX_BYTES:
        when = " once unpacked" if unpacked else ""
        raise SplitsizeError(
            f"The file is over the limit of {MAX_BYTES / 1000**2:g} MB{when}. "
            "Use a random sample of its rows, or fewer columns."
        )


def check_shape(rows: int, columns: int) -> None:
    if rows > MAX_ROWS:
        raise SplitsizeError(f"The table is over the limit of {MAX_ROWS:,} rows. Use a random sample of them.")
    if columns > MAX_COLUMNS:
        raise SplitsizeError(
            f"The table has {columns:,} columns; the limit is {MAX_COLUMNS:,}. Keep only those you need."
        )
