"""A study, given predictions, an audit and a plan make the same decisions from the same facts."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LinearRegression
from sklearn.metrics import f1_score, make_scorer, mean_poisson_deviance, r2_score

from splitsize_core import audit_split, plan_test_rows, size_holdout
from splitsize_core.models.built_in import ENTRIES
from splitsize_core.models.fitted import FittedModel
from splitsize_core.present.sentences.rounding import about

QUICK = {"sizes": [1], "resamples": 200, "jobs": 1}


@pytest.mark.parametrize(("rare", "common"), [("churned", "stayed"), ("sick", "healthy"), (1, 2)])
def test_a_study_and_its_predictions_have_one_positive_class(rare, common, made_up, quick):
    frame = made_up().assign(outcome=lambda rows: rows["outcome"].map({"yes": rare, "no": common}))
    study = quick(frame, metric="f1")
    both = study.predictions()[[rare, common]]
    y = frame.loc[both.index, "outcome"]
    expected = f1_score(y == rare, both[rare] > 0.5)
    as_in_scikit_learn, named = both[max(rare, common)].to_numpy(), both[common].rename(f"prob_{common}")
    for given in (both, both[rare].to_numpy(), as_in_scikit_learn, named):
        result = size_holdout(y, given, metric="f1", **QUICK)
        assert result.data.positive == study.to_dict()["data"]["positive"] == str(rare)
        assert result.score.mean == pytest.approx(expected)


def test_scores_are_for_the_positive_class_that_the_user_names():
    y = np.array(["churned", "stayed", "stayed"] * 50)
    result = size_holdout(y, (y == "stayed") + np.linspace(0, 0.1, 150), positive="churned", **QUICK)
    assert result.score.mean == 0
    assert result.notices[0].code == "worse_than_guessing"


@pytest.mark.parametrize("lead", [0.02, 0.6])
def test_a_third_model_does_not_change_the_rows_that_tell_two_apart(lead):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=500)
    models = {name: skill * y + rng.normal(size=500) for name, skill in (("a", 1.5 + lead), ("b", 1.5), ("c", 0))}
    pair, three = (size_holdout(y, dict(list(models.items())[:count]), **QUICK).difference for count in (2, 3))
    assert pair["rows_to_tell_apart"] == three["rows_to_tell_apart"]
    assert (pair["rows_to_tell_apart"] is None) == (lead < 0.1)


@pytest.mark.parametrize("accuracy", [0.8, 0.99])
def test_an_accuracy_takes_the_same_rows_in_a_plan_from_predictions_and_from_items(accuracy):
    y, is_right = np.arange(2_000) % 2, np.random.default_rng(0).permutation(2_000) < 2_000 * accuracy
    rows = plan_test_rows(metric="accuracy", score=accuracy, margin=0.01).rows
    assert size_holdout(y, np.where(is_right, y, 1 - y), metric="accuracy", **QUICK).rows_for_margin == rows
    assert size_holdout(None, 1 * is_right, **QUICK).rows_for_margin == rows
    # Wilson's ends are the two roots of (accuracy − p)² = z²·p·(1 − p)/rows.
    step = stats.norm.ppf(0.975) ** 2 / rows
    assert np.ptp(np.roots([1 + step, -2 * accuracy - step, accuracy**2])) / 2 == pytest.approx(0.01, rel=0.002)


def test_a_study_and_an_audit_take_the_rows_of_a_plan_for_their_accuracy(made_up, quick):
    rows = made_up()
    study = quick(rows, metric="accuracy")
    audit = audit_split(rows[:400], rows[400:], "outcome", model="linear", metric="accuracy", cache=False, jobs=1)
    for score, needed in (
        (study.training_curve["mean"].iloc[-1], study.recommendation.rows_for_margin),
        (audit.score.mean, audit.to_dict()["rows_for_margin"]),
    ):
        assert needed == plan_test_rows(metric="accuracy", score=score, margin=0.01).rows


def test_an_audit_says_the_rows_that_its_json_gives(made_up):
    rows = made_up(task="regression").assign(patient_id=np.arange(600) // 20)
    audit = audit_split(rows[:480], rows[480:], "outcome", group="patient_id", model="linear", cache=False, jobs=1)
    assert f"that takes about {about(audit.to_dict()['rows_for_margin'])} rows" in audit.verdict


def test_a_file_needs_four_times_its_rows_to_halve_its_margin(study):
    found = study._findings
    assert found.file_rows_for(0.01, today=0.02) == pytest.approx(4 * found.data.rows, abs=1)


def recognisable(rows=480):
    """Trees can recognise a patient by their trait. For new patients, only the straight effect of the dose holds."""
    rng = np.random.default_rng(0)
    patient = np.arange(rows) // 12
    frame = pd.DataFrame(
        {"patient_id": patient, "trait": rng.normal(size=rows)[patient], "dose": rng.normal(size=rows)}
    )
    return frame.assign(outcome=frame["dose"] + rng.normal(size=rows)[patient] + rng.normal(0, 0.1, rows))


@pytest.mark.slow
def test_an_audit_chooses_the_candidate_that_a_study_of_its_training_rows_chooses(quick):
    rows, options = recognisable(), {"model": "auto", "exclude": "patient_id", "group": "patient_id"}
    train, test = rows[:360], rows[360:]
    study = quick(train, grid=(0.5, 1), repeats=1, **options)
    by_row = quick(train.drop(columns="patient_id"), model="auto", by="row", grid=(0.5, 1), repeats=1)
    assert study.estimator.model == "auto_linear" != by_row.estimator.model
    predicted = study.estimator.fit(*study.features_and_target()).predict(test[["trait", "dose"]])
    audit = audit_split(train, test, "outcome", cache=False, jobs=1, **options)
    assert audit.score.mean == pytest.approx(r2_score(test["outcome"], predicted), abs=1e-5)


@pytest.mark.slow
def test_the_automatic_model_scores_the_same_when_it_is_only_compared(quick):
    options = {"group": "patient_id", "grid": (0.5, 1), "repeats": 1}
    main = quick(recognisable(), model="auto", **options).to_dict()
    [compared] = quick(recognisable(), compare=["auto"], **options).to_dict()["comparisons"]
    assert compared["model"] == "Automatic"
    assert compared["training_curve"][-1]["mean"] == main["training_curve"][-1]["mean"]


def test_a_fourth_candidate_is_tried_by_a_study_and_by_an_audit(monkeypatch, quick):
    def fit_waves(given, params):
        def waves(problem, rows):
            return np.sin(40 * problem.matrix[rows])

        return FittedModel(given.fit(LinearRegression(), waves(given.problem, given.train)), waves)

    monkeypatch.setitem(ENTRIES, "waves", replace(ENTRIES["auto_linear"], label="Waves", fit=fit_waves))
    monkeypatch.setitem(ENTRIES, "auto", replace(ENTRIES["auto"], candidates=(*ENTRIES["auto"].candidates, "waves")))
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"a": rng.normal(size=300)})
    rows["outcome"] = np.sin(40 * rows["a"]) + rng.normal(0, 0.2, 300)
    assert quick(rows, model="auto", grid=(0.5, 1), repeats=1).models[0].name == "Waves"
    assert audit_split(rows[:200], rows[200:], "outcome", cache=False, jobs=1).score.mean > 0.85


def test_a_candidate_that_the_scorer_refuses_is_left_out_by_a_study_and_by_an_audit(quick):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"a": rng.uniform(-2, 2, 400)})
    rows["outcome"] = 5 + rng.poisson(np.where(rows["a"] > 1, 60, 1))
    # The study cannot see which loss this function is, so its linear model may predict a negative count.
    scorer = make_scorer(lambda y, predicted: -mean_poisson_deviance(y, predicted))
    options = {"model": "auto", "metric": scorer, "task": "regression"}
    study = quick(rows, grid=(0.5, 1), repeats=1, **options)
    audit = audit_split(rows[:300], rows[300:], "outcome", cache=False, jobs=1, **options)
    assert study.estimator.model == "auto_trees"
    for result, score in ((study, study.models[0]), (audit, audit.score)):
        assert any(n.code == "candidate_left_out" and n.message.startswith("Linear model") for n in result.notices)
        assert -2 < score.mean < 0


def test_the_fair_score_for_new_subjects_later_is_that_of_the_study():
    rows = recognisable().assign(day=pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(480) % 12, "D"))
    rows = rows.sample(frac=1, random_state=0)
    options = {"group": "patient_id", "time": "day", "model": "linear", "cache": False, "jobs": 1}
    audit = audit_split(rows[:360], rows[360:], "outcome", **options)
    study = audit.study(grid=(0.5, 1), cache=False, jobs=1)
    assert audit.fair_score.mean == pytest.approx(study.training_curve["mean"].iloc[-1])


def test_the_fair_score_with_copied_rows_is_that_of_the_fresh_test_rows(made_up):
    rows = made_up(700)
    train, fresh = rows[:400], rows[400:]
    options = {"target": "outcome", "model": "xgboost", "cache": False, "jobs": 1}
    audit = audit_split(train, pd.concat([fresh, train[:200]]), **options)
    assert audit.fair_score == pytest.approx(audit_split(train, fresh, **options).score)
    assert audit.score.mean > audit.fair_score.mean


def test_an_audit_holds_the_gap_to_its_fair_score_against_the_users_tolerance():
    rows = recognisable().sample(frac=1, random_state=0)
    options = {"group": "patient_id", "model": "xgboost", "cache": False, "jobs": 1}
    usual, lenient = (audit_split(rows[:360], rows[360:], "outcome", tolerance=t, **options) for t in (None, 0.99))
    assert usual.verdict.startswith("This split flatters the model")
    assert lenient.verdict.startswith("This split is not sound")
