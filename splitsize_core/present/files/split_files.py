"""The rows that a study hands over: its split and its folds, as files and as DataFrames."""

import io
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from splitsize_core.datasets.dataset import Dataset
from splitsize_core.engine.scheduling.measure import HeldOut
from splitsize_core.models.own_data import own_labels
from splitsize_core.present.files.paths import Location, located, write_files
from splitsize_core.present.files.spreadsheets import changed_cells_sentence, safe_csv
from splitsize_core.results.findings import Findings
from splitsize_core.splitting.cross_validation import CrossValidation
from splitsize_core.splitting.final_split import IN_NO_PART, PARTS, Parts
from splitsize_core.splitting.schemes import divide
from splitsize_core.tables.table import Table


def split_paths(folder: Location) -> list[Path]:
    return [located(folder, f"{name}.csv") for name in (*PARTS, "assignment")]


@dataclass(frozen=True)
class SplitFiles:
    contents: dict[str, bytes]
    changed_cells: int
    separator: str
    has_follow_up: bool

    @property
    def note(self) -> str:
        sentences = [changed_cells_sentence(self.changed_cells)]
        if self.changed_cells:
            sentences.append("For the exact cells, apply assignment.csv to your own file.")
        if self.separator == ";":
            sentences.append("The parts keep your file's semicolons, which go with how it writes numbers or dates.")
        if self.has_follow_up:
            sentences.append(
                "Rows that were lost to follow-up too early are in no part. The parts keep your own flag, which "
                "counts later events too, so train and score on the class and the weight in assignment.csv."
            )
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
    parts_by_row = pd.Categorical.from_codes(part, [*PARTS, "dropped"])
    return _with_answers(pd.DataFrame({"row": np.arange(len(part)) + 1, "part": parts_by_row}), dataset)


def _with_answers(rows: pd.DataFrame, dataset: Dataset) -> pd.DataFrame:
    """With a follow-up time, no cell of the file holds a row's class or its weight, so these are added."""
    if dataset.summary.follow_up is None:
        return rows
    labels = pd.Series(np.array(dataset.outcome.task.labels)[dataset.y], dataset.source_rows)
    weights = pd.Series(dataset.outcome.weighted(np.ones(len(labels))), dataset.source_rows)
    return rows.assign(class_in_time=labels, weight=weights.reindex(rows.index, fill_value=0.0))


def split_files(dataset: Dataset, seed: int, parts: Parts) -> SplitFiles:
    assigned, table = assignment(dataset, seed, parts), dataset.table
    frames = {part: table.cells[(assigned["part"] == part).to_numpy()] for part in PARTS if getattr(parts, part)}
    separator = _separator(table)
    written = {f"{part}.csv": safe_csv(frame, table.headers, separator) for part, frame in frames.items()}
    written["assignment.csv"] = safe_csv(assigned)
    changed = sum(count for _, count in written.values())
    contents = {name: csv for name, (csv, _) in written.items()}
    return SplitFiles(contents, changed, separator, dataset.summary.follow_up is not None)


def _separator(table: Table) -> str:
    """A comma, unless the file has decimal commas, or only its semicolons show that 01/02/2024 is in February."""
    reading = table.reading
    day_first_by_guess = "date_order" in table.guessed and reading["date_order"] == "day-first"
    return ";" if reading.get("separator") == ";" and (reading["decimal"] == "," or day_first_by_guess) else ","


def cross_validation(study: Findings, dataset: Dataset) -> CrossValidation:
    """A single split keeps all its rows, so only the other two strategies follow the window."""
    window = study.window.rows if study.window and study.strategy.folds else None
    return CrossValidation(dataset, study.settings, study.strategies.test_split(study.strategy.name), window)


def folds_table(study: Findings, dataset: Dataset) -> pd.DataFrame:
    """The fold of every row read, numbered from 1 below the header. "train" rows are never held out."""
    cv = cross_validation(study, dataset)
    fold = np.full(len(dataset.table.cells), "dropped", dtype=object)
    for train in (cv.rows, *(train for train, _ in cv.split())):
        fold[train] = "train"
    fold[cv.test] = "test"
    for number, (_, held_out) in enumerate(cv.split(), start=1):
        fold[held_out] = str(number)
    return _with_answers(pd.DataFrame({"row": np.arange(len(fold)) + 1, "fold": fold}), dataset)


def folds_csv(study: Findings, dataset: Dataset) -> bytes:
    return safe_csv(folds_table(study, dataset))[0]


class SplitParts(NamedTuple):
    """A single split's rows. `validation` is empty where there are two parts."""

    train: pd.DataFrame
    validation: pd.DataFrame
    test: pd.DataFrame


def input_rows(dataset: Dataset, given: pd.DataFrame | None) -> pd.DataFrame:
    """The user's own DataFrame. A file's cells are text, so its used columns are given as the study read them."""
    if given is not None:
        return given
    cells = dataset.table.cells
    read = dataset.features.set_axis(dataset.source_rows)
    if not dataset.summary.classes:
        read = read.assign(**{f"{dataset.summary.target}": dataset.y})
    return cells.assign(**dict(read.reindex(cells.index).items()))


def predictions_table(dataset: Dataset, index: pd.Index, held_out: HeldOut) -> pd.DataFrame:
    in_input_order = np.argsort(held_out.rows)
    values, labels = held_out.predictions[in_input_order].astype(float), own_labels(dataset)
    if len(labels) == 2:
        values = np.column_stack([1 - values, values])
    rows = index[dataset.source_rows[held_out.rows[in_input_order]]]
    return pd.DataFrame(values, index=rows, columns=labels if len(labels) else [dataset.summary.target])
