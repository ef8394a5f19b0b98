"""`analyze` from end to end."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsRegressor

from splitsize_core import SplitsizeError, analyze
from splitsize_core.stats.metrics import metrics_for
from splitsize_core.tasks import TASKS


class Fussy(LogisticRegression):
    def fit(self, X, y):
        if len(y) < 200:
            raise RuntimeError("too few rows for me")
        return super().fit(X, y)


def codes(study):
    return [notice.code for notice in study.notices]


@pytest.mark.slow
def test_the_core_runs_without_streamlit():
    script = (
        "import importlib, pkgutil, sys, splitsize_core as core\n"
        "[importlib.import_module(each.name) for each in pkgutil.walk_packages(core.__path__, 'splitsize_core.')]\n"
        "sys.exit('streamlit' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_the_json_has_the_documented_keys(study):
    document = json.loads(json.dumps(study.to_dict(), allow_nan=False))
    assert document["format"] == 2
    assert document["data"]["features"] == {"a": "number", "b": "number", "colour": "category"}
    assert sum(document["data"]["classes"].values()) == document["data"]["rows"] == 2_000
    assert [line["rows"] for line in document["training_curve"]] == [400, 800, 1_600]
    assert [line["rows"] for line in document["holdout_curve"]] == [250, 500, 1_000]
    assert document["forecast"][-1]["rows"] == 16_000
    for name in ("training_curve", "holdout_curve", "forecast"):
        assert all(line["low"] < line["mean"] < line["high"] for line in document[name])
    assert {"margin", "target_margin", "limited_by", "rows_for_margin", "expected_score"} < {
        *document["recommendation"]
    }


def test_the_settings_in_the_json_repeat_the_study(study, made_up):
    document = study.to_dict()
    again = analyze(made_up(2_000), **document["settings"]).to_dict()
    assert (again["training_curve"], again["recommendation"]) == (
        document["training_curve"],
        document["recommendation"],
    )


@pytest.mark.parametrize(("task", "metric"), [(task, metric) for task in TASKS for metric in metrics_for(task)])
@pytest.mark.many_cases
def test_every_metric_beats_guessing_on_a_signal_and_not_on_noise(task, metric, made_up, quick):
    frame = made_up(500, task)
    if metric == "quadratic_kappa":
        frame["outcome"] = frame["outcome"].map({"low": 1, "middle": 2, "high": 3})
    if metric in ("mape", "rmsle", "poisson_d2", "tweedie_d2"):
        frame["outcome"] += 20
    assert "no_better_than_guessing" not in codes(quick(frame, metric=metric, grid=(0.5, 1)))
    frame["outcome"] = np.random.default_rng(1).permutation(frame["outcome"].to_numpy(copy=True))
    noise = quick(frame, metric=metric, grid=(0.5, 1))
    assert codes(noise)[0] == "no_better_than_guessing"
    assert "guessing" in noise.verdict.split(":")[0]


@pytest.mark.parametrize("model", ["xgboost", "forest", "linear", "neural"])
@pytest.mark.many_cases
@pytest.mark.slow
def test_the_seed_and_not_the_jobs_decides_the_numbers(model, made_up, quick):
    params = {"xgboost": {"n_estimators": 20}, "forest": {"n_estimators": 5}, "neural": {"epochs": 3}}.get(model)
    one, three, other = (
        quick(made_up(300), model=model, model_params=params, jobs=jobs, seed=seed, grid=(0.5, 1)).to_dict()
        for jobs, seed in ((1, 5), (3, 5), (3, 6))
    )
    assert one == three
    assert one["training_curve"] != other["training_curve"]


def test_repeats_are_honoured(made_up, quick):
    assert quick(made_up(), repeats=3).training_curve["fits"].tolist() == [15, 15, 5]
    assert quick(made_up(), repeats=1).training_curve["fits"].tolist() == [10, 5, 5]


@pytest.mark.slow
def test_a_large_precise_file_uses_fewer_folds_unless_repeats_are_set(made_up, quick):
    frame = made_up(40_000).drop(columns="colour")
    frame["outcome"] = frame["a"] + 0.3 * frame["b"] + np.random.default_rng(1).normal(0, 0.3, len(frame)) > 0
    chosen, given = (quick(frame, model=LogisticRegression(), repeats=repeats) for repeats in (None, 2))
    assert (chosen.training_curve["fits"].iloc[-1], given.training_curve["fits"].iloc[-1]) == (2, 5)
    assert "fewer_folds" in codes(chosen)


def test_failed_fits_are_counted(made_up, quick):
    study = quick(made_up(), model=Fussy(), repeats=1)
    [message] = [notice.message for notice in study.notices if notice.code == "fits_failed"]
    assert "10 of 30 fits failed, at 25%" in message
    assert "too few rows for me" in message
    assert study.training_curve["rows"].tolist() == [240, 480]
    with pytest.raises(SplitsizeError, match="too few rows for me"):
        quick(made_up(200), model=Fussy())


def test_a_size_too_small_for_every_class_is_skipped(made_up, quick):
    frame = made_up()
    frame.loc[:7, "outcome"] = "rare"
    study = quick(frame, grid=(0.02, 0.5, 1))
    assert study.training_curve["rows"].tolist() == [240, 480]
    assert {"size_skipped", "rare_class"} <= set(codes(study))


@pytest.mark.slow
def test_knowing_the_subjects_is_no_skill_on_new_ones(quick):
    rng = np.random.default_rng(0)
    subject = np.repeat(np.arange(40), 30)
    own = rng.normal(size=(40, 3))[subject] + rng.normal(0, 0.02, (1_200, 3))
    frame = pd.DataFrame(own, columns=["a", "b", "outcome"]).assign(patient=subject)
    by_row = quick(frame, model=KNeighborsRegressor(), exclude="patient", by="row")
    by_subject = quick(frame, model=KNeighborsRegressor(), group="patient")
    assert by_row.training_curve["mean"].iloc[-1] > 0.9
    assert codes(by_row)[0] == "possible_group"
    assert by_subject.training_curve["mean"].iloc[-1] < 0.2
    assert codes(by_subject)[0] == "no_better_than_guessing"
    assert by_subject.training_curve["groups"].tolist() == [8, 16, 32]
    assert "on 720 rows (24 patients)" in by_subject.revise(strategy="split").verdict


def test_a_study_by_time_gives_dates_periods_and_its_limit(made_up, quick):
    frame = made_up(1_000, "regression").assign(day=pd.date_range("2020-01-01", periods=250).repeat(4))
    study = quick(frame.sample(frac=1, random_state=0), time="day")
    assert [period["from"] for period in study.to_dict()["periods"]][:2] == ["2020-05-30", "2020-06-19"]
    # The five periods have 150 to 230 days before them, and the first of 190 days is 189 days from the last.
    assert study.training_curve["days"].iloc[-1] == 189
    assert study.recommendation.dates["test"][1] == "2020-09-06"
    assert "to 2020-09-06" in study.verdict
    assert "future_drift" in codes(study)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda frame: frame, {"target": "outcom"}, 'Did you mean "outcome"'),
        (lambda frame: frame.assign(outcome="yes"), {}, "only one class"),
        (lambda frame: frame[["outcome"]].assign(same=1), {}, "No usable feature"),
        (lambda frame: frame.head(9), {}, "Too few rows"),
        (lambda frame: frame.head(0), {}, "no rows"),
        (lambda frame: frame, {"grid": [0, 0.5]}, "not a share"),
        (lambda frame: frame, {"grid": "a half"}, "not a number"),
        (lambda frame: frame, {"grid": np.linspace(0.1, 1, 51)}, "the limit is 50"),
        (lambda frame: frame, {"grid": [0.0001, 0.0002]}, "Too few rows for this grid"),
        (lambda frame: frame, {"repeats": 1_001}, "from 1 to 1,000"),
        (lambda frame: frame, {"metric": "rmse"}, "does not suit a binary task"),
        (lambda frame: frame, {"confidence": 95}, "such as 0.95"),
        (lambda frame: frame, {"margn": 0.1}, 'Did you mean "margin"'),
        (lambda frame: frame, {"group": "a", "time": "b", "series": "colour"}, "either a group column"),
        (lambda frame: frame, {"jobs": 0}, "jobs must be"),
    ],
)
def test_bad_input_names_its_cause(change, options, message, made_up, quick):
    with pytest.raises(SplitsizeError, match=message):
        quick(change(made_up()), **options)
