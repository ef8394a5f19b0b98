"""Check the confidence bands and the promised test margin against populations whose truth is known.

    python -m benchmarks.calibration [--trials N] [--harder | --measures] [--population NAME] [--seed N]

Each trial draws a data set and runs `analyze` on it. The truth comes from models trained on fresh rows and
scored by scikit-learn on other fresh rows. Exits 1 if a target is missed.
"""

import argparse
import sys
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context, metrics
from sklearn.base import clone
from threadpoolctl import threadpool_limits

# Run as a file, this script has only its own folder on the path.
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from benchmarks.populations import HARDER, MEASURES, POPULATIONS, STANDARD, Population, Rng
from splitsize_core import Study, analyze
from splitsize_core.arrays import Values
from splitsize_core.settings import TENTHS, parse_grid

LEAST_OVERALL_COVERAGE = 0.93
MOST_MARGIN_ERROR = 0.15

TRIALS = 200
TRUTH_FITS, TRUTH_ROWS = 150, 10_000
MARGIN_MODELS, MARGIN_TESTS = 20, 60
FIXED_GRID, FIXED_TRIALS_SHARE = (0.1, 0.5, 0.9), 0.1
Z = 1.96


def _precision_at_top(y: Values, scores: Values) -> float:
    """For scores without ties. A share of the last row makes up the tenth."""
    found = np.r_[0, y[np.argsort(-scores)].cumsum()]
    return float(np.interp(0.1 * len(y), np.arange(len(found)), found) / (0.1 * len(y)))


def _recall_at_specificity(y: Values, scores: Values) -> float:
    false_alarms, recall, _ = metrics.roc_curve(y, scores)
    return float(recall[false_alarms <= 0.1].max())


SCORERS: dict[str, Callable[[Values, Values], Any]] = {
    "roc_auc": metrics.roc_auc_score,
    "average_precision": metrics.average_precision_score,
    "log_loss": metrics.log_loss,
    "brier": metrics.brier_score_loss,
    "accuracy": metrics.accuracy_score,
    "balanced_accuracy": metrics.balanced_accuracy_score,
    "f1": metrics.f1_score,
    "precision": partial(metrics.precision_score, zero_division=0),
    "recall": metrics.recall_score,
    "mcc": metrics.matthews_corrcoef,
    "precision_at_top": _precision_at_top,
    "lift_at_top": lambda y, scores: _precision_at_top(y, scores) / y.mean(),
    "recall_at_specificity": _recall_at_specificity,
    "r2": metrics.r2_score,
    "rmse": metrics.root_mean_squared_error,
    "mae": metrics.mean_absolute_error,
}
_OF_LABELS = ("accuracy", "balanced_accuracy", "f1", "precision", "recall", "mcc")


@dataclass(frozen=True)
class Result:
    coverage: float
    worst_size: float
    """The coverage at the size where it is lowest."""
    width: float
    """The band's mean half-width over 1.96 times its centre's root mean square error, averaged over sizes."""
    margin: float
    """The promised test margin over the real one."""
    fixed_coverage: float | None

    def misses(self, population: Population) -> list[str]:
        too_wide = not population.may_err_wide
        missed = {
            "coverage": self.coverage < population.least_coverage,
            "width": too_wide and self.width > population.most_width,
            "margin": self.margin < 1 - MOST_MARGIN_ERROR or (too_wide and self.margin > 1 + MOST_MARGIN_ERROR),
        }
        return [name for name, miss in missed.items() if miss]


def _arrays(table: pd.DataFrame) -> tuple[Values, Values]:
    return table.filter(regex=r"^x\d").to_numpy(), table["y"].to_numpy()


def _fresh_model(population: Population, units: int, rng: Rng) -> Any:
    """A study skips training sets that lack a class, so the truth does too."""
    while True:
        X, y = _arrays(population.draw(rng, units))
        if y.dtype.kind == "f" or (y.max() > 0 and np.bincount(y).all()):
            model = clone(population.model)
            if "random_state" in model.get_params():
                model.set_params(random_state=rng.integers(2**31))
            return model.fit(X, y)


def _score(population: Population, model: Any, X: Values, y: Values) -> float:
    if not hasattr(model, "predict_proba"):
        return float(SCORERS[population.metric](y, model.predict(X)))
    probabilities = model.predict_proba(X)
    predictions = probabilities[:, 1]
    if "threshold" in population.options:
        predictions = predictions > population.options["threshold"]
    elif population.metric in _OF_LABELS:
        predictions = probabilities.argmax(axis=1)
    return float(SCORERS[population.metric](y, predictions))


def true_curve(population: Population, fits: int, rng: Rng) -> pd.Series:
    """The mean score at each share of the grid. Every round of fits has a large test set of its own."""
    grid = parse_grid(population.options.get("grid", TENTHS))
    pool = population.units * (0.6 if "time" in population.options else 0.8)
    test_units = max(population.units, TRUTH_ROWS // (10 if "group" in population.options else 1))
    scores = []
    for _ in range(fits):
        test = _arrays(population.draw(rng, test_units))
        scores.append([_score(population, _fresh_model(population, round(f * pool), rng), *test) for f in grid])
    return pd.Series(np.mean(scores, axis=0), index=grid)


def holdout_errors(population: Population, train_units: int, test_units: int, rng: Rng) -> Values:
    """How far one model's scores on fresh test sets lie from their mean, for several models."""
    tests = MARGIN_TESTS
    deviations = []
    for _ in range(MARGIN_MODELS):
        model = _fresh_model(population, train_units, rng)
        scores = [_score(population, model, *_arrays(population.draw(rng, test_units))) for _ in range(tests)]
        deviations.append((np.array(scores) - np.mean(scores)) * (tests / (tests - 1)) ** 0.5)
    return np.ravel(deviations)


def run_study(population: Population, rng: Rng, **changes: Any) -> Study:
    options = {"model": population.model, "metric": population.metric, **population.options, **changes}
    table = population.draw(rng, population.units)
    return analyze(table, "y", seed=int(rng.integers(2**31)), jobs=1, cache=False, **options)


def against_truth(studies: Iterable[Study], truth: pd.Series) -> pd.DataFrame:
    points = pd.concat([study.training_curve for study in studies], ignore_index=True)
    true = truth[points["fraction"]].to_numpy()
    return points.assign(
        held=(points["low"] <= true) & (true <= points["high"]),
        half_width=(points["high"] - points["low"]) / 2,
        squared_error=(points["mean"] - true) ** 2,
    )


def margin_ratio(population: Population, studies: list[Study], rng: Rng) -> float:
    """Each study advises its own test size, so the promises are first scaled to the middle one."""
    advice = [study.recommendation for study in studies]
    train, test = np.array([[(each.groups or vars(each))[part] for part in ("train", "test")] for each in advice]).T
    usual = round(np.median(test))
    promised = np.mean([each.margin for each in advice] * np.sqrt(test / usual))
    errors = holdout_errors(population, round(np.median(train)), usual, rng)
    return float(promised / (np.ptp(np.quantile(errors, [0.025, 0.975])) / 2))


def calibrate(name: str, trials: int, seed: int = 0, *, truth_fits: int = TRUTH_FITS) -> Result:
    population = POPULATIONS[name]
    for_truth, for_trials, for_margin, for_fixed = np.random.default_rng([seed, zlib.crc32(name.encode())]).spawn(4)
    with threadpool_limits(1), config_context(assume_finite=True, skip_parameter_validation=True):
        truth = true_curve(population, truth_fits, for_truth)
        studies = [run_study(population, for_trials) for _ in range(trials)]
        margin = margin_ratio(population, studies, for_margin)
        fixed = None
        if population.by_row and "grid" not in population.options:
            run_fixed = partial(run_study, population, for_fixed, method="fixed", grid=FIXED_GRID, repeats=None)
            runs = [run_fixed() for _ in range(max(round(FIXED_TRIALS_SHARE * trials), 1))]
            fixed = float(against_truth(runs, truth)["held"].mean())
    points = against_truth(studies, truth)
    sizes = points.groupby("fraction")[["held", "half_width", "squared_error"]].mean()
    width = (sizes["half_width"] / (Z * sizes["squared_error"] ** 0.5)).mean()
    return Result(float(points["held"].mean()), float(sizes["held"].min()), float(width), margin, fixed)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--trials", type=int, default=TRIALS, help="data sets for each population")
    parser.add_argument("--harder", action="store_true", help="other metrics, models, tails, groups and grids")
    parser.add_argument("--measures", action="store_true", help="top shares, a fixed specificity and thresholds")
    parser.add_argument("--population", choices=POPULATIONS, action="append", metavar="NAME", help="only this one")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.trials < 2:
        parser.error("--trials must be 2 or more")
    names = options.population or list(HARDER if options.harder else MEASURES if options.measures else STANDARD)
    print("| population | metric | coverage | worst size | width | margin | fixed method | missed |")
    print("|---" * 8 + "|")
    coverages, failed = [], False
    for name in names:
        population, result = POPULATIONS[name], calibrate(name, options.trials, options.seed)
        fixed = "" if result.fixed_coverage is None else f"{result.fixed_coverage:.0%}"
        missed = result.misses(population)
        print(
            f"| {name} | {population.metric} | {result.coverage:.1%} | {result.worst_size:.1%} | "
            f"{result.width:.2f} | {result.margin:.2f} | {fixed} | {', '.join(missed)} |",
            flush=True,
        )
        coverages.append(result.coverage)
        failed |= bool(missed)
    if not options.population:
        print(f"\nOverall coverage {np.mean(coverages):.1%}; the target is {LEAST_OVERALL_COVERAGE:.0%}.")
        failed |= bool(np.mean(coverages) < LEAST_OVERALL_COVERAGE)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
