"""Users' own scikit-learn estimators, fitted on the columns and labels that they take."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import partial
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd

from splitsize_core.arrays import Rows, Values
from splitsize_core.models.encoding import Problem
from splitsize_core.models.fitted import FitInput, FittedModel, InputBuilder
from splitsize_core.models.scaling import Scaler
from splitsize_core.models.text_scores import score_texts

_TAKES_RAW_COLUMNS = {
    *("ColumnTransformer", "FeatureUnion", "FunctionTransformer"),
    *("OneHotEncoder", "OrdinalEncoder", "TargetEncoder"),
    *("CountVectorizer", "HashingVectorizer", "TfidfVectorizer"),
}
_TAKES_CATEGORIES = ("categorical_features", "enable_categorical", "cat_features")
_SCORERS_OF_LABEL_1 = ("f1", "precision", "recall", "jaccard", "average_precision")

Result = TypeVar("Result")


def prepares_its_own_input(estimator: Any) -> bool:
    """Whether it holds an encoder, picks columns, or has a step from outside scikit-learn that might."""
    parts = [part for part in estimator.get_params(deep=True).values() if hasattr(part, "transform")]
    return any(
        type(part).__name__ in _TAKES_RAW_COLUMNS or not type(part).__module__.startswith("sklearn.") for part in parts
    )


def fit_own(estimator: Any, given: FitInput, use: Callable[[FittedModel], Result]) -> Result:
    """Fit with the user's own columns and labels if the estimator takes them, and else with prepared ones.

    Only trying tells what a pipeline takes. `use` is part of the try, as a gap may first appear in the rows to predict.
    """
    refusals = []
    for columns, X in _column_forms(estimator, given):
        errors = []
        for y in _label_forms(estimator, given):
            try:
                return use(_fitted(_seeded(estimator, given.seed), columns, X, y, given))
            except MemoryError:
                raise
            except Exception as error:  # Each library has its own type for input that it refuses.
                errors.append(error)
        refusals.append(errors[0])
    # For a plain estimator, report the error on the prepared columns. Its error on the raw columns is expected.
    raise refusals[0] if prepares_its_own_input(estimator) or _names_its_categories(estimator) else refusals[-1]


def _column_forms(estimator: Any, given: FitInput) -> Iterator[tuple[InputBuilder, Any]]:
    """Each form that the estimator may take, with the training rows in that form."""
    for columns in _own_forms(estimator, given):
        yield columns, columns(given.problem, given.train)
    if not prepares_its_own_input(estimator):
        scored, scores = score_texts(given) if given.problem.texts else (given, None)
        scaler = Scaler(scored.problem, scored.train, standardise=False)
        yield scores.before(scaler) if scores else scaler, scaler(scored.problem, scored.train)


def _own_forms(estimator: Any, given: FitInput) -> Iterator[InputBuilder]:
    own = given.problem.own
    assert own is not None
    as_given, as_read = (partial(_own_rows, form, _starts_with_a_vectorizer(estimator)) for form in ("frame", "parsed"))
    if prepares_its_own_input(estimator):
        yield from (as_given, as_read)
    elif not own.types.has_numbered_categories or _takes_categories(estimator):
        yield as_given
        if all(dtype.kind == "f" for dtype in own.parsed.dtypes):
            yield as_read
    if own.types.left_out and (prepares_its_own_input(estimator) or _names_its_categories(estimator)):
        yield _with_left_out_columns


def _with_left_out_columns(problem: Problem, rows: Rows) -> Any:
    """For an estimator that names a column which the study left out. A constant tells it nothing."""
    assert problem.own is not None
    frame = problem.own.frame.iloc[rows]
    return frame.join(pd.DataFrame(problem.own.types.left_out, index=frame.index))


def _names_its_categories(estimator: Any) -> bool:
    return any(isinstance(value, list | tuple) for value in _params(estimator, *_TAKES_CATEGORIES))


def _own_rows(form: str, takes_one_column: bool, problem: Problem, rows: Rows) -> Any:
    frame = getattr(problem.own, form).iloc[rows]
    return frame.iloc[:, 0] if takes_one_column and len(frame.columns) == 1 else frame


def _label_forms(estimator: Any, given: FitInput) -> list[Values]:
    assert given.problem.own is not None
    if not given.task.has_classes:
        return [given.outcome.y]
    labels = given.problem.own.types.labels[given.problem.outcome.y[given.train]]
    # A search that scores by F1 would not fail on other labels: it would score nothing, and keep its first setting.
    wants_label_1 = any(isinstance(name, str) and name in _SCORERS_OF_LABEL_1 for name in _params(estimator, "scoring"))
    if wants_label_1 and 1 not in given.problem.own.types.labels.tolist():
        return [given.outcome.y]
    return [labels] if np.array_equal(labels, given.outcome.y) else [labels, given.outcome.y]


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


class _SharedDict(dict[Any, Any]):
    def __deepcopy__(self, _: object) -> Self:
        return self


class _SharedList(list[Any]):
    def __deepcopy__(self, _: object) -> Self:
        return self


def clonable(estimator: Any) -> Any:
    """The same estimator, in a form that scikit-learn's `clone` accepts.

    CatBoost's `get_params` returns deep copies, and `clone` takes a copied list or dict for a changed setting.
    """
    if "catboost" in _libraries(estimator):
        shared: dict[type, Any] = {list: _SharedList, dict: _SharedDict}
        params = estimator.get_params()
        params |= {name: shared[type(value)](value) for name, value in params.items() if type(value) in shared}
        return type(estimator)(**params)
    inner = {
        name: clonable(part)
        for name, part in estimator.get_params(deep=True).items()
        if "catboost" in _libraries(part) and hasattr(part, "fit")
    }
    return deepcopy(estimator).set_params(**inner) if inner else estimator


def _libraries(part: Any) -> set[str]:
    return {kind.__module__.partition(".")[0] for kind in type(part).__mro__}


def _seeded(estimator: Any, seed: int) -> Any:
    """A copy that is repeatable and uses one thread."""
    from sklearn.base import clone

    estimator = clone(estimator)
    for part in (estimator, *estimator.get_params(deep=True).values()):
        if hasattr(part, "get_params") and not isinstance(part, type):
            _seed_part(part, seed)
        elif hasattr(part, "get_n_splits") and getattr(part, "random_state", seed) is None:
            part.random_state = seed  # A splitter has no set_params. Cloning has copied it.
    return estimator


def _seed_part(part: Any, seed: int) -> None:
    params = part.get_params(deep=False)
    libraries = _libraries(part)
    if "catboost" in libraries:
        # CatBoost lists only the settings that were given. Unasked, it prints every tree and writes a folder.
        if not {"random_seed", "random_state"} & params.keys():
            part.set_params(random_seed=seed)
        if not {"verbose", "silent", "logging_level", "verbose_eval"} & params.keys():
            part.set_params(verbose=False)
        part.set_params(thread_count=1, allow_writing_files=False)
        return
    if params.get("random_state", seed) is None:
        part.set_params(random_state=seed)
    if "lightgbm" in libraries and not {"verbose", "verbosity"} & params.keys():
        part.set_params(verbose=-1)
    # For these two libraries, n_jobs=None means every core.
    if params.get("n_jobs") is not None or libraries & {"xgboost", "lightgbm"}:
        part.set_params(**{name: 1 for name in ("n_jobs", "nthread", "num_threads") if name in params})


def weight_keyword(estimator: Any) -> str | None:
    """The keyword under which its `fit` takes the rows' weights, if it takes them."""
    from sklearn.utils.validation import has_fit_parameter

    if steps := getattr(estimator, "steps", None):
        name, last = steps[-1]
        return (inner := weight_keyword(last)) and f"{name}__{inner}"
    if hasattr(estimator, "cv") and hasattr(estimator, "refit") and hasattr(estimator, "estimator"):
        # A search hands its keywords on to the estimator that it tunes.
        return weight_keyword(estimator.estimator)
    return "sample_weight" if has_fit_parameter(estimator, "sample_weight") else None


def _fitted(estimator: Any, columns: InputBuilder, X: Any, y: Values, given: FitInput) -> FittedModel:
    keyword = None if given.outcome.weights is None else weight_keyword(estimator)
    estimator.fit(X, y, **({keyword: given.outcome.weights} if keyword else {}))
    if not given.task.has_classes:
        return FittedModel(estimator, columns)
    if not hasattr(estimator, "classes_"):
        estimator.classes_ = np.unique(y)
    # An estimator orders its classes by label. The study orders them by code, with the positive class last.
    _, first_rows = np.unique(given.outcome.y, return_index=True)
    code_of = dict(zip(y[first_rows].tolist(), given.problem.outcome.y[given.train[first_rows]], strict=True))
    return FittedModel(
        estimator, columns, np.array([code_of[label] for label in np.ravel(estimator.classes_).tolist()])
    )
