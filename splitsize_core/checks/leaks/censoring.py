"""The decision to ask whether an event happens within a given time, and what a study says about the lost rows."""

from dataclasses import astuple, replace

import numpy as np
import pandas as pd

from splitsize_core.checks.examination import Examined, Examiner
from splitsize_core.checks.leaks.follow_up import own_time, times_beside_flag
from splitsize_core.checks.leaks.notices import leaving_out
from splitsize_core.datasets.time_to_event import CLEARLY_LONGER, FollowUp, mean_ranks, within_words
from splitsize_core.errors import Notice, Remedy, SplitsizeError
from splitsize_core.settings import Settings
from splitsize_core.tables.cells import Flags
from splitsize_core.tables.columns import Column
from splitsize_core.wording import class_words, counted, listed, quoted

_CODE = "possible_follow_up"
# A run of lost rows at one end of a column, or in one of its levels, must be this unlikely to be no chance.
_BY_CHANCE = 1e-6
# Where such rows hold fewer of the events, a model gains nothing from knowing them.
_NOTABLE_EVENTS = 0.02


def within_decision(examiner: Examiner, data: Examined, *, as_given: bool) -> list[Notice]:
    """The decision, where the target's own follow-up time is among the features. `within_notice` gives it its words."""
    settings, target = data.settings, f"{data.settings.target}"
    if settings.follow_up is not None or data.outcome is None:
        return []
    features = [name for name in data.features.columns if name not in settings.include]
    may_ask = data.outcome.classes and settings.task != "multiclass" and len(data.used) > 1
    name = (
        own_time(times_beside_flag(data.columns, features, target, data.outcome), data.columns, target)
        if may_ask
        else None
    )
    decision = Notice(_CODE, "", (f"{name}",), applied={"follow_up": name})
    if settings.within is not None:
        if name is None:
            raise SplitsizeError("A time to predict within needs each row's follow-up time. Choose that column too.")
        return [decision]
    if name is None or as_given:
        return []
    try:
        follow_up = examiner.examine(settings.change(follow_up=name)).roles.follow_up
    except SplitsizeError:  # No time suits, so the follow-up time is only left out.
        return []
    assert follow_up is not None
    # A time that is clearly longer where the flag is set, as a sales call's is, was not cut short by an event.
    is_event = follow_up.flag.column.values[data.selection.used] == follow_up.endings.event
    ranks = mean_ranks(data.columns[name].to_numpy(), is_event)
    is_longer = ranks.get(True, np.nan) - ranks.get(False, np.nan) >= CLEARLY_LONGER
    return [] if is_longer and not follow_up.endings.is_sure else [decision]


def within_notice(follow_up: FollowUp, asked: Settings) -> Notice:
    """What is predicted, and what became of the lost rows. It is a decision unless the user named the time."""
    name, target, within = follow_up.times.name, asked.target, follow_up.within
    event = class_words(target, follow_up.endings.event)
    said = [
        f"As {quoted(name)} is the time for which each case was followed, the question is whether the event "
        f"({event}) happens {within_words(name, within)}. It does in about {follow_up.risk:.0%} of cases."
    ]
    if follow_up.competing:
        said.append(f"Another ending came first in {counted(follow_up.competing, 'row')}, and counts as no event.")
    if lost := int(follow_up.lost.sum()):
        said.append(
            f"{counted(lost, 'row')} {'was' if lost == 1 else 'were'} lost before then, and the others are weighted "
            "to make up for that. This assumes that a row's loss is unrelated to its risk."
        )
    else:
        said.append("No row was lost before then.")
    others = [label for label in follow_up.flag.column.values.categories if label not in astuple(follow_up.endings)]
    remedies = tuple(
        Remedy(f"Make {quoted(label)} the event", {"positive": label}) for label in others if follow_up.competing
    )
    notice = Notice(_CODE, " ".join(said), (name,), remedies=remedies)
    if asked.follow_up is not None:
        return notice
    cleared = {"follow_up": None, "within": None}
    return replace(
        notice,
        applied={"follow_up": name} | ({"within": within} if asked.within is None else {}),
        undo=cleared | {"include": [*asked.include, name]},
        remedies=(Remedy("Ask whether it ever happened", cleared | {"exclude": [*asked.exclude, name]}), *remedies),
    )


def marking_lost_rows(data: Examined) -> list[str]:
    """Features, such as the year of entry, that mark rows which could not be followed for long enough.

    Of those rows only the events have an answer, so a model would learn that they all have the event.
    """
    follow_up = data.roles.follow_up
    if follow_up is None or not follow_up.lost.any():
        return []
    happened = data.selection.used & (follow_up.times.values <= follow_up.within) & ~follow_up.reached
    return [column.name for column in data.used if _marks_lost_rows(column, follow_up, happened)]


def late_entry_notices(data: Examined, without: list[str], asked: Settings, *, may_act: bool) -> list[Notice]:
    others = [name for name in data.features.columns if name not in without]
    names = [name for name in marking_lost_rows(data) if name in others]
    leaving = [name for name in names if name not in asked.include and may_act and len(names) < len(others)]
    why = "at some values no row was followed for long enough, so only the events have an answer there"
    notices = [leaving_out("possible_leak", f"Left out {listed(leaving)}: {why}.", leaving, asked)] if leaving else []
    if kept := [name for name in names if name not in leaving]:
        message = f"A model can tell from {listed(kept)} which rows were lost: {why}. That makes the score too good."
        notices.append(Notice(_CODE, message, tuple(kept), "warning"))
    return notices


def _marks_lost_rows(column: Column, follow_up: FollowUp, happened: Flags) -> bool:
    lost, reached, values = follow_up.lost, follow_up.reached, pd.Series(column.values)
    least_lost = np.log(_BY_CHANCE) / np.log(lost.sum() / (lost | reached).sum())
    if column.kind == "category":
        lost_in = values[lost].value_counts()
        unreached = [values.isin(lost_in.index[lost_in >= least_lost]) & ~values.isin(values[reached])]
    else:
        unreached = [values > values[reached].max(), values < values[reached].min()]
    # Where most such rows had the event, it is their high risk that let none of them get that far.
    return any(
        lost[rows].sum() >= max(least_lost, happened[rows].sum())
        and happened[rows].sum() >= _NOTABLE_EVENTS * happened.sum()
        for rows in map(np.asarray, unreached)
    )
