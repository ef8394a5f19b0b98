"""A few held-out rows whose errors are so large that they decide a score, or how uncertain it is."""

import numpy as np

from splitsize_core.arrays import Rows, Values
from splitsize_core.datasets.dataset import Dataset
from splitsize_core.errors import Notice, Remedy, private
from splitsize_core.stats.metrics import Metric
from splitsize_core.stats.metrics.tally import Tally
from splitsize_core.wording import exact_number, joined, quoted

# "A few" is at most this many rows, and at most one row in so many.
_MOST_ROWS, _ONE_ROW_IN = 20, 30
# Rows are named if the score's variance falls to this share without them, which halves its margin of error.
_VARIANCE_LEFT = 0.25
# Each must also move the score by this many standard deviations of the other rows' effects. With normal errors and
# a squared loss, that takes an error of 4.2 standard deviations, which about one row in 40,000 has.
_STANDS_OUT = 12
# A cell is pointed out if it is over this many times as far from its column's median as the 99th percentile is.
_FAR_CELL = 3
_ROWS_DESCRIBED = 3


def influential_row_notices(
    dataset: Dataset, metric: Metric, rows: Rows, predictions: Values, model: str | None = None
) -> list[Notice]:
    """Name the few rows, if there are any, that cause most of the error or of the uncertainty in the score.

    Parameters
    ----------
    dataset
        The data that was scored.
    metric
        The metric in use. One of ranks or labels is not checked, as no row can weigh much more than others in it.
    rows
        The positions in `dataset` of the held-out rows.
    predictions
        The model's predictions for these rows.
    model
        The model's name, where the dataset is a file of predictions and so has no features.
    """
    if metric.reads not in ("values", "probabilities") or metric.most_resamples:
        return []
    outcome, y = dataset.outcome[rows], dataset.y[rows]
    tally = metric.tally(outcome, predictions)
    subjects = np.arange(len(rows)) if dataset.groups is None else dataset.groups[rows]
    few = _most_influential(_effects(tally), subjects)
    if not len(few):
        return []
    score = tally.score()
    rest = np.delete(np.arange(len(rows)), few)
    on_the_rest = metric.score(outcome[rest], predictions[rest])
    if not abs(on_the_rest - score) > metric.default_margin(on_the_rest):
        return []

    # Given predictions that are worse than guessing on the other rows too have another fault, such as their scale.
    if model and metric.reads == "values" and np.mean((y - predictions)[rest] ** 2) > y[rest].var():
        return []

    far_cells = {} if model else _far_cells(dataset, rows[few])
    places = joined(
        _described(dataset, rows[at], predictions[at], far_cells.get(rows[at])) for at in few[:_ROWS_DESCRIBED]
    )
    if others := (dataset.source_rows[rows[few[_ROWS_DESCRIBED:]]] + 1).tolist():
        places += f"; also {joined((f'row {number:,}' for number in others), most=_MOST_ROWS)}"
    subject = "One" if len(few) == 1 else f"Just {len(few)}"
    message = (
        f"{subject} of the {len(rows):,} held-out rows {'causes' if len(few) == 1 else 'cause'} most of the "
        f"uncertainty in {metric.label}{f' for {quoted(model)}' if model else ''}: {places}. "
        f"On the other rows, {metric.label} is {_rounded(on_the_rest)}. "
        "Rows are counted from the first one below the header. Correct any that has a mistake. "
        "If the values are real, keep them: new data will have such rows too."
    )
    columns = tuple(dict.fromkeys(name for name, _ in far_cells.values()))
    return [Notice("influential_rows", message, columns, "warning", _remedies(dataset, metric, far_cells))]


def _effects(tally: Tally) -> Values:
    """How far the score moves when each row is left out: the jackknife (Efron and Tibshirani 1993, chapter 11)."""
    assert tally.amounts is not None
    without_each = tally.finish(tally.amounts.sum(axis=1) - tally.amounts.T)
    return np.nan_to_num(without_each - tally.score())


def _most_influential(effects: Values, subjects: Rows) -> Rows:
    """Find the fewest rows whose removal takes away most of the variance, and repeat that on the remaining rows."""
    most = min(_MOST_ROWS, max(len(effects) // _ONE_ROW_IN, 1))
    largest_first = np.argsort(-np.abs(effects), kind="stable")
    found, variance = 0, _variance(effects, subjects)
    for count in range(1, most + 1):
        rest = largest_first[count:]
        stands_out = abs(effects[largest_first[count - 1]] - effects[rest].mean()) > _STANDS_OUT * effects[rest].std()
        left = _variance(effects[rest], subjects[rest])
        if stands_out and left <= _VARIANCE_LEFT * variance:
            found, variance = count, left
    return largest_first[:found]


def _variance(effects: Values, subjects: Rows) -> float:
    """The variance of the score, where a subject's rows come and go together."""
    return float(np.square(np.bincount(subjects, effects - effects.mean())).sum())


def _far_cells(dataset: Dataset, rows: Rows) -> dict[int, tuple[str, float]]:
    """For each of these rows that has one, a feature and its value that lie far from the rest of that column."""
    found: dict[int, tuple[str, float]] = {}
    for name, column in dataset.features.select_dtypes("float").items():
        distances = (column - column.median()).abs()
        usual = distances.drop(index=rows).quantile(0.99)
        found |= {row: (name, column[row]) for row in rows.tolist() if distances[row] > _FAR_CELL * usual > 0}
    return found


def _described(dataset: Dataset, row: int, prediction: Values, far_cell: tuple[str, float] | None) -> str:
    actual, labels = dataset.y[row], list(dataset.summary.classes)
    if labels:
        probabilities = prediction if prediction.ndim else np.array([1 - prediction, prediction])
        error = f"{quoted(labels[actual])}, given a probability of {probabilities[actual]:.2g}"
    else:
        error = f"actual {_rounded(actual)}, predicted {_rounded(float(prediction))}"
    cause = f"; {quoted(far_cell[0])} is {exact_number(far_cell[1])}" if far_cell else ""
    if (weights := dataset.outcome.weights) is not None:
        cause += f"; its weight is {_rounded(weights[row] / weights.mean())} times the mean"
    return f"row {dataset.source_rows[row] + 1:,}{private(f' ({error}{cause})')}"


def _remedies(dataset: Dataset, metric: Metric, far_cells: dict[int, tuple[str, float]]) -> tuple[Remedy, ...]:
    """Leaving out the rows with the largest errors is never offered, because that would flatter any model."""
    remedies = []
    if entries := list(dict.fromkeys(f"{name}={exact_number(value)}" for name, value in far_cells.values())):
        changes = {"missing_codes": [*dataset.choices.missing_codes, *entries]}
        remedies.append(Remedy(f"Treat {joined(entries, most=2)} as missing", changes))
    if metric.name in ("r2", "rmse"):
        remedies.append(Remedy("Score by MAE, in which large errors weigh less", {"metric": "mae"}))
    return tuple(remedies)


def _rounded(value: float) -> str:
    return f"{value:,.0f}" if 100 <= abs(value) < 1e15 else f"{value:.3g}"
