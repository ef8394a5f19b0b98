"""An audit from end to end: the checks, the score that the split shows, and the price of its faults."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from splitsize_core.audit.checks import Checks, Fault, check_split
from splitsize_core.audit.joint_shift import tell_parts_apart
from splitsize_core.audit.overlap import SharedRows, codes_of
from splitsize_core.audit.parts import NO_PART, PART_WORDS, TEST, TRAIN, GivenSplit
from splitsize_core.audit.scoring import Scored, Scorer, also_later, given_design, latest_rows, rotating
from splitsize_core.data import DataSummary, Table, prepare, source_column
from splitsize_core.data.checks.copies import NOTABLE_SHARE
from splitsize_core.data.checks.unusable import COUNTER
from splitsize_core.errors import Notice, Severity, SplitsizeError, gravest_first
from splitsize_core.fitting.fitter import Runtime
from splitsize_core.intervals.bands import Band
from splitsize_core.modeling.learner import choose_learner
from splitsize_core.modeling.metrics import Metric, MetricOptions, metric_for, metric_named
from splitsize_core.output.rounding import share, with_range
from splitsize_core.sampling.final_split import PARTS
from splitsize_core.sampling.folds import FOLDS
from splitsize_core.sampling.schemes import divide
from splitsize_core.scheduling.tracker import Progress
from splitsize_core.settings import Settings

NO_SCORE = "The test set gives no score."
MANY_COPIES = 0.1
"""Of a held-out part. So many copied rows spoil it for any model that can memorise, whatever the chosen one gains."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Audited:
    """All that an audit found."""

    data: DataSummary
    table: Table
    settings: Settings
    group: str | None
    sound_settings: Settings
    """For a study of all the rows that has none of the faults."""
    model_label: str
    metric_options: MetricOptions
    parts: list[dict[str, Any]]
    faults: tuple[Fault, ...]
    score: Band | None
    fair_score: Band | None
    target_margin: float | None
    rows_for_margin: int | None
    shifts: list[dict[str, Any]]
    parts_auc: float | None
    notices: tuple[Notice, ...]

    @property
    def metric(self) -> Metric:
        return metric_named(f"{self.settings.metric}", self.metric_options)


def run_audit(
    split: GivenSplit,
    settings: Settings,
    group: str | None,
    runtime: Runtime,
    report: Callable[[Progress], None] = lambda _: None,
) -> Audited:
    checks = check_split(split, settings, group)
    rows, confidence = checks.rows, settings.confidence
    settings, data = rows.settings, rows.dataset.summary
    metric = metric_for(settings, rows.dataset)
    learner = choose_learner(settings.model, settings.model_params, f"{data.task}", metric)
    scorer = Scorer(learner, metric, settings.seed, runtime, report)
    doubtful = [shared for shared in checks.shared_rows if _could_lift(shared)]
    scorer.planned = 2 + 2 * len(doubtful) + (FOLDS if checks.faults or doubtful else 0)

    parts_auc, notices = tell_parts_apart(checks, scorer)
    score = target_margin = rows_for_margin = fair_score = None
    with _or_notice(notices, NO_SCORE):
        if TEST not in rows.unlabelled:
            scored = _score_given(checks, scorer, TEST)
            score = scored.band(confidence)
            target_margin = settings.margin or metric.default_margin(score.mean)
            rows_for_margin = scored.noise.rows_for(target_margin, metric, confidence)
    for shared in checks.shared_rows:
        _judge_shared_rows(checks, scorer, shared)
    sound = _sound_settings(checks)
    with _or_notice(notices, "There is no fair score."):
        if checks.faults:
            fair_score = _score_fairly(checks, scorer, sound).band(confidence)
    scorer.finish()
    if rows.unlabelled:
        sets = " and ".join(PART_WORDS[part] for part in rows.unlabelled)
        message = f'The {sets} rows have no "{data.target}", so only the checks that need no target were made on them.'
        notices.append(Notice("no_target", message, (f"{data.target}",)))
    if settings.time is not None and score is not None:
        notices += [replace(caveat, severity="info") for caveat in divide(rows.dataset, settings).caveats]
    return Audited(
        data=replace(data, excluded=data.excluded | dict.fromkeys(rows.counters, COUNTER)),
        table=rows.dataset.table,
        settings=settings.change(task=data.task, positive=data.positive, metric=metric.name, model=learner.name),
        group=checks.subjects.name if checks.subjects else None,
        sound_settings=sound,
        model_label=learner.label,
        metric_options=metric.options,
        parts=_parts(checks, split),
        faults=tuple(checks.faults),
        score=score,
        fair_score=fair_score,
        target_margin=target_margin,
        rows_for_margin=rows_for_margin,
        shifts=checks.shifts,
        parts_auc=parts_auc,
        notices=gravest_first(_each_once([*checks.notices, *notices, *scorer.notices])),
    )


@contextmanager
def _or_notice(notices: list[Notice], lack: str) -> Iterator[None]:
    """What the checks found stands, even where no model can be scored."""
    try:
        yield
    except SplitsizeError as error:
        notices.append(Notice("not_scored", f"{lack} {error}", severity="warning"))


def _each_once(notices: list[Notice]) -> list[Notice]:
    return list({notice.message: notice for notice in notices}.values())


def _score_given(checks: Checks, scorer: Scorer, part: int, without: SharedRows | None = None) -> Scored:
    rows = checks.rows
    places = rows.places(rows.dataset)
    training = rows.part[places] == TRAIN
    design = given_design(rows.dataset, training, rows.part[places] == part)
    if without:
        design.reduced = [np.flatnonzero(training & ~without.twins[places])]
    return scorer.score(rows.dataset, divide(rows.dataset, rows.settings), design)


def _could_lift(shared: SharedRows) -> bool:
    return shared.other == TRAIN and shared.share >= NOTABLE_SHARE and not shared.coincide


def _judge_shared_rows(checks: Checks, scorer: Scorer, shared: SharedRows) -> None:
    """They are a fault if the model scores worse on the same rows once their twins are taken out of training."""
    settings, label = checks.rows.settings, scorer.metric.label
    clause = shared.words("rows", "is also in", "are also in")
    is_fault, said = False, "That is too few to matter."
    severity: Severity = "warning" if shared.share >= NOTABLE_SHARE and not shared.coincide else "info"
    if shared.coincide:
        said = "They look like different cases that happen to match, as new rows will too."
    elif shared.other != TRAIN and severity == "warning":
        said = "A model chosen on those rows has an edge in the test."
    elif _could_lift(shared):
        said = "If they are the same case twice, they flatter a model that memorises."
        is_fault = shared.share >= MANY_COPIES and (shared.copied or shared.count == shared.total)
        with _or_notice(checks.notices, "What the shared rows do to the score could not be measured."):
            if shared.part not in checks.rows.unlabelled:
                scored = _score_given(checks, scorer, shared.part, shared)
                lift, mean = scored.lift(settings.confidence), scored.band(settings.confidence).mean
                if lift.low > 0 and lift.mean > (settings.tolerance or scorer.metric.default_tolerance(mean)):
                    is_fault, said = True, f"Having trained on them improves {label} by {with_range(lift)}."
                else:
                    said = f"This model's {label} gains no clear amount from them: {with_range(lift)}. {said}"
    if is_fault:
        severity = "grave"
        checks.faults.append(Fault(clause, "on new rows", {"duplicates": "together"}))
    message = f"{clause}, equal in every feature used ({share(shared.share)}). {said}"
    checks.notices.insert(0, Notice("shared_rows", message, severity=severity))


def _sound_settings(checks: Checks) -> Settings:
    settings = checks.rows.settings
    for fault in checks.faults:
        settings = settings.change(**fault.repair)
    if any(_could_lift(shared) for shared in checks.shared_rows):
        settings = settings.change(duplicates="together")
    return settings


def _score_fairly(checks: Checks, scorer: Scorer, sound: Settings) -> Scored:
    rows, subjects, time = checks.rows, checks.subjects, checks.time
    counts = np.bincount(rows.part[rows.part != NO_PART], minlength=len(PARTS))
    train_share, test_share = counts[[TRAIN, TEST]] / counts.sum()
    if subjects and time:
        key = source_column(rows.dataset.table, subjects.name)
        left_out = [name for name in sound.exclude if name != key]
        kept = [name for name in sound.include if name != time.name]
        sound = sound.change(group=subjects.name, time=None, exclude=[*left_out, time.name], include=kept)
    dataset = prepare(rows.dataset.table, sound)
    scheme, places = divide(dataset, sound), rows.places(dataset)
    only_leaks = all("exclude" in fault.repair for fault in checks.faults)
    if only_leaks and TEST not in rows.unlabelled:
        design = given_design(dataset, rows.part[places] == TRAIN, rows.part[places] == TEST)
    elif subjects and time:
        design = also_later(rotating(scheme, 1), time.values[places], test_share)
    elif time:
        design = latest_rows(dataset, scheme, train_share, test_share)
    else:
        design = rotating(scheme, counts[TRAIN] / len(dataset.y))
    return scorer.score(dataset, scheme, design)


def _parts(checks: Checks, split: GivenSplit) -> list[dict[str, Any]]:
    rows, parts = checks.rows, []
    for name, file in split.files.items():
        inside = rows.part == PARTS.index(name)
        subjects = codes_of(checks.subjects)[inside] if checks.subjects else None
        count = None if subjects is None else len(np.unique(subjects[subjects >= 0]))
        parts.append({"part": name, "file": file, "rows": int(inside.sum()), "subjects": count})
    return parts
