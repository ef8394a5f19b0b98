"""The calls that make a study or open one, and the files that they write once it ends."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from splitsize_core.api.study.recording import expected_seconds, run_study
from splitsize_core.api.study.result import Study
from splitsize_core.checks.preparation import prepare
from splitsize_core.datasets.from_arrays import as_one_frame
from splitsize_core.engine.fitting.fitter import Runtime
from splitsize_core.errors import SplitsizeError, explains_keywords
from splitsize_core.present.files.document import from_document
from splitsize_core.present.files.paths import Location, input_paths, located, require_free
from splitsize_core.present.files.split_files import split_paths
from splitsize_core.present.files.spreadsheets import changed_cells_sentence
from splitsize_core.present.progress import progress_where_seen
from splitsize_core.present.tables import TITLES
from splitsize_core.settings import OPTIONS, Settings, as_asked, lists_options
from splitsize_core.tables.reading.read import read_table
from splitsize_core.tables.reading.typed_tables import from_polars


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


@explains_keywords
@lists_options("study", OPTIONS)
def analyze(
    data: Any,
    target: Any,
    *,
    jobs: int = Runtime.jobs,
    cache: bool = Runtime.cache,
    scheduler: str | None = None,
    report: Location | None = None,
    summary: Location | None = None,
    folds: Location | None = None,
    split_dir: Location | None = None,
    tables_dir: Location | None = None,
    overwrite: bool = False,
    **options: Any,
) -> Study:
    """Measure how a model's score depends on training and test size, and advise how to evaluate it.

    Parameters
    ----------
    data : DataFrame, array or path
        The table. With `target` as a column's name it holds that column too; otherwise it is X.
    target : str, Series or array
        The column to predict, or y.
    {options}
    jobs : int
        How many fits run at once. By default there is one on each core. It changes no number.
    cache : bool
        Whether to keep the fits on disk, so that a later run can reuse them. It changes no number.
    scheduler : str, optional
        The address of a Dask scheduler that runs the fits. It changes no number.
    report : path, optional
        An HTML file to write, with the answer and all the evidence. All output paths are checked before the run.
    summary : path, optional
        An HTML file to write, with the answer on one page.
    folds : path, optional
        A CSV file to write, with each row's number and fold.
    split_dir : path, optional
        A folder for the single split: a CSV file for each part, and assignment.csv.
    tables_dir : path, optional
        A folder for the study's tables, as CSV files.
    overwrite : bool
        Whether these outputs may replace files that exist. The input is never replaced.

    Returns
    -------
    Study
        The answer, with its tables, figures, folds and files.

    Raises
    ------
    SplitsizeError
        For bad input. It is a ValueError whose message names the cause.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> study = analyze(X, y, model="linear", grid=[0.25, 0.5, 1], cache=False)
    >>> study.strategy.name, study.cv.get_n_splits()
    ('cv', 5)
    """
    choices = {name: value for name, value in (options | {"target": target}).items() if value is not None}
    data, target = from_polars(data), from_polars(target)
    if np.ndim(target) or not isinstance(data, str | os.PathLike | pd.DataFrame | bytes):
        data, choices["target"] = as_one_frame(data, target)
    settings = Settings(**as_asked(choices))
    runtime = Runtime(jobs=jobs, cache=cache, scheduler=scheduler)
    destinations = Destinations(report, split_dir, tables_dir, overwrite, summary, folds, source=data)
    destinations.require_free()
    dataset = prepare(read_table(data, settings), settings)
    with progress_where_seen(expected_seconds(dataset.summary, settings, runtime.threads)) as show:
        study = run_study(dataset, settings, runtime, show, source=data)
    list(destinations.write(study))
    return study


def load_study(path: Location) -> Study:
    """Open a saved study. It needs neither the data nor any refitting.

    Parameters
    ----------
    path : path
        A file that `Study.save`, the dashboard or `splitsize analyze --json` wrote, in this or an earlier release.

    Returns
    -------
    Study
        With all the advice, but no rows: it refuses to give parts, folds or predictions.

    Examples
    --------
    >>> import tempfile
    >>> from sklearn.datasets import load_diabetes
    >>> study = analyze(*load_diabetes(return_X_y=True), model="linear", grid=[0.25, 0.5, 1], cache=False)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     study.save(f"{folder}/study.json")
    ...     load_study(f"{folder}/study.json").verdict == study.verdict
    True
    """
    try:
        content = located(path).read_bytes()
    except OSError as error:
        raise SplitsizeError(f"{os.fspath(path)} could not be opened: {error.strerror}.") from error
    return Study(from_document(content, located(path).name), source=path)
