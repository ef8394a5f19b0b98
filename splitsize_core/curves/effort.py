"""Where fits are spent when the user leaves it to the study.

These choices rest on the data, the seed and the task's default metric and margin. Neither timing nor what
is displayed enters, so a rerun makes the same fits.
"""

import math

from splitsize_core.curves.bands import quantile
from splitsize_core.curves.evidence import Curves, Point
from splitsize_core.curves.scoreboard import refit_share
from splitsize_core.curves.sizes import default_grid
from splitsize_core.data import DataSummary
from splitsize_core.modeling.learner import Learner
from splitsize_core.modeling.metrics import METRICS
from splitsize_core.modeling.models import MODELS
from splitsize_core.sampling.folds import FOLDS
from splitsize_core.sampling.schemes import scheme_for
from splitsize_core.settings import Settings

PILOT_FRACTION = 0.1
LEAST_SCORED_ROWS = 10_000
MOST_DRAWS = 6
_LEAST_FREEDOM = 5


def could_spare_folds(fold_rows: int) -> bool:
    return fold_rows * (FOLDS - 1) >= LEAST_SCORED_ROWS


def folds_needed(pilot: Curves) -> int:
    """Enough folds for the band to be half the default margin, from one fold's precision."""
    point = pilot.main[0]
    wanted = METRICS[pilot.metric].default_margin(point.mean) / 2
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
    negligible = METRICS[curves.metric].default_tolerance(point.mean) / 8
    return max(curves.row_variance(point), (curves.one_error / curves.scored_rows) ** 2, negligible**2)


def estimate_seconds(data: DataSummary, settings: Settings, learners: list[Learner], threads: int) -> float:
    """A rough time for a study of built-in models with nothing cached, before any fit."""
    scheme = scheme_for(settings)
    folds, repeats = scheme.fold_count, settings.repeats or scheme.default_repeats or 1.25
    if settings.repeats is None and scheme.default_repeats is None:
        folds = min(FOLDS, math.ceil(1.6 * LEAST_SCORED_ROWS * FOLDS / data.rows))
    if not scheme.redraws:
        repeats = 1
    pool = data.rows * scheme.pool_share
    seconds = sum(
        MODELS[learner.name].seconds(fraction * pool, len(data.features), len(data.classes), learner.params)
        * (repeats if fraction < 1 else 1)
        for learner in learners
        for fraction in settings.grid or default_grid(data.rows)
    )
    return 1 + folds * seconds / threads
