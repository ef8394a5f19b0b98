"""The rows of delimited text below its header, and what is wrong with any that do not fit."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from splitsize_core.errors import SplitsizeError
from splitsize_core.settings import MAX_ROWS
from splitsize_core.tables.reading.raw_table import arrow_reader, check_shape
from splitsize_core.tables.reading.row_profile import Row, is_value
from splitsize_core.tables.reading.separator import lines_before, split_rows
from splitsize_core.tables.reading.stray_rows import TOTAL
from splitsize_core.wording import counted, quoted

BLOCK_BYTES = 8_000_000
MOST_NOTE_LINES = 50
# A line of prose within this many lines of the end is a closing note, even if a complete row follows it.
LAST_LINES = 5
FEW_CELLS_WITH_BREAKS = 5
# A table with the largest allowed number of rows may have this many more lines for titles, notes and gaps.
SPARE_LINES = 1_000


def read_body(body: pa.Buffer, separator: str, width: int, first_line: int) -> pd.DataFrame:
    """Parse the rows. A row of another width is kept in its place if it is harmless, and raises an error if not."""
    table, odd, unexplained = _parsed(body, separator, width, BLOCK_BYTES)
    if table is None and len(unexplained) <= MOST_NOTE_LINES:
        # A row must fit in one block. Small blocks save memory, so they are tried first.
        table, odd, unexplained = _parsed(body, separator, width, body.size + 1)
    notes = set() if table is None else _notes_at_end(odd, len(table) + len(odd), width)
    if ragged := [at for at in unexplained if at not in notes]:
        raise _row_width_error(body, separator, ragged[0], odd[ragged[0]], width, first_line)
    if table is None:
        raise SplitsizeError("The rows cannot be told apart. Look for a quotation mark that is never closed.")
    if odd:
        table = _with_odd_rows(table, odd, separator)
    _check_quotes_close(table, separator, first_line)
    return table.to_pandas().set_axis(range(width), axis=1)


def check_row_count(content: bytes) -> None:
    """Refuse far too many rows before they fill the memory. The exact limit waits until notes are set aside."""
    if _line_count(content) > MAX_ROWS:
        check_shape(_line_count(re.sub(rb'"[^"]*"', b"", content)) - SPARE_LINES, 1)


def _line_count(content: bytes) -> int:
    return content.count(b"\n") or content.count(b"\r")


def _parsed(
    body: pa.Buffer, separator: str, width: int, block_bytes: int
) -> tuple[pa.Table | None, dict[int, Row], list[int]]:
    """Return the table of regular rows, the rows of another width, and the positions of those that are not harmless.

    The table is None if parsing was stopped by an error.
    """
    names = [str(place) for place in range(width)]
    odd: dict[int, Row] = {}
    unexplained: list[int] = []

    def keep_odd(row: pyarrow.csv.InvalidRow) -> str:
        cells = odd[row.number - 1] = next(split_rows(row.text, separator), [])
        if not _is_harmless(cells, width):
            unexplained.append(row.number - 1)
        return "skip" if len(unexplained) <= MOST_NOTE_LINES else "error"

    try:
        # The streaming reader is not used, because its threads outlive an error and can abort Python as it exits.
        table = pyarrow.csv.read_csv(
            arrow_reader(body if body.size else b"\n"),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=block_bytes),
            pyarrow.csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=keep_odd
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid:
        table = None
    return table, odd, unexplained


def _is_harmless(cells: Row, width: int) -> bool:
    """Whether an odd row is empty, a comment, or a full row with spare separators at its end."""
    if not "".join(cells).strip() or cells[0].startswith(("# ", "##")):
        return True
    return len(cells) > width and not "".join(cells[width:]).strip()


def _notes_at_end(odd: dict[int, Row], count: int, width: int) -> set[int]:
    """Find the lines of prose or totals at the end. Unlike a truncated row, such a line holds no series of values."""
    notes = set()
    for at in range(count - 1, max(count - MOST_NOTE_LINES, 0) - 1, -1):
        cells = [cell.strip() for cell in odd.get(at, [])]
        if not any(cells):
            continue
        prose = len(cells) == 1 or (" " in cells[0] and not any(map(is_value, cells))) or ":" in cells[0]
        if not TOTAL.match(cells[0]) and (is_value(cells[0]) or not prose):
            break
        if all(later in odd for later in range(at, count)) or count - at <= LAST_LINES:
            notes.add(at)
    return notes


def _with_odd_rows(table: pa.Table, odd: dict[int, Row], separator: str) -> pa.Table:
    width = table.num_columns
    rows = []
    for cells in odd.values():
        whole = len(cells) > width and not "".join(cells[width:]).strip()
        rows.append(cells[:width] if whole else [separator.join(cells), *[""] * (width - 1)])
    extra = pa.table(list(map(list, zip(*rows, strict=True))), schema=table.schema)
    regular = np.delete(np.arange(len(table) + len(odd)), list(odd))
    return pa.concat_tables([table, extra]).take(np.argsort(np.concatenate([regular, list(odd)])))


def _row_width_error(
    body: pa.Buffer, separator: str, at: int, cells: Row, width: int, first_line: int
) -> SplitsizeError:
    # A cell may hold line breaks, so the line number of a row can be greater than its row number.
    line = lines_before(body, separator, at)
    return SplitsizeError(
        f"Line {first_line + line:,} has {counted(len(cells), 'cell')} where the other rows have {width}: "
        f"{quoted(separator.join(cells))}. Correct or remove that line; "
        "a cell that holds the separator needs quotation marks at both ends."
    )


def _check_quotes_close(table: pa.Table, separator: str, first_line: int) -> None:
    """An unclosed quote swallows whole rows into one cell, and may leave the row's width right."""
    gaps = table.num_columns - 1
    for column in table.columns:
        if not any(b"\n" in chunk.buffers()[2].to_pybytes() for chunk in column.chunks if len(chunk)):
            continue
        broken = pc.indices_nonzero(pc.match_substring(column, "\n")).to_pylist()
        # Where many cells hold line breaks, they are real text.
        for at in broken if len(broken) <= FEW_CELLS_WITH_BREAKS else []:
            later = column[at].as_py().rstrip().split("\n")[1:]
            whole = sum(line.count(separator) == gaps for line in later)
            if gaps and whole * gaps >= 2 and whole >= len(later) / 2:
                raise SplitsizeError(
                    f"Line {first_line + at:,} opens a quotation mark that it does not close, "
                    f"which would swallow {counted(len(later), 'row')}. Close or remove it."
                )
