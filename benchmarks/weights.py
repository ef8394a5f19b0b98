"""Check studies with weights against a known truth, on made-up surveys and on real ones as populations.

    python benchmarks/weights.py [PATH,TARGET,WEIGHT …] [--trials N] [--store FOLDER] [--only PART …]

The parts are the band's coverage, the automatic model against two peers, the time taken, and tempered weights.
Exits 1 if a target is missed.
"""

import argparse
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn import ensemble, linear_model, metrics
from sklearn.base import clone
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

# Run as a file, this script has only its own folder on the path.
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from benchmarks.store import Store, record_of, rng_for
from splitsize_core import Study, analyze
from splitsize_core.api.data import read_table
from splitsize_core.arrays import Values
from splitsize_core.checks.preparation import prepare_unchecked
from splitsize_core.models.encoding import Problem, encode
from splitsize_core.models.learner import built_in_learner
from splitsize_core.settings import Settings

LEAST_HELD, MOST_BEHIND, MOST_TIME = 0.9, 0.01, 1.3
SMALL, LARGER = 400, 2_000
MADE_UP_ROWS, TRUTH_FITS = 40_000, 20


@dataclass(frozen=True, eq=False)
class Survey:
    name: str
    frame: pd.DataFrame
    """With the target as "y" and the weights as "w"."""

    @cached_property
    def problem(self) -> Problem:
        settings = Settings(target="y", weight="w")
        return encode(prepare_unchecked(read_table(self.frame, settings), settings), keep_frame=False)

    def score(self, rows: Values, predictions: Values) -> float:
        outcome = self.problem.outcome[rows]
        function = metrics.roc_auc_score if outcome.task.has_classes else metrics.r2_score
        return float(function(outcome.y, predictions, sample_weight=outcome.weights))

    def true_score(self, model: str, rows: int, fits: int, power: float = 1) -> float:
        """The mean score of models that are fitted to fresh rows, with the weights to this power, on all the others."""
        outcome, scores = self.problem.outcome, []
        assert outcome.weights is not None
        problem = replace(self.problem, outcome=replace(outcome, weights=outcome.weights**power))
        for number in range(fits):
            train, test = np.split(rng_for(self.name, "truth", number).permutation(len(outcome)), [rows])
            scores.append(self.score(test, built_in_learner(model, {}).fit(problem, train, test, 0)))
        return float(np.mean(scores))

    def sample(self, rows: int, number: int) -> pd.DataFrame:
        return self.frame.sample(rows, random_state=rng_for(self.name, rows, number)).reset_index(drop=True)

    def study(self, sample: pd.DataFrame, **options: Any) -> Study:
        """The task is named, so that every sample has the population's metric."""
        task = self.problem.outcome.task
        options |= {"task": task.name, "metric": task.default_metric, "positive": task.positive}
        return analyze(sample, "y", by="row", jobs=1, cache=False, **options)


def real(described: str) -> Survey:
    path, target, weight = described.split(",")
    frame = pd.read_csv(path).rename(columns={target: "y", weight: "w"}).dropna(subset="y")
    return Survey(Path(path).name.partition(".")[0], frame[frame["w"] > 0].reset_index(drop=True))


def made_up() -> list[Survey]:
    rng = rng_for("surveys")
    x, noise, flips = rng.normal(size=(MADE_UP_ROWS, 6)), rng.normal(size=MADE_UP_ROWS), rng.logistic(size=MADE_UP_ROWS)
    signal, features = x[:, :4] @ [1, -0.7, 0.5, 0.3] + 0.5 * x[:, 0] * x[:, 1], pd.DataFrame(x).add_prefix("x")
    is_heavy, amount = rng.random(MADE_UP_ROWS) < 0.25, signal + 1.5 * noise
    columns = {
        "unrelated weights": (signal + flips > 0, np.exp(noise)),
        "heavy stratum differs": (signal + 1.2 * is_heavy * x[:, 4] + flips > 0, np.where(is_heavy, 10, 1)),
        "weights follow the target": (amount, np.exp(-0.4 * amount)),
    }
    return [Survey(name, features.assign(y=y * 1, w=w)) for name, (y, w) in columns.items()]


def coverage(survey: Survey, rows: int, trials: int, store: Store) -> dict[str, float]:
    def trial(number: int) -> dict[str, Any]:
        study = survey.study(survey.sample(rows, number), weight="w", seed=number)
        curves = record_of(study).evidence.curves
        return {"model": curves.chosen, "rows": curves.largest.size.rows, "band": curves.band(curves.largest, 0.95)}

    lines = []
    for number in range(trials):
        found = store.value(f"{rows}-{number}", partial(trial, number))
        model, size, (mean, low, high) = found.values()
        true = store.value(f"truth-{model}-{size}", partial(survey.true_score, model, size, TRUTH_FITS))
        lines.append({"held": low <= true <= high, "margin": (high - low) / 2, "error": mean - true})
    table = pd.DataFrame(lines)
    needed = 1.96 * np.sqrt((table["error"] ** 2).mean())
    return {"trials": trials, "held": table["held"].mean(), "margin": table["margin"].mean(), "needed": needed}


def against_peers(survey: Survey, rows: int) -> dict[str, float]:
    """The weighted score of each model's pooled predictions, on the study's folds."""
    study = survey.study(survey.sample(rows, 0), weight="w", strategy="cv")
    (X, y), weights = study.features_and_target(), study.sample_weight
    assert weights is not None
    has_classes, weights = survey.problem.outcome.task.has_classes, weights / weights.mean()
    glm = linear_model.LogisticRegression(max_iter=1_000) if has_classes else linear_model.LinearRegression()
    trees = ensemble.HistGradientBoostingClassifier if has_classes else ensemble.HistGradientBoostingRegressor
    peers = {
        "automatic": (study.estimator, X, "sample_weight"),
        "GLM": (
            make_pipeline(SimpleImputer(), StandardScaler(), glm),
            pd.get_dummies(X),
            f"{type(glm).__name__.lower()}__sample_weight",
        ),
        "boosted trees": (trees(max_depth=4, learning_rate=0.05, random_state=0), X, "sample_weight"),
    }
    scores, folds = {}, list(study.cv.split())
    scored = np.concatenate([test for _, test in folds])
    for name, (model, table, keyword) in peers.items():
        predictions = []
        for train, test in folds:
            fitted = clone(model).fit(table.iloc[train], y.iloc[train], **{keyword: weights.iloc[train]})
            predictions.append(study.scorer.predict(fitted, table.iloc[test]))
        scores[name] = study.scorer.score(y.iloc[scored], np.concatenate(predictions), weights.iloc[scored])
    return scores


def seconds(survey: Survey, rows: int, samples: int) -> dict[str, float]:
    """Processor time for the same samples, with the weights and without their column."""
    totals = {"weighted": 0.0, "plain": 0.0}
    survey.study(survey.sample(SMALL, 0), weight="w")  # The first study also imports the libraries.
    for number in range(samples):
        sample = survey.sample(rows, number)
        for name, frame, weight in (("weighted", sample, "w"), ("plain", sample.drop(columns="w"), None)):
            start = time.process_time()
            survey.study(frame, weight=weight)
            totals[name] += time.process_time() - start
    return totals | {"ratio": totals["weighted"] / totals["plain"]}


def tempering(survey: Survey, rows: int) -> dict[str, float]:
    """The true weighted score of the blend, fitted with no weights, their square roots, or the weights in full."""
    return {f"power {power}": survey.true_score("auto_blend", rows, 8, power) for power in (0, 0.5, 1)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("surveys", nargs="*", metavar="PATH,TARGET,WEIGHT")
    parser.add_argument("--trials", type=int, default=40, help=f"samples of {SMALL} rows from each population")
    parser.add_argument("--store", type=Path, metavar="FOLDER", help="keep the trials here, and resume")
    parser.add_argument("--only", nargs="+", choices=("coverage", "peers", "time", "tempering"), metavar="PART")
    options = parser.parse_args()
    files, store, misses = [real(described) for described in options.surveys], Store(options.store), []
    every = [*files, *made_up()]

    def part(name: str, cells: list[tuple[Survey, int]], measure: Callable[[Survey, int], Any]) -> pd.DataFrame | None:
        if options.only and name not in options.only:
            return None
        with threadpool_limits(1):
            table = pd.DataFrame({(survey.name, rows): measure(survey, rows) for survey, rows in cells}).T
        print(f"\n{name}\n{table.round(4).to_string()}", flush=True)
        return table

    def held(survey: Survey, rows: int) -> dict[str, float]:
        return coverage(survey, rows, options.trials // (1 if rows == SMALL else 2), store.within(survey.name))

    small, larger = [(survey, SMALL) for survey in every], [(survey, LARGER) for survey in files]
    whole = [(survey, len(survey.frame)) for survey in files]
    if (table := part("coverage", small + larger, held)) is not None and (table["held"] < LEAST_HELD).any():
        misses.append("coverage")
    if files and (table := part("peers", larger + whole, against_peers)) is not None:
        misses += ["peers"] if (table.max(axis=1) - table["automatic"] > MOST_BEHIND).any() else []
    timed = [(every[-2], LARGER), *larger, *whole]
    if (table := part("time", timed, lambda survey, rows: seconds(survey, rows, 1 + (rows == LARGER)))) is not None:
        misses += ["time"] if (table["ratio"] > MOST_TIME).any() else []
    part("tempering", small, tempering)
    print(f"\nMissed: {', '.join(misses) or 'none'}.")
    return int(bool(misses))


if __name__ == "__main__":
    sys.exit(main())
