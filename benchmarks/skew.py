"""Counts with an exposure, and skewed amounts: the automatic model against its peers, and how often the band holds.

    python benchmarks/skew.py FOLDER [--trials N] [--keep FILE.csv]

FOLDER holds motor_claims.csv.gz and medical_costs.csv.gz. Exits 1 if a target is missed.
"""

import argparse
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import QuantileRegressor, TweedieRegressor
from sklearn.metrics import d2_tweedie_score, mean_absolute_error
from threadpoolctl import threadpool_limits
from xgboost import XGBRegressor

# Run as a file, this script has only its own folder on the path.
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from benchmarks.store import record_of, rng_for
from splitsize_core import analyze
from splitsize_core.api.data import prepare, read_table
from splitsize_core.models.built_in import CANDIDATES
from splitsize_core.models.encoding import encode
from splitsize_core.models.learner import built_in_learner
from splitsize_core.settings import Settings

POWERS = {"poisson_d2": 1, "tweedie_d2": 1.5}
SCORES = {name: partial(d2_tweedie_score, power=power) for name, power in POWERS.items()} | {"mae": mean_absolute_error}
GRID, TRUTH_DRAWS, MADE_UP_ROWS = "0.5,1", 30, 30_000
LEAST_HELD, MOST_BEHIND, MOST_BEHIND_IN_A_LOSS = 0.9, 0.01, 0.02


@dataclass(frozen=True)
class Population:
    name: str
    frame: pd.DataFrame
    target: str
    metric: str
    sample_rows: int
    exposure: str | None = None

    @property
    def options(self) -> dict[str, Any]:
        return {"task": "regression", "metric": self.metric, "exposure": self.exposure, "by": "row"}


def made_up() -> list[Population]:
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.normal(size=(MADE_UP_ROWS, 6))).add_prefix("x")
    risk, years = np.exp(0.4 * x.x0 + 0.8 * (x.x1 > 1) + 0.5 * (x.x2 * x.x3 > 0)), rng.uniform(0.05, 1, len(x))
    claims = rng.poisson(0.15 * risk * years * rng.gamma(2, 0.5, len(x)))
    costs = (rng.random(len(x)) < 0.6) * 100 * risk * rng.lognormal(0, 1.2, len(x))
    return [
        Population("made-up claims", x.assign(years=years, claims=claims), "claims", "poisson_d2", 1_000, "years"),
        Population("made-up costs", x.assign(cost=costs.round(2)), "cost", "tweedie_d2", 1_000),
    ]


def real(folder: Path) -> list[Population]:
    motor, medical = (pd.read_csv(folder / f"{name}.csv.gz") for name in ("motor_claims", "medical_costs"))
    return [
        Population("motor_claims", motor, "Clm_Count", "poisson_d2", 1_500, "Exp_weights"),
        Population("medical_costs", medical, "med", "tweedie_d2", 1_000),
        Population("medical_costs, MAE", medical, "med", "mae", 1_000),
    ]


def against_peers(population: Population) -> dict[str, float]:
    """Pooled scores on the folds that the study hands over."""
    study = analyze(population.frame, population.target, strategy="cv", jobs=1, cache=False, **population.options)
    X, y = study.features_and_target()
    weights = np.ones(len(y)) if study.sample_weight is None else study.sample_weight.to_numpy()
    plain = pd.get_dummies(X, dtype=float)
    plain = ((plain - plain.mean()) / plain.std()).fillna(0)
    small = {"learning_rate": 0.05, "max_depth": 3}
    if power := POWERS.get(population.metric):
        objective = "count:poisson" if power == 1 else "reg:tweedie"
        glm = TweedieRegressor(power=power, link="log", alpha=0.01, max_iter=1_000)
        trees = XGBRegressor(objective=objective, min_child_weight=20, n_jobs=1, **small)
    else:
        glm = QuantileRegressor(alpha=0, solver="highs-ipm")
        trees = HistGradientBoostingRegressor(loss="absolute_error", min_samples_leaf=50, **small)
    found = {"the study": float(study.training_curve["mean"].iloc[-1])}
    for name, model, table in (("its estimator", study.estimator, X), ("GLM", glm, plain), ("trees", trees, plain)):
        predictions = np.zeros(len(y))
        for train, test in study.cv.split():
            model.fit(table.iloc[train], y.iloc[train], sample_weight=weights[train])
            predictions[test] = model.predict(table.iloc[test])
        found[name] = SCORES[population.metric](y, predictions, sample_weight=weights)
    return found


def true_scores(population: Population, sizes: list[int]) -> pd.DataFrame:
    """Each candidate's mean score on the other rows, over many training sets of each size."""
    settings = Settings(target=population.target, **population.options)
    problem = encode(prepare(read_table(population.frame, settings), settings), keep_frame=False)
    rng, parts, lines = rng_for(population.name), CANDIDATES["auto_blend"].parts, []
    for rows in sizes * TRUTH_DRAWS:
        train, test = np.split(rng.permutation(len(problem.outcome)), [rows])
        each = {name: built_in_learner(name, {}).fit(problem, train, test, 0) for name in parts}
        each["auto_blend"] = np.average(list(each.values()), axis=0, weights=list(parts.values()))
        score = partial(SCORES[population.metric], problem.outcome.y[test], sample_weight=problem.outcome[test].weights)
        lines.append({"rows": rows} | {name: score(predictions) for name, predictions in each.items()})
    return pd.DataFrame(lines).groupby("rows").mean()


def trials_of(population: Population, trials: int) -> pd.DataFrame:
    lines = []
    for number in range(trials):
        sample = population.frame.sample(population.sample_rows, random_state=rng_for(population.name, number))
        options: dict[str, Any] = population.options | {"duplicates": "keep"}
        study = analyze(sample, population.target, grid=GRID, seed=number, jobs=1, cache=False, **options)
        model = record_of(study).evidence.curves.chosen
        lines.append(study.training_curve[["rows", "mean", "low", "high"]].assign(trial=number, model=model))
    found = pd.concat(lines, ignore_index=True)
    truth = true_scores(population, found["rows"].unique().tolist())
    found["truth"] = [truth.loc[rows, model] for rows, model in zip(found["rows"], found["model"], strict=True)]
    return found.assign(population=population.name, held=found["truth"].between(found["low"], found["high"]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--trials", type=int, default=40, help="samples of each population")
    parser.add_argument("--keep", type=Path, metavar="FILE.csv", help="write a line for each band")
    options = parser.parse_args()
    files, missed, kept = real(options.folder), [], []
    with threadpool_limits(1):
        for population in files:
            scores = against_peers(population)
            print(population.name, {name: round(score, 4) for name, score in scores.items()}, flush=True)
            ours, peers = scores["its estimator"], (scores["GLM"], scores["trees"])
            is_loss = population.metric == "mae"
            if ours > min(peers) * (1 + MOST_BEHIND_IN_A_LOSS) if is_loss else ours < max(peers) - MOST_BEHIND:
                missed.append(f"score on {population.name}")
        for population in [*files, *made_up()]:
            kept.append(trials_of(population, options.trials))
            held = kept[-1]["held"].mean()
            print(f"{population.name}: {held:.1%} of {len(kept[-1])} bands held the truth", flush=True)
            missed += [f"band on {population.name}"] if held < LEAST_HELD else []
            if options.keep:
                pd.concat(kept).to_csv(options.keep, index=False)
    print(f"Missed: {', '.join(missed) or 'none'}.")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
