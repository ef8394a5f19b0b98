"""The study that replaces a given split: one whose own split passes the same audit."""

from dataclasses import replace

import numpy as np
import pandas as pd

from splitsize_core.advice.audited import Repair
from splitsize_core.arrays import Rows, Values
from splitsize_core.audit.checks import Checks
from splitsize_core.audit.overlap import codes_of, has_copies
from splitsize_core.audit.parts import NO_PART, TRAIN, without_columns
from splitsize_core.data import Dataset, prepare
from splitsize_core.data.cells import Flags
from splitsize_core.data.checks.unusable import COUNTER
from splitsize_core.data.columns import Column
from splitsize_core.errors import SplitsizeError
from splitsize_core.sampling.schemes import divide
from splitsize_core.scheduling.sizes import usable_sizes
from splitsize_core.settings import Settings

LEAK = "gives the answer away"
_CUTS_TRIED = 40


def cleaned(checks: Checks) -> Repair:
    """All the real rows without the leaks, and the settings that keep subjects, time or copies apart."""
    rows, settings = checks.rows, checks.study_settings()
    # Leaks and each part's own row numbers leave the table, or the new files would hold them again.
    removed = dict.fromkeys(checks.leaks, LEAK) | dict.fromkeys(rows.counters, COUNTER)
    # Copies that all lie in training do no harm there, but a new split would part them.
    if checks.time is None and (
        any(each.could_lift for each in checks.shared_rows) or has_copies(rows, checks.telling, checks.codes)
    ):
        settings = settings.change(duplicates="together")
    table = without_columns(rows.dataset.table, list(removed))
    repair = Repair(table=table, settings=without_removed(settings, removed), removed=removed, set_aside={})
    made = rows.reader.rows[checks.near_copies.made] if checks.near_copies else rows.reader.rows[:0]
    return _setting_aside(repair, "made from other rows", made)


def without_removed(settings: Settings, removed: dict[str, str]) -> Settings:
    """Naming a column that is gone already is no mistake."""
    return settings.change(
        exclude=[name for name in settings.exclude if name not in removed],
        include=[name for name in settings.include if name not in removed],
        kinds={name: kind for name, kind in settings.kinds.items() if name not in removed},
        missing_codes=[code for code in settings.missing_codes if code.rpartition("=")[0] not in removed],
    )


def find_repair(checks: Checks) -> Repair:
    """It is tried as far as a study goes without fitting, so that none is offered that would be refused."""
    repair = cleaned(checks)
    try:
        if checks.apart and checks.subjects and checks.time:
            repair = _in_two_periods(repair, checks, checks.subjects, checks.time)
        dataset = repaired_dataset(repair, repair.settings)
        scheme = divide(dataset, repair.settings)
        usable_sizes(scheme, scheme.design(), (0.5, 1.0))
    except SplitsizeError as error:
        return replace(repair, obstacle=str(error))
    return replace(repair, rows=len(dataset.y))


def repaired_dataset(repair: Repair, settings: Settings) -> Dataset:
    dataset = prepare(repair.table, settings)
    summary = replace(dataset.summary, excluded=dataset.summary.excluded | repair.removed)
    return replace(dataset, summary=summary, later=None if repair.later is None else repair.later[dataset.source_rows])


def _in_two_periods(repair: Repair, checks: Checks, subjects: Column, time: Column) -> Repair:
    """Some subjects keep their rows up to one moment, for training, and the others their rows after it."""
    rows, known = checks.rows, ~subjects.missing & ~time.missing
    known &= np.isin(rows.reader.rows, repair.table.data_rows()) & (rows.part != NO_PART)
    held_out_share = float((rows.part[rows.part != NO_PART] != TRAIN).mean())
    rng = np.random.default_rng(repair.settings.seed)
    early, late = _two_periods(codes_of(subjects)[known], time.values[known], held_out_share, rng)
    if not early.any() or not late.any():
        raise SplitsizeError("No subject has a row that is later than the rows of the other subjects.")
    places, later = rows.reader.rows[known], np.zeros(len(repair.table.cells), dtype=bool)
    later[places[late]] = True
    outside = np.setdiff1d(rows.reader.rows, places[early | late])
    repair = _setting_aside(repair, "outside the period of their part", outside)
    return replace(repair, later=later, settings=repair.settings.change(split=f"{early.sum()}:{late.sum()}"))


def _two_periods(subjects: Rows, times: Values, test_share: float, rng: np.random.Generator) -> tuple[Flags, Flags]:
    """The training and test rows that come nearest to the given sizes. The latest subjects go to the test."""
    moment = np.unique(times, return_inverse=True)[1]
    usual = pd.Series(moment).groupby(subjects).transform("median").to_numpy()
    # The random part is below the half step between two medians, so it only orders subjects that tie.
    turn = usual + 0.4 * rng.random(subjects.max(initial=0) + 1)[subjects]
    best, found = 0.0, (np.zeros(len(moment), dtype=bool),) * 2
    for last_turn in np.unique(np.sort(turn)[:: len(turn) // _CUTS_TRIED + 1]):
        tested = turn > last_turn
        trained_until, tested_until = (np.bincount(moment, side).cumsum() for side in (~tested, tested))
        filled = np.minimum(trained_until / (1 - test_share), (tested.sum() - tested_until) / test_share)
        if filled.max() > best:
            best, found = filled.max(), (~tested & (moment <= filled.argmax()), tested & (moment > filled.argmax()))
    return found[0], found[1]


def _setting_aside(repair: Repair, reason: str, rows: Rows) -> Repair:
    rows = np.intersect1d(rows, repair.table.data_rows())
    if not len(rows):
        return repair
    table = replace(repair.table, set_aside=repair.table.set_aside | {reason: rows})
    return replace(repair, table=table, set_aside=repair.set_aside | {reason: len(rows)})
