"""Which way of dividing the rows the measurements call for, and the notices that say so."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from splitsize_core.arrays import Values
from splitsize_core.checks.dependence.order import is_calendar_of
from splitsize_core.checks.dependence.quick_model import WITH_A_REASON, WITHOUT_A_REASON, QuickModel, ranks_of
from splitsize_core.checks.dependence.runs import BLOCKS, gap_by_runs
from splitsize_core.checks.dependence.series import determines, series_columns
from splitsize_core.checks.dependence.subjects import (
    MANY_SUBJECTS,
    NEARLY_FIXED,
    NOTABLE_CORRELATION,
    PEOPLE,
    intraclass_correlation,
    names_a_subject,
    subject_word,
)
from splitsize_core.checks.examination import Examined
from splitsize_core.datasets.suspicions import ANOTHER_DIVISION, Doubt, Gap, Key
from splitsize_core.errors import Notice, Remedy
from splitsize_core.settings import Settings
from splitsize_core.tables.derived import JOIN
from splitsize_core.wording import plural_of, quoted

# Where both subjects and time flatter, the subjects are held out unless time raises the error this much more.
_TIME_MATTERS_MORE = 1.25
_MOST_KEYS, _MOST_TIMES = 2, 2
_LEAST_SPREAD, _ROWS_FOR_A_DRIFT = 0.05, 200
# Rows without a subject or a time are dropped. More than this share is for the user to decide.
_MOST_MISSING = 0.05
_CODES = {"group": "possible_group", "time": "possible_time", "by": "dependent_rows"}


@dataclass(frozen=True, eq=False)
class Candidates:
    """Each row's value of every column that the rows could be divided by."""

    keys: dict[Key, pd.Series]
    times: dict[str, pd.Series]


def measure_doubts(data: Examined, candidates: Candidates, leaking: list[str]) -> tuple[Doubt, ...]:
    """What each candidate does to a quick model's error. The one that the rows should be divided by comes first."""
    assert data.outcome is not None
    rows, texts = data.distinct_cases, [column.name for column in data.used if column.is_text]
    features = data.features.drop(columns=[*texts, *leaking], errors="ignore").iloc[rows]
    tried = [key for key in candidates.keys if key.is_a_subject][:_MOST_KEYS]
    tried += [key for key in candidates.keys if not key.is_a_subject][:1]
    keys = {key: candidates.keys[key] for key in tried}
    if texts:
        # The quick model reads no text. A text may well give its author away, so the key stands in for it.
        features = features.assign(**{key.name: keys[key].iloc[rows] for key in keys if key.is_a_subject})
    y = data.outcome.y[rows]
    model, doubts = QuickModel(features, y), []
    for key, subjects in keys.items():
        blocks = pd.factorize(subjects.iloc[rows], sort=True)[0]
        # A row that names no subject is a block of its own.
        blocks = np.where(blocks < 0, blocks.max() + 1 + np.arange(len(blocks)), blocks)
        # Holding out whole levels of any useful category lowers the score. So a column with no other sign of a subject
        # counts only if its rows are recognised without it.
        gap = model.against_blocks(blocks, label=[key.name], without=[] if key.is_a_subject else [key.name])
        if key.is_a_subject and key.subjects < MANY_SUBJECTS and key.correlation >= NOTABLE_CORRELATION:
            # A few subjects are too few to show the gap clearly. That their targets differ is then evidence enough.
            gap = replace(gap, is_clear=True)
        if key.is_a_subject or gap.clearly_reaches(WITHOUT_A_REASON):
            doubts.append(_doubt({"group": key.name}, gap, subjects, key))
    for name in [name for name in candidates.times if _first_part(name) not in data.settings.exclude][:_MOST_TIMES]:
        times = candidates.times[name]
        gap = model.against_later_rows(times.iloc[rows].to_numpy(), [_first_part(name)])
        between = _share_between_periods(times.iloc[rows], y)
        # One cut in time gives a noisy gap. So where the target does not move with the date, the gap must be large,
        # rest on enough rows, and cost a model that has some skill.
        if between <= 0 and not (gap.reaches(WITHOUT_A_REASON) and len(y) >= _ROWS_FOR_A_DRIFT and gap.by_row < 1):
            gap = replace(gap, is_clear=False)
        elif between >= NEARLY_FIXED and not gap.clearly_reaches(WITH_A_REASON):
            # A later period is scored against its own small spread, so equal errors give it a lower score.
            gap = Gap(gap.by_row, gap.by_blocks / max(1 - between, _LEAST_SPREAD), is_clear=True)
        doubts.append(_doubt({"time": name}, gap, times))
    chosen = _by_column(data, doubts, candidates)
    if chosen is None and (by_runs := gap_by_runs(model, features, y)) is not None:
        runs = Doubt({"by": "blocks"}, by_runs, flatters=by_runs.clearly_reaches(WITHOUT_A_REASON))
        # A key or a date that explains the effect is preferred to bare runs.
        explaining = [each for each in doubts if each.is_complete and each.gap.by_blocks >= by_runs.by_blocks]
        if runs.flatters and explaining:
            doubts = [replace(each, flatters=True) if each in explaining else each for each in doubts]
            chosen = _by_column(data, doubts, candidates)
        elif by_runs.clearly_reaches(WITH_A_REASON):
            doubts.append(runs)
            chosen = runs if runs.flatters else None
    if chosen is None:
        return tuple(doubts)
    others = [each for each in doubts if not {*_columns(each)} & {*_columns(chosen)} and each is not chosen]
    if "group" in chosen.changes:
        # Another key is worth a note only if holding it out is the harder test.
        others = [each for each in others if not each.key or each.gap.by_blocks > chosen.gap.by_blocks]
    return chosen, *others


def _doubt(changes: dict[str, Any], gap: Gap, values: pd.Series, key: Key | None = None) -> Doubt:
    # Where each subject has one target, the subjects are the cases, whether or not the quick model recognises them.
    flatters = gap.clearly_reaches(WITH_A_REASON) or bool(key and key.fixes_target)
    return Doubt(changes, gap, flatters, bool(values.isna().mean() <= _MOST_MISSING), key)


def _share_between_periods(times: pd.Series, y: Values) -> float:
    """The share of the target's variation that lies between short periods, or between long ones, beyond chance."""
    place, y = ranks_of(times), ranks_of(pd.Series(y)) if y.dtype.kind == "f" else y
    return max(intraclass_correlation((place * count).astype(int), y) for count in (BLOCKS / 4, len(y) / 8))


def _sign(key: Key | None) -> int:
    """A part of an ID is only a guess at the subject, so it does not outrank a column that flatters more."""
    return key.sign if key and key.is_a_column else 0


def _first_part(time: str) -> str:
    return time.split(JOIN)[0]


def _by_column(data: Examined, doubts: list[Doubt], candidates: Candidates) -> Doubt | None:
    def worst(role: str) -> Doubt | None:
        found = [each for each in doubts if role in each.changes and each.flatters and each.is_complete]
        return max(found, key=lambda each: (_sign(each.key), each.gap.ratio), default=None)

    subject, time = worst("group"), worst("time")
    # People come and go, and a subject that always has the same target leaves nothing to forecast.
    if subject and subject.key and (subject.key.fixes_target or names_a_subject(subject.key.name, PEOPLE)):
        return subject
    if not (chosen := subject or time):
        return None
    keys = [subject.key] if subject else [each.key for each in doubts]
    for when in [time] if time else [each for each in doubts if "time" in each.changes and each.is_complete]:
        for key in filter(None, keys):
            if key.is_a_column and is_calendar_of(candidates.times[when.changes["time"]], candidates.keys[key]):
                return Doubt(when.changes | {"series": key.name}, chosen.gap, flatters=True, key=key)
        parts = series_columns(data, candidates.times[when.changes["time"]], without=_columns(when))
        wider = subject.key if subject else None
        if parts and (wider is None or determines(data.columns, parts, candidates.keys[wider])):
            return Doubt(when.changes | {"series": JOIN.join(parts)}, chosen.gap, flatters=True, key=wider)
    return time if time and time.gap.ratio >= _TIME_MATTERS_MORE * chosen.gap.ratio else chosen


def division_notice(doubt: Doubt) -> Notice:
    """The decision to divide the rows as this doubt asks."""
    changes, key, remedies = doubt.changes, doubt.key, []
    if series := changes.get("series"):
        message = f"Tested on later values of {quoted(changes['time'])}, with each {quoted(series)} as a series."
        remedies.append(_remedy({"group": key.name if key else series}))
    elif key:
        message = f"{key.hint}Tested on new {_noun(key)}, by {quoted(key.name)}."
    elif "time" in changes:
        message = f"Tested on later dates, by {quoted(changes['time'])}."
    else:
        message = "Tested on whole blocks of neighbouring rows, as rows that lie together in the file are alike."
    undo = dict.fromkeys(changes) | {"by": "row"}
    return Notice(_code(doubt), message, _columns(doubt), remedies=tuple(remedies), applied=changes, undo=undo)


def doubt_notices(doubts: tuple[Doubt, ...], settings: Settings) -> list[Notice]:
    """For the doubts that the division does not settle, one notice of each kind. Only one that matters is a warning."""
    notices = []
    for code in dict.fromkeys(map(_code, doubts)):
        alike = sorted((each for each in doubts if _code(each) == code), key=lambda each: -each.gap.ratio)
        doubt, gap = alike[0], alike[0].gap
        if doubt.key:
            held_out = f"whole {_noun(doubt.key)} ({quoted(doubt.key.name)})"
        elif "time" in doubt.changes:
            held_out = f"the latest dates ({quoted(doubt.changes['time'])})"
        else:
            held_out = "whole blocks of neighbouring rows"
        message = f"Holding out {held_out} gives about the same score as a split by row."
        if gap.reaches(WITH_A_REASON) and (doubt.flatters or gap.by_row < 1):
            by_row, by_blocks = (f"{max(1 - error, 0):.0%}" for error in (gap.by_row, gap.by_blocks))
            message = (
                f"Holding out {held_out} {'lowers' if gap.is_clear else 'may lower'} the score: a quick model then "
                f"explains {by_blocks} of the variation in {quoted(settings.target)}, against {by_row} by row."
            )
        if doubt.flatters and not doubt.is_complete:
            message += " Many rows lack that value, so the study did not divide by it unasked."
        is_open = doubt.flatters and settings.division == "row"
        if is_open:
            message += " This study is by row, so its score holds only for rows in between those in the file."
        message = f"{doubt.key.hint if doubt.key else ''}{message}"
        columns = tuple(dict.fromkeys(name for each in alike for name in _columns(each)))
        remedies = tuple(_remedy(each.changes) for each in alike)
        notices.append(Notice(code, message, columns, "warning" if is_open else "info", remedies))
    return notices


def _code(doubt: Doubt) -> str:
    return _CODES[next(iter(doubt.changes))]


def _columns(doubt: Doubt) -> tuple[str, ...]:
    key = doubt.key.name if doubt.key else None
    names = [[name] if name == key else name.split(JOIN) for role, name in doubt.changes.items() if role != "by"]
    return tuple(name for parts in names for name in parts)


def _noun(key: Key) -> str:
    return plural_of(subject_word(key.name))


def _remedy(changes: dict[str, Any]) -> Remedy:
    label = "Hold out whole blocks"
    if "series" in changes:
        label = f"Predict the future of each {quoted(changes['series'])}"
    elif "time" in changes:
        label = f"Split by time, using {quoted(changes['time'])}"
    elif "group" in changes:
        label = f"Split by {quoted(changes['group'])}"
    return Remedy(label, ANOTHER_DIVISION | changes)
