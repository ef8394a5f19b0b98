"""Leaks without arithmetic: a field that only one class fills in, and categories that fix the target."""

import math
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from splitsize_core.arrays import Floats, Rows, Values
from splitsize_core.checks.leaks.twins import rank_correlation
from splitsize_core.tables.cells import Flags

# A leaking field may be filled in for a few rows of other classes: at most this share of the number expected by chance.
STRAYS_ALLOWED = 0.06
# If chance would put this many rows of other classes there, it puts none in only about 1 of 160,000 columns.
LEAST_STRAYS_EXPECTED = 12
# The share of its class that a field must mark. The higher share is required where the evidence is weaker: where the
# mark is a gap or a non-zero amount, and where the class holds more than USUAL_CLASS of all rows.
SOME_OF_CLASS, MOST_OF_CLASS = 0.1, 0.5
USUAL_CLASS = 0.75
LEAST_AMOUNTS = 10
NOT_ZERO = "other than 0"
# The rank correlation of an amount with one that was worked out from it, such as spending as a share of income.
WORKED_OUT = 0.7

LEAST_PAIRS = 25
# The errors of a column that fixes the target, as a share of those of always guessing its commonest value. A copy under
# other labels may have some typing errors. A column with levels of its own may be honest, and must be more exact.
WRONG_IN_A_COPY, WRONG_IN_A_TABLE = 0.07, 0.02

MOST_LEVELS = 12
MOST_COLUMNS_PAIRED = 30
MOST_COLUMNS_COMBINED = 10
# A cell is one combination of levels. Many small cells would fit any target, so cells must be few and well filled.
MOST_CELLS = 36
MOST_CELLS_PER_CLASS = 4
LEAST_ROWS_PER_CELL = 8
# Only the cases after the first in each cell can contradict a rule. Twenty all agree by chance about once in a million.
LEAST_SPARE_CASES = 20
IMPURITY_LEFT = 0.03
# A column that leaves less than this alone is very strong, and others that mend its last errors make no rule with it.
VERY_STRONG = 0.1


def marked_class(column: NDArray[Any], y: Rows, subjects: Rows, least: float) -> tuple[str, int] | None:
    """A state of the column ("filled", "empty" or "other than 0") that only one class has, and that class.

    It must mark at least the share `least` of the class.
    """
    empty = pd.isna(column)
    states = [("filled", ~empty, SOME_OF_CLASS), ("empty", empty, MOST_OF_CLASS)] if empty.any() else []
    if column.dtype.kind == "f" and (zero := column == 0).any() and len(pd.unique(column[~empty])) > LEAST_AMOUNTS:
        states.append((NOT_ZERO, ~zero & ~empty, MOST_OF_CLASS))
    for state, marked, least_share in states:
        if marked.any() and (label := _only_class(marked, y, subjects, max(least, least_share))) is not None:
            return state, label
    return None


def stands_in_for(amount: Floats, column: Values) -> bool:
    """Whether a column rises with an amount that is often 0, and is low in just the rows where that is 0."""
    if column.dtype.kind != "f":
        return False
    known = ~np.isnan(amount) & ~np.isnan(column)
    amount, column = np.abs(amount[known]), column[known]
    some = amount > 0
    if min(some.sum(), (~some).sum()) < LEAST_STRAYS_EXPECTED:
        return False
    high = column > np.quantile(column[~some], 1 - STRAYS_ALLOWED)
    return bool(high[some].mean() >= 1 - STRAYS_ALLOWED and rank_correlation(amount[some], column[some]) >= WORKED_OUT)


def fixes_target(values: Floats, is_category: bool, y: Values, subjects: Rows) -> bool:
    """Whether each level of a column goes with only one value of the target. The rows are in random order."""
    levels = pd.factorize(values, use_na_sentinel=False)[0]
    if not is_category and levels.max() >= MOST_LEVELS:
        return False
    # A gap may be a level like any other, or only a value that was lost.
    known = ~np.isnan(values)
    return _has_one_target_each(levels, y, subjects) or (
        0.5 <= known.mean() < 1 and _has_one_target_each(pd.factorize(levels[known])[0], y[known], subjects[known])
    )


def _has_one_target_each(levels: Rows, y: Values, subjects: Rows) -> bool:
    order = np.argsort(levels, kind="stable")
    # Rows of one subject agree anyway, and a level with one row agrees with itself.
    fair = np.diff(subjects[order]) != 0
    pairs = fair & (np.diff(levels[order]) == 0)
    if pairs.sum() < max(LEAST_PAIRS, 0.5 * fair.sum()) or np.mean(np.diff(y[order])[pairs] != 0) > 2 * WRONG_IN_A_COPY:
        return False
    cells = pd.DataFrame({"level": levels, "y": y})[np.bincount(levels)[levels] > 1].value_counts()
    wrong = cells.sum() - cells.groupby("level").max().sum()
    wrong_by_guessing = cells.sum() - cells.groupby("y").sum().max()
    allowed = WRONG_IN_A_COPY if levels.max() <= len(np.unique(y)) else WRONG_IN_A_TABLE
    return bool(wrong < allowed * wrong_by_guessing)


def find_combination(features: dict[str, Floats], y: Rows, subjects: Rows) -> tuple[str, ...]:
    """A few columns of few levels, whose combination all but fixes the class."""
    levels = {name: pd.factorize(features[name], use_na_sentinel=False)[0] for name in sorted(features)}
    levels = {name: codes for name, codes in levels.items() if 0 < codes.max() < MOST_LEVELS}
    classes = len(np.unique(y))
    if len(levels) < 2 or classes < 2:
        return ()
    cases = len(np.unique(_cases(subjects, y)))
    supported = min(len(y) // LEAST_ROWS_PER_CELL, cases // 2, cases - LEAST_SPARE_CASES)
    most_cells = min(max(MOST_CELLS, MOST_CELLS_PER_CLASS * classes), supported)
    allowed = IMPURITY_LEFT * _impurity(np.zeros_like(y), y)

    def left(names: tuple[str, ...]) -> float:
        cells = np.zeros_like(y)
        for name in names:
            cells = pd.factorize(cells * MOST_LEVELS + levels[name])[0]
        return _impurity(cells, y) if cells.max() < most_cells else np.inf

    likeliest = sorted(levels, key=lambda name: left((name,)))[:MOST_COLUMNS_PAIRED]
    if left((likeliest[0],)) <= allowed * VERY_STRONG / IMPURITY_LEFT:
        return ()
    # Starting from the best pair finds two columns of which neither says anything alone.
    chosen: tuple[str, ...] = min(combinations(likeliest, 2), key=left)
    while allowed < left(chosen) < np.inf and len(chosen) < min(MOST_COLUMNS_COMBINED, len(likeliest)):
        chosen = min(((*chosen, name) for name in likeliest if name not in chosen), key=left)
    if left(chosen) > allowed:
        return ()
    for name in chosen:
        fewer = tuple(other for other in chosen if other != name)
        if left(fewer) <= allowed:
            chosen = fewer
    return tuple(sorted(chosen))


def _only_class(marked: Flags, y: Rows, subjects: Rows, least_share: float) -> int | None:
    label = int(np.bincount(y[marked]).argmax())
    in_class = y == label
    others = 1 - in_class.mean()
    pure = (~in_class[marked]).mean() <= STRAYS_ALLOWED * others
    wide = marked[in_class].mean() >= max(least_share, MOST_OF_CLASS if in_class.mean() > USUAL_CLASS else 0)
    if not (pure and wide and marked.sum() * others >= LEAST_STRAYS_EXPECTED):
        return None
    # Whole subjects may be marked. The chance that those all fall in the class is hypergeometric.
    cases = _cases(subjects, y)
    every, own, hit = (len(np.unique(cases[rows])) for rows in (slice(None), in_class, marked & in_class))
    log_odds = math.log(math.comb(every, hit)) - math.log(math.comb(own, hit))
    return label if log_odds >= LEAST_STRAYS_EXPECTED * (1 - STRAYS_ALLOWED) else None


def _cases(subjects: Rows, y: Rows) -> Rows:
    """A subject's rows are one piece of evidence, unless they differ in class, as those of a hospital do."""
    mixed = pd.Series(y).groupby(subjects).transform("nunique").to_numpy() > 1
    return np.where(mixed, -1 - np.arange(len(y)), subjects)


def _impurity(cells: Rows, y: Rows) -> float:
    """Gini impurity: the chance that two different rows of one cell differ in class. A lone row counts as wrong."""
    classes = int(y.max()) + 1
    counts = np.bincount(cells * classes + y, minlength=(cells.max() + 1) * classes).reshape(-1, classes)
    agreeing = (counts * (counts - 1)).sum(axis=1) / np.maximum(counts.sum(axis=1) - 1, 1)
    return float(1 - agreeing.sum() / len(y))
