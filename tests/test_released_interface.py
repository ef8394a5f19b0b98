"""A program written against the first release. It must keep working as it stands."""

import json

import pytest

from splitsize_core import (
    HoldoutStudy,
    SplitsizeError,
    Study,
    analyze,
    estimate_impact_size,
    forecast_curve,
    load_study,
    plan_test_rows,
    plan_training_rows,
    plot_size_df,
    size_holdout,
)

SPLIT = "name train validation test rare_rows groups dates margin expected_score expected_low expected_high projected"
KEYS = {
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
# As the first release wrote them.
SETTINGS = {
    **dict.fromkeys(["sheet", "encoding", "separator", "skip_rows", "header_rows", "decimal", "date_order"]),
    **{"target": "outcome", "task": "binary", "positive": "yes", "target_na": None, "group": None, "time": None},
    **{"exclude": [], "include": [], "kinds": {}, "missing_codes": [], "duplicates": "keep", "model": "xgboost"},
    **{"model_params": {"n_estimators": 5}, "compare": ["linear"], "metric": "roc_auc", "method": "rotating"},
    **{"grid": [0.5, 1.0], "repeats": 1, "replace": False, "seed": 0, "margin": None, "confidence": 0.95},
    **{"tolerance": None, "parts": 3, "max_holdout": None, "split": None},
}


def test_a_study(made_up, tmp_path):
    outputs = {"report": tmp_path / "a.html", "split_dir": tmp_path / "a", "tables_dir": tmp_path / "b"}
    study = analyze(data=made_up(), jobs=1, cache=False, scheduler=None, overwrite=False, **SETTINGS, **outputs)
    document = study.to_dict()
    assert isinstance(study, Study)
    assert {"format", "settings", "verdict", "periods", "adopted", "versions", "checksum"} <= set(document)
    for key, names in KEYS.items():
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
    made_up().to_csv(path := tmp_path / "rows.csv", index=False)
    for line, key in (
        (f"inspect {path}", "data"),
        (
            f"analyze {path} --target outcome --model linear --grid 0.5,1 --repeats 1 --split 75/25 --no-cache",
            "adopted",
        ),
        (f"holdout {path} --target outcome --prediction a --margin 0.05", "recommendation"),
        ("plan --parameters 24 --auc 0.8 --prevalence 0.174 --margin 0.05", "test"),
    ):
        code, out, errors = command(*line.split(), "--json")
        assert code == 0, errors
        assert json.loads(out)[key]
