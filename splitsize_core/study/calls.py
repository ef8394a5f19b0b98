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
    by: str = Settings.by,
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
        "auto", "xgboost", "linear", "forest", "neural", or a scikit-learn estimator or pipeline. "auto" measures a
        linear model, boosted trees and their blend, and answers for the best of them.
    metric : str or scorer, optional
        The name of a built-in metric, or a scikit-learn scorer or its name. The default is AUC for two classes,
        balanced accuracy for several, and R² for a number.
    by : {"auto", "row", "blocks"}
        How the rows are divided where you give no `group`, `time` or `place`. With "auto", the study divides by
        subject, by time or by blocks of neighbouring rows wherever a split by row would flatter the model.
    group : str, optional
        The column of subjects, if the model will predict for new subjects. All rows of one subject stay in the same
        fold or part.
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
    task : {"binary", "multiclass", "regression"}, optional
        The kind of prediction. By default it is inferred from the target, and a notice says which was chosen.
    positive : optional
        The positive class of a binary target. By default it is the label that means yes, or else the rarer label.
    target_na : {"class", "missing"}, optional
        What "NA" means in the target. By default it is missing among numbers or a yes/no pair, and otherwise a class.
    exclude : str or list of str
        Columns to leave out.
    include : str or list of str
        Columns to use although a check objects to them, for example as IDs or as leaks.
    kinds : dict, optional
        By column name, the kind of a column: "number", "category", "date" or "text". By default it is inferred.
    missing_codes : list
        Values that stand for missing: -999 applies to every column, and "age=0" to one.
    duplicates : {"keep", "together", "drop"}
        What to do with duplicate rows. "together" keeps all copies of a row in the same fold or part.
    model_params : dict, optional
        Settings of a built-in model, such as {"max_depth": 4}.
    compare : str, estimator or list of these
        Other models to fit on the same rows, and to compare with `model`.
    threshold : float
        For a metric of two labels, such as F1: a row is predicted positive when its probability is above this. If you
        pass your own classifier and no threshold, its `predict` gives the labels.
    top : float
        The share of the highest-scored rows, for the metrics "precision_at_top" and "lift_at_top".
    specificity : float
        The specificity at which "recall_at_specificity" is measured.
    method : {"rotating", "fixed"}
        "rotating" cross-validates. "fixed" uses one split, and its band is only the spread between refits.
    grid : list of float or str, optional
        The training sizes to measure, as shares of a fold's training rows, such as [0.1, 0.5, 1]. By default the study
        chooses them.
    repeats : int, optional
        How many random training sets are fitted for each fold and size. By default the study chooses, and the fixed
        method fits 30.
    replace : bool
        With the fixed method: whether the training rows are drawn with replacement.
    seed : int
        The same seed gives the same numbers.
    margin : float or str, optional
        The margin wanted: half the width of the score's interval. "2%" means 0.02 for a score whose best value is 1,
        and 2% of the measured value for a loss.
    confidence : float
        The level of every interval.
    tolerance : float, optional
        A difference in score that is too small to matter. By default it is half of the metric's default margin.
    strategy : {"auto", "split", "cv_test", "cv"}, optional
        The way to evaluate: one split, cross-validation with a test set, or cross-validation alone. By default the
        study recommends one.
    parts : {2, 3}, optional
        Ask for a single split into training and test, or into training, validation and test.
    max_holdout : float, optional
        Ask for a single split whose validation and test sets are each at most this share, or this number of rows.
    split : str, optional
        Ask for a single split in this ratio, such as "75/25" or "70/15/15".
    extra_rows : int, optional
        How many rows you could add. `Study.more_data` gives their gain. By default it is as many as you have.
    row_cost : float, optional
        The price of one more row.
    claim : float, optional
        A level to prove, such as 0.8 for "AUC is above 0.8". For a loss, the score must be below it.
    candidates : int, optional
        How many models or settings you will try. The validation set is then sized for choosing among them, and
        `Study.selection` says what the choice costs.
    sheet : str, optional
        The Excel sheet. Like the next six options, it is detected from the file by default.
    encoding : str, optional
        The text encoding, such as "cp1251".
    separator : str, optional
        The character between cells.
    skip_rows : int, optional
        The number of lines above the table.
    header_rows : int, optional
        The number of rows of column names, or 0 for none.
    decimal : {".", ","}, optional
        The decimal mark.
    date_order : {"day-first", "month-first"}, optional
        How to read a date such as 01/02/2024.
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
