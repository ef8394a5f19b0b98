"""Errors and notices: everything the product decides or suspects is one of the two."""

import difflib
import inspect
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, Literal, ParamSpec, TypeVar

Severity = Literal["grave", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = ("grave", "warning", "info")

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

# Unicode's marks for a text with an annotation: its start, the start of the annotation, and the end.
_MARKS = ("\ufff9", "\ufffa", "\ufffb")
_PRIVATE = re.compile("{0}([^{0}{1}{2}]*){1}([^{0}{1}{2}]*){2}".format(*_MARKS))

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
    applied: dict[str, Any] | None = None
    """The changes that the study made by itself, in the form of a remedy's."""
    undo: dict[str, Any] | None = None
    """The changes that reverse them."""
    forwarded: str | None = None
    """The message for a file that is passed on, where it differs. It follows from the `private` parts of `message`."""

    def __post_init__(self) -> None:
        if _PRIVATE.search(self.message):
            object.__setattr__(self, "forwarded", worded(self.message, forwarded=True))
            object.__setattr__(self, "message", worded(self.message, forwarded=False))


def private(words: str, instead: str = "") -> str:
    """Marks the words of a notice that give away cells. A file that is passed on says `instead`.

    >>> notice = Notice("stray", f"3 cells{private(', such as Ann Lee,')} are not numbers.")
    >>> notice.message, notice.forwarded
    ('3 cells, such as Ann Lee, are not numbers.', '3 cells are not numbers.')
    """
    start, middle, end = _MARKS
    shown, other = (re.sub("|".join(_MARKS), "", text) for text in (worded(words, forwarded=False), instead))
    return f"{start}{shown}{middle}{other}{end}"


def worded(text: str, *, forwarded: bool) -> str:
    """A text with `private` parts, as it is shown or as it is passed on."""
    return _PRIVATE.sub(r"\2" if forwarded else r"\1", text)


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
