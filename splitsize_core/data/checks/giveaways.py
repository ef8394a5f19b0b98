"""Leaks that no single value shows: a field that only one class fills in, and a class made of categories."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from splitsize_core.arrays import Rows
from splitsize_core.data.cells import Flags

# A leaking field may be filled in for a few rows of other classes: at most this share of the number expected by chance.
STRAYS_ALLOWED = 0.06
# If chance would put this many rows of other classes there, it puts none in only about 1 of 160,000 columns.
LEAST_STRAYS_EXPECTED = 12
# The share of its class that a field must mark. The higher share is required where the evidence is weaker: where the
# mark is a gap or a non-zero amount, and where the class holds more than USUAL_CLASS of all rows.
SOME_OF_CLASS, MOST_OF_CLASS = 0.1, 0.5
USUAL_CLASS = 0.75
LEAST_AMOUNTS = 10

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


def marked_class(column: NDArray[Any], y: Rows, subjects: Rows, least: float) -> tuple[str, int] | None:
    """A state of the column ("filled", "empty" or "other than 0") that only one class has, and that class.

    It must mark at least the share `least` of the class.
    """
    empty = pd.isna(column)
    states = [("filled", ~empty, SOME_OF_CLASS), ("empty", empty, MOST_OF_CLASS)] if empty.any() else []
    if column.dtype.kind == "f" and (zero := column == 0).any() and len(pd.unique(column[~empty])) > LEAST_AMOUNTS:
        states.append(("other than 0", ~zero & ~empty, MOST_OF_CLASS))
    for state, marked, least_share in states:
        if marked.any() and (label := _only_class(marked, y, subjects, max(least, least_share))) is not None:
            return state, label
    return None


def find_combination(features: dict[str, pd.Series], y: Rows, subjects: Rows) -> tuple[str, ...]:
    """A few columns of few levels, whose combination all but fixes the class."""
    levels = {name: pd.factorize(features[name].array, use_na_sentinel=False)[0] for name in sorted(features)}
    levels = {name: codes for name, codes in levels.items() if 0 < codes.max() < MOST_LEVELS}
    classes = len(np.unique(y))
    if len(levels) < 2 or classes < 2:
        return ()
    # A subject's rows are one piece of evidence, unless they differ in class.
    cases = len(np.unique(subjects * (y.max() + 1) + y))
    supported = min(len(y) // LEAST_ROWS_PER_CELL, cases // 2, cases - LEAST_SPARE_CASES)
    most_cells = min(max(MOST_CELLS, MOST_CELLS_PER_CLASS * classes), supported)
    allowed = IMPURITY_LEFT * _impurity(np.zeros_like(y), y)

    def left(names: tuple[str, ...]) -> float:
        cells = np.zeros_like(y)
        for name in names:
            cells = pd.factorize(cells * MOST_LEVELS + levels[name])[0]
        return _impurity(cells, y) if cells.max() < most_cells else np.inf

    likeliest = sorted(levels, key=lambda name: left((name,)))[:MOST_COLUMNS_PAIRED]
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
    beyond_chance = len(np.unique(subjects[marked])) * others >= LEAST_STRAYS_EXPECTED
    wide = marked[in_class].mean() >= max(least_share, MOST_OF_CLASS if in_class.mean() > USUAL_CLASS else 0)
    return label if pure and beyond_chance and wide else None


def _impurity(cells: Rows, y: Rows) -> float:
    """Gini impurity: the chance that two different rows of one cell differ in class. A lone row counts as wrong."""
    classes = int(y.max()) + 1
    counts = np.bincount(cells * classes + y, minlength=(cells.max() + 1) * classes).reshape(-1, classes)
    agreeing = (counts * (counts - 1)).sum(axis=1) / np.maximum(counts.sum(axis=1) - 1, 1)
    return float(1 - agreeing.sum() / len(y))
