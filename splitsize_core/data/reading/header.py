"""Where a table starts among a file's first rows, and what its columns are called."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise
from statistics import median

from splitsize_core.data.cells import NO_NUMBER
from splitsize_core.data.dates import LOOKS_DATED
from splitsize_core.data.numbers import LOOKS_NUMERIC
from splitsize_core.data.wording import counted, listed, quoted
from splitsize_core.errors import Notice, Remedy, SplitsizeError
from splitsize_core.settings import Settings

Row = list[str]

HEAD_ROWS = 400
PROFILE_ROWS = 30
MOST_HEADER_ROWS = 4
UNIT = re.compile(r"[(\[].*[)\]]|[^\w\s]+|°.*")


@dataclass(frozen=True)
class Layout:
    skip_rows: int
    header_rows: int
    headers: tuple[str, ...] | None
    notices: tuple[Notice, ...]


class Body:
    """What the data rows look like, from the last of the rows at hand, which no title reaches."""

    def __init__(self, rows: list[Row], width: int) -> None:
        self.width = width
        self.rows = [row for row in rows if len(row) >= width and _filled(row)] or [[""] * width]
        sample = self.rows[len(self.rows) // 2 :][-PROFILE_ROWS:]
        self.filled = median(_filled(row) for row in sample)
        self.valued: list[int] = []
        self.texts: dict[int, Counter[str]] = {}
        for place in range(width):
            cells = [row[place] for row in sample if not _is_missing(row[place])]
            if cells and sum(map(is_value, cells)) >= 0.7 * len(cells):
                self.valued.append(place)
            elif cells:
                self.texts[place] = Counter(row[place] for row in self.rows)
        used = [*self.valued, *self.texts]
        self.reach = max(used, default=0) + 1

    def spans(self, row: Row) -> bool:
        """Whether a row is wide enough to belong to the table, as a title is not."""
        least = max(min(2, self.filled - 1), self.filled / 2, 1)
        return len(row) >= self.reach - 1 and _filled(row) >= least and not any(row[self.width :])

    def values(self, row: Row) -> int:
        return sum(is_value(cell) for cell in self._under_values(row))

    def words(self, row: Row) -> int:
        return sum(not is_value(cell) and not _is_missing(cell) for cell in self._under_values(row))

    def echoes(self, row: Row) -> int:
        """How many of a row's texts come again in their own column, as levels do and names do not."""
        copies = self.rows.count(row)
        cells = [(row[place], seen) for place, seen in self.texts.items() if place < len(row)]
        return sum(seen[cell] > copies for cell, seen in cells if not _is_missing(cell))

    def is_wordy(self, row: Row) -> bool:
        """Whether a row has words where the data has values, as names and units do."""
        words = self.words(row)
        return words > 0 and words > 3 * self.values(row) and self.echoes(row) <= words / 2

    def is_names(self, row: Row) -> bool:
        """The closer call, for a first row with numbers in it (years, say) or a table of nothing but text."""
        if self.echoes(row) > len(self.texts) / 2:
            return False
        if not self.valued or self.is_wordy(row):
            return True
        cells = self._under_values(row)
        whole = [int(cell) for cell in cells if cell.isdecimal()]
        steps = {after - before for before, after in pairwise(whole)}
        counts_up = len(whole) >= max(3, len(cells) - 1) and len(steps) == 1 and min(steps) > 0
        later = [self._under_values(other) for other in self.rows if other != row]
        if counts_up and not all(any(other[i] == cell for other in later) for i, cell in enumerate(cells)):
            return True
        if len(set(filter(None, row))) < _filled(row) or self.echoes(row):
            return False
        few_levels = [place for place, seen in self.texts.items() if len(seen) <= len(self.rows) / 10]
        return self.words(row) > 0 or any(not _is_missing(row[at]) for at in few_levels if at < len(row))

    def _under_values(self, row: Row) -> Row:
        return [row[place] for place in self.valued if place < len(row)]


def find_layout(typed: list[Row], width: int, settings: Settings, first: int = 0) -> Layout:
    """Find the rows above the table and its header. `typed` are the file's rows from number `first` on."""
    rows = [[cell.strip() for cell in row] for row in typed]
    if not any(map(any, rows)):
        below = f" below the {counted(first, 'row')} skipped. Skip fewer" if settings.skip_rows else None
        raise SplitsizeError(f"The file is empty{below or '. Choose one that holds a table'}.")
    body = Body(rows, width)
    start, count = _header_block(rows, body, from_top=settings.skip_rows is not None)
    if settings.header_rows is not None:
        if settings.skip_rows is not None:
            start = 0
        elif count > settings.header_rows > 0:
            start += min(_names_row(rows[start : start + count]), count - settings.header_rows)
        count = settings.header_rows
    block = typed[start : start + count]
    headers = _headers(block, body, first + start) if block else None
    notices = []
    if settings.skip_rows is None and (above := [row for row in rows[:start] if any(row)]):
        message = f"Skipped {counted(first + start, 'line')} above the table, from {quoted(_line(above[0]))}."
        notices.append(Notice("lines_skipped", message))
    if settings.header_rows is None and count != 1:
        notices.append(_header_notice(count, first + start, headers))
    return Layout(first + start, count, headers, tuple(notices))


def unique_names(headers: tuple[str, ...]) -> tuple[list[str], list[Notice]]:
    """A name for every column, with blank and repeated ones made distinct."""
    tidy = [
        " ".join(unicodedata.normalize("NFC", header).replace("\ufeff", "").split()) for header in headers
    ]
    names: list[str] = []
    taken = set(tidy)
    for place, header in enumerate(tidy, start=1):
        name = stem = header or f"column_{place}"
        copy = 1
        while name in taken and (name != header or name in names):
            copy += 1
            name = f"{stem}_{copy}"
        names.append(name)
        taken.add(name)
    renamed = tuple(name for name, header in zip(names, tidy, strict=True) if name != header)
    if not renamed or not any(tidy):
        return names, []
    message = f"Columns with a blank or repeated name are called {listed(renamed)} here."
    return names, [Notice("columns_renamed", message, renamed)]


@lru_cache(maxsize=4096)
def is_value(cell: str) -> bool:
    return bool(LOOKS_NUMERIC.fullmatch(cell) or LOOKS_DATED.match(cell))


def _header_block(rows: list[Row], body: Body, *, from_top: bool) -> tuple[int, int]:
    """The first header row and their number; or the first data row and 0."""
    spanning = [at for at, row in enumerate(rows) if body.spans(row)]
    filled = next(at for at, row in enumerate(rows) if any(row))
    top = filled if from_top or not spanning else _first_of_table(rows, spanning, body)
    if not body.is_names(rows[top]):
        return top, 0
    end = top + 1
    while end - top < MOST_HEADER_ROWS and end < len(rows) - 1 and _continues_header(rows[end], body):
        end += 1
    if top and not from_top and len(rows[top - 1]) >= body.reach and _filled(rows[top - 1]) >= 2:
        top -= not any(map(is_value, rows[top - 1]))
    return top, end - top


def _first_of_table(rows: list[Row], spanning: list[int], body: Body) -> int:
    """Export details can be as wide as a narrow table, so a later row of names outranks them."""
    top = spanning[0]
    like_data = 0
    for at in spanning[1:PROFILE_ROWS]:
        row = rows[at]
        wider = _filled(row) > max(map(_filled, rows[top:at]))
        after_gap = not any(rows[at - 1]) and _filled(row) >= body.filled and like_data <= 10
        after_comment = rows[at - 1][:1] != [] and rows[at - 1][0].startswith("#") and not like_data
        fresh_start = after_gap or (wider and not like_data) or after_comment
        names = body.is_wordy(row) or (not body.valued and wider and not body.echoes(row))
        if fresh_start and names and row != rows[top] and not _are_units(row):
            top = at
        elif body.values(row) and _filled(row) >= body.filled:
            like_data += 1
    above = rows[top - 1] if top else []
    # Names that a merged cell leaves blank are in the row above.
    return top - 1 if top - 1 in spanning and body.is_wordy(above) and above[0][:1] != "#" else top


def _continues_header(row: Row, body: Body) -> bool:
    if body.valued:
        return body.is_wordy(row) and not body.echoes(row) and len(row) >= body.reach - 1
    return _are_units(row) and not body.echoes(row) and any(cell[:1] in ("(", "[") for cell in row)


def _are_units(row: Row) -> bool:
    return sum(bool(UNIT.fullmatch(cell)) for cell in row) > _filled(row) / 2


def _names_row(block: list[Row]) -> int:
    """Of several header rows, the one that tells the columns apart best: not groups, not units."""
    return max(range(len(block)), key=lambda at: (not _are_units(block[at]), len(set(block[at]) - {""}), -at))


def _headers(block: list[Row], body: Body, first: int) -> tuple[str, ...]:
    # R leaves out the name of its first column, which holds row names.
    block = [["", *row] if len(row) == body.reach - 1 else row for row in block]
    best = _names_row([[cell.strip() for cell in row] for row in block])
    if len(block[best]) < body.reach or "".join(block[best][body.width :]).strip():
        raise SplitsizeError(
            f"Line {first + best + 1} has {counted(len(block[best]), 'column name')}, but the rows below have "
            f"{counted(body.width, 'cell')}. Correct that line, or set the separator or the rows to skip."
        )
    block = [(row + [""] * body.width)[: body.width] for row in block]
    names = [re.sub(r"^#+ +(?!of )(?=\w)", "", block[best][0]), *block[best][1:]]
    others = [row for at, row in enumerate(block) if at != best and not _are_units(row)]
    if not others:
        return tuple(names)
    other = [cell.strip() for cell in others[0]]
    upper, lower = (other, names) if best else (names, other)
    groups: Row = list(accumulate(upper, _carried))
    repeated = {name for name, count in Counter(names).items() if count > 1 or not name.strip()}
    return tuple(
        f"{groups[at]} {lower[at].strip()}".strip() if name in repeated and (name or other[at]) else name
        for at, name in enumerate(names)
    )


def _carried(group: str, cell: str) -> str:
    """A merged cell names the columns to its right too."""
    return cell.strip() or group


def _header_notice(count: int, skipped: int, headers: tuple[str, ...] | None) -> Notice:
    one_row = {"skip_rows": skipped, "header_rows": 1}
    if headers is None:
        message = 'The first row looks like data, so the columns are called "column_1", "column_2" and so on.'
        return Notice("no_header", message, remedies=(Remedy("Use the first row as names", one_row),))
    message = f"The header takes {count} rows, which are not data. The names are {listed(headers, most=3)}."
    return Notice("header_rows", message, remedies=(Remedy("Use only the first row as names", one_row),))


def _is_missing(cell: str) -> bool:
    return cell.lower() in NO_NUMBER


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def _line(row: Row) -> str:
    return " ".join(filter(None, row))
