"""Numbers that stand for "not measured", such as −200 or 999."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from splitsize_core.data.wording import joined, listed
from splitsize_core.errors import Notice, Remedy
from splitsize_core.settings import Settings

CODE = re.compile(r"-?9{2,}[78]?(\.9+)?|-9|-1|-[1-9]00+|-?(888+|777+)|-32768")
LEAST_ROWS = 3


def missing_code_notices(
    numbers: dict[str, NDArray[np.float64]], target: str | None, settings: Settings
) -> list[Notice]:
    found: dict[str, list[str]] = {}
    for name in sorted(numbers, key=lambda name: (name != target, name)):
        for code in _codes_in(numbers[name]):
            found.setdefault(code, []).append(name)
    if not found:
        return []
    names = tuple(dict.fromkeys(name for columns in found.values() for name in columns))
    places = joined(f"{code} in {listed(columns, most=3)}" for code, columns in found.items())
    message = f"A value far from all the others may be a code for missing: {places}. It is used as a real number."
    if target in names:
        message += " In the target, that makes every score misleading."
    entries = []
    for code, columns in found.items():
        real_elsewhere = any((values == float(code)).any() for name, values in numbers.items() if name not in columns)
        entries += [f"{name}={code}" for name in columns] if real_elsewhere or len(columns) <= 2 else [code]
    remedy = Remedy(f"Treat {joined(found)} as missing", {"missing_codes": [*settings.missing_codes, *entries]})
    return [Notice("possible_missing_code", message, names, "grave" if target in names else "warning", (remedy,))]


def _codes_in(values: NDArray[np.float64]) -> list[str]:
    ends = {float(np.fmin.reduce(values)), float(np.fmax.reduce(values))}
    return [f"{end:.15g}" for end in sorted(ends) if CODE.fullmatch(f"{end:.15g}") and _stands_apart(end, values)]


def _stands_apart(code: float, values: NDArray[np.float64]) -> bool:
    is_code = values == code
    rest = values[~is_code & ~np.isnan(values)]
    if is_code.sum() < (1 if abs(code) >= 999 and "99" in str(code) else LEAST_ROWS) or len(pd.unique(rest)) < 2:
        return False
    # A second code, such as 998 beside 999, must not hide the first.
    if abs(code) >= 97 and len(far := rest[np.abs(rest - code) > 2]) and np.abs(far - code).min() > abs(code) / 2:
        rest = far
    low, high = float(rest.min()), float(rest.max())
    if code == -1:
        # A real -1 is the thin end of its neighbours; a code has none, or outnumbers them.
        return low >= 0 and len(pd.unique(rest)) > 10 and bool(is_code.sum() > 3 * (rest < 1).sum())
    if code < low:
        return low >= 0 or low - code > (high - low) / 2
    return code - high > 2 * (high - low)
