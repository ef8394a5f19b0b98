"""A large real file as a population: a study sees a sample of it, and the other rows tell the truth."""

from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.interpolate import PchipInterpolator
from sklearn import metrics

from benchmarks.store import Store, rng_for
from splitsize_core import Study, analyze
from splitsize_core.api.data import EXAMPLES, Dataset, prepare, read_table
from splitsize_core.arrays import Rows, Values
from splitsize_core.models.built_in import ENTRIES
from splitsize_core.models.built_in.automatic import AUTOMATIC, candidates_for
from splitsize_core.models.encoding import Problem, encode
from splitsize_core.models.learner import built_in_learner
from splitsize_core.settings import Settings
from splitsize_core.stats.metrics import choose_metric
from splitsize_core.stats.resampling import stratified_order

Rng = np.random.Generator

SAMPLE_ROWS = (400, 2_000, 8_000)
LEAST_CLASS_ROWS = 5
LEAST_TEST_ROWS, MOST_TEST_ROWS = 1_000, 10_000
# The sizes at which the true curve is measured, and how many rounds of fits they get for each trial. Small fits
# are cheap and vary most. Each sample size stands beside its double, so that their difference is paired.
TRUTH_SIZES = {(32, 64, 110, 200, 400, 800): 2.5, (1_300, 2_000, 4_000): 1.0, (8_000, 16_000): 0.5}


@dataclass(frozen=True, eq=False)
class RealPopulation:
    name: str
    dataset: Dataset
    _predictions: dict[tuple[str, int, int], Values] = field(default_factory=dict)

    @classmethod
    def open(cls, described: str) -> "RealPopulation":
        """From `adult`, or from `PATH,TARGET` and then any columns to leave out."""
        if described == "adult":
            example = EXAMPLES["adult"]
            settings = Settings(target=example.target)
            return cls("Adult", prepare(read_table(example.content(), settings, name=example.file_name), settings))
        path, target, *exclude = described.split(",")
        settings = Settings(target=target, exclude=tuple(exclude))
        table = read_table(path, settings)
        return cls(table.name.partition(".")[0], prepare(table, settings))

    @cached_property
    def _problem(self) -> Problem:
        return encode(self.dataset, keep_frame=False)

    @property
    def task(self) -> str:
        return f"{self.dataset.summary.task}"

    @property
    def candidates(self) -> tuple[str, ...]:
        """Those that the automatic model tries on this file."""
        return candidates_for(len(self.dataset.summary.classes), choose_metric(None, self.task)) or AUTOMATIC.candidates

    @property
    def sample_rows(self) -> list[int]:
        """Those that can be doubled with rows left over to test on."""
        return [rows for rows in SAMPLE_ROWS if 2 * rows + LEAST_TEST_ROWS <= len(self.dataset.y)]

    def draw(self, rows: int, rng: Rng) -> tuple[Rows, Rows]:
        """A random sample with enough of each class for a study, and other rows to test on."""
        y, classes = self.dataset.y, len(self.dataset.summary.classes)
        while True:
            order = rng.permutation(len(y))
            if not classes or np.bincount(y[order[:rows]], minlength=classes).min() >= LEAST_CLASS_ROWS:
                return order[:rows], order[rows:][:MOST_TEST_ROWS]

    def study(self, sample: Rows, model: str, **options: Any) -> Study:
        features = self.dataset.features.iloc[sample].reset_index(drop=True)
        positive = 1 if self.task == "binary" else None
        frame = features.assign(outcome=self.dataset.y[sample])
        return analyze(frame, "outcome", model=model, task=self.task, positive=positive, **options)

    def predict(self, model: str, train: Rows, test: Rows) -> Values:
        """`model` may be a candidate of the automatic model. The blend reuses the fits of its parts."""
        if parts := ENTRIES[model].parts:
            each = [self.predict(part, train, test) for part in parts]
            return np.asarray(np.average(each, axis=0, weights=list(parts.values())))
        key = model, hash(train.tobytes()), hash(test.tobytes())
        if key not in self._predictions:
            self._predictions[key] = built_in_learner(model, {}).fit(self._problem, train, test, 0)
        return self._predictions[key]

    def score(self, test: Rows, predictions: Values) -> float:
        """The task's default metric, by scikit-learn."""
        y = self.dataset.y[test]
        if self.task == "regression":
            return float(metrics.r2_score(y, predictions))
        if self.task == "multiclass":
            return float(metrics.balanced_accuracy_score(y, predictions.argmax(axis=1)))
        return float(metrics.roc_auc_score(y, predictions))

    def true_scores(self, model: str, sample_rows: int, trials: int, seed: int, store: Store) -> pd.Series:
        """By training rows, the mean score of models fitted to fresh rows and tested on others.

        The sizes reach twice `sample_rows`. Every model gets the same rows.
        """
        rounds = []
        for sizes, rounds_per_trial in TRUTH_SIZES.items():
            possible = [size for size in sizes if size + LEAST_TEST_ROWS <= len(self.dataset.y)]
            if not possible or possible[0] > 2 * sample_rows:
                break
            for number in range(max(round(rounds_per_trial * trials), 2)):
                fit = partial(self._round_of_fits, model, possible, rng_for(self.name, sizes, number, seed))
                rounds.append(store.value(f"truth-{sizes[0]}-{number}", fit))
        return pd.DataFrame(rounds).mean().rename(int).sort_index()

    def _round_of_fits(self, model: str, sizes: list[int], rng: Rng) -> dict[str, float]:
        y = self.dataset.y
        order = stratified_order(y if self.dataset.summary.classes else np.zeros(len(y), dtype=int), rng)
        test = order[sizes[-1] :][:MOST_TEST_ROWS]
        return {
            str(size): self.score(test, self.predict(model, order[:size], test))
            for size in sizes
            if len(np.unique(y[order[:size]])) > 1
        }


def true_curve(true_scores: pd.Series, rows: Values) -> Values:
    return np.asarray(PchipInterpolator(np.log(true_scores.index), true_scores.to_numpy())(np.log(rows)))
