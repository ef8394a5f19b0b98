"""A measured learning curve, checked and put in one form."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from splitsize_core.arrays import Floats
from splitsize_core.errors import SplitsizeError

Bounds = tuple[float | None, float | None]


@dataclass(frozen=True)
class MeasuredCurve:
    """Measurements by ascending size. Scores and bounds are multiplied by `sign`, so higher is better."""

    rows: Floats
    scores: Floats
    standard_errors: Floats
    worst: float
    best: float
    sign: int

    @classmethod
    def checked(
        cls,
        rows: ArrayLike,
        scores: ArrayLike,
        standard_errors: ArrayLike | None,
        bounds: Bounds,
        higher_is_better: bool,
    ) -> "MeasuredCurve":
        sizes, values = as_numbers("rows", rows), as_numbers("scores", scores)
        errors = as_numbers("standard_errors", standard_errors)
        if len(sizes) < 2:
            raise SplitsizeError(f"A forecast needs scores at two sizes or more, not {len(sizes)}.")
        if len(values) != len(sizes) or len(errors) not in (1, len(sizes)):
            raise SplitsizeError(
                f"Each size needs one score and one standard error, but there are {len(sizes)} sizes, "
                f"{len(values)} scores and {len(errors)} standard errors."
            )
        require("Each size in rows must be a number from 1 up", sizes, np.isfinite(sizes) & (sizes >= 1))
        require("Each score must be a finite number", values, np.isfinite(values))
        require("A standard error must be finite and 0 or more", errors, ~(np.isinf(errors) | (errors < 0)))
        order = np.argsort(sizes)
        if len(repeated := sizes[order][1:][np.diff(sizes[order]) == 0]):
            raise SplitsizeError(f"The size {repeated[0]:,.10g} is given twice. Give one mean score a size.")
        lowest, highest = _checked_bounds(bounds)
        inside = values.clip(lowest, highest)
        within_float_error = np.abs(values - inside) <= 1e-9 * np.abs(values).max()
        require(f"Each score must lie within the bounds {lowest:g} to {highest:g}", values, within_float_error)
        sign = 1 if higher_is_better else -1
        worst, best = sorted((sign * lowest, sign * highest))
        errors = np.nan_to_num(np.broadcast_to(errors, sizes.shape))
        return cls(sizes[order], sign * inside[order], errors[order], worst, best, sign)

    def distance(self, rows: Floats) -> Floats:
        return np.log(rows / self.rows[-1:])


def as_numbers(name: str, given: ArrayLike | None) -> Floats:
    try:
        found = np.atleast_1d(np.asarray(given, dtype=float))
    except (TypeError, ValueError):
        raise SplitsizeError(f"{name} must hold only numbers.") from None
    if found.ndim > 1:
        raise SplitsizeError(f"{name} must be a flat list of numbers, not a table.")
    return found


def require(rule: str, values: Floats, allowed: NDArray[np.bool_]) -> None:
    if not allowed.all():
        raise SplitsizeError(f"{rule}, not {values[~allowed][0]:,.10g}.")


def _checked_bounds(bounds: Bounds) -> tuple[float, float]:
    try:
        low, high = bounds
        lowest, highest = -math.inf if low is None else float(low), math.inf if high is None else float(high)
    except (TypeError, ValueError):
        lowest = highest = math.nan
    if not lowest < highest:
        raise SplitsizeError(
            f"bounds must be the metric's lowest and highest value, as in (0, 1) or (0, None), not {bounds}."
        )
    return lowest, highest
