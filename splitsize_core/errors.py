"""The one error type, and notices: everything the product decides or suspects is one of the two."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

Severity = Literal["grave", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = ("grave", "warning", "info")

OUT_OF_MEMORY = "This machine ran out of memory. Use a sample of the rows, fewer columns or fewer jobs."


class SplitsizeError(ValueError):
    """Bad input. The message names the cause and what to do, and is shown to users as it is."""


@dataclass(frozen=True)
class Remedy:
    """One click that settles a notice: new values for fields of `Settings`."""

    label: str
    changes: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Notice:
    """Something the user should know, in plain text.

    A grave notice means the answer may be wrong, a warning that it needs care, and info records a decision.
    """

    code: str
    message: str
    columns: tuple[str, ...] = ()
    severity: Severity = "info"
    remedies: tuple[Remedy, ...] = ()


def gravest_first(notices: Iterable[Notice]) -> tuple[Notice, ...]:
    return tuple(sorted(notices, key=lambda notice: SEVERITIES.index(notice.severity)))


def not_one_of(what: str, given: object, choices: Iterable[str]) -> SplitsizeError:
    """The error for a value outside a short list, with the nearest choice suggested."""
    names = list(choices)
    nearest = difflib.get_close_matches(str(given), names, n=1)
    hint = f' Did you mean "{nearest[0]}"?' if nearest else ""
    return SplitsizeError(f'{what} must be one of {", ".join(names)}, not "{given}".{hint}')
