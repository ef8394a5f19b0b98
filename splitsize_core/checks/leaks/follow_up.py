"""A follow-up time beside the flag that says whether it ended in an event, as in survival data.

No statistic tells such a time from an honest predictor, so the names decide, and the values must bear them out.
"""

import re
from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from splitsize_core.arrays import Values
from splitsize_core.checks.leaks.notices import leaving_out
from splitsize_core.checks.leaks.twins import twins_of
from splitsize_core.datasets.time_to_event import CLEARLY_LONGER, mean_ranks
from splitsize_core.errors import Notice, Remedy
from splitsize_core.settings import OPTIONS, Settings
from splitsize_core.tables.names import name_words
from splitsize_core.tasks import Binary, Outcome
from splitsize_core.wording import listed, quoted

FOLLOW_UP = "known only afterwards"
# The patterns are matched against a name's words, in lower case and joined by single spaces.
_UNIT = r"(time|days?|weeks?|months?|years?|yrs?|duration|length|period)"
_ENDPOINT = r"(os|dfs|pfs|rfs|dss|efs|dmfs|pfi|dfi|surv|survival)"
_EVENT = r"(event|death|dead|died|deceased|mortality|cens|censor|censored|censoring|relapsed?|recur|recurrence|failure)"
_FOLLOW = r"(fu|fup|fol|follow ?up)"
_SAYS_FOLLOW_UP = re.compile(
    rf"(.* )?({_FOLLOW}|{_ENDPOINT}|{_EVENT}) ?(in )?{_UNIT}( .*)?"
    rf"|(.* )?{_UNIT} ?(of |to |until |to last )?({_FOLLOW}|{_ENDPOINT}|{_EVENT})( .*)?"
    r"|len ?fol|follow ?up|tte|[sdr]time|(overall )?survival|t (tdm|dmfs|os|rfs)"
)
_SAYS_TIME = re.compile(rf"t|(time|duration)( in)?( {_UNIT})?|(n )?days|weeks?|months|years|{_ENDPOINT}")
_SAYS_EVENT = re.compile(
    rf"(is |has )?{_EVENT}( (event|flag|stat|status|indicator|observed|occurred))?"
    rf"|({_ENDPOINT}|overall survival|vital|{_FOLLOW}) ?(status|stat|event|{_EVENT})|fstat|cnsr|(is )?alive"
)
# These name an event only beside a time, and only where their values are codes.
_MAY_SAY_EVENT = re.compile(rf"status|e|delta|observed|outcome|survived|(overall )?survival|{_ENDPOINT}")
_EVENT_LABEL = re.compile(r"\b(dead|died|death|deceased|censored)\b", re.IGNORECASE)
# How long a customer has stayed is known today, so it may predict who leaves next. As a target it is censored.
_SAYS_STAY = re.compile(rf"(.* )?(tenure|lifetime)( {_UNIT})?|years at company")
_SAYS_LEFT = re.compile(r"(is |has )?(churn|churned|attrition|exited|left)( (flag|label|value))?")

# A third value is a competing event, such as a transplant.
_MOST_FLAG_VALUES = 3
# With fewer values, a time is a term that was agreed beforehand, as of a loan.
_LEAST_TIMES = 13
_NEARLY_ALL = 0.9


def follow_up_notices(
    columns: Mapping[str, pd.Series], features: Collection[str], outcome: Outcome, settings: Settings, *, may_act: bool
) -> list[Notice]:
    """`columns` holds the features and the columns that were left out."""
    target = f"{settings.target}"
    if outcome.classes:
        times = times_beside_flag(columns, features, target, outcome)
        if settings.follow_up is not None:
            beside = pd.DataFrame({name: columns[name] for name in (*features, settings.follow_up)})
            times = list(dict.fromkeys([*times, *twins_of([settings.follow_up], beside, near=True)]))
        leaving = _may_leave(times, features, settings) if may_act else []
        notices = (
            [_about_time(kept, features, target, settings)] if (kept := [n for n in times if n not in leaving]) else []
        )
        why = f"the time for which each case was followed, which is known only once {quoted(target)} is"
    else:
        flags = _flags_beside_time(columns, target, outcome.y)
        leaving = _may_leave(flags, features, settings) if may_act else []
        used = [name for name in features if name not in leaving]
        notices = [_about_flag(flags, used, target, settings)] if flags else []
        why = f"which says how {quoted(target)} ended, and is known only afterwards"
    if leaving:
        notices.insert(0, leaving_out("possible_follow_up", f"Left out {listed(leaving)}, {why}.", leaving, settings))
    return notices


def _may_leave(names: list[str], features: Collection[str], settings: Settings) -> list[str]:
    leaving = [name for name in names if name in features and name not in settings.include]
    return leaving if len(leaving) < len(features) else []


def _says(pattern: re.Pattern[str], name: str) -> bool:
    return bool(pattern.fullmatch(" ".join(name_words(name))))


def _is_a_time(values: Values) -> bool:
    return values.dtype.kind == "f" and not (values < 0).any() and len(pd.unique(values)) >= _LEAST_TIMES


def _is_event_flag(name: str, labels: Collection[object]) -> bool:
    if not 2 <= len(labels) <= _MOST_FLAG_VALUES:
        return False
    are_codes = {str(label).lower().removesuffix(".0") for label in labels} <= {*"012", "true", "false", "yes", "no"}
    has_event_label = any(_EVENT_LABEL.search(str(label)) for label in labels)
    return _says(_SAYS_EVENT, name) or has_event_label or (are_codes and _says(_MAY_SAY_EVENT, name))


def _event_flags(columns: Mapping[str, pd.Series]) -> list[str]:
    return [name for name, column in columns.items() if _is_event_flag(name, column.dropna().unique())]


def times_beside_flag(
    columns: Mapping[str, pd.Series], features: Collection[str], target: str, outcome: Outcome
) -> list[str]:
    named = [name for name in features if _says(_SAYS_FOLLOW_UP, name) or _says(_SAYS_TIME, name)]
    times = {name: values for name in named if _is_a_time(values := columns[name].to_numpy())}
    times = {n: v for n, v in times.items() if _says(_SAYS_FOLLOW_UP, n) or not _is_a_calendar(v, outcome.y)}
    if not times or _is_event_flag(target, outcome.classes):
        return list(times)
    if not isinstance(outcome.task, Binary) or _event_flags(columns):
        return []
    return [
        name
        for name, values in times.items()
        if _ends_with_the_study(values, outcome.y) or (_says(_SAYS_FOLLOW_UP, name) and _differs(values, outcome.y))
    ]


def own_time(times: list[str], columns: Mapping[str, pd.Series], target: str) -> str | None:
    """The one of these times that belongs to the target, as OS_MONTHS does to OS_STATUS. None where that is unclear."""

    def likeness(name: str) -> tuple[bool, int, bool]:
        shared = set(name_words(name)) & set(name_words(target))
        return _says(_SAYS_FOLLOW_UP, name), len(shared), name[0].lower() == target[0].lower()

    # A time that only the events have, such as the days to death, does not say when the others were lost.
    filled = {name: likeness(name) for name in times if columns[name].notna().mean() >= _NEARLY_ALL}
    best = [name for name in filled if filled[name] == max(filled.values())]
    twins = twins_of(best[:1], pd.DataFrame({name: columns[name] for name in best})) if best else ()
    return best[0] if best and len(twins) == len(best) - 1 else None


def _flags_beside_time(columns: Mapping[str, pd.Series], target: str, y: Values) -> list[str]:
    if _says(_SAYS_STAY, target):
        return [name for name, column in columns.items() if _says(_SAYS_LEFT, name) and column.nunique() == 2]
    if not (_says(_SAYS_FOLLOW_UP, target) or _says(_SAYS_TIME, target)) or not _is_a_time(y):
        return []
    two_valued = (name for name, column in columns.items() if column.nunique(dropna=False) == 2)
    return _event_flags(columns) or [
        name for name in two_valued if _ends_with_the_study(y, pd.factorize(columns[name], use_na_sentinel=False)[0])
    ]


def _ends_with_the_study(times: Values, flag: Values) -> bool:
    """Whether one class has the longest time nearly always, and the other nearly never."""
    at_end = times == np.nanmax(times)
    fewer, more = sorted(float(at_end[flag == code].mean()) for code in (0, 1))
    return more >= _NEARLY_ALL and fewer <= 1 - _NEARLY_ALL


def _differs(times: Values, flag: Values) -> bool:
    ranks = mean_ranks(times, flag)
    return bool(ranks.max() - ranks.min() >= CLEARLY_LONGER)


def _is_a_calendar(times: Values, flag: Values) -> bool:
    """Whether the times only say when each row was recorded, as the weeks of a panel do.

    Events cut follow-up times short. So those never fill every value equally, and they fill their range evenly only
    where the events are few and come earlier than the other endings.
    """
    known = pd.Series(times).dropna()
    counts = known.value_counts()
    if counts.min() == counts.max() > 1:
        return True
    # This is the Kolmogorov-Smirnov distance from an even spread, held against its critical value at 1%.
    distance = (known.rank(pct=True) - (known - known.min()) / np.ptp(known)).abs().max()
    return bool(distance < 1 / len(counts) + 1.63 / len(known) ** 0.5) and not _differs(times, flag)


def _leave_out(names: list[str], features: Collection[str], settings: Settings) -> tuple[Remedy, ...]:
    if not 0 < len(names) < len(features):
        return ()
    include = [name for name in settings.include if name not in names]
    return (Remedy(f"Leave out {listed(names)}", {"exclude": [*settings.exclude, *names], "include": include}),)


def _about_time(times: list[str], features: Collection[str], target: str, settings: Settings) -> Notice:
    looks = "looks like the time" if len(times) == 1 else "look like times"
    message = (
        f"{listed(times)} {looks} for which each case was followed, until {quoted(target)} was known. If so, it is "
        "known only afterwards and gives the answer away, which makes the score too good. Also, a case that was "
        "followed only briefly may have had its event later: its time is censored."
    )
    remedies = _leave_out(times, features, settings)
    if settings.follow_up is None:
        remedies += tuple(Remedy(f"Use {quoted(name)} as the follow-up time", {"follow_up": name}) for name in times)
    return Notice("possible_follow_up", message, tuple(times), "warning", remedies)


def _about_flag(flags: list[str], features: Collection[str], target: str, settings: Settings) -> Notice:
    used = [name for name in flags if name in features]
    message = (
        f"{quoted(target)} looks like a follow-up time, and {listed(flags, 'or')} like the flag that says whether it "
        "ended in an event. Without an event, the true time is longer than the one recorded, so a model of such "
        "censored times learns to predict too short. Predict instead whether the event happens within a given time."
    )
    if used:
        message += " The flag is also known only afterwards, and gives part of the answer away."
    cleared = {
        name: None
        for name, entry in OPTIONS.items()
        if entry.of_target and getattr(settings, name) != getattr(Settings, name)
    }
    remedies = tuple(
        Remedy(f"Predict {quoted(flag)} within a given time", cleared | {"target": flag, "follow_up": target})
        for flag in flags
    )
    return Notice(
        "possible_follow_up", message, tuple(flags), "warning", remedies + _leave_out(used, features, settings)
    )
