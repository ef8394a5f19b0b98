"""Published rules for a split's ratio. They explain and compare; they never set the recommendation."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from splitsize_core.errors import SplitsizeError
from splitsize_core.options import number_between


class GholamyErrors(NamedTuple):
    """The two standard errors of a split, and the variance of their difference."""

    model: NDArray[np.float64]
    test: NDArray[np.float64]
    variance: NDArray[np.float64]


def gholamy_errors(share: ArrayLike, rows: ArrayLike, refit: float = 1.0, holdout: float = 1.0) -> GholamyErrors:
    """The errors when `share` of the rows train (Gholamy, Kreinovich and Kosheleva 2018, UTEP-CS-18-09).

    `refit` and `holdout` are each a standard deviation times √rows. The paper takes them as equal, which
    makes the variance 1/(p(1 − p)N).

    >>> [round(float(value), 4) for value in gholamy_errors(0.8, 500)]
    [0.05, 0.1, 0.0125]
    """
    _check_sds(refit, holdout)
    shares, counts = np.asarray(share, dtype=float), np.asarray(rows, dtype=float)
    if not np.all((shares > 0) & (shares < 1)):
        raise SplitsizeError("The training share must be above 0 and below 1.")
    if not np.all(counts > 0):
        raise SplitsizeError("The number of rows must be above 0.")
    model, test = refit / np.sqrt(shares * counts), holdout / np.sqrt((1 - shares) * counts)
    return GholamyErrors(model, test, model**2 + test**2)


def gholamy_least_safe_share(safety: float = 2.0, refit: float = 1.0, holdout: float = 1.0) -> float:
    """The least training share at which the test's error is `safety` times the model's (Gholamy et al.)."""
    _check_sds(refit, holdout)
    ratio = number_between("The safety factor", safety, 0) * refit / holdout
    return ratio**2 / (ratio**2 + 1)


def gholamy_share(safety: float = 2.0, refit: float = 1.0, holdout: float = 1.0) -> float:
    """The safe training share with the least variance (Gholamy et al.).

    >>> gholamy_share()
    0.8
    """
    return max(gholamy_least_safe_share(safety, refit, holdout), refit / (refit + holdout))


def joseph_test_share(distinct_rows: int) -> float:
    """The test share 1/(√q + 1), with √rows for the unknown number of parameters q (Joseph 2022).

    >>> round(joseph_test_share(10_000), 6)
    0.090909
    """
    parameters = math.sqrt(number_between("The number of distinct rows", distinct_rows, 0))
    return 1 / (math.sqrt(parameters) + 1)


def _check_sds(refit: float, holdout: float) -> None:
    number_between("The hold-out noise", holdout, 0)
    # A model that ignores which rows it gets has no spread between refits, so 0 is a real measurement.
    if not 0 <= refit < math.inf:
        raise SplitsizeError(f"The spread between refits must be a number from 0 up, not {refit}.")
