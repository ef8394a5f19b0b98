"""Errors and notices: everything the product decides or suspects is one of the two."""

import difflib
import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, Literal, ParamSpec, TypeVar

Severity = Literal["grave", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = ("grave", "warning", "info")

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

ADDED_LATER = {"saved": "only when used"}
"""Marks a field that studies saved by the first release lack."""

OUT_OF_MEMORY = "This machine ran out of memory. Use a sample of the rows, fewer columns or fewer jobs."


class SplitsizeError(ValueError):
    """Bad input. The message names the cause and what to do, and is shown to users as it is."""


class NotATableError(SplitsizeError):
    """A file that no reading option can open, such as an image."""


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
    applied: dict[str, Any] | None = field(default=None, metadata=ADDED_LATER)
    """The changes that the study made by itself, in the form of a remedy's."""
    undo: dict[str, Any] | None = field(default=None, metadata=ADDED_LATER)
    """The changes that reverse them."""


def gravest_first(notices: Iterable[Notice]) -> tuple[Notice, ...]:
    return tuple(sorted(notices, key=lambda notice: SEVERITIES.index(notice.severity)))


def not_one_of(what: str, given: object, choices: Iterable[str]) -> SplitsizeError:
    """The error for a value outside a short list, with the nearest choice suggested."""
    names = list(choices)
    nearest = difflib.get_close_matches(str(given), names, n=1)
    hint = f' Did you mean "{nearest[0]}"?' if nearest else ""
    return SplitsizeError(f'{what} must be one of {", ".join(names)}, not "{given}".{hint}')


_OUR_KEYWORDS = {"scoring": "metric", "n_jobs": "jobs", "random_state": "seed", "estimator": "model", "groups": "group"}


def explains_keywords(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """An unknown keyword gets a message with ours, where it is scikit-learn's word for it or a slip."""
    names = [name for name in inspect.signature(function).parameters if name != "self"]

    @wraps(function)
    def checked(*args: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
        for name in keywords:
            if name not in names and _OUR_KEYWORDS.get(name) in names:
                raise SplitsizeError(f'{function.__name__} has no keyword "{name}". Use "{_OUR_KEYWORDS[name]}".')
            if name not in names:
                raise not_one_of("An option", name, names)
        return function(*args, **keywords)

    return checked
