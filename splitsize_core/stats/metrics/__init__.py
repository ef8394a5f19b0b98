"""Every metric, one entry each in the file of its kind."""

from functools import cache
from typing import Any

from splitsize_core.errors import SplitsizeError, not_one_of
from splitsize_core.settings import Settings
from splitsize_core.stats.metrics import items, labels, losses, ranking
from splitsize_core.stats.metrics.metric import Metric, MetricOptions
from splitsize_core.stats.metrics.scorers import is_scorer_name, scorer_entry, scorer_metric
from splitsize_core.tasks import TASKS

__all__ = [
    "METRICS",
    "Metric",
    "MetricOptions",
    "choose_metric",
    "metric_for",
    "metric_named",
    "metrics_for",
    "options_in",
]

_ENTRIES: dict[str, Metric] = {
    metric.name: metric for kind in (ranking, labels, losses, items) for metric in kind.ENTRIES
}
METRICS: dict[str, Metric] = {
    name: metric.with_options(MetricOptions()) for name, metric in _ENTRIES.items() if metric.tasks
}
"""Those that score predictions against a target."""


def metrics_for(task: str) -> list[str]:
    """The names that suit a task, its default first."""
    suited = [name for name, metric in METRICS.items() if task in metric.tasks]
    return sorted(suited, key=lambda name: name != TASKS[task].default_metric)


@cache
def metric_named(name: str, options: MetricOptions) -> Metric:
    """For reading measurements that were made with it. Any unknown name is a user's scorer."""
    return _ENTRIES[name].with_options(options) if name in _ENTRIES else scorer_entry(name, options)


def options_in(settings: Settings) -> MetricOptions:
    return MetricOptions(**settings.pick(("threshold", "top", "specificity")))


def choose_metric(name: Any, task: str) -> Metric:
    """A name or a scorer, at its default options."""
    if name is None:
        return METRICS[TASKS[task].default_metric]
    if not isinstance(name, str) or (name not in METRICS and is_scorer_name(name)):
        return scorer_metric(name, task, MetricOptions())
    if name not in METRICS:
        raise not_one_of(f"For a {task} task, the metric", name, metrics_for(task))
    if task not in METRICS[name].tasks:
        raise SplitsizeError(
            f'The metric "{name}" does not suit a {task} task. Choose one of {", ".join(metrics_for(task))}, '
            "or change the task."
        )
    return METRICS[name]
