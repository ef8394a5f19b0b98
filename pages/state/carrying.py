"""Carrying choices over when a file is read another way, and so has other columns."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

import pandas as pd

from pages.state.screen_words import TASK_NAMES
from splitsize_core.api.data import Table, folded
from splitsize_core.errors import Notice
from splitsize_core.settings import COLUMN_FIELDS, DATA_FIELDS, NEEDS, OPTIONS, READING_FIELDS, Settings
from splitsize_core.wording import listed, quoted

ABOUT_THE_TARGET = tuple(name for name, entry in OPTIONS.items() if entry.of_target)
ROLES = tuple(name for name in COLUMN_FIELDS if name != "target")
ABOUT_COLUMNS = tuple(
    name for name in OPTIONS if name in {*DATA_FIELDS, *ABOUT_THE_TARGET} - {*READING_FIELDS, "duplicates"}
)


def shared_columns(names: Collection[str], others: Collection[str]) -> dict[str, str]:
    """For each of the names that is among the others, whatever its case and spaces, how the others spell it."""
    spellings = {folded(other): other for other in others}
    return {name: name if name in others else spellings[folded(name)] for name in names if folded(name) in spellings}


def is_new_version(table: Table, names: Collection[str], earlier: Table | None) -> bool:
    """Whether the table has most of an earlier file's columns. Without a header, only shared rows can show that."""
    columns = table.cells.columns
    if table.headers is not None:
        return len(shared_columns(names, columns)) > max(len(names), len(columns)) / 2
    if earlier is None or list(columns) != list(names):
        return False
    rows, before = (pd.util.hash_pandas_object(each.cells, index=False) for each in (table, earlier))
    return bool(max(rows.isin(before).mean(), before.isin(rows).mean()) > 0.5)


def carried_over(settings: Settings, names: Mapping[str, str], *, keep_general_codes: bool) -> Settings:
    """The choices about the columns in `names`, under their new names. Those about other columns are cleared."""
    changes: dict[str, Any] = {role: names.get(getattr(settings, role)) for role in COLUMN_FIELDS}
    if not names:
        changes["by"] = None
    has_place = settings.place is not None and names.keys() >= set(settings.place)
    changes["place"] = [names[name] for name in settings.place or ()] if has_place else None
    for name, needs in NEEDS.items():
        changes[name] = changes.get(name, getattr(settings, name)) if changes[needs.name] else None
    if changes["target"] is None:
        changes |= dict.fromkeys(ABOUT_THE_TARGET)
    for field in ("exclude", "include"):
        changes[field] = [names[name] for name in getattr(settings, field) if name in names]
    changes["kinds"] = {names[name]: kind for name, kind in settings.kinds.items() if name in names}
    typed_names = {folded(before): after for before, after in names.items()}
    changes["missing_codes"] = []
    for entry in settings.missing_codes:
        column, _, code = entry.rpartition("=")
        if folded(column) in typed_names:
            changes["missing_codes"].append(f"{typed_names[folded(column)]}={code}")
        elif not column and keep_general_codes:
            changes["missing_codes"].append(entry)
    return settings.change(**changes)


def without_decisions(changes: Mapping[str, Any], notices: Iterable[Notice]) -> dict[str, Any]:
    """Values for settings, less the list entries that a study added by itself."""
    own = dict(changes)
    for notice in notices:
        for name, applied in (notice.applied or {}).items():
            if name in own and isinstance(applied, list | tuple):
                added = set(applied) - set((notice.undo or {}).get(name, ()))
                own[name] = [entry for entry in own[name] if entry not in added]
    return own


def as_the_user_chose(settings: Settings, notices: Collection[Notice]) -> Settings:
    """A study's settings without its own decisions."""
    applied = settings.pick(name for notice in notices for name in notice.applied or ())
    lists = {name: value for name, value in applied.items() if isinstance(value, tuple)}
    # A series key that the study completed began as the user's own.
    own = {name: notice.undo[name] for notice in notices if notice.undo for name in notice.undo.keys() & {"series"}}
    return settings.change(**dict.fromkeys(applied) | own | without_decisions(lists, notices))


def in_words(settings: Settings) -> list[str]:
    """Each choice about columns, as a phrase."""
    single = {
        "target": "the target",
        "positive": "the positive class",
        "group": "the subject column",
        "time": "the time column",
        "series": "the series column",
        "segment": "the column of segments",
        "weight": "the weight",
        "exposure": "the exposure",
        "follow_up": "the follow-up time",
    }
    phrases = [f"{words} {quoted(value)}" for name, words in single.items() if (value := getattr(settings, name))]
    if settings.within:
        phrases.append(f"an event within {settings.within:,.10g}")
    if settings.place:
        phrases.append(f"the coordinates {listed(settings.place)}")
    if settings.by != "auto":
        phrases.append(f"a split by {settings.by}")
    if settings.task:
        phrases.append(f"the kind of target {quoted(TASK_NAMES[settings.task])}")
    if settings.metric:
        phrases.append("the metric")
    phrases += [f"leaving out {quoted(name)}" for name in settings.exclude]
    phrases += [f"putting back {quoted(name)}" for name in settings.include]
    phrases += [f"{quoted(name)} as a {kind}" for name, kind in settings.kinds.items()]
    return phrases + [f"{quoted(entry)} as missing" for entry in settings.missing_codes]
