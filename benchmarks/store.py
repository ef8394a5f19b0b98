"""Finished work of a benchmark on disk, so that a run can be resumed and its studies can be judged again."""

import json
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from splitsize_core import Study, load_study
from splitsize_core.results.findings import Record


def rng_for(*place: Any) -> np.random.Generator:
    """Each piece of work has its own random numbers, so it does not depend on what was run before it."""
    return np.random.default_rng(zlib.crc32(repr(place).encode()))


def record_of(study: Study) -> Record:
    """What a study measured. It is no public member, and reading it from the saved form would be slow."""
    return study._findings.record


@dataclass(frozen=True)
class Store:
    """A folder with one JSON file for each piece of work. Without a folder, nothing is kept.

    A stored study keeps the band of the code that made it. After a change to a model or to the band, use a new folder.
    """

    folder: Path | None = None

    def within(self, *names: Any) -> "Store":
        return Store(self.folder and self.folder.joinpath(*map(str, names)))

    def value(self, name: str, compute: Callable[[], Any]) -> Any:
        """What `compute` returns, which must be plain JSON. It is called only if the store lacks this name."""
        if self.folder is None:
            return compute()
        path = self.folder / f"{name}.json"
        if not path.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            unfinished = path.with_suffix(".part")
            unfinished.write_text(json.dumps(compute()), encoding="utf-8")
            unfinished.replace(path)
        return json.loads(path.read_text(encoding="utf-8"))

    def study(self, name: str, run: Callable[[], tuple[Study, dict[str, Any]]]) -> tuple[Study, dict[str, Any]]:
        """A study, and the facts about it that could only be found while it still had its rows."""
        if self.folder is None:
            return run()
        path = self.folder / f"{name}.study.json"

        def run_and_save() -> dict[str, Any]:
            study, facts = run()
            path.unlink(missing_ok=True)
            study.save(path)
            return facts

        facts = self.value(name, run_and_save)
        return load_study(path), facts
