"""Every check of a split that needs no model."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from splitsize_core.arrays import Rows
from splitsize_core.audit import overlap
from splitsize_core.audit.overlap import Overlap, SharedRows
from splitsize_core.audit.parts import PART_WORDS, TRAIN, GivenSplit
from splitsize_core.audit.rows import SplitRows, read_rows
from splitsize_core.audit.shift import Binned, find_shifts
from splitsize_core.audit.shift_words import describe_shift
from splitsize_core.data import source_column
from splitsize_core.data.checks.subjects import PEOPLE, SUBJECTS, names_a_subject
from splitsize_core.data.checks.unusable import COUNTER, ID
from splitsize_core.data.columns import Column
from splitsize_core.data.names import ID_WORDS, name_words
from splitsize_core.data.wording import counted, joined, listed, quoted
from splitsize_core.errors import Notice, Remedy, Severity
from splitsize_core.settings import Settings

_MOST_SHIFTS_SAID = 3
# Words for a subject that do not take a plain "s", or that name no kind of thing.
_NOUNS = {"person": "people", "company": "companies", "cust": "customers"}
_NO_NOUN = {*ID_WORDS, "subj", "pid", "sid", "uid"}


@dataclass(frozen=True)
class Fault:
    """A way in which training leaks into a held-out part."""

    clause: str
    """Ends "This split flatters the model: …"."""
    fair_test: str
    """Where the fair score holds, as in "on new patients"."""
    repair: dict[str, Any]
    """The settings of a study that avoids it."""


@dataclass(eq=False)
class Checks:
    rows: SplitRows
    shared_rows: list[SharedRows] = field(default_factory=list)
    """Whether they are a fault takes a model to tell."""
    subjects: Column | None = None
    time: Column | None = None
    units: dict[int, Rows | None] = field(default_factory=dict)
    """For each held-out part, the sets of rows that the split moved together."""
    faults: list[Fault] = field(default_factory=list)
    shifts: list[dict[str, Any]] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)

    def found(self, code: str) -> Notice | None:
        """A notice of the checks that every study makes."""
        return next((notice for notice in self.rows.dataset.notices if notice.code == code), None)


def check_split(split: GivenSplit, settings: Settings, group: str | None = None) -> Checks:
    """The subjects' column is `group`, apart from the settings: unlike a study, a split may have a time as well."""
    if group is not None and settings.time is None:
        settings = settings.change(group=group)
    elif group is not None:
        settings = settings.change(exclude=[*settings.exclude, source_column(split.table, group)])
    checks = Checks(read_rows(split, settings))
    if group is None and settings.time is None:
        _adopt_time(checks)
    codes = overlap.row_codes(checks.rows)
    _check_subjects(checks, group, codes)
    _check_time(checks)
    _check_leaks(checks)
    rows = checks.rows
    checks.shared_rows = overlap.shared_rows(rows, codes)
    key = checks.subjects.name if checks.subjects else None
    checks.notices += [*overlap.unseen_class_notices(rows), *overlap.unseen_level_notices(rows, {key})]
    together = [overlap.codes_of(checks.subjects), codes] if checks.subjects else [codes]
    checks.units = {part: overlap.moved_together(rows, together, part) for part in rows.held_out}
    _check_shifts(checks)
    checks.notices += [*rows.notices, *_study_notices(checks)]
    return checks


def subject_noun(name: str) -> str:
    """
    >>> subject_noun("patientID"), subject_noun("storeid"), subject_noun("key")
    ('patients', 'stores', 'subjects')
    """
    words = [word for each in name_words(name) for word in (each, each.removesuffix("id"))]
    word = next((word for word in reversed(words) if word in SUBJECTS - _NO_NOUN), "subject")
    return _NOUNS.get(word, f"{word}s")


def _adopt_time(checks: Checks) -> None:
    """A split that was plainly cut in time is about the future, in which the same subjects may come again."""
    dates = checks.found("possible_time")
    for name in dates.columns if dates else ():
        time = checks.rows.read_role(time=name)
        in_order = not time.missing.any() and not overlap.early_rows(checks.rows, time)
        if in_order and set(checks.rows.dataset.summary.features) != {name}:
            checks.rows = checks.rows.under(checks.rows.settings.change(time=name))
            message = (
                f"The parts follow one another in {quoted(name)}, so this is checked as a split by time. "
                "If the model is also meant for new subjects, name their column."
            )
            checks.notices.append(Notice("time_guessed", message, (name,)))
            return


def _likely_key(checks: Checks, codes: Rows) -> tuple[str, bool] | None:
    """The subjects' column, and whether its rows are known to have similar targets."""
    rows, keys = checks.rows, checks.found("possible_group")
    for name in keys.columns if keys else ():
        if keys and name not in rows.counters:
            return name, keys.severity == "grave" and name == keys.columns[0]
    # An ID that seldom repeats is no key to a study, yet the few that do repeat may lie on both sides.
    for name, why in rows.dataset.summary.excluded.items() if rows.settings.time is None else ():
        if why in (ID, COUNTER) and names_a_subject(name):
            without_copies = np.where(codes == np.arange(len(codes)), overlap.codes_of(rows.columns[name]), -1)
            if overlap.shared_subjects(rows, without_copies):
                return name, False
    return None


def _check_subjects(checks: Checks, group: str | None, codes: Rows) -> None:
    key = (group, True) if group is not None else _likely_key(checks, codes)
    if key is None:
        return
    checks.subjects = checks.rows.read_role(group=key[0])
    name, rows = checks.subjects.name, checks.rows
    noun, shared = subject_noun(name), overlap.shared_subjects(rows, overlap.codes_of(checks.subjects))
    if not shared:
        if group is None:
            checks.rows = rows.under(rows.settings.change(group=name))
            message = f"{quoted(name)} looks like a key, and the split keeps each of these {noun} on one side."
            checks.notices.append(Notice("group_guessed", message, (name,)))
        return
    said = [each.words(noun, "is also in", "are also in") for each in shared]
    message = f"By {quoted(name)}, {joined(said)}."
    vouched_for = group is None and name in rows.settings.include
    is_fault = shared[0].other == TRAIN and (key[1] or names_a_subject(name, PEOPLE)) and not vouched_for
    remedies = []
    if is_fault:
        checks.faults.append(Fault(said[0], f"on new {noun}", {"group": name, "time": None}))
        message += f" A model can recognise them, which says nothing about new {noun}."
        if group is None and name in rows.columns:
            label = f"The model is only for these same {noun}"
            remedies.append(Remedy(label, {"include": [*rows.settings.include, name]}))
    elif group is None:
        message += f" That is a fault only if the model will be used on new {noun}."
        remedies.append(Remedy(f"It is for new {noun}", {"group": name}))
    checks.notices.append(Notice("shared_groups", message, (name,), _severity(is_fault), tuple(remedies)))


def _check_time(checks: Checks) -> None:
    name = checks.rows.settings.time
    if name is None:
        return
    checks.time = checks.rows.read_role(time=name)
    early = overlap.early_rows(checks.rows, checks.time)
    if not early:
        return
    said = [_too_early(each) for each, _ in early]
    message = (
        f"By {quoted(name)}, {joined(f'{words} (to {last})' for words, (_, last) in zip(said, early, strict=True))}."
    )
    is_fault = early[0][0].other == TRAIN
    if is_fault:
        # A study takes one of the two, and keeps whole subjects apart where both are at fault.
        checks.faults.append(Fault(said[0], "on later rows", {} if checks.faults else {"time": name}))
        message += " The model learns from the very period that is meant to be its future."
    checks.notices.append(Notice("time_overlap", message, (name,), _severity(is_fault)))


def _too_early(rows: Overlap) -> str:
    return rows.words("rows", "is no later than", "are no later than")


def _check_leaks(checks: Checks) -> None:
    leak = checks.found("possible_leak")
    if leak and leak.severity == "grave":
        repair = leak.remedies[0].changes
        names = [name for name in repair["exclude"] if name in leak.columns]
        clause = f"{listed(names)} {'gives' if len(names) == 1 else 'give'} the answer away"
        checks.faults.append(Fault(clause, f"without {listed(names)}", repair))


def _check_shifts(checks: Checks) -> None:
    rows, key = checks.rows, checks.subjects.name if checks.subjects else None
    features = [Binned.of(column) for column in rows.features if column.name != key]
    for part in rows.held_out:
        target = [] if part in rows.unlabelled else [Binned.of(rows.target)]
        found = find_shifts(rows, [*target, *features], part, checks.units[part])
        shifts = [describe_shift(rows, shift) for shift in found]
        checks.shifts += shifts
        for shift in [shift for shift in shifts if shift["column"] == rows.target.name]:
            message = f"The target has shifted beyond chance: {shift['words']}."
            checks.notices.append(Notice("target_shift", message, (rows.target.name,), "warning"))
        if shifted := [shift for shift in shifts if shift["column"] != rows.target.name]:
            names = tuple(shift["column"] for shift in shifted)
            message = (
                f"{counted(len(names), 'feature has', 'features have')} shifted beyond chance in the "
                f"{PART_WORDS[part]} set: {'; '.join(shift['words'] for shift in shifted[:_MOST_SHIFTS_SAID])}."
            )
            if others := names[_MOST_SHIFTS_SAID:]:
                message += f" Also shifted: {listed(others, most=10)}."
            checks.notices.append(Notice("feature_shift", message, names, "warning"))


def _study_notices(checks: Checks) -> list[Notice]:
    """What a study would say of the rows, less its guesses about a split that the audit has seen for itself."""
    notices = []
    for notice in checks.rows.dataset.notices:
        if notice.code == "possible_time":
            # Here a time does not take the place of the subjects.
            remedies = [Remedy(each.label, {"time": each.changes["time"]}) for each in notice.remedies]
            notice = replace(notice, remedies=tuple(remedies))
        if notice.code not in ("duplicate_rows", "possible_group"):
            notices.append(notice)
    return notices


def _severity(is_fault: bool) -> Severity:
    return "grave" if is_fault else "warning"
