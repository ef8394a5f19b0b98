"""The target, the rows in use, and the other ways to a dataset."""

import numpy as np
import pandas as pd
import pytest

from splitsize_core.api.data import (
    EXAMPLES,
    dataset_from_arrays,
    guess_target,
    inspect_table,
    prepare_predictions,
    read_table,
)
from splitsize_core.errors import SplitsizeError
from splitsize_core.settings import Settings


def labelled(labels, rows=120):
    return pd.DataFrame({"x": np.random.default_rng(0).random(rows), "y": np.resize(np.array(labels), rows)})


@pytest.mark.parametrize(
    ("labels", "positive"),
    [
        (["Yes", "Yes", "No"], "Yes"),
        ([True, True, False], "True"),
        ([1, 1, 0], "1"),
        ([1, 1, -1], "1"),
        ([1, 1, 2], "2"),
        (["fraud", "fraud", "not fraud"], "fraud"),
        (["bad", "good", "good"], "bad"),
    ],
)
def test_the_positive_class_means_yes_or_is_the_rarer(labels, positive, load, notice):
    frame = labelled(labels)
    dataset = load(frame)
    assert dataset.summary.positive == list(dataset.summary.classes)[1] == positive
    np.testing.assert_array_equal(dataset.y, frame["y"].astype(str) == positive)
    switched = load(frame, **notice(dataset, "positive_guessed").remedies[0].changes)
    np.testing.assert_array_equal(switched.y, 1 - dataset.y)


def test_the_positive_class_matches_loosely(load):
    assert load(labelled(["Yes", "No"]), positive=" no").summary.positive == "No"
    assert load(labelled([0.0, 1.0]), positive="0").summary.positive == "0.0"


@pytest.mark.parametrize(
    ("labels", "task", "classes"),
    [
        (["10", "2", "1", "1.0", "1"], "multiclass", ["1", "2", "10"]),
        (["Yes", "yes ", "Yes", "NO"], "binary", ["NO", "Yes"]),
        (["None", "Low", "High"], "multiclass", ["High", "Low", "None"]),
        (["0.5", "1.5", "2"], "regression", []),
        (list(range(40)), "regression", []),
    ],
)
def test_the_task_is_inferred(labels, task, classes, load):
    summary = load(labelled(labels)).summary
    assert (summary.task, list(summary.classes)) == (task, classes)


@pytest.mark.parametrize(
    ("labels", "is_class"), [(["yes", "no", "NA"], False), (["0", "1", "NA"], False), (["EU", "AS", "NA"], True)]
)
def test_na_in_a_target_is_reported_and_can_be_switched(labels, is_class, load, notice):
    dataset = load(labelled(labels))
    switched = load(labelled(labels), **notice(dataset, "target_na").remedies[0].changes)
    kept, dropped = (dataset, switched) if is_class else (switched, dataset)
    assert kept.summary.classes["NA"] == 40
    assert dropped.summary.dropped == {"missing target": 40}


def test_tiny_classes_are_left_out_and_accuracy_is_discouraged(load, notice):
    frame = labelled(["a"] * 110 + ["b"] * 6 + ["c"] * 4)
    dataset = load(frame, metric="accuracy")
    assert dataset.summary.classes == {"a": 110, "b": 6}
    assert (dataset.summary.dropped, dataset.source_rows.tolist()) == ({"class with under 5 rows": 4}, list(range(116)))
    assert notice(dataset, "rare_class").remedies[0].changes == {"metric": "balanced_accuracy"}


@pytest.mark.parametrize(
    ("frame", "choices", "message"),
    [
        (labelled(["a", "b"], 29), {}, "Too few rows: 29"),
        (labelled(["a", "b", "", "", ""], 50), {}, "20 can be used after leaving out 30 rows"),
        (labelled(["a"]), {}, "only one class"),
        (labelled(["a"] * 117 + ["b"] * 3), {}, r'too few of "b" \(3 rows'),
        (labelled([f"c{at}" for at in range(101)]), {}, "limit is 100 classes"),
        (labelled(["a", "b"]), {"task": "regression"}, "cannot be a regression target"),
        (labelled([2.5]), {"task": "regression"}, "nothing to predict"),
        (labelled(["a", "b", "c"]), {"task": "binary"}, "cannot be binary"),
        (labelled(["2024-01-01", "2024-01-02"]), {}, "holds dates"),
        (labelled(["a", "b"]), {"positive": "c"}, "must be one of a, b"),
        (labelled(["a", "b"]), {"exclude": ["x"]}, "No usable feature"),
        (labelled(["a", "b"]), {"exclude": ["z"]}, 'no column "z"'),
        (labelled(["a", "b"]), {"group": "Y"}, "both the target and the group"),
        (labelled(["a", "b"]), {"target": "x", "time": "y"}, "holds text"),
    ],
)
def test_what_cannot_be_studied_is_refused(frame, choices, message, load):
    with pytest.raises(SplitsizeError, match=message):
        load(frame, **choices)


def test_rows_without_a_group_or_time_are_dropped(orders, load):
    orders.loc[2, "city"], orders.loc[5, "day"] = None, None
    by_city, by_day = load(orders, group="CITY"), load(orders, time="day")
    assert by_city.summary.dropped == {"missing group": 1}
    assert 2 not in by_city.source_rows
    assert by_city.summary.excluded == {"city": "the group column"}
    np.testing.assert_array_equal(by_city.groups, pd.factorize(orders["city"].dropna())[0])
    assert by_day.summary.dropped == {"missing time": 1}
    np.testing.assert_array_equal(by_day.times, orders["day"].dropna())
    np.testing.assert_array_equal(load(orders, time="items").times, orders["items"])


def test_long_ids_stay_different_groups(load):
    frame = labelled(["a", "b"]).assign(key=2**60 + np.arange(120) // 3)
    assert load(frame, target="y", group="key").groups.max() == 39


def test_inspecting_needs_no_target_and_few_rows():
    table = read_table(b"a,b\n1,x\n2,x\n3,x\n", Settings())
    summary, notices = inspect_table(table, Settings())
    assert (summary.rows, summary.task, summary.features) == (3, None, {"a": "number"})
    assert [notice.code for notice in notices] == ["constant_column"]
    assert inspect_table(table, Settings(target="a"))[0].features == {}


@pytest.mark.parametrize(
    ("names", "evident", "first"),
    [
        ("a b c Class", "Class", "Class"),
        ("id Survived class fare", "Survived", "Survived"),
        ("age default loan y", "y", "y"),
        ("age default loan deposit", None, "deposit"),
        ("price depth x y", None, "y"),
        ("churn a b target", None, "target"),
        ("wage a b row_id", None, "b"),
    ],
)
def test_only_a_name_that_no_feature_would_have_makes_a_target_evident(names, evident, first):
    frame = pd.DataFrame(np.random.default_rng(0).integers(3, size=(80, 4)), columns=names.split())
    guess = guess_target(read_table(frame, Settings()))
    assert (guess.evident, guess.ranked[0], sorted(guess.ranked)) == (evident, first, sorted(frame))


def test_a_target_with_one_value_is_named_and_no_other_is_guessed(orders):
    guess = guess_target(read_table(orders.assign(label="no", note=[f"note {at}" for at in range(80)]), Settings()))
    assert (guess.evident, guess.constant, guess.ranked[0]) == (None, ["label"], "paid")


@pytest.mark.parametrize(
    ("key", "rows", "task"),
    [("adult", 32_561, "binary"), ("digits", 1797, "multiclass"), ("diabetes", 442, "regression")],
)
@pytest.mark.many_cases
def test_examples_open_without_a_warning(key, rows, task, load):
    dataset = load(EXAMPLES[key].content(), target=EXAMPLES[key].target)
    assert (dataset.summary.rows, dataset.summary.task) == (rows, task)
    assert {notice.severity for notice in dataset.notices} == {"info"}


def test_arrays_keep_every_row_and_column():
    X = np.column_stack([np.arange(12.0), np.ones(12)])
    X[-1] = np.nan
    dataset = dataset_from_arrays(X, [10, 10, 9] * 4)
    np.testing.assert_array_equal(dataset.features, X)
    assert (dataset.y.tolist(), dataset.summary.positive, dataset.notices) == ([1, 1, 0] * 4, "10", ())
    assert dataset.summary.sha256 != dataset_from_arrays(X, [10, 9, 9] * 4).summary.sha256


@pytest.mark.parametrize(
    ("y", "message"), [([0, 1, 0], "4 rows but y has 3"), (["a", None, "b", "a"], "position 1"), ([1] * 4, "one class")]
)
def test_bad_labels_are_refused(y, message):
    with pytest.raises(SplitsizeError, match=message):
        dataset_from_arrays(np.ones((4, 2)), y)


def predictions(frame, *columns):
    return prepare_predictions(read_table(frame, Settings()), Settings(target="y"), columns)


def test_predictions_are_the_only_features_and_are_spelled_like_the_target():
    frame = labelled(["Cat", "Dog", "Dog", "Dog"], 12).assign(guess=["cat ", "DOG", "Dog", "Cat"] * 3, other=1)
    frame.loc[1, "x"] = np.nan
    dataset = predictions(frame, "X", "guess")
    assert dataset.summary.features == {"x": "number", "guess": "category"}
    assert dataset.features["guess"].tolist()[:3] == ["Cat", "Dog", "Cat"]
    assert (dataset.summary.dropped, dataset.summary.positive) == ({"missing prediction": 1}, "Cat")


def test_fractions_that_predict_a_rating_make_it_a_quantity():
    frame = labelled([1, 2, 3, 4, 5])
    assert predictions(frame.assign(x=frame["y"] + 0.25), "x").summary.task == "regression"
    assert predictions(frame.assign(x=frame["y"]), "x").summary.task == "multiclass"


def test_unsuitable_predictions_are_refused():
    with pytest.raises(SplitsizeError, match="at least 10"):
        predictions(labelled([0, 1], 9), "x")
    with pytest.raises(SplitsizeError, match="different columns"):
        predictions(labelled([0, 1]), "y")
    with pytest.raises(SplitsizeError, match="cannot be predictions"):
        predictions(labelled([0.5, 1.5, 2.5]).assign(guess="high"), "guess")
