"""Whether the band holds the truth where rows are lost to follow-up.

    python benchmarks/censoring.py [PATH,EVENT,TIME,WITHIN[,COLUMN TO LEAVE OUT…]] … [--trials N] [--store FOLDER]

A study sees a sample. The truth is the mean AUC of its model, trained on fresh samples of the same size. In a made-up
cohort it is scored on the true event times, and in a real file on the other rows, with the whole file's Kaplan-Meier
weights. Exits 1 if the band holds it in under 90% of a population's trials.
"""

import argparse
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import CensoredData, ecdf
from sklearn.base import clone
from sklearn.metrics import roc_auc_score

# Run as a file, this script has only its own folder on the path.
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from benchmarks.backtest import measured_model
from benchmarks.store import Store, rng_for
from splitsize_core import analyze
from splitsize_core.api.data import read_table
from splitsize_core.checks.preparation import prepare_unchecked
from splitsize_core.settings import Settings

TRUTH_FITS, LEAST_COVERAGE, TRAINING_SHARE = 30, 0.9, 0.8


@dataclass(frozen=True, eq=False)
class Cohort:
    name: str
    frame: pd.DataFrame
    """The features, "time" and "event"."""
    within: float
    sample_rows: int
    happened: pd.Series
    weights: pd.Series

    @property
    def asked(self) -> dict[str, Any]:
        return {"target": "event", "follow_up": "time", "within": self.within}


def made_up(name: str, sample_rows: int, longest_follow_up: float, within: float) -> Cohort:
    rng = rng_for(name)
    x = rng.normal(size=(10_000, 5))
    until_event = rng.weibull(1.3, len(x)) * np.exp(-0.6 * x[:, 0] - 0.4 * x[:, 1] + 0.3 * x[:, 2] * x[:, 3])
    until_lost = rng.uniform(0, longest_follow_up, len(x))
    frame = pd.DataFrame(x, columns=list("abcde"))
    frame = frame.assign(time=np.minimum(until_event, until_lost), event=(until_event < until_lost).astype(int))
    return Cohort(name, frame, within, sample_rows, pd.Series(until_event <= within), pd.Series(np.ones(len(x))))


def from_file(described: str) -> Cohort:
    path, event, time, limit, *left_out = described.split(",")
    frame, within = (
        pd.read_csv(path).drop(columns=left_out).rename(columns={event: "event", time: "time"}),
        float(limit),
    )
    happened = (frame["event"] == 1) & (frame["time"] <= within)
    followed = ecdf(CensoredData.right_censored(frame["time"], frame["event"] == 1)).sf
    weights = (happened | (frame["time"] > within)) / followed.evaluate(np.minimum(frame["time"], within))
    return Cohort(Path(path).name.partition(".")[0], frame, within, 800, happened, weights)


def true_score(cohort: Cohort, estimator: Any) -> float:
    scores, settings = [], Settings(**cohort.asked)
    for number in range(TRUTH_FITS):
        rng = rng_for(cohort.name, "truth", number)
        train = cohort.frame.sample(round(TRAINING_SHARE * cohort.sample_rows), random_state=rng)
        data, others = prepare_unchecked(read_table(train, settings), settings), cohort.frame.drop(train.index)
        model = clone(estimator).fit(data.features, data.y, sample_weight=data.outcome.weights)
        risk = model.predict_proba(others)[:, 1]
        scores.append(roc_auc_score(cohort.happened[others.index], risk, sample_weight=cohort.weights[others.index]))
    return float(np.mean(scores))


def trial(cohort: Cohort, number: int, truth_of: Callable[[str, Any], float]) -> dict[str, Any]:
    sample = cohort.frame.sample(cohort.sample_rows, random_state=rng_for(cohort.name, number))
    study = analyze(sample, **cohort.asked, grid="0.5,1", seed=number, jobs=1, cache=False)
    point, truth = study.training_curve.iloc[-1], truth_of(measured_model(study), study.estimator)
    return {
        "population": cohort.name,
        "lost": len(study.dropped()) / len(sample),
        "holds": bool(point["low"] <= truth <= point["high"]),
        "bias": point["mean"] - truth,
        "margin": (point["high"] - point["low"]) / 2,
    }


def trials_of(cohort: Cohort, trials: int, store: Store) -> list[dict[str, Any]]:
    truths: dict[str, float] = {}

    def truth_of(model: str, estimator: Any) -> float:
        if model not in truths:
            truths[model] = store.value(f"truth-{model}", partial(true_score, cohort, estimator))
        return truths[model]

    return [store.value(str(number), partial(trial, cohort, number, truth_of)) for number in range(trials)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*")
    parser.add_argument("--trials", type=int, default=60)
    parser.add_argument("--store", type=Path)
    asked = parser.parse_args()
    cohorts = [made_up("few lost", 400, 4, 1), made_up("many lost", 600, 1.3, 1), *map(from_file, asked.files)]
    found = [row for each in cohorts for row in trials_of(each, asked.trials, Store(asked.store).within(each.name))]
    table = pd.DataFrame(found).groupby("population", sort=False).mean()
    print(f"{asked.trials} trials each\n{table.round(3)}")
    return int((table["holds"] < LEAST_COVERAGE).any())


if __name__ == "__main__":
    sys.exit(main())
