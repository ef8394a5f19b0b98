"""The record of an audit, from which its words, figures and report are made."""

from dataclasses import dataclass
from typing import Any

from splitsize_core.datasets.dataset import DataSummary
from splitsize_core.errors import Notice, worded
from splitsize_core.results.advice.goals import tolerance_for
from splitsize_core.results.advice.reliance import ColumnReliance
from splitsize_core.settings import Settings
from splitsize_core.stats.intervals.bands import Band
from splitsize_core.stats.metrics import Metric, MetricOptions, metric_named
from splitsize_core.tables.table import Table

FALSE_ALARMS = 0.01
"""The chance that a random split has any column called shifted, over all columns and parts together."""


@dataclass(frozen=True)
class Fault:
    """A way in which training leaks into a held-out part."""

    clause: str
    """Ends "This split flatters the model: …"."""
    fair_test: str
    """Where the fair score holds, as in "on new patients"."""
    is_of_copies: bool = False
    """Whether single rows carry it, so that the other test rows are sound."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Repair:
    """The rows and the settings of a study whose split has none of the faults."""

    table: Table
    """The rows to study. The `removed` columns are gone from it, and the rows to leave out are set aside."""
    settings: Settings
    removed: dict[str, str]
    """The columns that must not reach the new files, each with the reason."""
    set_aside: dict[str, int]
    """How many rows the repair leaves out, for each reason."""
    rows: int = 0
    obstacle: str | None = None
    """Why no such study can be made, if so."""


@dataclass(frozen=True, kw_only=True, eq=False)
class AuditRecord:
    """All that an audit found."""

    data: DataSummary
    """Its `group` is the column of subjects that must stay apart, and its `time` the one that was checked."""
    settings: Settings
    asked: dict[str, Any]
    """The keywords of the call of `audit_split` that repeats it. Empty where it took a frame or the user's objects."""
    key: str | None
    """The column of subjects that was checked, whether or not they must stay apart."""
    repair: Repair
    rewritten: tuple[str, ...]
    """The columns that the parts write in different notations."""
    model_label: str
    metric_options: MetricOptions
    parts: list[dict[str, Any]]
    faults: tuple[Fault, ...]
    score: Band | None
    reliance: list[ColumnReliance]
    """The columns that `score` rests on."""
    unscored: str | None
    """Why a test set that has a target gives no score."""
    fair_score: Band | None
    target_margin: float | None
    rows_for_margin: int | None
    marked_shifts: list[dict[str, Any]]
    """Their words and the labels of their bins have `private` parts."""
    parts_auc: float | None
    notices: tuple[Notice, ...]

    @property
    def flatters(self) -> bool:
        """Whether the fair score is worse by more than the tolerance. A gap within the noise counts too, because the
        fault is known.
        """
        if self.score is None or self.fair_score is None:
            return False
        gap = self.metric.sign * (self.score.mean - self.fair_score.mean)
        return gap > tolerance_for(self.settings, self.metric, self.score.mean)

    @property
    def shifts(self) -> list[dict[str, Any]]:
        return self.worded_shifts(forwarded=False)

    def worded_shifts(self, *, forwarded: bool) -> list[dict[str, Any]]:
        def resolved(entry: dict[str, Any], key: str) -> dict[str, Any]:
            return entry | {key: worded(entry[key], forwarded=forwarded)}

        return [
            resolved(shift, "words") | {"bins": [resolved(each, "bin") for each in shift["bins"]]}
            for shift in self.marked_shifts
        ]

    @property
    def metric(self) -> Metric:
        return metric_named(f"{self.settings.metric}", self.metric_options)
