"""A model as the user chose it, built-in or their own, behind one way of fitting."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from splitsize_core.arrays import Rows, Values
from splitsize_core.errors import SplitsizeError, not_one_of
from splitsize_core.modeling.encoding import Problem
from splitsize_core.modeling.estimators import NoFingerprint, fingerprint, predict_with
from splitsize_core.modeling.metrics import Metric
from splitsize_core.modeling.models import MODELS, FitInput, Params
from splitsize_core.settings import Settings


@dataclass(frozen=True, eq=False)
class Learner:
    name: str
    label: str
    params: dict[str, Any]
    fingerprint: Any
    """None where its fits must not be cached."""
    predict: Callable[[FitInput], Values]
    built_in: bool = True

    def fit(self, problem: Problem, train: Rows, held_out: Rows, seed: int) -> Values:
        """Predictions for the held-out rows, in the form that metrics take."""
        if self.built_in and MODELS[self.name].sorts_rows:
            train = problem.sorted_by_features(train)
        y = problem.y[train]
        if not problem.classes:
            # Built-in models work in float32 or assume a target near unit size.
            middle, spread = (y.mean(), y.std() or 1.0) if self.built_in else (0.0, 1.0)
            given = FitInput(problem, train, held_out, (y - middle) / spread, 0, seed)
            predictions = self.predict(given).astype(float) * spread + middle
        else:
            present, y = np.unique(y, return_inverse=True)
            if len(present) < 2:
                raise ValueError("its training rows hold only one class")
            probabilities = self.predict(FitInput(problem, train, held_out, y, len(present), seed))
            predictions = np.zeros((len(held_out), problem.classes), dtype=np.result_type(probabilities, np.float32))
            predictions[:, present] = probabilities
            if problem.classes == 2:
                predictions = predictions[:, 1].copy()
        if len(predictions) != len(held_out) or not np.isfinite(predictions).all():
            raise ValueError("its predictions are missing or not finite")
        return np.asarray(predictions)


def choose_learners(settings: Settings, task: str, metric: Metric) -> list[Learner]:
    """The main model, then those to compare it with at their default settings, each under its own label."""
    learners = [choose_learner(settings.model, settings.model_params, task, metric)]
    for model in settings.compare:
        learner = choose_learner(model, {}, task, metric)
        if learner.fingerprint is None or learner.fingerprint not in [other.fingerprint for other in learners]:
            taken = learner.label in [other.label for other in learners]
            learners.append(replace(learner, label=f"{learner.label} ({len(learners) + 1})") if taken else learner)
    return learners


def choose_learner(model: Any, params: Params, task: str, metric: Metric) -> Learner:
    if not isinstance(model, str):
        return _own_estimator(model, params, task, metric)
    if model not in MODELS:
        raise not_one_of("The model", model, MODELS)
    entry = MODELS[model]
    if trouble := entry.trouble():
        others = ", ".join(name for name in MODELS if name != model)
        raise SplitsizeError(f"{trouble}, then start splitsize again. Or choose another model: {others}.")
    chosen = {name: param.default for name, param in entry.params.items()}
    for name, value in params.items():
        if name not in entry.params:
            raise not_one_of(f"A setting of the {model} model", name, entry.params)
        param = entry.params[name]
        whole = isinstance(param.default, int)
        if not isinstance(value, Real) or not param.least <= float(value) <= param.most or (whole and value % 1):
            raise SplitsizeError(
                f"{name} must be a {'whole ' if whole else ''}number from {param.least:g} to {param.most:g}, "
                f"not {value}."
            )
        chosen[name] = int(float(value)) if whole else float(value)
    return Learner(model, entry.label, chosen, [model, chosen], partial(_predict_built_in, model, chosen))


def _predict_built_in(model: str, params: Params, given: FitInput) -> Values:
    return MODELS[model].predict(given, params)


def _own_estimator(estimator: Any, params: Params, task: str, metric: Metric) -> Learner:
    from sklearn.base import clone, is_classifier, is_regressor

    if isinstance(estimator, type) or not all(hasattr(estimator, name) for name in ("fit", "get_params")):
        raise SplitsizeError(
            f"The model must be one of {', '.join(MODELS)}, or an instance of a scikit-learn estimator, "
            f"not {estimator!r}."
        )
    label = type(estimator[-1] if hasattr(estimator, "steps") else estimator).__name__
    other_kind = is_classifier if task == "regression" else is_regressor
    if hasattr(estimator, "__sklearn_tags__") and other_kind(estimator):
        raise SplitsizeError(f"{label} does not suit a {task} task. Choose another model, or change the task.")
    if metric.reads == "probabilities" and not hasattr(estimator, "predict_proba"):
        raise SplitsizeError(f"{label} gives no probabilities, which {metric.label} needs. Choose another metric.")
    try:
        estimator = clone(estimator).set_params(**params) if params else estimator
    except ValueError as error:
        raise SplitsizeError(str(error)) from error
    try:
        described = fingerprint(estimator)
    except NoFingerprint:
        described = None
    name = " ".join(repr(estimator).split())
    return Learner(name, label, {}, described, partial(predict_with, estimator), built_in=False)
