"""Check the advice against large real files: a study sees a small sample, and the other rows tell the truth.

    python benchmarks/backtest.py [adult | PATH,TARGET[,COLUMN TO LEAVE OUT…]] … [--trials N …] [--store FOLDER]

Exits 1 if a target is missed.
"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.model_selection import train_test_split
from threadpoolctl import threadpool_limits

# Run as a file, this script has only its own folder on the path.
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from benchmarks.peers import PEERS
from benchmarks.real_populations import SAMPLE_ROWS, RealPopulation, true_curve
from benchmarks.store import Store, record_of, rng_for
from splitsize_core import Study
from splitsize_core.arrays import Rows
from splitsize_core.models.built_in import AUTO, CANDIDATES

TRIALS = 20
# Larger samples cost more and vary less, so they get a share of the trials.
TRIAL_SHARES = dict(zip((*SAMPLE_ROWS, 30_000), (1, 0.5, 0.2, 0.1), strict=True))
# The automatic model is held against XGBoost at each size that leaves so many rows for the truth.
LEAST_TRUTH_ROWS = 8_000
TOLERANCE, CLEARLY_ABOVE, CLEARLY_BELOW = 0.005, 1.6, 0.5
Z = 1.96
CELL = ["population", "model", "rows"]


def measured_model(study: Study) -> str:
    record = record_of(study)
    return str(record.evidence.curves.chosen or record.settings.model)


def follow_advice(population: RealPopulation, study: Study, sample: Rows, others: Rows) -> dict[str, float]:
    """The score that the advised strategy reports, and the true score of the model that it ships."""
    model = measured_model(study)
    if study.strategy.name == "cv":
        folds = [(sample[train], sample[held_out]) for train, held_out in study.cv.split()]
        shipped = sample
    else:
        shipped = sample[study.cv.rows]
        if study.strategy.name == "split":
            shipped = sample[study.assignment()["part"] == "train"]
        folds = [(shipped, sample[study.cv.test])]
    predictions = np.concatenate([population.predict(model, train, held_out) for train, held_out in folds])
    found = {
        "reported": population.score(np.concatenate([held_out for _, held_out in folds]), predictions),
        "shipped": population.score(others, population.predict(model, shipped, others)),
    }
    if model in CANDIDATES and len(others) >= LEAST_TRUTH_ROWS:
        found["shipped_xgboost"] = population.score(others, population.predict("xgboost", shipped, others))
    return found


def follow_habit(population: RealPopulation, model: str, sample: Rows, others: Rows, seed: int) -> dict[str, float]:
    classes = None if population.task == "regression" else population.dataset.y[sample]
    train, test = train_test_split(sample, test_size=0.2, stratify=classes, random_state=seed)
    predictions = population.predict(model, train, np.r_[test, others])
    return {
        "reported_80_20": population.score(test, predictions[: len(test)]),
        "shipped_80_20": population.score(others, predictions[len(test) :]),
    }


def sampled_study(
    population: RealPopulation, model: str, rows: int, number: int, seed: int, store: Store, grid: str | None = None
) -> tuple[Study, dict[str, float]]:
    """A study of one sample and, for the smallest samples, what comes of following its advice or the 80/20 habit."""

    def run() -> tuple[Study, dict[str, float]]:
        sample, others = population.draw(rows, rng_for(population.name, rows, number, seed))
        study = population.study(sample, model, grid=grid, jobs=1, seed=number, cache=False)
        if rows > SAMPLE_ROWS[0]:
            return study, follow_advice(population, study, sample, others) if model == AUTO else {}
        advised = follow_advice(population, study, sample, others)
        return study, advised | follow_habit(population, measured_model(study), sample, others, number)

    return store.within(grid or "default-grid").study(f"{rows}-{number}", run)


def against_peers(study: Study, truth: pd.Series) -> dict[str, float]:
    """Our band and the two usual intervals at the largest size, where all three rest on the same five fits."""
    curves = record_of(study).evidence.curves
    largest = curves.main[-1]
    fold_scores, true = np.array(largest.fold_scores, dtype=float), true_curve(truth, np.array(largest.size.rows))
    bands = {"ours": curves.band(largest, 0.95)} | {name: peer(fold_scores) for name, peer in PEERS.items()}
    found = {f"{name} held": float(band.low <= true <= band.high) for name, band in bands.items()}
    return found | {f"{name} margin": band.margin for name, band in bands.items()}


def judge(study: Study, rows: int, truth: pd.Series, best: pd.Series | None = None) -> dict[str, Any]:
    """`truth` is the measured model's true curve, and `best` that of the best automatic candidate at each size."""
    curve, more, best = study.training_curve, study.more_data, truth if best is None else best
    true = true_curve(truth, curve["rows"].to_numpy())
    return {
        "band_held": ((curve["low"] <= true) & (true <= curve["high"])).mean(),
        "verdict": more.verdict,
        "true_gain": best[2 * rows] - best[rows],
        "gain": more.expected_gain,
        "low": more.expected_low,
        "high": more.expected_high,
        "margin": study.strategy.margin,
        **against_peers(study, truth),
    }


def run(
    population: RealPopulation, model: str, trials: int, most_rows: int, seed: int, store: Store
) -> list[dict[str, Any]]:
    def store_of(name: str) -> Store:
        return store.within(population.name, name, f"seed-{seed}")

    doubled = [rows for rows in population.sample_rows if rows <= most_rows]
    # A sample that is too large to double has no true curve. It only shows what the shipped model scores.
    others = [
        rows
        for rows in TRIAL_SHARES
        if doubled[-1] < rows <= min(most_rows, len(population.dataset.y) - LEAST_TRUTH_ROWS)
    ]
    lines = []
    with threadpool_limits(1):
        names = population.candidates if model == AUTO else [model]
        truths = pd.DataFrame(
            {name: population.true_scores(name, doubled[-1], trials, seed, store_of(name)) for name in names}
        )
        for rows in doubled + (others if model == AUTO else []):
            cell = dict(zip(CELL, (population.name, model, rows), strict=True))
            for number in range(max(round(TRIAL_SHARES[rows] * trials), 1)):
                study, followed = sampled_study(population, model, rows, number, seed, store_of(model))
                judged = (
                    judge(study, rows, truths[measured_model(study)], truths.max(axis=1)) if rows in doubled else {}
                )
                lines.append(cell | {"measured": measured_model(study)} | judged | followed)
    return lines


def figures(trials: pd.DataFrame) -> dict[str, float]:
    """Errors differ in scale from one file and size to the next, so each ratio of them is taken cell by cell."""

    def mean_ratio(above: pd.Series, below: pd.Series) -> float:
        return float((above / below).mean())

    def mean(values: pd.Series) -> pd.Series:
        return values.groupby([trials[name] for name in CELL]).mean()

    def rms(values: pd.Series) -> pd.Series:
        return mean(values**2) ** 0.5

    trials = trials[trials["true_gain"].notna()]
    gain = trials["true_gain"]
    clear = trials[(gain >= CLEARLY_ABOVE * TOLERANCE) | (gain <= CLEARLY_BELOW * TOLERANCE)]
    right = clear["verdict"] == np.where(clear["true_gain"] > TOLERANCE, "yes", "little")
    error = trials["reported"] - trials["shipped"]
    return {
        "studies": len(trials),
        "verdict right": right.mean(),
        "verdict wrong": (~right & (clear["verdict"] != "cannot tell")).mean(),
        "gain held": gain.between(trials["low"], trials["high"]).mean(),
        "gain width": mean_ratio(mean(trials["high"] - trials["low"]) / 2, Z * rms(trials["gain"] - gain)),
        "error against 80/20": mean_ratio(rms(error), rms(trials["reported_80_20"] - trials["shipped_80_20"])),
        "shipped lead": (trials["shipped"] - trials["shipped_80_20"]).mean(),
        "margin held": (error.abs() <= trials["margin"])[error.notna()].mean(),
        "margin width": mean_ratio(mean(trials["margin"]), Z * rms(error)),
        "band held": trials["band_held"].mean(),
        "its standard error": trials["band_held"].sem(),
        **{f"{name} held": trials[f"{name} held"].mean() for name in ("ours", *PEERS)},
        **{f"{name} width": mean_ratio(mean(trials[f"{name} margin"]), mean(trials["ours margin"])) for name in PEERS},
    }


TARGETS = {
    "verdict right": (0.8, 1),
    "verdict wrong": (0, 0.05),
    "gain held": (0.88, 1),
    "gain width": (0, 1.5),
    "error against 80/20": (0, 0.7),
    "shipped lead": (0, np.inf),
    "margin held": (0.92, 1),
    "margin width": (0, 1.4),
}
DEFAULT_MODELS_BAND = (0.93, 0.97)


LEAST_AUTOMATIC_BAND = 0.92
# The automatic model's lead over XGBoost: on average on the smallest samples, and on each file on the larger ones.
LEAST_LEAD_WHEN_SMALL, LEAST_LEAD_ON_A_FILE = 0.015, -0.005


def leads_over_xgboost(trials: pd.DataFrame) -> pd.DataFrame:
    """The shipped automatic model's true score less XGBoost's, with a line for each file and a column for each size."""
    automatic = trials.assign(lead=trials["shipped"] - trials["shipped_xgboost"]).dropna(subset="lead")
    return automatic.pivot_table("lead", "population", "rows")


def missed_by_automatic(trials: pd.DataFrame) -> list[str]:
    leads = leads_over_xgboost(trials)
    larger = leads.drop(columns=SAMPLE_ROWS[0])
    met = {
        "automatic band held": trials.loc[trials["model"] == AUTO, "band_held"].mean() >= LEAST_AUTOMATIC_BAND,
        "lead on small samples": leads[SAMPLE_ROWS[0]].mean() >= LEAST_LEAD_WHEN_SMALL,
        "mean lead on larger samples": not (larger.mean() < 0).any(),
        "lead on each file": not (larger < LEAST_LEAD_ON_A_FILE).any(axis=None),
    }
    return [name for name, is_met in met.items() if not is_met]


def missed(trials: pd.DataFrame) -> list[str]:
    found = figures(trials)
    misses = [name for name, (least, most) in TARGETS.items() if not least <= found[name] <= most]
    held = trials.loc[trials["model"] == "xgboost", "band_held"]
    if len(held) and not DEFAULT_MODELS_BAND[0] <= held.mean() <= DEFAULT_MODELS_BAND[1]:
        misses.append("band held")
    return misses + (missed_by_automatic(trials) if "shipped_xgboost" in trials else [])


def report(trials: pd.DataFrame) -> int:
    lines = {", ".join(name): figures(some) for name, some in trials.groupby(["population", "model"])}
    lines |= {f"all, {model}": figures(some) for model, some in trials.groupby("model")} | {"all": figures(trials)}
    print(pd.DataFrame(lines).round(3).to_string())
    if "shipped_xgboost" in trials:
        leads = leads_over_xgboost(trials)
        leads.loc["mean"] = leads.mean()
        print(f"\nThe automatic model's lead over XGBoost:\n{leads.round(4).to_string(na_rep='')}")
    print(f"\nMissed: {', '.join(missed(trials)) or 'none'}.")
    return int(bool(missed(trials)))


def for_each_file(parser: argparse.ArgumentParser, given: Sequence[int], files: Sequence[str]) -> list[int]:
    if len(given) not in (1, len(files)) or min(given) < 1:
        parser.error(f"give one positive number, or one for each of the {len(files)} files")
    return list(given) * (len(files) // len(given))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("populations", nargs="*", default=["adult"], metavar="POPULATION")
    parser.add_argument(
        "--trials", type=int, nargs="+", default=[TRIALS], help="samples of 400 rows, for all files or for each"
    )
    parser.add_argument(
        "--rows",
        type=int,
        nargs="+",
        choices=TRIAL_SHARES,
        default=[max(TRIAL_SHARES)],
        help="the largest sample, for all files or for each",
    )
    parser.add_argument("--store", type=Path, metavar="FOLDER", help="keep true curves and studies here, and resume")
    parser.add_argument("--model", action="append", metavar="NAME", help="in place of xgboost and linear")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=-1, help="processes")
    parser.add_argument("--keep", type=Path, metavar="FILE.csv", help="write a line for each study")
    options = parser.parse_args()
    counts, most_rows = (for_each_file(parser, given, options.populations) for given in (options.trials, options.rows))
    populations = [RealPopulation.open(described) for described in options.populations]
    found = Parallel(options.jobs)(
        delayed(run)(population, model, count, rows, options.seed, Store(options.store))
        for model in options.model or ("xgboost", "linear")
        for population, count, rows in zip(populations, counts, most_rows, strict=True)
    )
    trials = pd.DataFrame([line for lines in found for line in lines])
    if options.keep:
        trials.to_csv(options.keep, index=False)
    return report(trials)


if __name__ == "__main__":
    sys.exit(main())
