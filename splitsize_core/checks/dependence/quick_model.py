"""Whether a split by row flatters a model, measured with a quick model on a sample of the rows.

A subject, a date and a run of neighbouring rows are all ways to cut the rows into blocks. The same rows are predicted
once with their blocks held out whole and once with rows held out at random, and the squared errors are compared.
"""

from collections.abc import Collection

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from splitsize_core.arrays import Floats, Rows, Values
from splitsize_core.datasets.suspicions import Gap

# The ratio of errors from which a split by row is given up. A subject or a date is a reason in itself, and needs less
# than bare runs of rows do. They come from 47 public files, of which 19 have dependent rows.
WITH_A_REASON, WITHOUT_A_REASON = 1.1, 1.5
SAMPLE_ROWS, SAMPLE_RUNS = 2_000, 40
MOST_COLUMNS, MOST_CLASSES = 30, 8
# Each row is predicted by one tree from each of _ROUNDS rounds of _FOLDS folds.
_ROUNDS, _FOLDS = 6, 4
_PERIODS = 12
_PENALTY = 0.1
# A decision should not change with a study's seed.
_SEED = 0
# Two standard errors, as a one-sided level for Student's t.
_LEVEL = 0.977


class QuickModel:
    """Ridge regression with randomised trees on its residuals.

    Like the models of a study, it follows a trend, and profits from rows that it has all but seen.
    """

    def __init__(self, features: pd.DataFrame, y: Values) -> None:
        """`y` holds class codes or floats."""
        self._features, self._y = features, y
        self._by_row: dict[tuple[bytes, frozenset[str]], Floats] = {}

    def by_row(self) -> tuple[Rows, Floats, Floats]:
        """The rows of the sample, what the model is to predict for each, and each one's squared error."""
        rows = self._runs_along(np.random.default_rng(_SEED).permutation(len(self._y)))
        return rows, _targets(self._y[rows]), self._errors_by_row(rows, ())

    def against_blocks(
        self, blocks: Rows, *, label: Collection[str] = (), without: Collection[str] = (), rows: Rows | None = None
    ) -> Gap:
        """Only the split by row may use the columns `label`, and neither may use those in `without`."""
        rows = self._runs_along(np.argsort(blocks, kind="stable")) if rows is None else rows
        blocks = np.unique(blocks[rows], return_inverse=True)[1]
        residuals = self._residuals(rows, {*label, *without}, self._folds_of(blocks))
        by_row = self._errors_by_row(rows, without)
        if any(name in self._features and name not in without for name in label):
            # A few trees make little of a label with many values, but a study's model learns each one's own level.
            by_row = min(by_row, _errors_knowing_blocks(residuals, blocks), key=np.sum)
        return self._gap(rows, by_row, np.square(residuals).sum(axis=1), blocks)

    def against_later_rows(self, times: Values, label: Collection[str]) -> Gap:
        """The latest quarter of the rows is predicted from the earlier ones."""
        rows = self._runs_along(np.argsort(times, kind="stable"))
        step = np.unique(times[rows], return_inverse=True)[1]
        later = step >= max(np.sort(step)[len(rows) * (_FOLDS - 1) // _FOLDS], 1)
        errors = self._errors(rows, label, [later] * _ROUNDS)
        periods = np.unique(step[later], return_inverse=True)[1]
        periods = periods * min(_PERIODS, periods.max() + 1) // (periods.max() + 1)
        if periods.max() + 1 < _PERIODS:
            # A few timestamps, such as years, are too few to pair by. Their rows are dealt into pieces instead.
            periods = np.arange(later.sum()) * _PERIODS // later.sum()
        # Every round has the same earlier rows to train on. So the folds by row stay the same too, or they would gain
        # from averaging over several training sets.
        by_row = self._errors(rows, (), self._folds_of(np.arange(len(rows)))[:_FOLDS] * _ROUNDS)
        return self._gap(rows, by_row[later], errors[later], periods)

    def _runs_along(self, order: Rows) -> Rows:
        """A sample that keeps neighbours in this order together, with runs that hold a rare class preferred."""
        if len(order) <= SAMPLE_ROWS:
            return np.arange(len(order))
        length = SAMPLE_ROWS // SAMPLE_RUNS
        runs = order[len(order) % length :].reshape(-1, length)
        weights = np.ones(len(runs)) if self._y.dtype.kind == "f" else (1 / np.bincount(self._y))[self._y[runs]].sum(1)
        steps = (np.arange(SAMPLE_RUNS) + 0.5) * weights.sum() / SAMPLE_RUNS
        return np.sort(runs[np.unique(np.searchsorted(weights.cumsum(), steps))].ravel())

    def _folds_of(self, blocks: Rows) -> list[Values]:
        rng, count = np.random.default_rng(_SEED), blocks.max() + 1
        rounds = [rng.permutation(count)[blocks] % _FOLDS for _ in range(_ROUNDS)]
        return [folds == fold for folds in rounds for fold in range(min(_FOLDS, count))]

    def _errors_by_row(self, rows: Rows, without: Collection[str]) -> Floats:
        key = rows.tobytes(), frozenset(without)
        if key not in self._by_row:
            self._by_row[key] = self._errors(rows, without, self._folds_of(np.arange(len(rows))))
        return self._by_row[key]

    def _errors(self, rows: Rows, without: Collection[str], held_out: list[Values]) -> Floats:
        return np.asarray(np.square(self._residuals(rows, without, held_out)).sum(axis=1))

    def _residuals(self, rows: Rows, without: Collection[str], held_out: list[Values]) -> Floats:
        # Importing scikit-learn is slow, and a file with nothing to measure does not need it.
        from sklearn import config_context
        from sklearn.tree import ExtraTreeRegressor

        targets = _targets(self._y[rows])
        x = as_ranks(self._features.iloc[rows].drop(columns=list(without), errors="ignore"), self._y[rows])
        total, random_state = np.zeros_like(targets), np.random.RandomState(_SEED)
        with config_context(skip_parameter_validation=True):
            for test in held_out:
                if test.any() and not test.all():
                    trend = np.clip(_ridge(x, targets, ~test), 0, 1)
                    inputs = np.column_stack([x, trend]).astype(np.float32)
                    tree = ExtraTreeRegressor(min_samples_split=4, max_features=0.7, random_state=random_state)
                    tree.fit(inputs[~test], (targets - trend)[~test], check_input=False)
                    residuals = tree.predict(inputs[test], check_input=False).reshape(-1, targets.shape[1])
                    total[test] += trend[test] + residuals
        return np.asarray(targets - total / _ROUNDS)

    def _gap(self, rows: Rows, by_row: Floats, by_blocks: Floats, blocks: Rows) -> Gap:
        variance, sizes = _targets(self._y[rows]).var(axis=0).sum(), np.bincount(blocks)
        count, difference = np.count_nonzero(sizes), by_blocks - by_row
        if not variance or count < 2:
            return Gap(1.0, 1.0, is_clear=False)
        # The cluster-robust standard error of the summed difference.
        error = np.sqrt(np.square(np.bincount(blocks, difference - difference.mean())).sum() * count / (count - 1))
        is_clear = bool(difference.sum() > stdtrit(count - 1, _LEVEL) * error)
        return Gap(float(by_row.mean() / variance), float(by_blocks.mean() / variance), is_clear)


def _errors_knowing_blocks(residuals: Floats, blocks: Rows) -> Floats:
    """The errors once each row is corrected by the mean residual of its block's other rows, as far as that helps."""
    sums = np.column_stack([np.bincount(blocks, each) for each in residuals.T])
    others = (sums[blocks] - residuals) / np.bincount(blocks)[blocks, None]
    weight = max(np.sum(others * residuals), 0) / (np.square(others).sum() or 1)
    return np.asarray(np.square(residuals - weight * others).sum(axis=1))


def _targets(y: Values) -> Floats:
    """A number as its ranks, so that a few huge values do not decide, or an indicator for each class."""
    if y.dtype.kind == "f":
        return ranks_of(pd.Series(y))[:, None]
    commonest = np.argsort(-np.bincount(y), kind="stable")[:MOST_CLASSES]
    return np.asarray(y[:, None] == commonest[: 1 if len(commonest) == 2 else None], dtype=float)


def _ridge(x: Floats, targets: Floats, train: Values) -> Floats:
    """Predictions for every row."""
    x, mean = x - x[train].mean(axis=0), targets[train].mean(axis=0)
    known = x[train]
    weights = np.linalg.solve(known.T @ known + _PENALTY * np.eye(x.shape[1]), known.T @ (targets[train] - mean))
    return np.asarray(mean + x @ weights)


def ranks_of(column: pd.Series) -> Floats:
    """From 0 to 1, with missing values lowest and categories in the order of their labels."""
    values = column.cat.codes if column.dtype == "category" else column
    return np.asarray(values.rank(na_option="top", pct=True), dtype=float)


def as_ranks(features: pd.DataFrame, y: Values) -> Floats:
    """Each column as its ranks. Of a wide table, the columns that follow the target most closely."""
    features = features[sorted(features.columns)]
    # Numbers are ranked in one call, as a table may have thousands of them.
    are_numbers, x = (features.dtypes == "float64").to_numpy(), np.empty(features.shape, order="F")
    x[:, are_numbers] = pd.DataFrame(features.loc[:, are_numbers].to_numpy(float)).rank(na_option="top", pct=True)
    for place in np.flatnonzero(~are_numbers):
        x[:, place] = ranks_of(features.iloc[:, place])
    if x.shape[1] > MOST_COLUMNS:
        centred = x - x.mean(axis=0)
        strength = np.square(centred.T @ _targets(y)).sum(axis=1) / (np.square(centred).sum(axis=0) + _PENALTY)
        x = x[:, np.sort(np.argsort(-strength, kind="stable")[:MOST_COLUMNS])]
    return x if x.size else np.zeros((len(features), 1))
