"""Names for a key or a time that has no column of its own: "sample (without last part)", "store+item", "year+month"."""

import re

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from splitsize_core.tables.cells import TEXT, as_text, trimmed
from splitsize_core.tables.table import Table, find_column, folded

JOIN = "+"
FILLED_DOWN = "filled down"
RULE = r"filled down|without (?:first|last) part|without last [1-9] digits?|part [1-9]|parts 1-[2-9]"
DERIVED_NAME = re.compile(rf"(?is)\s*(?P<column>.+?) *\((?P<rule>{RULE})\)\s*")
# These are ASCII classes, because Unicode's classes of letters and digits are slow to compile.
MARK = "[[:punct:][:space:]]"
LETTER_OR_DIGIT = "[^[:punct:][:space:]]"
EXTENSION = r"\.[A-Za-z][A-Za-z0-9]{1,3}"


def derived_name(column: str, rule: str) -> str:
    return f"{column} ({rule})"


def find_derived(table: Table, name: str) -> tuple[str, str] | None:
    """The column and the rule in a derived name. A real column of that name comes first."""
    found = DERIVED_NAME.fullmatch(name)
    if not found or folded(name) in map(folded, table.cells.columns):
        return None
    return find_column(table, found["column"]), found["rule"].lower()


def find_joined(table: Table, name: str) -> list[str] | None:
    """The columns of a key or a time that is spread over several. A real column of that name comes first."""
    if JOIN not in name or folded(name) in map(folded, table.cells.columns):
        return None
    return [find_column(table, part) for part in name.split(JOIN)]


def source_column(table: Table, name: str) -> str:
    """The column that a name stands for or is worked out from. Of a joined time, it is the year or the date."""
    derived = find_derived(table, name) or find_joined(table, name)
    return derived[0] if derived else find_column(table, name)


def key_columns(table: Table, name: str | None) -> list[str]:
    """Every column that a group, a series or a time is read from."""
    if name is None:
        return []
    return (
        [source_column(table, name)]
        if find_derived(table, name)
        else find_joined(table, name) or [find_column(table, name)]
    )


def derive(cells: pd.Series, rule: str) -> pd.Series:
    """The subject of each cell. A cell that lacks the part is a subject of its own.

    >>> cells = pd.Series(["phon_S01_1", "S02T4", ""])
    >>> derive(cells, "without last part").tolist(), derive(cells, "part 2").tolist()
    (['phon_S01', 'S02T4', ''], ['S01', 'T4', ''])
    """
    text = trimmed(as_text(cells))
    if rule == FILLED_DOWN:
        subjects = pc.fill_null_forward(pc.if_else(pc.equal(text, ""), None, text))
    elif rule == "without last part":
        subjects = pc.replace_substring_regex(
            text, rf"({LETTER_OR_DIGIT}){MARK}+{LETTER_OR_DIGIT}+(?:{EXTENSION})?$", r"\1"
        )
    elif rule == "without first part":
        subjects = pc.replace_substring_regex(text, rf"^{LETTER_OR_DIGIT}+{MARK}+({LETTER_OR_DIGIT})", r"\1")
    elif rule.startswith("without last"):
        subjects = pc.replace_substring_regex(text, rf"(.)\d{{{rule.split()[2]}}}(\.0)?$", r"\1")
    else:
        last = int(rule[-1])
        chosen = pc.list_slice(parts_of(text), 0 if rule.startswith("parts") else last - 1, last)
        joined = pc.binary_join(chosen, pa.scalar(" ", text.type))
        subjects = pc.if_else(pc.equal(joined, ""), text, joined)
    return pd.Series(subjects, index=cells.index, dtype=TEXT)


def parts_of(text: pa.Array) -> pa.Array:
    """A part ends at punctuation or a space, and where digits give way to letters."""
    spaced = pc.replace_substring_regex(pc.replace_substring_regex(text, r"(\d)(\D)", r"\1 \2"), f"{MARK}+", " ")
    return pc.split_pattern(pc.utf8_trim(spaced, " "), " ")
