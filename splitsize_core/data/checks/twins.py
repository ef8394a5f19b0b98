"""Columns that hold the same quantity as another: in other units, as its logarithm, or under other labels."""

from bisect import bisect_right
from collections.abc import Iterable

import numpy as np
import pandas as pd

from splitsize_core.arrays import Floats
from splitsize_core.data.cells import sample_positions

SAMPLE_ROWS = 2_000
LEAST_ROWS = 20
# The rank correlation that twins reach even with a few typing errors. Near-twins need only their own, higher one.
ROUGHLY, NEARLY = 0.85, 0.95
TYPING_ERRORS = 0.04
# Twins are filled in together: the rows that have both are at least this share of the rows that have either.
FILLED_TOGETHER = 0.5
LEAST_ROWS_PER_LEVEL = 4
SAME_LEVELS = 0.8


def twins_of(names: Iterable[str], features: pd.DataFrame, *, near: bool = False) -> tuple[str, ...]:
    """The other columns that say the same as one of `names`, in alphabetical order.

    A twin puts the rows in the same order, or in the reverse order. With `near`, a high rank correlation is enough.
    """
    names = set(names)
    sample = features.iloc[sample_positions(len(features), SAMPLE_ROWS)]
    columns = {str(name): (as_numbers(column), column.dtype == "category") for name, column in sample.items()}
    own = [columns[name] for name in names & set(columns)]
    return tuple(
        name for name in sorted(set(columns) - names) if any(_twins(*one, *columns[name], near) for one in own)
    )


def as_numbers(column: pd.Series) -> Floats:
    """Numbers as they are, dates as days, and other values as codes. A gap is NaN."""
    if column.dtype.kind == "f":
        return column.to_numpy(dtype=float)
    if column.dtype.kind == "M":
        return ((column - column.min()) / pd.Timedelta(days=1)).to_numpy(dtype=float)
    codes = pd.factorize(column, sort=True)[0]
    return np.where(codes < 0, np.nan, codes)


def ranks(values: Floats) -> Floats:
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - counts / 2)[codes])


def rank_correlation(a: Floats, b: Floats) -> float:
    a, b = ranks(a) - len(a) / 2, ranks(b) - len(b) / 2
    return float(a @ b / max(np.sqrt((a @ a) * (b @ b)), 1e-12))


def in_same_order(a: Floats, b: Floats) -> bool:
    """Whether `b` never falls as `a` rises, but for typing errors. Rounding makes ties, and so never breaks this."""
    tails: list[float] = []
    # The longest subsequence that never falls, by patience sorting.
    for value in b[np.lexsort((b, a))].tolist():
        at = bisect_right(tails, value)
        tails[at : at + 1] = [value]
    commonest = max(np.unique(values, return_counts=True)[1].max() for values in (a, b))
    return bool(len(a) - len(tails) <= TYPING_ERRORS * (len(a) - commonest))


def _twins(a: Floats, a_is_category: bool, b: Floats, b_is_category: bool, near: bool) -> bool:
    both, either = ~np.isnan(a) & ~np.isnan(b), ~np.isnan(a) | ~np.isnan(b)
    if both.sum() < max(LEAST_ROWS, FILLED_TOGETHER * either.sum()):
        return False
    a, b = a[both], b[both]
    if a_is_category or b_is_category:
        levels = len(np.unique(a)), len(np.unique(b))
        most = max(levels[0] * a_is_category, levels[1] * b_is_category)
        if most * LEAST_ROWS_PER_LEVEL > len(a) or (not near and min(levels) < SAME_LEVELS * max(levels)):
            return False
        a = _ordered_by(a, b) if a_is_category else a
        b = _ordered_by(b, a) if b_is_category else b
    correlation = rank_correlation(a, b)
    if near and abs(correlation) >= NEARLY:
        return True
    return abs(correlation) >= ROUGHLY and in_same_order(a, np.sign(correlation) * b)


def _ordered_by(category: Floats, other: Floats) -> Floats:
    """A category has no order of its own, so its levels are numbered by their median in the other column."""
    medians = pd.Series(other).groupby(category).median()
    return np.asarray(medians.rank(method="first").loc[category])
