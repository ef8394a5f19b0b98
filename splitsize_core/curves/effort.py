"""Where fits are spent when the user leaves it to the study.

These choices rest on the data, the seed and the task's default metric and margin. Neither timing nor what
is displayed enters, so a rerun makes the same fits.
"""

import math

from splitsize_core.curves.bands import quantile
from splitsize_core.curves.evidence import Curves, Point
from splitsize_core.curves.scoreboard import refit_share
from splitsize_core.curves.sizes import LARGE_FILE_ROWS
from splitsize_core.data import DataSummary
from splitsize_core.modeling.learner import Learner
from splitsize_core.modeling.metrics import Metric
from splitsize_core.modeling.models import MODELS, Model, Params
from splitsize_core.sampling.folds import FOLDS
from splitsize_core.sampling.schemes import scheme_for
from splitsize_core.settings import TENTHS, Settings

PILOT_FRACTION = 0.1
LEAST_SCORED_ROWS = 10_000
MOST_DRAWS = 6
# Of the largest size. From here a forecast still reaches twice all the rows, and under half the work is done.
PROVISIONAL_UP_TO = 0.3
_LEAST_FREEDOM = 5

# A curve bends most at small sizes, and the later tenths cost most of the time.
LARGE_FILE_GRID = (0.01, 0.02, 0.05, 0.1, 0.25, 0.5, 1.0)
STEEP_GRID = LARGE_FILE_GRID[1:]
SHORT_GRID = (0.1, 0.2, 0.3, 0.5, 0.7, 1.0)
# On one core, by the models' own formulas: ten sizes that take longer than this give way to six.
_COSTLY_SECONDS = 10
# What the steep grid's smallest size must hold.
_LEAST_ROWS, _LEAST_RARE_ROWS = 100, 5

# Rough costs, for display only.
_HOLDOUT_SIZES = 15
_RESAMPLED_ROW_SECONDS, _SCORER_CALL_SECONDS, _SCORER_ROW_SECONDS = 1e-8, 1e-3, 1e-7


def could_spare_folds(fold_rows: int) -> bool:
    return fold_rows * (FOLDS - 1) >= LEAST_SCORED_ROWS


def folds_needed(pilot: Curves) -> int:
    """Enough folds for the band to be half the default margin, from one fold's precision."""
    point = pilot.main[0]
    wanted = pilot.definition.default_margin(point.mean) / 2
    variance = max(pilot.row_variance(point), 2 * (pilot.one_error / pilot.scored_rows) ** 2)
    folds = max(variance * (quantile(0.95) / wanted) ** 2, LEAST_SCORED_ROWS / pilot.scored_rows)
    return min(math.ceil(folds), FOLDS)


def anchor_draws(folds: int) -> int:
    """Draws at the smallest size, from which the spread between refits is learned."""
    return 1 + math.ceil(_LEAST_FREEDOM / folds)


def draws_to_measure(curves: Curves, point: Point, anchor: Point) -> int:
    """A second draw where refits are likely to rival rows in the band.

    It goes by the smallest size alone, so that adding a size to the grid changes no other size's fits.
    """
    refits = (anchor.refit_variance or 0.0) * anchor.size.rows / point.size.rows
    noise = refits * refit_share(point.size.fraction, point.fits, len(point.fold_scores))
    return 2 if noise > _row_noise(curves, point) / 2 else 1


def draws_to_settle(curves: Curves, point: Point, _: Point) -> int:
    """Where the measured spread bears that out, draws until their noise is half of what no draw can remove."""
    rows, refits, folds = _row_noise(curves, point), point.refit_variance or 0.0, len(point.fold_scores)
    if len(point.draw_scores) == 1 or point.refit_noise <= rows / 2:
        return 1
    fraction = point.size.fraction
    lasting = rows + refits * (refit_share(fraction, 1, folds) - (1 - fraction))
    return min(math.ceil(2 * refits * (1 - fraction) / folds / lasting), MOST_DRAWS)


def _row_noise(curves: Curves, point: Point) -> float:
    """At least so much that refits too close to change any verdict get no further draws."""
    negligible = curves.definition.default_tolerance(point.mean) / 8
    return max(curves.row_variance(point), (curves.one_error / curves.scored_rows) ** 2, negligible**2)


def default_grid(data: DataSummary, settings: Settings) -> tuple[float, ...]:
    """Tenths, or six sizes where the main model would be slow on this data by its own formula."""
    if data.rows > LARGE_FILE_ROWS:
        return LARGE_FILE_GRID
    if not isinstance(settings.model, str) or settings.model not in MODELS or scheme_for(settings).spread_only:
        return TENTHS
    model = MODELS[settings.model]
    params = model.with_defaults(settings.model_params)
    if _fit_seconds(data, settings.change(repeats=None), TENTHS, model, params) < _COSTLY_SECONDS:
        return TENTHS
    smallest = STEEP_GRID[0] * scheme_for(settings).pool_share
    has_room = (
        smallest * data.rows >= _LEAST_ROWS
        and smallest * min(data.classes.values(), default=data.rows) >= _LEAST_RARE_ROWS
    )
    return STEEP_GRID if has_room and data.group is None and data.time is None else SHORT_GRID


def _fit_seconds(data: DataSummary, settings: Settings, grid: tuple[float, ...], model: Model, params: Params) -> float:
    scheme = scheme_for(settings)
    folds, repeats = scheme.fold_count, settings.repeats or scheme.default_repeats or 1.25
    if settings.repeats in (None, 1) and scheme.default_repeats is None:
        folds = min(FOLDS, math.ceil(1.6 * LEAST_SCORED_ROWS * FOLDS / data.rows))
    if not scheme.redraws:
        repeats = 1
    pool = data.rows * scheme.pool_share
    return folds * sum(
        model.seconds(fraction * pool, len(data.features), len(data.classes), params) * (repeats if fraction < 1 else 1)
        for fraction in grid
    )


def _all_fit_seconds(data: DataSummary, settings: Settings, learners: list[Learner]) -> float:
    """A user's own estimator is taken to be as slow as the default model."""
    grid, usual = settings.grid or default_grid(data, settings), MODELS[Settings.model]
    defaults = usual.with_defaults({})
    return sum(
        _fit_seconds(data, settings, grid, MODELS[learner.name], learner.params)
        if learner.built_in
        else _fit_seconds(data, settings, grid, usual, defaults)
        for learner in learners
    )


def _resampling_seconds(data: DataSummary, metric: Metric) -> float:
    """Of the hold-out curve, which follows the fits."""
    if metric.most_resamples:
        return metric.most_resamples * _HOLDOUT_SIZES * (_SCORER_CALL_SECONDS + _SCORER_ROW_SECONDS * data.rows)
    rankings = len(data.classes) if metric.reads == "ranking" and len(data.classes) > 2 else 1
    return _RESAMPLED_ROW_SECONDS * rankings * data.rows * holdout_resamples(data.rows)


def holdout_resamples(scored_rows: int) -> int:
    return int(min(max(4 * 10**7 // scored_rows, 500), 2_000))


def resampling_share(data: DataSummary, settings: Settings, metric: Metric, learners: list[Learner]) -> float:
    """Roughly, of a study's time."""
    resampling = _resampling_seconds(data, metric)
    return resampling / (resampling + _all_fit_seconds(data, settings, learners))


def estimate_seconds(
    data: DataSummary, settings: Settings, metric: Metric, learners: list[Learner], threads: int
) -> float:
    """A rough time for a study with nothing cached, before any fit."""
    return 1 + (_all_fit_seconds(data, settings, learners) + _resampling_seconds(data, metric)) / threads
