"""CSV that is safe to open in a spreadsheet."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from splitsize_core.tables.cells import spelled
from splitsize_core.tables.values.numbers import SIGN
from splitsize_core.wording import counted

_FORMULA_START = r"[\t\r]|[\s\xa0]*[=+\-@＝＋－＠]"
# A sign alone, or before one number with its currency or unit, cannot run anything, so such cells stay unchanged.
_GAP = "[ \xa0\u202f]*"
_DIGITS = "[\\d.,][\\d.,'’ \xa0\u202f]*(?:[eE][+\\-]?\\d+)?"
_UNIT = "[A-Za-z°μΩ][A-Za-z°²³]{0,7}(?:/[a-z²³]{1,3})?"
_DURATION = r"\d+ days?,? \+?\d+:\d\d:\d\d(?:\.\d+)?"
_NUMBER = rf" *[+\-]{_GAP}(?:{SIGN}?{_GAP}{_DIGITS}{_GAP}(?:{SIGN}|{_UNIT})?|(?i:inf|infinity)|{_DURATION})?{_GAP}"
# By default pandas writes a wide table a few rows at a time, and converts every column again for each few.
_ROWS_AT_ONCE = 5_000


def safe_csv(table: pd.DataFrame, headers: Sequence[str] | None = None, separator: str = ",") -> tuple[bytes, int]:
    """The table as CSV, and how many text cells and headers got an apostrophe to stop them being formulas."""
    names, changed = _neutralised(pd.Series(headers or list(map(str, table.columns)), dtype="str"))
    columns = [column if _is_plain_number(column) else spelled(column) for _, column in table.items()]
    texts = [place for place, (_, column) in enumerate(table.items()) if _may_hold_text(column)]
    if texts:
        # All columns are searched at once, as compiling the patterns for each would take minutes on a wide table.
        risky = _is_risky(pd.concat([columns[place] for place in texts], ignore_index=True))
        for place in np.array(texts)[risky.to_numpy().reshape(len(texts), len(table)).any(axis=1)]:
            columns[place], count = _neutralised(columns[place])
            changed += count
    # With this line end, a lone carriage return inside a cell is quoted too, and cannot start a new row.
    text = pd.concat(columns, axis="columns").to_csv(
        sep=separator, index=False, header=names.tolist(), lineterminator="\r\n", chunksize=_ROWS_AT_ONCE
    )
    return text.encode(), changed


def _is_plain_number(column: pd.Series) -> bool:
    return column.dtype.kind in "biuf" and not isinstance(column.dtype, pd.ArrowDtype)


def _may_hold_text(column: pd.Series) -> bool:
    return not _is_plain_number(column) and column.dtype.kind not in "mM"


def _is_risky(cells: pd.Series) -> pd.Series:
    return cells.str.match(_FORMULA_START, na=False) & ~cells.str.fullmatch(_NUMBER, na=False)


def _neutralised(cells: pd.Series) -> tuple[pd.Series, int]:
    risky = _is_risky(cells)
    return (cells.mask(risky, "'" + cells) if risky.any() else cells), int(risky.sum())


def changed_cells_sentence(count: int) -> str:
    if not count:
        return "No cell had to be changed."
    return f"{counted(count, 'text cell')} would have started a spreadsheet formula, and got a leading apostrophe."
