"""The column that a count or an amount is counted over, such as years insured. It makes the target a rate."""

import re
from dataclasses import replace

import numpy as np

from splitsize_core.datasets.selection import Selection
from splitsize_core.errors import SplitsizeError
from splitsize_core.tables.columns import Column, ColumnReader
from splitsize_core.tables.names import name_words
from splitsize_core.tasks import Outcome
from splitsize_core.wording import counted, quoted

_OR_ANOTHER = "or choose another exposure."
_EXPOSURE = re.compile(
    r"exposure|\bexpos?\b|\bexp (weights?|years?)\b|\bp(years|yrs?|time)\b|\bat ?risk\b"
    r"|\b(person|patient|policy|car|vehicle|member|earned|insured|man) ?(years?|yrs|months?|days?|hours?|time)\b"
    r"|\b(years?|months?|days?|time) (insured|covered|observed|exposed|in force)\b"
)
# Spans of time, and sizes of what is watched. Each is as often an ordinary feature.
_EXTENTS = {
    *("duration", "period", "time", "years", "months", "weeks", "days", "hours", "followup", "follow", "futime"),
    *("population", "pop", "holders", "policyholders", "insured", "policies", "service", "offset", "effort"),
    *("miles", "mileage", "km", "distance", "area"),
}


def named_like_exposure(name: str) -> bool:
    """
    >>> [named_like_exposure(name) for name in ("Exp_weights", "PolicyYears", "exp", "experience")]
    [True, True, False, False]
    """
    return bool(_EXPOSURE.search(" ".join(name_words(name))))


def named_like_extent(name: str) -> bool:
    """Whether it could be an exposure, as "duration" could.

    >>> [named_like_extent(name) for name in ("policy_duration", "Holders", "age_in_years")]
    [True, True, False]
    """
    words = set(name_words(name))
    return bool(words & _EXTENTS) and not words & {"age", "old", "since", "per", "education", "experience"}


def read_exposure(reader: ColumnReader, name: str, target: Column, selection: Selection) -> Column:
    """Checks the rows in use, and drops those that have neither exposure nor events."""
    if target.kind != "number":
        raise SplitsizeError(
            f'An exposure makes a rate of a count or an amount, but "{target.name}" is taken as classes. '
            "Choose regression, or leave out the exposure."
        )
    column = reader.read(name, "number")
    exposures, y = column.values[selection.used], target.values[selection.used]
    if missing := int((~np.isfinite(exposures)).sum()):
        such_as = f", such as {quoted(column.stray)}" if column.unreadable else ""
        raise SplitsizeError(
            f'The exposure "{name}" is missing or no number in {counted(missing, "row")}{such_as}. '
            f"Fill those in or remove them, {_OR_ANOTHER}"
        )
    if negative := int((exposures < 0).sum()):
        raise SplitsizeError(
            f'The exposure "{name}" is negative in {counted(negative, "row")}. It must be 0 or more, and no '
            f"logarithm. Correct those rows, {_OR_ANOTHER}"
        )
    if negative := int((y < 0).sum()):
        raise SplitsizeError(
            f'"{target.name}" is negative in {counted(negative, "row")}, so it is no count or amount to take a rate '
            "of. Correct those rows, or leave out the exposure."
        )
    if (impossible := (exposures == 0) & (y > 0)).any():
        raise SplitsizeError(
            f'The exposure "{name}" is 0 in {counted(int(impossible.sum()), "row")} where "{target.name}" is above 0, '
            f"first in row {selection.source_rows[impossible][0] + 1:,} below the header. Such a row has no rate, as "
            f"nothing can happen without exposure. Correct or remove those rows, {_OR_ANOTHER}"
        )
    selection.drop("exposure of 0", column.values == 0)
    return column


def as_rate(outcome: Outcome, exposure: Column | None, selection: Selection) -> Outcome:
    """The target for each unit of exposure, in which each row counts by its exposure."""
    if exposure is None:
        return outcome
    exposures = exposure.values[selection.used]
    return replace(outcome, y=outcome.y / exposures).reweighted(exposures)
