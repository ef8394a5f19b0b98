"""Programs that follow the user docs. They must keep working, unless the changelog gives an upgrade step."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

import splitsize_core
from splitsize_core import (
    HoldoutStudy,
    SplitsizeError,
    Study,
    analyze,
    audit_split,
    estimate_impact_size,
    forecast_curve,
    load_study,
    plan_test_rows,
    plan_training_rows,
    plot_size_df,
    size_holdout,
)

SPLIT = "name train validation test rare_rows groups dates margin expected_score expected_low expected_high projected"
# Every public member that a result had, whether or not the reference listed it.
MEMBERS = {
    "Study": (
        "alternative alternatives assignment claim code comparisons cv dropped features_and_target figure forecast "
        "holdout_curve more_data notices parts predictions recommendation revise rows_for_score save segments "
        "strategies strategy to_dict training_curve verdict write_folds write_report write_split write_summary "
        "write_tables yardstick"
    ),
    "ChosenStrategy": "expected_score folds margin name reason recommended score_given_up test train",
    "Recommendation": (
        f"{SPLIT} cross_validation_margin groups_for_margin limited_by rare_rows_for_margin rows_for_margin "
        "target_margin"
    ),
    "Alternative": f"{SPLIT} ratio score_given_up",
    "MoreData": (
        "cost expected_gain expected_high expected_low extra_groups extra_rows from_rows gain high low margin_after "
        "to_rows verdict"
    ),
    "Yardstick": "high lead low mean rows",
    "Claim": "chance groups level open rare_rows reachable test_rows training_rows",
    "Comparison": "crossing differences match model rows_to_tell_apart",
    "RowsForScore": "fewest likely most",
    "CrossValidation": "get_n_splits rows split test within",
    "SplitParts": "test train validation",
    "HoldoutStudy": (
        "claim classes data difference figure holdout_curve metric models notices readable_curve readable_segments "
        "rows_for_margin score segments sentences standard_error suggested_classes target_margin to_dict verdict"
    ),
    "Band": "covering high low margin mean within",
    "SplitAudit": "fair_score figure margin notices score shifts sound study to_dict verdict write_report",
    "HoldoutPlan": (
        "assumptions claim confidence criteria criterion events margin margin_at metric prevalence rows score"
    ),
    "TrainingPlan": "assumptions criteria criterion events r2 rows",
    "Notice": "code columns message remedies severity",
    "Remedy": "changes label",
}
KEYS = {
    "Study": (
        "format data notices settings verdict complete strategy strategies training_curve holdout_curve baseline "
        "periods recommendation adopted alternatives enough more_data yardstick claim segments forecast comparisons "
        "versions measurements order checksum"
    ),
    "HoldoutStudy": (
        "format data notices settings verdict score holdout_curve recommendation difference claim segments classes "
        "suggested_classes"
    ),
    "SplitAudit": (
        "format data notices settings sound verdict score fair_score margin target_margin rows_for_margin parts "
        "shifts parts_auc sound_design"
    ),
}
INNER_KEYS = {
    "data": "name sha256 reading rows_read rows rows_dropped dropped target task classes positive features excluded",
    "baseline": "mean model_lead",
    "recommendation": f"{SPLIT} target_margin limited_by rows_for_margin rare_rows_for_margin cross_validation_margin",
    "enough": "rows tolerance",
    "more_data": "verdict from_rows to_rows gain low high",
    "training_curve": "rows fraction fits mean low high refit_low refit_high",
    "holdout_curve": "rows mean low high margin sd resamples unscored",
    "alternatives": f"{SPLIT} ratio score_given_up",
    "forecast": "rows mean low high",
    "comparisons": "model differences crossing match rows_to_tell_apart training_curve",
    "notices": "code message columns severity remedies",
}
# Settings that were stored as JSON can be given back.
SETTINGS = {
    **dict.fromkeys(["sheet", "encoding", "separator", "skip_rows", "header_rows", "decimal", "date_order"]),
    **{"target": "outcome", "task": "binary", "positive": "yes", "target_na": None, "group": None, "time": None},
    **{"exclude": [], "include": [], "kinds": {}, "missing_codes": [], "duplicates": "keep", "model": "xgboost"},
    **{"model_params": {"n_estimators": 5}, "compare": ["linear"], "metric": "roc_auc", "method": "rotating"},
    **{"grid": [0.5, 1.0], "repeats": 1, "replace": False, "seed": 0, "margin": None, "confidence": 0.95},
    **{"tolerance": None, "parts": 3, "max_holdout": None, "split": None},
}


@pytest.fixture(scope="module")
def results(made_up):
    frame = made_up()
    options = {"model": "xgboost", "model_params": {"n_estimators": 5}, "grid": [0.5, 1], "repeats": 1, "cache": False}
    study = analyze(frame, "outcome", compare="linear", claim=0.7, segment="colour", extra_rows=100, **options)
    holdout = size_holdout(frame["outcome"], frame["a"], compare=-frame["b"], segments=frame["colour"], resamples=200)
    notice = next(notice for notice in study.notices if notice.remedies)
    found = [
        *(study, study.strategy, study.recommendation, study.more_data, study.yardstick, study.claim, study.cv),
        *(study.comparisons[0], study.alternative("75/25"), study.rows_for_score(0.7), study.parts()),
        *(holdout, holdout.score, notice, notice.remedies[0]),
        audit_split(frame[:400], frame[400:], "outcome", model="linear", cache=False),
        plan_test_rows(metric="accuracy", score=0.9, margin=0.01),
        plan_training_rows(parameters=24, r2=0.288, prevalence=0.174),
    ]
    return {name: next(each for each in found if type(each) is getattr(splitsize_core, name)) for name in MEMBERS}


@pytest.mark.parametrize("name", MEMBERS)
def test_each_result_keeps_its_members_and_keys(name, results):
    assert [member for member in MEMBERS[name].split() if not hasattr(results[name], member)] == []
    if name in KEYS:
        assert set(KEYS[name].split()) <= set(results[name].to_dict())


def test_a_study(results, tmp_path):
    study = results["Study"]
    X, y = study.features_and_target()
    assert (list(X.columns), sorted(set(y))) == (["a", "b", "colour"], [0, 1])
    assert cross_val_score(LogisticRegression(), X[["a", "b"]], y, cv=study.cv, scoring="roc_auc").mean() > 0.85
    assert (study.more_data.extra_rows, study.predictions().shape, len(study.dropped())) == (100, (600, 2), 0)
    assert pickle.loads(pickle.dumps(study)).verdict == study.verdict
    assert study.revise(strategy="cv_test").cv.test.size == study.revise(strategy="cv_test").strategy.test
    assert all(study.figure(name).data for name in ("single_split", "segments"))
    study.write_summary(tmp_path / "summary.html")
    study.write_folds(tmp_path / "folds.csv")
    assert list(pd.read_csv(tmp_path / "folds.csv").columns) == ["row", "fold"]


def test_dates_are_days_and_a_dropped_row_is_blank(made_up, quick):
    frame = made_up().assign(day=pd.Timestamp("1970-01-11") + pd.to_timedelta(np.arange(600) % 50, "D"))
    X, y = quick(frame.assign(outcome=frame["outcome"].mask(frame.index == 1))).features_and_target()
    assert (X["day"][0], X.iloc[1].isna().all(), y[1]) == (10, True, -1)


def test_a_holdout_study(results):
    result = results["HoldoutStudy"]
    assert " ".join(result.sentences()) == result.verdict
    assert (result.metric.name, result.data.rows, len(result.models)) == ("roc_auc", 600, 2)
    assert (len(result.readable_segments()), len(result.readable_curve())) == (3, len(result.holdout_curve))
    assert {"mean", "low", "high", "rows_to_tell_apart"} <= set(result.difference)
    assert result.figure("segments").data


def test_an_audit(results, tmp_path):
    audit = results["SplitAudit"]
    assert (audit.sound, audit.fair_score, audit.margin) == (True, None, audit.score.margin)
    audit.write_report(tmp_path / "audit.html")
    assert audit.study(grid=[0.5, 1], cache=False).to_dict()["data"]["rows"] == 600


def test_a_study_with_every_setting_given(made_up, tmp_path):
    outputs = {"report": tmp_path / "a.html", "split_dir": tmp_path / "a", "tables_dir": tmp_path / "b"}
    study = analyze(data=made_up(), jobs=1, cache=False, scheduler=None, overwrite=False, **SETTINGS, **outputs)
    document = study.to_dict()
    assert isinstance(study, Study)
    for key, names in INNER_KEYS.items():
        found = document[key][0] if isinstance(document[key], list) else document[key]
        assert set(names.split()) <= set(found), key
    assert (study.recommendation.train, study.recommendation.validation, study.recommendation.test) == (360, 120, 120)
    assert study.more_data.verdict in ("yes", "little", "cannot tell")
    assert [each.model for each in study.comparisons] == ["Linear model"]
    assert study.training_curve["rows"].tolist() == [240, 480]
    assert study.alternative("75/25").test == 150
    assert study.rows_for_score(0.6).likely <= 240
    assert (
        study.revise(margin=0.2, confidence=0.9, tolerance=0.01, parts=2, max_holdout=0.25).recommendation.test <= 150
    )
    assert study.assignment()["part"].value_counts()["test"] == 120
    for name in ("split", "training_curve", "holdout_curve", "tradeoff", "forecast", "comparison"):
        assert study.figure(name).data
    assert (study.write_split(tmp_path / "a", overwrite=True), study.write_tables(tmp_path / "c")) == (0, 0)
    study.save(tmp_path / "study.json")
    assert load_study(tmp_path / "study.json").verdict == study.verdict
    with pytest.raises(SplitsizeError):
        analyze(made_up(), "no such column")


def test_the_other_calls(made_up):
    frame = made_up()
    result = size_holdout(frame["outcome"], frame["a"], compare=-frame["b"], sizes=[100], resamples=200, margin=0.05)
    assert isinstance(result, HoldoutStudy)
    assert result.score.low < result.score.mean < result.score.high
    assert result.rows_for_margin == pytest.approx(600 * (1.96 * result.standard_error / 0.05) ** 2, rel=0.3)
    assert result.difference["mean"] < 0
    assert result.figure().data
    summary, raw = estimate_impact_size("test", frame[["a", "b"]], frame["outcome"], [0.5, 1], range(3), model="linear")
    assert (list(summary.index), len(raw)) == (["50%-90", "100%-180"], 4)
    assert plot_size_df(summary, title="Size", plot_std=True).data
    assert forecast_curve([100, 200], [0.7, 0.75], None, [400], bounds=(0, 1))["mean"][0] > 0.75
    assert plan_training_rows(parameters=24, r2=0.288, prevalence=0.174).rows == 662
    assert plan_test_rows(metric="accuracy", score=0.9, margin=0.01).rows == 3_458


def test_the_command(made_up, command, tmp_path):
    frame = made_up().assign(week=np.arange(600) // 6, store=np.arange(600) % 6)
    frame.to_csv(rows := tmp_path / "rows.csv", index=False)
    frame[:400].to_csv(train := tmp_path / "train.csv", index=False)
    frame[300:].to_csv(test := tmp_path / "test.csv", index=False)
    study = f"analyze {rows} --target outcome --model linear --grid 0.5,1"
    for line, key in (
        (f"inspect {rows}", "data"),
        (f"{study} --repeats 1 --split 75/25 --no-cache", "adopted"),
        (f"holdout {rows} --target outcome --prediction a --margin 0.05", "recommendation"),
        ("plan --parameters 24 --auc 0.8 --prevalence 0.174 --margin 0.05", "test"),
        (f"{study} --time week --series store --gap 1 --summary {tmp_path / 'a.html'}", "periods"),
        (f"{study} --strategy cv --segment colour --claim 0.8 --extra-rows 50 --row-cost 2", "claim"),
        (f"holdout {rows} --target outcome --prediction a=yes b=no --metric gini --claim 0.2", "classes"),
        (f"audit {train} {test} --target outcome --model linear", "fair_score"),
        ("plan --metric accuracy --score 0.9 --claim 0.85", "test"),
    ):
        code, out, errors = command(*line.split(), "--json")
        assert code == 0, errors
        assert json.loads(out)[key]
    assert command("audit", train, test, "--target", "outcome", "--model", "linear", "--strict")[0] == 1
