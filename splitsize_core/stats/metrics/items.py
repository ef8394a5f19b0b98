"""Means of scores that each item already has, as in an evaluation of language models. They need no target.

A score is NaN where a model was not scored on the item.
"""

import math
from dataclasses import replace

import numpy as np

from splitsize_core.arrays import Values
from splitsize_core.errors import SplitsizeError, not_one_of
from splitsize_core.stats.metrics.metric import Metric, MetricOptions
from splitsize_core.stats.metrics.tally import Tally, sums


def _mean_of_scored_items(_: Values, scores: Values) -> Tally:
    return sums([np.isfinite(scores), np.nan_to_num(scores)], lambda _, items, total: total / items)


MEAN_SCORE = Metric(
    name="mean_score",
    label="mean score",
    meaning="the average of the items' scores: higher is better",
    question="How well does it do on the items?",
    reduce=_mean_of_scored_items,
    reads="values",
    bounds_for=lambda options: (0.0, 1.0) if options.best == 1 else (-math.inf, math.inf),
    margin=None,
)
MEAN_LOSS = replace(
    MEAN_SCORE,
    name="mean_loss",
    label="mean loss",
    meaning="the average of the items' scores: lower is better",
    higher_is_better=False,
)
SHARE_CORRECT = replace(
    MEAN_SCORE,
    name="share_correct",
    label="accuracy",
    meaning="the share of items that the model gets right: 1 is perfect",
    reads="labels",
    bounds_for=None,
    margin=0.01,
    error_influence=lambda shares, options: 1.0,
)
ENTRIES = (SHARE_CORRECT, MEAN_SCORE, MEAN_LOSS)


def item_metric(name: object, scores: Values) -> Metric:
    """The metric that was asked for, or else the one that suits the scores. "accuracy" names the share correct."""
    known = scores[np.isfinite(scores)]
    are_right_or_wrong = bool(np.isin(known, (0, 1)).all())
    if name in (SHARE_CORRECT.name, "accuracy") and not are_right_or_wrong:
        raise SplitsizeError("Accuracy needs every score to be right or wrong, as 1 or 0. Choose mean_score.")
    if name not in (None, "accuracy", *(entry.name for entry in ENTRIES)):
        raise not_one_of("With no target, the metric", name, ("accuracy", MEAN_SCORE.name, MEAN_LOSS.name))
    if name == MEAN_LOSS.name:
        return MEAN_LOSS.with_options(MetricOptions())
    if are_right_or_wrong:
        return SHARE_CORRECT
    return MEAN_SCORE.with_options(MetricOptions(best=1.0 if known.min() >= 0 and known.max() <= 1 else None))
