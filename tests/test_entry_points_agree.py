"""A study, given predictions, an audit and a plan make the same decisions from the same facts."""

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import f1_score

from splitsize_core import audit_split, plan_test_rows, size_holdout
from splitsize_core.output.rounding import about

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
