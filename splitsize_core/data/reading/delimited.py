"""CSV and other delimited text."""

import codecs
import csv
import re
from itertools import islice

import charset_normalizer
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from splitsize_core.data.reading.grid import Grid
from splitsize_core.data.reading.header import HEAD_ROWS, Row, find_layout, is_value
from splitsize_core.data.reading.limits import check_shape
from splitsize_core.data.reading.rows import TOTAL
from splitsize_core.data.reading.separator import (
    chosen_separator,
    find_separator,
    first_rows,
    lines_before,
    split_rows,
    usual_width,
)
from splitsize_core.data.wording import counted, quoted
from splitsize_core.errors import Notice, SplitsizeError
from splitsize_core.settings import Settings

LINE_END = re.compile(rb"\r\n?|\n")
SEP_LINE = re.compile(rb'"?sep=(.)"?[,;\t ]*(?:\r\n?|\n)', re.IGNORECASE)
QUOTED = rb'("[^"]*")'
HEAD_BYTES = 2_000_000
BLOCK_BYTES = 8_000_000
MOST_NOTE_LINES = 50


def read_delimited(content: bytes, settings: Settings) -> Grid:
    content, encoding = _as_utf8(content, settings.encoding)
    start = len(codecs.BOM_UTF8) if content.startswith(codecs.BOM_UTF8) else 0
    declared = SEP_LINE.match(content, start)
    first = max(int(bool(declared)), settings.skip_rows or 0)
    head = _head(content, _after_lines(content, start, first))
    _check_is_table(head)
    try:
        given = settings.separator or (declared[1].decode() if declared else None)
        separator = chosen_separator(given) if given else find_separator(head)
        content = _without_padding(content, separator, head)
        start = _after_lines(content, start, first)
        rows, lines = first_rows(_head(content, start), separator, HEAD_ROWS)
    except csv.Error:
        raise SplitsizeError(
            "A cell near the top of the file runs on for pages. Look for a quotation mark that is never closed."
        ) from None
    width = usual_width(rows)
    check_shape(0, width)
    if separator == " ":
        rows = [row[1:] if row[:1] == ["#"] and len(row) == width + 1 else row for row in rows]
    layout = find_layout(rows, width, settings, first)
    above = layout.skip_rows - first
    before_body = lines[min(above + layout.header_rows, len(rows))]
    body = pa.py_buffer(content)[_after_lines(content, start, before_body) :]
    cells = _cells(body, separator, width, first + before_body + 1)
    reading = {"format": "text", "encoding": encoding, "separator": separator}
    notices = layout.notices
    if encoding == "cp1252" and settings.encoding is None:
        message = (
            "The file is not UTF-8, so it was read as Windows-1252. If letters look wrong, set the encoding."
        )
        notices += (Notice("encoding_guessed", message),)
    places = {"skip_rows": first + lines[above], "header_rows": layout.header_rows}
    return Grid(cells, layout.headers, reading | places, notices)


def _as_utf8(content: bytes, encoding: str | None) -> tuple[bytes, str]:
    if encoding is None:
        found = charset_normalizer.from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
        if found is None:
            raise SplitsizeError(
                "The file is not Excel, Parquet or text in UTF-8, UTF-16 or Windows-1252. "
                "Save it as CSV in UTF-8, or set its encoding."
            )
        name = codecs.lookup(found.encoding).name
        return content if name == "utf-8" else str(found).encode(), name
    try:
        return content.decode(encoding).encode(), encoding
    except LookupError:
        raise SplitsizeError(f'"{encoding}" is not an encoding. Try utf-8, cp1252 or shift_jis.') from None
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise SplitsizeError(f"Line {line:,} is not {encoding} text. Choose another encoding.") from None


def _check_is_table(head: str) -> None:
    if re.match(r'\s*(\[\s*[{\[]|\{\s*"|<\?xml|<!doctype|<html|<table|%PDF)', head, re.IGNORECASE):
        raise SplitsizeError(
            "The file is JSON, HTML, XML or PDF, not a table. Save it as CSV, Excel or Parquet."
        )
    if head.count("\0") > len(head) / 4:
        raise SplitsizeError("The file is not plain text. Save it as CSV in UTF-8, or set its encoding.")


def _after_lines(content: bytes, start: int, count: int) -> int:
    if count == 0:
        return start
    last = next(islice(LINE_END.finditer(content, start), count - 1, None), None)
    return last.end() if last else len(content)


def _head(content: bytes, start: int) -> str:
    """The first lines from `start`, whole where they fit."""
    head = content[start : start + HEAD_BYTES]
    whole = head[: _after_lines(head, 0, HEAD_ROWS)]
    if len(whole) == HEAD_BYTES:
        whole = whole[: max(whole.rfind(b"\n"), whole.rfind(b"\r")) + 1] or whole
    return whole.decode(errors="ignore")


def _without_padding(content: bytes, separator: str, head: str) -> bytes:
    """Remove what Arrow's parser would misread: doubled line ends, runs of spaces, spaces before quotes."""
    if "\r\r\n" in head:
        content = content.replace(b"\r\r\n", b"\r\n")
    if separator == " ":
        spare = rb"(?<![^\r\n])[ \t]+|[ \t]+(?![^\r\n])|(?<= ) +"
        return re.sub(QUOTED + b"|" + spare, rb"\1", content.replace(b"\t", b" "))
    if b'"' in content and f"{separator} ".encode() in content and b' "' in content:
        before_quote = b"(?<=" + re.escape(separator.encode()) + b') +(?=")'
        return re.sub(QUOTED + b"|" + before_quote, rb"\1", content)
    return content


def _cells(body: pa.Buffer, separator: str, width: int, first_line: int) -> pd.DataFrame:
    """Parse the rows. Those of another width come back in their place if they are harmless, or are refused."""
    names = [str(place) for place in range(width)]
    odd: dict[int, Row] = {}
    unexplained: list[int] = []

    def keep_odd(row: pyarrow.csv.InvalidRow) -> str:
        cells = odd[row.number - 1] = next(split_rows(row.text[:100_000], separator), [])
        if not _is_harmless(cells, width):
            unexplained.append(row.number - 1)
        return "skip" if len(unexplained) <= MOST_NOTE_LINES else "error"

    schema = pa.schema(dict.fromkeys(names, pa.large_string()))
    batches: list[pa.RecordBatch] = []
    complete = True
    try:
        for batch in pyarrow.csv.open_csv(
            body if body.size else pa.py_buffer(b"\n"),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=BLOCK_BYTES),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=keep_odd,
            ),
            pyarrow.csv.ConvertOptions(column_types=schema),
        ):
            batches.append(batch)
            # Empty rows and notes below the table are not known yet, so the exact limit is applied later.
            check_shape(sum(map(len, batches)) - MOST_NOTE_LINES, width)
    except pa.ArrowInvalid:
        complete = False
    table = pa.Table.from_batches(batches, schema)
    notes = _notes_at_end(odd, len(table) + len(odd), width) if complete else set()
    if ragged := [at for at in unexplained if at not in notes]:
        raise _ragged(body, separator, ragged[0], odd[ragged[0]], width, first_line)
    if not complete:
        raise SplitsizeError(
            f"The file cannot be read beyond line {first_line + len(table) + len(odd):,} or so. "
            "Look for a quotation mark that is never closed."
        )
    if odd:
        table = _with_odd_rows(table, odd, separator)
    _check_quotes_close(table, separator, first_line)
    return table.to_pandas().set_axis(range(width), axis=1)


def _is_harmless(cells: Row, width: int) -> bool:
    """Whether an odd row is empty, a comment, or a full row with spare separators at its end."""
    if not "".join(cells).strip() or cells[0].startswith(("# ", "##")):
        return True
    return len(cells) > width and not "".join(cells[width:]).strip()


def _notes_at_end(odd: dict[int, Row], count: int, width: int) -> set[int]:
    """Closing lines of prose or totals, which unlike a row cut short hold no run of values."""
    notes = set()
    for at in range(count - 1, max(count - MOST_NOTE_LINES, 0) - 1, -1):
        cells = [cell.strip() for cell in odd.get(at, [])]
        if not any(cells):
            continue
        prose = len(cells) == 1 or (" " in cells[0] and not any(map(is_value, cells))) or ":" in cells[0]
        if not TOTAL.match(cells[0]) and (is_value(cells[0]) or not prose):
            break
        if all(later in odd for later in range(at, count)) or count - at <= 5:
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


def _ragged(
    body: pa.Buffer, separator: str, at: int, cells: Row, width: int, first_line: int
) -> SplitsizeError:
    # Cells that hold line breaks put a row's line beyond its number.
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
        for at in broken if len(broken) <= 5 else []:
            later = column[at].as_py().rstrip().split("\n")[1:]
            whole = sum(line.count(separator) == gaps for line in later)
            if gaps and whole * gaps >= 2 and whole >= len(later) / 2:
                raise SplitsizeError(
                    f"Line {first_line + at:,} opens a quotation mark that it does not close, which would swallow "
                    f"{counted(len(later), 'row')}. Close or remove it."
                )
