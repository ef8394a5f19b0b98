"""A table made ready for a study, and the account of how it got there."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from splitsize_core.datasets.roles import Roles
from splitsize_core.datasets.selection import Selection
from splitsize_core.datasets.suspicions import Suspicions
from splitsize_core.datasets.weights import weighed
from splitsize_core.errors import Notice, gravest_first
from splitsize_core.settings import Settings
from splitsize_core.tables.table import Table
from splitsize_core.tasks import Outcome


@dataclass(frozen=True)
class AuditCall:
    """The way back to a study whose rows came from an audit, since no one file holds them."""

    asked: dict[str, Any]
    """The keywords of `audit_split`. Empty where it took a frame or the user's own objects."""
    options: tuple[str, ...]
    """The names of the settings that were given to `SplitAudit.study`."""


@dataclass(frozen=True)
class DataSummary:
    """What a study says about its data. It holds no rows, so it can be saved and forwarded."""

    name: str
    sha256: str
    reading: dict[str, Any]
    rows_read: int
    rows: int
    rows_dropped: int
    dropped: dict[str, int]
    """Rows dropped for each reason; they add up to `rows_dropped`."""
    target: str | None
    task: str | None
    classes: dict[str, int]
    """Label as typed to rows, in the order of the codes in `Dataset.y`. Empty for regression."""
    positive: str | None
    features: dict[str, str]
    excluded: dict[str, str]
    group: str | None = None
    time: str | None = None
    series: str | None = None
    by: str = "row"
    """What the rows are divided by."""
    audit: AuditCall | None = None
    weight: str | None = None
    effective_rows: float | None = None
    """How many rows of equal weight these count for. None without weights."""
    follow_up: str | None = None
    within: float | None = None
    exposure: str | None = None

    @property
    def is_weighted(self) -> bool:
        """Whether some rows count for more than others."""
        return self.effective_rows not in (None, self.rows)

    def of_kind(self, kind: str) -> tuple[str, ...]:
        """The names of the features of one kind."""
        return tuple(name for name, found in self.features.items() if found == kind)


@dataclass(frozen=True, eq=False)
class Dataset:
    table: Table
    summary: DataSummary
    features: pd.DataFrame
    """The used rows and columns, in file order: float64, categorical (sorted text levels) or datetime64.

    Free text is categorical too, and `summary.features` tells it apart.
    """
    outcome: Outcome
    """Where there is no target, it holds only zeros."""
    source_rows: NDArray[np.intp]
    """Each used row's position in `table`."""
    groups: NDArray[np.intp] | None
    """Codes from 0 of rows that must stay on one side: a subject's rows, or copies of a row."""
    times: NDArray[Any] | None
    """datetime64 or float64, never missing."""
    notices: tuple[Notice, ...]
    choices: Settings = field(default_factory=Settings)
    """The settings that it was prepared under, with its decisions and without those of the model and the advice."""
    suspicions: Suspicions = field(default_factory=Suspicions)
    decided: dict[str, Any] = field(default_factory=dict)
    """The changes to the user's settings that the study made by itself."""

    @property
    def y(self) -> NDArray[Any]:
        return self.outcome.y


def make_dataset(
    table: Table,
    selection: Selection,
    settings: Settings,
    outcome: Outcome | None,
    features: pd.DataFrame,
    kinds: dict[str, str],
    roles: Roles | None = None,
    notices: Iterable[Notice] = (),
) -> Dataset:
    """`features` holds the used rows of the columns that `kinds` names."""
    dropped = {reason: len(rows) for reason, rows in selection.dropped.items()}
    scored = outcome or weighed(Outcome.of(np.zeros(len(features))), roles.weight if roles else None, selection)
    summary = DataSummary(
        name=table.name,
        sha256=table.sha256,
        reading=dict(table.reading),
        rows_read=len(table.cells),
        rows=int(selection.used.sum()),
        rows_dropped=sum(dropped.values()),
        dropped=dropped,
        target=settings.target,
        task=outcome.task.name if outcome else None,
        classes=outcome.classes if outcome else {},
        positive=outcome.task.positive if outcome else None,
        features=kinds,
        excluded={},
        group=settings.group,
        time=settings.time,
        series=settings.series,
        by=settings.division,
        weight=settings.weight,
        follow_up=settings.follow_up,
        within=settings.within,
        exposure=settings.exposure,
        effective_rows=None if scored.weights is None and settings.weight is None else scored.effective_rows,
    )
    return Dataset(
        table=table,
        summary=summary,
        features=features,
        outcome=scored,
        source_rows=selection.source_rows,
        groups=pd.factorize(roles.group.values[selection.used])[0] if roles and roles.group else None,
        times=roles.time.values[selection.used] if roles and roles.time else None,
        notices=gravest_first(notices),
        choices=settings,
    )
