"""The test rows that measure an expected score to a margin."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri

from splitsize_core.errors import SplitsizeError, not_one_of
from splitsize_core.options import number_between
from splitsize_core.results.advice.claims import sd_ratio
from splitsize_core.results.advice.goals import check_claim, margin_as_number
from splitsize_core.results.advice.verdicts import POWER
from splitsize_core.results.planning.training_rows import INDEPENDENCE, deciding, expected_events, first_size, round_up
from splitsize_core.settings import LEAST_HOLDOUT_ROWS, LEAST_RARE_ROWS, Settings
from splitsize_core.stats.calibration import planned_slope_variance
from splitsize_core.stats.intervals.bands import quantile
from splitsize_core.stats.intervals.holdout_noise import HoldoutNoise
from splitsize_core.stats.metrics import METRICS

CALIBRATION_LABELS = {"calibration_slope": "the calibration slope", "observed_to_expected": "observed over expected"}
"""Both are 1 for a calibrated model. The score that their plans take is the model's AUC."""
PLAN_METRICS = ("roc_auc", "accuracy", "rmse", *CALIBRATION_LABELS)
_FEW_ERRORS = 10
"""The usual least count for the normal approximation to a binomial."""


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
    """The one wanted, or else the one that `rows` give."""
    prevalence: float | None
    confidence: float
    claim: float | None = None

    def margin_at(self, rows: ArrayLike) -> NDArray[np.float64]:
        """The margin that test sets of these sizes would have.

        Parameters
        ----------
        rows : array-like
            The numbers of test rows.
        """
        sizes = np.asarray(rows, dtype=float)
        if not np.all(sizes >= 1):
            raise SplitsizeError("A test set has at least 1 row.")
        return _margin(sizes, self.metric, self.score, self.prevalence, self.confidence)


def plan_test_rows(
    *,
    metric: str,
    score: float,
    margin: float | str | None = None,
    prevalence: float | None = None,
    confidence: float = Settings.confidence,
    claim: float | None = None,
) -> HoldoutPlan:
    """The least test rows that measure an expected score to a margin, or that show it to clear a level.

    Parameters
    ----------
    metric : {"roc_auc", "accuracy", "rmse", "calibration_slope", "observed_to_expected"}
        What the test will measure.
    score : float
        The score that you expect. For the last two, which are 1 for a calibrated model, it is the model's AUC.
    margin : float or str, optional
        Half the width of the interval wanted, in the score's own unit. "2%" means 0.02, except for RMSE, where it
        is 2% of the score.
    prevalence : float, optional
        The share of rows that are events. AUC and calibration need it.
    confidence : float
        The level of the interval, and of the one-sided bound for a claim.
    claim : float, optional
        A level that the test must show the score to clear, four times in five. Give this, `margin` or both.

    Returns
    -------
    HoldoutPlan
        The `rows` and `events`, each criterion's rows, and the assumptions.

    References
    ----------
    Newcombe (2006) for the variance of an AUC, and Riley et al. (2021) for calibration, as in the R package
    pmvalsampsize.

    Examples
    --------
    >>> plan_test_rows(metric="roc_auc", score=0.8, margin=0.05, prevalence=0.018).rows
    4252
    """
    if metric not in PLAN_METRICS:
        raise not_one_of("metric", metric, PLAN_METRICS)
    confidence = number_between("confidence", confidence, 0.499, 0.9991)
    score = number_between("score", score, 0, math.inf if metric == "rmse" else 1)
    if metric in CALIBRATION_LABELS and (claim is not None or margin is None):
        raise SplitsizeError(f"For {CALIBRATION_LABELS[metric]}, give a margin, such as 0.1, and no claim.")
    if metric == "calibration_slope" and score <= 0.5:
        raise SplitsizeError(f"A slope needs a model that beats guessing. Give an AUC above 0.5, not {score:g}.")
    if metric in ("roc_auc", "observed_to_expected") and score < 0.5:
        raise SplitsizeError(f"An AUC of {score:g} is worse than guessing, which scores 0.5. Give one from 0.5 to 1.")
    if margin is None and claim is None:
        raise SplitsizeError("Give the margin that you want, a claim to show, or both.")
    if prevalence is not None:
        if metric == "rmse":
            raise SplitsizeError("RMSE scores a number, which has no prevalence. Leave the prevalence out.")
        prevalence = number_between("prevalence", prevalence, 0, 1)

    def margin_of(rows: int) -> float:
        return float(_margin(np.asarray(float(rows)), metric, score, prevalence, confidence))

    criteria = {}
    if margin is not None:
        if isinstance(margin, str):
            margin = margin_as_number(margin, METRICS["roc_auc" if metric in CALIBRATION_LABELS else metric], score)
        wanted = margin = number_between("margin", margin, 0, score if metric == "rmse" else 0.5)
        of_what = f" of {CALIBRATION_LABELS[metric]}" if metric in CALIBRATION_LABELS else ""
        criteria[f"the margin{of_what} is at most ±{margin:g}"] = first_size(lambda rows: margin_of(rows) <= wanted)
    if claim is not None:
        claim = number_between("claim", claim, 0)
        goal, largest = _sd_for_claim(metric, score, claim, confidence)
        criteria[f"the test shows {goal} four times in five"] = first_size(
            lambda rows: bool(_sd(np.asarray(float(rows)), metric, score, prevalence) <= largest)
        )
    criteria[f"a test set has at least {LEAST_HOLDOUT_ROWS} rows"] = LEAST_HOLDOUT_ROWS
    if prevalence is not None:
        for_rare_class = round_up(LEAST_RARE_ROWS / min(prevalence, 1 - prevalence))
        criteria[f"a test set has at least {LEAST_RARE_ROWS} rows of the rarest class"] = for_rare_class
    criterion, rows = deciding(criteria)
    return HoldoutPlan(
        rows=rows,
        events=expected_events(rows, prevalence),
        criterion=criterion,
        criteria=criteria,
        assumptions=_test_assumptions(rows, metric, score, confidence),
        metric=metric,
        score=score,
        margin=float(f"{margin_of(rows):.2g}") if margin is None else margin,
        claim=claim,
        prevalence=prevalence,
        confidence=confidence,
    )


def _sd_for_claim(name: str, score: float, claim: float, confidence: float) -> tuple[str, float]:
    """The claim in words, and the largest standard error at which a test has the power to show it."""
    metric = METRICS[name]
    check_claim(claim, metric)
    goal, lead = metric.goal_words(claim), metric.sign * (score - claim)
    if lead <= 0:
        raise SplitsizeError(f"No test can be expected to show {goal} for a model that scores {score:g}.")
    standard_errors = ndtri(confidence) * sd_ratio(metric, score, claim, 0) + ndtri(POWER)
    return goal, float(lead / standard_errors)


def _margin(
    rows: NDArray[np.float64], metric: str, score: float, prevalence: float | None, confidence: float
) -> NDArray[np.float64]:
    """For accuracy, the margin that a study would give. Otherwise a normal interval's, as the published plans use."""
    if metric == "accuracy":
        return HoldoutNoise.of_share(score).margin(rows, METRICS[metric], confidence)
    return quantile(confidence) * _sd(rows, metric, score, prevalence)


def _sd(rows: NDArray[np.float64], metric: str, score: float, prevalence: float | None) -> NDArray[np.float64]:
    """The AUC's variance is Newcombe's (2006), and those of calibration are from Riley et al. (2021)."""
    if metric == "rmse":
        return score / np.sqrt(2 * rows)
    if metric == "accuracy":
        return HoldoutNoise.of_share(score).sd(rows)
    if prevalence is None:
        needing = "Calibration" if metric in CALIBRATION_LABELS else "An AUC"
        raise SplitsizeError(f"{needing} needs the prevalence too: the share of events, above 0 and below 1.")
    if metric == "calibration_slope":
        return np.sqrt(planned_slope_variance(score, prevalence) / rows)
    if metric == "observed_to_expected":
        return np.sqrt((1 - prevalence) / prevalence / rows)
    pairs = 1 + (rows / 2 - 1) * ((1 - score) / (2 - score) + score / (1 + score))
    return np.sqrt(score * (1 - score) * pairs / (prevalence * (1 - prevalence))) / rows


def _test_assumptions(rows: int, metric: str, score: float, confidence: float) -> tuple[str, ...]:
    near = f"{CALIBRATION_LABELS[metric]} is near 1" if metric in CALIBRATION_LABELS else f"the score is near {score:g}"
    sentences = [f"The margin is half the width of a {100 * confidence:g}% interval, if {near}.", INDEPENDENCE]
    if metric == "calibration_slope":
        sentences.append(
            f"The model's AUC is {score:g}, and its log-odds are normal and equally spread in both classes."
        )
    elif metric == "observed_to_expected":
        sentences.append(
            "The margin is that of the ratio's logarithm, so ±0.1 is about ±10%. The AUC does not change it."
        )
    elif metric == "rmse":
        sentences.append("Errors are normal. Occasional very large errors need more rows, often many more.")
    elif metric == "roc_auc":
        sentences.append("The model's scores are about equally spread in both classes.")
    elif rows * min(score, 1 - score) < _FEW_ERRORS:
        rarer = "wrong" if score > 0.5 else "right"
        sentences.append(
            f"Fewer than {_FEW_ERRORS} of these rows will be predicted {rarer}, so the interval will be "
            f"lopsided. It is nearly even from {round_up(_FEW_ERRORS / min(score, 1 - score)):,} rows."
        )
    return tuple(sentences)
