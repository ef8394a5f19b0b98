"""The largest table that is read, and the refusal of a larger one."""

from splitsize_core.errors import SplitsizeError
from splitsize_core.settings import MAX_BYTES, MAX_COLUMNS, MAX_ROWS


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
