"""From a table of actual values and predictions to a hold-out study."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from splitsize_core.advice.holdout_findings import HoldoutFindings
from splitsize_core.advice.targets import check_targets
from splitsize_core.curves.predictions import score_predictions
from splitsize_core.data import Table, find_column, prepare_predictions
from splitsize_core.data.pairing import named_positive, pair_columns, pairing_notices
from splitsize_core.errors import Notice, Remedy, SplitsizeError, gravest_first
from splitsize_core.fitting.fitter import Runtime
from splitsize_core.holdout_study.result import HoldoutStudy
from splitsize_core.modeling.metrics import METRICS, metric_for
from splitsize_core.output.progress import progress_bar
from splitsize_core.sampling.schemes import divide
from splitsize_core.settings import Settings, whole_number

RESAMPLES = 2_000
MAX_RESAMPLES = 100_000
_TRAINING_UNSEEN = Notice(
    "training_unseen",
    "This cannot see the training rows. If they share rows, subjects or dates with these, the score is too good. "
    "An audit of the split finds that out.",
)


def study_predictions(
    table: Table,
    columns: list[str],
    settings: Settings,
    *,
    classes: Mapping[str, Any] | None = None,
    names: Mapping[str, str] | None = None,
    sizes: Iterable[float] | None = None,
    resamples: int = RESAMPLES,
    jobs: int = Runtime.jobs,
) -> HoldoutStudy:
    """`classes` gives columns their class. The others go by their `names`, which by default are the table's."""
    resamples = whole_number("resamples", resamples, 20, MAX_RESAMPLES)
    dataset = prepare_predictions(table, settings, columns)
    # A count with few values looks like classes, until a metric for amounts or the predictions say otherwise.
    if settings.task is None and dataset.summary.task == "multiclass" and _predicts_amounts(dataset.features, settings):
        dataset = prepare_predictions(table, settings.change(task="regression"), columns)
    names = {find_column(table, column): column if names is None else names[column] for column in columns}
    chosen = {find_column(table, column): str(label) for column, label in (classes or {}).items()}
    if strays := [column for column in chosen if column not in names]:
        raise SplitsizeError(f'"{strays[0]}" has a class, but is not among the columns of predictions.')
    notices = []
    if settings.positive is None and (positive := named_positive(dataset, names)):
        dataset = prepare_predictions(table, settings.change(positive=positive), columns)
        other = next(iter(dataset.summary.classes))
        message = f'"{positive}" is taken as the positive class, as the predictions are named after it.'
        remedy = Remedy(f'Make "{other}" the positive class', {"positive": other})
        notices.append(Notice("positive_guessed", message, (str(dataset.summary.target),), remedies=(remedy,)))
    data, models = dataset.summary, pair_columns(dataset, chosen, names)
    metric = metric_for(settings, dataset)
    check_targets(settings, metric)
    settings = settings.change(target=data.target, task=data.task, positive=data.positive, metric=metric.name)
    with progress_bar() as bar:
        scheme, threads = divide(dataset, settings), Runtime(jobs=jobs).threads
        scored = score_predictions(dataset, scheme, models, metric, sizes, resamples, threads, bar.update)
    notices += [_TRAINING_UNSEEN, *dataset.notices, *scored.notices, *pairing_notices(models, names)]
    notices += [doubt.notice for doubt in scored.doubts]
    return HoldoutStudy(HoldoutFindings(data, settings, scored), tuple(models), gravest_first(notices))


def _predicts_amounts(predictions: pd.DataFrame, settings: Settings) -> bool:
    if settings.metric in METRICS:
        return METRICS[settings.metric].reads == "values"
    first = predictions.iloc[:, 0]
    return len(predictions.columns) <= 2 and first.dtype.kind == "f" and first.max() > 1 and bool((first % 1).any())
