"""The calls that make a study or open one."""

import os
from typing import Any

import numpy as np
import pandas as pd

from splitsize_core.data import from_polars, prepare, read_table
from splitsize_core.data.features_and_target import as_one_frame
from splitsize_core.errors import SplitsizeError, explains_keywords
from splitsize_core.fitting.fitter import Runtime
from splitsize_core.output.document import from_document
from splitsize_core.output.files import Location, located
from splitsize_core.output.progress import progress_where_seen
from splitsize_core.settings import OPTIONS, Settings, as_asked, lists_options
from splitsize_core.study.destinations import Destinations
from splitsize_core.study.recording import expected_seconds, run_study
from splitsize_core.study.result import Study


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
