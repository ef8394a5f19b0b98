"""From a table of predictions, or of scores for single items, to a hold-out study."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from splitsize_core.api.holdout.result import HoldoutStudy
from splitsize_core.arrays import Values
from splitsize_core.checks.predictions.prediction_columns import read_predictions
from splitsize_core.checks.survey_weights import unused_weight_notices
from splitsize_core.datasets.dataset import Dataset
from splitsize_core.datasets.predictions.confidence_scores import with_confidence_as_probability
from splitsize_core.datasets.predictions.item_scores import prepare_item_scores
from splitsize_core.datasets.predictions.long_scores import as_wide, find_long_form
from splitsize_core.datasets.predictions.pairing import (
    ModelColumns,
    model_names,
    pair_columns,
    pair_named_models,
    pairing_notices,
)
from splitsize_core.datasets.predictions.prediction_tables import MAX_MODELS, prepare_predictions, without_used
from splitsize_core.datasets.predictions.repeated_cases import find_cases
from splitsize_core.datasets.predictions.sideways_scores import find_models_in_rows, turned
from splitsize_core.datasets.roles import with_exact_names
from splitsize_core.engine.curves.predictions import score_predictions
from splitsize_core.engine.fitting.fitter import Runtime
from splitsize_core.errors import Notice, Remedy, SplitsizeError, gravest_first
from splitsize_core.models.study_metric import metric_for
from splitsize_core.options import whole_number
from splitsize_core.present.progress import progress_bar
from splitsize_core.present.sentences.behaviour import calibration_notices
from splitsize_core.present.sentences.holdout import repeated_cases
from splitsize_core.present.sentences.schemes import scheme_words
from splitsize_core.results.advice.goals import check_targets
from splitsize_core.results.holdout_findings import HoldoutFindings
from splitsize_core.settings import Settings
from splitsize_core.splitting.schemes import divide
from splitsize_core.stats.metrics import METRICS, Metric
from splitsize_core.stats.metrics.items import item_metric
from splitsize_core.tables.table import Table, find_column
from splitsize_core.wording import listed

RESAMPLES = 2_000
MAX_RESAMPLES = 100_000
# Rows that repeat a case do so for every model, so a few models are enough to find them.
_MODELS_COMPARED = 5
_TRAINING_UNSEEN = Notice(
    "training_unseen",
    "This cannot see the training rows. If they share rows, subjects or dates with these, the score is too good. "
    "An audit of the split finds that out.",
)
# Each of these notices is about one model, and may be repeated for hundreds.
_ABOUT_ONE_MODEL = ("class_columns", "confidence_scores", "hard_labels", "unknown_labels", "worse_than_guessing")


def study_predictions(
    table: Table,
    columns: list[str],
    settings: Settings,
    *,
    classes: Mapping[str, Any] | None = None,
    names: Mapping[str, str] | None = None,
    owners: Mapping[str, list[str]] | None = None,
    sizes: Iterable[float] | None = None,
    resamples: int = RESAMPLES,
    jobs: int = Runtime.jobs,
) -> HoldoutStudy:
    """Scores these columns against the target of the settings.

    Parameters
    ----------
    table, columns, settings
        The file, its columns of predictions, and the other choices.
    classes
        The class that a column's scores are for. A column that is not listed goes by its name.
    names
        What the user calls each column, where that differs from its name in the table.
    owners
        Each model's name and columns, where the user gave them. Otherwise they are worked out.
    sizes, resamples, jobs
        As for `size_holdout`.
    """
    settings = with_exact_names(table, settings)
    dataset = prepare_predictions(table, settings, columns)
    # A count with few values looks like classes, until a metric for amounts or the predictions say otherwise.
    if settings.task is None and dataset.summary.task == "multiclass" and _predicts_amounts(dataset.features, settings):
        dataset = prepare_predictions(table, settings.change(task="regression"), columns)
    names = {find_column(table, column): column if names is None else names[column] for column in columns}
    chosen = {find_column(table, column): str(label) for column, label in (classes or {}).items()}
    if strays := [column for column in chosen if column not in names]:
        raise SplitsizeError(f'"{strays[0]}" has a class, but is not among the columns of predictions.')
    dataset, confidences = with_confidence_as_probability(dataset, chosen)
    dataset = replace(dataset, notices=tuple(without_used(dataset.notices, confidences.values())))
    chosen |= dict.fromkeys(confidences, str(dataset.summary.positive))
    models = pair_named_models(dataset, chosen, names, owners) if owners else pair_columns(dataset, chosen, names)
    data, metric = dataset.summary, metric_for(settings, dataset)
    settings = settings.change(target=data.target, task=data.task, positive=data.positive)
    study = _study(dataset, settings, metric, models, names, sizes, resamples, jobs)
    doubts = [doubt.notice for doubt in study._findings.doubts]
    # Predictions that were misread are miscalibrated too, but recalibrating them is not the remedy.
    main = next(model for model in study.models if model.label == study._findings.model_label)
    is_misread = any(doubt.columns == main.columns for doubt in doubts)
    off = [] if is_misread else calibration_notices(study._findings, columns=main.columns)
    notices = [_TRAINING_UNSEEN, *study.notices, *pairing_notices(models, names), *doubts, *off]
    notices += unused_weight_notices(dataset)
    return replace(study, notices=gravest_first(_merged(notices, models) if len(models) > 2 else notices))


def study_item_scores(
    table: Table,
    columns: Sequence[str],
    settings: Settings,
    *,
    item_column: str | None = None,
    model_column: str | None = None,
    sizes: Iterable[float] | None = None,
    resamples: int = RESAMPLES,
    jobs: int = Runtime.jobs,
) -> HoldoutStudy:
    """Ranks models by the scores that they have on single items. The settings' target is not used.

    Parameters
    ----------
    table, settings
        The file and the other choices.
    columns
        The columns of scores. If there are none, they are found from the file.
    item_column, model_column
        For a table in long form, or with a row for each model. By default they are found from the file.
    sizes, resamples, jobs
        As for `size_holdout`.
    """
    settings = settings.change(target=None, task=None, positive=None)
    keys = [item_column and find_column(table, item_column)]
    if item_column is None and (model := find_models_in_rows(table, settings, model_column)):
        table, columns = turned(table, settings, model, columns)
    elif form := find_long_form(table, settings, columns, item_column, model_column):
        (table, columns), keys = as_wide(table, settings, form), [form.item]
    settings = with_exact_names(table, settings)
    dataset = prepare_item_scores(table, settings, columns)
    dataset = replace(dataset, notices=tuple(without_used(dataset.notices, keys)))
    names = {column: column for column in dataset.features}
    metric = item_metric(settings.metric, dataset.features.to_numpy())
    study = _study(dataset, settings, metric, [ModelColumns((name,)) for name in names], names, sizes, resamples, jobs)
    notices = list(study.notices)
    if settings.metric is None and metric.name == "mean_score":
        message = "A higher score is taken to be better."
        notices.append(Notice("item_scores", message, remedies=(Remedy("Lower is better", {"metric": "mean_loss"}),)))
    return replace(study, notices=gravest_first(notices))


def _study(
    dataset: Dataset,
    settings: Settings,
    metric: Metric,
    models: list[ModelColumns],
    names: Mapping[str, str],
    sizes: Iterable[float] | None,
    resamples: int,
    jobs: int,
) -> HoldoutStudy:
    """With the notices of the data and of the scoring, in no order yet."""
    resamples = whole_number("resamples", resamples, 20, MAX_RESAMPLES)
    if len(models) > MAX_MODELS:
        raise SplitsizeError(f"These are {len(models):,} models, and the limit is {MAX_MODELS}. Leave some out.")
    check_targets(settings, metric)
    settings, own_names = settings.change(metric=metric.name), model_names(models, names)
    if len(models) > 2:
        models = [replace(model, name=name) for model, name in zip(models, own_names, strict=True)]

    def measured(dataset: Dataset, settings: Settings, sizes: Iterable[float] | None) -> HoldoutStudy:
        # Cases and blocks that no column names are resampled as those that one does.
        divided = settings.change(by="auto", group=dataset.summary.group, time=dataset.summary.time)
        scheme, caveats = divide(dataset, divided), scheme_words(divided).caveats
        with progress_bar() as bar:
            threads = Runtime(jobs=jobs).threads
            scored = score_predictions(dataset, scheme, models, metric, sizes, resamples, threads, bar.update)
        findings = HoldoutFindings(dataset, settings, scored, own_names)
        return HoldoutStudy(findings, tuple(models), (*dataset.notices, *scored.notices, *caveats))

    is_open = settings.group is None and settings.time is None
    if is_open and settings.by == "blocks":
        summary = replace(dataset.summary, time="row order", by="blocks")
        dataset = replace(dataset, summary=summary, times=np.arange(len(dataset.y), dtype=float))
    merit = partial(_merit, dataset, models, metric)
    cases = find_cases(dataset, merit) if is_open and settings.by == "auto" else None
    if cases is None:
        return measured(dataset, settings, sizes)
    by_row = measured(dataset, settings.change(segment=None), [1]).score
    summary = replace(dataset.summary, group=cases.column or "case", by="subject")
    dataset = replace(dataset, summary=summary, groups=cases.of_row)
    study = measured(dataset, settings.change(group=cases.column), sizes)
    study._findings.by_row = by_row
    decision = Notice(
        "repeated_cases",
        repeated_cases(study._findings),
        (cases.column,) if cases.column else (),
        applied={"group": cases.column} if cases.column else {"by": "auto"},
        undo={"by": "row"},
    )
    others = [notice for notice in without_used(study.notices, [cases.column]) if notice.code != "possible_group"]
    return replace(study, notices=(decision, *others))


def _merit(dataset: Dataset, models: list[ModelColumns], metric: Metric) -> Values:
    """How well the first models do on each row: the rank among the rows of its class, centred on 0."""
    y, count = dataset.y, len(dataset.summary.classes)
    merits = {}
    for model in models[:_MODELS_COMPARED]:
        predictions = read_predictions(dataset, model, metric, [])
        if dataset.summary.target is None:
            merits[model.label] = predictions
        elif count > 2:
            merits[model.label] = predictions[np.arange(len(y)), y]
        else:
            merits[model.label] = predictions * (2 * y - 1) if count else -np.abs(y - predictions)
    classes = y if count else np.zeros(len(y))
    ranks = pd.DataFrame(merits).groupby(classes).rank(pct=True)
    return np.asarray((ranks - ranks.groupby(classes).transform("mean")).sum(axis=1))


def _predicts_amounts(predictions: pd.DataFrame, settings: Settings) -> bool:
    if settings.metric in METRICS:
        return METRICS[settings.metric].reads == "values"
    first = predictions.iloc[:, 0]
    return len(predictions.columns) <= 2 and first.dtype.kind == "f" and first.max() > 1 and bool((first % 1).any())


def _merged(notices: list[Notice], models: list[ModelColumns]) -> list[Notice]:
    """One notice for all the models that would each have the same one."""
    model_of = {column: model for model in models for column in model.columns}
    alike: dict[Any, list[Notice]] = {}
    for place, notice in enumerate(notices):
        is_repeated = notice.code in _ABOUT_ONE_MODEL
        kind = (notice.code, notice.severity, model_of[notice.columns[0]].classes) if is_repeated else place
        alike.setdefault(kind, []).append(notice)
    merged = []
    for first, *others in alike.values():
        if others:
            names = listed(model_of[other.columns[0]].label for other in others)
            columns = tuple(column for notice in (first, *others) for column in notice.columns)
            first = replace(first, message=f"{first.message} The same goes for {names}.", columns=columns)
        merged.append(first)
    return merged
