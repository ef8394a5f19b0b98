"""Every metric, one entry each in the file of its kind."""

from functools import cache
from typing import Any

from splitsize_core.errors import SplitsizeError, not_one_of
from splitsize_core.settings import PROFIT, Settings
from splitsize_core.stats.metrics import items, labels, losses, money, ranking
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
    metric.name: metric for kind in (ranking, labels, losses, money, items) for metric in kind.ENTRIES
}
METRICS: dict[str, Metric] = {
    name: metric.with_options(MetricOptions()) for name, metric in _ENTRIES.items() if metric.tasks
}
"""Those that score predictions against a target."""


def metrics_for(task: str) -> list[str]:
    """The names that suit a task, its default first. Profit is asked for by its two amounts, and not by name."""
    suited = [name for name, metric in METRICS.items() if task in metric.tasks and name != PROFIT]
    return sorted(suited, key=lambda name: name != TASKS[task].default_metric)


@cache
def metric_named(name: str, options: MetricOptions) -> Metric:
    """For reading measurements that were made with it. Any unknown name is a user's scorer."""
    return _ENTRIES[name].with_options(options) if name in _ENTRIES else scorer_entry(name, options)


def options_in(settings: Settings) -> MetricOptions:
    return MetricOptions(
        threshold=settings.cut, top=settings.top, specificity=settings.specificity, hit_value=settings.hit_value or 1.0
    )


def choose_metric(name: Any, task: str) -> Metric:
    """A name or a scorer, at its default options."""
    if name is None:
        return METRICS[TASKS[task].default_metric]
    if not isinstance(name, str) or (name not in METRICS and is_scorer_name(name)):
        return scorer_metric(name, task, MetricOptions())
    if name not in METRICS:
        raise not_one_of(f"For a {task} task, the metric", name, metrics_for(task))
    if name == PROFIT and task not in METRICS[name].tasks:
        raise SplitsizeError(
            f"Profit needs a target of two classes, and this is a {task} task. Leave out hit_value and flag_cost, or "
            "choose another target."
        )
    if task not in METRICS[name].tasks:
        raise SplitsizeError(
            f'The metric "{name}" does not suit a {task} task. Choose one of {", ".join(metrics_for(task))}, '
            "or change the task."
        )
    return METRICS[name]
