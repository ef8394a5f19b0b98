"""What the score rests on, and the question about one column."""

import threading
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from splitsize_core import SplitsizeError, analyze, load_study
from splitsize_core.data import prepare, read_table
from splitsize_core.fitting.fitter import Runtime
from splitsize_core.intervals.bands import Band
from splitsize_core.modeling.metrics import METRICS
from splitsize_core.output.rounding import places_in, rounded
from splitsize_core.output.sentences.reliance import ScoreReliance
from splitsize_core.settings import Settings
from splitsize_core.study import run_study
from splitsize_core.study.access import facts, file_content


def calls(rows=600, noise_columns=2, seed=0):
    """The outcome depends strongly on "duration", weakly on "age", and on nothing else."""
    rng = np.random.default_rng(seed)
    names = ["duration", "age", *(f"noise_{place}" for place in range(noise_columns))]
    frame = pd.DataFrame(rng.normal(size=(rows, len(names))).round(4), columns=names)
    frame["colour"] = rng.choice(["red", "green", "blue"], rows)
    return frame.assign(outcome=(2 * frame["duration"] + frame["age"] + rng.normal(size=rows) > 0).astype(int))


def amounts(rows, seed=0):
    """Without "a", the error has a variance of 3² + 1 in place of 1."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 3)).round(4), columns=["a", "b", "c"])
    return frame.assign(outcome=(3 * frame["a"] + frame["b"] + rng.normal(size=rows)).round(4))


def question(study):
    return next((notice for notice in study.notices if notice.code == "rests_on_column"), None)


def page(study, name="summary.html"):
    return file_content(study, name).decode().partition("<body>")[2].replace("&#34;", '"')


@pytest.fixture(scope="module")
def asked(quick):
    return quick(calls())


def test_the_score_without_a_column_is_that_of_a_study_that_leaves_it_out(asked, quick):
    first = asked.reliance[0]
    assert [each.column for each in asked.reliance][:2] == ["duration", "age"]
    again = quick(calls(), **question(asked).remedies[0].changes)
    assert "duration" not in again.to_dict()["data"]["features"]
    assert first.score_without == pytest.approx(facts(again).score.mean, abs=1e-3)
    assert first.low < first.loss < first.high
    assert all(each.score_without + each.loss == pytest.approx(facts(asked).score.mean) for each in asked.reliance)


def test_the_loss_is_that_of_scikit_learn_on_the_same_folds(quick):
    frame = calls().drop(columns="colour")
    study = quick(frame, model=LogisticRegression(), strategy="cv")
    X, y, scores = frame.drop(columns=["outcome", "duration"]), frame["outcome"], np.zeros(len(frame))
    for train, test in study.cv.split(X):
        scores[test] = LogisticRegression().fit(X.iloc[train], y[train]).predict_proba(X.iloc[test])[:, 1]
    assert study.reliance[0].score_without == pytest.approx(roc_auc_score(y, scores), abs=1e-3)


@pytest.mark.slow
def test_the_interval_holds_the_known_loss_of_an_error_metric(quick):
    found = [quick(amounts(200, seed), metric="rmse", repeats=1).reliance[0] for seed in range(20)]
    assert {each.column for each in found} == {"a"}
    assert sum(each.low <= np.sqrt(10) - 1 <= each.high for each in found) >= 17
    assert np.mean([each.high - each.low for each in found]) < 1


def test_a_loss_measured_at_a_smaller_size_is_taken_off_the_headline(quick):
    study = quick(amounts(8_000), model=LinearRegression(), metric="rmse", repeats=1)
    first, score = study.reliance[0], facts(study).score
    assert first.training_rows < study.training_curve["rows"].max()
    assert first.score_without == pytest.approx(score.mean + first.loss) == pytest.approx(np.sqrt(10), abs=0.15)
    assert f"RMSE rises from {rounded(score.mean, places_in(score))} to about 3." in question(study).message
    assert f"measured with {first.training_rows:,} training rows" in page(study, "report.html")


@pytest.mark.parametrize(
    "options",
    [
        {"model": "auto", "repeats": 1},
        {"group": "shop", "metric": "log_loss"},
        {"time": "shop", "metric": "f1"},
        {"method": "fixed", "repeats": 2, "exclude": "shop"},
    ],
    ids=str,
)
@pytest.mark.many_cases
def test_every_kind_of_study_names_the_column(options, quick):
    study = quick(calls().assign(shop=np.arange(600) // 10), **options)
    assert study.reliance[0].column == "duration" and study.reliance[0].low > 0
    assert question(study).columns == ("duration",)


def test_a_pipeline_that_names_its_columns_can_do_without_each(quick):
    frame = calls()
    frame["note"] = [f"{'long' if value > 0 else 'short'} call {row}" for row, value in enumerate(frame["duration"])]
    steps = (CountVectorizer(), "note"), (OneHotEncoder(), ["colour"]), ("passthrough", ["age"])
    model = make_pipeline(make_column_transformer(*steps), LogisticRegression())
    study = quick(frame, model=model, include="note", repeats=1)
    assert [each.column for each in study.reliance][:2] == ["note", "age"] and study.reliance[0].loss > 0.1


@pytest.mark.slow
def test_a_wide_table_is_searched_in_groups(quick):
    options = {"model": "xgboost", "model_params": {"n_estimators": 10, "max_depth": 2}, "repeats": 1}
    assert quick(calls(200, noise_columns=300), **options).reliance[0].column == "duration"


def test_columns_that_stand_in_for_one_another_hide_each_other(quick):
    frame = calls().drop(columns="age").assign(minutes=lambda frame: frame["duration"] / 60)
    study = quick(frame)
    assert question(study) is None and max(each.loss for each in study.reliance) < 0.01
    assert "does not clearly depend on any one column" in page(study)


def test_a_column_whose_loss_may_be_chance_is_named_with_that_doubt():
    def line(loss, low):
        column = SimpleNamespace(column="age", loss=loss, low=low, score_without=0.5 - loss)
        column.loss_band = Band(loss, low, 2 * loss - low)
        return ScoreReliance(METRICS["r2"], Band(0.5, 0.42, 0.58), [column]).line()

    assert line(0.04, 0.01) == 'The score rests most on "age" (R² 0.46 without it).'
    assert line(0.04, -0.01) == 'The score may rest most on "age" (R² 0.46 without it).'
    assert line(0.004, -0.01) == "The score does not clearly depend on any one column."


def test_without_its_only_column_a_model_is_the_baseline(quick):
    study = quick(calls()[["duration", "outcome"]])
    [only] = study.reliance
    assert only.score_without == pytest.approx(study.to_dict()["baseline"]["mean"])
    assert [list(remedy.changes) for remedy in question(study).remedies] == [["include"]]


def test_the_question_is_no_alarm_and_stands_once_in_each_output(asked, command, tmp_path):
    notice = question(asked)
    assert notice.severity == "info"
    assert [remedy.changes for remedy in notice.remedies] == [{"exclude": ["duration"]}, {"include": ["duration"]}]
    report = page(asked, "report.html")
    assert page(asked).count(notice.message) == report.count(notice.message) == 1
    assert "Every column that the model used: duration, age, noise_0, noise_1, colour." in report
    calls().to_csv(tmp_path / "calls.csv", index=False)
    out = command("analyze", tmp_path / "calls.csv", "--target", "outcome", "--model", "linear", "--grid", "0.5,1")[1]
    assert 'The score rests most on "duration"' in out
    assert out.count("--exclude duration") == out.count("--include duration") == 1


def test_yes_takes_no_fit_and_survives_saving(asked, quick, fits, tmp_path):
    asked.save(tmp_path / "asked.json")
    load_study(tmp_path / "asked.json").revise(**question(asked).remedies[1].changes).save(tmp_path / "answered.json")
    answered = load_study(tmp_path / "answered.json")
    assert not fits and question(answered) is None and answered.reliance == asked.reliance
    assert 'It was confirmed that "duration" is known' in page(answered) and "Not yet answered" not in page(answered)
    assert answered.to_dict() == quick(calls(), include="duration").to_dict()
    with pytest.raises(SplitsizeError, match="call analyze again"):
        asked.revise(include="outcome")


def test_a_column_under_a_leak_warning_is_not_asked_about_again(quick):
    study = quick(calls().assign(result=lambda frame: frame["outcome"] * 2.5).drop(columns="duration"))
    assert "possible_leak" in [notice.code for notice in study.notices]
    assert study.reliance[0].column == "result" and question(study) is None


def test_nothing_is_asked_about_a_model_that_only_guesses(quick):
    assert question(quick(calls().drop(columns=["duration", "age"]))) is None


def test_renamed_columns_do_not_get_their_old_names_from_the_cache(quick):
    quick(calls(), cache=True)
    assert quick(calls().rename(columns={"duration": "duration_s"}), cache=True).reliance[0].column == "duration_s"


class NeedsVariation(LogisticRegression):
    def fit(self, X, y):
        if (np.ptp(np.asarray(X, dtype=float), axis=0) == 0).any():
            raise ValueError("a column is constant")
        return super().fit(X, y)


def test_failed_refits_are_reported_and_spoil_nothing_else():
    frame = calls().drop(columns="colour")
    options = {"grid": (0.5, 1), "cache": False, "jobs": 1}
    study, sound = (analyze(frame, "outcome", model=kind(), **options) for kind in (NeedsVariation, LogisticRegression))
    [notice] = [notice for notice in study.notices if notice.code.endswith("_failed")]
    assert notice.code == "reliance_failed" and "a column is constant" in notice.message
    assert study.reliance == [] and study.training_curve.equals(sound.training_curve)


def test_the_provisional_answer_comes_first_and_a_cancel_stops_the_refits(asked):
    settings = Settings(target="outcome", model="linear", grid=(0.1, 0.25, 0.5, 1), repeats=1)
    dataset, early, cancel = prepare(read_table(calls(), settings), settings), [], threading.Event()
    curve_fits = 5 * 5

    def report(progress):
        if progress.fits_done > curve_fits:
            cancel.set()

    study = run_study(dataset, settings, Runtime(jobs=1, cancel=cancel), report, early.append)
    assert early[0].reliance == study.reliance == [] and not facts(study).complete
    assert len(study.training_curve) == 4
    assert run_study(dataset, settings, Runtime(jobs=1)).reliance[0].column == "duration"
