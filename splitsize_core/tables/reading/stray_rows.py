"""Rows inside a table that are not data: empty rows, totals, notes and repeats of the header."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from splitsize_core.arrays import Rows
from splitsize_core.tables.cells import Flags, as_text, flags, is_typed, matches, spelled, spellings_of, trimmed
from splitsize_core.tables.reading.row_profile import Row, is_value
from splitsize_core.tables.values.numbers import read_numbers

TOTAL = re.compile(
    r"(?i)^\W*((grand|sub|overall)[- ]?)?"
    r"(totals?|totaal|totale|totalt|sum|summe|gesamt|gesamtergebnis|suma|somme|average|mean|итого|合计|合計)\b"
)
SUBTOTAL = r"(?i)^\s*(sub-?totals?\b.*|(grand )?totals?:?|.+ total)\s*$"
TOTALS, NOTE = "totals row", "note or comment"
MOST_CLOSING_ROWS = 50
# With fewer rows, or fewer values that are not 0, a last row can equal their sum by chance.
LEAST_SUMMED_ROWS, LEAST_SUMMED_VALUES = 5, 4
USUAL_ROWS = 30
MOST_SUMS = 20


def blank_rows(cells: pd.DataFrame, columns: Iterable[int] | None = None) -> Rows:
    """The rows with nothing in these columns. Each column only looks at the rows still in question."""
    rows = np.arange(len(cells))
    for place in range(cells.shape[1]) if columns is None else columns:
        if len(rows):
            column = cells.iloc[:, place]
            rows = rows[column.isna().to_numpy()[rows] if is_typed(column) else _hold(column, rows, "")]
    return rows


def rows_as_text(cells: pd.DataFrame, rows: Rows) -> list[Row]:
    """A few rows as trimmed text."""
    taken = cells.take(rows)
    for name, dtype in taken.dtypes.items():
        if isinstance(dtype, pd.ArrowDtype):
            taken[name] = spelled(taken[name])
    typed = taken.to_numpy(dtype=object)
    return [[str(cell).strip() for cell in row] for row in np.where(pd.isna(typed), "", typed)]


def find_set_aside(cells: pd.DataFrame, headers: tuple[str, ...] | None, decimal: str) -> dict[str, Rows]:
    found = {
        "empty row": blank_rows(cells),
        "repeat of the header": _header_repeats(cells, headers),
        NOTE: _comments(cells),
    }
    rows = np.delete(np.arange(len(cells)), np.concatenate(list(found.values())))
    closing: dict[str, list[int]] = {TOTALS: [], NOTE: []}
    for _ in range(min(MOST_CLOSING_ROWS, len(rows) - 1)):
        if (reason := _closing_reason(cells, rows, decimal)) is None:
            break
        closing[reason].append(int(rows[-1]))
        rows = rows[:-1]
    if closing[TOTALS]:
        closing[TOTALS] += _subtotals(cells, rows, closing[TOTALS][-1])
    for reason, places in closing.items():
        found[reason] = np.union1d(found.get(reason, []), places).astype(np.intp)
    return {reason: places for reason, places in found.items() if len(places)}


def _hold(column: pd.Series, rows: Rows, text: str) -> Flags:
    part = as_text(column if len(rows) == len(column) else column.iloc[rows])
    return flags(pc.equal(trimmed(part), text))


def _header_repeats(cells: pd.DataFrame, headers: tuple[str, ...] | None) -> Rows:
    """Find rows that repeat the header, as happens where files were joined or a report was printed page by page."""
    if not headers or len(headers) < 2 or any(is_typed(column) for _, column in cells.items()):
        return np.arange(0)
    rows = np.arange(len(cells))
    for place, header in enumerate(headers):
        if len(rows):
            rows = rows[_hold(cells.iloc[:, place], rows, header.strip())]
    return rows


def _comments(cells: pd.DataFrame) -> Rows:
    if cells.shape[1] < 2 or is_typed(cells.iloc[:, 0]):
        return np.arange(0)
    rows = blank_rows(cells, range(1, cells.shape[1]))
    return rows[matches(as_text(cells.iloc[rows, 0]), "^#[# ]")] if len(rows) else rows


def _closing_reason(cells: pd.DataFrame, rows: Rows, decimal: str) -> str | None:
    """Why the last of `rows` is not data, if it is not."""
    # The last rows may all be totals and notes, so the rows to compare with come from further up.
    *usual, last = rows_as_text(cells, np.append(rows[:-1][:: max(len(rows) // USUAL_ROWS, 1)], rows[-1]))
    filled = [place for place, cell in enumerate(last) if cell]
    place = next((place for place in filled if not is_value(last[place])), None)
    labelled = place is not None and bool(TOTAL.match(last[place]))
    if place is not None:
        among_values = sum(is_value(row[place]) for row in usual) > len(usual) / 2
        if filled == [0] and len(last) > 1 and (len(last) > 2 or among_values):
            return NOTE
        # A firm called Total has a row like any other; a totals row has gaps, or a word where values belong.
        gaps = any(not cell and sum(bool(row[at]) for row in usual) > 0.9 * len(usual) for at, cell in enumerate(last))
        if labelled and (among_values or gaps) and _hold(cells.iloc[:, place], rows, last[place]).sum() == 1:
            return TOTALS
    least = 1 if labelled or len(filled) < len(last) else 2
    return TOTALS if _columns_summed(cells, rows, usual, last, decimal) >= least else None


def _columns_summed(cells: pd.DataFrame, rows: Rows, usual: list[Row], last: Row, decimal: str) -> int:
    """In how many columns the last row holds the sum of the rows above, whatever it is called."""
    places = [place for place, cell in enumerate(last) if is_value(cell)][:MOST_SUMS]
    if len(rows) < LEAST_SUMMED_ROWS or not places:
        return 0
    glance = pa.array([row[place] for place in places for row in (*usual, last)])
    sizes = np.abs(np.nan_to_num(read_numbers(glance, decimal).values)).reshape(len(places), -1)
    summed = 0
    # To save time, a column is summed only if its last cell is far larger than its usual cells.
    for place in np.array(places)[sizes[:, -1] > np.sqrt(len(rows)) * sizes[:, :-1].mean(axis=1)]:
        values = _numbers(cells.iloc[:, place], decimal)[rows]
        several = np.count_nonzero(np.nan_to_num(values)) >= LEAST_SUMMED_VALUES
        if several and np.isclose(np.nansum(values[:-1]), values[-1], rtol=1e-4):
            summed += 1
    return summed


def _subtotals(cells: pd.DataFrame, rows: Rows, total: int) -> list[int]:
    """Rows further up that are labelled as totals and have the gaps of the closing one."""
    texts = [place for place in range(cells.shape[1]) if not is_typed(cells.iloc[:, place])]
    closing = rows_as_text(cells, np.array([total]))[0]
    gaps = [place for place in texts if not closing[place]]
    if not gaps:
        return []
    alike = np.intersect1d(blank_rows(cells, gaps), rows)
    labelled = np.zeros(len(alike), dtype=bool)
    for place in texts[:3]:
        labelled |= matches(as_text(cells.iloc[alike, place]), SUBTOTAL)
    return [int(row) for row in alike[labelled]]


def _numbers(column: pd.Series, decimal: str) -> NDArray[np.float64]:
    if column.dtype.kind in "iuf":
        return np.asarray(column.to_numpy(np.float64, na_value=np.nan))
    spellings = spellings_of(column)
    return read_numbers(spellings.trimmed, decimal).values[spellings.codes]
