"""Where a learning curve goes next: a smooth curve through its last score, with a calibrated range."""

import pandas as pd
from numpy.typing import ArrayLike

from splitsize_core.results.forecast.fitted_curve import FORECAST_REACH, RowsForScore, fit_forecast
from splitsize_core.results.forecast.measured import Bounds, MeasuredCurve
from splitsize_core.results.forecast.trend import Calibration
from splitsize_core.settings import Settings

__all__ = ["FORECAST_REACH", "Calibration", "MeasuredCurve", "RowsForScore", "fit_forecast", "forecast_curve"]


def forecast_curve(
    rows: ArrayLike,
    scores: ArrayLike,
    standard_errors: ArrayLike | None,
    at: ArrayLike,
    *,
    bounds: Bounds,
    higher_is_better: bool = True,
    confidence: float = Settings.confidence,
) -> pd.DataFrame:
    """The score to expect from training on each size in `at`, as columns rows, mean, low and high.

    The mean is smooth, never gets worse with more rows, and passes through the last measured score. Over the
    measured sizes the range is the measured band, stretched where needed to hold the mean.

    Parameters
    ----------
    rows : array-like
        The training sizes that were measured: two or more, in any order.
    scores : array-like
        The mean score at each of those sizes.
    standard_errors : array-like or None
        The standard error of each score, or a single one for all. One that is 0 or missing is estimated.
    at : array-like
        The sizes to forecast, up to ten times the largest measured.
    bounds : tuple
        The metric's lowest and highest values, with None or an infinity for an open end.
    higher_is_better : bool
        False for a loss.
    confidence : float
        The level of the range.

    Returns
    -------
    DataFrame

    References
    ----------
    Wahba (1978) for the smooth bend around a power law.

    Examples
    --------
    >>> forecast_curve([100, 200, 400], [0.70, 0.75, 0.78], [0.01] * 3, [400, 1600], bounds=(0, 1)).round(3)
       rows   mean    low   high
    0   400  0.780  0.760  0.800
    1  1600  0.815  0.773  0.873
    """
    curve = MeasuredCurve.checked(rows, scores, standard_errors, bounds, higher_is_better)
    return fit_forecast(curve, Calibration()).table(at, confidence)
