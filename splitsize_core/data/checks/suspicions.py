"""What the checks suspect about the columns. A study reports it in notices, and an audit checks a split with it."""

from dataclasses import dataclass, field, replace

Leak = tuple[str, ...]
"""Columns from which the target can be worked out, together."""
Mark = tuple[str, str]
"""A state of a column, such as "filled", and the one class that has it."""


@dataclass(frozen=True)
class Key:
    """A column that seems to name a subject with several rows."""

    name: str
    subjects: int
    rows_each: float
    correlation: float
    """The share of the target's variation that lies between subjects, beyond chance."""
    named: bool
    """Whether its name, or other evidence as strong, says that it is a key."""
    hint: str = ""
    """For a subject without a column of its own: where it was found, as a sentence."""


@dataclass(frozen=True)
class Suspicions:
    keys: tuple[Key, ...] = ()
    """The likeliest first."""
    times: tuple[str, ...] = ()
    """The columns that could be given as the time. Empty where one has been given."""
    slow_in: tuple[str, ...] = ()
    """Those of `times` in which neighbouring rows have nearly the same target."""
    series: Key | None = None
    """The key whose subjects come back at later times."""
    places: tuple[tuple[str, str], ...] = ()
    """The pairs of latitude and longitude that could be given as the place."""
    leaks: tuple[Leak, ...] = ()
    marks: dict[str, Mark] = field(default_factory=dict)
    """The columns that only one class fills in, or leaves empty."""
    target_means: tuple[str, ...] = ()
    """The columns that hold the target's own mean over the rows that share a value."""

    def with_leaks_of(self, other: "Suspicions") -> "Suspicions":
        return replace(
            self,
            leaks=tuple(dict.fromkeys(self.leaks + other.leaks)),
            marks=self.marks | other.marks,
            target_means=tuple(dict.fromkeys(self.target_means + other.target_means)),
        )

    def leaking(self, kept: tuple[str, ...] = ()) -> list[str]:
        """The columns that give the target away, except for leaks whose columns the user has all `kept`."""
        leaks = [*self.leaks, *((name,) for name in (*self.marks, *self.target_means))]
        return list(dict.fromkeys(name for leak in leaks if not set(leak) <= set(kept) for name in leak))
