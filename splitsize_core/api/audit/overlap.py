"""What the parts of a split share: rows, subjects and time; and what training never saw."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from splitsize_core.api.audit.parts import NO_PART, TRAIN
from splitsize_core.api.audit.rows import SplitRows
from splitsize_core.arrays import Rows, Values
from splitsize_core.checks.dependence.copies import NOTABLE_SHARE, first_copies, targets_disagree
from splitsize_core.datasets.unusable import COUNTER, ID, WORDED
from splitsize_core.errors import Notice, Severity, private
from splitsize_core.splitting.final_split import PART_WORDS
from splitsize_core.splitting.periods import time_label
from splitsize_core.tables.cells import Flags
from splitsize_core.tables.columns import Column
from splitsize_core.wording import counted, joined, listed, quoted

# If independently shuffled columns give this share of the matches, the columns have too few values to identify a case.
_COINCIDENT_MATCHES = 0.5
# Below this share of a part, there are too few matches to judge by their targets, so the ID columns decide.
_FEW_MATCHES = 0.05
# The significance level of the binomial tests, which compare a held-out count with the rate within the training set.
_LEVEL = 0.001
# Fewer rows may fall into one period by chance.
_LEAST_PERIOD_ROWS = 10


@dataclass(frozen=True, eq=False)
class Overlap:
    """How many of a held-out part's rows or subjects reach into an earlier part."""

    part: int
    other: int
    count: int
    total: int

    @property
    def share(self) -> float:
        return self.count / self.total

    def words(self, things: str, singular: str, plural: str) -> str:
        """As in "3 of 42 test patients are also in training"."""
        verb = singular if self.count == 1 else plural
        return f"{self.count:,} of {self.total:,} {PART_WORDS[self.part]} {things} {verb} {PART_WORDS[self.other]}"


@dataclass(frozen=True, eq=False)
class SharedRows(Overlap):
    twins: Flags
    """The earlier part's rows that the held-out part repeats."""
    copied: bool
    """Whether they are more than the earlier part's own rate of repeats explains."""
    coincide: bool = False
    """Whether they look like different cases with the same features."""

    @property
    def could_lift(self) -> bool:
        return self.other == TRAIN and self.share >= NOTABLE_SHARE and not self.coincide


def codes_of(column: Column) -> Rows:
    """Equal values have equal codes, and a missing one has −1."""
    codes = column.values.codes if column.kind == "category" else pd.factorize(column.values)[0]
    return np.asarray(codes, dtype=np.intp)


def row_codes(columns: list[Column], rng: np.random.Generator | None = None) -> Rows:
    """Equal for rows that are equal in these columns. With `rng`, for rows whose columns were shuffled apart."""
    # Number columns are compared first, because they rule out the most rows.
    ordered = sorted(columns, key=lambda column: (column.kind == "category", column.name))
    values = (codes_of(column) for column in ordered)
    return first_copies(values if rng is None else map(rng.permutation, values), len(columns[0].values))


def has_copies(rows: SplitRows, columns: list[Column], codes: Rows) -> bool:
    """Whether a notable share of all rows repeat another, and not by chance."""
    places = np.arange(len(codes))
    repeats = (codes != places).mean()
    if repeats < NOTABLE_SHARE or _targets_disagree(rows, codes):
        return False
    by_chance = (row_codes(columns, np.random.default_rng(rows.settings.seed)) != places).mean()
    return bool(by_chance < _COINCIDENT_MATCHES * repeats)


def shared_rows(rows: SplitRows, columns: list[Column], codes: Rows) -> list[SharedRows]:
    """`codes` are the `row_codes` of `columns`."""
    if (codes == np.arange(len(codes))).all():
        return []
    shuffled = row_codes(columns, np.random.default_rng(rows.settings.seed))
    names = [name for name, why in rows.dataset.summary.excluded.items() if why in (ID, COUNTER, *WORDED)]
    with_ids = first_copies([codes, *(codes_of(rows.columns[name]) for name in names)], len(codes))
    found = []
    for part, other in rows.pairs:
        shared = _matches(rows, codes, part, other)
        by_chance = _matches(rows, shuffled, part, other).count >= _COINCIDENT_MATCHES * shared.count
        few_with_ids = bool(names) and shared.share < _FEW_MATCHES
        if shared.count and not shared.copied and (by_chance or few_with_ids or _targets_disagree(rows, codes)):
            # Among rows that match by chance, those that also have one ID or name are still copies.
            same_case = _matches(rows, with_ids, part, other)
            shared = same_case if names and same_case.count else replace(shared, coincide=True)
        if shared.count:
            found.append(shared)
    return found


def _matches(rows: SplitRows, codes: Rows, part: int, other: int) -> SharedRows:
    inside, earlier = rows.part == part, rows.part == other
    count, total = int(np.isin(codes[inside], codes[earlier]).sum()), int(inside.sum())
    repeats = int((np.bincount(codes[earlier])[codes[earlier]] > 1).sum())
    # Repeats come in pairs. Their rate is raised by two standard errors, and by one row in case there are none.
    usual = min((repeats + 2 * np.sqrt(2 * repeats) + 1) / earlier.sum(), 1)
    twins = earlier & np.isin(codes, codes[inside])
    return SharedRows(part, other, count, total, twins, _beyond_chance(count, total, usual))


def _beyond_chance(count: int, total: int, rate: float) -> bool:
    return count > 0 and bool(bdtrc(count - 1, total, rate) < _LEVEL)


def _targets_disagree(rows: SplitRows, codes: Rows) -> bool:
    y = codes_of(rows.target)
    return targets_disagree(codes[y >= 0], y[y >= 0])


def shared_subjects(rows: SplitRows, subjects: Rows) -> list[Overlap]:
    within = {part: np.unique(subjects[(rows.part == part) & (subjects >= 0)]) for part in (TRAIN, *rows.held_out)}
    found = (
        Overlap(part, other, int(np.isin(within[part], within[other]).sum()), len(within[part]))
        for part, other in rows.pairs
    )
    return [overlap for overlap in found if overlap.count]


def early_rows(rows: SplitRows, time: Column) -> list[tuple[Overlap, str]]:
    """Held-out rows that are no later than an earlier part's last, with the time of that last row."""
    found = []
    for part, other in rows.pairs:
        inside, earlier = (time.values[(rows.part == each) & ~time.missing] for each in (part, other))
        if len(earlier) and (count := int((inside <= earlier.max()).sum())):
            found.append((Overlap(part, other, count, len(inside)), time_label(earlier.max())))
    return found


def follows_training(rows: SplitRows, time: Column) -> bool:
    """Whether every held-out row that has a time is later than training, as in a split that was made by time."""
    train, held_out = _periods(rows, time)
    return bool(len(train) and len(held_out) and held_out.min() > train.max())


def periods_out_of_order(rows: SplitRows, time: Column) -> bool:
    """Whether the parts are separate periods, yet some of the held-out rows come before training."""
    train, held_out = _periods(rows, time)
    if min(len(train), len(held_out)) < _LEAST_PERIOD_ROWS or held_out.min() >= train.max():
        return False
    for inner, outer in ((train, held_out), (held_out, train)):
        within = (inner.min() < outer) & (outer < inner.max())
        at_the_ends = (outer == inner.min()) | (outer == inner.max())
        if not within.any() and at_the_ends.mean() < 0.5:
            return True
    return False


def _periods(rows: SplitRows, time: Column) -> tuple[Values, Values]:
    known = ~time.missing & (rows.part != NO_PART)
    return time.values[known & (rows.part == TRAIN)], time.values[known & (rows.part != TRAIN)]


def unseen_class_notices(rows: SplitRows) -> list[Notice]:
    notices = []
    for part in rows.held_out if rows.target.kind == "category" else []:
        if unseen := _unseen(rows, rows.target, part):
            sizes = joined(f"{quoted(label)} ({counted(count, 'row')})" for label, count in unseen.items())
            sizes = private(
                sizes, f"{counted(len(unseen), 'class', 'classes')} ({counted(sum(unseen.values()), 'row')})"
            )
            message = (
                f"In the {PART_WORDS[part]} set, {quoted(rows.target.name)} has {sizes}, which training never has. "
                "No model trained on this split can predict that."
            )
            if sum(unseen.values()) == (rows.part == part).sum():
                known = pd.Series(rows.target.values[rows.part == TRAIN]).unique()
                message += f" Training has {listed(known)}: check that the parts spell the classes alike."
            notices.append(Notice("unseen_classes", message, (rows.target.name,), "warning"))
    return notices


def unseen_level_notices(rows: SplitRows, features: list[Column]) -> list[Notice]:
    notices = []
    columns = [column for column in features if column.feature_kind == "category"]
    for part in rows.held_out:
        found = {column.name: unseen for column in columns if (unseen := _unseen(rows, column, part))}
        sizes = {name: sum(unseen.values()) for name, unseen in found.items()}
        names = sorted(found, key=lambda name: -sizes[name])
        if names:
            places = joined(
                private(listed(found[name], most=2), counted(len(found[name]), "level"))
                + f" in {quoted(name)} ({counted(sizes[name], 'row')})"
                for name in names
            )
            message = f"The {PART_WORDS[part]} set has levels that training never has: {places}."
            severity: Severity = "warning"
            total = int((rows.part == part).sum())
            if not any(_beyond_chance(sizes[name], total, _rate_of_new(rows, rows.columns[name])) for name in names):
                severity = "info"
                message += " With so many rare levels, a random split would have about as many."
            notices.append(Notice("unseen_levels", message, tuple(names), severity))
    return notices


def _rate_of_new(rows: SplitRows, column: Column) -> float:
    """The chance that the next row has a new level: the share of rows whose level came once (Good and Turing)."""
    counts = pd.Series(column.values[rows.part == TRAIN]).value_counts()
    return float((counts == 1).sum() / (rows.part == TRAIN).sum())


def _unseen(rows: SplitRows, column: Column, part: int) -> dict[str, int]:
    """The commonest first."""
    inside, trained = (pd.Series(column.values[rows.part == each]).value_counts() for each in (part, TRAIN))
    return {str(level): int(count) for level, count in inside.items() if count and not trained[level]}


def moved_together(rows: SplitRows, candidates: list[Rows], part: int) -> Rows | None:
    """Return the first grouping whose groups the split mostly kept whole. A missing code is a group of one."""
    used = rows.part != NO_PART
    for codes in candidates:
        codes = np.where(codes < 0, codes.max() + 1 + np.arange(len(codes)), codes)
        repeated = np.bincount(codes[used], minlength=codes.max() + 1)[codes] > 1
        inside = repeated & (rows.part == part)
        crossing = np.isin(codes[inside], codes[rows.part == TRAIN])
        if repeated[used].mean() >= NOTABLE_SHARE and crossing.sum() <= len(crossing) / 2:
            return np.asarray(codes * len(PART_WORDS) + np.maximum(rows.part, 0))
    return None
