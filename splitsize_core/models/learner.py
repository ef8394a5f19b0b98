"""A model as the user chose it, built-in or their own, behind one way of fitting."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from splitsize_core.arrays import Rows, Values
from splitsize_core.errors import SplitsizeError, not_one_of
from splitsize_core.models.built_in import AUTO, ENTRIES, MODELS, Params
from splitsize_core.models.built_in.automatic import candidates_for
from splitsize_core.models.encoding import Problem
from splitsize_core.models.fingerprints import NoFingerprint, fingerprint
from splitsize_core.models.fitted import FitInput, FittedModel, Response, for_metrics, response_for
from splitsize_core.models.own_models import Result, clonable, fit_own
from splitsize_core.models.text_scores import score_texts
from splitsize_core.settings import Settings
from splitsize_core.stats.metrics import Metric
from splitsize_core.tasks import TASKS


@dataclass(frozen=True, eq=False)
class Learner:
    name: str
    label: str
    params: dict[str, Any]
    fingerprint: Any
    """None where its fits must not be cached."""
    estimator: Any = None
    """A user's own. None for a built-in model."""
    response: Response = "probabilities"
    parts: dict["Learner", float] = field(default_factory=dict)
    """For a blend: the other candidates whose predictions it averages, and their weights."""
    compared: bool = False
    """Whether it is only compared with the main model. Its candidates then go by its own label."""
    among: tuple[str, ...] = ()
    """For the automatic model: the names of its candidates, where those are not the usual ones."""

    @property
    def built_in(self) -> bool:
        return self.estimator is None

    @cached_property
    def candidates(self) -> list["Learner"]:
        """Of the automatic model, the simplest first. Any other model is its own only candidate."""
        names = self.among or (ENTRIES[self.name].candidates if self.built_in else ())
        found = {name: built_in_learner(name, {}) for name in names}
        if self.compared:
            found = {name: replace(candidate, label=self.label) for name, candidate in found.items()}
        with_parts = {name: {found[part]: weight for part, weight in ENTRIES[name].parts.items()} for name in names}
        return [replace(found[name], parts=parts) if parts else found[name] for name, parts in with_parts.items()] or [
            self
        ]

    @property
    def to_fit(self) -> list["Learner"]:
        """The automatic model is measured through its candidates, and a blend through its parts."""
        return list(dict.fromkeys(part for each in self.candidates for part in each.parts or [each]))

    def fit(self, problem: Problem, train: Rows, held_out: Rows, seed: int) -> Values:
        """Predictions for the held-out rows, in the form that metrics take."""
        table = self.train(problem, train, seed, lambda fitted: fitted.predict(problem, held_out, self.response))
        if len(table) != len(held_out) or not np.isfinite(table).all():
            raise ValueError("its predictions are missing or not finite")
        return for_metrics(table)

    def train(self, problem: Problem, train: Rows, seed: int, use: Callable[[FittedModel], Result]) -> Result:
        """Fits the model, and returns what `use` makes of it."""
        if self.built_in and ENTRIES[self.name].sorts_rows and not problem.texts:
            train = problem.sorted_by_features(train)
        outcome, codes = problem.outcome[train].for_fitting()
        given = FitInput(problem, train, outcome, seed)
        if not self.built_in:
            return fit_own(self.estimator, given, use)
        if (emphasis := outcome.task.emphasis(outcome.y)) is not None:
            outcome, _ = outcome.reweighted(emphasis).for_fitting()
        if (scaling := outcome.task.scaling(outcome)) is None:
            return use(replace(self._fit_built_in(given), codes=codes))
        scaled = replace(given, outcome=replace(outcome, y=scaling.apply(outcome.y)), scaling=scaling)
        return use(replace(self._fit_built_in(scaled), scaling=scaling))

    def _fit_built_in(self, given: FitInput) -> FittedModel:
        if not given.problem.texts:
            return ENTRIES[self.name].fit(given, self.params)
        scored, scores = score_texts(given)
        fitted = ENTRIES[self.name].fit(scored, self.params)
        return replace(fitted, columns=scores.before(fitted.columns))


def choose_learners(settings: Settings, task: str, metric: Metric, classes: int = 0) -> list[Learner]:
    """The main model, then those to compare it with at their default settings, each under its own label."""
    at_threshold = settings.has_threshold and TASKS[task].has_threshold
    learners = [choose_learner(settings.model, settings.model_params, task, metric, at_threshold=at_threshold)]
    for model in settings.compare:
        learner = replace(choose_learner(model, {}, task, metric, at_threshold=at_threshold), compared=True)
        if learner.fingerprint is None or learner.fingerprint not in [other.fingerprint for other in learners]:
            taken = learner.label in [other.label for other in (*learners, *learners[0].candidates)]
            learners.append(replace(learner, label=f"{learner.label} ({len(learners) + 1})") if taken else learner)
    among = candidates_for(classes, metric)
    return [replace(each, among=among) if each.name == AUTO else each for each in learners]


def choose_learner(model: Any, params: Params, task: str, metric: Metric, *, at_threshold: bool = False) -> Learner:
    if not isinstance(model, str):
        return _own_estimator(model, params, task, metric, at_threshold)
    if model not in MODELS:
        raise not_one_of("The model", model, MODELS)
    learner = built_in_learner(model, params)
    if metric.takes_only_decisions:
        raise SplitsizeError(
            f"{learner.label} has no decision_function, which {metric.label} needs. Choose another metric."
        )
    return learner


def built_in_learner(model: str, params: Params) -> Learner:
    """A model that users can choose, or one of the automatic model's candidates."""
    if model not in ENTRIES:
        raise not_one_of("The model", model, MODELS)
    entry = ENTRIES[model]
    if trouble := entry.trouble():
        others = ", ".join(name for name, other in MODELS.items() if not other.trouble())
        raise SplitsizeError(f"{trouble}, then start splitsize again. Or choose another model: {others}.")
    if params and not entry.params:
        raise _needs_a_named_model(params)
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
    return Learner(model, entry.label, chosen, [model, chosen])


def _needs_a_named_model(params: Params) -> SplitsizeError:
    suited = [name for name, entry in MODELS.items() if params.keys() <= entry.params.keys()]
    example = f', such as model="{suited[0]}" in Python or --model {suited[0]} in the command' if suited else ""
    return SplitsizeError(
        f"The automatic model chooses its own settings. To set {', '.join(params)}, name a model too{example}."
    )


def _own_estimator(estimator: Any, params: Params, task: str, metric: Metric, at_threshold: bool) -> Learner:
    from sklearn.base import clone, is_classifier, is_regressor

    if isinstance(estimator, type) or not all(hasattr(estimator, name) for name in ("fit", "get_params")):
        raise SplitsizeError(
            f"The model must be one of {', '.join(MODELS)}, or an instance of a scikit-learn estimator, "
            f"not {estimator!r}."
        )
    label = type(estimator[-1] if hasattr(estimator, "steps") else estimator).__name__
    other_kind = is_regressor if TASKS[task].has_classes else is_classifier
    if hasattr(estimator, "__sklearn_tags__") and other_kind(estimator):
        raise SplitsizeError(f"{label} does not suit a {task} task. Choose another model, or change the task.")
    try:
        estimator = clone(clonable(estimator)).set_params(**params)
    except (ValueError, TypeError, RuntimeError) as error:
        raise SplitsizeError(str(error)) from error
    response = response_for(estimator, label, metric, at_threshold=at_threshold)
    try:
        described = [fingerprint(estimator), response]
    except NoFingerprint:
        described = None
    name = " ".join(repr(estimator).split())
    return Learner(name, label, {}, described, estimator, response)
