"""From a table to a dataset: choose the rows and the features, then run the checks."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from splitsize_core.arrays import Rows
from splitsize_core.data.checks.copies import (
    can_match_by_chance,
    copy_notices,
    first_copies,
    joined_groups,
    names_each_case,
)
from splitsize_core.data.checks.free_text import is_free_text, text_notices
from splitsize_core.data.checks.subjects import dominant_subject_notices
from splitsize_core.data.checks.traps import ExaminedRows, find_suspicions, trap_notices
from splitsize_core.data.checks.unusable import (
    CONSTANT,
    EMPTY,
    FREE_TEXT,
    HOW_TO_USE_TEXT,
    NEARLY_ALL,
    WORDED,
    unusable_notices,
    why_unusable,
)
from splitsize_core.data.checks.values import value_notices
from splitsize_core.data.columns import Column, ColumnReader
from splitsize_core.data.dataset import Dataset, DataSummary, summarize
from splitsize_core.data.derived import source_column
from splitsize_core.data.outcome import (
    check_class_sizes,
    choice_notices,
    drop_tiny_classes,
    find_outcome,
    rare_class_notices,
)
from splitsize_core.data.roles import Roles, read_roles, with_exact_names
from splitsize_core.data.selection import Selection
from splitsize_core.data.table import Table, reporting_wrong_separator
from splitsize_core.data.wording import counted, joined, quoted
from splitsize_core.errors import Notice, SplitsizeError, gravest_first
from splitsize_core.settings import AUTO, DATA_FIELDS, Settings

LEAST_ROWS = 30
# A file pasted twice keeps half of its rows as originals. With far fewer, the rows merely coincide.
LEAST_ORIGINALS = 0.4


def prepare(table: Table, settings: Settings) -> Dataset:
    """The rows and columns that a study uses, with a notice for all that was decided or is suspected."""
    if settings.target is None:
        raise SplitsizeError("Choose a target: the column that the model should predict.")
    with reporting_wrong_separator(table):
        dataset = _examine(table, settings, LEAST_ROWS)
        _check_can_be_studied(dataset.summary)
    # Arrow would keep what reading has freed, where the fits cannot use it.
    pa.default_memory_pool().release_unused()
    return dataset


def _check_can_be_studied(summary: DataSummary) -> None:
    check_class_sizes(str(summary.target), summary.classes)
    if not summary.features:
        reasons = joined(f"{quoted(name)} ({reason})" for name, reason in summary.excluded.items())
        advice = HOW_TO_USE_TEXT if FREE_TEXT in summary.excluded.values() else "Put one back, or add columns."
        raise SplitsizeError(
            f"No usable feature is left to predict from, without {reasons}. {advice}"
            if reasons
            else "No usable feature: the target is the only column. Check the separator, or add columns."
        )


def inspect_table(table: Table, settings: Settings) -> tuple[DataSummary, tuple[Notice, ...]]:
    """What `prepare` would say, even with no target yet or too little for a study."""
    with reporting_wrong_separator(table):
        dataset = _examine(table, settings, 1)
    return dataset.summary, dataset.notices


def _examine(table: Table, settings: Settings, least_rows: int) -> Dataset:
    settings = with_exact_names(table, settings)
    reader, selection = ColumnReader(table, settings), Selection(table)
    selection.require(least_rows)
    roles = read_roles(reader, selection, scales=True)
    selection.require(least_rows)
    tiny = drop_tiny_classes(roles.target, selection) if roles.target else {}

    dividers = (("group", roles.group), ("time", roles.time))
    with_role = {source_column(table, column.name): f"the {role} column" for role, column in dividers if column}
    chosen = dict.fromkeys(settings.exclude, "left out by you") | with_role
    names = [name for name in table.cells.columns if name != settings.target]
    columns = {name: _read_feature(reader, name, selection) for name in names if name not in chosen}
    # A key that the user left out of the features still ties its rows together.
    left_out = {name: reader.read(name) for name in names if name in chosen and name not in with_role}
    cases = [column for column in roles.columns if column is not roles.group]
    firsts = _first_copies([*columns.values(), *cases], selection)
    unusable = _unusable(columns, firsts, selection, settings)
    used = [column for name, column in columns.items() if name not in unusable]
    # Rows that differ in their text are no copies, though no model reads it.
    texts = [columns[name] for name in unusable if unusable[name] in WORDED]
    texts += [c for c in left_out.values() if why_unusable(c.name, _in_use(c, selection)) in WORDED]
    if unusable or texts or not used:
        firsts = _first_copies([*used, *texts, *cases] if used else [], selection)

    ids = [columns[name] for name in sorted(unusable) if names_each_case(name, unusable[name])]
    ids = _telling_ids(ids, [*used, *cases], firsts, selection)
    if ids and settings.duplicates == "drop" and not _all_differ(ids, firsts, selection):
        firsts = _first_copies([*used, *texts, *ids, *cases], selection)
    apart = _all_differ(ids, firsts, selection)
    notices = copy_notices(firsts, _groups(roles, selection, firsts, settings), apart, settings)
    if settings.duplicates == "drop" and apart is None:
        repeats = np.zeros(len(selection.used), dtype=bool)
        repeats[selection.used] = firsts != np.arange(len(firsts))
        selection.drop("repeated row", repeats)
        tiny |= drop_tiny_classes(roles.target, selection) if roles.target else {}
        firsts = np.arange(selection.used.sum())
    selection.require(least_rows)

    series = {name: _in_use(column, selection) for name, column in (columns | left_out).items()}
    features = pd.DataFrame({c.name: series[c.name] for c in used}, index=pd.RangeIndex(len(firsts)), copy=False)
    outcome = find_outcome(roles.target, selection, settings) if roles.target else None
    groups = _groups(roles, selection, firsts, settings)
    originals = np.flatnonzero(firsts == np.arange(len(firsts)))
    examined = ExaminedRows(reader, selection, series, features, outcome, groups, originals)
    suspicions = find_suspicions(examined)
    notices += trap_notices(examined, suspicions)
    if roles.group:
        subjects, name = _in_use(roles.group, selection), roles.group.name
        notices += dominant_subject_notices(subjects, name, can_drop=name in table.cells, settings=settings)
    if roles.target and outcome:
        notices += rare_class_notices(roles.target, outcome, tiny, settings)
        notices += [*roles.target.notices, *choice_notices(roles.target, outcome, settings)]
    notices += value_notices([*used, *roles.columns], reader, {settings.target, settings.time})
    notices += text_notices([column.name for column in used if column.is_text], settings)
    notices += [*unusable_notices(unusable, settings), *selection.notices(), *table.notices]

    if settings.gap:
        message = (
            f"The {counted(settings.gap, 'timestamp')} before each held-out part are a gap: no part gets their rows."
        )
        notices.append(Notice("gap_left_out", message))

    excluded = {name: reason for name in names if (reason := chosen.get(name) or unusable.get(name))}
    summary = summarize(table, selection, settings, outcome, {c.name: c.feature_kind for c in used}, excluded)
    return Dataset(
        table=table,
        summary=summary,
        features=features,
        y=outcome.y if outcome else np.zeros(0),
        source_rows=selection.source_rows,
        groups=groups,
        times=roles.time.values[selection.used] if roles.time else None,
        notices=gravest_first(notices),
        choices=Settings(**settings.pick(DATA_FIELDS)),
        suspicions=suspicions,
    )


def _read_feature(reader: ColumnReader, name: str, selection: Selection) -> Column:
    """The automatic model takes free text unasked, unless the user gave the column another kind."""
    column = reader.read(name)
    may_be_text = reader.settings.model == AUTO and column.kind == "category" and name not in reader.kinds
    return column.as_text() if may_be_text and is_free_text(name, _in_use(column, selection)) else column


def _in_use(column: Column, selection: Selection) -> pd.Series:
    if selection.used.all():
        return pd.Series(column.values, copy=False)
    values: Any = column.values[selection.used]
    return pd.Series(values.remove_unused_categories() if column.kind == "category" else values, copy=False)


def _unusable(columns: dict[str, Column], firsts: Rows, selection: Selection, settings: Settings) -> dict[str, str]:
    # In a file pasted twice each ID comes twice, so IDs are judged without the copies.
    originals = firsts == np.arange(len(firsts))
    without_copies = LEAST_ORIGINALS <= originals.mean() < NEARLY_ALL and originals.sum() >= LEAST_ROWS
    reasons = {}
    for name, column in columns.items():
        series = _in_use(column, selection)
        why = why_unusable(name, series[originals] if without_copies else series, len(columns))
        if column.is_text and why not in (EMPTY, CONSTANT):
            continue
        if why and (name not in (*settings.include, settings.series) or why == EMPTY):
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


def _groups(roles: Roles, selection: Selection, firsts: Rows, settings: Settings) -> Rows | None:
    together = settings.duplicates == "together" and not roles.time
    if not roles.group:
        return np.asarray(pd.factorize(firsts)[0], dtype=np.intp) if together else None
    groups = np.asarray(pd.factorize(roles.group.values[selection.used])[0], dtype=np.intp)
    return joined_groups(groups, firsts) if together else groups
