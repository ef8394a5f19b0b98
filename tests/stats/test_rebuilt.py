"""The intervals, rebuilt from the equations and the table of constants in docs/band.md and from nothing else."""

import re
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import LinearRegression
from sklearn.tree import DecisionTreeClassifier

from benchmarks.populations import Discriminant, amounts, classes, prices, series, subjects
from splitsize_core.engine.curves import scoreboard
from splitsize_core.results.advice import splits
from splitsize_core.splitting.folds import RotatingDesign
from splitsize_core.splitting.schemes.by_time import ByTime
from splitsize_core.stats.intervals import bands, holdout_noise, variance
from splitsize_core.stats.resampling import Units
from splitsize_core.tasks import Outcome

PAGE = (Path(__file__).parents[2] / "docs/band.md").read_text(encoding="utf-8")
CONSTANT = {name: float(Fraction(value)) for name, value in re.findall(r"^\| (\w) \| ([\d./]+) \|", PAGE, re.MULTILINE)}
OF_RANKS, OF_LABELS = ("roc_auc",), ("accuracy",)
Z = stats.norm.ppf(0.975)


def training_part(metric, v, f, fits, K, V_rows):
    """Equations 5 to 7."""
    P = v * f * (1 + (K - 1) * CONSTANT["ρ"]) / K
    A = min((CONSTANT["a"] - 1) * P, CONSTANT["b"] * V_rows) if metric in OF_RANKS + OF_LABELS else 0
    return v * (1 - f) / fits + min(P + A, CONSTANT["c"] * V_rows)


def drift_part(s, V_rows):
    """Equation 8."""
    return max(np.var(s, ddof=1) / len(s) - CONSTANT["g"] * V_rows, 0)


def summed(parts):
    """Equation 9: V and t."""
    V = sum(part for part, _ in parts)
    if V == 0:
        return V, Z
    return V, stats.t.ppf(0.975, V**2 / sum(part**2 / max(freedom, 1) for part, freedom in parts))


def band(metric, m, s, parts, e, skew):
    """Equations 10 to 13. The ends are found as roots, which the product does not do."""
    V, t = summed(parts)
    floored = max(V, CONSTANT["E"] * e**2)
    L, L0 = (floored - V) / e if e else 0, np.sqrt(CONSTANT["E"] * floored)
    ends = []
    for centre in (m, np.mean(s)) if metric in OF_RANKS else (m,):
        if metric in OF_RANKS + OF_LABELS:
            w = floored / max(centre * (1 - centre) + L, L0)
            ends += [*np.roots([1 + t**2 * w, -2 * centre - t**2 * w, centre**2])]
        else:
            x, worse = (1 - centre, -1) if metric == "r2" else (centre, 1)
            first = floored / max(x + L, L0)
            for slope in (first, max(first, worse * skew * np.sqrt(V))):
                ends += [*(centre + worse * np.roots([1, -(t**2) * slope, -(t**2) * floored]))]
    return min(ends), max(ends)


def test_a_band_from_the_rows_alone(quick):
    """Only the choice of rows is the product's. The fits, the scores and the bootstrap are made here."""
    rng, f, D = np.random.default_rng(0), 0.1, 3
    frame = amounts(rng, 300)
    X, y = frame.drop(columns="y").to_numpy(), frame["y"].to_numpy()
    design, errors = RotatingDesign(Units.of(Outcome.of(y)), 0), np.empty((D, len(y)))
    for d, k in np.ndindex(D, 5):
        train, held_out = design.training_rows(k, d, f), design.held_out[k]
        errors[d, held_out] = (y[held_out] - LinearRegression().fit(X[train], y[train]).predict(X[held_out])) ** 2
    m = 1 - errors.mean() / y.var()
    drawn = rng.integers(len(y), size=(10_000, len(y)))
    resampled = 1 - errors.mean(axis=0)[drawn].mean(axis=1) / y[drawn].var(axis=1)
    V_rows = len(y) / (len(y) - 1) * resampled.var(ddof=1)
    s = np.array([1 - errors[:, held_out].mean(axis=1) / y.var() for held_out in design.held_out])
    v = s.var(axis=1, ddof=1).mean() / (1 - f)
    parts = [(V_rows, len(y) - 1), (training_part("r2", v, f, D * 5, 5, V_rows), (D - 1) * 5)]
    low, high = band("r2", m, None, parts, 0, stats.skew(resampled))
    found = quick(frame, "y", model=LinearRegression(), grid=(f, 0.5, 1), repeats=D).training_curve.iloc[0]
    assert found["mean"] == pytest.approx(m)
    # The product's 1,000 resamples leave about 2% of noise in a standard deviation.
    assert (m - found["low"], found["high"] - m) == pytest.approx((m - low, high - m), rel=0.06)


def _drifting(rng):
    frame = series(rng, 600, memory=0.2)
    return frame.assign(y=frame["y"] + 6 * frame["step"].between(460, 500))


CASES = {
    "an unstable model": (lambda rng: classes(rng, 300), {"model": DecisionTreeClassifier()}),
    "almost no errors": (lambda rng: classes(rng, 300, apart=5), {"model": Discriminant(), "metric": "accuracy"}),
    "skewed errors": (lambda rng: prices(rng, 300), {"metric": "rmse"}),
    "unequal subjects": (lambda rng: subjects(rng, 40, unevenness=1.0), {"group": "subject"}),
    "drift": (_drifting, {"time": "step", "metric": "mae"}),
}


@pytest.fixture(scope="module", params=CASES)
def saved(request, quick):
    draw, options = CASES[request.param]
    return quick(draw(np.random.default_rng(0)), "y", grid=(0.1, 0.5, 1), **options).to_dict()


def parts_of(curves, V_rows, s, points):
    parts = [(V_rows, curves["effective_units"] - 1)]
    for point in points:
        own = curves["covariance"][point["index"]][point["index"]]
        v, f = point["refit_variance"] or 0, point["size"]["fraction"]
        parts.append(
            (training_part(curves["metric"], v, f, point["fits"], len(s), own), point["refit_degrees_of_freedom"])
        )
    return [*parts, (drift_part(s, V_rows) if curves["periods"] else 0, len(s) - 1)]


@pytest.mark.many_cases
def test_every_band_from_a_saved_study(saved):
    curves = saved["measurements"]["evidence"]["curves"]
    [points], e = curves["models"].values(), curves["error_influence"] / curves["scored_rows"]
    for point, line in zip(points, saved["training_curve"], strict=True):
        parts = parts_of(curves, curves["covariance"][point["index"]][point["index"]], point["fold_scores"], [point])
        rebuilt = band(curves["metric"], point["mean"], point["fold_scores"], parts, e, point["skew"])
        assert (line["low"], line["high"]) == pytest.approx(rebuilt, rel=1e-9)


def test_the_lead_over_the_baseline_from_a_saved_study(saved):
    """Equation 14."""
    curves = saved["measurements"]["evidence"]["curves"]
    [[*_, A]], B = curves["models"].values(), curves["no_model"]
    contrast = np.eye(len(curves["covariance"]))[A["index"]] - np.eye(len(curves["covariance"]))[B["index"]]
    V_rows, s = contrast @ curves["covariance"] @ contrast, np.subtract(A["fold_scores"], B["fold_scores"])
    G = A["mean"] - B["mean"] - s.mean() if curves["metric"] in OF_RANKS else 0
    (_, freedom), *others = parts_of(curves, V_rows, s, [A, B])
    V, t = summed([(V_rows + G**2, freedom), *others])
    lead = saved["baseline"]["model_lead"]
    assert lead["high"] - lead["mean"] == pytest.approx(t * np.sqrt(V))


def test_the_holdout_margin_from_a_saved_study(saved):
    """Equations 15 to 17, at half of the rows. That size is both on the hold-out curve and the largest resampled."""
    curves, holdout = (saved["measurements"]["evidence"][key] for key in ("curves", "holdout"))
    [[*_, point]], line = curves["models"].values(), saved["holdout_curve"][-1]
    N, U, r = curves["scored_rows"], curves["scored_units"], line["rows"]
    e, V_rows = curves["error_influence"] / N, curves["covariance"][point["index"]][point["index"]]
    percentiles = holdout["curve"][-1]["percentiles"]
    Q = np.ptp(np.interp([-Z, Z], np.linspace(-3.5, 3.5, len(percentiles)), percentiles)) / 2 / Z
    sd = holdout["curve"][-1]["sd"]
    sigma = max(min(sd, CONSTANT["q"] * Q or sd) * np.sqrt(r), e * np.sqrt(CONSTANT["E"] * N))
    drift = drift_part(point["fold_scores"], V_rows) / V_rows if curves["periods"] else 0
    S, w = np.sqrt(U / (U - 1) * (1 + drift)) * sigma / np.sqrt(r), e * N / r
    if curves["metric"] == "accuracy" and U == N and not drift:
        wrong = max(1 - point["mean"], CONSTANT["E"] / N)
        S = np.sqrt(wrong * (1 - wrong) / r)
    floor = Z * np.sqrt(S**2 * (curves["metric"] in OF_LABELS) + (Z * w / 2) ** 2) / (1 + Z**2 * w)
    assert line["margin"] == pytest.approx(max(Z * S, floor))


def test_the_table_gives_the_constants_of_the_code():
    """The cases above do not reach every limit."""
    in_code = {
        "S": variance.SUBJECTS_FOR_FULL_SKEW,
        "j": variance.KISH_FACTOR,
        "h": scoreboard._SHIFT,
        "ρ": variance.POOL_CORRELATION,
        "a": variance.INSTABILITY_FACTOR,
        "b": variance.MOST_ADDED_FOR_INSTABILITY,
        "c": variance.MOST_FOR_POOLS,
        "g": ByTime.drift_allowance,
        "E": bands.LEAST_ERRORS,
        "q": holdout_noise.MOST_SD_RATIO,
        "u": splits._REFIT_WEIGHT,
    }
    assert in_code == CONSTANT
