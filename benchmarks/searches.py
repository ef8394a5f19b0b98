"""A real search of XGBoost settings on a large file. Each setting is fitted once, and its predictions are kept."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import xgboost

from benchmarks.real_populations import RealPopulation
from benchmarks.store import rng_for
from splitsize_core.arrays import Rows, Values
from splitsize_core.models.encoding import encode

SETTINGS = 200
TRAINING_ROWS = 3_000
MOST_OTHER_ROWS = 30_000


def random_setting(rng: np.random.Generator) -> dict[str, Any]:
    """One draw from the ranges that a random search usually covers."""

    def on_log_scale(least: float, most: float) -> float:
        return float(np.exp(rng.uniform(np.log(least), np.log(most))))

    return {
        "n_estimators": int(rng.integers(30, 121)),
        "max_depth": int(rng.integers(2, 9)),
        "learning_rate": on_log_scale(0.03, 0.3),
        "subsample": rng.uniform(0.5, 1),
        "colsample_bytree": rng.uniform(0.5, 1),
        "min_child_weight": on_log_scale(0.5, 10),
        "reg_lambda": on_log_scale(0.1, 10),
    }


@dataclass(frozen=True, eq=False)
class Search:
    population: RealPopulation
    rows: Rows
    """The rows that no setting was trained on."""
    predictions: Values
    """For those rows, with a line for each setting."""

    @classmethod
    def run(cls, population: RealPopulation, folder: Path) -> "Search":
        """Fits every setting, unless the folder already holds their predictions. The task is binary or regression."""
        rng = rng_for(population.name, "search")
        order = rng.permutation(len(population.dataset.y))
        train, others = order[:TRAINING_ROWS], order[TRAINING_ROWS:][:MOST_OTHER_ROWS]
        path = folder / f"{population.name}.npy"
        if not path.exists():
            problem = encode(population.dataset, keep_frame=False)
            objective = "binary:logistic" if population.task == "binary" else "reg:squarederror"
            training, held_out = (
                xgboost.DMatrix(problem.matrix[train], problem.outcome.y[train]),
                problem.matrix[others],
            )
            predictions = []
            for seed in range(SETTINGS):
                setting = random_setting(rng) | {"objective": objective, "max_bin": 64, "nthread": 1, "seed": seed}
                trees = setting.pop("n_estimators")
                predictions.append(xgboost.train(setting, training, trees).inplace_predict(held_out))
            folder.mkdir(parents=True, exist_ok=True)
            np.save(path, np.array(predictions))
        return cls(population, others, np.load(path))
