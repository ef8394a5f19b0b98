"""What the score rests on, and the question about one column."""

import threading

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from splitsize_core import SplitsizeError, analyze, load_study
from splitsize_core.api.data import prepare, read_table
from splitsize_core.api.study import run_study
from splitsize_core.api.study.access import facts, file_content
from splitsize_core.engine.fitting.fitter import Runtime
from splitsize_core.present.sentences.answers import three_answers
from splitsize_core.present.sentences.reliance import ScoreReliance
from splitsize_core.present.sentences.rounding import places_in, rounded
from splitsize_core.present.tables import readable_tables
from splitsize_core.results.advice.reliance import ColumnReliance, strong_columns
from splitsize_core.settings import Settings
from splitsize_core.stats.intervals.bands import Band
from splitsize_core.stats.metrics import METRICS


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


@pytest.mark.slow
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


@pytest.mark.slow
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


@pytest.mark.slow
def test_near_twins_are_taken_out_and_named_together(quick):
    frame = calls().assign(minutes=lambda frame: (frame["duration"] + 0.1 * frame["noise_0"]) / 60)
    study = quick(frame)
    first, *others = study.reliance
    assert set(first.columns) == set(question(study).columns) == {"duration", "minutes"}
    assert others[0].columns == ("age",)
    again = quick(frame, **question(study).remedies[0].changes)
    assert first.score_without == pytest.approx(facts(again).score.mean, abs=1e-3)
    assert f'"{first.column}" and its near-twin "{first.twins[0]}" (AUC' in page(study)
    assert question(study.revise(**question(study).remedies[1].changes)) is None


def column(loss, low, score=0.5):
    return ColumnReliance("age", score - loss, loss, low, 2 * loss - low, 800, 200)


def test_a_column_whose_loss_may_be_zero_is_named_nowhere(asked):
    def line(loss, low):
        return ScoreReliance(METRICS["r2"], Band(0.5, 0.42, 0.58), [column(loss, low)]).line()

    assert line(0.04, 0.01) == 'The score rests most on "age" (R² 0.46 without it).'
    assert line(0.04, -0.01) == ""
    clear = [each.column for each in asked.reliance if each.low > 0]
    assert 0 < len(clear) < len(asked.reliance)
    assert list(readable_tables(asked._findings)["reliance"]["Column"]) == clear
    assert sum(trace.mode == "markers" for trace in asked.figure("reliance").data) == len(clear)


@pytest.mark.parametrize(
    ("metric", "score", "loss", "is_strong"),
    [("roc_auc", 0.99, 0.09, True), ("roc_auc", 0.8, 0.15, False), ("mae", 3, 3.5, True), ("mae", 3, 2.5, False)],
)
def test_a_column_is_strong_where_the_distance_from_a_perfect_score_doubles(metric, score, loss, is_strong):
    assert bool(strong_columns([column(loss, loss / 2, score)], score, METRICS[metric])) == is_strong


def test_the_users_own_coordinates_are_not_asked_about(quick):
    frame = amounts(600).assign(a=lambda frame: 45 + frame["a"], c=lambda frame: 10 + frame["c"])
    study = quick(frame, place=("a", "c"), repeats=1)
    assert study.reliance[0].column == "a" and study.reliance[0].loss > 0.5 and question(study) is None


def test_the_score_without_yesterdays_price_stands_beside_the_score(quick):
    rng = np.random.default_rng(0)
    price = 100 + rng.normal(size=801).cumsum()
    frame = pd.DataFrame({"day": pd.date_range("2022-01-01", periods=800), "volume": rng.normal(size=800)})
    study = quick(frame.assign(yesterday=price[:-1], outcome=price[1:]), time="day")
    assert study.reliance[0].low > 0 and study.reliance[0].score_without < 0.5
    for said in (study.verdict, three_answers(study._findings)[1].further[0]):
        assert 'rests most on "yesterday" (R² ' in said


@pytest.mark.slow
def test_the_loss_is_not_measured_at_a_size_where_the_model_is_still_poor(quick):
    """With 600 levels to learn, 1,000 rows give a much worse model than 4,800 do."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(6_000, 2)), columns=["b", "c"]).assign(a=rng.integers(600, size=6_000))
    frame["outcome"] = 2 * rng.normal(size=600)[frame["a"]] + frame["b"] + rng.normal(size=6_000) / 2
    model = make_pipeline(
        make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["a"]), remainder="passthrough"), Ridge()
    )
    first = quick(frame, model=model, repeats=1).reliance[0]
    true = np.corrcoef(frame["b"], frame["outcome"])[0, 1] ** 2
    assert first.column == "a" and first.score_without == pytest.approx(true, abs=0.04)


def test_without_its_only_column_a_model_is_the_baseline(quick):
    study = quick(calls()[["duration", "outcome"]])
    [only] = study.reliance
    assert only.score_without == pytest.approx(study.to_dict()["baseline"]["mean"])
    assert question(study) is None


@pytest.mark.slow
def test_the_question_is_no_alarm_and_stands_once_in_each_output(asked, command, tmp_path):
    notice = question(asked)
    assert notice.severity == "info"
    assert [remedy.changes for remedy in notice.remedies] == [{"exclude": ["duration"]}, {"include": ["duration"]}]
    report = page(asked, "report.html")
    assert page(asked).count(notice.message) == report.count(notice.message) == 1
    assert "Every column that the model used: duration, age, noise_0, noise_1, colour." in report
    calls().to_csv(tmp_path / "calls.csv", index=False)
    out = command("analyze", tmp_path / "calls.csv", "--target", "outcome", "--model", "linear", "--grid", "0.5,1")[1]
    assert 'The score rests most on "duration"' in " ".join(out.split())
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


def test_a_leak_is_left_out_and_not_asked_about_again(quick):
    study = quick(calls().assign(result=lambda frame: frame["outcome"] * 2.5).drop(columns="duration"))
    assert "possible_leak" in [notice.code for notice in study.notices]
    assert study.reliance[0].column == "age" and question(study) is None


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


@pytest.mark.slow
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
