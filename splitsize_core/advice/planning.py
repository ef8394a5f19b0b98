"""How many rows to collect before any exist, from published formulas."""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import entr, log_expit, logit, ndtri, roots_hermitenorm, stdtrit

from splitsize_core.errors import SplitsizeError, not_one_of
from splitsize_core.settings import LEAST_HOLDOUT_ROWS, LEAST_RARE_ROWS, number_between, whole_number

PLAN_METRICS = ("roc_auc", "accuracy", "rmse")
MAX_PARAMETERS = 1_000_000
MAX_PLANNED_ROWS = 10**12

_SHRINKAGE = 0.9
_OPTIMISM = 0.05
_RISK_MARGIN = 0.05
_MEAN_MARGIN = 0.1
_ROWS_FOR_RESIDUAL_SPREAD = 234
_FEW_ERRORS = 10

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
_INDEPENDENCE = "Rows are independent. Several rows from one customer or patient count for less."


@dataclass(frozen=True)
class TrainingPlan:
    """The training rows that meet every criterion. `criterion` is the key of `criteria` that decides."""

    rows: int
    events: int | None
    criterion: str
    criteria: dict[str, int]
    r2: float
    assumptions: tuple[str, ...]


@dataclass(frozen=True)
class HoldoutPlan:
    """The test rows that measure a score to a margin. `criterion` is the key of `criteria` that decides."""

    rows: int
    events: int | None
    criterion: str
    criteria: dict[str, int]
    assumptions: tuple[str, ...]
    metric: str
    score: float
    margin: float
    prevalence: float | None
    confidence: float

    def margin_at(self, rows: ArrayLike) -> NDArray[np.float64]:
        """The margin that test sets of these sizes would have."""
        sizes = np.asarray(rows, dtype=float)
        if not np.all(sizes >= 1):
            raise SplitsizeError("A test set has at least 1 row.")
        return _margin(sizes, self.metric, self.score, self.prevalence, self.confidence)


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

    With `prevalence` (the share of rows that are events) the outcome is binary, and the expected score is
    a Cox-Snell `r2` or an `auc`. Without it the outcome is a number, and `r2` is the adjusted R². Given that number's
    `mean` and `sd`, the rows also estimate the mean to within `mean_margin` of itself (0.1).

    >>> plan_training_rows(parameters=24, r2=0.288, prevalence=0.174).rows
    662
    """
    parameters = whole_number("parameters", parameters, 1, MAX_PARAMETERS)
    if (r2 is None) == (auc is None):
        raise SplitsizeError("Give the score you expect as either r2 or auc, and not both.")
    about_the_mean = (mean, sd, mean_margin) != (None, None, None)
    assumptions = [_MODEL_KIND, _COUNTING, _INDEPENDENCE]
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
    criterion, rows = _deciding(criteria)
    return TrainingPlan(rows, _events(rows, prevalence), criterion, criteria, r2, tuple(assumptions))


def plan_test_rows(
    *, metric: str, score: float, margin: float, prevalence: float | None = None, confidence: float = 0.95
) -> HoldoutPlan:
    """The least test rows that measure the expected `score` to ±`margin`, in the score's own unit.

    >>> plan_test_rows(metric="roc_auc", score=0.8, margin=0.05, prevalence=0.018).rows
    4252
    """
    if metric not in PLAN_METRICS:
        raise not_one_of("metric", metric, PLAN_METRICS)
    confidence = number_between("confidence", confidence, 0.499, 0.9991)
    score = number_between("score", score, 0, math.inf if metric == "rmse" else 1)
    if metric == "roc_auc" and score < 0.5:
        raise SplitsizeError(f"An AUC of {score:g} is worse than guessing, which scores 0.5. Give one from 0.5 to 1.")
    margin = number_between("margin", margin, 0, score if metric == "rmse" else 0.5)
    if prevalence is not None:
        if metric == "rmse":
            raise SplitsizeError("RMSE scores a number, which has no prevalence. Leave the prevalence out.")
        prevalence = number_between("prevalence", prevalence, 0, 1)

    def precise_enough(rows: int) -> bool:
        return bool(_margin(np.asarray(float(rows)), metric, score, prevalence, confidence) <= margin)

    criteria = {
        f"the margin is at most ±{margin:g}": _first_size(precise_enough),
        f"a test set has at least {LEAST_HOLDOUT_ROWS} rows": LEAST_HOLDOUT_ROWS,
    }
    if prevalence is not None:
        for_rare_class = _round_up(LEAST_RARE_ROWS / min(prevalence, 1 - prevalence))
        criteria[f"a test set has at least {LEAST_RARE_ROWS} rows of the rarest class"] = for_rare_class
    criterion, rows = _deciding(criteria)
    return HoldoutPlan(
        rows=rows,
        events=_events(rows, prevalence),
        criterion=criterion,
        criteria=criteria,
        assumptions=_test_assumptions(rows, metric, score, confidence),
        metric=metric,
        score=score,
        margin=margin,
        prevalence=prevalence,
        confidence=confidence,
    )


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
        raise _too_many_rows()

    def rows_for(shrinkage: float) -> int:
        return _round_up(parameters / ((shrinkage - 1) * math.log1p(-r2 / shrinkage)))

    return {
        _OVERFITTING: rows_for(_SHRINKAGE),
        _FLATTERY: rows_for(r2 / (r2 + _OPTIMISM * _largest_cox_snell(prevalence))),
        _OVERALL_RISK: _round_up((1.96 / _RISK_MARGIN) ** 2 * prevalence * (1 - prevalence)),
    }


def _continuous_criteria(parameters: int, r2: float) -> dict[str, int]:
    """Riley et al. 2019, "Minimum sample size for developing a multivariable prediction model", part I."""

    def likelihood_ratio(rows: int) -> float:
        return -rows * (math.log1p(-r2) + math.log1p(-parameters / (rows - 1)))

    def shrinks_little(rows: int) -> bool:
        return 1 - (parameters - 2) / likelihood_ratio(rows) >= _SHRINKAGE

    # With barely more rows than parameters the fit is near perfect, and the formula passes for that reason
    # alone. It only means something once more rows add evidence.
    fewest = parameters + 2
    weakest = _first_size(lambda n: likelihood_ratio(n + n // 1000 + 1) > likelihood_ratio(n), fewest)
    return {
        _OVERFITTING: fewest if shrinks_little(weakest) else _first_size(shrinks_little, weakest),
        _FLATTERY: _round_up(1 + parameters * (1 - r2) / _OPTIMISM),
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

    return {f"the mean is known to within {100 * share:g}%": _first_size(precise_enough, parameters + 2)}


def _margin(
    rows: NDArray[np.float64], metric: str, score: float, prevalence: float | None, confidence: float
) -> NDArray[np.float64]:
    """A normal interval's half-width. The AUC's variance is Newcombe's (2006), as in pmvalsampsize."""
    z = float(ndtri((1 + confidence) / 2))
    if metric == "rmse":
        return z * score / np.sqrt(2 * rows)
    if metric == "accuracy":
        return z * np.sqrt(score * (1 - score) / rows)
    if prevalence is None:
        raise SplitsizeError("An AUC needs the prevalence too: the share of events, above 0 and below 1.")
    pairs = 1 + (rows / 2 - 1) * ((1 - score) / (2 - score) + score / (1 + score))
    return z * np.sqrt(score * (1 - score) * pairs / (prevalence * (1 - prevalence))) / rows


def _test_assumptions(rows: int, metric: str, score: float, confidence: float) -> tuple[str, ...]:
    sentences = [
        f"The margin is half the width of a {100 * confidence:g}% interval, if the score is near {score:g}.",
        _INDEPENDENCE,
    ]
    if metric == "rmse":
        sentences.append("Errors are normal. Occasional very large errors need more rows, often many more.")
    elif metric == "roc_auc":
        sentences.append("The model's scores are about equally spread in both classes.")
    elif rows * min(score, 1 - score) < _FEW_ERRORS:
        rarer = "wrong" if score > 0.5 else "right"
        sentences.append(
            f"Fewer than {_FEW_ERRORS} of these rows will be predicted {rarer}, so the real interval is "
            f"lopsided and can be wider. The formula is reliable from "
            f"{_round_up(_FEW_ERRORS / min(score, 1 - score)):,} rows."
        )
    return tuple(sentences)


def _first_size(is_enough: Callable[[int], bool], start: int = 1) -> int:
    """The first size from `start` that is enough, given that every larger one is too."""
    sizes = range(start, MAX_PLANNED_ROWS + 1)
    position = bisect_left(sizes, True, key=is_enough)
    if position == len(sizes):
        raise _too_many_rows()
    return sizes[position]


def _round_up(rows: float) -> int:
    if rows > MAX_PLANNED_ROWS:
        raise _too_many_rows()
    # Float error must not turn exactly 401 rows into 402.
    return max(1, math.ceil(round(rows, 7)))


def _deciding(criteria: dict[str, int]) -> tuple[str, int]:
    return max(criteria.items(), key=lambda criterion: criterion[1])


def _events(rows: int, prevalence: float | None) -> int | None:
    return None if prevalence is None else _round_up(rows * prevalence)


def _too_many_rows() -> SplitsizeError:
    return SplitsizeError(
        f"That would take more than {MAX_PLANNED_ROWS:,} rows. "
        "Check that the score, the margin and the prevalence are not too close to their limits."
    )
