"""One piece of work for speed.py, timed in a process of its own. It prints what it measured as JSON.

It uses only what the release has too, so that PYTHONPATH alone decides which splitsize is timed.
"""

import json
import sys
import time
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

import splitsize_core
from splitsize_core import analyze, size_holdout

CLASSES, ROWS = 100, 10_000


def xgboost_study(path: str, target: str) -> dict[str, float]:
    rows = np.arange(100)
    # Loads the libraries, which a dashboard has done before anyone waits.
    analyze(pd.DataFrame({"x": rows % 7, "y": rows % 2}), "y", grid=[0.5, 1], repeats=1)
    started = time.perf_counter()
    top = analyze(path, target, model="xgboost").to_dict()["training_curve"][-1]
    return {"seconds": time.perf_counter() - started, "band": top["high"] - top["low"]}


def _many_classes() -> tuple[Any, Any, Any]:
    """Features, classes and the true probabilities, which have an AUC of about 0.95."""
    rng = np.random.default_rng(0)
    y, centres = rng.integers(CLASSES, size=ROWS), rng.normal(scale=0.8, size=(CLASSES, 10))
    X = centres[y] + rng.normal(size=(ROWS, 10))
    return X, y, softmax(X @ centres.T - np.square(centres).sum(axis=1) / 2, axis=1)


def classes_in_a_study() -> dict[str, float]:
    """A study with another metric caches the fits first, which leaves the scoring."""
    X, y, _ = _many_classes()
    frame = pd.DataFrame(X).add_prefix("x").assign(y=y)
    options: dict[str, Any] = {"model": "linear", "task": "multiclass", "grid": [0.1, 0.2, 0.3, 0.5, 0.7, 1]}
    analyze(frame, "y", **options)
    started = time.perf_counter()
    analyze(frame, "y", metric="roc_auc", **options).to_dict()
    return {"seconds": time.perf_counter() - started}


def classes_in_a_holdout() -> dict[str, float]:
    _, y, probabilities = _many_classes()
    started = time.perf_counter()
    size_holdout(y, probabilities, metric="roc_auc", task="multiclass").to_dict()
    return {"seconds": time.perf_counter() - started}


if __name__ == "__main__":
    work: dict[str, Any] = {each.__name__: each for each in (xgboost_study, classes_in_a_study, classes_in_a_holdout)}
    print(json.dumps(work[sys.argv[1]](*sys.argv[2:]) | {"code": splitsize_core.__file__}))
