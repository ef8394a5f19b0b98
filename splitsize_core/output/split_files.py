"""The split itself, as files."""

import io
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from splitsize_core.data import Dataset, Table
from splitsize_core.output.files import Location, located, write_files
from splitsize_core.output.spreadsheets import changed_cells_sentence, safe_csv
from splitsize_core.sampling.final_split import IN_NO_PART, PARTS, Parts
from splitsize_core.sampling.schemes import divide


def split_paths(folder: Location) -> list[Path]:
    return [located(folder, f"{name}.csv") for name in (*PARTS, "assignment")]


@dataclass(frozen=True)
class SplitFiles:
    contents: dict[str, bytes]
    changed_cells: int
    separator: str

    @property
    def note(self) -> str:
        sentences = [changed_cells_sentence(self.changed_cells)]
        if self.changed_cells:
            sentences.append("For the exact cells, apply assignment.csv to your own file.")
        if self.separator == ";":
            sentences.append("The parts keep your file's semicolons, which go with how it writes numbers or dates.")
        return " ".join(sentences)

    def zipped(self) -> bytes:
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, content in self.contents.items():
                archive.writestr(name, content)
        return buffer.getvalue()

    def write(self, folder: Location, *, overwrite: bool) -> None:
        # An earlier three-way split's validation.csv has to go: its rows would now also be training rows.
        write_files({path: self.contents.get(path.name) for path in split_paths(folder)}, overwrite=overwrite)


def assignment(dataset: Dataset, seed: int, parts: Parts) -> pd.DataFrame:
    """The part of every row read, numbered from 1 below the header."""
    part = np.full(len(dataset.table.cells), IN_NO_PART)
    part[dataset.source_rows] = divide(dataset, dataset.choices.change(seed=seed)).assign(parts)
    return pd.DataFrame({"row": np.arange(len(part)) + 1, "part": pd.Categorical.from_codes(part, [*PARTS, "dropped"])})


def split_files(dataset: Dataset, seed: int, parts: Parts) -> SplitFiles:
    assigned, table = assignment(dataset, seed, parts), dataset.table
    frames = {part: table.cells[(assigned["part"] == part).to_numpy()] for part in PARTS if getattr(parts, part)}
    separator = _separator(table)
    written = {f"{part}.csv": safe_csv(frame, table.headers, separator) for part, frame in frames.items()}
    written["assignment.csv"] = safe_csv(assigned)
    changed = sum(count for _, count in written.values())
    return SplitFiles({name: csv for name, (csv, _) in written.items()}, changed, separator)


def _separator(table: Table) -> str:
    """A comma, unless the file has decimal commas, or only its semicolons show that 01/02/2024 is in February."""
    reading = table.reading
    day_first_by_guess = "date_order" in table.guessed and reading["date_order"] == "day-first"
    return ";" if reading.get("separator") == ";" and (reading["decimal"] == "," or day_first_by_guess) else ","
