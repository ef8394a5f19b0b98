"""Rows inside a table that are not data: empty rows, totals, notes and repeats of the header."""

import re

import numpy as np
import pandas as pd

from splitsize_core.data.cells import as_text, is_typed, matches, trimmed
from splitsize_core.data.numbers import read_numbers
from splitsize_core.data.reading.header import is_value
from splitsize_core.data.table import Rows

TOTAL = re.compile(
    r"(?i)^\W*((grand|sub|overall)[- ]?)?"
    r"(totals?|totaal|totale|totalt|sum|summe|gesamt|gesamtergebnis|suma|somme|average|mean|итого|合计|合計)\b"
)
SUBTOTAL = r"(?i)^\s*(sub-?totals?\b.*|(grand )?totals?:?|.+ total)\s*$"
MOST_CLOSING_ROWS = 50


def blank_rows(cells: pd.DataFrame, columns: list[int] | None = None) -> Rows:
    """The rows with nothing in these columns. Each column only looks at the rows still in question."""
    rows = np.arange(len(cells))
    for place in range(cells.shape[1]) if columns is None else columns:
        if len(rows):
            column = cells.iloc[:, place]
            rows = rows[_is_blank(column if len(rows) == len(cells) else column.iloc[rows])]
    return rows


def find_set_aside(cells: pd.DataFrame, headers: tuple[str, ...] | None, decimal: str) -> dict[str, Rows]:
    found = {"empty row": blank_rows(cells), "repeat of the header": _header_repeats(cells, headers)}
    found["note or comment"] = _comments(cells)
    is_data = np.ones(len(cells), dtype=bool)
    is_data[np.concatenate(list(found.values()))] = False
    rows = np.flatnonzero(is_data)
    closing: dict[str, list[int]] = {"totals row": [], "note or comment": []}
    for _ in range(min(MOST_CLOSING_ROWS, len(rows) - 1)):
        if (reason := _closing_reason(cells, rows, decimal)) is None:
            break
        closing[reason].append(int(rows[-1]))
        rows = rows[:-1]
    if closing["totals row"]:
        closing["totals row"] += _subtotals(cells, rows, closing["totals row"][-1])
    for reason, places in closing.items():
        found[reason] = np.union1d(found.get(reason, []), places).astype(np.intp)
    return {reason: places for reason, places in found.items() if len(places)}


def _is_blank(column: pd.Series) -> np.typing.NDArray[np.bool_]:
    return np.asarray(column.isna() if is_typed(column) else column.str.strip() == "")


def _header_repeats(cells: pd.DataFrame, headers: tuple[str, ...] | None) -> Rows:
    """Left behind where files were joined, or a report was printed page by page."""
    rows = np.arange(len(cells) if headers and len(headers) > 1 else 0)
    for place, header in enumerate(headers or ()):
        column = cells.iloc[:, place]
        if is_typed(column):
            return rows[:0]
        if len(rows):
            part = column if len(rows) == len(cells) else column.iloc[rows]
            rows = rows[np.asarray(part.str.strip(" \ufeff") == header.strip())]
    return rows


def _comments(cells: pd.DataFrame) -> Rows:
    if cells.shape[1] < 2 or is_typed(cells.iloc[:, 0]):
        return np.arange(0)
    rows = blank_rows(cells, list(range(1, cells.shape[1])))
    return rows[matches(as_text(cells.iloc[rows, 0]), "^#[# ]")]


def _closing_reason(cells: pd.DataFrame, rows: Rows, decimal: str) -> str | None:
    """Why the last of `rows` is not data, if it is not."""
    recent = cells.iloc[rows[-MOST_CLOSING_ROWS:]].astype("str").fillna("").to_numpy()
    last = [cell.strip() for cell in recent[-1]]
    filled = [place for place, cell in enumerate(last) if cell]
    labels = [place for place in filled if not is_value(last[place])]
    # A firm called Total has a row like any other; a totals row has gaps, or a word where values belong.
    for place in labels[:1]:
        column = cells.iloc[rows[:-1], place].astype("str")
        among_values = is_value(recent[0][place].strip())
        odd = among_values or any(not cell and recent[0][at].strip() for at, cell in enumerate(last))
        if TOTAL.match(last[place]) and odd and (column.str.strip() == last[place]).mean() < 0.01:
            return "totals row"
        if filled == [place] and place == 0 and len(last) > 1 and (len(last) > 2 or among_values):
            return "note or comment"
    return "totals row" if _adds_up(cells, rows, recent, decimal, labelled=bool(labels)) else None


def _adds_up(
    cells: pd.DataFrame, rows: Rows, recent: np.typing.NDArray[np.object_], decimal: str, *, labelled: bool
) -> bool:
    """Whether the last row holds the sums of the rows above, whatever it is called."""
    if len(rows) < 5:
        return False
    places = [place for place, cell in enumerate(recent[-1]) if is_value(cell.strip())][:20]
    agree = 0
    for place in places:
        near = np.abs(_numbers(pd.Series(recent[:, place]), decimal))
        if near[-1] > 2 * np.nan_to_num(near[:-1]).max():
            values = _numbers(cells.iloc[rows, place], decimal)
            several = np.count_nonzero(np.nan_to_num(values)) > 3
            agree += several and bool(np.isclose(np.nansum(values[:-1]), values[-1], rtol=1e-4))
    named = labelled and any(TOTAL.match(cell) for cell in recent[-1])
    return agree >= (1 if named or not all(recent[-1]) else 2)


def _subtotals(cells: pd.DataFrame, rows: Rows, total: int) -> list[int]:
    """Rows further up that are labelled as totals and have the gaps of the closing one."""
    texts = [place for place in range(cells.shape[1]) if not is_typed(cells.iloc[:, place])]
    gaps = [place for place in texts if not cells.iat[total, place].strip()]
    if not gaps:
        return []
    alike = np.intersect1d(blank_rows(cells, gaps), rows)
    labelled = np.zeros(len(alike), dtype=bool)
    for place in texts[:3]:
        labelled |= matches(as_text(cells.iloc[alike, place]), SUBTOTAL)
    return [int(row) for row in alike[labelled]]


def _numbers(column: pd.Series, decimal: str) -> np.typing.NDArray[np.float64]:
    return read_numbers(trimmed(as_text(column)), decimal).values
