"""Where a learning curve goes next: a power law through its last point, with a calibrated range."""

import math
from bisect import bisect_left
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri

from splitsize_core.errors import SplitsizeError
from splitsize_core.settings import number_between

Floats = NDArray[np.float64]
Bounds = tuple[float | None, float | None]

FORECAST_REACH = 10


@dataclass(frozen=True)
class RowsForScore:
    """Rows at which the range's better edge, the mean and the worse edge reach a target, or None."""

    fewest: int | None
    likely: int | None
    most: int | None


def forecast_curve(
    rows: ArrayLike,
    scores: ArrayLike,
    standard_errors: ArrayLike | None,
    at: ArrayLike,
    *,
    bounds: Bounds,
    higher_is_better: bool = True,
    confidence: float = 0.95,
) -> pd.DataFrame:
    """The score expected at each size in `at`, as columns rows, mean, low and high."""
    z = ndtri((1 + number_between("confidence", confidence, 0.499, 0.9991)) / 2)
    order = np.argsort(np.asarray(rows))
    sizes, sign = np.asarray(rows, dtype=float)[order], 1 if higher_is_better else -1
    values = sign * np.asarray(scores, dtype=float)[order]
    errors = np.nan_to_num(np.broadcast_to(np.asarray(standard_errors, dtype=float), sizes.shape))[order]
    wanted = np.atleast_1d(np.asarray(at, dtype=float))
    if len(sizes) < 2 or wanted.max() > FORECAST_REACH * sizes[-1]:
        raise SplitsizeError("A forecast needs two sizes, and reaches at most ten times the largest.")
    exponents = np.linspace(0.1, 1.2, 23)[:, None]
    shapes, weights = 1 - (sizes / sizes[-1]) ** -exponents, sizes**2 / np.sum(sizes**2)
    shapes, centred = shapes - (shapes @ weights)[:, None], values - values @ weights
    slopes = np.maximum((shapes * centred) @ weights / (shapes**2 @ weights), 0)
    best = np.argmin((centred - slopes[:, None] * shapes) ** 2 @ weights)
    gain = slopes[best] * (1 - (wanted / sizes[-1]) ** -exponents[best])
    spread = z * np.hypot(np.interp(wanted, sizes, errors), 0.4 * np.maximum(gain, 0))
    mean = sign * (values[-1] + gain)
    low, high = -math.inf if bounds[0] is None else bounds[0], math.inf if bounds[1] is None else bounds[1]
    columns = {"mean": mean, "low": mean - spread, "high": mean + spread}
    return pd.DataFrame({"rows": wanted} | {name: np.clip(x, low, high) for name, x in columns.items()})


def rows_for_score(
    rows: ArrayLike,
    scores: ArrayLike,
    standard_errors: ArrayLike | None,
    target: float,
    *,
    bounds: Bounds,
    higher_is_better: bool = True,
    confidence: float = 0.95,
) -> RowsForScore:
    """The training rows needed to reach `target`, as a range."""
    sizes = range(int(np.min(np.asarray(rows))), FORECAST_REACH * int(np.max(np.asarray(rows))) + 1)
    sign = 1 if higher_is_better else -1

    def first(column: str) -> int | None:
        def reached(size: int) -> bool:
            table = forecast_curve(
                rows,
                scores,
                standard_errors,
                size,
                bounds=bounds,
                higher_is_better=higher_is_better,
                confidence=confidence,
            )
            return bool(sign * table[column].iloc[0] >= sign * target)

        position = bisect_left(sizes, True, key=reached)
        return sizes[position] if position < len(sizes) else None

    return RowsForScore(*(first(column) for column in ("high", "mean", "low")[::sign]))
