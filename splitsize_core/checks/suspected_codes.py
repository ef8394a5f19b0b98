"""Numbers that stand for "not measured", such as −200, 999 or a blood pressure of 0."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from splitsize_core.errors import Notice, Remedy
from splitsize_core.settings import Settings
from splitsize_core.tables.names import named_like_amount, named_like_body_measure
from splitsize_core.wording import joined, listed

CODE = re.compile(r"-?9{2,}[78]?(\.9+)?|-9|-1|-[1-9]00+|-?(888+|777+)|-32768")
_CODE = "possible_missing_code"
_DOUBTFUL = ("0", "-1")
# These thresholds were set by judgement. The missing-value codes and the real values in tests/data test them.
LEAST_ROWS = 3
# A code of nines that is at least this large, such as 999, is reported even if only one row holds it.
UNMISTAKABLE_FROM = 999
# From 97 upwards, codes come in families, such as 97, 98 and 99 for "refused", "does not know" and "not asked".
FAMILIES_FROM, FAMILY_WIDTH = 97, 2
# In a column with at most FEW_LEVELS other values, -1 is an ordinary level. In other columns, -1 is taken for a code if
# it is TIMES_ITS_NEIGHBOURS times as common as all the other values below 1.
FEW_LEVELS, TIMES_ITS_NEIGHBOURS = 10, 3
# A measurement that cannot be 0, such as blood pressure, has many distinct values. Its interquartile range is below
# WIDEST_QUARTILES times the median, and at most the share MOST_NEAR_ZERO lies below NEAR_ZERO times the median.
LEAST_MEASURED_VALUES, WIDEST_QUARTILES, NEAR_ZERO, MOST_NEAR_ZERO = 20, 0.4, 0.25, 0.01
# Where most rows are 0, it is the ordinary value, as with a loss that few people have.
MOST_ZEROS = 0.5
MOST_FAR_DATES = 3
# Databases write "never" and "unknown" as dates beyond these, such as 9999-12-31 and 0001-01-01.
REAL_DATES = np.datetime64("1000-01-02"), np.datetime64("2900-01-01")


def missing_code_notices(numbers: dict[str, NDArray[np.float64]], asked: Settings) -> list[Notice]:
    """A far code is read as missing. 0 and −1 are often real values, so they stay a question."""
    found: dict[str, list[str]] = {}
    coded_by_zero = _coded_by_zero(numbers)
    for name in sorted(numbers.keys() - asked.include, key=lambda name: (name != asked.target, name)):
        for code in _codes_in(numbers[name]) + (["0"] if name in coded_by_zero else []):
            found.setdefault(code, []).append(name)
    notices = []
    if far := {code: columns for code, columns in found.items() if code not in _DOUBTFUL}:
        notices.append(_read_as_missing(_CODE, far, asked))
    if doubtful := {code: columns for code, columns in found.items() if code in _DOUBTFUL}:
        message = (
            f"A value apart from all the others may be a code for missing: {_places(doubtful)}. "
            "It is used as a real number."
        )
        if in_target := asked.target in _columns(doubtful):
            message += " In the target, that makes every score misleading."
        remedy = Remedy(f"Treat {joined(doubtful)} as missing", _declaring(doubtful, asked))
        notices.append(Notice(_CODE, message, _columns(doubtful), "grave" if in_target else "warning", (remedy,)))
    return notices


def far_date_notices(dates: dict[str, NDArray[np.datetime64]], asked: Settings) -> list[Notice]:
    first, last = REAL_DATES
    far = {name: np.unique(values[(values < first) | (values > last)]) for name, values in sorted(dates.items())}
    found: dict[str, list[str]] = {}
    for name, moments in far.items():
        if len(moments) <= MOST_FAR_DATES and name not in asked.include:
            for day in np.unique(moments.astype("datetime64[D]")):
                found.setdefault(str(day), []).append(name)
    return [_read_as_missing("far_date", found, asked)] if found else []


def _read_as_missing(code: str, found: dict[str, list[str]], asked: Settings) -> Notice:
    undo = {"missing_codes": list(asked.missing_codes), "include": [*asked.include, *_columns(found)]}
    message = f"Read {_places(found)} as missing."
    return Notice(code, message, _columns(found), applied=_declaring(found, asked), undo=undo)


def _declaring(found: dict[str, list[str]], asked: Settings) -> dict[str, list[str]]:
    """Column by column, as the same number may be a real value or a label elsewhere."""
    entries = [f"{name}={code}" for code, columns in found.items() for name in columns]
    return {"missing_codes": [*asked.missing_codes, *entries]}


def _columns(found: dict[str, list[str]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for columns in found.values() for name in columns))


def _places(found: dict[str, list[str]]) -> str:
    return joined(f"{code} in {listed(columns, most=3)}" for code, columns in found.items())


def _codes_in(values: NDArray[np.float64]) -> list[str]:
    ends = {float(np.fmin.reduce(values)), float(np.fmax.reduce(values))}
    return [f"{end:.15g}" for end in sorted(ends) if CODE.fullmatch(f"{end:.15g}") and _stands_apart(end, values)]


def _coded_by_zero(numbers: dict[str, NDArray[np.float64]]) -> set[str]:
    """The measurements in which 0 seems to stand for missing. In a count or an amount, 0 is ordinary."""
    with_zeros = [name for name, values in numbers.items() if np.count_nonzero(values == 0) >= LEAST_ROWS]
    measured = [name for name in with_zeros if not named_like_amount(name)]
    found = {name for name in measured if _is_never_near_zero(numbers[name])}
    # Once a file is known to use the code, a name is enough where the values are too spread out to show it.
    return found | {name for name in measured if found and named_like_body_measure(name)}


def _is_never_near_zero(values: NDArray[np.float64]) -> bool:
    zeros, rest = np.count_nonzero(values == 0), values[(values != 0) & ~np.isnan(values)]
    if zeros > MOST_ZEROS * (zeros + len(rest)) or len(pd.unique(rest)) < LEAST_MEASURED_VALUES:
        return False
    lower, median, upper = np.quantile(rest, [0.25, 0.5, 0.75])
    if upper - lower >= WIDEST_QUARTILES * abs(median):
        return False
    near_zero = np.count_nonzero(rest / median < NEAR_ZERO)
    return bool(near_zero <= MOST_NEAR_ZERO * len(rest) and zeros > TIMES_ITS_NEIGHBOURS * near_zero)


def _stands_apart(code: float, values: NDArray[np.float64]) -> bool:
    is_code = values == code
    rest = values[~is_code & ~np.isnan(values)]
    unmistakable = abs(code) >= UNMISTAKABLE_FROM and "99" in str(code)
    if (is_code.sum() < LEAST_ROWS and not unmistakable) or len(pd.unique(rest)) < 2:
        return False
    # A second code, such as 998 beside 999, must not hide the first.
    far = rest[np.abs(rest - code) > FAMILY_WIDTH]
    if abs(code) >= FAMILIES_FROM and len(far) and np.abs(far - code).min() > abs(code) / 2:
        rest = far
    low, high = float(rest.min()), float(rest.max())
    if code == -1:
        # A real -1 lies in the tail of a distribution, next to more common values. A code is more common than its
        # neighbours.
        outnumbers = bool(is_code.sum() > TIMES_ITS_NEIGHBOURS * (rest < 1).sum())
        return low >= 0 and len(pd.unique(rest)) > FEW_LEVELS and outnumbers
    if code < low:
        # A positive number just below the others is the smallest real value, as an engine of 998 cc is.
        return code < 0 <= low or low - code > (high - low) * (2 if code > 0 else 0.5) or 0 < code < low / 10
    return code - high > 2 * (high - low)
