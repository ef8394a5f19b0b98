"""An audit from end to end: the checks, the score on the given split, and the score without the split's faults."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from splitsize_core.api.audit.checks import Checks, check_split
from splitsize_core.api.audit.joint_shift import tell_parts_apart
from splitsize_core.api.audit.overlap import SharedRows, codes_of
from splitsize_core.api.audit.parts import TEST, TRAIN, GivenSplit
from splitsize_core.api.audit.repair import find_repair
from splitsize_core.api.audit.scoring import SplitScoring, as_given, fair_design
from splitsize_core.checks.dependence.copies import NOTABLE_SHARE
from splitsize_core.datasets.unusable import COUNTER
from splitsize_core.engine.fitting.fitter import Runtime
from splitsize_core.engine.scheduling.column_removal import COLUMNS_REMOVED
from splitsize_core.engine.scheduling.tracker import Progress, Tracker
from splitsize_core.errors import Notice, Severity, SplitsizeError, gravest_first, private
from splitsize_core.models.learner import choose_learners
from splitsize_core.models.study_metric import metric_for
from splitsize_core.present.files.document import plain
from splitsize_core.present.sentences.rounding import share, with_range
from splitsize_core.present.sentences.schemes import scheme_words
from splitsize_core.results.advice.goals import check_targets, tolerance_for
from splitsize_core.results.audit_record import AuditRecord, Fault
from splitsize_core.results.score_findings import OneTestFindings
from splitsize_core.settings import AUDIT_FIELDS, Settings
from splitsize_core.splitting.final_split import PART_WORDS, PARTS, Layout
from splitsize_core.splitting.folds import FOLDS

FIELDS = tuple(name for name in AUDIT_FIELDS if name != "group")
"""The settings that bear on an audit. The subjects' column is given apart from them."""
MANY_COPIES = 0.1
"""If this share of a held-out part is copied from training, that is a fault even if the chosen model gains nothing."""


def run_audit(
    split: GivenSplit, asked: Settings, group: str | None, runtime: Runtime, report: Callable[[Progress], None]
) -> AuditRecord:
    """Check the split and score a model on it. The findings of the checks are returned even if scoring fails."""
    checks = check_split(split, asked, group)
    rows, settings, confidence = checks.rows, checks.settings, asked.confidence
    data, metric = rows.dataset.summary, metric_for(settings, rows.dataset)
    check_targets(settings, metric)
    [learner] = choose_learners(settings, f"{data.task}", metric, len(data.classes))
    doubtful = sum(shared.could_lift for shared in checks.shared_rows)
    tracker = Tracker(data.rows, report)
    # A first guess at the fits, for the progress bar. Folds are needed for a fair score and to choose a candidate.
    rounds = 4 + 2 * doubtful + FOLDS * (bool(checks.faults or doubtful) + (len(learner.candidates) > 1))
    tracker.expected = COLUMNS_REMOVED + rounds * len(learner.to_fit)
    scoring = SplitScoring(learner, metric, settings.seed, runtime, tracker)

    parts_auc, notices = tell_parts_apart(checks, scoring)
    score = unscored = target_margin = rows_for_margin = fair_score = None
    try:
        if TEST not in rows.unlabelled:
            rows_above = 0 if split.part_column else int(np.argmax(split.part == TEST))
            curves, noise = scoring.score(rows.dataset, *as_given(checks, rows.dataset, TEST), rows_above=rows_above)
            layout = Layout("rows", curves.scored_rows, tuple(data.classes.values()), ())
            found = OneTestFindings(data, settings, layout, curves, noise, ())
            score, target_margin, rows_for_margin = found.score, found.target_margin, found.test_rows_for_margin
    except SplitsizeError as error:
        unscored = str(error)
        notices.append(_not_scored("The test set gives no score.", error))
    reliance = []
    try:
        if score is not None:
            scheme, given = as_given(checks, rows.dataset, TEST)
            reliance = scoring.reliance(rows.dataset, scheme, given, score.mean, confidence)
    except SplitsizeError as error:
        notices.append(
            Notice("reliance_failed", f"What the score rests on could not be measured here.{private(f' {error}')}")
        )
    for shared in checks.shared_rows:
        _judge_shared_rows(checks, scoring, shared)
    try:
        if checks.faults:
            curves, _ = scoring.score(*fair_design(checks))
            fair_score = curves.band(curves.largest, confidence)
    except SplitsizeError as error:
        notices.append(_not_scored("There is no fair score.", error))
    tracker.expected = 0
    tracker.send()
    if rows.unlabelled:
        sets = " and ".join(PART_WORDS[part] for part in rows.unlabelled)
        message = f'The {sets} rows have no "{data.target}", so only the checks that need no target were made on them.'
        notices.append(Notice("no_target", message, (f"{data.target}",)))
    if score is not None:
        notices += [replace(caveat, severity="info") for caveat in scheme_words(settings).caveats]
    key = checks.subjects.name if checks.subjects else None
    notices = list({notice.message: notice for notice in (*checks.notices, *notices, *scoring.notices)}.values())
    excluded = data.excluded | dict.fromkeys(rows.counters, COUNTER)
    chosen = {"task": data.task, "positive": data.positive, "metric": metric.name, "model": learner.name}
    return AuditRecord(
        data=replace(
            data,
            excluded=excluded,
            by=checks.study_settings().division,
            group=key if checks.apart else None,
            **settings.pick(("time", "series")),
        ),
        settings=settings.change(**chosen, margin=settings.margin and target_margin),
        asked=_as_keywords(split, asked, group),
        key=key,
        repair=find_repair(checks),
        rewritten=split.rewritten,
        model_label=learner.label,
        metric_options=metric.options,
        parts=_parts(checks, split),
        faults=tuple(checks.faults),
        score=score,
        reliance=reliance,
        unscored=unscored,
        fair_score=fair_score,
        target_margin=target_margin,
        rows_for_margin=rows_for_margin,
        marked_shifts=checks.shifts,
        parts_auc=parts_auc,
        notices=gravest_first(map(_with_usable_remedies, notices)),
    )


def _not_scored(lack: str, error: SplitsizeError) -> Notice:
    return Notice("not_scored", f"{lack} {error}", severity="warning")


def _with_usable_remedies(notice: Notice) -> Notice:
    """A study's remedy may set something that an audit has no option for."""
    return replace(
        notice, remedies=tuple(each for each in notice.remedies if each.changes.keys() <= {*FIELDS, "group"})
    )


def _judge_shared_rows(checks: Checks, scoring: SplitScoring, shared: SharedRows) -> None:
    """Report shared rows. They are a fault if the model scores worse once their copies are removed from training."""
    settings, dataset, label = checks.settings, checks.rows.dataset, scoring.metric.label
    clause = shared.words("rows", "is also in", "are also in")
    is_fault, said = False, "That is too few to matter."
    severity: Severity = "warning" if shared.share >= NOTABLE_SHARE and not shared.coincide else "info"
    if shared.coincide:
        said = "They look like different cases that happen to match, as new rows will too."
    elif settings.duplicates == "keep":
        severity, said = "info", "You chose to keep equal rows as separate cases."
    elif shared.other != TRAIN and severity == "warning":
        said = "A model chosen on those rows has an edge in the test."
    elif shared.could_lift:
        said = "If they are the same case twice, they flatter a model that memorises."
        is_fault = shared.share >= MANY_COPIES and (shared.copied or shared.count == shared.total)
        try:
            if shared.part not in checks.rows.unlabelled:
                _, without_twins = as_given(checks, dataset, shared.part, shared.twins)
                curves, _ = scoring.score(dataset, *as_given(checks, dataset, shared.part), without_twins)
                [whole], [reduced] = curves.models.values()
                lift = curves.gain(whole, reduced, settings.confidence)
                if lift.low > 0 and lift.mean > tolerance_for(settings, scoring.metric, whole.mean):
                    is_fault, said = True, f"Having trained on them improves {label} by {with_range(lift)}."
                else:
                    said = f"This model's {label} gains no clear amount from them: {with_range(lift)}. {said}"
        except SplitsizeError as error:
            checks.notices.append(_not_scored("What the shared rows do to the score could not be measured.", error))
    if is_fault:
        severity = "grave"
        checks.faults.append(Fault(clause, "on new rows", is_of_copies=True))
    message = f"{clause}, equal in every feature used ({share(shared.share)}). {said}"
    checks.notices.insert(0, Notice("shared_rows", message, severity=severity))


def _as_keywords(split: GivenSplit, settings: Settings, group: str | None) -> dict[str, Any]:
    if split.has_frames or not all(isinstance(each, str | None) for each in (settings.model, settings.metric)):
        return {}
    files = {"train": split.table.name, "part_column": split.part_column} if split.part_column else split.files
    chosen = {name: value for name, value in settings.pick(FIELDS).items() if value != getattr(Settings(), name)}
    return dict(plain(files | chosen | ({} if group is None else {"group": group})))


def _parts(checks: Checks, split: GivenSplit) -> list[dict[str, Any]]:
    rows, parts = checks.rows, []
    for name, file in split.files.items():
        inside = rows.part == PARTS.index(name)
        subjects = codes_of(checks.subjects)[inside] if checks.subjects else None
        count = None if subjects is None else len(np.unique(subjects[subjects >= 0]))
        parts.append({"part": name, "file": file, "rows": int(inside.sum()), "subjects": count})
    return parts
