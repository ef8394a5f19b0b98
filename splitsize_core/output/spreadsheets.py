"""CSV that is safe to open in a spreadsheet."""

from collections.abc import Sequence

import pandas as pd

from splitsize_core.output.numbers import counted

_FORMULA_START = r"[\t\r]|[\s\xa0]*[=+\-@＝＋－＠]"
# A sign on its own, or before nothing but digits and the marks that numbers are written with, runs no formula.
_NUMBER = r"(?i) *[+\-] *(?:[$€£¥]? *[\d.,][\d.,' " "\xa0\u202f" r"]*(?:e[+\-]?\d+)? *[%$€£¥]?|inf|infinity)? *"


def safe_csv(table: pd.DataFrame, headers: Sequence[str] | None = None) -> tuple[bytes, int]:
    """The table as CSV, and how many text cells and headers got an apostrophe to stop them being formulas."""
    names, changed = _neutralised(pd.Series(headers or list(map(str, table.columns)), dtype="str"))
    columns = []
    for _, column in table.items():
        safe, count = (column, 0) if column.dtype.kind in "biufmM" else _neutralised(column.astype("str"))
        columns.append(safe)
        changed += count
    # With this line end, a lone carriage return inside a cell is quoted too, and cannot start a new row.
    text = pd.concat(columns, axis="columns").to_csv(index=False, header=names.tolist(), lineterminator="\r\n")
    return text.encode(), changed


def _neutralised(cells: pd.Series) -> tuple[pd.Series, int]:
    risky = cells.str.match(_FORMULA_START, na=False) & ~cells.str.fullmatch(_NUMBER, na=False)
    return (cells.mask(risky, "'" + cells) if risky.any() else cells), int(risky.sum())


def changed_cells_sentence(count: int) -> str:
    if not count:
        return "No cell had to be changed."
    return f"{counted(count, 'text cell')} would have started a spreadsheet formula, and got a leading apostrophe."
