"""The files to write once a study ends."""

from collections.abc import Iterator
from dataclasses import dataclass

from splitsize_core.output.files import Location, input_paths, located, require_free
from splitsize_core.output.split_files import split_paths
from splitsize_core.output.spreadsheets import changed_cells_sentence
from splitsize_core.output.tables import TITLES
from splitsize_core.study.result import Study


@dataclass(frozen=True)
class Destinations:
    """The output paths. They are checked before the run, so that no run is wasted on a path that cannot be written."""

    report: Location | None = None
    split_dir: Location | None = None
    tables_dir: Location | None = None
    overwrite: bool = False
    summary: Location | None = None
    folds: Location | None = None
    source: object = None

    def require_free(self) -> None:
        paths = [located(path) for path in (self.report, self.summary, self.folds) if path]
        paths += split_paths(self.split_dir) if self.split_dir else []
        paths += [located(self.tables_dir, f"{name}.csv") for name in TITLES] if self.tables_dir else []
        require_free(paths, overwrite=self.overwrite, inputs=input_paths(self.source))

    def write(self, study: Study) -> Iterator[str]:
        """Write each in turn, and say what was written."""
        for what, place, write in (
            ("report", self.report, study.write_report),
            ("summary", self.summary, study.write_summary),
            ("folds", self.folds, study.write_folds),
            ("split", self.split_dir, study.write_split),
            ("tables", self.tables_dir, study.write_tables),
        ):
            if place:
                changed = write(place, overwrite=self.overwrite)
                cells = "" if changed is None else f" {changed_cells_sentence(changed)}"
                yield f"Wrote the {what} to {place}.{cells}"
