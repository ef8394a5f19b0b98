"""From a table to a dataset: choose the rows and the features, run the checks, and act on them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import pyarrow as pa

from splitsize_core.checks.decisions import Decided, changes_of, decide, undecided
from splitsize_core.checks.dependence.subjects import dominant_subject_notices
from splitsize_core.checks.examination import LEAST_ROWS, Examined, Examiner, in_use
from splitsize_core.checks.leaks.follow_up import FOLLOW_UP
from splitsize_core.checks.leaks.notices import LEAK
from splitsize_core.checks.survey_weights import POSSIBLE_WEIGHT, SURVEY_WEIGHT
from splitsize_core.datasets.dataset import Dataset, DataSummary, make_dataset
from splitsize_core.datasets.roles import with_exact_names
from splitsize_core.datasets.target import check_class_sizes, choice_notices, rare_class_notices
from splitsize_core.datasets.unusable import FREE_TEXT, HOW_TO_USE_TEXT, text_notices, unusable_notices
from splitsize_core.datasets.value_notices import value_notices
from splitsize_core.errors import Notice, SplitsizeError
from splitsize_core.settings import DATA_FIELDS, Settings
from splitsize_core.tables.table import Table, reporting_wrong_separator
from splitsize_core.wording import counted, joined, quoted

_WHY_LEFT_OUT = {"possible_leak": LEAK, "possible_follow_up": FOLLOW_UP, POSSIBLE_WEIGHT: SURVEY_WEIGHT}


def prepare(table: Table, settings: Settings, *, as_given: bool = False) -> Dataset:
    """The rows and columns that a study uses, with a notice for all that was decided or is suspected.

    With `as_given`, no column is left out as a leak and the rows are divided only as the settings say.
    """
    if settings.target is None:
        raise SplitsizeError("Choose a target: the column that the model should predict.")
    with reporting_wrong_separator(table):
        dataset = _dataset(table, settings, LEAST_ROWS, partial(decide, as_given=as_given))
        _check_can_be_studied(dataset.summary)
    # Arrow would keep what reading has freed, where the fits cannot use it.
    pa.default_memory_pool().release_unused()
    return dataset


def prepare_unchecked(table: Table, settings: Settings) -> Dataset:
    """The dataset of settings that already hold a study's decisions, or that undo them."""
    return _dataset(table, settings, LEAST_ROWS, undecided)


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
        dataset = _dataset(table, settings, 1, decide)
    return dataset.summary, dataset.notices


def _dataset(
    table: Table, settings: Settings, least_rows: int, deciding: Callable[[Examiner, Settings], Decided]
) -> Dataset:
    asked = with_exact_names(table, settings)
    decided = deciding(Examiner(table, least_rows), asked)
    data, selection = decided.data, decided.data.selection
    withheld = {
        name: _WHY_LEFT_OUT[notice.code]
        for notice in decided.notices
        if "exclude" in (notice.applied or ())
        for name in notice.columns
    }
    reasons = data.unusable | data.set_aside | withheld
    excluded = {name: reasons[name] for name in table.cells.columns if name in reasons and name != asked.target}
    kinds = {column.name: column.feature_kind for column in data.used}
    notices = [*decided.notices, *_notices(data, asked)]
    dataset = make_dataset(table, selection, data.settings, data.to_predict, data.features, kinds, data.roles, notices)
    return replace(
        dataset,
        summary=replace(dataset.summary, excluded=excluded),
        groups=decided.groups,
        choices=Settings(**data.settings.pick(DATA_FIELDS)),
        suspicions=decided.suspicions,
        decided=changes_of(decided.notices),
    )


def _notices(data: Examined, asked: Settings) -> list[Notice]:
    """About the target, the values, and the rows and columns that could not be used."""
    roles, table, notices = data.roles, data.reader.table, []
    if roles.group:
        subjects, name = in_use(roles.group, data.selection), roles.group.name
        notices += dominant_subject_notices(subjects, name, can_drop=name in table.cells, settings=asked)
    if roles.target and data.outcome:
        notices += rare_class_notices(roles.target, data.outcome, data.tiny_classes, asked)
        notices += [*roles.target.notices, *choice_notices(roles.target, data.outcome, asked)]
    notices += value_notices([*data.used, *roles.columns], data.reader, {asked.target, data.settings.time})
    notices += text_notices([column.name for column in data.used if column.is_text], asked)
    notices += [*unusable_notices(data.unusable, asked), *data.selection.notices(), *table.notices]
    if asked.gap:
        message = f"The {counted(asked.gap, 'timestamp')} before each held-out part are a gap: no part gets their rows."
        notices.append(Notice("gap_left_out", message))
    return notices
