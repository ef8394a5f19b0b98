"""Every check of a split that needs no model."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from splitsize_core.api.audit import overlap
from splitsize_core.api.audit.interleaving import Interleaving, find_interleaving
from splitsize_core.api.audit.near_copies import NearCopies, find_near_copies, find_text_copies
from splitsize_core.api.audit.overlap import SharedRows, codes_of
from splitsize_core.api.audit.parts import TEST, TRAIN, GivenSplit
from splitsize_core.api.audit.rows import SplitRows, read_rows
from splitsize_core.api.audit.shift import BinnedColumn, find_shifts
from splitsize_core.api.audit.shift_words import describe_shift, shift_notices
from splitsize_core.arrays import Rows
from splitsize_core.checks.dependence.subjects import names_a_subject, subject_word
from splitsize_core.checks.preparation import prepare
from splitsize_core.datasets.roles import with_exact_names
from splitsize_core.datasets.unusable import COUNTER, FREE_TEXT, ID
from splitsize_core.errors import Notice, Remedy, Severity, SplitsizeError
from splitsize_core.results.audit_record import Fault
from splitsize_core.settings import Settings
from splitsize_core.tables.columns import Column
from splitsize_core.tables.derived import key_columns
from splitsize_core.wording import counted, joined, listed, plural_of, quoted

# A study can only guess at these problems. An audit checks them in the split itself, so it drops the study's notices.
_SEEN_IN_THE_SPLIT = ("duplicate_rows", "possible_group", "possible_time", "dependent_rows", "possible_leak")


@dataclass(eq=False)
class Checks:
    rows: SplitRows
    settings: Settings
    """The user's settings, with any time column that was found. The subject column is kept in `subjects` instead."""
    subjects: Column | None = None
    apart: bool = False
    """Whether each subject must stay on one side."""
    time: Column | None = None
    leaks: list[str] = field(default_factory=list)
    codes: Rows = field(init=False)
    """Equal for rows with equal features."""
    shared_rows: list[SharedRows] = field(default_factory=list)
    """The rows that parts share. Whether they are a fault is decided later, by fitting a model."""
    near_copies: NearCopies | None = None
    interleaving: Interleaving | None = None
    units: dict[int, Rows | None] = field(default_factory=dict)
    """For each held-out part, the sets of rows that the split moved together."""
    faults: list[Fault] = field(default_factory=list)
    shifts: list[dict[str, Any]] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)

    @property
    def compared(self) -> list[Column]:
        """The features, without those in which the parts are meant to differ."""
        roles = {column.name for column in (self.subjects, self.time) if column}
        table = self.rows.reader.table
        keys = (self.subjects.name if self.subjects else None, self.settings.series)
        roles |= {name for key in keys for name in key_columns(table, key)}
        return [column for column in self.rows.features if column.name not in roles]

    @property
    def identifying(self) -> list[Column]:
        """The columns that tell cases apart. A row is a copy under another subject's name, but not at another time."""
        subjects = self.subjects.name if self.subjects and self.apart else None
        ignored = [*self.leaks, *key_columns(self.rows.reader.table, subjects)]
        features = [column for column in self.rows.features if column.name not in ignored] or self.rows.features
        return [*features, self.time] if self.time and self.time.name not in self.rows.dataset.features else features

    def study_settings(self) -> Settings:
        """Those of a study that divides the rows as this split should."""
        if self.subjects and self.apart:
            return self.settings.change(group=self.subjects.name, series=None)
        return self.settings.change(by="blocks") if self.interleaving else self.settings


def check_split(split: GivenSplit, settings: Settings, group: str | None = None) -> Checks:
    """`group` names the subjects' column."""
    roles = with_exact_names(split.table, split.without_unshared(settings)).pick(("time", "series"))
    named = [column for name in (group, *roles.values()) for column in key_columns(split.table, name)]
    rows = read_rows(split, settings.change(time=None, by=None, duplicates=None), named)
    checks = Checks(rows, rows.settings.change(**roles, **settings.pick(("by", "duplicates"))))
    if group is not None:
        checks.subjects, checks.apart = rows.read_role(group=group), True
        if checks.subjects.name in roles.values():
            role = "time" if checks.subjects.name == roles["time"] else "series"
            raise SplitsizeError(f"{quoted(checks.subjects.name)} cannot be both the group and the {role}. Choose one.")
    if settings.time is not None:
        checks.time = rows.read_role(time=settings.time)
    checks.codes = overlap.row_codes(checks.identifying)
    if group is None and settings.time is None and settings.by == "auto":
        _guess_design(checks)
    _check_subjects(checks, named=group is not None)
    _check_time(checks)
    _check_leaks(checks)
    _check_near_copies(checks)
    _check_neighbours(checks)
    if checks.apart or checks.leaks:
        checks.codes = overlap.row_codes(checks.identifying)
    checks.shared_rows = overlap.shared_rows(rows, checks.identifying, checks.codes)
    checks.notices += [*overlap.unseen_class_notices(rows), *overlap.unseen_level_notices(rows, checks.compared)]
    together = [codes_of(checks.subjects), checks.codes] if checks.subjects else [checks.codes]
    checks.units = {part: overlap.moved_together(rows, together, part) for part in rows.held_out}
    _check_shifts(checks)
    checks.notices += [*rows.notices, *(each for each in rows.dataset.notices if each.code not in _SEEN_IN_THE_SPLIT)]
    return checks


def subject_noun(name: str) -> str:
    """
    >>> subject_noun("patientID"), subject_noun("storeid"), subject_noun("key")
    ('patients', 'stores', 'subjects')
    """
    return plural_of(subject_word(name, "subject"))


def _guess_design(checks: Checks) -> None:
    """Where the user named neither subjects nor a time, guess which of the two the split was meant to keep apart."""
    rows, found = checks.rows, checks.rows.dataset.suspicions
    times = [rows.read_role(time=name) for name in found.times]
    times = [time for time in times if not time.missing.all()]
    key = _likely_key(checks)
    # A split that was plainly cut in time is about the future, in which the same subjects may come again.
    candidates = [(time, "The parts follow one another") for time in times if overlap.follows_training(rows, time)]
    if not key or overlap.shared_subjects(rows, codes_of(key)):
        doubtful = [time for time in times if time.name not in checks.settings.include]
        candidates += [
            (time, "The parts are separate periods") for time in doubtful if overlap.periods_out_of_order(rows, time)
        ]
        candidates += [
            (time, "A split by row flatters a model for later rows") for time in doubtful if found.flatters(time.name)
        ]
    if not candidates:
        checks.subjects = key
        return
    checks.time, why = candidates[0]
    name = checks.time.name
    division = found.division.changes if found.division else {}
    checks.settings = checks.settings.change(
        time=name, series=division.get("series") if division.get("time") == name else None
    )
    message = f"{why} in {quoted(name)}, so this is checked as a split by time."
    remedies = []
    if not overlap.follows_training(rows, checks.time):
        remedies.append(Remedy("The model is not for the future", {"include": [*checks.settings.include, name]}))
    checks.notices.append(Notice("time_guessed", message, (name,), remedies=tuple(remedies)))


def _likely_key(checks: Checks) -> Column | None:
    rows = checks.rows
    names = [key.name for key in rows.dataset.suspicions.keys if key.name not in rows.counters]
    # A study does not treat an ID that seldom repeats as a key. But the few IDs that do repeat may be on both sides.
    originals = checks.codes == np.arange(len(checks.codes))
    for name, why in rows.dataset.summary.excluded.items():
        is_an_id = why in (ID, COUNTER) and names_a_subject(name)
        if is_an_id and overlap.shared_subjects(rows, np.where(originals, codes_of(rows.columns[name]), -1)):
            names.append(name)
    return rows.read_role(group=names[0]) if names else None


def _check_subjects(checks: Checks, *, named: bool) -> None:
    if checks.subjects is None:
        return
    name, rows = checks.subjects.name, checks.rows
    noun, shared = subject_noun(name), overlap.shared_subjects(rows, codes_of(checks.subjects))
    if not shared:
        checks.apart = True
        if not named:
            message = f"{quoted(name)} looks like a key, and the split keeps each of these {noun} on one side."
            checks.notices.append(Notice("group_guessed", message, (name,)))
        return
    said = [each.words(noun, "is also in", "are also in") for each in shared]
    message = f"By {quoted(name)}, {joined(said)}."
    matters = named or (rows.dataset.suspicions.flatters(name) and name not in checks.settings.include)
    is_fault, remedies = shared[0].other == TRAIN and matters, []
    if is_fault:
        checks.apart = True
        checks.faults.append(Fault(said[0], f"on new {noun}"))
        message += f" A model can recognise them, which says nothing about new {noun}."
        if not named and name in rows.columns and name not in checks.settings.exclude:
            label = f"The model is only for these same {noun}"
            remedies.append(Remedy(label, {"include": [*checks.settings.include, name]}))
    elif not named and shared[0].other == TRAIN:
        message += f" That is a fault only if the model will be used on new {noun}."
        remedies.append(Remedy(f"It is for new {noun}", {"group": name}))
    checks.notices.append(Notice("shared_groups", message, (name,), _severity(is_fault), tuple(remedies)))


def _check_time(checks: Checks) -> None:
    if checks.time is None:
        _offer_time(checks)
        return
    name, early = checks.time.name, overlap.early_rows(checks.rows, checks.time)
    _offer_subjects(checks, name)
    if not early:
        return
    said = [each.words("rows", "is no later than", "are no later than") for each, _ in early]
    ends = joined(f"{words} (to {last})" for words, (_, last) in zip(said, early, strict=True))
    message, is_fault = f"By {quoted(name)}, {ends}.", early[0][0].other == TRAIN
    if is_fault:
        train, test = (checks.time.values[(checks.rows.part == part) & ~checks.time.missing] for part in (TRAIN, TEST))
        if len(test) and test.max() <= train.min() < train.max():
            said[0] = "the test set comes before training"
            message += " The test set comes before training, so the model learns from the future to predict the past."
        else:
            message += " The model learns from the very period that is meant to be its future."
        checks.faults.append(Fault(said[0], "on later rows"))
    checks.notices.append(Notice("time_overlap", message, (name,), _severity(is_fault)))


def _offer_time(checks: Checks) -> None:
    found = checks.rows.dataset.suspicions
    if not found.times or checks.settings.by != "auto":
        return
    message = (
        f"{listed(found.times)} {'holds' if len(found.times) == 1 else 'hold'} dates, and the parts do not follow one "
        "another in time. If the model will predict the future, this split lets it learn from later rows."
    )
    remedies = [Remedy(f"Check it by time, using {quoted(name)}", {"time": name}) for name in found.times[:3]]
    kept_whole = checks.subjects and not any(each.code == "shared_groups" for each in checks.notices)
    if found.series and not kept_whole:
        future = {"time": found.times[0], "series": found.series.name, "group": None}
        remedies.insert(0, Remedy(f"It predicts the future of these same {subject_noun(found.series.name)}", future))
    checks.notices.append(Notice("possible_time", message, found.times, remedies=tuple(remedies)))


def _offer_subjects(checks: Checks, time: str) -> None:
    """By time, subjects on both sides are right for a model of their own future, and wrong for any other."""
    key = None if checks.subjects or checks.settings.series else _likely_key(checks)
    shared = overlap.shared_subjects(checks.rows, codes_of(key)) if key else []
    if key is None or not shared:
        return
    noun = subject_noun(key.name)
    message = (
        f"By {quoted(key.name)}, {shared[0].words(noun, 'is also in', 'are also in')}. That is right if the model "
        f"predicts the future of these same {noun}, and a fault if it will be used on new ones."
    )
    remedies = [Remedy(f"It is for new {noun}", {"time": time, "group": key.name})]
    if key.name in checks.rows.columns and key.name not in checks.settings.exclude:
        remedies.insert(0, Remedy(f"It is for these same {noun}", {"time": time, "series": key.name}))
    checks.notices.append(Notice("possible_series", message, (key.name,), "warning", tuple(remedies)))


def _check_neighbours(checks: Checks) -> None:
    """Where no column says which rows belong together, the order of the rows may."""
    if checks.apart or checks.time or checks.settings.by == "row" or checks.faults[bool(checks.leaks) :]:
        return
    checks.interleaving = find_interleaving(checks.rows, checks.leaks, asked=checks.settings.by == "blocks")
    if checks.interleaving is None:
        return
    said = checks.interleaving.overlap.words("rows", "has its nearest row in", "have their nearest row in")
    message = (
        "Neighbouring rows of the training set are alike, as overlapping windows or repeated measurements are, and "
        f"the test rows lie in between them: {said}. A model can recognise them, which says nothing about new ones."
    )
    checks.faults.append(
        Fault("the test rows lie in between training rows that they resemble", "on whole blocks of rows")
    )
    remedy = Remedy("The model is only for rows in between these", {"by": "row"})
    checks.notices.append(Notice("dependent_rows", message, severity="grave", remedies=(remedy,)))


def _check_leaks(checks: Checks) -> None:
    """Leaks are looked for under the repaired study's settings."""
    dataset, settings = checks.rows.dataset, checks.study_settings()
    if settings.division not in ("row", "blocks"):
        with suppress(SplitsizeError):  # Nothing is left to study, which the repair will say.
            dataset = prepare(dataset.table, settings, as_given=True)
    checks.leaks = [name for name in dataset.suspicions.leaks.names if name not in settings.include]
    checks.notices += [notice for notice in dataset.notices if notice.code == "possible_leak"]
    if names := checks.leaks:
        clause = f"{listed(names)} {'gives' if len(names) == 1 else 'give'} the answer away"
        checks.faults.append(Fault(clause, f"without {listed(names)}"))


def _check_near_copies(checks: Checks) -> None:
    columns = [column for column in checks.compared if column.name not in checks.leaks and not column.is_text]
    times = [replace(checks.time, kind="date")] if checks.time else []
    rows, data = checks.rows, checks.rows.dataset.summary
    texts = [*data.of_kind("text"), *(name for name, why in data.excluded.items() if why == FREE_TEXT)]
    found = find_text_copies(rows, [rows.columns[name] for name in texts])
    found = checks.near_copies = found or find_near_copies(rows, [*columns, *times], checks.subjects)
    if found is None or not found.overlaps:
        return
    said = [each.words("rows", "has a near copy in", "have near copies in") for each in found.overlaps]
    made = counted(int(found.made.sum()), "row")
    message = (
        f"{joined(said)}: {made} of all parts {found.sign}. The model is tested on rows that it has all but seen. "
        "Split the real rows first, and make new rows from the training set alone."
    )
    checks.faults.append(Fault(said[0], "on the real rows alone", is_of_copies=True))
    checks.notices.append(Notice("near_copies", message, severity="grave"))


def _check_shifts(checks: Checks) -> None:
    rows, features = checks.rows, [BinnedColumn.of(column) for column in checks.compared]
    for part in rows.held_out:
        target = [] if part in rows.unlabelled else [BinnedColumn.of(rows.target)]
        found = find_shifts(rows, [*target, *features], part, checks.units[part])
        shifts = [describe_shift(rows, shift) for shift in found]
        checks.shifts += shifts
        checks.notices += shift_notices(shifts, rows.target.name)


def _severity(is_fault: bool) -> Severity:
    return "grave" if is_fault else "warning"
