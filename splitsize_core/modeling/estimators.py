"""Users' own scikit-learn estimators: fitting them, and telling whether two are the same."""

import sys
from collections.abc import Callable
from functools import cache, partial
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import softmax

from splitsize_core.arrays import Values
from splitsize_core.modeling.models import FitInput, preparation

_TAKES_RAW_COLUMNS = {
    *("ColumnTransformer", "FeatureUnion", "FunctionTransformer"),
    *("OneHotEncoder", "OrdinalEncoder", "TargetEncoder"),
    *("CountVectorizer", "HashingVectorizer", "TfidfVectorizer"),
}
_TAKES_CATEGORIES = ("categorical_features", "enable_categorical", "cat_features")
_SCORERS_OF_LABEL_1 = ("f1", "precision", "recall", "jaccard", "average_precision")


class NoFingerprint(Exception):
    """Part of an estimator can change without its description changing."""


def prepares_its_own_input(estimator: Any) -> bool:
    """Whether it holds an encoder, picks columns, or has a step from outside scikit-learn that might."""
    parts = [part for part in estimator.get_params(deep=True).values() if hasattr(part, "transform")]
    return any(
        type(part).__name__ in _TAKES_RAW_COLUMNS or not type(part).__module__.startswith("sklearn.") for part in parts
    )


def predict_with(estimator: Any, given: FitInput) -> Values:
    """With the user's own columns and labels if the estimator takes them, and else with prepared ones.

    Nothing but a fit tells what any pipeline takes, and one that refuses its input does so at once.
    """
    refusals = []
    for columns in _column_forms(estimator, given):
        train, held_out = columns()
        errors = []
        for y in _label_forms(estimator, given):
            try:
                return _fit_and_predict(_seeded(estimator, given.seed), train, y, held_out, given)
            except MemoryError:
                raise
            except Exception as error:  # Each library has its own type for input that it refuses.
                errors.append(error)
        refusals.append(errors[0])
    # A bare estimator's complaint about raw columns would hide why the prepared ones failed.
    names_its_categories = any(isinstance(value, list | tuple) for value in _params(estimator, *_TAKES_CATEGORIES))
    raise refusals[0] if prepares_its_own_input(estimator) or names_its_categories else refusals[-1]


def _column_forms(estimator: Any, given: FitInput) -> list[Callable[[], tuple[Any, Any]]]:
    problem, own = given.problem, given.problem.own
    assert own is not None

    def rows_of(frame: Any) -> tuple[Any, Any]:
        if len(frame.columns) == 1 and _starts_with_a_vectorizer(estimator):
            frame = frame.iloc[:, 0]
        return frame.iloc[given.train], frame.iloc[given.held_out]

    def encoded() -> tuple[Any, Any]:
        steps = preparation(problem.is_category)
        train = steps.fit_transform(problem.matrix[given.train].astype(float))
        return train, steps.transform(problem.matrix[given.held_out].astype(float))

    if prepares_its_own_input(estimator):
        return [partial(rows_of, own.frame), partial(rows_of, own.parsed)]
    if own.has_numbered_categories and not _takes_categories(estimator):
        return [encoded]
    if all(dtype.kind == "f" for dtype in own.parsed.dtypes):
        return [partial(rows_of, own.frame), partial(rows_of, own.parsed), encoded]
    return [partial(rows_of, own.frame), encoded]


def _label_forms(estimator: Any, given: FitInput) -> list[Values]:
    assert given.problem.own is not None
    if not given.classes:
        return [given.y]
    labels = given.problem.own.labels[given.problem.y[given.train]]
    # A search that scores by F1 would not fail on other labels: it would score nothing, and keep its first setting.
    wants_label_1 = any(isinstance(name, str) and name in _SCORERS_OF_LABEL_1 for name in _params(estimator, "scoring"))
    if wants_label_1 and 1 not in given.problem.own.labels.tolist():
        return [given.y]
    return [labels] if np.array_equal(labels, given.y) else [labels, given.y]


def _params(estimator: Any, *names: str) -> list[Any]:
    """The values of these settings, in the estimator and in any of its parts."""
    return [value for name, value in estimator.get_params(deep=True).items() if name.rpartition("__")[2] in names]


def _takes_categories(estimator: Any) -> bool:
    parts = [estimator, *estimator.get_params(deep=True).values()]
    asked_to = any(value is not None and value is not False for value in _params(estimator, *_TAKES_CATEGORIES))
    return asked_to or any(type(part).__module__.startswith("lightgbm") for part in parts)


def _starts_with_a_vectorizer(estimator: Any) -> bool:
    """Such a step takes one column of texts, not a table."""
    while inner := getattr(estimator, "steps", None) or getattr(estimator, "transformer_list", None):
        estimator = inner[0][1]
    inside = getattr(estimator, "estimator", None)
    return hasattr(estimator, "build_analyzer") or (inside is not None and _starts_with_a_vectorizer(inside))


def _seeded(estimator: Any, seed: int) -> Any:
    """A copy that is repeatable and uses one thread."""
    from sklearn.base import clone

    estimator = clone(estimator)
    for name, value in estimator.get_params(deep=True).items():
        if name.endswith("random_state") and value is None:
            estimator.set_params(**{name: seed})
        if name.endswith("n_jobs") and (value is not None or hasattr(estimator, "get_booster")):
            estimator.set_params(**{name: 1})
    return estimator


def _fit_and_predict(estimator: Any, train: Any, y: Values, held_out: Any, given: FitInput) -> Values:
    estimator.fit(train, y)
    if not given.classes:
        return np.ravel(estimator.predict(held_out))
    # An estimator orders its columns by label. The study orders them by code, with the positive class last.
    labels = np.asarray(getattr(estimator, "classes_", np.unique(y))).tolist()
    _, first_rows = np.unique(given.y, return_index=True)
    return _probabilities(estimator, held_out, labels)[:, [labels.index(label) for label in y[first_rows]]]


def _probabilities(estimator: Any, held_out: Any, labels: list[Any]) -> Values:
    if hasattr(estimator, "predict_proba"):
        return np.asarray(estimator.predict_proba(held_out))
    if not hasattr(estimator, "decision_function"):
        return np.asarray(np.eye(len(labels))[[labels.index(label) for label in np.ravel(estimator.predict(held_out))]])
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
