"""The metric of a study, set up for its classes."""

import numpy as np
import pandas as pd

from splitsize_core.datasets.dataset import Dataset
from splitsize_core.errors import SplitsizeError
from splitsize_core.models.own_data import own_labels
from splitsize_core.settings import Settings
from splitsize_core.stats.metrics import METRICS, choose_metric, metric_named, options_in
from splitsize_core.stats.metrics.metric import Metric, MetricOptions
from splitsize_core.stats.metrics.scorers import require_higher_is_better, scorer_metric


def metric_for(settings: Settings, dataset: Dataset) -> Metric:
    """The metric with the user's options, once it is known to suit these rows."""
    task, options = f"{dataset.summary.task}", options_in(settings)
    metric = choose_metric(settings.metric, task)
    if metric.name not in METRICS:
        metric = scorer_metric(settings.metric, task, options, own_labels(dataset))
        if not isinstance(settings.metric, str):
            require_higher_is_better(metric, dataset.outcome)
        return metric
    # Options that it does not use are left at their defaults, so that they change neither the cache nor the JSON.
    used = {name: getattr(options, name) for name in metric.settings_used(task)}
    if metric.ceiling_for is not None:
        used["prevalence"] = dataset.outcome.mean
    if "ranks" in metric.takes:
        used["ranks"] = _ranks(dataset, metric)
    metric = metric_named(metric.name, MetricOptions(**used))
    metric.check(dataset.y, metric.options)
    return metric


def _ranks(dataset: Dataset, metric: Metric) -> tuple[int, ...]:
    column, typed = dataset.table.cells[dataset.summary.target], list(dataset.summary.classes)
    if isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.ordered:
        places = column.dtype.categories.get_indexer(own_labels(dataset))
    else:
        places = pd.to_numeric(pd.Series(typed), errors="coerce").to_numpy()
    if np.isnan(places).any():
        raise SplitsizeError(
            f'The {metric.label} needs ordered labels, and "{typed[int(np.isnan(places).argmax())]}" has no place '
            "in an order. Write the labels as numbers, give an ordered category from Python, or choose kappa."
        )
    return tuple(np.argsort(np.argsort(places)).tolist())
