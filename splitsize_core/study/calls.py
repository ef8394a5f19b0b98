"""The calls that make a study or open one."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import fields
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
from splitsize_core.settings import Settings, as_asked
from splitsize_core.study.destinations import Destinations
from splitsize_core.study.recording import expected_seconds, run_study
from splitsize_core.study.result import Study


@explains_keywords
def analyze(
    data: Any,
    target: Any,
    *,
    model: Any = Settings.model,
    metric: Any = None,
    group: str | None = None,
    time: str | None = None,
    series: str | None = None,
    gap: int = Settings.gap,
    horizon: int | None = None,
    place: tuple[str, str] | None = None,
    area_km: float | None = None,
    segment: str | None = None,
    task: str | None = None,
    positive: Any = None,
    target_na: str | None = None,
    exclude: str | Iterable[str] = (),
    include: str | Iterable[str] = (),
    kinds: Mapping[str, str] | None = None,
    missing_codes: Any = (),
    duplicates: str = Settings.duplicates,
    model_params: Mapping[str, Any] | None = None,
    compare: Any = (),
    threshold: float = Settings.threshold,
    top: float = Settings.top,
    specificity: float = Settings.specificity,
    method: str = Settings.method,
    grid: str | Iterable[float] | None = None,
    repeats: int | None = None,
    replace: bool = Settings.replace,
    seed: int = Settings.seed,
    margin: float | str | None = None,
    confidence: float = Settings.confidence,
    tolerance: float | None = None,
    strategy: str | None = None,
    parts: int | None = None,
    max_holdout: float | None = None,
    split: str | None = None,
    extra_rows: int | None = None,
    row_cost: float | None = None,
    claim: float | None = None,
    candidates: int | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    skip_rows: int | None = None,
    header_rows: int | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    jobs: int = Runtime.jobs,
    cache: bool = Runtime.cache,
    scheduler: str | None = None,
    report: Location | None = None,
    summary: Location | None = None,
    folds: Location | None = None,
    split_dir: Location | None = None,
    tables_dir: Location | None = None,
    overwrite: bool = False,
) -> Study:
    """Measure how a model's score depends on training and test size, and advise how to evaluate it.

    Parameters
    ----------
    data : DataFrame, array or path
        The table. With `target` as a column's name it holds that column too; otherwise it is X.
    target : str, Series or array
        The column to predict, or y.
    model : str or estimator
        "xgboost", "linear", "forest", "neural", or a scikit-learn estimator or pipeline.
    metric : str or scorer, optional
        One of ours, or a scikit-learn scorer or its name. By default AUC, balanced accuracy or R², by the task.
    group : str, optional
        The column of subjects, where the model is for new ones. Each one's rows stay on one side.
    time : str, optional
        The column of dates, where the model is for the future. No fit trains on later rows.
    series : str, optional
        With `time`: the column of subjects whose own future is predicted.
    gap : int
        With `time`: the timestamps left out before each held-out part.
    horizon : int, optional
        With `time`: the timestamps that one fit must predict, such as 28 for four weeks of daily rows. Each period
        and the advised test are this long. By default they hold about 8% of the rows.
    place : pair of str, optional
        The columns of latitude and longitude in degrees, where the model is for new areas.
    area_km : float, optional
        With `place`: the width of an area. By default it is the width that gives some dozens of areas.
    segment : str, optional
        A column whose every value gets a score and a margin of its own.
    task, positive, target_na : optional
        "binary", "multiclass" or "regression"; the class that means yes; whether NA is a "class" or "missing".
        What is inferred is reported in `Study.notices`.
    exclude, include : str or list of str
        Columns to leave out, and to keep in spite of the checks.
    kinds, missing_codes, duplicates : optional
        Each column's "number", "category", "date" or "text"; values such as -999 or "age=0"; "keep", "together" or
        "drop".
    model_params, compare : optional
        The model's settings, and other models to fit on the same rows.
    threshold : float
        For a metric of two labels: a row is flagged when its probability is above this. Unless you give one, your
        own classifier names the classes with its `predict`.
    top : float
        The share of rows that the "at_top" metrics look at.
    specificity : float
        The specificity at which "recall_at_specificity" is measured.
    method, grid, repeats, replace : optional
        "rotating" folds or one "fixed" split; shares of the training rows to fit; draws of each; whether the
        fixed method draws with replacement. By default the study chooses the sizes and draws.
    seed : int
        The same seed gives the same numbers.
    margin : float or str, optional
        The margin wanted. "2%" means 0.02 for a score that runs up to 1, and 2% of the measured value for a loss.
    confidence : float
        The level of every interval.
    tolerance : float, optional
        A difference in score too small to matter.
    strategy : {"auto", "split", "cv_test", "cv"}, optional
        The way to evaluate. By default the study recommends one.
    parts, max_holdout, split : optional
        Each asks for a single split: 2 or 3 parts, the largest hold-out as a share or as rows, a ratio such as "75/25".
    extra_rows, row_cost : optional
        The rows that could be added, by default as many again, and the price of each.
    claim : float, optional
        A level that the test must show the score to clear.
    candidates : int, optional
        How many models or settings you will try. The validation set is then sized for choosing among them, and
        `Study.selection` says what the choice costs.
    sheet, encoding, separator, skip_rows, header_rows, decimal, date_order : optional
        How to read a file. All are found from the file by default.
    jobs, cache, scheduler : optional
        Fits at once, whether to keep them on disk, and a Dask scheduler's address. None of them changes a number.
    report, summary, folds, split_dir, tables_dir : path, optional
        Files to write. Their places are checked before the run.
    overwrite : bool
        Whether those may replace files that exist. The input is never replaced.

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
    given = locals()
    choices = {item.name: given[item.name] for item in fields(Settings) if given[item.name] is not None}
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
