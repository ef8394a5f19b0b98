"""Blocks for resampling a series."""

import numpy as np

from splitsize_core.arrays import Rows, Values

LEAST_BLOCKS = 10


def time_blocks(*series: Values) -> Rows:
    """Consecutive blocks for rows in time order, long enough to hold the series' autocorrelation.

    The inflation is the factor by which autocorrelation raises the variance of a series' mean, estimated by the method
    of batch means. The block length that balances bias and variance grows as inflation^(2/3) × rows^(1/3) (Carlstein
    1986). Twice that length is used, because a band that is too narrow is the worse error.
    """
    rows = len(series[0])
    inflation = max(_variance_inflation(values) for values in series)
    length = 2 * (inflation - 1 / inflation) ** (2 / 3) * rows ** (1 / 3) / 2 ** (2 / 3)
    blocks = int(np.clip(rows / max(length, 1), min(LEAST_BLOCKS, rows), rows))
    return np.arange(rows) * blocks // rows


def _variance_inflation(values: Values) -> float:
    factors, length = [1.0], 2
    while values.var() > 0 and len(values) // length >= 2 * LEAST_BLOCKS:
        means = values[: len(values) // length * length].reshape(-1, length).mean(axis=1)
        factors.append(float(length * means.var(ddof=1) / values.var()))
        length *= 2
    return max(factors)
