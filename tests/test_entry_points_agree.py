"""A study, given predictions, an audit and a plan make the same decisions from the same facts."""

import numpy as np
import pytest
from sklearn.metrics import f1_score

from splitsize_core import size_holdout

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
