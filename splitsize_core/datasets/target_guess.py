"""Which column the user has probably come to predict."""

from typing import NamedTuple

import pandas as pd

from splitsize_core.datasets.target import TARGET_NAMES
from splitsize_core.settings import MAX_CLASSES, Settings
from splitsize_core.tables.cells import sample_positions
from splitsize_core.tables.columns import ColumnReader
from splitsize_core.tables.names import named_like_id
from splitsize_core.tables.table import Table, folded

# Other names of targets are also given to features, such as a ticket's class or an earlier default.
_NEVER_A_FEATURE = ("target", "outcome", "churn", "survived")
_ROWS_SAMPLED, _COLUMNS_AT_EACH_END = 1_000, 30


class TargetGuess(NamedTuple):
    ranked: list[str]
    """Every column, with the likely targets first."""
    evident: str | None
    """The target, where it is unmistakable."""
    constant: list[str]
    """Columns that are named or placed like the target, but hold only one value."""


def guess_target(table: Table) -> TargetGuess:
    """Only a name makes a target evident. A place at either end of the table, or two values, makes it likely."""
    names: list[str] = list(table.cells.columns)
    named = [name for name in names if folded(name) in TARGET_NAMES]
    if "x" in map(folded, names):
        named = [name for name in named if folded(name) != "y"]  # It may be a coordinate.
    sizes = _value_counts(table, [*names[:_COLUMNS_AT_EACH_END], *names[-_COLUMNS_AT_EACH_END:], *named])
    usable = [name for name in names if sizes.get(name, 0) > 1 and not named_like_id(name)]
    sure = [name for name in named if folded(name) in _NEVER_A_FEATURE or name == names[-1]]

    def doubt(name: str) -> tuple[bool, ...]:
        ends = name in usable[-1:], name in usable[:1]
        return tuple(not sign for sign in (name in usable, name in sure, *ends, name in named, sizes.get(name) == 2))

    evident = sure[0] if len(sure) == 1 and sure[0] in usable else None
    constant = [] if evident else [name for name in dict.fromkeys([*named, names[-1]]) if sizes.get(name) == 1]
    return TargetGuess(sorted(names, key=doubt), evident, [name for name in constant if _is_constant(table, name)])


def _value_counts(table: Table, names: list[str]) -> dict[str, int]:
    """How many values each column has in a sample, for those that hold numbers or classes."""
    rows = table.data_rows()
    sample = table.cells.iloc[rows[sample_positions(len(rows), _ROWS_SAMPLED)]]
    reader, sizes = ColumnReader(Table("", "", sample, None, table.reading), Settings()), {}
    for name in dict.fromkeys(names):
        column = reader.read(name)
        size = len(pd.unique(column.values[~column.missing]))
        if column.kind == "number" or (column.kind == "category" and size <= min(MAX_CLASSES, max(len(sample) / 2, 2))):
            sizes[name] = size
    return sizes


def _is_constant(table: Table, name: str) -> bool:
    """A sample can miss a rare class."""
    values = table.cells[name].iloc[table.data_rows()].dropna().drop_duplicates().astype("str")
    return len({folded(value) for value in values} - {""}) == 1
