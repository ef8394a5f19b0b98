"""The items that show a difference between two models."""

from dataclasses import dataclass

from splitsize_core.errors import SplitsizeError
from splitsize_core.options import number_between
from splitsize_core.results.advice.verdicts import POWER
from splitsize_core.results.planning.training_rows import deciding, round_up
from splitsize_core.settings import LEAST_HOLDOUT_ROWS, Settings, parse_margin
from splitsize_core.stats.intervals.choosing import rows_for_difference

_SMALLEST_DIFFERENCE = 1e-12


@dataclass(frozen=True)
class ComparisonPlan:
    """The items that show a difference between two models. `criterion` is the key of `criteria` that decides."""

    rows: int
    criterion: str
    criteria: dict[str, int]
    assumptions: tuple[str, ...]
    difference: float
    variance: float
    """The one that was given, or that follows from the accuracy."""
    confidence: float


def plan_comparison_rows(
    *,
    difference: float | str,
    variance: float | None = None,
    accuracy: float | None = None,
    confidence: float = Settings.confidence,
) -> ComparisonPlan:
    """The least items on which a test of two models shows a true difference four times in five.

    Parameters
    ----------
    difference : float or str
        The smallest difference in mean score that matters. "3%" means 0.03.
    variance : float, optional
        The variance, from item to item, of one model's score less the other's. For right or wrong answers, it is
        about the share of items on which only one of the two is right.
    accuracy : float, optional
        In place of `variance`, for right or wrong answers: about how accurate the two models are.
    confidence : float
        The level of the two-sided interval for the difference.

    Returns
    -------
    ComparisonPlan
        The `rows`, each criterion's rows, and the assumptions.

    References
    ----------
    Miller (2024), "Adding Error Bars to Evals".

    Examples
    --------
    >>> plan_comparison_rows(difference=0.03, variance=1 / 9).rows
    969
    """
    confidence = number_between("confidence", confidence, 0.499, 0.9991)
    difference = _as_number(difference)
    assumptions = [
        f"Both models are scored on the same items, and the difference is shown by a {100 * confidence:g}% interval.",
        "Items are independent. Several questions about one passage count for less.",
    ]
    if variance is not None:
        variance = number_between("variance", variance, 0)
    elif accuracy is not None:
        accuracy = number_between("accuracy", accuracy, 0, 1)
        difference = number_between("difference", difference, 0, 1)
        # The two models lie on either side of that accuracy, as far as the ends of the scale allow.
        worse = min(max(accuracy - difference / 2, 0), 1 - difference)
        variance = sum(share * (1 - share) for share in (worse, worse + difference))
        assumptions.append(
            "The two models' errors are unrelated. Most models fail on the same hard items, and then fewer items do. "
            "Give the variance of the difference if you know it."
        )
    else:
        raise SplitsizeError("To plan for a difference, give its variance from item to item, or the models' accuracy.")
    needed = round_up(rows_for_difference(difference, variance, confidence, POWER))
    criteria = {
        f"the test shows a difference of {difference:g} between two models four times in five": needed,
        f"a test set has at least {LEAST_HOLDOUT_ROWS} items": LEAST_HOLDOUT_ROWS,
    }
    criterion, rows = deciding(criteria)
    return ComparisonPlan(rows, criterion, criteria, tuple(assumptions), difference, variance, confidence)


def _as_number(difference: float | str) -> float:
    try:
        parsed = parse_margin(difference)
    except SplitsizeError:
        raise SplitsizeError(f"difference must be a number above 0, such as 0.03 or 3%, not {difference}.") from None
    parsed = round(float(parsed.removesuffix("%")) / 100, 12) if isinstance(parsed, str) else parsed
    return number_between("difference", parsed, _SMALLEST_DIFFERENCE)
