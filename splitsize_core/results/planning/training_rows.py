"""The training rows that a regression model needs, by the criteria of Riley et al."""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real

import numpy as np
from scipy.special import entr, log_expit, logit, ndtri, roots_hermitenorm, stdtrit

from splitsize_core.errors import SplitsizeError
from splitsize_core.options import number_between, whole_number

MAX_PLANNED_ROWS = 10**12
INDEPENDENCE = "Rows are independent. Several rows from one customer or patient count for less."


def first_size(is_enough: Callable[[int], bool], start: int = 1) -> int:
    """The first size from `start` that is enough, given that every larger one is too."""
    sizes = range(start, MAX_PLANNED_ROWS + 1)
    position = bisect_left(sizes, True, key=is_enough)
    if position == len(sizes):
        raise too_many_rows()
    return sizes[position]


def round_up(rows: float) -> int:
    if rows > MAX_PLANNED_ROWS:
        raise too_many_rows()
    # Float error must not turn exactly 401 rows into 402.
    return max(1, math.ceil(round(rows, 7)))


def deciding(criteria: dict[str, int]) -> tuple[str, int]:
    return max(criteria.items(), key=lambda criterion: criterion[1])


def expected_events(rows: int, prevalence: float | None) -> int | None:
    return None if prevalence is None else round_up(rows * prevalence)


def too_many_rows() -> SplitsizeError:
    return SplitsizeError(
        f"That would take more than {MAX_PLANNED_ROWS:,} rows. "
        "Check that the score, the margin and the prevalence are not too close to their limits."
    )


MAX_PARAMETERS = 1_000_000
# The thresholds are those of Riley et al. 2019, and the defaults of pmsampsize.
_SHRINKAGE = 0.9
_OPTIMISM = 0.05
_RISK_MARGIN = 0.05
_MEAN_MARGIN = 0.1
_ROWS_FOR_RESIDUAL_SPREAD = 234

_OVERFITTING = "overfitting shrinks the model's effects by at most 10%"
_FLATTERY = "the training rows flatter R² by at most 0.05"
_OVERALL_RISK = "the overall share of events is known to ±0.05"
_RESIDUAL_SPREAD = "the size of the errors is known to within 10%"

_MODEL_KIND = (
    "These sizes hold for regression models (linear or logistic). "
    "Boosted trees, forests and neural networks need many times more rows."
)
_COUNTING = (
    "Parameters are all the terms you will try, not only those you keep: "
    "a category counts one for each level after its first."
)


@dataclass(frozen=True)
class TrainingPlan:
    """The training rows that meet every criterion. `criterion` is the key of `criteria` that decides."""

    rows: int
    events: int | None
    criterion: str
    criteria: dict[str, int]
    r2: float
    assumptions: tuple[str, ...]


def plan_training_rows(
    *,
    parameters: int,
    r2: float | None = None,
    auc: float | None = None,
    prevalence: float | None = None,
    mean: float | None = None,
    sd: float | None = None,
    mean_margin: float | None = None,
) -> TrainingPlan:
    """The least training rows for a regression model, by the criteria of Riley et al., as in pmsampsize.

    Parameters
    ----------
    parameters : int
        Every term that you will try. A category counts one for each level after its first.
    r2 : float, optional
        The R² that you expect: adjusted R² for a numeric target, or Cox-Snell R² for a binary one.
    auc : float, optional
        For a binary target, the AUC that you expect. Give either this or `r2`.
    prevalence : float, optional
        The share of rows that are events. Without it, the outcome is a number.
    mean : float, optional
        The expected mean of a numeric target. With `sd`, the plan also has enough rows to estimate that mean.
    sd : float, optional
        The expected standard deviation of a numeric target.
    mean_margin : float, optional
        How precisely the mean must be estimated, as a share of the mean. The default is 0.1, for ±10%.

    Returns
    -------
    TrainingPlan
        The `rows` and `events`, each criterion's rows, and the assumptions.

    References
    ----------
    Riley et al. (2019), "Minimum sample size for developing a multivariable prediction model", parts I and II.

    Examples
    --------
    >>> plan_training_rows(parameters=24, r2=0.288, prevalence=0.174).rows
    662
    """
    parameters = whole_number("parameters", parameters, 1, MAX_PARAMETERS)
    if (r2 is None) == (auc is None):
        raise SplitsizeError("Give the score you expect as either r2 or auc, and not both.")
    about_the_mean = (mean, sd, mean_margin) != (None, None, None)
    assumptions = [_MODEL_KIND, _COUNTING, INDEPENDENCE]
    if prevalence is None:
        if auc is not None:
            raise SplitsizeError("An AUC needs the prevalence too: the share of events, above 0 and below 1.")
        r2 = number_between("r2", r2, 0, 1)
        criteria = _continuous_criteria(parameters, r2)
        if about_the_mean:
            criteria |= _mean_criterion(parameters, r2, mean, sd, mean_margin)
    else:
        if about_the_mean:
            raise SplitsizeError("A mean and a standard deviation describe a number, which has no prevalence.")
        prevalence = number_between("prevalence", prevalence, 0, 1)
        if auc is None:
            r2 = _possible_cox_snell(r2, prevalence)
            assumptions.append("The R² is Cox and Snell's, which is smaller than Nagelkerke's.")
        else:
            r2 = cox_snell_from_auc(number_between("auc", auc, 0.5, 1), prevalence)
            assumptions.append(
                f"An AUC of {auc:g} is taken as a Cox-Snell R² of {r2:.3g}, assuming that the model's score "
                "(its log-odds) is normal with the same spread in both classes."
            )
        criteria = _binary_criteria(parameters, r2, prevalence)
    criterion, rows = deciding(criteria)
    return TrainingPlan(rows, expected_events(rows, prevalence), criterion, criteria, r2, tuple(assumptions))


def cox_snell_from_auc(auc: float, prevalence: float) -> float:
    """The Cox-Snell R² of a score that is normal with unit variance in both classes, √2·Φ⁻¹(AUC) apart.

    R² is 1 − exp(−2·gain), where the gain is the expected log-likelihood of a row less the null model's.
    """
    gap = math.sqrt(2) * ndtri(auc)
    noise, weights = roots_hermitenorm(128)
    evidence = gap * noise + gap**2 / 2
    gain = sum(
        share * np.average(log_expit(logit(share) + evidence) - math.log(share), weights=weights)
        for share in (prevalence, 1 - prevalence)
    )
    return -math.expm1(-2 * gain)


def _largest_cox_snell(prevalence: float) -> float:
    return -math.expm1(-2 * (entr(prevalence) + entr(1 - prevalence)))


def _possible_cox_snell(r2: object, prevalence: float) -> float:
    largest = _largest_cox_snell(prevalence)
    return number_between(f"With a prevalence of {prevalence:g}, the Cox-Snell r2", r2, 0, largest)


def _binary_criteria(parameters: int, r2: float, prevalence: float) -> dict[str, int]:
    """Riley et al. 2019, "Minimum sample size for developing a multivariable prediction model", part II."""
    if r2 < 1 / MAX_PLANNED_ROWS:
        raise too_many_rows()

    def rows_for(shrinkage: float) -> int:
        return round_up(parameters / ((shrinkage - 1) * math.log1p(-r2 / shrinkage)))

    return {
        _OVERFITTING: rows_for(_SHRINKAGE),
        _FLATTERY: rows_for(r2 / (r2 + _OPTIMISM * _largest_cox_snell(prevalence))),
        _OVERALL_RISK: round_up((1.96 / _RISK_MARGIN) ** 2 * prevalence * (1 - prevalence)),
    }


def _continuous_criteria(parameters: int, r2: float) -> dict[str, int]:
    """Riley et al. 2019, "Minimum sample size for developing a multivariable prediction model", part I."""

    def likelihood_ratio(rows: int) -> float:
        return -rows * (math.log1p(-r2) + math.log1p(-parameters / (rows - 1)))

    def shrinks_little(rows: int) -> bool:
        return 1 - (parameters - 2) / likelihood_ratio(rows) >= _SHRINKAGE

    # With barely more rows than parameters the fit is almost perfect, and the shrinkage formula passes for that reason
    # alone. So the search starts at the size from which the likelihood ratio grows with the rows.
    fewest = parameters + 2
    weakest = first_size(lambda n: likelihood_ratio(n + n // 1000 + 1) > likelihood_ratio(n), fewest)
    return {
        _OVERFITTING: fewest if shrinks_little(weakest) else first_size(shrinks_little, weakest),
        _FLATTERY: round_up(1 + parameters * (1 - r2) / _OPTIMISM),
        _RESIDUAL_SPREAD: _ROWS_FOR_RESIDUAL_SPREAD + parameters,
    }


def _mean_criterion(parameters: int, r2: float, mean: object, sd: object, margin: object) -> dict[str, int]:
    """The intercept's 95% interval, with the predictors centred, lies within a share of the mean."""
    if mean is None or sd is None:
        raise SplitsizeError("Give both the mean and the standard deviation (sd) of the number to predict.")
    if isinstance(mean, bool) or not isinstance(mean, Real) or not 0 < abs(float(mean)) < math.inf:
        raise SplitsizeError(f"mean must be a number other than 0, as its margin is a share of it, not {mean}.")
    share = number_between("mean_margin", _MEAN_MARGIN if margin is None else margin, 0, 1)
    residual_sd, allowed = number_between("sd", sd, 0) * math.sqrt(1 - r2), share * abs(float(mean))

    def precise_enough(rows: int) -> bool:
        return bool(stdtrit(rows - parameters - 1, 0.975) * residual_sd / math.sqrt(rows) <= allowed)

    return {f"the mean is known to within {100 * share:g}%": first_size(precise_enough, parameters + 2)}
