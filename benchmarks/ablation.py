"""Take each empirical part of the intervals out in turn, and measure what that does against a known truth.

    python benchmarks/ablation.py [adult | PATH,TARGET[,COLUMN TO LEAVE OUT…]] … --store FOLDER [--trials N …]

Each study is fitted once and kept in the folder. Every variant is then worked out from what the study measured.
"""

import argparse
import math
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn import config_context
from threadpoolctl import threadpool_limits

# Run as a file, this script has only its own folder on the path.
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from benchmarks import backtest, calibration, real_populations
from benchmarks.populations import EXTREME, POPULATIONS, Population
from benchmarks.real_populations import RealPopulation
from benchmarks.store import Store, record_of, rng_for
from splitsize_core import Study
from splitsize_core.arrays import Values
from splitsize_core.engine.curves import evidence
from splitsize_core.engine.curves.assembly import refit_noise, with_each_point
from splitsize_core.engine.curves.scoreboard import Scoreboard
from splitsize_core.results.advice import splits
from splitsize_core.results.findings import Record
from splitsize_core.stats.intervals import bands, holdout_noise, variance

GRID, ROWS, REAL_SEED, MADE_UP_SEED = "0.1,0.5,1", 400, 0, 1
TRUTH_TRIALS_SHARE, TEST_SHARE = 0.7, 0.2
MADE_UP = (
    *("boosting", "nearest-row", "tree-regression", "full-tree", "tree-precision", "balanced", "heavy-tails"),
    *("prices", "near-perfect", "rare-f1", "series", "stores", "few-groups", "unequal-groups", *EXTREME),
)
AS_BUILT, CLASS_SHARE = "as built", "no shift for the class share"
Variants = dict[str, Callable[[], AbstractContextManager[Any]]]


def _setting(holder: object, name: str, value: object) -> Callable[[], AbstractContextManager[Any]]:
    return lambda: patch.object(holder, name, value)


def _with_skew_times(factor: float) -> Callable[[], AbstractContextManager[Any]]:
    score_band = bands.Estimate.score_band
    return _setting(
        bands.Estimate, "score_band", lambda own, *rest: score_band(replace(own, skew=factor * own.skew), *rest)
    )


def _with_refit_noise_redone(record: Record) -> Record:
    curves = record.evidence.curves
    curves = with_each_point(
        curves,
        lambda point: replace(point, refit_noise=refit_noise(point, curves.row_variance(point), curves.definition)),
    )
    return replace(record, evidence=replace(record.evidence, curves=curves))


def _drift_with_no_allowance(between_periods: float, row_variance: float, _: float) -> float:
    return variance.drift_variance(between_periods, row_variance, 1)


BAND_VARIANTS: Variants = {
    AS_BUILT: nullcontext,
    "no part for the draws": _setting(variance, "draws_variance", lambda *_: 0.0),
    "no part for the pools": _setting(variance, "pools_variance", lambda *_: 0.0),
    "no correlation between pools": _setting(variance, "POOL_CORRELATION", 0),
    "no allowance for instability": _setting(variance, "INSTABILITY_FACTOR", 1),
    "no limit on that allowance": _setting(variance, "MOST_ADDED_FOR_INSTABILITY", math.inf),
    "no cap on the pools' part": _setting(variance, "MOST_FOR_POOLS", math.inf),
    "a cap of 0.8": _setting(variance, "MOST_FOR_POOLS", 0.8),
    "no part for drift": _setting(evidence, "drift_variance", lambda *_: 0.0),
    "drift beyond once the row variance": _setting(evidence, "drift_variance", _drift_with_no_allowance),
    "no least number of errors": _setting(bands, "LEAST_ERRORS", 1e-12),
    "no skew": _with_skew_times(0),
    "skew counted 1.5 times": _with_skew_times(1.5),
    "no allowance for pooled ranks": _setting(evidence.Curves, "_pooling_gap", lambda *_: 0.0),
    CLASS_SHARE: nullcontext,
}
HOLDOUT_VARIANTS: Variants = {
    AS_BUILT: nullcontext,
    "no limit on the standard deviation": _setting(holdout_noise, "MOST_SD_RATIO", 1e9),
    "no least number of errors": _setting(holdout_noise, "LEAST_ERRORS", 0),
    "no floor from Wilson's interval": _setting(holdout_noise, "wilson_margin", lambda *_: 0.0),
    "no widening": _setting(holdout_noise, "widening", lambda *_: 1.0),
}
STRATEGY_VARIANTS: Variants = {
    AS_BUILT: nullcontext,
    "none of the variation between refits": _setting(splits, "_REFIT_WEIGHT", 0),
    "all of the variation between refits": _setting(splits, "_REFIT_WEIGHT", 1),
}


@dataclass(frozen=True)
class Trial:
    kind: str
    population: str
    record: Record
    truth: Values
    """The true mean score at each size of the curve."""
    without_class_share: Record | None = None
    test_errors: Values | None = None
    """How far one model's scores on fresh test sets lie from their mean."""
    reported_error: float | None = None
    """How far the score that the advice reports lies from the true score of the model that it ships."""


def real_trials(population: RealPopulation, model: str, trials: int, store: Store) -> Iterator[Trial]:
    store = store.within(population.name, model, f"seed-{REAL_SEED}")
    truth = population.true_scores(model, ROWS, round(TRUTH_TRIALS_SHARE * trials), REAL_SEED, store)
    for number in range(trials):
        study, followed = backtest.sampled_study(population, model, ROWS, number, REAL_SEED, store, GRID)
        true = real_populations.true_curve(truth, study.training_curve["rows"].to_numpy())
        error = followed["reported"] - followed["shipped"]
        yield Trial(f"real, {model}", f"{population.name}, {model}", record_of(study), true, reported_error=error)


def made_up_trials(name: str, trials: int, store: Store) -> Iterator[Trial]:
    population = replace(POPULATIONS[name], options={"grid": GRID} | POPULATIONS[name].options)
    store = store.within(name, f"seed-{MADE_UP_SEED}")
    for_truth, for_tests = (rng_for(name, use, MADE_UP_SEED) for use in ("truth", "tests"))
    truth = store.value("truth", lambda: calibration.true_curve(population, calibration.TRUTH_FITS, for_truth).tolist())
    sizes = round((1 - TEST_SHARE) * population.units), round(TEST_SHARE * population.units)
    errors = np.array(store.value("tests", lambda: calibration.holdout_errors(population, *sizes, for_tests).tolist()))
    for number in range(trials):
        run = partial(_run_made_up, name, population, number)
        record, unshifted = record_of(store.study(str(number), run)[0]), None
        # This one part changes the resampled scores themselves, so it takes a second study of the same rows.
        if name == "rare-f1":
            with patch.object(Scoreboard, "_with_class_share", lambda _, scored, __: scored):
                unshifted = record_of(store.within("without-class-share").study(str(number), run)[0])
        yield Trial("made-up", name, record, np.array(truth), unshifted, errors)


def _run_made_up(name: str, population: Population, number: int) -> tuple[Study, dict[str, Any]]:
    return calibration.run_study(population, rng_for(name, number, MADE_UP_SEED)), {}


def judge_bands(trial: Trial, variant: str) -> Iterator[tuple[float, float, float]]:
    """For each size: whether the band holds the truth, its half-width, and by how much it misses."""
    record = (trial.without_class_share or trial.record) if variant == CLASS_SHARE else trial.record
    curves = _with_refit_noise_redone(record).evidence.curves
    for point, true in zip(curves.main, trial.truth, strict=True):
        band = curves.band(point, 0.95)
        miss = max(band.low - true, true - band.high, 0.0)
        yield float(miss == 0), band.margin, miss


def judge_holdout_margin(trial: Trial, _: str) -> Iterator[tuple[float, float, float]]:
    """The margin is rebuilt from the sizes of the hold-out curve, since those are the ones that a study keeps."""
    if trial.test_errors is not None:
        curves, noise = trial.record.evidence.curves, trial.record.evidence.holdout
        drift, row_variance = curves.drift(curves.largest), curves.row_variance(curves.largest)
        noise = replace(
            noise,
            sd_per_row=holdout_noise.sd_per_row(noise.curve, noise.error_influence, curves.scored_rows),
            widening=holdout_noise.widening(curves.scored_units, drift, row_variance),
        )
        margin = float(noise.margin(TEST_SHARE * trial.record.layout.rows, curves.definition, 0.95))
        misses = np.maximum(np.abs(trial.test_errors) - margin, 0)
        yield float(np.mean(misses == 0)), margin, float(misses.mean())


def judge_strategy_margin(trial: Trial, _: str) -> Iterator[tuple[float, float, float]]:
    if trial.reported_error is not None:
        margin = Study(_with_refit_noise_redone(trial.record)).strategy.margin
        miss = max(abs(trial.reported_error) - margin, 0.0)
        yield float(miss == 0), margin, miss


def compare(trials: list[Trial], variants: Variants, judge: Callable[[Trial, str], Any]) -> pd.DataFrame:
    """For each variant and population: the share held, and the width and the interval score over those as built.

    The interval score (Gneiting and Raftery 2007) is the width plus 2 / 0.05 times any miss. Lower is better.
    """
    lines = []
    for variant, context in variants.items():
        with context():
            for trial in trials:
                for size, (held, margin, miss) in enumerate(judge(trial, variant)):
                    lines.append((variant, trial.kind, trial.population, size, held, margin, 2 * margin + 40 * miss))
    columns = ["variant", "kind", "population", "size", "held", "width", "score"]
    means = pd.DataFrame(lines, columns=columns).groupby(columns[:4], sort=False).mean()
    as_built = means.sort_index().loc[AS_BUILT].reindex(means.index.droplevel("variant"))
    means[["width", "score"]] /= as_built[["width", "score"]].to_numpy()
    return means.groupby(columns[:3], sort=False).mean()


def summary(found: pd.DataFrame) -> pd.DataFrame:
    """A line for each variant, which ends with the population whose coverage it changes most."""
    lines, built = {}, found.query("variant == @AS_BUILT").droplevel(["variant", "kind"])
    for variant, own in found.groupby("variant", sort=False):
        held = own["held"].groupby("kind", sort=False).mean()
        own = own.droplevel(["variant", "kind"])
        name = ((own["held"] - built["held"]).abs() + 1e-3 * (own["width"] - 1).abs()).idxmax()
        change = f"{name}: {built['held'][name]:.1%} to {own['held'][name]:.1%}, width {own['width'][name]:.2f}"
        lines[variant] = {**held, **own[["width", "score"]].mean(), "most changed": change}
    return pd.DataFrame.from_dict(lines, orient="index")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("populations", nargs="*", default=["adult"], metavar="POPULATION")
    parser.add_argument("--trials", type=int, nargs="+", default=[20], help="samples, for all files or for each")
    parser.add_argument("--made-up", type=int, default=50, help="data sets for each made-up population")
    parser.add_argument("--store", type=Path, metavar="FOLDER", help="keep true curves and studies here, and resume")
    parser.add_argument("--each", action="store_true", help="a line for each population")
    options = parser.parse_args()
    counts, store = backtest.for_each_file(parser, options.trials, options.populations), Store(options.store)
    trials: list[Trial] = []
    with threadpool_limits(1), config_context(assume_finite=True, skip_parameter_validation=True):
        for population, count in zip(map(RealPopulation.open, options.populations), counts, strict=True):
            for model in ("xgboost", "linear"):
                trials += real_trials(population, model, count, store)
        for name in MADE_UP:
            trials += made_up_trials(name, options.made_up, store)
    for title, variants, judge in (
        ("The band", BAND_VARIANTS, judge_bands),
        ("The hold-out margin", HOLDOUT_VARIANTS, judge_holdout_margin),
        ("The margin of cross-validation", STRATEGY_VARIANTS, judge_strategy_margin),
    ):
        found = compare(trials, variants, judge)
        print(f"\n{title}\n{(found if options.each else summary(found)).round(3).to_string()}")


if __name__ == "__main__":
    main()
