"""Whether a target of numbers measures something, or names classes."""

import re

import numpy as np
from numpy.typing import NDArray

from splitsize_core.data.names import name_words
from splitsize_core.settings import Settings

MOST_NUMBERED_CLASSES = 10
MOST_EVEN_CLASSES = 30
# Classes count as evenly filled if the largest is at most this many times the smallest, and enough rows show it.
MOST_UNEVEN = 1.5
LEAST_EVEN_ROWS = 20
# Three or four classes often have one peak by chance, as those of scikit-learn's wine data do.
LEAST_STEPS_OF_A_SCALE = 5
# The thinner end of a scale holds at most this share of its peak's rows.
THIN_END = 0.25
# Values with a smaller share of the rows than this may come in any order.
FAR_TAIL = 0.01
# After Anscombe's square-root transform a count has a standard deviation of 0.5. So this rise is over twice the
# standard error of the difference between two counts.
RISE_BEYOND_CHANCE = 1.5
# Steps on a scale use a fair share of the whole numbers in their range; codes such as 10, 20, 30 do not.
MOST_RANGE_PER_VALUE = 3
AMOUNT_WORDS = {
    *("rating", "ratings", "stars", "star", "score", "quality", "satisfaction", "grade", "points", "likert", "nps"),
    *("count", "counts", "cnt", "quantity", "qty", "amount", "total", "times", "visits", "claims", "children"),
    *("goals", "days", "nights", "weeks", "months", "years", "hours", "rooms", "bedrooms"),
}
COUNT_STARTS = {"n", "num", "number", "nb", "no"}
CLASS_WORDS = {
    *("class", "type", "code", "category", "cluster", "species", "digit", "id", "group", "segment", "kind"),
    *("label", "status", "diagnosis", "topic"),
}
# The names of our metrics of a quantity, and of scikit-learn's scorers of one or their functions.
QUANTITY_METRIC = re.compile(r"^(r2|r?msl?e|map?e)$|\br2_|_error|_deviance|_variance|pinball|tweedie")


def is_quantity(values: NDArray[np.float64]) -> bool:
    """Whether the numbers have fractions, or are too many to be classes."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if len(distinct) <= 2:
        return False
    if (distinct != np.round(distinct)).any():
        return True
    # Class numbers run without gaps over similar counts, whereas counts and ratings thin out at the ends.
    numbered = distinct[0] in (0, 1) and np.ptp(distinct) + 1 == len(distinct)
    even = (
        numbered
        and len(distinct) <= MOST_EVEN_CLASSES
        and counts.min() >= max(LEAST_EVEN_ROWS, counts.max() / MOST_UNEVEN)
    )
    return len(distinct) > MOST_NUMBERED_CLASSES and not even


def is_count_or_rating(name: str, values: NDArray[np.float64]) -> bool:
    """Whether a few whole numbers are steps on a scale, by the column's name or else by their frequencies."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    words = name_words(name)
    if len(distinct) <= 2 or CLASS_WORDS & set(words):
        return False
    if AMOUNT_WORDS & set(words) or (len(words) > 1 and words[0] in COUNT_STARTS):
        return True
    return len(distinct) >= LEAST_STEPS_OF_A_SCALE and _thin_out_from_one_peak(distinct, counts)


def asks_for_classes(settings: Settings) -> bool:
    """Whether another setting, such as the metric or the positive class, makes sense only for classification."""
    if settings.positive is not None or settings.target_na == "class":
        return True
    if settings.metric is not None and not QUANTITY_METRIC.search(str(settings.metric)):
        return True
    estimators = [model for model in (settings.model, *settings.compare) if hasattr(model, "__sklearn_tags__")]
    if not estimators:
        return False
    # Importing scikit-learn is slow, and whoever gives an estimator has done it already.
    from sklearn.base import is_classifier

    return any(is_classifier(model) for model in estimators if not isinstance(model, type))


def _thin_out_from_one_peak(distinct: NDArray[np.float64], counts: NDArray[np.intp]) -> bool:
    if np.ptp(distinct) >= MOST_RANGE_PER_VALUE * len(distinct):
        return False
    rows = np.bincount((distinct - distinct[0]).astype(np.intp), counts)
    # Counts often have more zeros than their peak at, say, 3 would suggest.
    if distinct[0] == 0 and rows.argmax() == 0 and len(distinct) > LEAST_STEPS_OF_A_SCALE + 1:
        rows = rows[1:]
    peak = int(rows.argmax())
    thin = min(rows[0], rows[-1]) <= THIN_END * rows[peak]
    rows = np.maximum(rows, FAR_TAIL * counts.sum())
    for outwards in (rows[peak:], rows[peak::-1]):
        roots = np.sqrt(outwards + 3 / 8)
        if (roots - np.minimum.accumulate(roots)).max() > RISE_BEYOND_CHANCE:
            return False
    return bool(thin)
