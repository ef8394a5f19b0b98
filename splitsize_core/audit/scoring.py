"""A model's score on the given test set, and under a sound design of the same sizes."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import product

import numpy as np
import pandas as pd

from splitsize_core.arrays import Rows, Values
from splitsize_core.curves.evidence import Curves
from splitsize_core.curves.given import score_given
from splitsize_core.data import Dataset
from splitsize_core.errors import Notice, SplitsizeError
from splitsize_core.fitting.fitter import Fit, Fitter, Runtime
from splitsize_core.intervals.bands import Band
from splitsize_core.intervals.holdout_noise import HoldoutNoise
from splitsize_core.modeling.encoding import Problem, encode
from splitsize_core.modeling.learner import Learner
from splitsize_core.modeling.metrics import Metric
from splitsize_core.sampling.final_split import PARTS
from splitsize_core.sampling.folds import Design
from splitsize_core.sampling.schemes import Scheme
from splitsize_core.scheduling.effort import LEAST_SCORED_ROWS
from splitsize_core.scheduling.measure import Cancelled
from splitsize_core.scheduling.tracker import Progress

LEAST_TEST_ROWS = 10
WHOLE = 1.0
_RESAMPLES = 1_000


@dataclass(eq=False)
class Listed(Design):
    """Rows that are spelled out. A second, smaller list of training sets is paired with the first."""

    training: list[Rows]
    held_out: list[Rows]
    reduced: list[Rows] = field(default_factory=list)

    @property
    def fractions(self) -> list[float]:
        """A fit names its list by these."""
        return [WHOLE, WHOLE / 2] if self.reduced else [WHOLE]

    def training_rows(self, fold: int, draw: int, fraction: float) -> Rows:
        return (self.training if fraction == WHOLE else self.reduced)[fold]


@dataclass(frozen=True, eq=False)
class Scored:
    curves: Curves
    """A point for the whole training set, and then any for the reduced one."""
    noise: HoldoutNoise

    def band(self, confidence: float) -> Band:
        return self.curves.band(self.curves.main[0], confidence)

    def lift(self, confidence: float) -> Band:
        """How much better the whole training set scores than the reduced one."""
        [whole], [reduced] = self.curves.models.values()
        return self.curves.gain(whole, reduced, confidence)


class Scorer:
    """Runs an audit's few fits, and tells how far along they are."""

    def __init__(
        self, learner: Learner, metric: Metric, seed: int, runtime: Runtime, report: Callable[[Progress], None]
    ) -> None:
        self.learner, self.metric, self.seed, self.runtime = learner, metric, seed, runtime
        self.planned = 0
        self.notices: list[Notice] = []
        self._report, self._done, self._started = report, 0, time.monotonic()

    def predict(self, problem: Problem, learner: Learner, design: Listed) -> list[Values]:
        """For each list of training sets, the predictions of every fold in turn."""
        folds, found = range(len(design.held_out)), {}
        fits = [Fit(learner, fraction, fold, 0) for fraction, fold in product(design.fractions, folds)]
        self.planned = max(self.planned, self._done + len(fits))
        with Fitter(problem, self.seed, self.runtime) as fitter:
            for fit, outcome, _ in fitter.run(design, fits):
                if isinstance(outcome, str):
                    raise SplitsizeError(f"{learner.label} could not be fitted: {outcome.rstrip('.')}.")
                found[fit.fraction, fit.fold] = outcome
                self._done += 1
                left = (time.monotonic() - self._started) * (self.planned / self._done - 1)
                self._report(Progress(self._done / self.planned, self._done, self.planned, left, None))
        if self.runtime.cancel.is_set():
            raise Cancelled
        self.notices += fitter.notices([learner])
        return [np.concatenate([found[fraction, fold] for fold in folds]) for fraction in design.fractions]

    def finish(self) -> None:
        """The plan allows for fits that may turn out not to be needed."""
        if self._done < self.planned:
            self._report(Progress(1.0, self._done, self._done, 0.0, None))

    def score(self, dataset: Dataset, scheme: Scheme, design: Listed) -> Scored:
        """`scheme` says which rows are resampled together."""
        scored, y = np.concatenate(design.held_out), dataset.y
        if len(scored) < LEAST_TEST_ROWS:
            raise SplitsizeError(f"It takes {LEAST_TEST_ROWS} rows to score a model, and there are {len(scored)}.")
        if not all(map(len, [*design.training, *design.reduced])):
            raise SplitsizeError("No row is left to train on.")
        if dataset.summary.classes and not np.isin(y[scored], y[np.concatenate(design.training)]).any():
            raise SplitsizeError("The parts have no class in common.")
        predictions = self.predict(encode(dataset, keep_frame=not self.learner.built_in), self.learner, design)
        units = scheme.units(scored, predictions[0])
        if units.count < 2:
            raise SplitsizeError("All the rows to score are of one subject or one time, which gives no interval.")
        if np.isnan(self.metric.tally(y[scored], predictions[0]).score()):
            raise SplitsizeError(f"The rows to score all have the same target, which gives no {self.metric.label}.")
        models = dict(zip(("whole", "reduced"), predictions, strict=False))
        return Scored(
            *score_given(self.metric, y[scored], models, units, [], _RESAMPLES, self.seed, self.runtime.threads)
        )


def given_design(dataset: Dataset, training: Values, held_out: Values) -> Listed:
    return Listed([np.flatnonzero(training)], [_in_time_order(dataset, np.flatnonzero(held_out))])


def latest_rows(dataset: Dataset, scheme: Scheme, train_share: float, test_share: float) -> Listed:
    """One cut in time, as near to the given sizes as the timestamps allow."""
    layout = scheme.layout()
    if len(layout.cuts) < 3:
        raise SplitsizeError("Every row has the same time, so none is later than training.")
    between = round((1 - train_share - test_share) * layout.rows) if len(layout.cuts) > 3 else 0
    part = scheme.assign(layout.place(between, test_share * layout.rows))
    return given_design(dataset, part == PARTS.index("train"), part == PARTS.index("test"))


def rotating(scheme: Scheme, train_share: float) -> Listed:
    """Folds that train on as many rows as the given split, or on all that they can.

    Every fold is scored, until the score is precise: one test set of a few subjects would be luck.
    """
    design, fraction = scheme.design(), min(train_share / scheme.pool_share, WHOLE)
    held_out = design.held_out[: math.ceil(LEAST_SCORED_ROWS / scheme.units(design.held_out[0]).count)]
    return Listed([design.training_rows(fold, 0, fraction) for fold in range(len(held_out))], held_out)


def also_later(design: Listed, times: Values, test_share: float) -> Listed:
    """Folds of new subjects, which train before one moment and are scored after it."""
    known = np.sort(times[pd.notna(times)])
    last = known[int((1 - test_share) * (len(known) - 1))]
    folds = [
        (training[times[training] <= last], held_out[times[held_out] > last])
        for training, held_out in zip(design.training, design.held_out, strict=True)
    ]
    folds = [fold for fold in folds if all(map(len, fold))]
    if not folds:
        raise SplitsizeError("No row is both later than training and of a new subject.")
    return Listed([training for training, _ in folds], [held_out for _, held_out in folds])


def _in_time_order(dataset: Dataset, rows: Rows) -> Rows:
    return rows if dataset.times is None else rows[np.argsort(dataset.times[rows], kind="stable")]
