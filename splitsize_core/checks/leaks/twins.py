"""Columns that hold the same quantity as another: in other units, as its logarithm, or under other labels."""

from bisect import bisect_right
from collections.abc import Iterable
from functools import cache

import numpy as np
import pandas as pd

from splitsize_core.arrays import Floats, Rows, Values
from splitsize_core.settings import WIDE_FROM
from splitsize_core.tables.cells import sample_positions

SAMPLE_ROWS = 2_000
# In a wide table, a glance at a few rows picks the number columns that are examined.
MOST_NUMBERS, ROWS_OF_A_WIDE_TABLE = 100, 300
LEAST_ROWS = 20
# The rank correlation that twins reach even with a few typing errors. Near-twins need only their own, higher one.
ROUGHLY, NEARLY = 0.85, 0.95
TYPING_ERRORS = 0.04
# Twins are filled in together: the rows that have both are at least this share of the rows that have either.
FILLED_TOGETHER = 0.7
LEAST_ROWS_PER_LEVEL = 4
SAME_LEVELS = 0.8


def twins_of(names: Iterable[str], features: pd.DataFrame, *, near: bool = False) -> tuple[str, ...]:
    """The other columns that say the same as one of `names`, in alphabetical order.

    A twin puts the rows in the same order, or in the reverse order. With `near`, a high rank correlation is enough.
    """
    names, twins = set(names), set()
    rows = sample_positions(len(features), SAMPLE_ROWS)
    others = {str(name) for name, dtype in features.dtypes.items() if dtype.kind != "f"}

    @cache
    def read(name: str) -> tuple[Floats, bool]:
        return as_numbers(features[name].iloc[rows]), features[name].dtype.kind not in "fM"

    wide = len(features.columns) > WIDE_FROM
    for name in names & set(features.columns):
        known = ~np.isnan(own := read(name)[0])
        likely = {*others, *closest_numbers(features, rows[known], own[known])} if wide else set(features.columns)
        twins |= {other for other in likely - names if _twins(*read(name), *read(other), near)}
    return tuple(sorted(twins))


def closest_numbers(features: pd.DataFrame, rows: Rows, y: Values) -> dict[str, Floats]:
    """These rows of the number columns whose ranks go most closely with a quantity or classes, the closest first."""
    floats = features.select_dtypes("float")
    table = floats.to_numpy()[rows]
    glance = sample_positions(len(rows), SAMPLE_ROWS if floats.shape[1] <= WIDE_FROM else ROWS_OF_A_WIDE_TABLE)
    places = pd.DataFrame(table[glance]).rank()
    centred, y = (places - places.mean()).fillna(0).to_numpy(), y[glance]
    target = ranks(y)[:, None] if y.dtype.kind == "f" else y[:, None] == np.unique(y)
    totals = centred.T @ (target / np.linalg.norm(target, axis=0))
    # Rounded, so that twins tie, and their names decide.
    closeness = ((totals**2).sum(axis=1) / np.maximum((centred**2).sum(axis=0), 1e-12)).round(9)
    order = sorted(zip(-closeness, floats.columns, range(len(closeness)), strict=True))[:MOST_NUMBERS]
    return {name: table[:, at] for _, name, at in order}


def as_numbers(column: pd.Series) -> Floats:
    """Numbers as they are, dates as days, and other values as codes. A gap is NaN."""
    if column.dtype.kind == "f":
        return np.asarray(column, dtype=float)
    if column.dtype.kind == "M":
        return np.asarray((column - column.min()) / pd.Timedelta(days=1), dtype=float)
    codes = pd.factorize(column, sort=True)[0]
    return np.where(codes < 0, np.nan, codes)


def ranks(values: Values) -> Floats:
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - counts / 2)[codes])


def rank_correlation(a: Values, b: Values) -> float:
    a, b = ranks(a) - len(a) / 2, ranks(b) - len(b) / 2
    return float(a @ b / np.maximum(np.sqrt((a @ a) * (b @ b)), 1e-12))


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
