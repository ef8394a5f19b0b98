"""Each built-in model as a plain scikit-learn estimator, for code that is handed out."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from splitsize_core.modeling.models import MODELS


class Example(NamedTuple):
    module: str
    name: str
    arguments: dict[str, Any]
    grid: dict[str, list[Any]]


def example_for(model: str, task: str, chosen: Mapping[str, Any]) -> Example:
    params = {name: chosen.get(name, param.default) for name, param in MODELS[model].params.items()}
    kind = "Regressor" if task == "regression" else "Classifier"
    if model == "xgboost":
        return Example("xgboost", f"XGB{kind}", params, {"max_depth": sorted({3, params["max_depth"]})})
    if model == "forest":
        leaves = sorted({5, params["min_samples_leaf"]})
        return Example(
            "sklearn.ensemble", f"RandomForest{kind}", params | {"random_state": 0}, {"min_samples_leaf": leaves}
        )
    if model == "neural":
        arguments = {
            "hidden_layer_sizes": (params["hidden_units"],),
            "learning_rate_init": params["learning_rate"],
            "random_state": 0,
        }
        return Example(
            "sklearn.neural_network", f"MLP{kind}", arguments, {"alpha": [params["penalty"], 10 * params["penalty"]]}
        )
    if task == "regression":
        return Example("sklearn.linear_model", "Ridge", {}, {"alpha": [params["penalty"], 10 * params["penalty"]]})
    # The name of its penalty differs between scikit-learn's versions.
    return Example(
        "sklearn.linear_model", "LogisticRegression", {"max_iter": 1_000}, {"class_weight": [None, "balanced"]}
    )
