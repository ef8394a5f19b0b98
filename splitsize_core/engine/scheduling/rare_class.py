"""What the rows of a rare class do for the model and for the test, beside those of the common class.

Both are measured in AUC, whatever the study's metric. Leaving out rows of one class shifts every probability, which
changes any score at a threshold but not the order of the rows.
"""

from dataclasses import replace

import numpy as np

from splitsize_core.arrays import Values
from splitsize_core.engine.curves.evidence import ClassGains, RareClass, Size
from splitsize_core.engine.scheduling import effort
from splitsize_core.engine.scheduling.fits import Fits
from splitsize_core.engine.scheduling.schedule import Schedule
from splitsize_core.models.learner import Learner
from splitsize_core.splitting.folds import Design, Folds
from splitsize_core.stats.resampling import Units
from splitsize_core.tasks import Outcome

RARE_UP_TO = 0.2
ABOUT_HALF = (0.3, 0.7)
"""The shares of a size that can stand for half of it."""
# The share of a study's estimated time that these fits may take. The estimate omits the checks, so they take less.
_BUDGET = 0.15


def rare_code(outcome: Outcome) -> int | None:
    """None unless there are two classes, and one of them is rare."""
    if outcome.task.positive is None or outcome.rarest_rows > RARE_UP_TO * len(outcome):
        return None
    return int(np.argmin(list(outcome.classes.values())))


def rare_class(schedule: Schedule, gains: ClassGains | None) -> RareClass | None:
    """None too where the model only names classes, which gives the rows no order."""
    code, predictions = rare_code(schedule.dataset.outcome), schedule.largest_predictions()
    if code is None or predictions is None or np.isin(predictions, (0, 1)).all():
        return None
    board = schedule.scoreboard(schedule.metric, schedule.folds)
    variances = auc_variances(board.outcome, predictions, board.resampler.units)
    if not variances.sum() > 0:
        return None
    return RareClass(board.outcome.task.labels[code], float(variances[code] / variances.sum()), gains)


def auc_variances(outcome: Outcome, predictions: Values, units: Units) -> Values:
    """The part of AUC's variance that each class causes (DeLong et al. 1988), summed within each resampled unit."""
    level, weights = np.unique(predictions, return_inverse=True)[1], outcome.weighted(np.ones(len(outcome)))
    variances = np.zeros(2)
    for code in np.unique(outcome.y):
        own = outcome.y == code
        others = np.bincount(level, weights * ~own)
        placements = ((others.cumsum() - others / 2) / others.sum())[level[own]]
        shares = weights[own] / weights[own].sum()
        variances[code] = np.sum(np.bincount(units.of_row[own], shares * (placements - shares @ placements)) ** 2)
    return variances


def gains_by_row(schedule: Schedule) -> ClassGains | None:
    """From the largest size on the curve that has its half there too, and whose refit the budget allows."""
    data, model = schedule.dataset.summary, schedule.main(schedule.steering_metric)
    study_seconds = effort.estimate_seconds(data, schedule.settings, schedule.metric, schedule.learners, threads=1)
    for whole in reversed(schedule.every_size):
        half = min(schedule.every_size, key=lambda size: abs(size.fraction / whole.fraction - 0.5))
        rows = half.rows + (whole.rows - half.rows) * schedule.dataset.outcome.rarest_rows / data.rows
        is_cheap = schedule.folds * effort.one_fit(data, model)(rows) <= _BUDGET * study_seconds
        if is_cheap and ABOUT_HALF[0] <= half.fraction / whole.fraction <= ABOUT_HALF[1]:
            return class_gains(schedule, model, whole, model, schedule.design, half)
    return None


def class_gains(
    schedule: Schedule, model: Learner, whole: Size, on_half: Learner, design: Design, half: Size
) -> ClassGains | None:
    """Refit on all the rare rows of the size `whole`, and on the common rows of its `half`, which `design` gives.

    That size lies between two that have been fitted already, the smaller by the learner `on_half`. So one more fit in
    each fold shows what doubling either class gains.
    """
    y, code, folds = schedule.dataset.y, rare_code(schedule.dataset.outcome), schedule.folds
    training = []
    for fold in range(folds):
        every, some = (
            schedule.design.training_rows(fold, 0, whole.fraction),
            design.training_rows(fold, 0, half.fraction),
        )
        training.append(np.union1d(some, every[y[every] == code]))
    learner = replace(model, label="with half of the common class", parts={})
    fits = Fits(schedule.fitter, Folds(training, schedule.design.held_out[:folds]), schedule.tracker, [])
    fits.predict(learner, half.fraction)
    schedule.predictions.found.update(fits.predictions.found)
    sizes = list({size.fraction: size for size in (*schedule.every_size, half)}.values())
    learners = list(dict.fromkeys((model, on_half, learner)))
    curves = schedule.scoreboard(schedule.steering_metric, folds).curves(schedule.predictions, sizes, learners)
    at = {(label, point.size.fraction): point for label, points in curves.models.items() for point in points}
    wanted = (on_half.label, half.fraction), (learner.label, half.fraction), (model.label, whole.fraction)
    if not all(key in at for key in wanted):
        return None
    small, between, large = (at[key] for key in wanted)
    places, contrast = [small.index, between.index, large.index], np.array([-1, 2, -1])
    of_rows = contrast @ np.array(curves.covariance)[np.ix_(places, places)] @ contrast
    # Only the study's own sizes have several draws, which measure the noise from the choice of training rows.
    of_refits = min(curves.main, key=lambda point: abs(point.size.rows - half.rows)).refit_noise
    return ClassGains(between.mean - small.mean, large.mean - between.mean, float(of_rows + of_refits))
