"""CSV and other delimited text."""

import codecs
import math
import re
from dataclasses import replace
from itertools import islice

import charset_normalizer
import pyarrow as pa

from splitsize_core.errors import NotATableError, Notice, Remedy, SplitsizeError
from splitsize_core.settings import Settings
from splitsize_core.tables.reading.body import check_row_count, read_body
from splitsize_core.tables.reading.header import HEAD_ROWS, find_header_rows
from splitsize_core.tables.reading.raw_table import RawTable, check_shape
from splitsize_core.tables.reading.separator import (
    SEPARATORS,
    better_separator,
    chosen_separator,
    find_separators,
    first_rows,
    separator_words,
    usual_width,
)
from splitsize_core.tables.table import WRONG_SEPARATOR

LINE_END = re.compile(rb"\r\n?|\n")
SEP_LINE = re.compile(rb'"?sep=(.[\x80-\xbf]*)"?[,;\t ]*(?:\r\n?|\n)', re.IGNORECASE)
MANY_COMMENTS = re.compile(rb"(?:#(?!\w)[^\r\n]*+(?:\r\n?|\n)){50,}+")
QUOTED = rb'("[^"]*")'
# The separator is detected from the first HEAD_BYTES of a file, and the header from the first MOST_HEAD_BYTES.
HEAD_BYTES = 500_000
MOST_HEAD_BYTES = 30_000_000
STAND_INS = "\x01\x02\x03\x04\x05\x06\x07\x08"
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# The detector's default of 0.2 takes text that is rich in accents, such as Portuguese, for noise.
MOST_NOISE = 0.5


def read_delimited(content: bytes, settings: Settings) -> RawTable:
    content, encoding = _as_utf8(content, settings.encoding)
    check_row_count(content)
    grid = _read_utf8(content, settings)
    notices = grid.notices
    if encoding == "cp1252" and settings.encoding is None:
        message = "The file is not UTF-8, so it was read as Windows-1252. If letters look wrong, set the encoding."
        notices += (Notice("encoding_guessed", message),)
    return replace(grid, reading={"format": "text", "encoding": encoding} | grid.reading, notices=notices)


def _read_utf8(content: bytes, settings: Settings) -> RawTable:
    start = len(codecs.BOM_UTF8) if content.startswith(codecs.BOM_UTF8) else 0
    declared = SEP_LINE.match(content, start)
    first = max(1 if declared else 0, settings.skip_rows or 0)
    if settings.skip_rows is None and (comments := MANY_COMMENTS.match(content, start)):
        # Skip a long block of comments, which would fill the sample in which the table is looked for. The last two
        # comments are kept, because one of them may hold the column names.
        first = len(LINE_END.findall(comments[0])) - 2
    head = _head(content, _after_lines(content, start, first))
    _check_is_table(head)
    given = settings.separator or (declared[1].decode() if declared else None)
    separator, *rivals = [chosen_separator(given)] if given else find_separators(head)
    if not separator.isascii() or separator in '"\0':
        return _read_with_stand_in(content, separator, settings)
    # A separator that was detected is already the best of the usual ones.
    doubts = _wrong_separator_notices(head, separator) if given or separator not in head else ()
    try:
        grid = _read_cells(_without_padding(content, separator, head), separator, settings, start, first)
    except SplitsizeError:
        if doubts:
            raise SplitsizeError(doubts[0].message) from None
        raise
    return replace(grid, notices=grid.notices + doubts + _rival_notices(separator, rivals))


def _read_cells(content: bytes, separator: str, settings: Settings, start: int, first: int) -> RawTable:
    """`start` is where the text begins, and `first` is the number of lines to skip from there."""
    start = _after_lines(content, start, first)
    rows, lines = first_rows(content[start : start + MOST_HEAD_BYTES], separator, HEAD_ROWS)
    width = usual_width(rows)
    check_shape(0, width)
    if separator == " ":
        rows = [row[1:] if row[:1] == ["#"] and len(row) == width + 1 else row for row in rows]
    layout = find_header_rows(rows, width, settings, first)
    above = layout.skip_rows - first
    before_body = lines[min(above + layout.header_rows, len(rows))]
    body = pa.py_buffer(content)[_after_lines(content, start, before_body) :]
    cells = read_body(body, separator, width, first + before_body + 1)
    reading = {"separator": separator, "skip_rows": first + lines[above], "header_rows": layout.header_rows}
    return RawTable(cells, layout.headers, reading, layout.notices, aliases=layout.aliases)


def _read_with_stand_in(content: bytes, separator: str, settings: Settings) -> RawTable:
    """The parser divides at one ASCII byte, so a control character stands in for any other separator."""
    stand_in = next((mark for mark in STAND_INS if mark.encode() not in content), None)
    if stand_in is None:
        raise SplitsizeError("The file is not plain text. Save it as CSV in UTF-8, or set its encoding.")
    try:
        grid = _read_utf8(content.replace(separator.encode(), stand_in.encode()), settings.change(separator=stand_in))
    except SplitsizeError as error:
        raise SplitsizeError(str(error).replace(stand_in, separator)) from None
    cells = grid.cells.apply(lambda column: column.str.replace(stand_in, separator))
    headers = grid.headers and tuple(header.replace(stand_in, separator) for header in grid.headers)
    return replace(grid, cells=cells, headers=headers, reading=grid.reading | {"separator": separator})


def _wrong_separator_notices(head: str, separator: str) -> tuple[Notice, ...]:
    better = better_separator(head, separator)
    if better is None:
        return ()
    message = (
        f"The separator is probably wrong: set it to {separator_words(better)}, which divides the lines evenly. "
        "The one in use does not."
    )
    remedy = Remedy(f"Split at {separator_words(better)}", {"separator": better})
    return (Notice(WRONG_SEPARATOR, message, severity="grave", remedies=(remedy,)),)


def _rival_notices(separator: str, rivals: list[str]) -> tuple[Notice, ...]:
    if not rivals:
        return ()
    names = {mark: f"{name}s" for name, mark in SEPARATORS.items()}
    message = f"The lines are split at the {names[separator]}, though {names[rivals[0]]} would fit them as well."
    remedies = (
        Remedy(f"Split at the {names[rivals[0]]}", {"separator": rivals[0]}),
        Remedy("That is right", {"separator": separator}),
    )
    return (Notice("separator_guessed", message, severity="warning", remedies=remedies),)


def _as_utf8(content: bytes, encoding: str | None) -> tuple[bytes, str]:
    if encoding is None:
        readings = charset_normalizer.from_bytes(content, cp_isolation=ENCODINGS, threshold=math.inf)
        # Bytes are hardly ever valid UTF-8 by chance, so Windows-1252 is the last choice. The detector's own ranking
        # would be wrong here, because it finds less noise in "â‚¬" than in "€".
        found = min(readings, key=lambda reading: reading.encoding == "cp1252", default=None)
        if found is None or (found.encoding == "cp1252" and found.chaos > MOST_NOISE):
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
        raise NotATableError("The file is JSON, HTML, XML or PDF, not a table. Save it as CSV, Excel or Parquet.")
    if head.count("\0") > len(head) / 4:
        raise SplitsizeError("The file is not plain text. Save it as CSV in UTF-8, or set its encoding.")


def _after_lines(content: bytes, start: int, count: int) -> int:
    if count == 0:
        return start
    last = next(islice(LINE_END.finditer(content, start), count - 1, None), None)
    return last.end() if last else len(content)


def _head(content: bytes, start: int) -> str:
    """Decode a sample of the file from `start`. The sample ends at a line break, if it holds one."""
    head = content[start : start + HEAD_BYTES]
    whole = head
    if len(head) == HEAD_BYTES:
        whole = head[: max(head.rfind(b"\n"), head.rfind(b"\r")) + 1] or head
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
