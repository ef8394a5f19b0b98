"""What the user typed to say that a value stands for missing: -999, "-200, -999" or age=0."""

import re

import pyarrow.compute as pc

from splitsize_core.errors import SplitsizeError
from splitsize_core.tables.cells import as_text, is_typed, trimmed
from splitsize_core.tables.table import Table, find_column, folded
from splitsize_core.tables.values.numbers import plain_number

# The = in <=3 is part of a code.
EQUALS = re.compile(r"(?<![<>])=")
# Between codes: a semicolon, a comma that is not between two digits, or a space before a negative number.
BETWEEN_CODES = re.compile(r";|(?<!\d),|,(?!\d)|(?<=\d) +(?=[-−]\d)")

Code = tuple[str | None, str]


def declared_codes(table: Table, entry: str, decimal: str) -> list[Code]:
    """Each code in an entry with its column, or with None where it holds for all columns."""
    pieces = [entry]
    if len(EQUALS.findall(entry)) > 1 and _named_column(table, entry) is None:
        pieces = re.split(r"[,;](?=[^,;=]+=)", entry)
    declared: list[Code] = []
    for piece in pieces:
        name, text = _name_and_codes(piece)
        try:
            column = find_column(table, name) if folded(name) else None
        except SplitsizeError as error:
            raise SplitsizeError(f'The missing-value code "{entry}" cannot be used. {error}') from None
        if not (codes := _split(table, column, text.strip(), decimal)):
            raise SplitsizeError(f'"{entry}" gives no code for missing. Write it like -999 or age=-999.')
        declared += [(column, code) for code in codes]
    return declared


def _name_and_codes(entry: str) -> tuple[str, str]:
    *name, codes = EQUALS.split(entry)
    return "=".join(name), codes


def _named_column(table: Table, entry: str) -> str | None:
    name = folded(_name_and_codes(entry)[0])
    return next((column for column in table.cells.columns if folded(column) == name), None)


def _split(table: Table, column: str | None, text: str, decimal: str) -> list[str]:
    """Split a list of codes. A comma can also be part of a code, as in -99,9 or "No, never", so the cells decide."""
    parts = [part.strip() for part in BETWEEN_CODES.split(text) if part.strip()]
    if len(parts) > 1 and _is_held(table, column, text):
        return [text]
    codes: list[str] = []
    for part in parts:
        codes += _split_between_digits(table, column, part, decimal) if "," in part else [part]
    return codes


def _split_between_digits(table: Table, column: str | None, text: str, decimal: str) -> list[str]:
    pieces = text.split(",")
    if (len(pieces) == 2 and decimal == ",") or _is_held(table, column, text.replace(",", ".")):
        return [text]
    grouped = re.fullmatch(r"-?\d{1,3}(,\d{3})+", text)
    if _is_held(table, column, text) or (grouped and _is_held(table, column, "".join(pieces))):
        return ["".join(pieces)] if grouped else [text]
    is_a_list = len(pieces) > 2 or table.cells.empty or all(_is_held(table, column, piece) for piece in pieces)
    return pieces if is_a_list else [text]


def _is_held(table: Table, column: str | None, text: str) -> bool:
    for name in [column] if column else table.cells.columns:
        cells = table.cells[name]
        if is_typed(cells):
            held = cells.dtype.kind in "iuf" and "," not in text and (cells == plain_number(text)).any()
        else:
            held = text.lower() in pc.utf8_lower(trimmed(as_text(cells).unique())).to_pylist()
        if held:
            return True
    return False
