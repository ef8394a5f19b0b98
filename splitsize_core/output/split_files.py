"""The split itself, as files."""

import io
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from splitsize_core.data import Dataset
from splitsize_core.output.files import Location, require_free, write_files
from splitsize_core.output.spreadsheets import changed_cells_sentence, safe_csv
from splitsize_core.sampling.final_split import PARTS, Parts, assign


def split_paths(folder: Location) -> list[Path]:
    return [Path(folder, f"{name}.csv") for name in (*PARTS, "assignment")]


@dataclass(frozen=True)
class SplitFiles:
    contents: dict[str, bytes]
    changed_cells: int

    @property
    def note(self) -> str:
        exact = " For the exact cells, apply assignment.csv to your own file." * bool(self.changed_cells)
        return changed_cells_sentence(self.changed_cells) + exact

    def zipped(self) -> bytes:
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, content in self.contents.items():
                archive.writestr(name, content)
        return buffer.getvalue()

    def write(self, folder: Location, *, overwrite: bool) -> None:
        require_free(split_paths(folder), overwrite=overwrite)
        write_files({Path(folder, name): content for name, content in self.contents.items()}, overwrite=overwrite)
        # An earlier three-way split's validation rows would now also be training rows.
        for path in split_paths(folder):
            if path.name not in self.contents:
                path.unlink(missing_ok=True)


def assignment(dataset: Dataset, seed: int, parts: Parts) -> pd.DataFrame:
    """The part of every row read, numbered from 1 below the header."""
    part = np.full(len(dataset.table.cells), len(PARTS))
    part[dataset.source_rows] = assign(dataset, seed, parts)
    return pd.DataFrame({"row": np.arange(len(part)) + 1, "part": pd.Categorical.from_codes(part, [*PARTS, "dropped"])})


def split_files(dataset: Dataset, seed: int, parts: Parts) -> SplitFiles:
    assigned, table = assignment(dataset, seed, parts), dataset.table
    frames = {part: table.cells[(assigned["part"] == part).to_numpy()] for part in PARTS if getattr(parts, part)}
    written = {f"{part}.csv": safe_csv(frame, table.headers) for part, frame in frames.items()}
    written["assignment.csv"] = safe_csv(assigned)
    return SplitFiles({name: csv for name, (csv, _) in written.items()}, sum(count for _, count in written.values()))
