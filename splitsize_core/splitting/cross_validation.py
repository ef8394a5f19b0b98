"""The folds that a study advises, as a scikit-learn splitter."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from splitsize_core.arrays import Rows
from splitsize_core.datasets.dataset import Dataset
from splitsize_core.errors import SplitsizeError
from splitsize_core.settings import Settings
from splitsize_core.splitting.final_split import PARTS, Parts
from splitsize_core.splitting.schemes import divide


class CrossValidation:
    """Folds over the input's rows, by position. Give it as `cv` to scikit-learn, with all the input's rows.

    Test rows and dropped rows are in no fold. Subjects stay whole, and by time no fold trains on later rows.

    Attributes
    ----------
    rows : ndarray
        The rows that a chosen model is trained on. The folds divide these, except that where older rows hurt, these
        are only the window before the test, and each fold has its own window.
    test : ndarray
        The untouched test rows. Empty where all rows are cross-validated.
    refit_rows : ndarray
        The rows for a last refit after the test: all that the study used or, where older rows hurt, the latest window.
    """

    def __init__(self, dataset: Dataset, settings: Settings, parts: Parts | None, window: int | None = None) -> None:
        self._scheme, self._used = divide(dataset, settings), dataset.source_rows
        self._input_rows, self._window = len(dataset.table.cells), window
        part = np.zeros(len(self._used)) if parts is None else self._scheme.assign(replace(parts, validation=0))
        divided, test = (np.flatnonzero(part == PARTS.index(name)) for name in ("train", "test"))
        self.rows, self.test = self._used[self._scheme.recent(divided, window)], self._used[test]
        self.refit_rows = self._used[self._scheme.recent(np.arange(len(self._used)), window)]
        rows = self._used[divided]
        self._folds = [(rows[train], rows[held_out]) for train, held_out in self.within(rows)]

    def __repr__(self) -> str:
        return f"CrossValidation({len(self._folds)} folds of {len(self.rows):,} rows, {len(self.test):,} test rows)"

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """The number of folds.

        Parameters
        ----------
        X : optional
            Ignored.
        y : optional
            Ignored. It is there for compatibility with scikit-learn.
        groups : optional
            Ignored, because the study already knows each row's subject.
        """
        return len(self._folds)

    def split(self, X: Any = None, y: Any = None, groups: Any = None) -> Iterator[tuple[Rows, Rows]]:
        """For each fold, the positions of its training rows and of its held-out rows.

        Parameters
        ----------
        X : array-like, optional
            Only its length is checked: it must hold every row of the input. For some of the rows, use `within`.
        y : optional
            Ignored. It is there for compatibility with scikit-learn.
        groups : optional
            Ignored, because the study already knows each row's subject.
        """
        if X is not None and (given := X.shape[0] if hasattr(X, "shape") else len(X)) != self._input_rows:
            raise SplitsizeError(
                f"These folds are for the input's {self._input_rows:,} rows in their order, but were given "
                f"{given:,}. Give them all, or use cv.within(rows) for some of them."
            )
        return ((train.copy(), held_out.copy()) for train, held_out in self._folds)

    def within(self, rows: Any) -> list[tuple[Rows, Rows]]:
        """Inner folds of some of the rows, for tuning. Pass them as `cv` together with `X.iloc[rows]`.

        Parameters
        ----------
        rows : array-like of int
            Positions in the input, such as the attribute `rows` or one fold's training rows.

        Returns
        -------
        list of (ndarray, ndarray)
            Each fold's training and held-out rows, as positions within `rows`.
        """
        used = pd.Index(self._used).get_indexer(rows)
        if (used < 0).any() or len(np.unique(used)) < len(used):
            raise SplitsizeError("within takes the positions of rows that the study used, each of them once.")
        place = pd.Index(used)
        folds = self._scheme.folds(np.sort(used))
        if not folds.held_out or not all(map(len, folds.training)):
            raise SplitsizeError(
                f"These {len(used):,} rows hold too few subjects or timestamps to cross-validate. "
                "Keep fewer rows for the test."
            )
        return [
            (place.get_indexer(self._scheme.recent(train, self._window)), place.get_indexer(held_out))
            for train, held_out in zip(*folds, strict=True)
        ]
