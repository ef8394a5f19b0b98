"""The role that the user gave each column (target, group, time, place or weight), and the rows that have each."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import pandas as pd

from splitsize_core.datasets.exposure import read_exposure
from splitsize_core.datasets.selection import Selection
from splitsize_core.datasets.target import Target, read_target
from splitsize_core.datasets.time_to_event import FollowUp
from splitsize_core.datasets.weights import read_weights
from splitsize_core.errors import SplitsizeError
from splitsize_core.settings import COLUMN_FIELDS, SIZE_FIELDS, Settings
from splitsize_core.tables.columns import Column, ColumnReader
from splitsize_core.tables.derived import JOIN, derived_name, find_derived, find_joined, key_columns
from splitsize_core.tables.joined_time import read_joined
from splitsize_core.tables.places import Places, read_places
from splitsize_core.tables.table import Table, find_column
from splitsize_core.wording import quoted


@dataclass(frozen=True, eq=False)
class Roles:
    target: Target | None
    group: Column | None
    time: Column | None
    place: Places | None
    weight: Column | None = None
    follow_up: FollowUp | None = None
    exposure: Column | None = None

    @property
    def columns(self) -> list[Column]:
        target = self.target.column if self.target else None
        followed = self.follow_up.times if self.follow_up else None
        return [column for column in (target, self.group, self.time, followed, self.weight, self.exposure) if column]


def with_exact_names(table: Table, settings: Settings) -> Settings:
    """The same choices, with every column in the table's own spelling."""
    single = settings.pick(name for name in COLUMN_FIELDS if name not in ("time", "group", "series"))
    names: dict[str, Any] = {role: find_column(table, name) for role, name in single.items() if name is not None}
    if settings.time is not None:
        parts = find_joined(table, settings.time) or [find_column(table, settings.time)]
        if names.get("target") in parts[1:]:
            raise SplitsizeError(f'"{names["target"]}" cannot be both the target and a part of the time.')
        names["time"] = JOIN.join(parts)
    if settings.group is not None:
        derived = find_derived(table, settings.group)
        names["group"] = derived_name(*derived) if derived else _exact_key(table, settings.group)
    if settings.series is not None:
        names["series"] = _exact_key(table, settings.series)
    exclude, include = ([find_column(table, name) for name in some] for some in (settings.exclude, settings.include))
    for role in ("group", "time"):
        if names.get("target") in key_columns(table, names.get(role)):
            raise SplitsizeError(f'"{names[role]}" cannot be both the target and the {role} column. Choose another.')
    if names.get("time") in (names.get("group", ""), *key_columns(table, names.get("group"))):
        raise SplitsizeError(f'"{names["time"]}" cannot be both the group and the time column. Choose another.')
    for own, role in product(("weight", "exposure"), ("target", "group", "time", "series", "weight")):
        if own != role and own in names and names[own] == names.get(role):
            raise SplitsizeError(f'"{names[role]}" cannot be both the {role} and the {own} column. Choose another.')
    for role in ("target", "group", "time", "series", "weight"):
        if "follow_up" in names and names["follow_up"] == names.get(role):
            raise SplitsizeError(f'"{names[role]}" cannot be both the {role} and the follow-up time. Choose another.')
    if settings.place is not None:
        names["place"] = tuple(find_column(table, name) for name in settings.place)
        if names.get("target") in names["place"]:
            raise SplitsizeError(f'"{names["target"]}" cannot be both the target and a coordinate. Choose another.')
    series = key_columns(table, names.get("series"))
    if taken := [name for name in series if name in (names.get("target"), names["time"])]:
        raise SplitsizeError(f'"{taken[0]}" cannot also be the series column. Choose the one that names each series.')
    # A store's number is a name, not a quantity.
    kinds = settings.kinds | dict.fromkeys(series, "category")
    if both := [name for name in exclude if name in include]:
        raise SplitsizeError(f'"{both[0]}" is both left out and put back. Choose one.')
    return settings.change(**names, **settings.pick(SIZE_FIELDS), exclude=exclude, include=include, kinds=kinds)


def _exact_key(table: Table, name: str) -> str:
    return JOIN.join(dict.fromkeys(find_joined(table, name) or [find_column(table, name)]))


def read_roles(reader: ColumnReader, selection: Selection, *, scales: bool = False) -> Roles:
    """Read the columns that have a role, and drop the rows that lack one."""
    settings = reader.settings
    roles = Roles(
        None if settings.target is None else read_target(reader, settings.target, scales=scales),
        None if settings.group is None else reader.key(settings.group),
        None if settings.time is None else read_time(reader, settings.time),
        None if settings.place is None else read_places(reader, *settings.place),
    )
    target = roles.target.column if roles.target else None
    for role, column in (("target", target), ("group", roles.group), ("time", roles.time)):
        if column:
            selection.drop(f"missing {role}", column.missing)
    for reason, rows in roles.place.unusable.items() if roles.place else ():
        selection.drop(reason, rows)
    if settings.weight is not None:
        roles = replace(roles, weight=read_weights(reader, settings.weight, selection))
    if target and settings.exposure is not None:
        roles = replace(roles, exposure=read_exposure(reader, settings.exposure, target, selection))
    return roles


def read_time(reader: ColumnReader, name: str) -> Column:
    if parts := find_joined(reader.table, name):
        return read_joined(reader, name, parts)
    column = reader.read(name)
    if column.kind == "category" and name not in reader.kinds:
        as_numbers = reader.read(name, "number")
        column = column if as_numbers.unreadable or as_numbers.missing.all() else as_numbers
    if column.kind == "category":
        example = pd.Series(column.values).dropna().head(1).tolist()
        found = f"text such as {quoted(example[0])}" if example else "nothing"
        raise SplitsizeError(
            f'The time column "{name}" holds {found}. Choose a column of dates, or of numbers that rise with time.'
        )
    return column
