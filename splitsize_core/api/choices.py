"""What can be chosen for a study, and how one choice bears on the others. Both front ends read it from here."""

import math
from collections.abc import Mapping
from typing import Any

from splitsize_core.datasets.dataset import Dataset
from splitsize_core.engine.scheduling.effort import percent
from splitsize_core.models.built_in import AUTO, MODELS
from splitsize_core.results.advice.goals import check_targets
from splitsize_core.results.advice.splits import DEFAULT_CAP
from splitsize_core.results.planning import PLAN_METRICS
from splitsize_core.settings import ADVICE_FIELDS, OPTIONS, SIZE_FIELDS, Settings
from splitsize_core.splitting.schemes import divide, scheme_for
from splitsize_core.stats.metrics import METRICS, Metric, metric_named, metrics_for, options_in
from splitsize_core.tables.reading.separator import SEPARATORS, chosen_separator
from splitsize_core.tables.table import Table
from splitsize_core.tables.timeline import unit_of
from splitsize_core.tables.values.missing_codes import declared_codes
from splitsize_core.tasks import TASKS

__all__ = [
    "AUTO",
    "DEFAULT_CAP",
    "METRICS",
    "MODELS",
    "PLAN_METRICS",
    "SEPARATORS",
    "Metric",
    "check_targets",
    "chosen_separator",
]

_ROUND_NUMBERS = (1, 1.5, 2, 3, 5, 7.5)


def metric_in_force(settings: Settings, task: str | None) -> Metric:
    """With its options. Where neither the metric nor the task is known, it is a plain "score"."""
    default = TASKS[task].default_metric if task else "score"
    return metric_named(settings.metric or default, options_in(settings))


def suits(metric: str, task: str) -> bool:
    return metric in TASKS[task].metrics


def metrics_offered(settings: Settings, task: str) -> dict[str, Metric]:
    """Those that suit the task, by name, in groups by the question that they answer."""
    questions = [METRICS[name].question for name in metrics_for(task)]
    names = sorted(metrics_for(task), key=lambda name: questions.index(METRICS[name].question))
    return {name: metric_named(name, options_in(settings)) for name in names}


def margins_offered(default: float) -> list[float]:
    """Round numbers from a tenth of the default margin to ten times it."""
    power = math.floor(math.log10(default or 1))
    round_numbers = [float(f"{number}e{power + step}") for step in (-1, 0, 1) for number in _ROUND_NUMBERS]
    return [number for number in round_numbers if default / 10.01 <= number <= default * 10.01]


def sizes_by_default(dataset: Dataset) -> dict[str, Any]:
    """The horizon or the width of an area that a study would choose, by the setting's name."""
    settings = dataset.choices.change(**dict.fromkeys(SIZE_FIELDS))
    return scheme_for(settings).defaults(dataset, settings)


def time_unit(dataset: Dataset) -> str:
    assert dataset.times is not None
    return unit_of(dataset.times, f"{dataset.choices.time}")


def check_division(dataset: Dataset) -> None:
    """Raises what a study would, where the time, the horizon or the width leaves it no folds."""
    settings = dataset.choices
    if settings.time is not None or settings.place is not None:
        divide(dataset, settings.change(**scheme_for(settings).defaults(dataset, settings))).design()


def grid_as_text(settings: Settings) -> str:
    return ", ".join(map(percent, settings.grid or ()))


def missing_codes_in(text: str, table: Table) -> list[str]:
    """One entry for each code in what the user typed, which shows how the text was understood."""
    entries = [entry.strip() for entry in text.split(";") if entry.strip()]
    found = [pair for entry in entries for pair in declared_codes(table, entry, table.reading["decimal"])]
    return [f"{column}={code}" if column else code for column, code in found]


def for_another_run(settings: Settings) -> Settings:
    """A study's choices without its advice, and without an estimator or scorer that only Python can supply."""
    settings = settings.change(**dict.fromkeys(ADVICE_FIELDS))
    if not {settings.model, *settings.compare} <= set(MODELS):
        settings = settings.change(model=AUTO, model_params={}, compare=())
    return settings if settings.metric in (None, *METRICS) else settings.change(metric=None)


def on_top_of(changes: Mapping[str, Any], before: Settings, now: Settings) -> dict[str, Any]:
    """A remedy's changes, which were worked out from the settings `before`, keeping what has been added since."""
    merged = dict(changes)
    for name in changes.keys() & {"exclude", "include", "missing_codes"}:
        merged[name] = [*changes[name], *(item for item in getattr(now, name) if item not in getattr(before, name))]
    if "kinds" in changes:
        merged["kinds"] = dict(now.kinds.items() - before.kinds.items()) | changes["kinds"]
    return merged


def changed_from(settings: Settings, *earlier: Settings) -> list[str]:
    """The choices that bear on the measurements, and that agree with none of the `earlier` settings."""
    names = [name for name in OPTIONS if name not in ADVICE_FIELDS]
    return [name for name in names if getattr(settings, name) not in [getattr(each, name) for each in earlier]]
