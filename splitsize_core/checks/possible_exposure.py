"""A column that is named like an exposure, and whether the counts grow in proportion to it."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import softmax

from splitsize_core.arrays import Floats
from splitsize_core.checks.examination import EXPOSURE_TWIN, Examined, Examiner
from splitsize_core.checks.skew import is_tied_to_r2, suited_loss
from splitsize_core.datasets.exposure import named_like_exposure, named_like_extent
from splitsize_core.errors import Notice, Remedy, SplitsizeError, private
from splitsize_core.settings import Settings
from splitsize_core.tables.names import named_like_count, named_like_rating
from splitsize_core.tasks import LogLink, Poisson, task_for
from splitsize_core.wording import listed

POSSIBLE_EXPOSURE = "possible_exposure"
# Real claims often grow more slowly than the time insured, as a claim can end a policy.
_LEAST_POWER, _MOST_POWER = 0.4, 1.3
# A column that is only named like a span or a size must have a power that is known to be this near to 1.
_NEAR_TO_ONE = 0.25
_ONE_SIDED_95, _WIDEST_POWER = 1.645, 5.0


class _Growth(NamedTuple):
    """The power of a column that the target's mean grows with, and its standard error."""

    power: float
    error: float

    @property
    def may_be_proportional(self) -> bool:
        is_clear = self.power > max(_ONE_SIDED_95 * self.error, _LEAST_POWER)
        return is_clear and self.power - 2 * self.error < _MOST_POWER

    @property
    def distance(self) -> float:
        return abs(self.power - 1) + self.error


def exposure_notices(examiner: Examiner, data: Examined, asked: Settings) -> list[Notice]:
    """At most one, which has `applied` if the study takes the column as the exposure."""
    if data.outcome is None or data.outcome.task.has_classes or asked.exposure is not None:
        return []
    target, y = str(asked.target), data.outcome.y
    growths = {
        name: growth
        for name, column in data.columns.items()
        if column.dtype.kind == "f" and name not in (*data.set_aside, *asked.include)
        if (named_like_exposure(name) or named_like_extent(name)) and (growth := _growth(y, column.to_numpy()))
        if named_like_exposure(name) or growth.may_be_proportional
    }
    if not growths:
        return []
    name = min(growths, key=lambda name: (not named_like_exposure(name), growths[name].distance, name))
    growth, is_named = growths[name], named_like_exposure(name)
    is_counted = (y == np.round(y)).all() and not named_like_rating(target) and (is_named or named_like_count(target))
    if (loss := Poisson if is_counted else suited_loss(target, y)) is None:
        return []
    remedies = (Remedy(f'Predict the rate for each unit of "{name}"', {"exposure": name}),)
    try:
        as_rate = examiner.examine(data.settings.change(exposure=name))
    except SplitsizeError as error:
        message = f'"{name}" may be the exposure of "{target}", but stays a feature.{private(f" {error}")}'
        return [Notice(POSSIBLE_EXPOSURE, message, (name,), "warning")] if is_named else []
    if not growth.may_be_proportional:
        message = f'"{name}" is named like an exposure, but "{target}" does not clearly grow in proportion to it.'
        return [Notice(POSSIBLE_EXPOSURE, f"{message} It stays a feature.", (name,), remedies=remedies)]
    finding = f'"{target}" grows about in proportion to "{name}"'
    # A rate would change the unit of the user's own metric, claim or margin.
    suits_a_rate = isinstance(task_for((), asked.metric), LogLink) or asked.metric is None
    # A price grows with the floor area too, and its size is then what the model is meant to tell.
    is_sure = is_named or (loss is Poisson and growth.distance < _NEAR_TO_ONE)
    if is_sure and suits_a_rate and not is_tied_to_r2(asked) and as_rate.used:
        message = f"{finding}, so it is predicted as a rate for each unit of that exposure.{_about_twins(as_rate)}"
        undo = {"exposure": None, "include": [*asked.include, name]}
        return [Notice(POSSIBLE_EXPOSURE, message, (name,), applied={"exposure": name}, undo=undo)]
    message = f"{finding}. If that is what it was counted over, predict the rate. For now it is a feature."
    return [Notice(POSSIBLE_EXPOSURE, message, (name,), "warning" if is_named else "info", remedies)]


def rate_notices(data: Examined, asked: Settings) -> list[Notice]:
    """What the user's own choice of an exposure means."""
    if asked.exposure is None or asked.target is None:
        return []
    message = (
        f'"{asked.target}" is predicted as a rate for each unit of "{asked.exposure}", and each row counts by that '
        f"exposure.{_about_twins(data)}"
    )
    return [Notice("target_is_rate", message, (asked.target, asked.exposure))]


def _about_twins(data: Examined) -> str:
    twins = [name for name, reason in data.set_aside.items() if reason == EXPOSURE_TWIN]
    return f" Left out as {EXPOSURE_TWIN}: {listed(twins)}." if twins else ""


def _growth(y: Floats, column: Floats) -> _Growth | None:
    """A Poisson regression on the column's logarithm, with a robust standard error. None where there is none."""
    is_positive = column > 0
    if y.min() < 0 or (column < 0).any() or not y[is_positive].any() or not np.ptp(column[is_positive]):
        return None
    y, logs = y[is_positive], np.log(column[is_positive])
    logs -= np.average(logs, weights=y)

    def excess(power: float) -> float:
        return float(softmax(power * logs) @ logs)

    if excess(-_WIDEST_POWER) * excess(_WIDEST_POWER) >= 0:
        return _Growth(0.0, np.inf)
    power = brentq(excess, -_WIDEST_POWER, _WIDEST_POWER)
    means = y.sum() * softmax(power * logs)
    return _Growth(power, float(np.linalg.norm((y - means) * logs) / (means @ logs**2)))
