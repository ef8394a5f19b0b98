"""A few cells so far from the rest of their column that they would decide a model or a score alone."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from splitsize_core.arrays import Rows
from splitsize_core.errors import Notice, Remedy, private
from splitsize_core.settings import Settings
from splitsize_core.wording import counted, exact_number, joined, quoted

MOST_CELLS = 5
LEAST_ORDINARY_ROWS = 20
# To save time, a column is examined only if a single cell accounts for this share of its variance.
SHARE_OF_VARIANCE = 0.15
# The range of a normal sample is 4 to 6 times its interquartile range. Up to this ratio, the tails count as short.
SHORT_TAILS = 8
# How far beyond the others a wild value lies, in units of their range. Amounts of money have long tails,
# whose largest value is often several times the next.
GAP_AFTER_SHORT_TAILS = 4
GAP_AFTER_LONG_TAILS = 30
# Among thousands of columns, some have such a gap by chance. Beyond this many columns, the gap that a feature needs
# grows with the square root of their number.
USUAL_COLUMNS = 100


@dataclass(frozen=True, eq=False)
class Outliers:
    rows: Rows
    values: NDArray[np.float64]
    low: float
    high: float
    """The range of the other values."""


def wild_value_notices(
    numbers: dict[str, NDArray[np.float64]], source_rows: Rows, target: str | None, settings: Settings
) -> list[Notice]:
    strictness = max(len(numbers) / USUAL_COLUMNS, 1) ** 0.5
    found = {
        name: wild
        for name in sorted(numbers)
        if (wild := find_wild(numbers[name], 1 if name == target else strictness))
    }
    if not found:
        return []
    places = joined((_described(name, wild, source_rows) for name, wild in found.items()), most=3)
    message = f"A value far beyond all the others may be a slip: {places}. "
    if target in found:
        message += "In the target, it outweighs the other rows in every score."
    else:
        message += "It can wreck a linear model or a neural network; trees hardly notice it."
    entries = [f"{name}={exact_number(value)}" for name, wild in found.items() for value in np.unique(wild.values)]
    label = "Treat it as missing" if len(entries) == 1 else "Treat them as missing"
    remedy = Remedy(label, {"missing_codes": [*settings.missing_codes, *entries]})
    return [Notice("wild_value", message, tuple(found), "grave" if target in found else "warning", (remedy,))]


def find_wild(column: NDArray[np.float64], strictness: float = 1) -> Outliers | None:
    rows = np.flatnonzero(~np.isnan(column))
    values = column[rows]
    if len(values) <= LEAST_ORDINARY_ROWS or not values.any():
        return None
    # Scaled first, as the square of a wild value may overflow.
    scaled = values / np.abs(values).max()
    squares = (scaled - scaled.mean()) ** 2
    if squares.max() <= SHARE_OF_VARIANCE * squares.sum():
        return None
    lower, middle, upper = np.quantile(values, [0.25, 0.5, 0.75])
    farthest = np.argsort(-np.abs(values - middle), kind="stable")
    for count in range(min(MOST_CELLS, len(values) // LEAST_ORDINARY_ROWS), 0, -1):
        wild, rest = farthest[:count], values[farthest[count:]]
        low, high = float(rest.min()), float(rest.max())
        gap = np.maximum(values[wild] - high, low - values[wild]).min()
        least = GAP_AFTER_SHORT_TAILS if high - low <= SHORT_TAILS * (upper - lower) else GAP_AFTER_LONG_TAILS
        if np.count_nonzero(rest != middle) >= LEAST_ORDINARY_ROWS and gap > strictness * least * (high - low):
            return Outliers(rows[wild], values[wild], low, high)
    return None


def _described(name: str, wild: Outliers, source_rows: Rows) -> str:
    more = f", and {counted(len(wild.rows) - 1, 'more such cell')}" if len(wild.rows) > 1 else ""
    value, rest = (
        private(exact_number(wild.values[0]), "one"),
        f" (the rest lie from {wild.low:.6g} to {wild.high:.6g})",
    )
    return f"{value} in {quoted(name)}, row {source_rows[wild.rows[0]] + 1:,} below the header{more}{private(rest)}"
