"""What choosing the best of many models costs. The equations are numbered as in docs/band.md.

Scores here are oriented so that higher is better.
"""

import math
from functools import cache

import numpy as np
from scipy.integrate import quad
from scipy.special import log_ndtr, ndtr, ndtri

from splitsize_core.arrays import Values
from splitsize_core.stats.intervals.bands import quantile

# The largest value of r·(1 − r/√(1 + r²)), which it takes at r = 0.79.
WORST_REGRET = 0.3003
# Empirical: searches of XGBoost settings gave 0.30 on Adult and 0.44 on King County's houses, and this is their mean.
LEAST_RELATIVE_NOISE = 0.37


@cache
def expected_maximum(count: int) -> float:
    """Equation 1: the expected largest of so many independent standard normal values.

    >>> round(expected_maximum(10), 4), expected_maximum(1)
    (1.5388, 0.0)
    """
    above, _ = quad(lambda x: 1 - math.exp(count * log_ndtr(x)), 0, 10)
    below, _ = quad(lambda x: math.exp(count * log_ndtr(-x)), 0, 10)
    return max(round(above - below, 9), 0.0)


def optimism_bound(candidates: int, standard_error: float) -> float:
    """Equation 2: the most by which the winner's validation score exceeds its true score, on average.

    `standard_error` is that of one candidate's score less the mean of all the candidates' scores.
    """
    return expected_maximum(candidates) * standard_error


def regret_bound(candidates: int, standard_error: float) -> float:
    """Equation 3: the most by which the winner's true score falls short of the best candidate's, on average."""
    return WORST_REGRET * optimism_bound(candidates, standard_error)


def relative_noise(difference_variance: float, score_variance: float) -> float:
    """Equation 4: a candidate's own standard error as a share of its score's, from one pair of similar models.

    Two refits of one model can be far more alike than the candidates of a search, so the share has a floor. It is 1 for
    candidates whose scores have independent errors.
    """
    measured = math.sqrt(difference_variance / 2 / score_variance) if score_variance else 0.0
    return min(max(measured, LEAST_RELATIVE_NOISE), 1.0)


def rows_for_difference(difference: float, variance: float, confidence: float, power: float) -> float:
    """Equation 7: the rows on which a paired two-sided test finds a difference with this power (Miller 2024).

    `variance` is that of the two models' difference on one row.

    >>> math.ceil(rows_for_difference(0.03, 1 / 9, 0.95, 0.8))
    969
    """
    return variance * ((quantile(confidence) + float(ndtri(power))) / difference) ** 2


def winners_optimism(scores: Values, drawn: Values, left_out: Values) -> float:
    """Equation 5: how much the best score is flattered (Tsamardinos, Greasidou and Borboudakis 2018).

    Parameters
    ----------
    scores
        Each model's score on all the rows.
    drawn
        The scores on the rows that each resample drew, with a line for each model and a column for each resample.
    left_out
        For each resample, two scores on the rows that it left out. The first line is for the model that is best on
        all the rows, and the second for the model that is best on the rows drawn.
    """
    winner, picked, resamples = scores.argmax(), drawn.argmax(axis=0), np.arange(drawn.shape[1])
    # The rows left out may lack a class. Efron's (1983) estimate then stands in, which needs only the rows drawn.
    deviations = drawn - scores[:, None]
    shortfalls = left_out[0] - left_out[1]
    shortfalls = np.where(np.isnan(shortfalls), deviations[picked, resamples] - deviations[winner], shortfalls)
    return max(float(shortfalls.mean()), 0.0) if len(resamples) else 0.0


def tied_with_best(
    scores: Values, drawn: Values, standard_errors: Values, degrees_of_freedom: float, confidence: float
) -> Values:
    """Equation 6: which models may be the best, as in the model confidence set of Hansen, Lunde and Nason (2011).

    A model is ruled out when another leads it by more standard errors than chance gives to any pair of the models
    that remain. The chance of ruling out any truly best model is then at most 1 − `confidence`.

    Parameters
    ----------
    scores, drawn
        As for `winners_optimism`.
    standard_errors
        Of the difference between each two models' scores. All are above 0.
    degrees_of_freedom
        Of those standard errors.
    confidence
        The level that is held over all the comparisons together.
    """
    tied = np.ones(len(scores), dtype=bool)
    worst_gap = ((scores[:, None] - scores) / standard_errors).max(axis=0)
    deviations = (drawn - scores[:, None]).astype(np.float32)
    while tied.sum() > 1:
        level = confidence
        if tied.sum() > 2 and deviations.size:
            largest = np.quantile(_largest_gaps(deviations[tied], standard_errors[np.ix_(tied, tied)]), confidence)
            level = float(np.clip(2 * ndtr(float(largest)) - 1, confidence, 1 - 1e-12))
        # Resampled gaps are close to normal. With few groups, the gaps that are observed have Student's longer tails.
        ruled_out = tied & (worst_gap > quantile(level, degrees_of_freedom))
        if not ruled_out.any():
            break
        tied &= ~ruled_out
    return tied


def _largest_gaps(deviations: Values, standard_errors: Values) -> Values:
    """For each resample, the largest difference between any two models' deviations, in standard errors."""
    largest, weights = (
        np.zeros(deviations.shape[1], dtype=deviations.dtype),
        (1 / standard_errors).astype(deviations.dtype),
    )
    for model in range(1, len(deviations)):
        gaps = np.abs(deviations[:model] - deviations[model]) * weights[:model, model, None]
        np.maximum(largest, gaps.max(axis=0), out=largest)
    return largest
