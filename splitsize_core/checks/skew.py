"""Counts and skewed amounts that R² serves badly, which get a deviance as their metric."""

import numpy as np
import pandas as pd

from splitsize_core.arrays import Floats
from splitsize_core.checks.dependence.quick_model import as_ranks
from splitsize_core.checks.examination import Examined
from splitsize_core.checks.wild_values import find_wild
from splitsize_core.errors import Notice, Remedy
from splitsize_core.settings import Settings
from splitsize_core.stats.metrics import METRICS
from splitsize_core.tables.names import named_like_count, named_like_rating
from splitsize_core.tasks import LogLink, Poisson, Tweedie

SKEWED_TARGET = "skewed_target"
_SERVED_WELL = 0.3
# An amount is skewed if this share of its rows, the largest, hold this share of its variance.
_TOP_ROWS, _TOP_VARIANCE = 0.01, 1 / 3
# Whole numbers whose typical size is larger are an amount, such as whole dollars, unless the name says otherwise.
_LARGEST_USUAL_COUNT = 30
# A count leans to the right, and its variance is near its mean or above it. A rating varies less, and soon ends.
_LEAST_SKEWNESS, _LEAST_DISPERSION, _TOP_OF_A_SCALE = 0.5, 0.7, 10
_QUICK_ROWS, _QUICK_TREES = 1_500, 30


def is_tied_to_r2(asked: Settings) -> bool:
    """Whether the user named no metric, but gave something that another metric would change the meaning of."""
    has_own_model = not all(isinstance(model, str) for model in (asked.model, *asked.compare))
    has_level = any(level is not None for level in (asked.claim, asked.margin, asked.tolerance))
    return asked.metric is None and (has_own_model or has_level)


def skew_notices(data: Examined, asked: Settings) -> list[Notice]:
    """`data` holds the counts or amounts themselves, also where they have an exposure."""
    if data.outcome is None or data.outcome.task.has_classes or asked.metric is not None:
        return []
    name, y = str(asked.target), data.outcome.y
    if data.roles.exposure:
        loss: type[LogLink] = Poisson if _is_whole(y) and _is_of_counting_size(name, y) else Tweedie
    elif (found := suited_loss(name, y)) and _quick_r2(data.features, y) < _SERVED_WELL:
        loss = found
    else:
        return []
    metric, kind = METRICS[loss.default_metric], "a count" if loss is Poisson else "a skewed amount"
    finding, change = f'"{name}" is {kind}, which R² serves badly', {"metric": metric.name}
    if is_tied_to_r2(asked):
        message = f"{finding}. The study keeps R², as your own model, claim, margin or tolerance may be meant for it."
        remedy = Remedy(f"Score by {metric.label}", change | dict.fromkeys(("claim", "margin", "tolerance")))
        return [Notice(SKEWED_TARGET, message, (name,), "warning", (remedy,))]
    message = f"{finding}, so the model is trained and scored by {metric.label}, the share of deviance explained."
    return [Notice(SKEWED_TARGET, message, (name,), applied=change, undo={"metric": "r2"})]


def suited_loss(name: str, y: Floats) -> type[LogLink] | None:
    """By the values alone, without the wild ones, unless the name says that they are ratings or counts."""
    if y.min() < 0 or (named_like_rating(name) and not named_like_count(name)):
        return None
    y = y[_are_tame(y)]
    deviations = (y - y.mean()) / y.std()
    skewness = np.mean(deviations**3)
    if _is_whole(y) and _is_of_counting_size(name, y):
        has_long_tail = y.min() == 1 and y.max() > _TOP_OF_A_SCALE and skewness > 2 * _LEAST_SKEWNESS
        has_shape = skewness > _LEAST_SKEWNESS and y.var() > _LEAST_DISPERSION * y.mean()
        if (named_like_count(name) and skewness > 0) or (has_shape and (y.min() == 0 or has_long_tail)):
            return Poisson
    top = np.sort(deviations)[len(y) - int(_TOP_ROWS * len(y)) :]
    return Tweedie if np.sum(top**2) >= _TOP_VARIANCE * len(y) else None


def _is_whole(y: Floats) -> bool:
    return bool((y == np.round(y)).all())


def _is_of_counting_size(name: str, y: Floats) -> bool:
    return named_like_count(name) or bool(np.median(y[y > 0]) <= _LARGEST_USUAL_COUNT)


def _are_tame(y: Floats) -> np.ndarray:
    wild = find_wild(y)
    return ~np.isin(np.arange(len(y)), wild.rows if wild else [])


def _quick_r2(features: pd.DataFrame, y: Floats) -> float:
    """Of randomised trees, out of bag. Unlike the quick model of the dependence checks, it takes y as it is."""
    from sklearn.ensemble import ExtraTreesRegressor

    rows = np.random.default_rng(0).permutation(np.flatnonzero(_are_tame(y)))[:_QUICK_ROWS]
    forest = ExtraTreesRegressor(_QUICK_TREES, min_samples_leaf=2, bootstrap=True, oob_score=True, random_state=0)
    forest.fit(as_ranks(features.iloc[rows], y[rows]), y[rows] / y[_are_tame(y)].max())
    # Where the sample has no event at all, scikit-learn calls the score perfect.
    return float(forest.oob_score_) if np.ptp(y[rows]) else 0.0
