"""What the checks suspect about the columns. A study acts on it, and an audit checks a split with it."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

Leak = tuple[str, ...]
"""Columns from which the target can be worked out, together."""
Mark = tuple[str, str]
"""A state of a column, such as "filled", and the one class that has it."""

ANOTHER_DIVISION = {"by": "auto", "group": None, "time": None, "place": None, "method": "rotating", "replace": False}
"""The changes that clear one way of dividing the rows, so that a remedy can set another."""
# Where a model is all but perfect, a few errors make a large ratio. So the score must also move by this much.
_LEAST_GAP = 0.01


@dataclass(frozen=True)
class Gap:
    """The quick model's squared errors on the same rows, as shares of the target's variance."""

    by_row: float
    by_blocks: float
    is_clear: bool
    """Whether the difference, paired by block, is more than chance explains."""

    @property
    def ratio(self) -> float:
        return self.by_blocks / max(self.by_row, _LEAST_GAP)

    def reaches(self, ratio: float) -> bool:
        return self.by_blocks >= max(ratio * self.by_row, self.by_row + _LEAST_GAP)

    def clearly_reaches(self, ratio: float) -> bool:
        return self.is_clear and self.reaches(ratio)


class Sign(IntEnum):
    """Why a column is taken for a subject, from the weakest reason to the strongest."""

    NONE = 0
    NAME = 1
    ROWS = 2
    """It has one row for each visit, or fixes other columns."""
    PLAIN_NAME = 3
    """Its name leaves no doubt, or its rows bear the name out."""


@dataclass(frozen=True)
class Key:
    """A column that may name a subject with several rows."""

    name: str
    subjects: int
    rows_each: float
    correlation: float
    """The share of the target's variation that lies between subjects, beyond chance."""
    sign: Sign
    fixes_target: bool = False
    hint: str = ""
    """For a subject without a column of its own: where it was found, as a sentence."""

    @property
    def is_a_subject(self) -> bool:
        return self.sign > Sign.NONE

    @property
    def is_a_column(self) -> bool:
        return not self.hint


@dataclass(frozen=True)
class Doubt:
    """A way to divide the rows, and what it does to a quick model's error."""

    changes: dict[str, Any]
    """The settings that ask for it."""
    gap: Gap
    flatters: bool
    """Whether a split by row clearly flatters the model, compared with this."""
    is_complete: bool = True
    """Whether nearly every row has the subject or the time that it takes."""
    key: Key | None = None

    @property
    def columns(self) -> set[str]:
        return {name for role, name in self.changes.items() if role != "by"}


@dataclass(frozen=True)
class Leaks:
    """The columns that give the target away."""

    exact: tuple[Leak, ...] = ()
    marks: dict[str, Mark] = field(default_factory=dict)
    """The columns that only one class fills in, or leaves empty."""
    target_means: tuple[str, ...] = ()
    """The columns that hold the target's own mean over the rows that share a value."""
    twins: tuple[str, ...] = ()
    """The columns that hold the same quantity as one of the others, as in another unit."""

    def __add__(self, other: "Leaks") -> "Leaks":
        return Leaks(
            self.exact + other.exact,
            self.marks | other.marks,
            self.target_means + other.target_means,
            self.twins + other.twins,
        )

    @property
    def names(self) -> list[str]:
        exact = (name for leak in self.exact for name in leak)
        return list(dict.fromkeys((*exact, *self.marks, *self.target_means, *self.twins)))


@dataclass(frozen=True)
class Suspicions:
    keys: tuple[Key, ...] = ()
    """The likeliest first."""
    times: tuple[str, ...] = ()
    """The columns that could be given as the time. Empty where one has been given."""
    series: Key | None = None
    """The key whose subjects come back at later times."""
    places: tuple[tuple[str, str], ...] = ()
    """The pairs of latitude and longitude that could be given as the place."""
    doubts: tuple[Doubt, ...] = ()
    """What was measured, where the user named no subject, time or place. The best division comes first."""
    leaks: Leaks = field(default_factory=Leaks)

    @property
    def division(self) -> Doubt | None:
        """The way to divide the rows, where a split by row flatters."""
        return next((each for each in self.doubts[:1] if each.flatters and each.is_complete), None)

    def flatters(self, column: str) -> bool:
        return any(column in each.columns and each.flatters for each in self.doubts)
