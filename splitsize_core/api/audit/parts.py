"""A split's files as one table, with the part that each row was given."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import combinations, compress
from typing import Any

import numpy as np
import pandas as pd

from splitsize_core.arrays import Rows
from splitsize_core.datasets.target import NO, YES
from splitsize_core.errors import Notice, SplitsizeError
from splitsize_core.settings import READING_FIELDS, Settings
from splitsize_core.splitting.final_split import PART_WORDS, PARTS
from splitsize_core.tables.cells import TEXT, is_typed, spelled
from splitsize_core.tables.columns import Column, ColumnReader
from splitsize_core.tables.derived import key_columns
from splitsize_core.tables.names import name_words
from splitsize_core.tables.reading.raw_table import check_shape
from splitsize_core.tables.table import Table, find_column, folded
from splitsize_core.wording import joined, listed, quoted

TRAIN, VALIDATION, TEST = range(len(PARTS))
NO_PART = -1

_SPELLINGS = {
    **dict.fromkeys(("train", "training", "trainset", "tr", "trn", "fit", "learn", "learning"), TRAIN),
    **dict.fromkeys(("validation", "validate", "valid", "val", "va", "dev", "tune", "tuning"), VALIDATION),
    **dict.fromkeys(("test", "testing", "testset", "te", "tst", "holdout", "hold", "eval", "evaluation"), TEST),
    **dict.fromkeys(("dropped", "unused", "excluded"), NO_PART),
}
_NOTATION = ("decimal", "date_order")


@dataclass(frozen=True, eq=False)
class GivenSplit:
    table: Table
    """Every part's rows, in the columns that all of them have. A target that a part lacks is blank."""
    part: Rows
    """For each row of `table`, an index into `PARTS`, or `NO_PART`."""
    files: dict[str, str]
    """Each part's file name."""
    notices: tuple[Notice, ...] = ()
    unshared: tuple[str, ...] = ()
    """The columns that only some parts have."""
    rewritten: tuple[str, ...] = ()
    """The columns that the parts write in different notations, and that `table` has in one."""
    part_column: str | None = None
    has_frames: bool = False
    """Whether a part came from memory, and so cannot be opened again."""

    def without_unshared(self, settings: Settings) -> Settings:
        """Remove from `exclude` the columns that only some parts have, since they are left out already."""
        gone = set(map(folded, self.unshared))
        return settings.change(exclude=[name for name in settings.exclude if folded(name) not in gone])


def from_files(tables: Mapping[str, Table], settings: Settings, group: str | None = None) -> GivenSplit:
    """`tables` holds "train", "test" and perhaps "validation". Columns take the training file's spelling."""
    tables = {part: tables[part] for part in PARTS if part in tables}
    _refuse_repeats(tables)
    train = tables["train"]
    target = find_column(train, str(settings.target))
    notices: list[Notice] = []
    tables = {part: _with_names_of(train, table, target, notices) for part, table in tables.items()}
    columns = _common_columns(tables, target, notices)
    for role, name in (("group", group), ("time", settings.time)):
        if any(column not in columns for column in key_columns(train, name)):
            raise SplitsizeError(f"The {role} column {quoted(name)} must be in every part, and one lacks it.")
    sizes = [len(table.cells) for table in tables.values()]
    check_shape(sum(sizes), len(columns))
    notation, guessed = _notation(list(tables.values()))
    # A part too small to show its decimal mark or its order of day and month follows the others.
    settled = [
        replace(table, reading=table.reading | {key: notation[key] for key in table.guessed}, guessed=guessed)
        for table in tables.values()
    ]
    rewritten: list[str] = []
    cells = {name: _joined_column(name, settled, settings, notation.get("decimal"), rewritten) for name in columns}
    set_aside: dict[str, Rows] = {}
    for start, table in zip(np.cumsum([0, *sizes]), settled, strict=False):
        for reason, rows in table.set_aside.items():
            set_aside[reason] = np.r_[set_aside.get(reason, rows[:0]), rows + start]
    headers = dict(zip(train.cells.columns, train.headers or (), strict=False))
    table = Table(
        name=joined(dict.fromkeys(table.name for table in settled)),
        sha256=hashlib.sha256("".join(table.sha256 for table in settled).encode()).hexdigest(),
        cells=pd.DataFrame(cells, copy=False),
        headers=tuple(headers[name] for name in columns) if headers else None,
        reading=train.reading | notation,
        notices=tuple({notice.message: notice for table in settled for notice in table.notices}.values()),
        set_aside=set_aside,
        guessed=guessed,
        aliases={name: others for name, others in train.aliases.items() if name in columns},
    )
    part = np.repeat([PARTS.index(part) for part in tables], sizes)
    unshared = tuple(name for each in settled for name in each.cells.columns if name not in columns)
    files = {part: each.name for part, each in tables.items()}
    return GivenSplit(
        table, part, files, tuple(notices), unshared, tuple(rewritten), has_frames=any(map(_is_frame, settled))
    )


def from_part_column(table: Table, column: str, settings: Settings) -> GivenSplit:
    column = find_column(table, column)
    if column == find_column(table, str(settings.target)):
        raise SplitsizeError(f"{quoted(column)} cannot be both the target and the part column. Choose another.")
    labels = ColumnReader(table, Settings()).read(column, "category").values
    meanings, notices = _part_meanings(column, pd.Series(labels).value_counts())
    part = np.full(len(table.cells), NO_PART)
    part[table.data_rows()] = np.array([*(meanings[label] for label in labels.categories), NO_PART])[labels.codes]
    unplaced = np.intersect1d(np.flatnonzero(part == NO_PART), table.data_rows())
    set_aside = table.set_aside | ({"in no part": unplaced} if len(unplaced) else {})
    rest = replace(without_columns(table, [column]), set_aside=set_aside)
    files = {name: table.name for index, name in enumerate(PARTS) if index in meanings.values()}
    return GivenSplit(rest, part, files, tuple(notices), part_column=column, has_frames=_is_frame(table))


def _is_frame(table: Table) -> bool:
    return table.reading.get("format") == "frame"


def without_columns(table: Table, names: list[str]) -> Table:
    kept = [name not in names for name in table.cells.columns]
    return replace(
        table,
        cells=table.cells.loc[:, kept],
        headers=table.headers and tuple(compress(table.headers, kept)),
        aliases={name: others for name, others in table.aliases.items() if name not in names},
    )


def as_one_file(table: Table) -> tuple[bytes, dict[str, Any]]:
    """The data rows as CSV with every cell as it was, and the settings that read it back."""
    cells = table.cells.iloc[table.data_rows()]
    # Semicolons would make the reader expect decimal commas, and typed number columns are written with points.
    typed = any(is_typed(column) for _, column in cells.items())
    separator = ";" if table.reading.get("separator") == ";" and not typed else ","
    text = pd.DataFrame({name: spelled(column) for name, column in cells.items()})
    reading = dict.fromkeys(READING_FIELDS) | {"separator": separator, "skip_rows": 0, "header_rows": 1}
    if "date_order" not in table.guessed:
        reading["date_order"] = table.reading.get("date_order")
    return text.to_csv(sep=separator, index=False, lineterminator="\r\n").encode(), reading


def suggest_part_column(table: Table) -> str | None:
    """The first column that names a training part and another."""
    for name, cells in table.cells.items():
        words = [] if is_typed(cells) else spelled(cells).dropna().unique()
        if len(words) <= len(_SPELLINGS) and {TRAIN} < {_named_part(word) for word in words} - {None, NO_PART}:
            return str(name)
    return None


def _named_part(text: str) -> int | None:
    named = {_SPELLINGS[word] for word in name_words(text) if word in _SPELLINGS}
    return named.pop() if len(named) == 1 else None


def _part_meanings(column: str, counts: pd.Series) -> tuple[dict[str, int], list[Notice]]:
    """`counts` has the commonest label first."""
    labels = list(counts.index)
    named = {label: part for label in labels if (part := _named_part(label)) is not None}
    if len(named) == len(labels) and {TRAIN, TEST} <= set(named.values()):
        return named, []
    if len(labels) != 2 or set(named.values()) in ({TRAIN, NO_PART}, {NO_PART}):
        raise SplitsizeError(
            f'{quoted(column)} must say "train", "test" or "validation" in each row, with some rows for training '
            f"and some for the test. It holds {listed(labels) or 'nothing'}."
        )
    if len(named) == 2 and list(named.values()).count(TRAIN) != 1:
        raise SplitsizeError(f"{quoted(column)} holds {listed(labels)}, which is not a training part and a test part.")
    words = {label: folded(label).removesuffix(".0") for label in labels}
    flagged = _named_part(column)
    if flagged is not None and not named and all(word in YES + NO for word in words.values()):
        named = {label: flagged for label in labels if words[label] in YES}
    if not named:
        training = labels[0]
    elif TRAIN in named.values():
        training = next(label for label, part in named.items() if part == TRAIN)
    else:
        training = next(label for label in labels if label not in named)
    test = next(label for label in labels if label != training)
    message = f"In {quoted(column)}, {quoted(training)} is taken as training and {quoted(test)} as the test set."
    if named:
        return {training: TRAIN, test: TEST}, [Notice("parts_guessed", message, (column,))]
    message += ' That rests only on their sizes: if it is wrong, write "train" and "test".'
    return {training: TRAIN, test: TEST}, [Notice("parts_guessed", message, (column,), "warning")]


def _refuse_repeats(tables: Mapping[str, Table]) -> None:
    for (first, one), (second, other) in combinations(tables.items(), 2):
        if one.sha256 == other.sha256 and one.reading.get("sheet") == other.reading.get("sheet"):
            raise SplitsizeError(
                f"The same file is given twice, as the {_word(first)} set and as the {_word(second)} set. "
                "Give a file for each part, or one file with a column that names each row's part."
            )


def _word(part: str) -> str:
    return PART_WORDS[PARTS.index(part)]


def _with_names_of(train: Table, table: Table, target: str, notices: list[Notice]) -> Table:
    names, own = list(train.cells.columns), list(table.cells.columns)
    if table is train:
        return table
    if train.headers is None or table.headers is None:
        in_order = names if len(own) == len(names) else [name for name in names if name != target]
        if len(in_order) != len(own):
            raise SplitsizeError(
                f"{quoted(train.name)} has {len(names):,} columns and {quoted(table.name)} has {len(own):,}, and "
                "without column names they cannot be matched. Add a row of names to each file."
            )
        message = f"Names are lacking, so the columns of {quoted(table.name)} are matched to training's by their order."
        notices.append(Notice("columns_in_order", message))
        return replace(table, cells=table.cells.set_axis(in_order, axis="columns"))
    free = {folded(name): name for name in names if name not in own}
    renamed = [name if name in names else free.pop(folded(name), name) for name in own]
    return replace(table, cells=table.cells.set_axis(renamed, axis="columns"))


def _common_columns(tables: Mapping[str, Table], target: str, notices: list[Notice]) -> list[str]:
    names = list(tables["train"].cells.columns)
    common = [name for name in names if name == target or all(name in table.cells for table in tables.values())]
    if common == [target] and any(len(table.cells.columns) > 1 for table in tables.values()):
        holdings = "; ".join(f"{_word(part)} has {listed(table.cells.columns)}" for part, table in tables.items())
        raise SplitsizeError(
            f"The parts have no column in common to predict from: {holdings}. Check that the files belong together."
        )
    said, odd = [], []
    for part, table in tables.items():
        lacking = [name for name in names if name not in table.cells and name != target]
        extra = [name for name in table.cells.columns if name not in names]
        if lacking:
            said.append(f"The {_word(part)} set lacks {listed(lacking)}.")
        if extra:
            said.append(f"The {_word(part)} set has {listed(extra)}, which training lacks.")
        odd += [*lacking, *extra]
    if odd:
        message = f"{' '.join(said)} Only the columns that every part has are used."
        notices.append(Notice("columns_differ", message, tuple(dict.fromkeys(odd)), "warning"))
    return common


def _notation(tables: list[Table]) -> tuple[dict[str, str], tuple[str, ...]]:
    """The first decimal mark and order of dates that a part shows, and those of the two that none shows."""
    found, guessed = {}, []
    for key in _NOTATION:
        having = [table for table in tables if key in table.reading]
        sure = [table for table in having if key not in table.guessed]
        if having:
            found[key] = (sure or having)[0].reading[key]
        if having and not sure:
            guessed.append(key)
    return found, tuple(guessed)


def _joined_column(
    name: str, tables: list[Table], settings: Settings, decimal: str | None, rewritten: list[str]
) -> pd.Series:
    """Cells stay as typed as far as they can. The column is added to `rewritten` if any had to change."""
    having = [table for table in tables if name in table.cells]
    pieces = {table: table.cells[name] for table in having}
    typed = [is_typed(cells) for cells in pieces.values()]
    written_alike = all(len({t.reading[key] for t in having if key in t.reading}) <= 1 for key in _NOTATION)
    if not all(typed) and (any(typed) or not written_alike):
        columns = [ColumnReader(table, Settings(**settings.pick(_NOTATION))).read(name) for table in having]
        if {column.kind for column in columns if not column.missing.all()} in ({"number"}, {"date"}):
            mark = settings.decimal or decimal or "."
            pieces = {table: _in_notation(table, column, mark) for table, column in zip(having, columns, strict=True)}
            if any(not is_typed(t.cells[name]) and not pieces[t].equals(spelled(t.cells[name])) for t in having):
                rewritten.append(name)
    dtypes = {cells.dtype for cells in pieces.values()}
    if len(dtypes) > 1 and not all(dtype.kind in "iuf" for dtype in dtypes):
        pieces = {table: spelled(cells) for table, cells in pieces.items()}
    first = next(iter(pieces.values()))
    if len(having) < len(tables):
        # Use text here. In a number column, the blanks would turn the classes 0 and 1 into 0.0 and 1.0.
        pieces = {table: spelled(pieces[table]) if first.dtype.kind != "f" else pieces[table] for table in having}
        blank = "float64" if first.dtype.kind == "f" else TEXT
        pieces = {table: pieces.get(table, pd.Series(index=table.cells.index, dtype=blank)) for table in tables}
    return pd.concat(pieces.values(), ignore_index=True)


def _in_notation(table: Table, column: Column, decimal: str) -> pd.Series:
    """One part's cells as text that reads the same among the other parts'. A limit such as <3 stays a limit."""
    cells = table.cells[column.name]
    text, typed = spelled(cells), is_typed(cells)
    values = pd.Series(column.values, index=cells.index[table.data_rows()]).reindex(cells.index)
    if column.kind == "date":
        return text.mask(values.notna(), spelled(values))
    if not typed and table.reading.get("decimal") == decimal:
        return text
    plain = spelled(values).str.removesuffix(".0").str.replace(".", decimal)
    if typed:
        return text if cells.dtype.kind in "iu" else plain
    limits = text.str.strip().isin(column.bounds)
    swapped = text.str.translate(str.maketrans(",.", ".,"))
    return text.mask(values.notna() & text.str.contains(r"\d[.,]\d|^\W*[.,]\d"), plain).mask(limits, swapped)
