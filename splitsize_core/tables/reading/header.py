"""Where a table starts among a file's first rows, and what its columns are called."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import accumulate

from splitsize_core.errors import NotATableError, Notice, Remedy, SplitsizeError, private
from splitsize_core.settings import Settings
from splitsize_core.tables.reading.row_profile import PROFILE_ROWS, Row, RowProfile, filled_cells, is_value
from splitsize_core.tables.table import folded
from splitsize_core.wording import counted, listed, quoted

HEAD_ROWS = 400
MOST_HEADER_ROWS = 4
UNIT = re.compile(r"[(\[].*[)\]]|[^\w\s]+|°.*")
CODE = re.compile(r"[A-Za-z]{1,3}[_.]?\d+([_.]?\d+|[a-z])*|[A-Za-z]")
# An export's metadata above a table can look like up to this many rows of data. More rows are the table itself.
MOST_DETAIL_ROWS = 10
# A row of codes may still name a few columns, such as the ID.
SHARE_OF_CODES = 0.7
# What survey tools put under a question that has only one column.
SURVEY_FILLERS = ("Response", "Open-Ended Response")


@dataclass(frozen=True)
class HeaderRows:
    skip_rows: int
    header_rows: int
    headers: tuple[str, ...] | None
    notices: tuple[Notice, ...]
    aliases: tuple[tuple[str, ...], ...]
    """For each column, its other names in a header of several rows."""


def find_header_rows(typed: list[Row], width: int, settings: Settings, first: int = 0) -> HeaderRows:
    """Find the rows above the table and its header. `typed` are the file's rows from number `first` on."""
    rows = [[cell.strip() for cell in row] for row in typed]
    if not any(map(any, rows)):
        if settings.skip_rows:
            raise SplitsizeError(f"The file is empty below the {counted(first, 'row')} skipped. Skip fewer.")
        raise NotATableError("The file is empty. Choose one that holds a table.")
    body = RowProfile(rows, width)
    start, count = _header_block(rows, body, from_top=settings.skip_rows is not None)
    if settings.header_rows is not None:
        if settings.skip_rows is not None:
            start = 0
        elif count > settings.header_rows > 0:
            start += min(_names_row(rows[start : start + count]), count - settings.header_rows)
        count = settings.header_rows
    block = typed[start : start + count]
    headers = _headers(block, body, first + start, settings.target) if block else None
    notices = []
    before = rows[start - 1] if start and settings.header_rows is None else []
    if (
        not count
        and filled_cells(before) > width
        and body.has_words_for_values(before)
        and before[0][:1] not in ("#", "@", "%")
    ):
        raise _header_width_error(before, first + start - 1, body)
    if headers and len(block[0]) == body.used_width - 1:
        message = "The header has one name too few. The first column is taken to be the one without a name."
        notices.append(Notice("short_header", message, severity="warning"))
    if settings.skip_rows is None and (above := [row for row in rows[:start] if any(row)]):
        first_line = private(f", from {quoted(_line(above[0]))}")
        message = f"Skipped {counted(first + start, 'line')} above the table{first_line}."
        notices.append(Notice("lines_skipped", message))
    if settings.header_rows is None and count != 1:
        notices.append(_header_notice(count, first + start, headers))
    return HeaderRows(first + start, count, headers, tuple(notices), _aliases(block, body.width))


def unique_names(headers: tuple[str, ...]) -> tuple[list[str], list[Notice]]:
    """A name for every column, with blank and repeated ones made distinct."""
    tidy = [" ".join(unicodedata.normalize("NFC", header).replace("\ufeff", "").split()) for header in headers]
    names: list[str] = []
    taken, given = set(tidy), set[str]()
    for place, header in enumerate(tidy, start=1):
        name = stem = header or f"column_{place}"
        copy = 1
        while name in taken and (name != header or name in given):
            copy += 1
            name = f"{stem}_{copy}"
        names.append(name)
        taken.add(name)
        given.add(name)
    renamed = tuple(name for name, header in zip(names, tidy, strict=True) if name != header)
    if not renamed or not any(tidy):
        return names, []
    message = f"Columns with a blank or repeated name are called {listed(renamed)} here."
    return names, [Notice("columns_renamed", message, renamed)]


def _header_block(rows: list[Row], body: RowProfile, *, from_top: bool) -> tuple[int, int]:
    """Return the position of the header and its number of rows. Without a header, return the first data row and 0."""
    spanning = [at for at, row in enumerate(rows) if body.spans(row)]
    filled = next(at for at, row in enumerate(rows) if any(row))
    top = filled if from_top or not spanning else _first_of_table(rows, spanning, body)
    if not body.is_names(rows[top]):
        return top, 0
    end = top + 1
    while end - top < MOST_HEADER_ROWS and end < len(rows) - 1 and _continues_header(rows[end], body):
        end += 1
    if end == top + 1 < len(rows) - 1 and _lists_options(rows[end], rows[top], body):
        end += 1
    if top and not from_top and len(rows[top - 1]) >= body.used_width and filled_cells(rows[top - 1]) >= 2:
        top = top if any(map(is_value, rows[top - 1])) else top - 1
    return top, end - top


def _first_of_table(rows: list[Row], spanning: list[int], body: RowProfile) -> int:
    """Find the table's first row. Metadata above it can be as wide as the table, so a later row of names wins."""
    top = spanning[0]
    like_data = 0
    for at in spanning[1:PROFILE_ROWS]:
        row = rows[at]
        wider = filled_cells(row) > max(map(filled_cells, rows[top:at]))
        after_gap = not any(rows[at - 1]) and filled_cells(row) >= body.filled and like_data <= MOST_DETAIL_ROWS
        after_comment = rows[at - 1][:1] != [] and rows[at - 1][0].startswith("#") and not like_data
        fresh_start = after_gap or (wider and not like_data) or after_comment
        names = body.has_words_for_values(row) or (not body.value_columns and wider and not body.repeated_texts(row))
        if fresh_start and names and row != rows[top] and not _are_units(row):
            top = at
        elif body.values(row) and filled_cells(row) >= body.filled:
            like_data += 1
    above = rows[top - 1] if top else []
    # Names that a merged cell leaves blank are in the row above.
    return top - 1 if top - 1 in spanning and body.has_words_for_values(above) and above[0][:1] != "#" else top


def _continues_header(row: Row, body: RowProfile) -> bool:
    if body.value_columns:
        return body.has_words_for_values(row) and not body.repeated_texts(row) and len(row) >= body.used_width - 1
    return _are_units(row) and not body.repeated_texts(row) and any(cell[:1] in ("(", "[") for cell in row)


def _lists_options(row: Row, names: Row, body: RowProfile) -> bool:
    """Whether `row` is a survey's second header row, which lists options that appear again below it as answers.

    A row of data may show any one of the signs of such a row, so two signs are required.
    """
    if len(row) < len(names) or not any(row) or body.values(row):
        return False
    under_blanks = [cell for name, cell in zip(names[: body.used_width], row, strict=False) if not name]
    skips_a_column = any(not row[place] for place in body.always_filled if place < len(row))
    signs = (
        skips_a_column,
        any(under_blanks[1:] if not names[0] else under_blanks) and all(under_blanks),
        body.unique_texts(row) >= 2,
        _are_codes(names) and body.unique_texts(row) > filled_cells(row) / 2,
        any(cell in SURVEY_FILLERS for cell in row) and body.unique_texts(row) > 0,
    )
    return sum(signs) >= 2


def _are_codes(row: Row) -> bool:
    """Whether the row holds codes, such as X1, X2, Y or Q1, Q2a, instead of descriptive names."""
    cells = [cell.strip() for cell in row if cell.strip()]
    codes = [cell for cell in cells if CODE.fullmatch(cell)]
    return len(codes) >= SHARE_OF_CODES * len(cells) and sum(len(code) > 1 for code in codes) >= 2


def _are_units(row: Row) -> bool:
    return sum(bool(UNIT.fullmatch(cell)) for cell in row) > filled_cells(row) / 2


def _names_row(block: list[Row]) -> int:
    """Choose the header row that tells the columns apart best, rather than a row of group names or units."""

    def merit(at: int) -> tuple[bool, bool, int]:
        row = block[at]
        distinct = len(set(row) - {""})
        widest = max(map(filled_cells, block))
        # A first column of row names often has no name.
        complete = bool(row) and distinct >= (widest if row[0] else widest - 1)
        return not _are_units(row), complete and distinct == filled_cells(row) and at == 0, distinct + filled_cells(row)

    return max(range(len(block)), key=merit)


def _row_to_name_by(block: list[Row], target: str | None) -> int:
    """Choose the header row that names the columns: descriptions before codes, unless the target is given as a code."""
    if len(block) < 2:
        return 0
    for codes, words in ((0, 1), (1, 0)):
        described = len(set(block[words]) - {""}) >= filled_cells(block[codes]) and not _are_units(block[words])
        if _are_codes(block[codes]) and not _are_codes(block[words]) and described:
            by_code = target is not None and folded(target) in set(map(folded, block[codes]))
            return codes if by_code else words
    return 0 if any(cell in SURVEY_FILLERS for cell in block[1]) else _names_row(block)


def _aliases(block: list[Row], width: int) -> tuple[tuple[str, ...], ...]:
    rows = [[cell.strip() for cell in row[:width]] for row in block]
    if len(rows) < 2 or any(len(row) < width for row in rows):
        return ()
    joined = [f"{group} {cell}" for group, cell in zip(accumulate(rows[0], _carried), rows[1], strict=True)]
    return tuple(zip(*rows, joined, strict=True))


def _headers(block: list[Row], body: RowProfile, first: int, target: str | None) -> tuple[str, ...]:
    # R leaves out the name of its first column, which holds row names and so is never a measurement.
    if not any(re.fullmatch(r"-?\d*[.,]\d+", row[0]) for row in body.rows):
        block = [["", *row] if len(row) == body.used_width - 1 else row for row in block]
    best = _row_to_name_by([[cell.strip() for cell in row] for row in block], target)
    if len(block[best]) < body.used_width or "".join(block[best][body.width :]).strip():
        raise _header_width_error(block[best], first + best, body)
    block = [(row + [""] * body.width)[: body.width] for row in block]
    names = [re.sub(r"^#+ +(?!of )(?=\w)", "", block[best][0]), *block[best][1:]]
    others = [row for at, row in enumerate(block) if at != best and not _are_units(row)]
    if not others:
        return tuple(names)
    other = [cell.strip() for cell in others[0]]
    upper, lower = (other, names) if best else (names, other)
    groups: Row = list(accumulate(upper, _carried))
    unclear = [names.count(name) > 1 if name.strip() else bool(other[at]) for at, name in enumerate(names)]
    # A group's name stands above the group's first column, so that column needs its lower name just as the others do.
    for at in range(len(names) - 1):
        if not best and unclear[at + 1] and not names[at + 1].strip():
            unclear[at] = True
    return tuple(f"{groups[at]} {lower[at].strip()}".strip() if unclear[at] else name for at, name in enumerate(names))


def _header_width_error(names: Row, at: int, body: RowProfile) -> SplitsizeError:
    return SplitsizeError(
        f"Line {at + 1} has {counted(len(names), 'column name')}, but the rows below have "
        f"{counted(body.width, 'cell')}. Correct that line, or set the separator or the rows to skip."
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


def _line(row: Row) -> str:
    return " ".join(filter(None, row))
