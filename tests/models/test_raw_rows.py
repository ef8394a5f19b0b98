"""`study.estimator` reads rows as the user has them, exactly as the study read its own."""

import io
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from splitsize_core import analyze, load_study

ROWS = 240
QUICK = {"model": "linear", "grid": (0.5, 1), "repeats": 1, "strategy": "cv", "cache": False}
RNG = np.random.default_rng(0)
STEPS = RNG.integers(0, 40, (6, ROWS))
DAYS = pd.Timestamp("2023-01-02") + pd.to_timedelta(STEPS[0], "W")
CELLS = {
    "member": RNG.choice(["TRUE", "FALSE"], ROWS),
    "zip": RNG.choice(["02134", "00501", "07030", ""], ROWS),
    "plan": RNG.choice(["Basic", "BASIC", " basic ", "Gold", "gold"], ROWS),
    "garage": RNG.choice(["None", "Attached"], ROWS),
    "floor": RNG.choice(["1", "2", "3", ""], ROWS),
    " Age ": np.where(STEPS[1] < 5, -999, STEPS[1] + 20),
    "fuel": [f"{step},5 kmpl" for step in STEPS[2]],
    "trip": [f"{step // 4}h {step % 4 * 15}m".removesuffix(" 0m") for step in STEPS[3]],
    "day": DAYS.strftime("%d/%m/%Y"),
    "week": (DAYS + pd.to_timedelta(STEPS[4], "W")).strftime("%G%V"),
    "id": [f"c{row}" for row in range(ROWS)],
    "y": RNG.normal(size=ROWS),
}
FILE = pd.DataFrame(CELLS).to_csv(index=False)


@pytest.fixture(scope="module")
def messy(tmp_path_factory):
    path = tmp_path_factory.mktemp("raw") / "rows.csv"
    path.write_text(FILE)
    study = analyze(path, "y", missing_codes=["age=-999", "y=-1"], kinds={"floor": "category"}, by="row", **QUICK)
    study.save(path.with_suffix(".json"))
    assert len(study.features_and_target()[0].columns) == 10
    return study, load_study(path.with_suffix(".json"))


@pytest.mark.parametrize(
    "read",
    [
        pd.read_csv,
        lambda file: pd.read_csv(file, dtype=str, keep_default_na=False),
        lambda file: pd.read_csv(file, dtype_backend="pyarrow"),
        lambda file: pd.read_csv(file).astype(object).rename(columns=str.upper),
        lambda file: pd.read_csv(file).drop(columns=["id", "y"]).to_numpy(),
        pl.read_csv,
    ],
)
@pytest.mark.filterwarnings("error")
@pytest.mark.many_cases
def test_raw_rows_are_predicted_as_the_studys_own(messy, read):
    X, y = messy[0].features_and_target()
    for study in messy:
        fitted = study.estimator.fit(X, y)
        np.testing.assert_allclose(fitted.predict(read(io.StringIO(FILE))), fitted.predict(X), atol=1e-6)


def test_a_row_alone_is_read_as_among_the_others(messy):
    X, y = messy[0].features_and_target()
    fitted, raw = messy[1].estimator.fit(X, y), pd.read_csv(io.StringIO(FILE))
    rows = [*range(5), np.argmax(STEPS[3] == 8), np.argmax(DAYS.day < 12)]
    np.testing.assert_allclose([fitted.predict(raw.iloc[[row]])[0] for row in rows], fitted.predict(X)[rows], atol=1e-6)


def test_a_fit_to_raw_rows_ignores_what_the_study_left_out(messy):
    X, y = messy[0].features_and_target()
    raw = pd.read_csv(io.StringIO(FILE), keep_default_na=False)
    expected = messy[0].estimator.fit(X, y).predict(X)
    np.testing.assert_allclose(messy[0].estimator.fit(raw, raw["y"]).predict(X), expected, atol=1e-4)


def test_many_unknown_cells_cause_a_warning_and_a_few_do_not(messy):
    fitted, raw = messy[0].estimator.fit(*messy[0].features_and_target()), pd.read_csv(io.StringIO(FILE))
    with pytest.warns(UserWarning, match='240 of 240 in "plan" .such as "Silver". and 240 of 240 in "fuel"'):
        fitted.predict(raw.assign(plan="Silver", fuel="plenty"))
    with warnings.catch_warnings(action="error"):
        fitted.predict(raw.assign(plan=raw["plan"].mask(raw.index < 10, "Silver")))


def hours(frame):
    return np.column_stack([frame["when"].dt.hour, frame["wait"].dt.total_seconds() / 3_600])


@pytest.mark.parametrize("model", ["linear", make_pipeline(FunctionTransformer(hours), Ridge(1e-6))])
def test_time_zones_and_durations(model):
    when = pd.Timestamp("2024-01-01 09:00", tz="Asia/Tokyo") + pd.to_timedelta(STEPS[0] % 12 + 24 * STEPS[1], "h")
    frame = pd.DataFrame({"when": when, "wait": pd.to_timedelta(STEPS[2], "h")})
    frame["y"] = hours(frame).sum(axis=1) + np.random.default_rng(0).normal(0, 3, ROWS)
    study = analyze(frame, "y", by="row", **QUICK | {"model": model})
    X, y = study.features_and_target()
    fitted = study.estimator.fit(X, y)
    for rows in (frame, frame.assign(when=when.tz_convert("UTC")), pl.from_pandas(frame)):
        np.testing.assert_allclose(fitted.predict(rows), fitted.predict(X), atol=1e-4)
    assert r2_score(y, fitted.predict(frame)) > 0.9
