"""Which character separates the cells of a text file."""

import _csv
import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from splitsize_core.errors import SplitsizeError
from splitsize_core.settings import MAX_BYTES
from splitsize_core.tables.reading.row_profile import Row, is_value

SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "pipe": "|", "space": " "}
UNSPLIT = re.compile(r"[\t;|,]|^-?\d+ +\S")
QUOTED_CELL = re.compile(r""""(?<![^,;|\t\r\n]")(?:[^"]++|"")*+(?:"(?![^,;|\t\r\n])|\Z)""")
SAMPLE_ROWS = 100
# A header, with any titles above it, lies within this many lines.
TOP_LINES = 10
# Titles and notes lower the share of regular rows even for the right separator. So every separator that reaches this
# fraction of the best share remains a candidate.
CLOSE_SHARE = 0.7
LEAST_SHARE_FOR_SPACES = 0.6
# To be proposed in place of the separator in use, another must give this share of the rows one width.
EVEN_SHARE = 0.9
MOST_MARKS_TRIED = 10

# Python's default of 131,072 characters refuses a column of documents. It cannot be set for one reader alone.
csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))


def chosen_separator(typed: str) -> str:
    """The character that the user means, whether typed or named."""
    separator = {**SEPARATORS, "\\t": "\t"}.get(typed.lower(), typed)
    if len(separator) != 1 or separator in "\r\n":
        raise SplitsizeError(f'The separator must be one character or one of {", ".join(SEPARATORS)}, not "{typed}".')
    return separator


@dataclass(frozen=True)
class SeparatorMatch:
    """How well one separator divides the first lines."""

    share: float
    """The share of rows that have the usual width."""
    unsplit: float
    """The share of cells that still hold a possible separator."""
    start: int
    """The first line of the usual width: 0 where the header fits too."""


def find_separators(head: str) -> list[str]:
    """The likeliest separator, and after it any other that divides every line just as evenly."""
    text = _sample(head)
    matches = {separator: match for separator in SEPARATORS.values() if (match := _match(text, separator))}
    if not matches:
        return [","]
    best = max(match.share for match in matches.values())
    close = {separator: match for separator, match in matches.items() if match.share >= CLOSE_SHARE * best}
    # A mark that divides the rows but not their header, as the pipes in "red|big" do, belongs to the cells.
    marks = [match for separator, match in close.items() if separator != " "]
    start = min((match.start for match in marks if match.share == best), default=TOP_LINES)
    ranked = sorted(close, key=lambda mark: (close[mark].start > start, close[mark].unsplit, -close[mark].share))
    rivals = [mark for mark in ranked[1:] if mark != " " and close[mark].share == 1 and close[mark].start == 0]
    return [ranked[0], *rivals] if close[ranked[0]].unsplit else ranked[:1]


def better_separator(head: str, used: str) -> str | None:
    """A character that divides the header and the rows evenly, where the separator in use does not."""
    text = _sample(head)
    own = _match(text, used)
    if own and own.start == 0 and own.share == 1:
        return None
    # The last characters in this class are common within names and numbers.
    marks = re.findall(r"[^\w\s()\[\]\"'./%-]", text.partition("\n")[0]) if own is None else []
    for mark in dict.fromkeys([find_separators(head)[0], *marks[:MOST_MARKS_TRIED]]):
        match = _match(text, mark) if mark != used else None
        if match and match.share >= EVEN_SHARE and (own is None or match.unsplit < own.unsplit):
            return mark
    return None


def separator_words(separator: str) -> str:
    """A separator as the user would type it."""
    return {"\t": '"tab"', " ": '"space"'}.get(separator, f'"{separator}"')


def _sample(head: str) -> str:
    """The first lines, without comments and empty lines."""
    # The lines of one long cell must not pass for the rows of the table.
    head = QUOTED_CELL.sub(lambda cell: '""' if "\n" in cell[0] else cell[0], head)
    lines = [line for line in head.replace("\r", "\n").split("\n") if line.strip()]
    return "\n".join(([line for line in lines if not line.startswith("#")] or lines)[: 4 * SAMPLE_ROWS])


def _match(text: str, separator: str) -> SeparatorMatch | None:
    if separator == " ":
        text = "\n".join(line.strip() for line in text.replace("\t", " ").split("\n"))
    if separator not in text:
        return None
    every_row = list(split_rows(text, separator))
    rows = every_row[-SAMPLE_ROWS:]
    width = usual_width(rows)
    alike = [row for row in rows if len(row) == width]
    if width == 1 or (separator == " " and len(alike) < LEAST_SHARE_FOR_SPACES * len(rows)):
        return None
    cells = [cell.strip() for row in alike[-5:] for cell in row]
    unsplit = sum(bool(UNSPLIT.search(cell)) and not is_value(cell) for cell in cells) / len(cells)
    if separator == " " and unsplit:
        # Ordinary text is full of spaces, so a space counts as the separator only if no cell holds another separator.
        unsplit = 1.0
    start = next((at for at, row in enumerate(every_row[:TOP_LINES]) if len(row) == width), TOP_LINES)
    return SeparatorMatch(len(alike) / len(rows), unsplit, start)


def split_rows(text: str, separator: str) -> Iterator[Row]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)


def first_rows(content: bytes, separator: str, most: int) -> tuple[list[Row], list[int]]:
    """The first rows as typed, and the number of lines before each row and after the last."""
    reader = _reader(content, separator)
    rows, lines = [], [0]
    for row in islice(reader, most):
        rows.append(row)
        lines.append(reader.line_num)
    return rows, lines


def lines_before(content: Any, separator: str, row: int) -> int:
    reader = _reader(content, separator)
    deque(islice(reader, row), maxlen=0)
    return reader.line_num


def _reader(content: Any, separator: str) -> "_csv.Reader":
    return csv.reader(io.TextIOWrapper(io.BytesIO(content), "utf-8", "ignore", newline=""), delimiter=separator)


def usual_width(rows: list[Row]) -> int:
    """Return the most common number of cells in a row. Rows of one cell, such as notes and titles, get less weight."""
    widths = Counter(len(row) for row in rows if any(row))
    return max(widths, key=lambda width: widths[width] * (1 if width > 1 else 0.25), default=1)
