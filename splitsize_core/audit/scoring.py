"""A model's score on the given test set, and under a sound design of the same sizes."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from splitsize_core.arrays import Rows, Values
from splitsize_core.audit.checks import Checks
from splitsize_core.audit.overlap import codes_of, follows_training, periods_out_of_order
from splitsize_core.audit.parts import NO_PART, TEST, TRAIN
from splitsize_core.audit.repair import cleaned
from splitsize_core.curves.evidence import Curves
from splitsize_core.curves.given import score_given
from splitsize_core.data import Dataset, source_column
from splitsize_core.data.cells import Flags
from splitsize_core.data.preparation import prepare_unchecked
from splitsize_core.errors import Notice, SplitsizeError
from splitsize_core.fitting.fitter import Fitter, Runtime
from splitsize_core.intervals.holdout_noise import HoldoutNoise
from splitsize_core.modeling.checks.influential_rows import influential_row_notices
from splitsize_core.modeling.encoding import Problem, encode
from splitsize_core.modeling.learner import Learner
from splitsize_core.modeling.metrics import Metric
from splitsize_core.sampling.folds import FOLDS, Folds
from splitsize_core.sampling.schemes import Scheme, divide
from splitsize_core.sampling.units import Units
from splitsize_core.scheduling.effort import LEAST_SCORED_ROWS
from splitsize_core.scheduling.measure import Cancelled
from splitsize_core.scheduling.tracker import Progress
from splitsize_core.settings import Settings

LEAST_TEST_ROWS = 10
_RESAMPLES = 1_000


@dataclass(eq=False)
class SplitScoring:
    """An audit's model and metric, and how far along its few fits are."""

    learner: Learner
    metric: Metric
    seed: int
    runtime: Runtime
    report: Callable[[Progress], None]
    planned: int = 0
    notices: list[Notice] = field(default_factory=list)
    _done: int = 0
    _started: float = field(default_factory=time.monotonic)

    def predict(self, problem: Problem, learner: Learner, folds: Folds) -> Values:
        self.planned = max(self.planned, self._done + len(folds.held_out))
        with Fitter(problem, self.seed, self.runtime) as fitter:
            predictions = fitter.predict(learner, folds, self._advance)
        if predictions is None:
            raise Cancelled
        self.notices += fitter.notices([learner])
        return predictions

    def _advance(self) -> None:
        self._done += 1
        left = (time.monotonic() - self._started) * (self.planned / self._done - 1)
        self.report(Progress(self._done / self.planned, self._done, self.planned, left, None))

    def finish(self) -> None:
        """Report the end of the work, since some of the planned fits may not have been needed."""
        self.report(Progress(1.0, self._done, self._done, 0.0, None))

    def score(
        self, dataset: Dataset, scheme: Scheme, *designs: Folds, rows_above: int | None = None
    ) -> tuple[Curves, HoldoutNoise]:
        """A point for each design. They score the same rows, and `scheme` says which are resampled together.

        To have any influential rows named, give `rows_above`: the rows of the table that come before their file's.
        """
        scored, y = np.concatenate(designs[0].held_out), dataset.y
        if len(scored) < LEAST_TEST_ROWS:
            raise SplitsizeError(f"It takes {LEAST_TEST_ROWS} rows to score a model, and there are {len(scored)}.")
        if not all(len(rows) for folds in designs for rows in folds.training):
            raise SplitsizeError("No row is left to train on.")
        if dataset.summary.classes and not np.isin(y[scored], y[np.concatenate(designs[0].training)]).any():
            raise SplitsizeError("The parts have no class in common.")
        problem = encode(dataset, keep_frame=not self.learner.built_in)
        predictions = [self.predict(problem, self.learner, folds) for folds in designs]
        if np.isnan(self.metric.tally(y[scored], predictions[0]).score()):
            raise SplitsizeError(f"The rows to score all have the same target, which gives no {self.metric.label}.")
        units = scheme.units(scored, predictions[0])
        if units.count < 2:
            units = Units.of(y[scored], None, classes=len(dataset.summary.classes))
            message = (
                "The rows that are scored are all of one subject or one time. The range is for more rows of that "
                "same one: another may score well outside it."
            )
            self.notices.append(Notice("one_test_group", message, severity="warning"))
        if rows_above is not None:
            as_in_file = replace(dataset, source_rows=dataset.source_rows - rows_above)
            self.notices += influential_row_notices(as_in_file, self.metric, scored, predictions[0])
        models = {str(place): each for place, each in enumerate(predictions)}
        return score_given(self.metric, y[scored], models, units, [], _RESAMPLES, self.seed, self.runtime.threads)


def as_given(checks: Checks, dataset: Dataset, part: int, without: Flags | None = None) -> tuple[Scheme, Folds]:
    """The given split, less the training rows `without`. Subjects or periods that it kept whole are resampled whole."""
    rows, places = checks.rows, checks.rows.places(dataset)
    training, held_out = rows.part[places] == TRAIN, np.flatnonzero(rows.part[places] == part)
    settings, time, subjects = Settings(), checks.time, checks.subjects
    codes = codes_of(subjects)[places] if subjects else np.zeros_like(places)
    if subjects and not np.isin(codes[held_out], codes[training & (codes >= 0)]).any():
        dataset, settings = replace(dataset, groups=codes + 1), Settings(group=subjects.name)
    elif time and (follows_training(rows, time) or periods_out_of_order(rows, time)):
        dataset, settings = replace(dataset, times=time.values[places]), Settings(time=time.name)
    if without is not None:
        training &= ~without[places]
    return divide(dataset, settings), Folds([np.flatnonzero(training)], [_in_time_order(dataset, held_out)])


def fair_design(checks: Checks) -> tuple[Dataset, Scheme, Folds]:
    """Folds without the faults, which train on about as many rows as the given split."""
    rows, repair = checks.rows, cleaned(checks)
    if checks.leaks and len(checks.faults) == 1 and TEST not in rows.unlabelled:
        kept = [name for name in rows.settings.include if name not in checks.leaks]
        settings = rows.settings.change(exclude=[*rows.settings.exclude, *checks.leaks], include=kept)
        dataset = prepare_unchecked(rows.dataset.table, settings)
        return dataset, *as_given(checks, dataset, TEST)
    settings = repair.settings
    if checks.time and checks.apart:
        # Every subject is scored in the test's own period, so these folds go by subject and are cut in time below.
        column = source_column(repair.table, checks.time.name)
        kept = [name for name in settings.include if name != column]
        settings = settings.change(time=None, exclude=[*settings.exclude, column], include=kept)
    dataset = prepare_unchecked(repair.table, settings)
    scheme, used = divide(dataset, settings), rows.part[rows.part != NO_PART]
    train_share, test_share = float((used == TRAIN).mean()), float((used == TEST).mean())
    if checks.time and checks.apart:
        folds = _also_later(_rotating(scheme, 1), checks.time.values[rows.places(dataset)], test_share)
    elif checks.time:
        folds = _latest_rows(dataset, scheme, train_share, test_share)
    else:
        folds = _rotating(scheme, 1 if rows.unlabelled else train_share)
    return dataset, scheme, folds


def _latest_rows(dataset: Dataset, scheme: Scheme, train_share: float, test_share: float) -> Folds:
    """One cut in time, as near to the given sizes as the timestamps allow."""
    layout = scheme.layout()
    if len(layout.cuts) < 3:
        raise SplitsizeError("Every row has the same time, so none is later than training.")
    between = round((1 - train_share - test_share) * layout.rows) if len(layout.cuts) > 3 else 0
    part = scheme.assign(layout.place(between, test_share * layout.rows))
    return Folds([np.flatnonzero(part == TRAIN)], [_in_time_order(dataset, np.flatnonzero(part == TEST))])


def _rotating(scheme: Scheme, train_share: float) -> Folds:
    """Use as many folds as a precise score needs. A single test set of a few subjects would be too noisy."""
    if scheme.units(scheme.in_order()).count < FOLDS:
        return scheme.folds(scheme.in_order())
    design, fraction = scheme.design(), min(train_share / scheme.pool_share, 1.0)
    held_out = design.held_out[: math.ceil(LEAST_SCORED_ROWS / scheme.units(design.held_out[0]).count)]
    return Folds([design.training_rows(fold, 0, fraction) for fold in range(len(held_out))], held_out)


def _also_later(folds: Folds, times: Values, test_share: float) -> Folds:
    """Folds of new subjects, which train before one moment and are scored after it."""
    known = np.sort(times[pd.notna(times)])
    last = known[int((1 - test_share) * (len(known) - 1))]
    cut = [(train[times[train] <= last], test[times[test] > last]) for train, test in zip(*folds, strict=True)]
    cut = [fold for fold in cut if all(map(len, fold))]
    if not cut:
        raise SplitsizeError("No row is both later than training and of a new subject.")
    return Folds([training for training, _ in cut], [held_out for _, held_out in cut])


def _in_time_order(dataset: Dataset, rows: Rows) -> Rows:
    return rows if dataset.times is None else rows[np.argsort(dataset.times[rows], kind="stable")]
