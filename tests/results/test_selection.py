"""The validation set, sized for the number of models that will be tried."""

import json
from pathlib import Path

import numpy as np
import pytest

from splitsize_core import SplitsizeError, load_study

SAVED = sorted((Path(__file__).parents[1] / "output/saved").glob("*.json"))


def test_without_the_number_nothing_changes(study, fits):
    assert study.selection is None
    assert study.recommendation.validation == study.recommendation.test
    assert study.revise(candidates=50).revise(candidates=None).to_dict() == study.to_dict()
    assert not fits


def test_the_validation_set_is_the_least_that_keeps_the_regret_within_the_tolerance(study):
    sizes = []
    for count in (5, 50, 5_000):
        revised = study.revise(candidates=count, strategy="split", tolerance=0.004, max_holdout=0.4)
        cost = revised.selection
        assert cost.choosing_rows == revised.recommendation.validation == cost.validation_rows
        assert cost.regret <= 0.004
        assert cost.validation_rows == 100 or cost.regret == pytest.approx(0.004, rel=0.01)
        assert (revised.assignment()["part"] == "validation").sum() == cost.validation_rows
        sizes.append(cost.validation_rows)
    assert sizes[0] < sizes[1] < sizes[2]
    # Rows grow as the square of the expected maximum, which is 2.249 of 50 values and 3.678 of 5,000.
    assert sizes[2] / sizes[1] == pytest.approx((3.678 / 2.249) ** 2, rel=0.15)


def test_the_cost_is_for_the_rows_that_choose(study):
    adopted = study.revise(candidates=50, split="80/10/10")
    assert (adopted.selection.choosing_rows, adopted.selection.nested) == (200, False)
    assert "Choosing among 50 models on 200 validation rows" in adopted.verdict
    folds = study.revise(candidates=50, strategy="cv")
    assert folds.selection.optimism == pytest.approx(adopted.selection.optimism / np.sqrt(10), rel=0.15)
    assert "tuning must be nested" in folds.revise(tolerance=0.9 * folds.selection.optimism).verdict
    assert "need not be nested" in folds.revise(tolerance=1.1 * folds.selection.optimism).verdict
    tested = study.revise(candidates=50, strategy="cv_test")
    assert (tested.selection.choosing_rows, tested.selection.nested) == (2_000 - tested.strategy.test, False)


def test_a_split_whose_validation_set_cannot_choose_gives_way_to_folds(study):
    loose = study.revise(margin=0.06, tolerance=0.004)
    assert loose.revise(candidates=2).strategy.name == "split"
    many = loose.revise(candidates=1_000_000)
    assert many.strategy.name == "cv_test"
    assert "choose well" in many.strategy.reason


@pytest.mark.parametrize("path", SAVED, ids=lambda path: path.stem)
@pytest.mark.many_cases
def test_saved_studies_take_the_number(path, tmp_path):
    study = load_study(path).revise(candidates=40)
    assert 0 < study.selection.regret < study.selection.optimism
    study.save(tmp_path / "again.json")
    assert load_study(tmp_path / "again.json").selection == study.selection


@pytest.mark.parametrize("count", [0, -3, 2.5, "many", True])
def test_a_count_that_is_no_whole_number_is_refused(study, count):
    with pytest.raises(SplitsizeError, match="candidates must be a whole number from 1"):
        study.revise(candidates=count)


def test_the_command_takes_the_number_and_the_summary_says_the_cost(command, made_up, tmp_path):
    made_up(300).to_csv(path := tmp_path / "rows.csv", index=False)
    options = ("--model", "linear", "--grid", "0.5,1", "--jobs", 1, "--summary", tmp_path / "summary.html")
    document = json.loads(command("analyze", path, "--target", "outcome", "--candidates", 20, *options, "--json")[1])
    assert document["selection"]["candidates"] == 20
    assert "Choosing among 20 models" in (tmp_path / "summary.html").read_text(encoding="utf-8")
