"""A formula of a few columns that gives the target, exactly up to rounding.

There is one search, for a weighted sum. With dates as days it finds waiting times, on logarithms it finds products and
powers, and among the products and ratios of pairs it finds a bill such as price times quantity plus postage.
"""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np

from splitsize_core.arrays import Floats
from splitsize_core.datasets.unusable import are_whole

Numbers = dict[str, Floats]
Term = tuple[Callable[..., Floats], tuple[str, ...]]
"""A function, and the columns that it takes."""

# These thresholds were set by judgement. The leaks and the honest columns in tests/data/test_leaks.py test them.
MOST_TERMS, ROWS_FOR_EACH_TERM, LEAST_ROWS = 25, 5, 20
MOST_COLUMNS_PAIRED, FIRST_TERMS = 12, 4
# A term is kept if it leaves this share of the rows without gaps.
LEAST_COMPLETE_SHARE = 0.1
# The share of rows that may miss the formula, as they were mistyped, and the share that is set aside for the fit.
MISTYPED, SET_ASIDE = 0.06, 0.08
# Values from a list shorter than this, such as counts or rates of tax, are exact and not rounded.
FEW_VALUES = 20
# Rounding errors add up to at most this many of their standard deviations, in 98 rows of 100.
DEVIATIONS = 2.4
# In standard deviations of the target: the least that is allowed for, and the most that the rounding of the columns,
# and of the target itself, may excuse.
LEAST_SLACK, MOST_SLACK, MOST_OWN_SLACK = 1e-4, 0.1, 0.3
# A sum that leaves more of the variance than this is not worth a closer look.
HOPELESS = 0.05
# Further terms count once they shrink the error to this share.
GAIN = 0.7

_SQUARES_OVERFLOW, _COLLINEAR = 1e100, 1e-10


class Match(NamedTuple):
    columns: tuple[str, ...]
    fitted: Floats
    """The target that they give for each row, or NaN."""


def find_formula(numbers: Numbers, y: Floats) -> Match | None:
    """`numbers` has the columns that go most closely with the target first."""
    # A target is often cut off at a limit, as days late are at 0, and its commonest value would fit any formula.
    values, counts = np.unique(y, return_counts=True)
    commonest = values[counts.argmax()]
    telling = ~np.isin(y, (values[0], values[-1], commonest)) if len(values) >= FEW_VALUES else np.isfinite(y)
    plain: list[Term] = [(np.positive, (name,)) for name in numbers]
    logarithms = _logarithms(numbers)
    searches = (
        (np.positive, np.positive, plain),
        (np.log, np.exp, logarithms),
        (np.positive, np.positive, plain + _pairs(numbers)),
        (np.positive, np.positive, logarithms),
        (np.log, np.exp, plain),
        (np.log1p, np.expm1, plain),
    )
    rounding = cache(lambda name: _rounding(numbers[name]) * (len(np.unique(numbers[name])) >= FEW_VALUES))
    with np.errstate(all="ignore"):
        rounded_up = y + _rounding(y) * (len(values) >= FEW_VALUES or not are_whole(values))
        for scale, back, terms in searches:
            scaled = scale(y)
            rows = telling & (np.abs(scaled) < _SQUARES_OVERFLOW)
            if not terms or rows.sum() < max(LEAST_ROWS, telling.sum() / 2):
                continue
            x = np.array([function(*(numbers[name] for name in names)) for function, names in terms]).T
            own_slack = np.abs(scale(rounded_up) - scaled)
            shortest, least_error = None, np.inf
            for chosen, weights, constant in weighted_sums(x[rows], scaled[rows], HOPELESS):
                fitted, used = x[:, chosen] @ weights + constant, [terms[at] for at in chosen]
                judged = rows & (y != commonest) & np.isfinite(fitted)
                if judged.sum() < LEAST_ROWS:
                    continue
                errors, spread = (scaled - fitted)[judged], scaled[rows].std()
                # A term that only mends a row or two by luck is no part of the formula.
                if (error := np.quantile(np.abs(errors), 1 - MISTYPED, method="lower")) < GAIN * least_error:
                    names = tuple(sorted({name for _, names in used for name in names}))
                    shortest, least_error = Match(names, back(fitted)), error
                # Most sums fail even with all the slack that there could be, which is quick to see.
                if _is_exact(errors, np.full(len(errors), np.inf), own_slack[judged], spread) and _is_exact(
                    errors, _slack(used, weights, numbers, rounding)[judged], own_slack[judged], spread
                ):
                    return shortest
    return None


def weighted_sums(x: Floats, y: Floats, most_left: float = 1.0) -> Iterator[tuple[list[int], Floats, float]]:
    """The columns, weights and constant of the best sum of each length, the shortest first.

    Sums that leave more than the share `most_left` of the variance are skipped. A few wild rows do no harm.
    """
    known = np.abs(x) < _SQUARES_OVERFLOW
    usable = np.flatnonzero(known.sum(axis=0) >= max(LEAST_ROWS, LEAST_COMPLETE_SHARE * len(y)))
    table = np.column_stack([np.where(known, x, np.nan)[:, usable], y])
    # Sorting puts the gaps last.
    positions = np.outer((0.05, 0.5, 0.95), np.isfinite(table).sum(axis=0)).astype(np.intp)
    low, middle, high = np.take_along_axis(np.sort(table, axis=0), positions, axis=0)
    spread = np.where(high > low, high - low, np.nanmax(np.abs(table - middle), axis=0) + 1 / _SQUARES_OVERFLOW)
    table = np.nan_to_num((table - middle) / spread)
    # An exact formula holds under any weights of the rows, so far rows can be given little.
    trust = 1 / np.maximum(np.abs(table).max(axis=1), 1)
    gaps, weight = ~known[:, usable], trust
    chosen: list[int]
    for _ in range(2):
        rows, chosen = np.ones(len(y), dtype=bool), []
        for at in _forward(_centred(table, weight), min(MOST_TERMS, len(y) // ROWS_FOR_EACH_TERM)):
            both = rows & ~gaps[:, at]
            if both.sum() >= max(LEAST_ROWS, LEAST_COMPLETE_SHARE * len(y), ROWS_FOR_EACH_TERM * len(chosen)):
                rows, chosen = both, [*chosen, at]
        # Gaps and typing errors mislead the selection, so it is made again without the rows that fit worst.
        first = table[:, [*chosen[:FIRST_TERMS], -1]]
        weight = _without_worst(first, trust * np.where(gaps[:, chosen[:FIRST_TERMS]].any(axis=1), 1e-3, 1))
    part, trust = table[rows][:, [*chosen, -1]], trust[rows]
    weight = _without_worst(part, trust) if most_left < 1 else trust
    centred = _centred(part, weight)
    products = centred.T @ centred
    for kept in reversed(list(_backward(products, most_left))):
        if _fits_anything(part[:, kept]):
            continue
        slopes, constant, errors = _fit(part[:, [*kept, -1]], weight)
        if most_left < 1:
            # Setting rows aside by their error tilts the fit a little, so only the far ones stay out in the end.
            near = np.abs(errors) <= 2 * np.quantile(np.abs(errors), 1 - SET_ASIDE)
            slopes, constant, _ = _fit(part[:, [*kept, -1]], trust * near)
        columns = [chosen[at] for at in kept]
        slopes = slopes * spread[-1] / spread[columns]
        yield usable[columns].tolist(), slopes, middle[-1] + constant * spread[-1] - slopes @ middle[columns]


def _fits_anything(terms: Floats) -> bool:
    """Whether the terms are too many for their different rows, as many terms of a few subjects' traits are."""
    coarsest_first = terms[:, np.argsort([len(np.unique(term)) for term in terms.T], kind="stable")]
    combined = np.cumsum(coarsest_first * np.sqrt(np.arange(terms.shape[1]) + 2), axis=1)
    counts = range(min(FIRST_TERMS + 1, terms.shape[1]), terms.shape[1] + 1)
    return any(len(np.unique(combined[:, count - 1])) < ROWS_FOR_EACH_TERM * count for count in counts)


def _logarithms(numbers: Numbers) -> list[Term]:
    """A rate, such as a discount or a tax, enters a product as one plus or minus itself."""
    terms: list[Term] = []
    for name, values in numbers.items():
        functions: list[Callable[..., Floats]] = [np.log, np.log1p]
        if not (values > 100).any():
            whole = 100 if (values > 1).any() else 1
            functions += [lambda rate, by=sign * whole: np.log1p(rate / by) for sign in (1, -1)]
        terms += [(function, (name,)) for function in functions]
    return terms


def _pairs(numbers: Numbers) -> list[Term]:
    names = list(numbers)[:MOST_COLUMNS_PAIRED]
    products: list[Term] = [(np.multiply, pair) for pair in combinations(names, 2)]
    return products + [(np.divide, (a, b)) for a, b in permutations(names, 2) if np.mean(numbers[b] == 0) <= MISTYPED]


def _rounding(values: Floats) -> Floats:
    """The most that rounding has changed each value, be it to decimal places or to significant digits."""
    most = np.zeros(len(values))
    for unit in (np.ones(len(values)), 10 ** np.floor(np.log10(np.abs(values) + (values == 0)))):
        for step in 10.0 ** np.arange(3, -8, -1):
            steps = values / unit / step
            if np.mean(np.abs(steps - steps.round()) > 1e-6 * np.minimum(np.abs(steps), 1)) <= MISTYPED * np.mean(
                np.abs(values) > 0
            ):
                most = np.fmax(most, unit * step / 2)
                break
    return most


def _slack(terms: list[Term], weights: Floats, numbers: Numbers, rounding: Callable[[str], Floats]) -> Floats:
    """How far the rounding of its columns can move the sum in each row."""
    shifts: Numbers = {}
    for (function, names), weight in zip(terms, weights, strict=True):
        for moved in names:
            higher = (numbers[name] + rounding(name) * (name == moved) for name in names)
            shift = weight * (function(*higher) - function(*(numbers[name] for name in names)))
            shifts[moved] = shifts.get(moved, 0) + np.nan_to_num(shift, posinf=0, neginf=0)
    return np.asarray(np.linalg.norm(list(shifts.values()), axis=0))


def _is_exact(errors: Floats, slack: Floats, own_slack: Floats, spread: float) -> bool:
    slack = np.hypot(np.minimum(slack, MOST_SLACK * spread), np.minimum(own_slack, MOST_OWN_SLACK * spread))
    # An error of rounding is uniform, so its standard deviation is its limit divided by the root of 3.
    missed = np.abs(errors) > DEVIATIONS * slack / np.sqrt(3) + LEAST_SLACK * spread
    # Real noise shows most where rounding explains least.
    return bool(missed.mean() <= MISTYPED and missed[slack <= np.quantile(slack, 0.25)].mean() <= 2 * MISTYPED)


def _centred(table: Floats, weight: Floats) -> Floats:
    return np.asarray((table - weight**2 @ table / (weight @ weight)) * weight[:, None])


def _fit(table: Floats, weight: Floats) -> tuple[Floats, float, Floats]:
    """Weighted least squares of the last column on the others: the slopes, the constant and the errors."""
    centred = _centred(table, weight)
    products = centred.T @ centred
    slopes = np.linalg.lstsq(products[:-1, :-1], products[:-1, -1])[0].astype(np.float64)
    errors = table[:, -1] - table[:, :-1] @ slopes
    constant = float(weight**2 @ errors / (weight @ weight))
    return slopes, constant, errors - constant


def _without_worst(table: Floats, trust: Floats) -> Floats:
    """The weights of the rows for trimmed least squares."""
    weight = trust
    for _ in range(3):
        errors = np.abs(_fit(table, weight)[2]) * trust
        weight = trust * (errors <= np.quantile(errors, 1 - SET_ASIDE))
    return weight


def _forward(table: Floats, steps: int) -> list[int]:
    """Forward selection: each step takes the column that explains most of what the others left of the last one."""
    x, y = table[:, :-1] / np.maximum(np.linalg.norm(table[:, :-1], axis=0), _COLLINEAR), table[:, -1]
    left, sizes = x.T @ y, (x**2).sum(axis=0)
    basis = np.zeros((0, x.shape[1]))
    chosen: list[int] = []
    for _ in range(min(steps, x.shape[1])):
        gains = np.where(sizes > _COLLINEAR, left**2 / np.maximum(sizes, _COLLINEAR), 0)
        best = int(gains.argmax())
        if gains[best] <= 1e-14 * (y @ y):
            break
        chosen.append(best)
        direction = (x.T @ x[:, best] - basis.T @ basis[:, best]) / np.sqrt(sizes[best])
        left = left - direction * left[best] / np.sqrt(sizes[best])
        sizes, basis = sizes - direction**2, np.vstack([basis, direction])
    return chosen


def _backward(products: Floats, most_left: float) -> Iterator[list[int]]:
    """Backward elimination from the cross products: each step drops the column that is missed least."""
    kept = [at for at in range(len(products) - 1) if products[at, at] > _COLLINEAR]
    while kept:
        square = products[np.ix_(kept, kept)]
        inverse = np.linalg.inv(square + 1e-12 * np.diag(square.diagonal()))
        slopes = inverse @ products[kept, -1]
        if slopes @ products[kept, -1] <= (1 - most_left) * products[-1, -1]:
            return
        yield list(kept)
        del kept[int((slopes**2 / inverse.diagonal()).argmin())]
