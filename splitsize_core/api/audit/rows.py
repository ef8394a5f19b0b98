"""The rows of a given split, read once for all checks. Unlike a study's, they include those with no target."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from splitsize_core.api.audit.parts import NO_PART, TEST, TRAIN, VALIDATION, GivenSplit
from splitsize_core.arrays import Rows
from splitsize_core.checks.dependence.subjects import PEOPLE, names_a_subject
from splitsize_core.checks.preparation import prepare
from splitsize_core.datasets.dataset import Dataset
from splitsize_core.datasets.roles import read_roles, with_exact_names
from splitsize_core.datasets.selection import Selection
from splitsize_core.datasets.target import read_target
from splitsize_core.datasets.unusable import COUNTER, LEAST_ROWS, why_unusable
from splitsize_core.errors import Notice, SplitsizeError, private
from splitsize_core.settings import Settings
from splitsize_core.splitting.final_split import PART_WORDS
from splitsize_core.tables.columns import Column, ColumnReader
from splitsize_core.tables.table import Table
from splitsize_core.wording import listed, quoted


@dataclass(frozen=True, eq=False)
class SplitRows:
    """Arrays have an entry for each data row of the table."""

    settings: Settings
    dataset: Dataset
    """The rows that have a target, with every usable column as a feature, whatever role the user gave it."""
    reader: ColumnReader
    columns: dict[str, Column]
    """All but the target."""
    target: Column
    part: Rows
    """`NO_PART` for a row that is left out."""
    unlabelled: tuple[int, ...]
    """The parts with no target at all."""
    counters: tuple[str, ...]
    """Columns that number each part's rows afresh."""
    notices: tuple[Notice, ...]

    @property
    def held_out(self) -> list[int]:
        return [part for part in (TEST, VALIDATION) if (self.part == part).any()]

    @property
    def pairs(self) -> list[tuple[int, int]]:
        """Each held-out part with an earlier part that it must stay clear of, the most telling pair first."""
        with_training = [(part, TRAIN) for part in self.held_out]
        return [*with_training, (TEST, VALIDATION)] if VALIDATION in self.held_out else with_training

    @property
    def features(self) -> list[Column]:
        return [self.columns[name] for name in self.dataset.summary.features]

    def places(self, dataset: Dataset) -> Rows:
        """Where a dataset's rows are among these."""
        return np.searchsorted(self.reader.rows, dataset.source_rows)

    def read_role(self, *, group: str | None = None, time: str | None = None) -> Column:
        choices = with_exact_names(self.reader.table, self.settings.change(group=group, time=time))
        choices = choices.change(target=None, weight=None)
        roles = read_roles(ColumnReader(self.reader.table, choices), Selection(self.reader.table))
        return roles.columns[0]


def read_rows(split: GivenSplit, settings: Settings, roles: list[str]) -> SplitRows:
    """`settings` divide no rows. `roles` are the columns that the user named as subjects, time or series."""
    settings = with_exact_names(split.table, split.without_unshared(settings))
    reader = ColumnReader(split.table, settings)
    target = read_target(reader, str(settings.target), scales=True).column
    part = split.part[reader.rows]
    unlabelled = tuple(each for each in np.unique(part).tolist() if target.missing[part == each].all())
    if TRAIN in unlabelled:
        raise SplitsizeError(f"{quoted(target.name)} has no values in the training set. Are the parts swapped?")
    part = np.where(target.missing & ~np.isin(part, unlabelled), NO_PART, part)
    columns = {name: reader.read(name) for name in split.table.cells.columns if name != target.name}
    chosen = {*settings.include, *settings.exclude, *roles}
    counters = tuple(name for name, column in columns.items() if name not in chosen and _restarts(column, part))
    notices = [*split.notices, *_kind_notices(split, settings, columns)]
    if counters:
        message = f"Left out {listed(counters)}: each part numbers its own rows there."
        notices.append(Notice("possible_id", message, counters))
    asked_to_exclude, settings = settings.exclude, settings.change(exclude=[*settings.exclude, *counters])
    dataset = prepare(_labelled(split, unlabelled), settings, as_given=True)
    if dataset.decided:
        # Weights or codes for missing values were found, which change the columns and which rows have a target.
        decided = settings.change(**dataset.decided)
        leaving = [name for name in decided.exclude if name not in settings.exclude]
        again = read_rows(split, decided.change(exclude=[*asked_to_exclude, *leaving]), roles)
        reasons = again.dataset.summary.excluded | {name: dataset.summary.excluded[name] for name in leaving}
        return replace(
            again,
            dataset=replace(again.dataset, summary=replace(again.dataset.summary, excluded=reasons)),
            notices=(*(each for each in dataset.notices if each.applied), *again.notices),
        )
    settings = settings.change(within=dataset.summary.within)
    for name, kind in dataset.summary.features.items():
        if columns[name].feature_kind != kind:
            columns[name] = reader.read(name, kind)
    return SplitRows(settings, dataset, reader, columns, target, part, unlabelled, counters, tuple(notices))


def _labelled(split: GivenSplit, unlabelled: tuple[int, ...]) -> Table:
    rows = split.table.data_rows()
    apart = {f"{PART_WORDS[part]} set, with no target": rows[split.part[rows] == part] for part in unlabelled}
    return replace(split.table, set_aside=split.table.set_aside | apart)


def _restarts(column: Column, part: Rows) -> bool:
    """Whether the column is a row counter that restarts in each part, like an index that was saved with each file.

    In the joined table such a column would be mistaken for a feature or a key.
    """
    if column.kind != "number" or names_a_subject(column.name, PEOPLE):
        return False
    train, test = column.values[part == TRAIN], column.values[part == TEST]
    if why_unusable(column.name, pd.Series(train)) != COUNTER or not np.isin(test, train).any():
        return False
    return len(test) < LEAST_ROWS or why_unusable(column.name, pd.Series(test)) == COUNTER


def _kind_notices(split: GivenSplit, settings: Settings, columns: dict[str, Column]) -> list[Notice]:
    """Report columns that hold numbers or dates in one part and text in another. The joined table would hide that."""
    suspects = [name for name, column in columns.items() if column.kind == "category" or column.unreadable]
    rows, readers = split.table.data_rows(), {}
    for part in np.unique(split.part[rows]).tolist():
        others = np.setdiff1d(np.arange(len(split.part)), rows[split.part[rows] == part])
        readers[part] = ColumnReader(replace(split.table, set_aside={"other parts": others}), settings)
    said = {}
    for name in suspects:
        kinds = {part: reader.read(name) for part, reader in readers.items()}
        valued = [part for part, column in kinds.items() if column.kind != "category" and not column.missing.all()]
        for part in [part for part, column in kinds.items() if column.kind == "category"] if valued else []:
            kind = kinds[valued[0]].kind
            forced = readers[part].read(name, kind)
            if forced.unreadable > (~forced.missing).sum():
                said[name] = (
                    f"{quoted(name)} holds {kind}s in the {PART_WORDS[valued[0]]} set, and text"
                    f"{private(f' such as {quoted(forced.stray)}')} in the {PART_WORDS[part]} set."
                )
    if not said:
        return []
    message = f"{' '.join(list(said.values())[:3])} Write each column in the same way in every part."
    return [Notice("columns_differ", message, tuple(said), "warning")]
