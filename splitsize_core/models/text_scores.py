"""Free text as numbers that any model can take, learned inside each fit.

A fit learns TF-IDF weights and a ridge regression from its own training rows, and hands its model the ridge's scores.
The training rows get their scores from ridges that did not see them, as in stacked generalisation (Wolpert 1992). So
the model learns how far the text can be trusted on new rows, and a text that says nothing does little harm.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from splitsize_core.arrays import Rows, Values
from splitsize_core.models.built_in.entry import stop_if_asked
from splitsize_core.models.encoding import Problem
from splitsize_core.models.fitted import FitInput, InputBuilder
from splitsize_core.models.scaling import CLIP, Scaler

_INNER_FOLDS = 4
# An n-gram that only one training row has is almost always noise, and there are very many of them.
_LEAST_ROWS = 2
_PENALTY, _TOLERANCE = 1.0, 1e-3


@dataclass(frozen=True, eq=False)
class _TfIdf:
    """For one block of n-gram counts. The formula is that of scikit-learn's TfidfTransformer with `sublinear_tf`.

    That transformer checks its input on each call, and takes nearly twice as long on a fit of 100 rows.
    """

    kept: Rows
    idf: Values

    @classmethod
    def learned_from(cls, counts: Any) -> "_TfIdf":
        rows_with = np.bincount(counts.indices, minlength=counts.shape[1])
        kept = np.flatnonzero(rows_with >= _LEAST_ROWS)
        return cls(kept, 1 + np.log((1 + counts.shape[0]) / (1 + rows_with[kept])))

    def __call__(self, counts: Any) -> Any:
        weighted = counts[:, self.kept].astype(float)
        weighted.data = (1 + np.log(weighted.data)) * self.idf[weighted.indices]
        weighted.data /= np.repeat(np.sqrt(weighted.power(2).sum(axis=1)), np.diff(weighted.indptr))
        return weighted


@dataclass(frozen=True, eq=False)
class TextScores:
    """Replaces each text by its length, and adds one score for all texts, or one for each of several classes."""

    tf_idf: list[_TfIdf]
    weights: Values
    """A line for each n-gram that was kept, and a column for each score."""

    def before(self, columns: InputBuilder) -> InputBuilder:
        """Wrap `columns`, so that a problem's texts are replaced by their scores before `columns` is applied."""
        return _ScoredColumns(self, columns)


@dataclass(frozen=True, eq=False)
class _ScoredColumns:
    scores: TextScores
    columns: InputBuilder

    def __call__(self, problem: Problem, rows: Rows) -> Any:
        scores = _weighted(self.scores.tf_idf, _counts(problem, rows)) @ self.scores.weights
        return self.columns(_with_scores(_with_lengths(problem, rows), scores), np.arange(len(rows)))


def score_texts(given: FitInput) -> tuple[FitInput, TextScores]:
    """The training rows with numbers in place of their texts, and what does the same for any other rows."""
    from sklearn.linear_model import Ridge

    problem, rows = given.problem, np.arange(len(given.train))
    counts, plain = _counts(problem, given.train), _with_lengths(problem, given.train)
    tf_idf = [_TfIdf.learned_from(block) for block in counts]
    n_grams = _weighted(tf_idf, counts)
    # The other features join in, so that the text is not asked to explain what they already do.
    others = Scaler(plain, rows, clip=CLIP, sparse_from=0)(plain, rows)
    X, width = sparse.hstack([n_grams, sparse.csr_array(others)], format="csr"), n_grams.shape[1]
    y = given.task.perfect(given.outcome.y)
    y = y if y.ndim == 2 else y[:, None] / (y.std() or 1.0)
    # Copies of a text share a fold. Otherwise they would leak, and make the text look more predictive than it is.
    fold_of = sum(texts.hashes[codes] for texts, codes in problem.texts_of(given.train)) % np.uint64(_INNER_FOLDS)
    folds = np.unique(fold_of)
    scores, weights = np.zeros(y.shape), np.zeros((width, y.shape[1]))
    for fold in folds if len(folds) > 1 else []:
        stop_if_asked()
        seen = fold_of != fold
        ridge = Ridge(_PENALTY, solver="sparse_cg", tol=_TOLERANCE).fit(X[seen], y[seen], given.outcome[seen].weights)
        found = np.atleast_2d(ridge.coef_)[:, :width].T
        scores[fold_of == fold] = n_grams[fold_of == fold] @ found
        weights += found / len(folds)
    return replace(given, problem=_with_scores(plain, scores), train=rows), TextScores(tf_idf, weights)


def _counts(problem: Problem, rows: Rows) -> list[Any]:
    return [block[codes] for texts, codes in problem.texts_of(rows) for block in (texts.words, texts.characters)]


def _weighted(tf_idf: list[_TfIdf], counts: list[Any]) -> Any:
    return sparse.hstack([weigh(block) for weigh, block in zip(tf_idf, counts, strict=True)], format="csr")


def _with_lengths(problem: Problem, rows: Rows) -> Problem:
    matrix = problem.matrix[rows]
    for column, (texts, codes) in zip(problem.texts, problem.texts_of(rows), strict=True):
        matrix[:, column] = np.log(texts.lengths[codes])
    return replace(problem, matrix=matrix, outcome=problem.outcome[rows], own=None, texts={})


def _with_scores(problem: Problem, scores: Values) -> Problem:
    return replace(
        problem,
        matrix=np.hstack([problem.matrix, scores], dtype=np.float32),
        is_category=np.append(problem.is_category, np.zeros(scores.shape[1], dtype=bool)),
    )
