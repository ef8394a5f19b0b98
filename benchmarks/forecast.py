"""Check the forecast against real learning curves, and against made-up populations whose truth is known.

    python benchmarks/forecast.py PATH

PATH is an extract of LCDB 1.1 (Yan, Mohr and Viering 2025, CC BY 4.0), with the columns openml_id, learner,
role (seen or to_forecast), rows, accuracy and standard_error. Exits 1 if a target is missed.
"""

import argparse
import sys
import timeit
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GroupKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor
from threadpoolctl import threadpool_limits

from splitsize_core.arrays import Floats
from splitsize_core.results.forecast import Calibration, MeasuredCurve, fit_forecast, forecast_curve
from splitsize_core.settings import TENTHS

Indices = NDArray[np.intp]

CONFIDENCE = 0.9
MOST_ERROR_RATIO = 0.33
LEAST_COVERAGE, MOST_COVERAGE = 0.87, 0.94

EXPONENTS, BENDS, WIDTHS = (0.3, 0.4, 0.5), (2.0, 8.0, 32.0), (1.2, 1.25, 1.3, 1.35, 1.4, 1.45, 1.5)
FEATURES, FOLDS, DRAWS = 10, 5, 2
TRUTH_FITS, TRUTH_ROWS = 40, 2500
MULTIPLES = np.array([1, 1.05, 1.25, 2, 4, 10])
METRICS: dict[str, dict[str, Any]] = {
    "log loss": {"bounds": (0, None), "higher_is_better": False},
    "RMSE": {"bounds": (0, None), "higher_is_better": False},
    "R²": {"bounds": (None, 1)},
}


@dataclass(frozen=True)
class RealCurve:
    data_set: int
    seen: pd.DataFrame
    rows: float
    outcome: float


def read_curves(path: Path) -> list[RealCurve]:
    curves = []
    for (data_set, _), points in pd.read_csv(path).groupby(["openml_id", "learner"]):
        seen, hidden = points[points.role == "seen"], points[points.role == "to_forecast"].iloc[0]
        curves.append(RealCurve(data_set, seen.sort_values("rows"), hidden.rows, hidden.accuracy))
    return curves


def forecast_real(
    curves: list[RealCurve], calibration: Calibration, confidence: float = CONFIDENCE, sizes: slice = slice(None)
) -> pd.DataFrame:
    results = []
    for curve in curves:
        seen = curve.seen.iloc[sizes]
        measured = MeasuredCurve.checked(seen.rows, seen.accuracy, seen.standard_error, (0, 1), True)
        forecast = fit_forecast(measured, calibration).table(curve.rows, confidence).iloc[0]
        results.append({**forecast, "last": seen.accuracy.iloc[-1], "outcome": curve.outcome})
    return pd.DataFrame(results)


def error(results: pd.DataFrame) -> float:
    return float((results["mean"] - results.outcome).abs().mean())


def error_ratio(results: pd.DataFrame) -> float:
    return error(results) / float((results["last"] - results.outcome).abs().mean())


def coverage(results: pd.DataFrame) -> float:
    return float(results.outcome.between(results.low, results.high).mean())


def summarise(results: pd.DataFrame) -> dict[str, float]:
    """The constant range is the narrowest one around the same forecasts that holds as many outcomes."""
    held, misses = coverage(results), (results["mean"] - results.outcome).abs()
    return {
        "error": error(results),
        "error ratio": error_ratio(results),
        "coverage": held,
        "width": (results.high - results.low).mean(),
        "constant width": 2 * misses.quantile(held, interpolation="lower"),
    }


def cross_validate(curves: list[RealCurve]) -> pd.DataFrame:
    """Forecast each data set's curves with constants chosen on other data sets."""

    @cache
    def results(calibration: Calibration) -> pd.DataFrame:
        return forecast_real(curves, calibration)

    def choose(known: Indices) -> Calibration:
        shapes = (Calibration(exponent, bend) for exponent, bend in product(EXPONENTS, BENDS))
        shape = min(shapes, key=lambda candidate: error(results(candidate).iloc[known]))
        widths = (replace(shape, width=width) for width in WIDTHS)
        return min(widths, key=lambda candidate: abs(coverage(results(candidate).iloc[known]) - CONFIDENCE))

    folds = GroupKFold(FOLDS).split(curves, groups=[curve.data_set for curve in curves])
    return pd.concat(results(choose(known)).iloc[unseen] for known, unseen in folds)


def check_real(path: Path) -> list[str]:
    curves, shipped = read_curves(path), Calibration()
    judged = {
        "shipped constants": summarise(forecast_real(curves, shipped)),
        "cross-validated": summarise(cross_validate(curves)),
    }
    variants = {
        **{f"{level:.0%} range": forecast_real(curves, shipped, level) for level in (0.5, 0.8, 0.95, 0.99)},
        "first seven sizes": forecast_real(curves, shipped, sizes=slice(7)),
        "sizes 4, 7 and 10": forecast_real(curves, shipped, sizes=slice(3, None, 3)),
        "sizes 7 and 10": forecast_real(curves, shipped, sizes=slice(6, None, 3)),
    }
    table = pd.DataFrame(judged | {name: summarise(results) for name, results in variants.items()}).T
    print(f"{len(curves)} real curves, {CONFIDENCE:.0%} range unless stated\n{table.round(4).to_string()}\n")
    return [
        f"{name}: {target}"
        for name, figures in judged.items()
        for target, met in {
            "error ratio": figures["error ratio"] <= MOST_ERROR_RATIO,
            "coverage": LEAST_COVERAGE <= figures["coverage"] <= MOST_COVERAGE,
            "width": figures["width"] <= figures["constant width"],
        }.items()
        if not met
    ]


@dataclass(frozen=True)
class Population:
    """A made-up source of rows, and the model that learns from it."""

    name: str
    rows: int
    model: Any
    signal: Callable[[Floats], Floats]
    binary: bool = False

    def draw(self, rows: int, random: np.random.Generator) -> tuple[Floats, Floats]:
        features = random.normal(size=(rows, FEATURES))
        signal = self.signal(features)
        if self.binary:
            return features, (random.random(rows) < expit(signal)).astype(float)
        return features, signal + random.normal(size=rows)

    def row_losses(self, features: Floats, target: Floats, train: Indices, test: Indices) -> Floats:
        """The log loss or squared error of each test row, for a model fitted to the training rows."""
        model = self.model.fit(features[train], target[train])
        if self.binary:
            chance = model.predict_proba(features[test])[:, 1].clip(1e-3, 1 - 1e-3)
            return np.asarray(-np.log(np.where(target[test] == 1, chance, 1 - chance)))
        return np.asarray((target[test] - model.predict(features[test])) ** 2)

    def scores(self, loss: Floats, variance: Floats) -> dict[str, Floats]:
        return {"log loss": loss} if self.binary else {"RMSE": np.sqrt(loss), "R²": 1 - loss / variance}


def straight(features: Floats) -> Floats:
    return np.asarray(features @ (1.2 / np.arange(1, FEATURES + 1)))


def curved(features: Floats) -> Floats:
    first, second, third, fourth = features.T[:4]
    return np.asarray(2 * np.sin(1.5 * first) + second * third + np.abs(fourth) - 0.8)


def stepped(features: Floats) -> Floats:
    return np.asarray(np.sign(features[:, :3]) @ [1.5, 1.0, 0.5])


POPULATIONS = (
    Population("ridge, straight", 300, Ridge(), straight),
    Population("ridge, curved", 2000, Ridge(), curved),
    Population("tree, curved", 800, DecisionTreeRegressor(min_samples_leaf=8, random_state=0), curved),
    Population("neighbours, straight", 600, KNeighborsRegressor(10, algorithm="brute"), straight),
    Population("logistic, straight", 500, LogisticRegression(), straight, binary=True),
    Population("naive Bayes, curved", 1500, GaussianNB(), curved, binary=True),
    Population("neighbours, stepped", 800, KNeighborsClassifier(25, algorithm="brute"), stepped, binary=True),
)


def measure_curves(population: Population, random: np.random.Generator) -> dict[str, tuple[Floats, Floats]]:
    """Scores and standard errors at tenths of the pool, as the rotating method measures them on one file."""
    features, target = population.draw(population.rows, random)
    everything = np.arange(population.rows)
    losses = np.empty((len(TENTHS), DRAWS, population.rows))
    for fold in range(FOLDS):
        held_out = everything[fold::FOLDS]
        for draw in range(DRAWS):
            pool = random.permutation(np.setdiff1d(everything, held_out))
            for step, share in enumerate(TENTHS):
                train = pool[: round(share * len(pool))]
                losses[step, draw, held_out] = population.row_losses(features, target, train, held_out)

    resamples = random.integers(population.rows, size=(200, population.rows))
    by_row, variance = losses.mean(axis=1), np.asarray(target.var())
    means = population.scores(by_row.mean(axis=1), variance)
    resampled = population.scores(by_row[:, resamples].mean(axis=2), target[resamples].var(axis=1))
    by_fit = population.scores(losses.reshape(len(TENTHS), DRAWS, -1, FOLDS).mean(axis=2), variance)
    shares = np.array(TENTHS)
    curves = {}
    for metric, scores in means.items():
        refit = by_fit[metric].var(axis=1, ddof=1).mean(axis=1)[:-1] / (1 - shares[:-1])
        refit = np.append(refit, refit[-1] * shares[-2])
        from_refits = refit * ((1 - shares) / (FOLDS * DRAWS) + 0.8 * shares / 3)
        curves[metric] = scores, np.sqrt(resampled[metric].var(axis=1) + from_refits)
    return curves


def true_scores(population: Population, sizes: Floats, random: np.random.Generator) -> dict[str, Floats]:
    """The mean score of models trained on fresh rows of each size, on fresh test rows."""
    losses, variances = np.empty((TRUTH_FITS, len(sizes))), np.empty(TRUTH_FITS)
    for fit in range(TRUTH_FITS):
        features, target = population.draw(TRUTH_ROWS + int(sizes.max()), random)
        variances[fit] = target[:TRUTH_ROWS].var()
        for step, size in enumerate(sizes):
            train = TRUTH_ROWS + np.arange(int(size))
            losses[fit, step] = population.row_losses(features, target, train, np.arange(TRUTH_ROWS)).mean()
    return population.scores(losses.mean(axis=0), np.asarray(variances.mean()))


def forecast_made_up(population: Population, files: int, random: np.random.Generator) -> pd.DataFrame:
    pool = population.rows * (FOLDS - 1) // FOLDS
    rows, at = np.round(pool * np.array(TENTHS)), np.round(pool * MULTIPLES)
    truths, results = true_scores(population, at, random), []
    for _ in range(files):
        for metric, (scores, errors) in measure_curves(population, random).items():
            table = forecast_curve(rows, scores, errors, at, confidence=CONFIDENCE, **METRICS[metric])
            # The last score's own error is shared by every method, so the error ratio judges the gain alone.
            gains = {"gain": table["mean"] - scores[-1], "true_gain": truths[metric] - truths[metric][0]}
            labels = {"metric": metric, "population": population.name, "multiple": MULTIPLES}
            results.append(table.assign(outcome=truths[metric], **gains, **labels).iloc[1:])
    return pd.concat(results)


def summarise_made_up(results: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    def figures(group: pd.DataFrame) -> pd.Series:
        ratio = (group.gain - group.true_gain).abs().mean() / group.true_gain.abs().mean()
        return pd.Series({"error": error(group), "gain error ratio": ratio, "coverage": coverage(group)})

    return results.groupby(by).apply(figures)


def check_made_up(files: int, seed: int) -> list[str]:
    random = np.random.default_rng(seed)
    results = pd.concat(forecast_made_up(population, files, random) for population in POPULATIONS)
    print(f"Made-up populations, {files} files each, measured at tenths, {CONFIDENCE:.0%} range")
    for by in (["metric"], ["metric", "multiple"], ["metric", "population"]):
        print(summarise_made_up(results, by).round(3).to_string(), end="\n\n")
    return [
        f"{metric}: {target}"
        for metric, figures in summarise_made_up(results, ["metric"]).iterrows()
        for target, met in {
            "gain error ratio": figures["gain error ratio"] < 1,
            "coverage": figures["coverage"] >= LEAST_COVERAGE,
        }.items()
        if not met
    ]


def report_speed() -> None:
    rows, at = 5000 * np.array(TENTHS), np.linspace(100, 50_000, 3000)
    scores = 0.9 - rows**-0.5
    times = timeit.repeat(lambda: forecast_curve(rows, scores, 0.01, at, bounds=(0, 1)), number=1, repeat=200)
    print(f"One forecast at {len(at):,} sizes: {1000 * np.median(times):.1f} ms")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("path", type=Path, help="the real curves")
    parser.add_argument("--files", type=int, default=40, help="files drawn from each population; 0 skips them")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with threadpool_limits(1):
        missed = check_real(options.path)
        if options.files:
            missed += check_made_up(options.files, options.seed)
        report_speed()
    print("Missed: " + "; ".join(missed) if missed else "Every target is met.")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
