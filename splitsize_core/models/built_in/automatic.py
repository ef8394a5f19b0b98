"""The automatic model: the best of a linear model, trees and their blend.

Among thousands of columns and few rows, trees spend their time and most of their splits on noise. Ranking the columns
one by one and keeping the first is sure independence screening (Fan and Lv 2008).

The settings were chosen on Adult, Bank Marketing, travel insurance, bike sharing, Dry Bean, King County, chemistry,
pollution, Telco, HMEQ, white wine and scikit-learn's digits. They follow the number of rows smoothly, because a step
would put a kink in the training curve.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from splitsize_core.arrays import Rows, Values
from splitsize_core.errors import SplitsizeError
from splitsize_core.models.built_in.boosting import boost, boosting_seconds, xgboost_trouble
from splitsize_core.models.built_in.entry import ModelEntry, Param, Params
from splitsize_core.models.built_in.named import NAMED, fit_linear, grow
from splitsize_core.models.encoding import Problem
from splitsize_core.models.fitted import FitInput, FittedModel
from splitsize_core.models.scaling import CLIP, column_blocks
from splitsize_core.settings import WIDE_FROM
from splitsize_core.stats.metrics import Metric
from splitsize_core.tasks import AbsoluteError, Binary, LogLink, Multiclass, Scaling

# With more rows, trees can find columns that matter only together, which a ranking one by one would miss.
_KEPT_PER_ROW = 0.5


def features_kept(rows: float, features: int) -> int:
    return min(features, max(WIDE_FROM, int(_KEPT_PER_ROW * rows)))


def fit_screened(given: FitInput, fit: Callable[[FitInput], FittedModel]) -> FittedModel:
    """`fit` must take the matrix as it is. A table that is not wide reaches it unchanged."""
    problem, features = given.problem, len(set(given.problem.sources))
    dropped = features - features_kept(len(given.train), features)
    if not dropped:
        return fit(given)
    kept = np.sort(np.argsort(_associations(given), kind="stable")[dropped:])
    columns = partial(_kept_columns, kept)
    narrow = Problem(columns(problem, given.train), problem.is_category[kept], given.outcome, None)
    return replace(fit(replace(given, problem=narrow, train=np.arange(len(given.train)))), columns=columns)


def _kept_columns(kept: Rows, problem: Problem, rows: Rows) -> Values:
    return problem.matrix[np.ix_(rows, kept)]


def _associations(given: FitInput) -> Values:
    """Each column's largest correlation with the target or with a class: as it is, squared, or by its gaps."""
    targets = _standardised(np.atleast_2d(given.task.perfect(given.outcome.y).T))
    found = np.zeros(given.problem.matrix.shape[1])
    for block, values in column_blocks(given.problem, given.train, np.arange(len(found))):
        gaps = np.isnan(values)
        known = np.where(gaps, 0, values)
        means = known.sum(axis=1, keepdims=True) / np.maximum((~gaps).sum(axis=1, keepdims=True), 1)
        scaled = _standardised(np.where(gaps, means, known)).clip(-CLIP, CLIP)
        forms = [scaled, scaled**2, gaps.astype(float)] if gaps.any() else [scaled, scaled**2]
        found[block] = np.max([np.abs(_standardised(form) @ targets.T).max(axis=1) for form in forms], axis=0)
    return found


def _standardised(lines: Values) -> Values:
    spreads = lines.std(axis=1, keepdims=True)
    return np.asarray((lines - lines.mean(axis=1, keepdims=True)) / np.where(spreads > 0, spreads, 1))


# The learning rate is that of `params` at this many rows, and grows with this power of the rows.
_USUAL_ROWS, _RATE_POWER = 400, 0.15
# The formula reaches this at about 500,000 rows, far beyond the sizes that it was tuned on, and stays there.
_FASTEST_RATE = 0.25
# The share of the rows that each tree sees grows in the same way. From about 10,000 rows on it would be so
# large that drawing it only costs time, and each tree sees every row.
_ROW_SHARE, _ROW_SHARE_POWER, _LARGEST_ROW_SHARE = 0.7, 0.06, 0.85
_COLUMN_SHARE = 0.8
# Both keep the trees from fitting noise. The least gain of a split is for two classes, as it hurt multiclass scores.
# The L2 penalty on the leaves is for a number, and grows with the square root of the rows.
_LEAST_SPLIT_GAIN, _LEAF_PENALTY = 1.5, 4.0
# A multiclass linear model has separate weights for each class, and scored better with this share of the penalty.
_PENALTY_SHARE_OF_SEVERAL = 0.2
# With a log link, the least gain of a split and the least weight of a leaf grow with the dispersion.
_GAIN_PER_DISPERSION, _WEIGHT_PER_DISPERSION = 3.0, 2.0
# XGBoost's penalty does not reach a leaf that holds a median, so such a leaf needs this many rows, or this share.
_MEDIAN_ROWS, _MEDIAN_SHARE = 20, 0.03
_FEWEST_BINS, _MOST_BINS = 32, 256
# Beyond so many rows of the rarer class, the solver may stop sooner. Its last steps took two thirds of its time on
# Adult, and moved the AUC by 0.0001.
_EXACT_UP_TO, _LOOSEST = 500, 5
_BLEND = {"auto_linear": 1 / 3, "auto_trees": 2 / 3}
_BLEND_OF_MANY = {"auto_linear": 1 / 3, "auto_extra_trees": 2 / 3}
# Boosting grows trees for each class. From this many classes on, extra trees score as well and are quicker. A node is
# split only if it holds this many rows and this share of them all, which bounds the memory of a huge file's trees.
_MANY_CLASSES, _SPLIT_ROWS, _SPLIT_SHARE, _EXTRA_COLUMN_SHARE = 10, 5, 1 / 5_000, 0.5


def simplest_good(scores: Sequence[float], metric: Metric) -> int:
    """The place of the first candidate that comes within half the metric's default tolerance of the best score."""
    signed = np.nan_to_num(metric.sign * np.array(scores), nan=-np.inf)
    best = int(signed.argmax())
    return int(np.argmax(signed >= signed[best] - np.nan_to_num(metric.default_tolerance(scores[best])) / 2))


def _linear(given: FitInput, params: Params) -> FittedModel:
    share = _PENALTY_SHARE_OF_SEVERAL if isinstance(given.task, Multiclass) else 1
    rare_rows = given.outcome.rarest_rows if isinstance(given.task, Binary) else 0
    looser = float(np.clip(rare_rows / _EXACT_UP_TO, 1, _LOOSEST))
    penalty = share * _dispersion(given) * params["penalty"]
    return fit_linear(given, {"penalty": penalty}, looser=looser, clip=CLIP)


def _dispersion(given: FitInput, means: Values | float = 1.0) -> float:
    """Pearson's estimate of the noise about these means, and at least 1. Rare claims and long tails have far more.

    Without a log link, the scaling has already brought the noise to 1 or less.
    """
    if not isinstance(given.task, LogLink):
        return 1.0
    squares = (given.outcome.y - means) ** 2 / means**given.task.power
    return max(float(np.average(squares, weights=given.outcome.weights)), 1.0)


def _restraints(given: FitInput, growth: float) -> dict[str, Any]:
    """XGBoost's settings that keep the trees from fitting noise."""
    if given.task.has_classes:
        return {"gamma": _LEAST_SPLIT_GAIN if isinstance(given.task, Binary) else 0, "reg_lambda": 1}
    penalty = _LEAF_PENALTY * growth**0.5
    if isinstance(given.task, AbsoluteError):
        return {"reg_lambda": penalty, "min_child_weight": min(_MEDIAN_ROWS, _MEDIAN_SHARE * len(given.train))}
    if (dispersion := _dispersion(given)) == 1:
        return {"reg_lambda": penalty}
    # What a linear model explains is no noise.
    linear = _linear(given, CANDIDATES["auto_linear"].with_defaults({}))
    dispersion = min(dispersion, _dispersion(given, linear.predict(given.problem, given.train, "labels")))
    return {
        "reg_lambda": penalty * dispersion,
        "gamma": _GAIN_PER_DISPERSION * (dispersion - 1),
        "min_child_weight": _WEIGHT_PER_DISPERSION * dispersion,
    }


def _trees(given: FitInput, params: Params) -> FittedModel:
    rows, rate = len(given.train), params["learning_rate"]
    growth = rows / _USUAL_ROWS
    row_share = _ROW_SHARE * max(growth, 1) ** _ROW_SHARE_POWER
    fit = partial(
        boost,
        trees=params["n_estimators"],
        eta=min(rate * growth**_RATE_POWER, max(rate, _FASTEST_RATE)),
        max_depth=params["max_depth"],
        subsample=row_share if row_share < _LARGEST_ROW_SHARE else 1,
        **_restraints(given, growth),
        colsample_bynode=_COLUMN_SHARE,
        max_bin=int(np.clip(2 * rows**0.5, _FEWEST_BINS, _MOST_BINS)),
    )
    return fit_screened(given, fit)


def _extra_trees(given: FitInput, params: Params) -> FittedModel:
    from sklearn.ensemble import ExtraTreesClassifier

    least = max(_SPLIT_ROWS, int(_SPLIT_SHARE * len(given.train)))
    trees = {name: params[name] for name in _EXTRA_PARAMS}
    forest = ExtraTreesClassifier(**trees, max_features=_EXTRA_COLUMN_SHARE, min_samples_split=least)
    return fit_screened(given, partial(grow, forest))


def candidates_for(classes: int, metric: Metric) -> tuple[str, ...]:
    """Empty where the usual ones serve. The probabilities of extra trees are too flat for a loss that scores them."""
    if classes >= _MANY_CLASSES and metric.higher_is_better and not metric.scorer_methods:
        return *_BLEND_OF_MANY, "auto_extra_blend"
    return ()


@dataclass(frozen=True)
class _Blend:
    """An estimator whose X holds each part's own columns."""

    parts: list[FittedModel]
    weights: list[float]
    scaling: Scaling

    def columns(self, problem: Problem, rows: Rows) -> list[Any]:
        return [part.columns(problem, rows) for part in self.parts]

    def _mean(self, method: str, X: list[Any]) -> Values:
        """Taken in the target's own units, as a study takes it."""
        each = [getattr(part.estimator, method)(columns) for part, columns in zip(self.parts, X, strict=True)]
        return self.scaling.apply(np.average(self.scaling.undo(np.array(each)), axis=0, weights=self.weights))

    def predict(self, X: list[Any]) -> Values:
        return self._mean("predict", X)

    def predict_proba(self, X: list[Any]) -> Values:
        return self._mean("predict_proba", X)


def _blend(parts: dict[str, float], given: FitInput, params: Params) -> FittedModel:
    blend = _Blend([CANDIDATES[name].fit(given, params) for name in parts], list(parts.values()), given.scaling)
    return FittedModel(blend, blend.columns)


def _has_no_fit(given: FitInput, params: Params) -> FittedModel:
    raise SplitsizeError("The automatic model is chosen by a study. Use study.estimator, or name a model.")


def _seconds_of(names: Iterable[str], rows: float, columns: int, classes: int, params: Params) -> float:
    fitted = [CANDIDATES[name] for name in names if not CANDIDATES[name].parts]
    return sum(entry.seconds(rows, columns, classes, entry.with_defaults(params)) for entry in fitted)


_LINEAR_PARAMS = {"penalty": replace(NAMED["linear"].params["penalty"], default=10.0)}
_TREE_PARAMS = {
    **NAMED["xgboost"].params,
    "n_estimators": replace(NAMED["xgboost"].params["n_estimators"], default=90),
    "learning_rate": Param(f"Learning rate at {_USUAL_ROWS} rows", 0.085, 0.0001, 1.0),
}
_EXTRA_PARAMS = NAMED["forest"].params | {"n_estimators": replace(NAMED["forest"].params["n_estimators"], default=60)}
CANDIDATES: dict[str, ModelEntry] = {
    "auto_linear": replace(NAMED["linear"], params=_LINEAR_PARAMS, fit=_linear),
    "auto_trees": ModelEntry(
        label="Gradient boosting",
        params=_TREE_PARAMS,
        fit=_trees,
        seconds=lambda rows, columns, *rest: boosting_seconds(rows, features_kept(rows, columns), *rest),
        grid={"max_depth": [3, 6]},
        trouble=xgboost_trouble,
    ),
    "auto_blend": ModelEntry(
        label="Blended model",
        params=_LINEAR_PARAMS | _TREE_PARAMS,
        fit=partial(_blend, _BLEND),
        seconds=partial(_seconds_of, _BLEND),
        grid={"max_depth": [3, 6], "penalty": [10, 100]},
        parts=_BLEND,
        trouble=xgboost_trouble,
    ),
    "auto_extra_trees": replace(NAMED["forest"], label="Extra-trees model", params=_EXTRA_PARAMS, fit=_extra_trees),
    "auto_extra_blend": ModelEntry(
        label="Blended model",
        params=_LINEAR_PARAMS | _EXTRA_PARAMS,
        fit=partial(_blend, _BLEND_OF_MANY),
        seconds=partial(_seconds_of, _BLEND_OF_MANY),
        grid={"min_samples_leaf": [1, 3], "penalty": [10, 100]},
        parts=_BLEND_OF_MANY,
    ),
}
AUTOMATIC = ModelEntry(
    label="Automatic",
    params={},
    fit=_has_no_fit,
    seconds=partial(_seconds_of, _BLEND),
    grid={},
    candidates=(*_BLEND, "auto_blend"),
    trouble=xgboost_trouble,
)
