"""The parts of a measured score's variance. The equations are numbered as in docs/band.md."""

import math
from typing import NamedTuple

import numpy as np

from splitsize_core.arrays import Values
from splitsize_core.errors import SplitsizeError

# Empirical constants. docs/band.md gives the data that set each one.
POOL_CORRELATION = 1 / 12
INSTABILITY_FACTOR, MOST_ADDED_FOR_INSTABILITY = 3, 0.25
MOST_FOR_POOLS = 2
SUBJECTS_FOR_FULL_SKEW, KISH_FACTOR = 100, 2

TOO_FEW_ROWS = "The held-out rows are too few, or too alike, to give a score. More rows are needed."


class VariancePart(NamedTuple):
    variance: float
    degrees_of_freedom: float


class BootstrapMoments(NamedTuple):
    covariance: Values
    skewness: Values


def bootstrap_moments(scores: Values, units: int) -> BootstrapMoments:
    """Equation 2: how scores vary with the held-out rows (Efron 1979).

    `scores` has a line for each model and a column for each resample. All models share the resamples, which pairs
    them, so a resample that gives any model no score is left out for all.
    """
    scores = scores[:, np.isfinite(scores).all(axis=0)]
    if scores.shape[1] < 2:
        raise SplitsizeError(TOO_FEW_ROWS)
    deviations = scores - scores.mean(axis=1, keepdims=True)
    # Unlike a matrix product, einsum adds up in the same order on any number of threads.
    covariance = np.einsum("ik,jk->ij", deviations, deviations) / (scores.shape[1] - 1)
    sds = deviations.std(axis=1, keepdims=True)
    standardised = np.divide(deviations, sds, out=np.zeros_like(deviations), where=sds > 0)
    return BootstrapMoments(covariance * units / (units - 1), np.mean(standardised**3, axis=1))


def for_few_subjects(skewness: Values, subjects: int, kish_count: float) -> tuple[Values, float]:
    """Equation 2a: the skewness and the effective number of units, where whole subjects or sites are resampled.

    With few of them, most of the skew comes from resamples that repeat one subject, and says little about fresh
    samples. Kish's count takes the rows of a subject to be all alike, so it is too low where they also differ.
    """
    return skewness * min(subjects / SUBJECTS_FOR_FULL_SKEW, 1), min(KISH_FACTOR * kish_count, subjects)


def refit_variance(fold_scores: Values, fraction: float) -> float:
    """Equation 4: the variance between models that are trained on fresh sets of one size.

    `fold_scores` has a line for each draw and a column for each fold. Draws of a share `fraction` of one pool
    overlap, so the finite population correction is undone.
    """
    return float(fold_scores.var(axis=0, ddof=1).mean()) / (1 - fraction)


def draws_variance(refits: float, fraction: float, fits: int) -> float:
    """Equation 5: the variance of the mean of all fits that is due to sampling training rows. More draws reduce it."""
    return refits * (1 - fraction) / fits


def pools_variance(refits: float, fraction: float, folds: int) -> float:
    """Equation 6: the variance of that mean that is due to the folds' training pools. More draws do not reduce it."""
    return refits * fraction * (1 + (folds - 1) * POOL_CORRELATION) / folds


def with_instability(pools: float, row_variance: float, *, can_flip: bool) -> float:
    """Equation 7: the pools' part, allowing for rows that both train and test (Bengio and Grandvalet 2004).

    `can_flip` is true for a metric of ranks or labels, where a small change in the model can turn a row from right
    to wrong.
    """
    added = min((INSTABILITY_FACTOR - 1) * pools, MOST_ADDED_FOR_INSTABILITY * row_variance) if can_flip else 0.0
    return min(pools + added, MOST_FOR_POOLS * row_variance)


def drift_variance(between_periods: float, row_variance: float, allowance: float) -> float:
    """Equation 8: the variance of the periods' mean, beyond `allowance` times what resampling their rows explains."""
    return max(between_periods - allowance * row_variance, 0.0)


def total(*parts: VariancePart) -> VariancePart:
    """Equation 9: a sum of independent parts, with the degrees of freedom of Satterthwaite (1946)."""
    variance = sum(part.variance for part in parts)
    if not variance:
        return VariancePart(variance, math.inf)
    reciprocal = sum((part.variance / variance) ** 2 / max(part.degrees_of_freedom, 1) for part in parts)
    return VariancePart(variance, 1 / reciprocal if reciprocal else math.inf)
