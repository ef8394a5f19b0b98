"""The rows and the columns that one set of choices leaves in use."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from splitsize_core.arrays import Rows
from splitsize_core.checks.dependence.copies import are_copies, can_match_by_chance, first_copies, names_each_case
from splitsize_core.checks.leaks.twins import twins_of
from splitsize_core.datasets.exposure import as_rate
from splitsize_core.datasets.roles import Roles, read_roles, with_exact_names
from splitsize_core.datasets.selection import Selection
from splitsize_core.datasets.target import drop_tiny_classes, find_outcome
from splitsize_core.datasets.time_to_event import follow
from splitsize_core.datasets.unusable import CONSTANT, EMPTY, NEARLY_ALL, WORDED, is_free_text, why_unusable
from splitsize_core.datasets.weights import weighed
from splitsize_core.settings import AUTO, Settings
from splitsize_core.tables.columns import Column, ColumnReader
from splitsize_core.tables.derived import key_columns, source_column
from splitsize_core.tables.table import Table
from splitsize_core.tasks import Outcome

LEAST_ROWS = 30
# A file pasted twice keeps half of its rows as originals. With far fewer, the rows merely coincide.
LEAST_ORIGINALS = 0.4
EXPOSURE_TWIN = "the exposure in another form"


@dataclass(frozen=True, eq=False)
class Examined:
    """Arrays and frames hold the rows in use."""

    settings: Settings
    reader: ColumnReader
    selection: Selection
    roles: Roles
    outcome: Outcome | None
    """The counts or amounts themselves, also where they have an exposure."""
    tiny_classes: dict[str, int]
    used: list[Column]
    """The features."""
    columns: dict[str, pd.Series]
    """All but the target, group and time columns, whether features or left out."""
    set_aside: dict[str, str]
    """The columns that the settings keep from the features, each with the reason."""
    unusable: dict[str, str]
    firsts: Rows
    """For each row, the first that equals it."""
    repeats: Rows
    """As `firsts`, but before any repeats were dropped."""
    told_apart_by: str | None
    """An unused column, such as a person's name, in which all equal rows differ."""

    @property
    def to_predict(self) -> Outcome | None:
        """The outcome, as a rate where it has an exposure."""
        return self.outcome and as_rate(self.outcome, self.roles.exposure, self.selection)

    @cached_property
    def features(self) -> pd.DataFrame:
        columns = {column.name: self.columns[column.name] for column in self.used}
        return pd.DataFrame(columns, index=pd.RangeIndex(len(self.firsts)), copy=False)

    @cached_property
    def originals(self) -> Rows:
        """The rows that equal no earlier one."""
        return np.flatnonzero(self.firsts == np.arange(len(self.firsts)))

    @cached_property
    def has_copies(self) -> bool:
        """Whether more rows are equal than chance explains."""
        if self.told_apart_by is not None or self.outcome is None:
            return False
        features = (_codes(column, self.selection) for column in self.used)
        return are_copies(self.firsts, features, self.outcome.y, has_text=any(c.is_text for c in self.used))

    @property
    def distinct_cases(self) -> Rows:
        return self.originals if self.has_copies else np.arange(len(self.firsts))

    @cached_property
    def subjects(self) -> Rows | None:
        """Each row's value of the group column, as a code from 0."""
        return _codes(self.roles.group, self.selection) if self.roles.group else None


class Examiner:
    """Examines one table under several settings, and reads no column twice."""

    def __init__(self, table: Table, least_rows: int) -> None:
        self._table, self._least_rows = table, least_rows
        self._read: dict[tuple[Any, ...], Column] = {}

    def examine(self, settings: Settings) -> Examined:
        table, least_rows = self._table, self._least_rows
        settings = with_exact_names(table, settings)
        reader, selection = ColumnReader(table, settings), Selection(table)
        selection.require(least_rows)
        roles = read_roles(reader, selection, scales=True)
        selection.require(least_rows)
        if roles.target and settings.follow_up is not None:
            in_time, follow_up = follow(reader, settings.follow_up, roles.target, roles.weight, selection)
            roles = replace(roles, target=in_time, follow_up=follow_up)
            settings = settings.change(within=follow_up.within)
        tiny = drop_tiny_classes(roles.target, selection) if roles.target else {}

        dividers = (("group", roles.group), ("time", roles.time), ("weight", roles.weight))
        with_role = {source_column(table, column.name): f"the {role} column" for role, column in dividers if column}
        if len(parts := key_columns(table, settings.group)) > 1:
            del with_role[parts[0]]
            with_role = {name: "part of the group's key" for name in parts if name not in settings.include} | with_role
        with_role |= {roles.follow_up.times.name: "the follow-up time"} if roles.follow_up else {}
        with_role |= {roles.exposure.name: "the exposure"} if roles.exposure else {}
        set_aside = dict.fromkeys(settings.exclude, "left out by you") | with_role
        read = {name: self._column(reader, name) for name in table.cells if name not in (settings.target, *with_role)}
        if roles.exposure:
            undecided = [column for name, column in read.items() if name not in (*set_aside, *settings.include)]
            set_aside |= dict.fromkeys(_twins(roles.exposure, undecided, selection), EXPOSURE_TWIN)
        columns = {name: _as_feature(read[name], reader, selection) for name in read if name not in set_aside}
        # A key that the user left out of the features still ties its rows together.
        left_out = {name: column for name, column in read.items() if name in set_aside}
        cases = [column for column in roles.columns if column is not roles.group]
        firsts = _first_copies([*columns.values(), *cases], selection)
        unusable = _unusable(columns, firsts, selection, [*settings.include, *key_columns(table, settings.series)])
        used = [column for name, column in columns.items() if name not in unusable]
        # Rows that differ in their text are no copies, though no model reads it.
        texts = [columns[name] for name in unusable if unusable[name] in WORDED]
        texts += [c for c in left_out.values() if why_unusable(c.name, in_use(c, selection)) in WORDED]
        if unusable or texts or not used:
            firsts = _first_copies([*used, *texts, *cases] if used else [], selection)

        ids = [columns[name] for name in sorted(unusable) if names_each_case(name, unusable[name])]
        ids = _telling_ids(ids, [*used, *cases], firsts, selection)
        if ids and settings.duplicates == "drop" and not _all_differ(ids, firsts, selection):
            firsts = _first_copies([*used, *texts, *ids, *cases], selection)
        apart, repeats = _all_differ(ids, firsts, selection), firsts
        if settings.duplicates == "drop" and apart is None:
            dropped = np.zeros(len(selection.used), dtype=bool)
            dropped[selection.used] = firsts != np.arange(len(firsts))
            selection.drop("repeated row", dropped)
            tiny |= drop_tiny_classes(roles.target, selection) if roles.target else {}
            firsts = np.arange(selection.used.sum())
        selection.require(least_rows)
        outcome = find_outcome(roles.target, selection, settings) if roles.target else None
        if roles.target and roles.follow_up:
            outcome = roles.follow_up.outcome(roles.target, selection, settings)
        return Examined(
            settings=settings,
            reader=reader,
            selection=selection,
            roles=roles,
            outcome=outcome and weighed(outcome, roles.weight, selection),
            tiny_classes=tiny,
            used=used,
            columns={name: in_use(column, selection) for name, column in (columns | left_out).items()},
            set_aside=set_aside,
            unusable=unusable,
            firsts=firsts,
            repeats=repeats,
            told_apart_by=apart,
        )

    def _column(self, reader: ColumnReader, name: str) -> Column:
        key = name, reader.kinds.get(name), reader.settings.missing_codes
        if key not in self._read:
            self._read[key] = reader.read(name)
        return self._read[key]


def _as_feature(column: Column, reader: ColumnReader, selection: Selection) -> Column:
    """The automatic model takes free text unasked, unless the user gave the column another kind."""
    may_be_text = reader.settings.model == AUTO and column.kind == "category" and column.name not in reader.kinds
    return column.as_text() if may_be_text and is_free_text(column.name, in_use(column, selection)) else column


def in_use(column: Column, selection: Selection) -> pd.Series:
    if selection.used.all():
        return pd.Series(column.values, copy=False)
    values: Any = column.values[selection.used]
    return pd.Series(values.remove_unused_categories() if column.kind == "category" else values, copy=False)


def _twins(of: Column, columns: list[Column], selection: Selection) -> tuple[str, ...]:
    numbers = {column.name: in_use(column, selection) for column in (of, *columns) if column.kind == "number"}
    return twins_of([of.name], pd.DataFrame(numbers))


def _unusable(columns: dict[str, Column], firsts: Rows, selection: Selection, kept: list[str]) -> dict[str, str]:
    # In a file pasted twice each ID comes twice, so IDs are judged without the copies.
    originals = firsts == np.arange(len(firsts))
    without_copies = LEAST_ORIGINALS <= originals.mean() < NEARLY_ALL and originals.sum() >= LEAST_ROWS
    reasons = {}
    for name, column in columns.items():
        series = in_use(column, selection)
        why = why_unusable(name, series[originals] if without_copies else series, len(columns))
        if column.is_text and why not in (EMPTY, CONSTANT):
            continue
        if why and (name not in kept or why == EMPTY):
            reasons[name] = why
    return reasons


def _telling_ids(ids: list[Column], used: list[Column], firsts: Rows, selection: Selection) -> list[Column]:
    """Return the ID columns if equal rows could be different cases that match by chance, and otherwise none."""
    if not ids or (firsts == np.arange(len(firsts))).all():
        return []
    return ids if can_match_by_chance([_codes(column, selection) for column in used], firsts) else []


def _all_differ(ids: list[Column], firsts: Rows, selection: Selection) -> str | None:
    """The first of these columns in which every repeat differs from the row that it repeats."""
    repeats = np.flatnonzero(firsts != np.arange(len(firsts)))
    for column in ids if len(repeats) else []:
        codes = _codes(column, selection)
        if (codes[repeats] != codes[firsts[repeats]]).all():
            return column.name
    return None


def _codes(column: Column, selection: Selection) -> Rows:
    return np.asarray(pd.factorize(column.values[selection.used], use_na_sentinel=False)[0])


def _first_copies(columns: list[Column], selection: Selection) -> Rows:
    count = int(selection.used.sum())
    if not columns:
        return np.arange(count)
    # Number columns are compared first, because they rule out the most rows.
    ordered = sorted(columns, key=lambda column: column.kind == "category")
    values = (c.values.codes if c.kind == "category" else c.values for c in ordered)
    return first_copies((column[selection.used] for column in values), count)
