"""The study that replaces a given split: one whose own split passes the same audit."""

from dataclasses import replace

import numpy as np

from splitsize_core.api.audit.checks import Checks
from splitsize_core.api.audit.overlap import has_copies
from splitsize_core.api.audit.parts import NO_PART, TRAIN, without_columns
from splitsize_core.arrays import Rows
from splitsize_core.checks.leaks.notices import LEAK
from splitsize_core.checks.preparation import prepare
from splitsize_core.datasets.dataset import Dataset
from splitsize_core.datasets.unusable import COUNTER
from splitsize_core.engine.scheduling.effort import usable_sizes
from splitsize_core.errors import SplitsizeError
from splitsize_core.results.audit_record import Repair
from splitsize_core.settings import Settings
from splitsize_core.splitting.schemes import divide, scheme_for


def cleaned(checks: Checks) -> Repair:
    """All the real rows without the leaks, and the settings that keep subjects, time or copies apart."""
    rows, settings = checks.rows, checks.study_settings()
    # Leaks and each part's own row numbers leave the table, or the new files would hold them again.
    removed = dict.fromkeys(checks.leaks, LEAK) | dict.fromkeys(rows.counters, COUNTER)
    # Copies that all lie in the training set do no harm there, but a new split would separate them.
    if (
        checks.time is None
        and settings.duplicates == "auto"
        and (any(each.could_lift for each in checks.shared_rows) or has_copies(rows, checks.identifying, checks.codes))
    ):
        settings = settings.change(duplicates="together")
    table = without_columns(rows.dataset.table, list(removed))
    repair = Repair(table=table, settings=without_removed(settings, removed), removed=removed, set_aside={})
    made = rows.reader.rows[checks.near_copies.made] if checks.near_copies else rows.reader.rows[:0]
    repair = _setting_aside(repair, "made from other rows", made)
    return _in_order(repair, rows.dataset.source_rows[checks.interleaving.order]) if checks.interleaving else repair


def _in_order(repair: Repair, first: Rows) -> Repair:
    """Put these rows first, in this order, so that blocks of neighbouring rows can be cut."""
    table = repair.table
    order = np.r_[first, np.setdiff1d(np.arange(len(table.cells)), first)]

    def moved(rows_by_reason: dict[str, Rows]) -> dict[str, Rows]:
        return {reason: np.sort(np.argsort(order)[rows]) for reason, rows in rows_by_reason.items()}

    table = replace(table, cells=table.cells.iloc[order].reset_index(drop=True), set_aside=moved(table.set_aside))
    return replace(repair, table=table)


def without_removed(settings: Settings, removed: dict[str, str]) -> Settings:
    """Remove the `removed` columns from the settings, so that naming one of them raises no error."""
    return settings.change(
        exclude=[name for name in settings.exclude if name not in removed],
        include=[name for name in settings.include if name not in removed],
        kinds={name: kind for name, kind in settings.kinds.items() if name not in removed},
        missing_codes=[code for code in settings.missing_codes if code.rpartition("=")[0] not in removed],
    )


def find_repair(checks: Checks) -> Repair:
    """Find a sound design. It is tried up to the first fit, so that no repair is offered that a study would refuse."""
    repair = cleaned(checks)
    if repair.settings.group is not None and repair.settings.time is not None:
        # One horizon of new subjects is a very small test, so the new split keeps the shares of the given one.
        part = checks.rows.part[checks.rows.part != NO_PART]
        ratio = f"{(part == TRAIN).sum()}:{(part != TRAIN).sum()}"
        repair = replace(repair, settings=repair.settings.change(split=ratio))
    try:
        dataset = repaired_dataset(repair, repair.settings)
        defaults = scheme_for(repair.settings).defaults(dataset, repair.settings)
        scheme = divide(dataset, repair.settings.change(**defaults))
        usable_sizes(scheme, scheme.design(), (0.5, 1.0))
    except SplitsizeError as error:
        return replace(repair, obstacle=str(error))
    return replace(repair, rows=len(dataset.y))


def repaired_dataset(repair: Repair, settings: Settings) -> Dataset:
    dataset = prepare(repair.table, settings)
    summary = replace(dataset.summary, excluded=dataset.summary.excluded | repair.removed)
    return replace(dataset, summary=summary)


def _setting_aside(repair: Repair, reason: str, rows: Rows) -> Repair:
    rows = np.intersect1d(rows, repair.table.data_rows())
    if not len(rows):
        return repair
    table = replace(repair.table, set_aside=repair.table.set_aside | {reason: rows})
    return replace(repair, table=table, set_aside=repair.set_aside | {reason: len(rows)})
