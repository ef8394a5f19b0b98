"""What an entry in the table of options says, and the kinds of value that an option can take.

The table itself is `Settings`.
"""

import argparse
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any, Literal, NamedTuple

from splitsize_core.errors import SplitsizeError, not_one_of

Stage = Literal["data", "fit", "advice", "reading"]
"""The first step that an option changes. "advice" changes no measurement, so a saved study can revise it."""


@dataclass(frozen=True)
class Value:
    """A kind of value: how it is checked, and how Python's help and the command write it."""

    check: Callable[[str, Any], Any]
    """From an option's name and what was given, to the one stored form, so that equal choices compare equal."""
    in_python: str
    metavar: str = ""
    from_text: Callable[[str], Any] = str
    words: int | Literal["+"] = 1
    """How many words follow the flag."""
    choices: tuple[str, ...] = ()


class Needs(NamedTuple):
    """Another option, without which this one is refused, and with which it is cleared."""

    name: str
    refusal: str
    sized_by_it: bool = False
    """Whether this one suits only one choice of the other, as a horizon counts the timestamps of one column."""


@dataclass(frozen=True)
class Option:
    stage: Stage
    value: Value
    label: str
    """What the dashboard calls it."""
    meaning: str
    """For the command's help and Python's. Other options stand between backticks."""
    also: str = ""
    """What takes it besides a study: any of "inspect", "audit", "holdout" and "holdout-file" (the command alone)."""
    meaning_in: Mapping[str, str] = field(default_factory=dict)
    """Its meaning in an audit or a hold-out study, where that differs."""
    in_python: str = ""
    """What only Python's help adds to the meaning."""
    flag: str = ""
    """Where the flag is not the name with dashes."""
    needs: Needs | None = None
    of_target: bool = False
    """Whether it holds for one target only, so that the dashboard clears it with the target."""
    only_if_given: bool = False
    """Whether giving the default differs from giving nothing. Its keyword's default is then None."""

    def help(self, entry_point: str) -> str:
        return self.meaning_in.get(entry_point, self.meaning)


def option(default: Any, stage: Stage, value: Value, *, label: str, meaning: str, **more: Any) -> Any:
    """A field of `Settings`, with its entry."""
    metadata = {"option": Option(stage, value, label, meaning, **more)}
    if isinstance(default, dict):
        return field(default_factory=dict, metadata=metadata)
    return field(default=default, metadata=metadata)


def whole_number(name: str, value: object, least: int, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        raise SplitsizeError(f"{name} must be a whole number from {least:,} to {most:,}, not {value}.")
    return int(value)


def number_between(name: str, value: object, above: float, below: float = math.inf) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not above < float(value) < below:
        limits = [f" {side} {end:g}" for side, end in (("above", above), ("below", below)) if math.isfinite(end)]
        raise SplitsizeError(f"{name} must be a number{' and'.join(limits)}, not {value}.")
    return float(value)


def as_tuple(value: Any) -> tuple[Any, ...]:
    if value is None:
        return ()
    several = isinstance(value, Iterable) and not isinstance(value, str) and not hasattr(value, "fit")
    return tuple(value) if several else (value,)


def whole(least: int, most: int, metavar: str = "N") -> Value:
    return Value(lambda name, value: whole_number(name, value, least, most), "int", metavar, int)


def real(above: float = -math.inf, below: float = math.inf, metavar: str = "X") -> Value:
    return Value(lambda name, value: number_between(name, value, above, below), "float", metavar, float)


def _price(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) < math.inf:
        raise SplitsizeError(f"{name} must be a number from 0 up, not {value}.")
    return float(value)


def text(metavar: str) -> Value:
    return Value(lambda _, value: str(value), "str", metavar)


def texts(metavar: str) -> Value:
    return Value(lambda _, value: tuple(dict.fromkeys(map(str, as_tuple(value)))), "str or list", metavar, words="+")


def one_of(*choices: str) -> Value:
    def check(name: str, value: object) -> str:
        if str(value) not in choices:
            raise not_one_of(name, value, choices)
        return str(value)

    return Value(check, '{"' + '", "'.join(choices) + '"}', "|".join(choices), choices=choices)


def named(metavar: str, from_text: Callable[[str], Any], check_entry: Callable[[str, Any], Any] | None = None) -> Value:
    """A dict, which the command takes as NAME=VALUE."""

    def check(name: str, value: object) -> dict[str, Any]:
        if not isinstance(value, Mapping | None):
            raise SplitsizeError(f"{name} must be a dict of names and values, not {value!r}.")
        return {str(key): check_entry(key, entry) if check_entry else entry for key, entry in (value or {}).items()}

    def setting(word: str) -> tuple[str, Any]:
        name, equals, value = word.rpartition("=")
        if not equals:
            raise argparse.ArgumentTypeError(f'"{word}" must be written as NAME=VALUE')
        return name, from_text(value)

    return Value(check, "dict", metavar, setting, "+")


def _yes_or_no(name: str, value: object) -> bool:
    if value not in (True, False):
        raise SplitsizeError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


COLUMN = text("COL")
"""The one column that plays a role. `size_holdout` takes an array in its place."""
PRICE = Value(_price, "float", "X", float)
SWITCH = Value(_yes_or_no, "bool", words=0)
