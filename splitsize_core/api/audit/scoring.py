"""A model's score on the given test set, and under a sound design of the same sizes."""

import math
from dataclasses import dataclass, field, replace

import numpy as np
from scipy import stats

from splitsize_core.api.audit.checks import Checks
from splitsize_core.api.audit.overlap import codes_of, follows_training, periods_out_of_order
from splitsize_core.api.audit.parts import NO_PART, TEST, TRAIN
from splitsize_core.api.audit.repair import cleaned
from splitsize_core.arrays import Rows, Values
from splitsize_core.checks.predictions.influential_rows import influential_row_notices
from splitsize_core.checks.preparation import prepare_unchecked
from splitsize_core.datasets.dataset import Dataset
from splitsize_core.engine.curves.evidence import Curves, Size
from splitsize_core.engine.curves.given import score_given
from splitsize_core.engine.curves.scoreboard import Scoreboard
from splitsize_core.engine.fitting.fitter import Fitter, Runtime
from splitsize_core.engine.scheduling.column_removal import ColumnRemoval, RefitPlan
from splitsize_core.engine.scheduling.effort import LEAST_SCORED_ROWS
from splitsize_core.engine.scheduling.fits import Cancelled, Fits, choose_within
from splitsize_core.engine.scheduling.tracker import Tracker
from splitsize_core.errors import Notice, SplitsizeError
from splitsize_core.models.encoding import Problem, encode
from splitsize_core.models.learner import Learner
from splitsize_core.results.advice.reliance import ColumnReliance, reliance
from splitsize_core.settings import Settings
from splitsize_core.splitting.folds import FOLDS, Folds
from splitsize_core.splitting.schemes import Scheme, divide
from splitsize_core.splitting.schemes.scheme import NO_MODEL
from splitsize_core.stats.intervals.holdout_noise import HoldoutNoise
from splitsize_core.stats.metrics import METRICS, Metric
from splitsize_core.stats.resampling import Stream, Units, stratified_order
from splitsize_core.tables.cells import Flags

LEAST_TEST_ROWS = 10
_RESAMPLES = 1_000
_MOST_ROWS_FOR_RELIANCE = 3_000
# The test rows without a copy give the fair score if they are this many, and their targets are like the others'.
_LEAST_FRESH_ROWS, _LEAST_FRESH_RARE_ROWS, _LIKE_THE_OTHERS = 100, 20, 0.01


@dataclass(eq=False)
class SplitScoring:
    """An audit's model and metric, and how far along its few fits are."""

    learner: Learner
    metric: Metric
    seed: int
    runtime: Runtime
    tracker: Tracker
    notices: list[Notice] = field(default_factory=list)
    _chosen: dict[tuple[str, bytes], Learner] = field(default_factory=dict)

    def predict(self, problem: Problem, learner: Learner, folds: Folds) -> Values:
        with Fitter(problem, self.seed, self.runtime) as fitter:
            return Fits(fitter, folds, self.tracker, []).predict(learner)

    def _model(self, fits: Fits, dataset: Dataset, scheme: Scheme, folds: Folds) -> Learner:
        """Of the automatic model, the best candidate: in these folds, or for one test set within its training rows."""
        if len(folds.held_out) > 1:
            model = fits.choose(self.learner, self.metric)
            self.notices += fits.notices(self.learner, self.metric)
            return model
        [training] = folds.training
        if (key := (fits.fitter.problem.sha256, training.tobytes())) not in self._chosen:
            if not scheme.folds(training).held_out:
                # The training rows have too few timestamps for periods, so their rows are all that can be divided.
                scheme = divide(dataset, Settings())
            self._chosen[key], notices = choose_within(fits, scheme, training, self.learner, self.metric)
            self.notices += notices
        return self._chosen[key]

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
        with Fitter(problem, self.seed, self.runtime) as fitter:
            fits = [Fits(fitter, folds, self.tracker, [self.learner]) for folds in designs]
            model = self._model(fits[0], dataset, scheme, designs[0])
            predictions = [each.predict(model) for each in fits]
        self.notices += fitter.notices([self.learner])
        if np.isnan(self.metric.score(dataset.outcome[scored], predictions[0])):
            raise SplitsizeError(f"The rows to score all have the same target, which gives no {self.metric.label}.")
        units = self._units(dataset, scheme, scored, predictions[0])
        if rows_above is not None:
            as_in_file = replace(dataset, source_rows=dataset.source_rows - rows_above)
            self.notices += influential_row_notices(as_in_file, self.metric, scored, predictions[0])
        models = {str(place): each for place, each in enumerate(predictions)}
        return score_given(
            self.metric, dataset.outcome[scored], models, units, [], _RESAMPLES, self.seed, self.runtime.threads
        )

    def _units(self, dataset: Dataset, scheme: Scheme, scored: Rows, predictions: Values) -> Units:
        if (units := scheme.units(scored, predictions)).count > 1:
            return units
        message = (
            "The rows that are scored are all of one subject or one time. The range is for more rows of that "
            "same one: another may score well outside it."
        )
        self.notices.append(Notice("one_test_group", message, severity="warning"))
        return Units.of(dataset.outcome[scored])

    def reliance(
        self, dataset: Dataset, scheme: Scheme, given: Folds, score: float, confidence: float
    ) -> list[ColumnReliance]:
        """As in a study, but on the given test set. It is empty for one feature, where there is nothing to rank."""
        data, outcome = dataset.summary, dataset.outcome
        if len(data.features) < 2:
            return []
        [training], [test] = given
        # A large training set is cut down, with its classes in their shares, so that the audit stays quick.
        strata = Units.of(outcome[training]).strata
        training = training[np.sort(stratified_order(strata, Stream.DRAWS.rng(self.seed))[:_MOST_ROWS_FOR_RELIANCE])]
        plan = RefitPlan(Size(fraction=1.0, rows=len(training)), draws=(0,), folds=1, folds_for_leader=1)
        with Fitter(encode(dataset, keep_frame=not self.learner.built_in), self.seed, self.runtime) as fitter:
            fits = Fits(fitter, Folds([training], [test]), self.tracker, [self.learner])
            model = self._model(fits, dataset, scheme, given)
            units = self._units(dataset, scheme, test, fits.predict(model))
            guesses = self.metric.guess(outcome[training], len(test), Stream.BASELINE.rng(self.seed))
            board = Scoreboard(self.metric, outcome, [test], units, {NO_MODEL: [guesses]}, self.seed)
            run = ColumnRemoval(fits, dataset, model, plan, METRICS[outcome.task.default_metric])
            removals, notices = run.measure(lambda _: board)
        if fits.cancelled:
            raise Cancelled
        self.notices += notices
        return reliance(removals, score, confidence)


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
    """Folds without the faults. Except by subject and time, they train on about as many rows as the given split."""
    rows, repair = checks.rows, cleaned(checks)
    if checks.leaks and len(checks.faults) == 1 and TEST not in rows.unlabelled:
        kept = [name for name in rows.settings.include if name not in checks.leaks]
        settings = rows.settings.change(exclude=[*rows.settings.exclude, *checks.leaks], include=kept)
        dataset = prepare_unchecked(rows.dataset.table, settings)
        return dataset, *as_given(checks, dataset, TEST)
    if fresh := _on_fresh_test_rows(checks):
        return rows.dataset, *fresh
    settings = repair.settings
    dataset = prepare_unchecked(repair.table, settings)
    scheme, used = divide(dataset, settings), rows.part[rows.part != NO_PART]
    train_share, test_share = float((used == TRAIN).mean()), float((used == TEST).mean())
    if checks.time and checks.apart:
        design = scheme.design()
        folds = Folds([design.training_rows(fold, 0, 1.0) for fold in range(len(design.held_out))], design.held_out)
    elif checks.time:
        folds = _latest_rows(dataset, scheme, train_share, test_share)
    else:
        folds = _rotating(scheme, 1 if rows.unlabelled else train_share)
    return dataset, scheme, folds


def _on_fresh_test_rows(checks: Checks) -> tuple[Scheme, Folds] | None:
    """The given split without the test rows that have a copy in training, where copies are its only fault."""
    rows, near = checks.rows, checks.near_copies
    if TEST in rows.unlabelled or not all(fault.is_of_copies for fault in checks.faults):
        return None
    seen = np.isin(checks.codes, checks.codes[rows.part == TRAIN])
    if near is not None:
        if near.seen is None:
            return None
        seen |= near.seen
    scheme, given = as_given(checks, rows.dataset, TEST)
    [test], y = given.held_out, rows.dataset.y
    is_copy = seen[rows.places(rows.dataset)[test]]
    fresh = test[~is_copy]
    if not _LEAST_FRESH_ROWS <= len(fresh) < len(test):
        return None
    if rows.dataset.outcome[fresh].rarest_rows < _LEAST_FRESH_RARE_ROWS:
        return None
    # Where one class was oversampled by copying, the rows that remain are no fair sample.
    if stats.ks_2samp(y[fresh], y[test[is_copy]], method="asymp").pvalue < _LIKE_THE_OTHERS:
        return None
    return scheme, given._replace(held_out=[fresh])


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


def _in_time_order(dataset: Dataset, rows: Rows) -> Rows:
    return rows if dataset.times is None else rows[np.argsort(dataset.times[rows], kind="stable")]
