"""Which character separates the cells of a text file."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterator
from itertools import islice
from typing import Any

from splitsize_core.data.reading.profile import Row, is_value
from splitsize_core.errors import SplitsizeError

SEPARATORS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ",", "space": " "}
UNSPLIT = re.compile(r"[\t;|,]|^-?\d+ +\S")
SAMPLE_ROWS = 100


def chosen_separator(typed: str) -> str:
    """The character that the user means, whether typed or named."""
    separator = {**SEPARATORS, "\\t": "\t"}.get(typed.lower(), typed)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
        raise SplitsizeError(f'The separator must be one character or one of {", ".join(SEPARATORS)}, not "{typed}".')
    return separator


def find_separator(head: str) -> str:
    """Of the separators that give most rows one width, the one that leaves the cleanest cells."""
    lines = [line for line in re.split(r"\r\n?|\n", head) if line.strip()]
    text = "\n".join(([line for line in lines if not line.startswith("#")] or lines)[: 4 * SAMPLE_ROWS])
    spaced = "\n".join(line.strip() for line in text.replace("\t", " ").split("\n"))
    steady: dict[str, tuple[float, float]] = {}
    for separator in SEPARATORS.values():
        if separator not in (spaced if separator == " " else text):
            continue
        rows = list(split_rows(spaced if separator == " " else text, separator))
        rows = rows[-SAMPLE_ROWS:]
        width = usual_width(rows)
        alike = [row for row in rows if len(row) == width]
        if width > 1 and (separator != " " or len(alike) >= 0.6 * len(rows)):
            cells = [cell.strip() for row in alike[-5:] for cell in row]
            unsplit = sum(bool(UNSPLIT.search(cell)) and not is_value(cell) for cell in cells)
            # Ordinary text is full of spaces, so they only win outright.
            doubt = bool(unsplit) if separator == " " else unsplit / len(cells)
            steady[separator] = len(alike) / len(rows), doubt
    if not steady:
        return ","
    best = max(share for share, _ in steady.values())
    close = [separator for separator, (share, _) in steady.items() if share >= 0.7 * best]
    return min(close, key=lambda separator: (steady[separator][1], -steady[separator][0]))


def split_rows(text: str, separator: str) -> Iterator[Row]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)


def first_rows(text: str, separator: str, most: int) -> tuple[list[Row], list[int]]:
    """The first rows as typed, and the number of lines before each row and after the last."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
    rows, lines = [], [0]
    for row in islice(reader, most):
        rows.append(row)
        lines.append(reader.line_num)
    return rows, lines


def lines_before(content: Any, separator: str, row: int) -> int:
    reader = csv.reader(io.TextIOWrapper(io.BytesIO(content), "utf-8", newline=""), delimiter=separator)
    deque(islice(reader, row), maxlen=0)
    return reader.line_num


def usual_width(rows: list[Row]) -> int:
    """The number of cells in most rows, where notes and titles of one cell count for little."""
    widths = Counter(len(row) for row in rows if any(row))
    return max(widths, key=lambda width: widths[width] * (1 if width > 1 else 0.25), default=1)
