"""CSV and other delimited text."""

import codecs
import csv
import re
from dataclasses import replace
from itertools import islice

import charset_normalizer
import pyarrow as pa

from splitsize_core.data.reading.body import read_body
from splitsize_core.data.reading.grid import Grid
from splitsize_core.data.reading.header import HEAD_ROWS, find_layout
from splitsize_core.data.reading.limits import check_shape
from splitsize_core.data.reading.separator import chosen_separator, find_separator, first_rows, usual_width
from splitsize_core.errors import Notice, SplitsizeError
from splitsize_core.settings import Settings

LINE_END = re.compile(rb"\r\n?|\n")
SEP_LINE = re.compile(rb'"?sep=(.)"?[,;\t ]*(?:\r\n?|\n)', re.IGNORECASE)
MANY_COMMENTS = re.compile(rb"(?:#(?!\w)[^\r\n]*+(?:\r\n?|\n)){50,}+")
QUOTED = rb'("[^"]*")'
HEAD_BYTES = 2_000_000


def read_delimited(content: bytes, settings: Settings) -> Grid:
    content, encoding = _as_utf8(content, settings.encoding)
    try:
        grid = _read_utf8(content, settings)
    except csv.Error:
        raise SplitsizeError("A cell runs on for pages. Look for a quotation mark that is never closed.") from None
    notices = grid.notices
    if encoding == "cp1252" and settings.encoding is None:
        message = "The file is not UTF-8, so it was read as Windows-1252. If letters look wrong, set the encoding."
        notices += (Notice("encoding_guessed", message),)
    return replace(grid, reading={"format": "text", "encoding": encoding} | grid.reading, notices=notices)


def _read_utf8(content: bytes, settings: Settings) -> Grid:
    start = len(codecs.BOM_UTF8) if content.startswith(codecs.BOM_UTF8) else 0
    declared = SEP_LINE.match(content, start)
    first = max(int(bool(declared)), settings.skip_rows or 0)
    if settings.skip_rows is None and (comments := MANY_COMMENTS.match(content, start)):
        # They would crowd the table out of the head. The last ones stay, as one may hold the names.
        first = len(LINE_END.findall(comments[0])) - 2
    head = _head(content, _after_lines(content, start, first))
    _check_is_table(head)
    given = settings.separator or (declared[1].decode() if declared else None)
    separator = chosen_separator(given) if given else find_separator(head)
    content = _without_padding(content, separator, head)
    start = _after_lines(content, start, first)
    rows, lines = first_rows(_head(content, start), separator, HEAD_ROWS)
    width = usual_width(rows)
    check_shape(0, width)
    if separator == " ":
        rows = [row[1:] if row[:1] == ["#"] and len(row) == width + 1 else row for row in rows]
    layout = find_layout(rows, width, settings, first)
    above = layout.skip_rows - first
    before_body = lines[min(above + layout.header_rows, len(rows))]
    body = pa.py_buffer(content)[_after_lines(content, start, before_body) :]
    cells = read_body(body, separator, width, first + before_body + 1)
    reading = {"separator": separator, "skip_rows": first + lines[above], "header_rows": layout.header_rows}
    return Grid(cells, layout.headers, reading, layout.notices)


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
        raise SplitsizeError("The file is JSON, HTML, XML or PDF, not a table. Save it as CSV, Excel or Parquet.")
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
