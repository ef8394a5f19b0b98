"""The training sizes that can be measured, and where fits are spent when the user leaves it to the study.

These choices rest on the data, the seed and the task's default metric and margin. Neither timing nor what
is displayed enters, so a rerun makes the same fits.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from splitsize_core.arrays import Rows
from splitsize_core.datasets.dataset import DataSummary
from splitsize_core.engine.curves.evidence import Curves, Point, Size
from splitsize_core.errors import Notice, SplitsizeError
from splitsize_core.models.built_in import AUTO, ENTRIES, MODELS, Params
from splitsize_core.models.learner import Learner
from splitsize_core.settings import TENTHS, Settings
from splitsize_core.splitting.folds import FOLDS, Design
from splitsize_core.splitting.schemes import Scheme, scheme_for
from splitsize_core.stats.intervals.bands import LEAST_ERRORS, quantile
from splitsize_core.stats.intervals.variance import draws_variance, pools_variance
from splitsize_core.stats.metrics import Metric

LARGE_FILE_ROWS = 250_000
_LEAST_TOP = 0.5
# A size within this factor of a wanted one serves in its place.
_NEAR = 1.35


def percent(fraction: float) -> str:
    """
    >>> percent(0.29), percent(0.125)
    ('29%', '12.5%')
    """
    return f"{round(100 * fraction, 6):g}%"


def usable_size(scheme: Scheme, design: Design, fraction: float) -> Size | None:
    """None where this share of the rows is too small to fit a model to."""
    folds = range(len(design.held_out))
    needed = [_classes_in(scheme, design.training_rows(fold, 0, 1.0)) for fold in folds]
    subsets = [design.training_rows(fold, 0, fraction) for fold in folds]
    held = [_classes_in(scheme, rows) for rows in subsets]
    # Groups and periods can lack a class by chance at any size, so a size is skipped only if most folds lack one.
    if min(held) < 2 or np.mean(np.less(held, needed)) > 0.5:
        return None
    return Size(fraction=fraction, rows=round(np.mean([len(rows) for rows in subsets])), **scheme.extent(subsets))


def supporting_sizes(scheme: Scheme, design: Design, sizes: list[Size]) -> list[Size]:
    """What a verdict on more data needs besides these: a size near all the rows, its half, and a third size."""
    fractions = [size.fraction for size in sizes]
    # On a very large file, a grid of small shares is a way to save time, which this must not undo.
    if max(fractions) < _LEAST_TOP and len(scheme.y) <= LARGE_FILE_ROWS:
        fractions.append(1.0)
    top = max(fractions)
    if not any(1 / _NEAR <= fraction / (top / 2) <= _NEAR for fraction in fractions):
        fractions.append(top / 2)
    if len(fractions) < 3:
        fractions.append(top / 4)
    added = (usable_size(scheme, design, fraction) for fraction in fractions[len(sizes) :])
    return [size for size in added if size and size.rows not in [other.rows for other in sizes]]


def usable_sizes(scheme: Scheme, design: Design, grid: tuple[float, ...]) -> tuple[list[Size], list[Notice]]:
    measure = partial(usable_size, scheme, design)
    measured = {fraction: measure(fraction) for fraction in grid}
    sizes = {size.rows: size for size in measured.values() if size is not None}
    notices, purpose = [], "hold every class" if scheme.outcome.classes else "fit a model"
    if small := [percent(fraction) for fraction, size in measured.items() if size is None]:
        notices.append(
            Notice("size_skipped", f"Skipped as too small to {purpose}: {', '.join(small)} of the training rows.")
        )
    if same := [percent(size.fraction) for size in measured.values() if size and size not in sizes.values()]:
        notices.append(Notice("size_skipped", f"Skipped as giving the same rows as the next size: {', '.join(same)}."))
    if len(sizes) == 1:
        [only] = sizes.values()
        added = measure(only.fraction / 2) or measure(1.0)
        if added is not None and added.rows not in sizes:
            sizes[added.rows] = added
            message = f"A curve needs two sizes, so {percent(added.fraction)} of the training rows was measured too."
            notices.append(Notice("size_added", message))
    if len(sizes) < 2:
        raise SplitsizeError(
            f"Too few rows for this grid: fewer than two of its sizes are large enough to {purpose} in each fold. "
            "Use larger shares, or more rows."
        )
    return sorted(sizes.values(), key=lambda size: size.rows), notices


def _classes_in(scheme: Scheme, rows: Rows) -> int:
    """The number of classes in these rows. Where none are counted, it is 2 if there are enough rows to fit."""
    return min(len(rows), 2) if scheme.counted is None else int(np.count_nonzero(np.bincount(scheme.counted[rows])))


PILOT_FRACTION = 0.1
LEAST_SCORED_ROWS = 10_000
MOST_DRAWS = 6
# A provisional answer uses the sizes up to this share of the largest. A forecast from there still reaches twice all the
# rows, and those fits are less than half of the work.
PROVISIONAL_UP_TO = 0.3
_LEAST_DEGREES_OF_FREEDOM = 5

# A curve bends most at small sizes, and the later tenths cost most of the time.
LARGE_FILE_GRID = (0.01, 0.02, 0.05, 0.1, 0.25, 0.5, 1.0)
STEEP_GRID = LARGE_FILE_GRID[1:]
SHORT_GRID = (0.1, 0.2, 0.3, 0.5, 0.7, 1.0)
# If ten sizes are estimated to take more seconds than this on one core, at this many draws each, six sizes are used.
_COSTLY_SECONDS, _COSTED_DRAWS = 10, 1.25
# What the steep grid's smallest size must hold.
_LEAST_ROWS, _LEAST_RARE_ROWS = 100, 5

# For estimates of time: the scored rows that a pilot fit usually asks for, in all and of the rarer of two classes.
_USUAL_SCORED_ROWS, _USUAL_SCORED_RARE_ROWS = 16_000, 3_000

# Rough costs, for the estimate before a run and for the budget of the refits without a column.
START_SECONDS = 0.3
_HOLDOUT_SIZES = 15
# The usual number of draws at the smallest size, and at each other size below the largest.
_USUAL_ANCHOR_DRAWS, _USUAL_DRAWS = 3.5, 1.35
# The time that each class adds to a multiclass AUC, as a share of the time for a binary AUC.
_CLASS_SHARE = 0.15
_RESAMPLED_ROW_SECONDS, _SCORER_CALL_SECONDS, _SCORER_ROW_SECONDS = 3e-8, 1e-3, 1e-7


def could_spare_folds(fold_rows: int) -> bool:
    return fold_rows * (FOLDS - 1) >= LEAST_SCORED_ROWS


def folds_needed(pilot: Curves) -> int:
    """Enough folds for the band to be half the default margin, from one fold's precision."""
    point = pilot.main[0]
    wanted = pilot.definition.default_margin(point.mean) / 2
    variance = max(pilot.row_variance(point), LEAST_ERRORS * (pilot.error_influence / pilot.scored_rows) ** 2)
    folds = max(variance * (quantile(0.95) / wanted) ** 2, LEAST_SCORED_ROWS / pilot.scored_rows)
    return min(math.ceil(folds), FOLDS)


def anchor_draws(folds: int) -> int:
    """The number of draws at the anchor, which is the small size at which the variance between refits is measured."""
    return 1 + math.ceil(_LEAST_DEGREES_OF_FREEDOM / folds)


def anchor_of_large_file(curves: Curves, points: Sequence[Point]) -> Point:
    """Choose a large file's anchor: the smallest size, or a tenth of the rows if the smallest size is too unstable.

    Refits on a few hundred rows can vary far more than scaling by 1/rows implies for larger sizes, which would then get
    draws that they do not need. If the anchor moves to a tenth, the smaller sizes get no further draws, since no advice
    for a large file depends on them.
    """
    tenth = next((point for point in points if point.size.fraction >= PILOT_FRACTION), points[0])
    is_unsteady = len(tenth.draw_scores) > 1 or draws_from_anchor(curves, tenth, points[0]) > 1
    return tenth if is_unsteady and tenth.size.fraction <= PROVISIONAL_UP_TO else points[0]


def draws_from_anchor(curves: Curves, point: Point, anchor: Point) -> int:
    """Give a size a second draw if the variance between refits is likely to exceed half the variance from the test
    rows.

    That variance is extrapolated from the anchor alone, so that adding a size to the grid changes no other size's fits.
    """
    refits = (anchor.refit_variance or 0.0) * anchor.size.rows / point.size.rows
    fraction, folds = point.size.fraction, len(point.fold_scores)
    noise = draws_variance(refits, fraction, point.fits) + pools_variance(refits, fraction, folds)
    return 2 if noise > _row_noise(curves, point) / 2 else 1


def draws_from_own_variance(curves: Curves, point: Point, _: Point) -> int:
    """The draws that a size needs, once its own variance between refits has been measured and found to be large.

    Draws are added until the variance that they cause is half of the variance that more draws cannot reduce. To
    save time, the automatic model adds none below a tenth of the rows. Those sizes then have a wider band, and they
    carry little weight in the advice.
    """
    if curves.chosen is not None and point.size.fraction < PILOT_FRACTION:
        return 1
    rows, refits, folds = _row_noise(curves, point), point.refit_variance or 0.0, len(point.fold_scores)
    if len(point.draw_scores) == 1 or point.refit_noise <= rows / 2:
        return 1
    fraction = point.size.fraction
    lasting = rows + pools_variance(refits, fraction, folds)
    return min(math.ceil(2 * draws_variance(refits, fraction, folds) / lasting), MOST_DRAWS)


def _row_noise(curves: Curves, point: Point) -> float:
    """The variance from the test rows. Its floor stops draws of refits that are too similar to change a verdict."""
    negligible = curves.definition.default_tolerance(point.mean) / 8
    return max(curves.row_variance(point), (curves.error_influence / curves.scored_rows) ** 2, negligible**2)


def default_grid(data: DataSummary, settings: Settings) -> tuple[float, ...]:
    """Tenths, or six sizes for the automatic model and for one that its own formula finds slow on this data."""
    if data.rows > LARGE_FILE_ROWS:
        return LARGE_FILE_GRID
    if not isinstance(settings.model, str) or settings.model not in MODELS or scheme_for(settings).spread_only:
        return TENTHS
    if settings.model != AUTO and not _is_costly(data, settings.change(repeats=None)):
        return TENTHS
    smallest = STEEP_GRID[0] * scheme_for(settings).pool_share
    has_room = (
        smallest * data.rows >= _LEAST_ROWS
        and smallest * min(data.classes.values(), default=data.rows) >= _LEAST_RARE_ROWS
    )
    return STEEP_GRID if has_room and data.group is None and data.time is None else SHORT_GRID


def _is_costly(data: DataSummary, settings: Settings) -> bool:
    scheme, model = scheme_for(settings), MODELS[settings.model]
    fit_seconds = _formula(data, settings.model, model.with_defaults(settings.model_params))
    draws = (scheme.default_repeats or _COSTED_DRAWS) if scheme.redraws else 1
    pool = data.rows * scheme.pool_share
    seconds = sum(fit_seconds(fraction * pool) * (draws if fraction < 1 else 1) for fraction in TENTHS)
    return _likely_folds(data, settings) * seconds >= _COSTLY_SECONDS


def _formula(data: DataSummary, model: str, params: Params) -> Callable[[float], float]:
    return lambda rows: ENTRIES[model].seconds(rows, len(data.features), len(data.classes), params)


def _likely_folds(data: DataSummary, settings: Settings) -> int:
    scheme = scheme_for(settings)
    if settings.repeats in (None, 1) and scheme.default_repeats is None:
        rarest = min(data.classes.values()) if len(data.classes) == 2 else data.rows
        share_scored = max(_USUAL_SCORED_ROWS / data.rows, _USUAL_SCORED_RARE_ROWS / rarest)
        return min(FOLDS, math.ceil(FOLDS * share_scored))
    return scheme.fold_count


def _likely_draws(settings: Settings, fraction: float, smallest: float) -> float:
    scheme = scheme_for(settings)
    if not scheme.redraws or fraction == 1:
        return 1
    if repeats := settings.repeats or scheme.default_repeats:
        return max(repeats, 2) if fraction == smallest else repeats
    return _USUAL_ANCHOR_DRAWS if fraction == smallest else _USUAL_DRAWS


def one_fit(data: DataSummary, learner: Learner) -> Callable[[float], float]:
    """From rows to seconds. A user's own estimator is taken to be as slow as XGBoost."""
    if learner.built_in:
        return _formula(data, learner.name, learner.params)
    return _formula(data, "xgboost", MODELS["xgboost"].with_defaults({}))


def _all_fit_seconds(data: DataSummary, settings: Settings, learners: list[Learner]) -> float:
    grid, pool = settings.grid or default_grid(data, settings), data.rows * scheme_for(settings).pool_share
    return _likely_folds(data, settings) * sum(
        one_fit(data, learner)(fraction * pool) * _likely_draws(settings, fraction, min(grid))
        for learner in learners
        for fraction in grid
    )


def resampling_seconds(data: DataSummary, metric: Metric) -> float:
    """The estimated time to resample the hold-out curve, which is done after the fits."""
    if metric.most_resamples:
        return metric.most_resamples * _HOLDOUT_SIZES * (_SCORER_CALL_SECONDS + _SCORER_ROW_SECONDS * data.rows)
    rankings = 1 + _CLASS_SHARE * len(data.classes) if metric.reads == "ranking" and len(data.classes) > 2 else 1
    return _RESAMPLED_ROW_SECONDS * rankings * data.rows * holdout_resamples(data.rows)


def holdout_resamples(scored_rows: int) -> int:
    return int(min(max(2 * 10**7 // scored_rows, 500), 2_000))


def resampling_share(data: DataSummary, settings: Settings, metric: Metric, learners: list[Learner]) -> float:
    """The estimated share of a study's time that resampling takes."""
    resampling = resampling_seconds(data, metric)
    return resampling / (resampling + _all_fit_seconds(data, settings, learners))


def estimate_seconds(
    data: DataSummary, settings: Settings, metric: Metric, learners: list[Learner], threads: int
) -> float:
    """A rough time for a study with nothing cached, before any fit."""
    return START_SECONDS + (_all_fit_seconds(data, settings, learners) + resampling_seconds(data, metric)) / threads
