"""What a study does unasked about the traps that the checks find. Each decision is a notice that has `applied`.

The steps go in this order: survey weights leave the features, far codes are read as missing, an event gets its time
limit, the rows are divided, leaks are left out, and copies are kept together.
Whatever the user said is never changed.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from splitsize_core.arrays import Rows
from splitsize_core.checks.dependence.coordinates import find_places, place_notices
from splitsize_core.checks.dependence.copies import copy_notices, joined_groups, keeping_together, only_start_alike
from splitsize_core.checks.dependence.division import Candidates, division_notice, doubt_notices, measure_doubts
from splitsize_core.checks.dependence.order import time_notices
from splitsize_core.checks.dependence.runs import long_enough_runs, runs_of
from splitsize_core.checks.dependence.series import series_notices
from splitsize_core.checks.dependence.subjects import key_notices, possible_key_notices
from splitsize_core.checks.examination import Examined, Examiner, in_use
from splitsize_core.checks.leaks.censoring import late_entry_notices, marking_lost_rows, within_decision, within_notice
from splitsize_core.checks.leaks.follow_up import follow_up_notices
from splitsize_core.checks.leaks.notices import kept_notice, left_out_notice, trivial_notice
from splitsize_core.checks.possible_exposure import exposure_notices, rate_notices
from splitsize_core.checks.skew import skew_notices
from splitsize_core.checks.survey_weights import weight_notices
from splitsize_core.checks.traps import find_candidates, find_series, leaks_among, value_traps
from splitsize_core.datasets.suspicions import Leaks, Suspicions
from splitsize_core.errors import Notice, SplitsizeError
from splitsize_core.settings import Settings
from splitsize_core.tasks import task_for

# One code can hide another behind it, and so can one leak.
_MOST_ROUNDS = 5
_LEAST_OF_A_CLASS = 2


@dataclass(frozen=True, eq=False)
class Decided:
    data: Examined
    """With the decisions applied."""
    groups: Rows | None
    suspicions: Suspicions
    notices: list[Notice]


def changes_of(notices: Iterable[Notice]) -> dict[str, Any]:
    """All that these notices applied. Where several set one list, their entries are joined."""
    changes: dict[str, Any] = {}
    for notice in notices:
        for name, value in (notice.applied or {}).items():
            changes[name] = list(dict.fromkeys([*changes.get(name, ()), *value])) if isinstance(value, list) else value
    return changes


def decide(examiner: Examiner, asked: Settings, *, as_given: bool = False) -> Decided:
    """With `as_given`, as for a split that someone else made, only weights and codes are acted on."""

    def under(notices: list[Notice]) -> Examined:
        return examiner.examine(asked.change(**changes_of([*about_weights, *notices])))

    data, codes = examiner.examine(asked), list[Notice]()
    about_weights = weight_notices(data, asked)
    data = under([]) if changes_of(about_weights) else data
    about_values = value_traps(data, asked)
    while (further := [each for each in about_values if each.applied]) and len(codes) < _MOST_ROUNDS:
        codes += further
        data = under(codes)
        about_values = value_traps(data, asked)

    codes += exposure_notices(examiner, data, asked)
    data = under(codes) if "exposure" in changes_of(codes) else data

    if not as_given:
        codes += series_notices(data, asked)
        data = under(codes) if "series" in changes_of(codes) else data

    if question := within_decision(examiner, data, as_given=as_given):
        data = under([*codes, *question])
    first = [*codes, *question]

    # A leak would hide what the division does to the score, so the doubts are measured without it.
    candidates = find_candidates(data)
    leaks, about_columns = _look_for_leaks(data, candidates, asked, as_given=as_given)
    sound = under([*first, *about_columns]) if changes_of(about_columns) else data
    if data.roles.follow_up:
        # Of the last rows to enter, only the events have an answer, so they could be no test.
        late = marking_lost_rows(data)
        candidates = replace(candidates, times={name: at for name, at in candidates.times.items() if name not in late})
    found = Suspicions(
        keys=tuple(key for key in candidates.keys if key.is_a_subject),
        times=tuple(candidates.times),
        series=find_series(data, candidates),
        places=find_places(data.columns),
        leaks=leaks,
    )
    if data.outcome and asked.division == "row" and len(sound.used):
        doubts = measure_doubts(sound, candidates, leaks.names if as_given else [])
        keys = dict.fromkeys([*(each.key for each in doubts if each.key), *found.keys])
        found = replace(found, keys=tuple(keys), doubts=doubts)
        about_rows = doubt_notices(doubts, asked)
        about_rows += (
            [] if keys else possible_key_notices(key for key in candidates.keys if key.name not in leaks.names)
        )
    else:
        about_rows = [*key_notices(found.keys), *time_notices(found, asked)]

    if found.division and asked.by == "auto" and asked.method != "fixed" and not as_given:
        division = division_notice(found.division)
        try:
            divided = under([*first, division])
        except SplitsizeError:  # Too few rows have the subject or the time.
            divided = None
        # Where the division would leave nothing to study, the doubt stays a warning.
        if divided and _can_be_studied(divided):
            data = divided
            leaks, about_columns = _look_for_leaks(data, find_candidates(data), asked, as_given=False)
            found, about_rows = replace(found, leaks=leaks), [division, *doubt_notices(found.doubts[1:], data.settings)]
            sound = under([*first, division, *about_columns]) if changes_of(about_columns) else data

    about_event = [within_notice(sound.roles.follow_up, asked)] if sound.roles.follow_up else []
    notices = [*about_weights, *codes, *about_event, *about_columns, *about_rows, *place_notices(found, sound.settings)]
    notices += [each for each in about_values if not each.applied and set(each.columns) - sound.set_aside.keys()]
    groups = _groups(sound)
    may_join = asked.duplicates == "auto" and asked.method != "fixed" and not as_given
    are_copied = sound.has_copies and not (
        sound.subjects is not None and only_start_alike(sound.firsts, sound.subjects)
    )
    if may_join and are_copied and (together := keeping_together(sound.firsts, groups, sound.settings)):
        notices.append(together)
        sound = replace(sound, settings=sound.settings.change(duplicates="together"))
        groups = _with_copies_together(groups, sound)
    else:
        dropped = len(sound.repeats) > len(sound.firsts)
        kept_whole = None if dropped else groups
        notices += copy_notices(sound.repeats, kept_whole, sound.told_apart_by, are_copied, sound.settings)
    about_skew = skew_notices(sound, asked)
    if sound.outcome and (metric := changes_of(about_skew).get("metric")):
        sound = replace(sound, outcome=replace(sound.outcome, task=task_for((), metric)))
    return Decided(sound, groups, found, [*about_skew, *rate_notices(sound, asked), *notices])


def undecided(examiner: Examiner, asked: Settings) -> Decided:
    """The rows just as the settings have them, with no check made."""
    data = examiner.examine(asked)
    return Decided(data, _groups(data), Suspicions(), [])


def _can_be_studied(data: Examined) -> bool:
    """Whether a feature is left, and each class has subjects to train on and others to test on."""
    if data.subjects is None or not (data.outcome and data.outcome.classes):
        return bool(data.used)
    return bool(data.used) and pd.Series(data.subjects).groupby(data.outcome.y).nunique().min() >= _LEAST_OF_A_CLASS


def _look_for_leaks(
    data: Examined, candidates: Candidates, asked: Settings, *, as_given: bool
) -> tuple[Leaks, list[Notice]]:
    """Search again without each leak that is found, as one can hide another."""
    if data.outcome is None:
        return Leaks(), []
    features, groups = list(data.features.columns), _groups(data, roughly=True)
    columns, targets = data.columns, [data]
    if follow_up := data.roles.follow_up:
        columns = columns | {follow_up.times.name: in_use(follow_up.times, data.selection)}
        # A cause of death gives away that the event happened, however late.
        ever = follow_up.ever(data.selection)
        targets += [replace(data, outcome=ever)] if len(ever.classes) > 1 else []
        asked = asked.change(follow_up=follow_up.times.name)
    targets += [replace(data, outcome=data.to_predict)] if data.roles.exposure else []
    notices = follow_up_notices(columns, features, data.outcome, asked, may_act=not as_given)
    gone = [name for notice in notices if notice.applied for name in notice.columns]
    leaving, kept = Leaks(), Leaks()
    for _ in range(_MOST_ROUNDS):
        without = [*gone, *leaving.names, *kept.names]
        searches = (leaks_among(each, candidates, groups, without) for each in targets)
        found = next((each for each in searches if each.names), Leaks())
        if not found.names:
            break
        if set(found.names) <= set(asked.include) or as_given:
            kept += found
        elif set(features) <= {*without, *found.names} - set(asked.include):
            notices.append(trivial_notice(found, asked))
            break
        else:
            leaving += found
    if names := [name for name in leaving.names if name not in asked.include]:
        notices.append(left_out_notice(leaving, names, asked))
    if kept.names:
        notices.append(kept_notice(kept, asked))
    notices += late_entry_notices(data, [*gone, *leaving.names, *kept.names], asked, may_act=not as_given)
    return leaving + kept, notices


def _groups(data: Examined, *, roughly: bool = False) -> Rows | None:
    """The rows that stay on one side of every split. `roughly` spares the search for the best length of a block."""
    groups = data.subjects
    if data.settings.by == "blocks" and data.outcome:
        groups = (runs_of if roughly else long_enough_runs)(data.features, data.outcome.y)
    return _with_copies_together(groups, data) if data.settings.duplicates == "together" else groups


def _with_copies_together(groups: Rows | None, data: Examined) -> Rows | None:
    if data.settings.time is not None:
        return groups
    if data.subjects is not None:
        return joined_groups(data.subjects, data.firsts)
    # A copy moves to the block of its original. Merging the two blocks would soon leave only one.
    return np.asarray(pd.factorize(data.firsts if groups is None else groups[data.firsts])[0], dtype=np.intp)
