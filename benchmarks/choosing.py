"""The validation size for choosing, and the leaderboard, against real searches. See docs/measured.md.

python -m benchmarks.choosing FOLDER adult PATH,TARGET ...
python -m benchmarks.choosing FOLDER --speed
"""

import argparse
import resource
import time
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from benchmarks.real_populations import RealPopulation
from benchmarks.searches import SETTINGS, Search
from benchmarks.store import Store, rng_for
from splitsize_core import size_holdout
from splitsize_core.arrays import Values

SEARCH_SIZES = (10, 40, 200)
STUDY_ROWS = 4_000
STUDY_MODELS = ("auto", "xgboost", "linear")
# Regret is measured at these validation sizes, and interpolated between them.
REGRET_ROWS = (35, 50, 70, 100, 140, 200, 280, 400, 560, 800, 1_130, 1_600, 3_200)
REGRET_DRAWS, SEARCHES_PER_DRAW = 150, 20
LEADERBOARD_ROWS, RESAMPLES = (200, 500, 2_000), 500


def scores_on(search: Search, rows: Values | slice) -> Values:
    """Each setting's R², or its AUC by the Mann-Whitney formula. Neither uses the product's code."""
    y, predictions = search.population.dataset.y[search.rows][rows], search.predictions[:, rows]
    if search.population.task == "regression":
        return np.asarray(1 - np.mean((predictions - y) ** 2, axis=1) / y.var())
    positives = y.sum()
    rank_sums = rankdata(predictions, axis=1)[:, y == 1].sum(axis=1)
    return np.asarray((rank_sums - positives * (positives + 1) / 2) / (positives * (len(y) - positives)))


def validation_rows(search: Search, count: int, rng: np.random.Generator) -> Values:
    """Drawn with replacement, so that the score on all the other rows is exactly the truth."""
    while True:
        rows = rng.integers(len(search.rows), size=count)
        if np.ptp(search.population.dataset.y[search.rows[rows]]):
            return rows


def mean_regrets(search: Search, truth: Values, rows: int) -> list[float]:
    """For each size of search."""
    rng, regrets = rng_for(search.population.name, "regret", rows), []
    for _ in range(REGRET_DRAWS):
        scores = scores_on(search, validation_rows(search, rows, rng))
        for _ in range(SEARCHES_PER_DRAW):
            order = rng.permutation(SETTINGS)
            tried = [order[:size] for size in SEARCH_SIZES]
            regrets.append([truth[each].max() - truth[each][scores[each].argmax()] for each in tried])
    return list(np.mean(regrets, axis=0))


def sizing(search: Search, truth: Values, store: Store) -> list[dict[str, Any]]:
    population, lines = search.population, []
    measured = [store.value(f"regret-{rows}", partial(mean_regrets, search, truth, rows)) for rows in REGRET_ROWS]
    sample, _ = population.draw(STUDY_ROWS, rng_for(population.name, "study"))
    for model in STUDY_MODELS:
        study, _ = store.study(model, lambda: (population.study(sample, model, jobs=1, cache=False), {}))  # noqa: B023
        tolerance = study.to_dict()["enough"]["tolerance"]
        floor = study.revise(candidates=1).to_dict()["selection"]["validation_rows"]
        for size, regrets in zip(SEARCH_SIZES, np.minimum.accumulate(measured).T, strict=True):
            advised = study.revise(candidates=size).to_dict()["selection"]["validation_rows"]
            least = np.exp(np.interp(-tolerance, -regrets, np.log(REGRET_ROWS)))
            regret = np.interp(np.log(advised), np.log(REGRET_ROWS), regrets)
            lines.append(
                {"file": population.name, "model": model, "settings": size, "advised": advised, "least": round(least)}
                | {"floor": floor, "regret": regret, "regret met": regret <= tolerance}
                | {"size met": advised <= max(3 * least, floor)}
            )
    return lines


def leaderboard_trial(search: Search, truth: Values, size: int, rows: int, trial: int) -> dict[str, float]:
    population, rng = search.population, rng_for(search.population.name, "leaderboard", size, rows, trial)
    tried, drawn = rng.permutation(SETTINGS)[:size], validation_rows(search, rows, rng)
    models = {str(setting): search.predictions[setting, drawn].astype(float) for setting in tried}
    y = population.dataset.y[search.rows[drawn]]
    result = size_holdout(y, models, task=population.task, sizes=[1], resamples=RESAMPLES, seed=trial, jobs=1)
    winner, tied = result.winner, {int(line.name) for line in result.leaderboard if line.tied}
    true_score = truth[int(winner.name)]
    # The luck that all settings share averages 0, and is far larger than the bias. Without it, fewer trials do.
    shared_luck = np.mean(scores_on(search, drawn) - truth)
    return {
        "naive bias": result.leaderboard[0].mean - true_score - shared_luck,
        "corrected bias": winner.mean - true_score - shared_luck,
        "range holds": float(winner.low <= true_score <= winner.high),
        "best is tied": float(tried[truth[tried].argmax()] in tied),
        "share tied": len(tied) / size,
    }


def ranking(search: Search, truth: Values, trials: int, store: Store) -> list[dict[str, Any]]:
    return [
        {"file": search.population.name, "settings": size, "rows": rows}
        | store.value(
            f"leaderboard-{size}-{rows}-{trial}", partial(leaderboard_trial, search, truth, size, rows, trial)
        )
        for size in SEARCH_SIZES
        for rows in LEADERBOARD_ROWS
        for trial in range(trials)
    ]


def speed(folder: Path) -> None:
    search = Search.run(RealPopulation.open("adult"), folder)
    y = search.population.dataset.y[search.rows[:10_000]]
    models = {str(setting): line[:10_000].astype(float) for setting, line in enumerate(search.predictions)}
    for count in (2, 2, SETTINGS):
        start = time.process_time()
        size_holdout(y, dict(list(models.items())[:count]), jobs=1).to_dict()
        print(f"{count} models on 10,000 rows: {time.process_time() - start:.2f} s of processor time")
    print(f"Peak memory of the process: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1_000:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="keeps the fits and the trials, so that a run can be resumed")
    parser.add_argument("files", nargs="*", help="adult, or PATH,TARGET")
    parser.add_argument("--trials", type=int, default=30, help="for each file, size of search and validation size")
    parser.add_argument("--speed", action="store_true", help="time 200 models against two")
    args = parser.parse_args()
    if args.speed:
        speed(args.folder)
        return
    sizes, trials = [], []
    for described in args.files:
        search = Search.run(RealPopulation.open(described), args.folder)
        truth, store = scores_on(search, slice(None)), Store(args.folder).within(search.population.name)
        sizes += sizing(search, truth, store)
        trials += ranking(search, truth, args.trials, store)
    print(pd.DataFrame(sizes).round(4).to_string(index=False), end="\n\n")
    table = pd.DataFrame(trials)
    measures = [name for name in table if name not in ("file", "settings", "rows")]
    for by in ("file", "settings", "rows"):
        print(table.groupby(by)[measures].mean().round(4).to_string(), end="\n\n")
    print(f"All {len(table):,} trials\n{table[measures].mean().round(4).to_string()}")


if __name__ == "__main__":
    main()
