"""What a built-in model's entry holds, and how its fit is asked to stop."""

import threading
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from splitsize_core.models.fitted import FitInput, FittedModel

Params = Mapping[str, Any]

STOP: ContextVar[threading.Event] = ContextVar("STOP")
"""In a thread that fits: an event that is set once its fits are no longer wanted."""


class Stopped(BaseException):
    """A fit ended early because nobody waits for it. That is not a failure of the model."""


def stop_if_asked() -> None:
    if (stop := STOP.get(None)) and stop.is_set():
        raise Stopped


@dataclass(frozen=True)
class Param:
    label: str
    default: float
    least: float
    most: float


@dataclass(frozen=True, kw_only=True)
class ModelEntry:
    label: str
    params: dict[str, Param]
    fit: Callable[[FitInput, Params], FittedModel]
    """It gets the target as its task scales it, and must use one thread and the input's seed."""
    seconds: Callable[[float, int, int, Params], float]
    """A rough time for one fit on one core, from its rows, columns, classes and settings."""
    grid: dict[str, list[float]]
    """An example of settings to tune, for the code that is handed out."""
    sorts_rows: bool = False
    """Whether it fits sooner, and no differently, with similar rows as neighbours."""
    parts: dict[str, float] = field(default_factory=dict)
    """For a weighted mean of other entries' predictions: their names and weights. A study needs no fit for it."""
    candidates: tuple[str, ...] = ()
    """For the best of several entries: their names, the simplest first."""
    trouble: Callable[[], str | None] = lambda: None
    """Why it cannot run on this machine, and what to do."""

    def with_defaults(self, chosen: Params) -> dict[str, Any]:
        return {name: chosen.get(name, param.default) for name, param in self.params.items()}
