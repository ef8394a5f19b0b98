"""Where widgets keep what was entered, so that it outlives a page or a refresh."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from splitsize_core.settings import Settings


class Refusal(NamedTuple):
    label: str
    reason: str
    typed: str | None
    """The refused text, which stays in its box until it is corrected. None for other widgets, which show the old value.
    """


@dataclass(eq=False)
class Form:
    name: str
    settings: Settings = field(default_factory=Settings)
    page_choices: dict[str, Any] = field(default_factory=dict)
    """Choices that are not themselves settings, such as how the grid is given."""
    refused: dict[str, Refusal] = field(default_factory=dict)

    def change(self, **changes: Any) -> None:
        self.settings = self.settings.change(**changes)
