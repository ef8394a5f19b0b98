"""Columns that give the target away, alone or together.

What is found here is left out unasked, so it must be exact up to rounding and a few typing errors. A column that is
only very strong, such as yesterday's price, is no leak.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, product

import numpy as np
import pandas as pd

from splitsize_core.arrays import Floats, Rows, Values
from splitsize_core.checks.leaks.cut_offs import bands_of, find_rule
from splitsize_core.checks.leaks.formulas import FEW_VALUES, Match, Numbers, find_formula
from splitsize_core.checks.leaks.giveaways import NOT_ZERO, find_combination, fixes_target, marked_class, stands_in_for
from splitsize_core.checks.leaks.twins import ROUGHLY, as_numbers, closest_numbers, in_same_order, rank_correlation
from splitsize_core.datasets.suspicions import Leak, Mark
from splitsize_core.datasets.target import label_values
from splitsize_core.datasets.unusable import NEARLY_ALL
from splitsize_core.settings import WIDE_FROM
from splitsize_core.tables.cells import Flags, sample_positions
from splitsize_core.tasks import Outcome
from splitsize_core.wording import quoted

SAMPLE_ROWS, MOST_SAMPLE_ROWS, FORMULA_ROWS = 2_000, 20_000, 800
# With fewer rows for each number column, strong columns separate the classes by luck, as genes do.
ROWS_FOR_EACH_NUMBER = 1.5
LEAST_CASES = 30
LEAST_ZEROS = 0.3
# A match may get a few rows wrong, so it counts for only this share of a perfect one.
EVIDENCE_IN_A_MATCH, BY_LUCK = 0.7, 0.05
# The rank correlation with time from which a target only grows, or only falls.
STEADY = 0.99
# Where the target has just changed, a leak is nearer to the new value at least half of the time, and a lag never.
LEAST_FOLLOWED, LEAST_CHANGES = 0.25, 2
# Where the target's earlier value or a steady trend all but gives it, a formula must be right to within this share of
# each change.
OF_A_CHANGE = 0.03
MOST_KEYS = 10


@dataclass(frozen=True, eq=False)
class _History:
    """The order in which the rows may have come about, to tell a leak from the target's own past."""

    features: pd.DataFrame
    y: Values
    subjects: list[Rows]
    times: Values | None

    @cached_property
    def clocks(self) -> dict[str | None, Rows]:
        """Each row's place in time. Where no time is given, it may be any date."""
        if self.times is not None:
            return {None: pd.factorize(self.times, sort=True)[0]}
        return {name: pd.factorize(column, sort=True)[0] for name, column in _of_kind(self.features, "M")}

    @cached_property
    def changes(self) -> list[tuple[Rows, Rows]]:
        """The rows just before and just after each change of the target, by each clock and within each likely key."""
        keys = [pd.factorize(column)[0] for _, column in islice(_of_kind(self.features, "O"), MOST_KEYS)]
        found = []
        for clock, key in product(
            [np.arange(len(self.y)), *self.clocks.values()], [np.zeros(len(self.y)), *self.subjects, *keys]
        ):
            order = np.lexsort((clock, key))
            at = np.flatnonzero((np.diff(key[order]) == 0) & (np.diff(self.y[order]) != 0))[:MOST_SAMPLE_ROWS]
            # A file may start with its newest row.
            found += [(order[at], order[at + 1]), (order[at + 1], order[at])]
        return found

    def is_steady(self, name: str, values: Values, rows: Rows) -> bool:
        """Whether a column only grows or falls in time. Then it is in the order of any target that does so too."""
        clocks = (clock[rows] for date, clock in self.clocks.items() if date != name)
        return any(abs(rank_correlation(clock, values)) >= STEADY for clock in clocks)

    def lags(self, fitted: Floats, stays: Callable[[Floats, Floats, Floats], Flags]) -> bool:
        """Whether these values mostly stay behind, in the rows where the target has just changed."""
        for before, after in self.changes:
            known = np.isfinite(fitted[after])
            behind = stays(fitted[after][known], self.y[before][known], self.y[after][known])
            if len(behind) >= LEAST_CHANGES and behind.mean() > 1 - LEAST_FOLLOWED:
                return True
        return False


def _is_old(value: Floats, old: Floats, new: Floats) -> Flags:
    return np.asarray(value == old)


def _is_nearer_old(value: Floats, old: Floats, new: Floats) -> Flags:
    return np.abs(value - old) < np.abs(value - new)


def _is_not_new(value: Floats, old: Floats, new: Floats) -> Flags:
    return np.abs(value - new) > OF_A_CHANGE * np.abs(old - new)


def find_leaks(
    features: pd.DataFrame,
    outcome: Outcome,
    groups: Rows | None,
    originals: Rows,
    suspected: Rows | None = None,
    times: Values | None = None,
) -> list[Leak]:
    """`suspected` gives each row's subject where the data seems to have subjects that the user has not named.

    `times` gives each row's time, where the study has a time column.
    """
    rows = _sample(outcome, originals)
    y, subjects = outcome.y[rows], np.arange(len(rows)) if groups is None else groups[rows]
    history = _History(features, outcome.y, [codes for codes in (groups, suspected) if codes is not None], times)
    categories = {name: as_numbers(column.iloc[rows]) for name, column in _of_kind(features, "Ob")}
    dates = {name: as_numbers(column.iloc[rows]) for name, column in _of_kind(features, "M")}
    numbers = dates | closest_numbers(features, rows, y)
    may_cut = len(y) >= ROWS_FOR_EACH_NUMBER * len(numbers)
    stays = _is_old if outcome.classes else _is_nearer_old
    leaks: list[Leak] = []
    for name, values in sorted((numbers | categories).items()):
        is_category = name in categories
        if fixes_target(values, is_category, y, subjects) or (
            _is_rescaled(name, values, is_category, may_cut, rows, history) and _has_cases([values], y, subjects)
        ):
            usual = pd.Series(outcome.y).groupby(as_numbers(features[name]), dropna=False).transform("median")
            leaks += [] if history.lags(usual.to_numpy(dtype=float), stays) else [(name,)]
    free = {name: values for name, values in numbers.items() if (name,) not in leaks}
    while match := _together(free, y, outcome, may_cut):
        fitted = np.full(len(outcome.y), np.nan)
        fitted[rows[: len(match.fitted)]] = match.fitted
        # Where today's price is yesterday's plus the change, only the change is the leak.
        found = tuple(
            name for name in match.columns if not history.lags(as_numbers(features[name]), _is_old) or outcome.classes
        )
        foreseen = found != match.columns or history.is_steady(match.columns[0], y, rows)
        behind = history.lags(fitted, _is_not_new if foreseen else stays)
        if found and not behind and _has_cases([free[name] for name in match.columns], y, subjects):
            leaks.append(found)
        free = {name: values for name, values in free.items() if name not in match.columns}
    if not outcome.classes:
        return leaks
    left = {name: values for name, values in (numbers | categories).items() if (name,) not in leaks}
    while found := find_combination(left, y, subjects if suspected is None else suspected[rows]):
        leaks.append(found)
        left = {name: values for name, values in left.items() if name not in found}
    return [leak for leak in leaks if _is_beyond_luck(len(leak), len(features.columns), y)]


def find_marks(features: pd.DataFrame, outcome: Outcome, subjects: Rows, originals: Rows) -> dict[str, Mark]:
    """The columns that only one class fills in, or leaves empty, and the amounts that were worked out from them."""
    rows = originals[sample_positions(len(originals), MOST_SAMPLE_ROWS)]
    y, labels = outcome.y[rows], [quoted(label) for label in outcome.classes]
    if not outcome.classes:
        # An amount that is often 0, such as an insurance claim, is checked as two classes: zero and not zero.
        y, labels = (y != 0).astype(np.intp), ["0", "not 0"]
        if y.mean() > 1 - LEAST_ZEROS:
            return {}
    # Whether an amount is 0 is only a part of the target, so a leak must then mark nearly all rows of its class.
    least = 0.0 if outcome.classes else NEARLY_ALL
    if not _is_beyond_luck(1, len(features.columns), y):
        return {}
    columns = {str(name): column.to_numpy()[rows] for name, column in features.items()}
    marks = {name: mark for name in sorted(columns) if (mark := marked_class(columns[name], y, subjects[rows], least))}
    amounts = {name: label for name, (state, label) in marks.items() if state == NOT_ZERO}
    for amount, label in amounts.items():
        marks |= {
            name: ("high", label)
            for name in columns
            if name not in marks and stands_in_for(columns[amount], columns[name])
        }
    return {name: (state, labels[label]) for name, (state, label) in sorted(marks.items())}


def _sample(outcome: Outcome, originals: Rows) -> Rows:
    """Shuffled, so that rows which tie on a column are not neighbours because of the file's order."""
    count = len(outcome.y)
    # Repeated rows are normally left out. But columns with few values repeat by chance, and if most rows are such
    # repeats, leaving them out would remove the evidence.
    pool = originals if len(originals) >= count / 4 else np.arange(count)
    size = max(SAMPLE_ROWS, 50 * count // min(outcome.classes.values(), default=count))
    return np.random.default_rng(0).choice(pool, min(size, MOST_SAMPLE_ROWS, len(pool)), replace=False)


def _of_kind(features: pd.DataFrame, kinds: str) -> Iterator[tuple[str, pd.Series]]:
    return ((str(name), features[name]) for name, dtype in sorted(features.dtypes.items()) if dtype.kind in kinds)


def _has_cases(columns: list[Floats], y: Values, subjects: Rows) -> bool:
    """False where these columns and the target only describe a few subjects, which they can match by luck."""
    count = len(pd.unique(subjects))
    return count >= LEAST_CASES or len(pd.DataFrame(np.transpose([subjects, y, *columns])).drop_duplicates()) > count


def _is_rescaled(name: str, values: Floats, is_category: bool, may_cut: bool, rows: Rows, history: _History) -> bool:
    """Whether the column is the target on another scale, or one of the two is the other cut into bands."""
    known = np.isfinite(values)
    if known.sum() < max(LEAST_CASES, len(rows) / 4):
        return False
    values, rows, y = values[known], rows[known], history.y[rows[known]]
    (levels, distinct), (classes, targets) = pd.factorize(values), pd.factorize(y)
    if y.dtype.kind != "f" or len(targets) < FEW_VALUES:
        is_cut = may_cut and not is_category and len(distinct) > len(targets) and bands_of(values, classes) is not None
        return is_cut and not history.is_steady(name, values, rows)
    if len(distinct) < FEW_VALUES:
        # A level with a single target, such as the days on which a shop is shut, is no band.
        is_cut = may_cut and bands_of(y, levels) is not None
        is_cut = is_cut and pd.Series(y).groupby(levels).nunique().quantile(0.25, interpolation="lower") > 2
        return bool(is_cut) and not history.is_steady(name, y, rows)
    correlation = 0.0 if is_category else rank_correlation(values, y)
    in_order = abs(correlation) >= ROUGHLY and in_same_order(np.sign(correlation) * values, y)
    if not in_order or name in history.clocks or history.is_steady(name, y, rows):
        return False
    # A target that rises from row to row may be a series without its dates. One that falls is a ranking.
    return rank_correlation(rows, y) < STEADY


def _together(numbers: Numbers, y: Values, outcome: Outcome, may_cut: bool) -> Match | None:
    """A formula for a target that is a number, or else a rule for one with few values."""
    targets, classes = np.unique(y, return_inverse=True)
    amounts = label_values(list(outcome.classes))[targets] if outcome.classes else targets
    first = {name: values[:FORMULA_ROWS] for name, values in numbers.items()}
    if (
        len(targets) > 2
        and np.isfinite(amounts).all()
        and (match := find_formula(first, amounts[classes[:FORMULA_ROWS]]))
    ):
        if not outcome.classes:
            return match
        nearest = np.abs(match.fitted[:, None] - amounts).argmin(axis=1)
    elif may_cut and (match := find_rule(numbers, classes)):
        nearest = np.nan_to_num(match.fitted).astype(np.intp)
    else:
        return None
    return Match(match.columns, np.where(np.isnan(match.fitted), np.nan, targets[nearest]))


def _is_beyond_luck(columns: int, among: int, y: Rows) -> bool:
    """Whether so many columns that match the classes are more than the luck of picking them from a wide table.

    Noise matches one given order of the labels once in as many tries as there are orders (the multinomial
    coefficient). Bonferroni's correction allows for every choice of columns.
    """
    if among <= WIDE_FROM:
        return True
    log_orders = math.lgamma(len(y) + 1) - sum(math.lgamma(count + 1) for count in np.bincount(y))
    return bool(EVIDENCE_IN_A_MATCH * log_orders >= columns * math.log(among) - math.log(BY_LUCK))
