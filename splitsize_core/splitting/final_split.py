"""The split that is handed over: its parts, and where cuts may fall."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from splitsize_core.arrays import Rows, Values
from splitsize_core.settings import LEAST_HOLDOUT_GROUPS, LEAST_HOLDOUT_ROWS, LEAST_RARE_ROWS
from splitsize_core.splitting.folds import FOLDS, FoldSpan
from splitsize_core.tasks import Outcome

PARTS = ("train", "validation", "test")
PART_WORDS = ("training", "validation", "test")
IN_NO_PART = len(PARTS)
MOST_CUTS = 500
# On a map, an area with fewer rows would point at single ones.
LEAST_ROWS_DRAWN = 3


@dataclass(frozen=True)
class Cut:
    """A place between two groups or timestamps, counted from the test end."""

    rows: int
    units: int
    rare_rows: int
    time_before: str | None = None
    time_after: str | None = None
    gap_rows: int = 0
    """The rows just before the cut that are left out as a gap if a part starts here. `time_before` precedes the gap."""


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
class Horizon:
    """How far ahead one fit must predict."""

    timestamps: int
    unit: str
    """What the file's timestamps are called, such as "week"."""
    days: float | None
    """The length of the latest horizon, where the times are dates."""
    test_rows: int
    validation_rows: int
    """The rows in the horizon before the latest one. `test_rows` are those in the latest."""
    folds: tuple[FoldSpan, ...] = ()
    """The study's own periods before the latest, where those are the folds that go with a test of one horizon."""


@dataclass(frozen=True)
class Areas:
    """The squares of ground that rows are grouped into."""

    km: float
    nearest_km: float
    """The median distance from a held-out row to the nearest row that trained its model."""
    centres: tuple[tuple[float, float, int], ...]
    """For the map: the latitude and longitude of an area's centre, and its fold."""
    in_metres: bool = False
    """Whether the map has a northing and an easting in place of the latitude and the longitude."""


@dataclass(frozen=True)
class Layout:
    """Enough about the rows to size any split exactly, without the rows themselves."""

    by: Literal["rows", "groups", "copies", "time"]
    rows: int
    class_rows: tuple[int, ...]
    cuts: tuple[Cut, ...]
    """From no rows to all rows. Empty where a cut may fall anywhere."""
    horizon: Horizon | None = None
    areas: Areas | None = None
    splits: tuple[Parts, ...] = ()
    """All the splits that can be made, where cuts alone do not decide which rows a part gets."""
    effective_share: float = 1.0
    """Under weights: the effective rows as a share of the rows."""
    effective_rare_share: float | None = None
    """Under weights: the effective rows of the class that has fewest, as a share of all the rows."""

    def weighted(self, outcome: Outcome) -> "Layout":
        """With what the weights of these rows take from their worth."""
        if outcome.weights is None:
            return self
        rare = float(outcome.effective_class_rows.min()) / len(outcome) if outcome.classes else None
        return replace(self, effective_share=outcome.effective_rows / len(outcome), effective_rare_share=rare)

    @property
    def rare_class(self) -> int | None:
        return int(np.argmin(self.class_rows)) if self.class_rows else None

    @property
    def rare_share(self) -> float | None:
        return min(self.class_rows) / self.rows if self.class_rows else None

    @property
    def group_size(self) -> float | None:
        return self.rows / self.cuts[-1].units if self.by in ("groups", "copies") else None

    @property
    def has_few_groups(self) -> bool:
        """Whether there are fewer subjects or sites than folds, so that each is held out in turn."""
        return self.by == "groups" and self.cuts[-1].units < FOLDS

    @property
    def least_test_rows(self) -> int:
        """The smallest sound test set: it has enough effective rows, enough of the rarest class and enough groups."""
        for_rare_class = LEAST_RARE_ROWS / (self.effective_rare_share or self.rare_share or math.inf)
        for_rows = LEAST_HOLDOUT_ROWS / self.effective_share
        least = max(for_rows, for_rare_class, LEAST_HOLDOUT_GROUPS * (self.group_size or 0))
        return math.ceil(round(least, 6))

    def rare_rows_in(self, rows: int) -> int | None:
        return round(rows * self.rare_share) if self.rare_share else None

    def subjects_in(self, rows: float) -> int | None:
        """How many subjects so many rows take, where rows belong to subjects."""
        return math.ceil(round(rows / self.group_size, 6)) if self.by == "groups" and self.group_size else None

    def place(self, validation: float, test: float) -> Parts:
        """The possible split nearest to these sizes, with no wanted part left empty."""
        # Two groups can fill only two parts.
        wanted = int(validation > 0 and len(self.cuts) != 3)
        if self.splits:
            return min(self._splits_with(validation), key=lambda parts: abs(parts.test - test))
        if not self.cuts:
            test = min(max(round(test), 1), self.rows - 1 - wanted)
            validation = min(max(round(validation), wanted), self.rows - 1 - test)
            rare = self.rare_class
            rare_rows = None if rare is None else int(allocate(np.array(self.class_rows), test)[rare])
            return Parts(train=self.rows - validation - test, validation=validation, test=test, rare_rows=rare_rows)
        rows = np.array([cut.rows for cut in self.cuts])
        beyond_gap = rows + [cut.gap_rows for cut in self.cuts]
        # The last cut that leaves rows to train on, and the last that leaves room for a validation set before it.
        last = int(np.searchsorted(beyond_gap, self.rows)) - 1
        last_for_test = int(np.searchsorted(beyond_gap, rows[last])) - 1 if wanted else last
        first = second = int(np.clip(np.abs(rows - test).argmin(), 1, last_for_test))
        if wanted:
            nearest = np.abs(rows - beyond_gap[first] - validation).argmin()
            second = int(np.clip(nearest, np.searchsorted(rows, beyond_gap[first], side="right"), last))
        ends = [self.cuts[index] for index in (-1, second, first, 0)]
        spans = {part: (ends[index], ends[index + 1]) for index, part in enumerate(PARTS)}
        sizes = {part: max(far.rows - near.rows - near.gap_rows, 0) for part, (far, near) in spans.items()}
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

    def place_shares(self, validation: float, test: float) -> Parts:
        """The possible split nearest to these shares."""

        def test_share(parts: Parts) -> float:
            return parts.test / (parts.train + parts.validation + parts.test)

        if self.splits:
            return min(self._splits_with(validation), key=lambda parts: abs(test_share(parts) - test))
        return self.place(validation * self.rows, test * self.rows)

    def _splits_with(self, validation: float) -> list[Parts]:
        return [parts for parts in self.splits if bool(parts.validation) == bool(validation)] or list(self.splits)

    def within_window(self, parts: Parts, rows: int) -> Parts:
        """A split by time whose training set keeps only its latest rows, as near to so many as a cut allows."""
        end = self.rows - parts.train
        first = min((cut for cut in self.cuts if cut.rows > end), key=lambda cut: abs(cut.rows - end - rows))
        dates = parts.dates and parts.dates | {"train": (f"{first.time_after}", parts.dates["train"][1])}
        return replace(parts, train=first.rows - end, dates=dates)

    def effective_rows(self, test_rows: Values) -> Values:
        """The effective size of test sets: their number of groups times the mean group size.

        A set that holds a few large groups is then not credited with more precision than its groups give.
        """
        if self.group_size is None:
            return test_rows
        rows, units = zip(*((cut.rows, cut.units) for cut in self.cuts), strict=True)
        return np.asarray(np.interp(test_rows, rows, units) * self.group_size)


def allocate(class_rows: Rows, rows: int) -> Rows:
    """Share out rows among the classes, by largest remainder."""
    whole, remainder = np.divmod(class_rows * rows, class_rows.sum())
    whole[np.argsort(-remainder, kind="stable")[: rows - whole.sum()]] += 1
    return np.asarray(whole)


def edges_between(keys: Values) -> Rows:
    """The positions at which a cut does not fall inside a run of one key, both ends included."""
    return np.flatnonzero(np.r_[True, keys[1:] != keys[:-1], True])


def cuts_at(edges: Rows, is_rare: Values, including: Sequence[int] = ()) -> list[Cut]:
    """About `MOST_CUTS` of the edges at most, evenly spread, and `including` those of these numbers.

    `is_rare` is for the rows in the order in which they are held out.
    """
    rare_rows = np.r_[0, is_rare.cumsum()]
    kept = np.arange(len(edges))
    if len(edges) > MOST_CUTS:
        kept = np.unique([*np.searchsorted(edges, np.linspace(0, len(is_rare), MOST_CUTS + 1)), *including])
    return [Cut(int(edges[index]), index, int(rare_rows[edges[index]])) for index in kept.tolist()]


def parts_in_order(order: Rows, parts: Parts) -> Rows:
    """Each row's index into `PARTS`, where the test set takes the first rows of `order` and validation the next."""
    part = np.zeros(len(order), dtype=np.intp)
    part[order[: parts.test + parts.validation]] = 1
    part[order[: parts.test]] = 2
    return part
