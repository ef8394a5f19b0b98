"""Two kinds of fit that show which features a model relies on. Each runs in the study's loop like any other model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy.special import softmax

from splitsize_core.arrays import Rows, Values
from splitsize_core.checks.leaks.twins import twins_of
from splitsize_core.datasets.dataset import Dataset
from splitsize_core.models.encoding import Problem
from splitsize_core.models.fitted import FittedModel, for_metrics
from splitsize_core.models.learner import Learner

# Each round shuffles the features in so many groups, and only the features of the best few groups go on.
_GROUPS, _GROUPS_KEPT = 32, 5
# A round predicts about so many rows for all groups together. On a wide table it predicts fewer.
_ROWS_A_ROUND, _CELLS_A_ROUND = 16_000, 30_000_000
_LEAST_ROWS = 50
_CELLS_AT_ONCE = 4_000_000


@dataclass(frozen=True, eq=False, kw_only=True)
class PermutationRanking(Learner):
    """Ranks the features by permutation importance (Breiman 2001), in one fit of `model`."""

    model: Learner
    features: tuple[str, ...]

    @classmethod
    def of(cls, model: Learner, dataset: Dataset) -> "PermutationRanking":
        features = _feature_names(dataset)
        described = _fingerprint(model, "shuffling", features)
        return cls(model.name, model.label, model.params, described, model=model, features=features)

    def fit(self, problem: Problem, train: Rows, held_out: Rows, seed: int) -> Values:
        """Return positions in `features`, the most important first, where an ordinary learner returns predictions."""
        width = problem.matrix.shape[1] or 1
        count = min(_ROWS_A_ROUND, _CELLS_A_ROUND // width) // min(len(self.features), _GROUPS)
        rows = np.random.default_rng(seed).permutation(held_out)[: max(count, _LEAST_ROWS)]
        return self.model.train(problem, train, seed, partial(self._rank, problem, rows))

    def refits(self, ranked: Rows, dataset: Dataset) -> Iterator["WithoutFeature"]:
        """From the result of `fit`: the model without each feature in turn, and without its near-twins too."""
        taken: set[str] = set()
        for feature in (self.features[place] for place in ranked):
            if feature not in taken:
                twins = twins_of([feature], dataset.features, near=True)
                taken.update(twins)
                yield WithoutFeature.of(self.model, dataset, feature, twins)

    def _rank(self, problem: Problem, rows: Rows, fitted: FittedModel) -> Rows:
        """Shuffling thousands of features one by one would take too long, so groups of them are ruled out first."""
        places, at_once = np.arange(len(self.features)), max(_CELLS_AT_ONCE // (problem.matrix[rows].size or 1), 1)
        while True:
            groups = np.array_split(places, min(len(places), _GROUPS))
            names = [{self.features[place] for place in group} for group in groups]
            batches = (names[start : start + at_once] for start in range(0, len(names), at_once))
            errors = np.concatenate([self._errors(problem, rows, fitted, batch) for batch in batches])
            order = np.argsort(-errors, kind="stable")
            if len(places) <= _GROUPS:
                return places[order]
            places = np.concatenate([groups[group] for group in order[:_GROUPS_KEPT]])

    def _errors(self, problem: Problem, rows: Rows, fitted: FittedModel, groups: Sequence[set[str]]) -> Values:
        """The mean squared error with each group shuffled. It varies less on few rows than AUC or accuracy does."""
        # The rows are in random order, so giving each one its neighbour's values is a shuffle.
        shuffled = problem.rearranged(rows, np.roll(rows, 1), groups)
        predicted = fitted.predict(shuffled, np.arange(len(shuffled.matrix)), self.model.response)
        if self.model.response == "decisions":
            predicted = softmax(predicted, axis=1)
        outcome = shuffled.outcome
        errors = np.square(for_metrics(predicted) - outcome.task.perfect(outcome.y))
        return np.asarray(outcome.weighted(errors.T).T.reshape(len(groups), -1).mean(axis=1))


@dataclass(frozen=True, eq=False, kw_only=True)
class WithoutFeature(Learner):
    """`model`, fitted and scored with one feature and its twins held constant.

    A constant feature carries no information, so this acts like dropping it, and a pipeline that names it still works.
    """

    model: Learner
    feature: str
    twins: tuple[str, ...]
    source_row: int
    """The row whose values all rows get."""

    @classmethod
    def of(cls, model: Learner, dataset: Dataset, feature: str, twins: tuple[str, ...]) -> "WithoutFeature":
        described = _fingerprint(model, "without", feature, twins, _feature_names(dataset))
        row = int(dataset.features[[feature, *twins]].notna().sum(axis=1).to_numpy().argmax())
        label = f"{model.label} without one column"
        return cls(
            model.name, label, model.params, described, model=model, feature=feature, twins=twins, source_row=row
        )

    def fit(self, problem: Problem, train: Rows, held_out: Rows, seed: int) -> Values:
        rows = np.concatenate([train, held_out])
        blanked = problem.rearranged(rows, np.full(len(rows), self.source_row), [{self.feature, *self.twins}])
        return self.model.fit(blanked, np.arange(len(train)), np.arange(len(train), len(rows)), seed)


def _feature_names(dataset: Dataset) -> tuple[str, ...]:
    """Sorted, so that the order of a file's columns changes nothing."""
    return tuple(sorted(dataset.summary.features))


def _fingerprint(model: Learner, *about: Any) -> Any:
    return None if model.fingerprint is None else [model.fingerprint, *about]
