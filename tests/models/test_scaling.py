import numpy as np
import pytest
from scipy import sparse
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from splitsize_core.models.encoding import Problem
from splitsize_core.models.scaling import MOST_LEVELS, Scaler
from splitsize_core.tasks import Outcome


@pytest.mark.parametrize("sparse_from", [0, np.inf])
@pytest.mark.parametrize("columns", [slice(None), slice(5), slice(5, None)])
def test_features_are_scaled_as_by_scikit_learn(columns, sparse_from):
    rng, train, held_out = np.random.default_rng(0), np.arange(300), np.arange(300, 400)
    matrix = np.hstack([rng.exponential(size=(400, 5)), rng.integers([4, 200], size=(400, 2))]).astype(np.float32)
    matrix[::7, [0, 5]] = matrix[train, 1] = matrix[350, 2] = np.nan
    matrix[train, 3] = 0.1
    matrix, is_category = matrix[:, columns], (np.arange(7) >= 5)[columns]
    impute = SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)
    levels = OneHotEncoder(handle_unknown="ignore", max_categories=MOST_LEVELS, sparse_output=False)
    steps = [("numbers", make_pipeline(impute, StandardScaler()), ~is_category), ("levels", levels, is_category)]
    reference = ColumnTransformer(steps).fit(matrix[train].astype(float))
    problem = Problem(matrix, is_category, Outcome.of(np.zeros(400)), None)
    scaler = Scaler(problem, train, sparse_from=sparse_from)
    for rows in (train, held_out):
        table = scaler(problem, rows)
        assert sparse.issparse(table) == (sparse_from == 0 and is_category.any())
        dense = table.toarray() if sparse.issparse(table) else table
        assert dense == pytest.approx(reference.transform(matrix[rows].astype(float)), abs=1e-9)
