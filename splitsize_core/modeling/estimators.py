"""Users' own scikit-learn estimators: fitting them, and telling whether two are the same."""

import sys
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import softmax

from splitsize_core.arrays import Values
from splitsize_core.modeling.models import Lesson, preparation

_TAKES_RAW_COLUMNS = {
    *("ColumnTransformer", "FeatureUnion", "FunctionTransformer"),
    *("OneHotEncoder", "OrdinalEncoder", "TargetEncoder"),
}


class NoFingerprint(Exception):
    """Part of an estimator can change without its description changing."""


def prepares_its_own_input(estimator: Any) -> bool:
    """Whether it holds an encoder, picks columns, or has a step from outside scikit-learn that might."""
    parts = [part for part in estimator.get_params(deep=True).values() if hasattr(part, "transform")]
    return any(
        type(part).__name__ in _TAKES_RAW_COLUMNS or not type(part).__module__.startswith("sklearn.") for part in parts
    )


def predict_with(estimator: Any, lesson: Lesson) -> Values:
    from sklearn.base import clone

    problem = lesson.problem
    assert problem.frame is not None
    estimator = clone(estimator)
    for name, value in estimator.get_params(deep=True).items():
        if name.endswith("random_state") and value is None:
            estimator.set_params(**{name: lesson.seed})
        if name.endswith("n_jobs") and (value is not None or hasattr(estimator, "get_booster")):
            estimator.set_params(**{name: 1})
    only_numbers = all(dtype.kind == "f" for dtype in problem.frame.dtypes)
    if prepares_its_own_input(estimator) or (only_numbers and not problem.has_gaps):
        train, held_out = problem.frame.iloc[lesson.train], problem.frame.iloc[lesson.held_out]
    else:
        steps = preparation(problem.is_category, scale=False)
        train = steps.fit_transform(problem.matrix[lesson.train].astype(float))
        held_out = steps.transform(problem.matrix[lesson.held_out].astype(float))
    estimator.fit(train, lesson.y)
    if not lesson.classes:
        return np.ravel(estimator.predict(held_out))
    if hasattr(estimator, "predict_proba"):
        return np.asarray(estimator.predict_proba(held_out))
    if not hasattr(estimator, "decision_function"):
        return np.asarray(np.eye(lesson.classes)[estimator.predict(held_out)])
    scores = estimator.decision_function(held_out)
    if scores.ndim == 2:
        return np.asarray(softmax(scores, axis=1))
    # Keeps the order and the threshold, and unlike a logistic curve does not round large scores into ties.
    squashed = 0.5 + 0.5 * scores / (1 + np.abs(scores))
    return np.column_stack([1 - squashed, squashed])


def fingerprint(value: Any) -> Any:
    """A description that changes whenever behaviour can: settings, and the versions of installed code."""
    if value is None or isinstance(value, bool | int | float | str | np.generic | slice | range):
        return repr(value)
    if isinstance(value, list | tuple):
        return [type(value).__name__, *map(fingerprint, value)]
    if isinstance(value, dict):
        return ["dict", *([fingerprint(key), fingerprint(item)] for key, item in value.items())]
    if isinstance(value, np.ndarray) or type(value).__name__ == "Index":
        return fingerprint(value.tolist())
    if isinstance(value, type | np.ufunc) or type(value).__name__ == "function":
        return _installed_name(value)
    # Cloning normally keeps only the settings. A class that overrides that may carry fitted state along.
    cloner = getattr(type(value), "__sklearn_clone__", None)
    if hasattr(value, "get_params") and getattr(cloner, "__module__", "sklearn.base") == "sklearn.base":
        output = getattr(value, "_sklearn_output_config", None)
        return [_installed_name(type(value)), fingerprint(value.get_params(deep=False)), fingerprint(output)]
    raise NoFingerprint(type(value).__name__)


def _installed_name(code: Any) -> str:
    module = getattr(code, "__module__", None) or "numpy"
    name = getattr(code, "__qualname__", code.__name__)
    if module == "builtins":
        return str(name)
    location = Path(getattr(sys.modules.get(module), "__file__", None) or "")
    # Code in a script or an editable install can be edited without its version changing.
    if "<" in name or not {"site-packages", "dist-packages"} & set(location.parts):
        raise NoFingerprint(name)
    return f"{module}.{name} {_version(module.partition('.')[0])}"


@cache
def _version(package: str) -> str:
    version = getattr(sys.modules[package], "__version__", None)
    if version is None:
        try:
            version = metadata.version(package)
        except metadata.PackageNotFoundError:
            raise NoFingerprint(package) from None
    return str(version)
