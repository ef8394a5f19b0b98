"""The split that is handed over: where cuts may fall, and which rows land in each part."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from splitsize_core.arrays import Rows, Values
from splitsize_core.data import Dataset
from splitsize_core.sampling.folds import timestamp_edges
from splitsize_core.sampling.units import Stream, Units, stratified_order

PARTS = ("train", "validation", "test")
MOST_CUTS = 500


@dataclass(frozen=True)
class Cut:
    """A place between two groups or timestamps, counted from the test end."""

    rows: int
    units: int
    rare_rows: int
    time_before: str | None = None
    time_after: str | None = None


@dataclass(frozen=True, kw_only=True)
class Parts:
    train: int
    validation: int
    test: int
    rare_rows: int | None
    """The rarest class's rows in the test set."""
    groups: dict[str, int] | None = None
    dates: dict[str, tuple[str, str]] | None = None


@dataclass(frozen=True)
class Layout:
    """Enough about the rows to size any split exactly, without the rows themselves."""

    by: Literal["rows", "groups", "copies", "time"]
    rows: int
    class_rows: tuple[int, ...]
    cuts: tuple[Cut, ...]
    """From no rows to all rows. Empty where a cut may fall anywhere."""

    @property
    def rare_class(self) -> int | None:
        return int(np.argmin(self.class_rows)) if self.class_rows else None

    @property
    def rare_share(self) -> float | None:
        return min(self.class_rows) / self.rows if self.class_rows else None

    @property
    def group_size(self) -> float | None:
        return self.rows / self.cuts[-1].units if self.by in ("groups", "copies") else None

    def place(self, validation: float, test: float) -> Parts:
        """The possible split nearest to these sizes, with no wanted part left empty."""
        wanted = int(validation > 0)
        if not self.cuts:
            test = min(max(round(test), 1), self.rows - 1 - wanted)
            validation = min(max(round(validation), wanted), self.rows - 1 - test)
            rare = self.rare_class
            rare_rows = None if rare is None else int(allocate(np.array(self.class_rows), test)[rare])
            return Parts(train=self.rows - validation - test, validation=validation, test=test, rare_rows=rare_rows)
        rows = np.array([cut.rows for cut in self.cuts])
        first = int(np.clip(np.abs(rows - test).argmin(), 1, len(rows) - 2 - wanted))
        second = int(np.clip(np.abs(rows - rows[first] - validation).argmin(), first + wanted, len(rows) - 2))
        ends = [self.cuts[index] for index in (-1, second, first, 0)]
        spans = {part: (ends[index], ends[index + 1]) for index, part in enumerate(PARTS)}
        sizes = {part: far.rows - near.rows for part, (far, near) in spans.items()}
        dates = {part: (f"{a.time_after}", f"{b.time_before}") for part, (a, b) in spans.items() if sizes[part]}
        groups = {part: far.units - near.units for part, (far, near) in spans.items()}
        return Parts(
            train=sizes["train"],
            validation=sizes["validation"],
            test=sizes["test"],
            rare_rows=self.cuts[first].rare_rows if self.class_rows else None,
            groups=groups if self.by == "groups" else None,
            dates=dates if self.by == "time" else None,
        )

    def worth(self, test_rows: Values) -> Values:
        """Rows' worth of evidence in test sets: a large group counts for no more than any other."""
        if self.group_size is None:
            return test_rows
        rows, units = zip(*((cut.rows, cut.units) for cut in self.cuts), strict=True)
        return np.asarray(np.interp(test_rows, rows, units) * self.group_size)


def allocate(class_rows: Rows, rows: int) -> Rows:
    """Share out rows among the classes, by largest remainder."""
    whole, remainder = np.divmod(class_rows * rows, class_rows.sum())
    whole[np.argsort(-remainder, kind="stable")[: rows - whole.sum()]] += 1
    return np.asarray(whole)


def time_label(time: Any) -> str:
    if not isinstance(time, np.datetime64):
        return f"{time:.15g}"
    return str(pd.Timestamp(time)).removesuffix(" 00:00:00")


def lay_out(dataset: Dataset, seed: int) -> Layout:
    rows, class_rows = len(dataset.y), tuple(dataset.summary.classes.values())
    if dataset.times is None and dataset.groups is None:
        return Layout("rows", rows, class_rows, ())
    order, edges = _from_the_test_end(dataset, seed)
    is_rare = dataset.y[order] == np.argmin(class_rows) if class_rows else np.zeros(rows, dtype=bool)
    rare_rows = np.r_[0, is_rare.cumsum()]
    kept = np.arange(len(edges))
    if len(edges) > MOST_CUTS:
        kept = np.unique(np.searchsorted(edges, np.linspace(0, rows, MOST_CUTS + 1)))

    def cut(index: int) -> Cut:
        edge, times = int(edges[index]), dataset.times
        before = None if times is None or edge == rows else time_label(times[order[edge]])
        after = None if times is None or edge == 0 else time_label(times[order[edge - 1]])
        return Cut(edge, index, int(rare_rows[edge]), before, after)

    cuts = tuple(map(cut, kept.tolist()))
    if dataset.times is not None:
        return Layout("time", rows, class_rows, cuts)
    return Layout("copies" if dataset.summary.group is None else "groups", rows, class_rows, cuts)


def assign(dataset: Dataset, seed: int, parts: Parts) -> Rows:
    """Each used row's index into `PARTS`."""
    part = np.zeros(len(dataset.y), dtype=np.intp)
    if dataset.times is not None or dataset.groups is not None:
        order, _ = _from_the_test_end(dataset, seed)
        part[order[: parts.test + parts.validation]] = 1
        part[order[: parts.test]] = 2
        return part
    labels = dataset.y if dataset.summary.classes else np.zeros_like(part)
    counts = np.bincount(labels)
    test = allocate(counts, parts.test)
    validation = allocate(counts - test, parts.validation)
    shuffled = Stream.SPLIT.rng(seed).permutation(len(labels))
    for label in range(len(counts)):
        members = shuffled[labels[shuffled] == label]
        part[members[: test[label] + validation[label]]] = 1
        part[members[: test[label]]] = 2
    return part


def _from_the_test_end(dataset: Dataset, seed: int) -> tuple[Rows, Rows]:
    """Rows in the order in which they are held out, and the positions where a cut may fall."""
    if dataset.times is not None:
        order = np.argsort(dataset.times, kind="stable")[::-1]
        return order, timestamp_edges(dataset.times[order])
    units = Units.of(dataset.y, dataset.groups, classes=len(dataset.summary.classes))
    turn = np.argsort(stratified_order(units.strata, Stream.SPLIT.rng(seed)))[units.of_row]
    order = np.argsort(turn, kind="stable")
    return order, timestamp_edges(turn[order])
