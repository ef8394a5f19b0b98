"""Advice can be followed, speaks of the largest size, and gives each quantity one value."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeClassifier

from splitsize_core import SplitsizeError, load_study, plan_test_rows, size_holdout
from splitsize_core.present import sentences, tables
from splitsize_core.present.charts.drawing import title_of
from splitsize_core.present.sentences.answers import three_answers

SHORT_GRID = Path(__file__).parents[1] / "output/saved/format-1-second-release-short-grid.json"


def marks(figure):
    return {shape.name.replace("<br>", " "): shape.x0 for shape in figure.layout.shapes}


@pytest.fixture(scope="module")
def improving(quick):
    X = np.random.default_rng(0).random((1_000, 3))
    return quick(pd.DataFrame(X).assign(outcome=np.sin(7 * X).prod(axis=1)), model=KNeighborsRegressor())


@pytest.fixture(scope="module")
def amounts(made_up, quick):
    return quick(made_up(task="regression"), metric="rmse", margin="10%")


@pytest.mark.parametrize("rows", [5, 2_000, 90_000])
@pytest.mark.many_cases
def test_a_purchase_has_its_own_answer_and_leaves_the_verdict(rows, improving, tmp_path):
    bought = improving.revise(extra_rows=rows)
    assert three_answers(bought._findings) == three_answers(improving._findings)
    assert "still improving" in title_of(bought.figure())
    assert bought.to_dict()["more_data"]["extra_rows"] == rows
    assert 1_000 + rows in marks(bought.figure("forecast")).values()
    bought.write_summary(tmp_path / "summary.html")
    assert f"<strong>Another {rows:,} rows" in (tmp_path / "summary.html").read_text(encoding="utf-8")
    assert sentences.purchase(improving._findings) == []


@pytest.mark.slow
def test_a_short_grid_gives_the_answer_of_the_largest_size(made_up, quick):
    frame, options = made_up(), {"model": DecisionTreeClassifier(max_depth=4), "segment": "colour", "claim": 0.7}
    short, full = (quick(frame, grid=grid, repeats=1, **options) for grid in ((0.05, 0.1), (0.5, 1)))
    assert short.training_curve["rows"].tolist() == [24, 48]
    assert short._findings.score.mean == pytest.approx(roc_auc_score(frame["outcome"], full.predictions()["yes"]))
    assert (short.yardstick.rows, short.yardstick.mean) == (480, full.yardstick.mean)
    assert short.forecast["rows"].iloc[[0, -1]].tolist() == [480, 4_800]
    assert short.forecast.iloc[0].tolist() == [480, *short._findings.score]
    assert short.predictions().equals(full.predictions())
    assert short.segments["mean"].equals(full.segments["mean"])
    assert short.claim.test_rows == full.claim.test_rows
    assert short.holdout_curve["mean"].iloc[-1] == pytest.approx(short._findings.score.mean, abs=0.02)


@pytest.mark.parametrize("grid", [(0.5, 1), (0.05, 0.1)], ids=str)
@pytest.mark.many_cases
def test_the_linear_models_lead_has_one_range(grid, made_up, quick):
    study = quick(made_up(), model=DecisionTreeClassifier(), compare="linear", grid=grid)
    linear, compared = study.yardstick, study.comparisons[0].differences[-1]
    assert (linear.lead, linear.low, linear.high) == (compared.mean, compared.low, compared.high)


@pytest.mark.parametrize("asked", [{"split": "75/25"}, {"parts": 2}, {"max_holdout": 0.1}], ids=str)
def test_asking_for_a_split_does_not_make_it_the_advice(asked, study):
    adopted = study.revise(**asked)
    assert (adopted.strategy.name, adopted.strategy.recommended, study.strategy.name) == ("split", "cv", "cv")
    names = tables.readable_strategies(adopted._findings)["Strategy"].tolist()
    assert [name for name in names if "advised" in name] == ["Cross-validate (advised)"]
    assert adopted.recommendation.cross_validation_margin == study.strategy.margin


def test_an_adopted_ratio_is_not_labelled_as_the_advised_split(study):
    advised = study.revise(margin=0.1, tolerance=0.1)
    titles = [sentences.strategy_title(each._findings, "split") for each in (advised, advised.revise(split="50/50"))]
    assert titles == ["One split (advised)", "One split (your choice)"]


@pytest.mark.parametrize(("every", "subject_rows", "least"), [(2, 1, 100), (20, 1, 500), (2, 40, 400)])
@pytest.mark.many_cases
def test_an_easy_claim_keeps_the_floors_of_a_split(every, subject_rows, least, quick):
    place = np.arange(2_000)
    y = (place % every == 0).astype(int)
    x, subject = 4 * y + np.random.default_rng(0).normal(size=2_000), place // subject_rows
    frame, by_subject = pd.DataFrame({"x": x, "outcome": y}), subject_rows > 1
    study = quick(frame.assign(id=subject), group="id", claim=0.6) if by_subject else quick(frame, claim=0.6)
    given = size_holdout(y, x, groups=subject if by_subject else None, claim=0.6, margin=0.3, resamples=200)
    assert study.claim.test_rows == given.claim.test_rows == least
    assert given.claim.rare_rows >= 25
    assert f"takes no more than the smallest sound hold-out, about {least} rows" in given.verdict
    if not by_subject:
        assert plan_test_rows(metric="roc_auc", score=0.99, claim=0.6, prevalence=1 / every).rows == least


def test_a_test_with_no_positive_row_is_promised_nothing(quick, tmp_path):
    day = np.arange(1_000)
    y = ((day % 5 == 0) & (day < 780)).astype(int)
    x = 3 * y + np.random.default_rng(0).normal(size=1_000)
    study = quick(pd.DataFrame({"day": day, "x": x, "outcome": y}), time="day", claim=0.8)
    assert study.strategy.name == "cv"
    adopted = study.revise(split="90/10")
    assert "cannot measure AUC, as no test row has outcome = 1" in adopted.verdict
    assert "Expect the test" not in adopted.verdict
    assert (adopted.claim.chance, adopted.to_dict()["adopted"]["expected_high"]) == (0, None)
    assert (adopted.notices[0].code, adopted.notices[0].severity) == ("few_rare_rows", "grave")
    adopted.write_report(tmp_path / "report.html")
    assert "Expect the test" not in study.revise(split="90/10", strategy="cv_test").verdict


@pytest.mark.parametrize(("metric", "level"), [("accuracy", 0.8), ("brier", 0.2)])
def test_each_segment_says_whether_the_claim_holds(metric, level):
    place = np.arange(1_500)
    y, region = place % 2, np.repeat(["good", "close", "poor"], 500)
    wrong = place % 100 < np.repeat([4, 20, 40], 500)
    predictions = np.where(wrong, 1 - y, y).clip(0.001, 0.999)
    result = size_holdout(y, predictions, metric=metric, segments=region, claim=level, resamples=200)
    assert result.segments.set_index("name")["claim"].to_dict() == {"good": "holds", "close": "open", "poor": "fails"}
    assert 'fails for "poor"; it is still open for "close"; it holds for "good".' in result.verdict
    assert level in marks(result.figure("segments")).values()
    assert pickle.loads(pickle.dumps(result)).verdict == result.verdict


@pytest.mark.parametrize("typed", ["2%", "±2 %", "+/- 2,0%", "0,02", " 0.02 "])
def test_a_margin_is_read_as_it_is_typed(typed, study):
    assert study.revise(margin=typed).to_dict() == study.revise(margin=0.02).to_dict()
    assert plan_test_rows(metric="accuracy", score=0.9, margin=typed).margin == 0.02


def test_a_percentage_of_a_loss_is_a_share_of_its_value(amounts):
    expected = pytest.approx(0.1 * amounts.training_curve["mean"].iloc[-1], rel=0.005)
    assert amounts.recommendation.target_margin == amounts.to_dict()["settings"]["margin"] == expected
    assert plan_test_rows(metric="rmse", score=50, margin="2%").margin == 1
    assert size_holdout(np.arange(200.0), np.arange(200.0) + 5, metric="mae", margin="2%").target_margin == 0.1


@pytest.mark.parametrize(
    ("margin", "message"),
    [(2, 'write "2%"'), (0.6, "at most 0.5"), ("60%", "at most 0.5"), ("200%", "below 100"), ("1,500", "a number")],
)
def test_a_margin_beyond_the_range_is_refused_before_any_fit(margin, message, study, made_up, quick, fits):
    for call in (
        lambda: quick(made_up(), margin=margin),
        lambda: study.revise(margin=margin),
        lambda: size_holdout([0, 1] * 50, np.arange(100), margin=margin),
    ):
        with pytest.raises(SplitsizeError, match=message):
            call()
    assert not fits


def test_a_saved_study_keeps_a_margin_beyond_the_range():
    saved = load_study(SHORT_GRID)
    assert saved.revise(extra_rows=100).recommendation.target_margin == 2
    assert saved.forecast["rows"].iloc[0] == 1_200
    assert "saved_at_smaller_size" in [notice.code for notice in saved.notices]
    with pytest.raises(SplitsizeError, match="wider than the whole range of F1"):
        saved.revise(margin=3)


def test_the_command_takes_a_percentage_and_refuses_a_wide_margin(command, made_up, tmp_path):
    made_up().to_csv(rows := tmp_path / "rows.csv", index=False)
    for words in ("analyze --model linear --grid 0.5,1", "holdout --prediction a"):
        line = [*words.split()[:1], rows, "--target", "outcome", *words.split()[1:], "--json", "--margin"]
        assert json.loads(command(*line, "2%")[1])["recommendation"]["target_margin"] == 0.02
        assert command(*line, "2")[0] == 2
    assert (
        json.loads(command(*["plan", "--metric", "accuracy", "--score", "0.9", "--margin", "1%", "--json"])[1])["test"][
            "rows"
        ]
        == 3_458
    )
