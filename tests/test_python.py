"""What an analyst who lives in scikit-learn and notebooks expects."""

import dataclasses
import html
import inspect
import pickle
import re
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import splitsize_core
from splitsize_core import SplitsizeError, analyze, size_holdout
from splitsize_core.present import progress
from splitsize_core.settings import Settings

FUNCTIONS = [value for name in splitsize_core.__all__ if inspect.isfunction(value := getattr(splitsize_core, name))]


@pytest.mark.slow
def test_x_and_y_give_the_study_of_their_table(made_up, quick):
    frame = made_up().drop(columns="colour")
    X, y, whole = frame[["a", "b"]], frame["outcome"], quick(frame).training_curve
    for features, target in ((X, y), (X.to_numpy(), y.to_numpy()), (X, y.tolist()), (X.to_numpy(), y.to_frame())):
        assert quick(features, target).training_curve.equals(whole)
    assert list(X.columns) == ["a", "b"]
    for features, target, message in (
        (X, y.iloc[::-1], "another order"),
        (X, y.iloc[1:], "599 rows, but X has 600"),
        (frame, y, "still holds the target"),
        (X.to_numpy(), "outcome", "has no column"),
    ):
        with pytest.raises(SplitsizeError, match=message):
            quick(features, target)


@pytest.mark.parametrize(
    "index",
    [
        pd.Index([f"id{number}" for number in range(600, 0, -1)]),
        pd.Index(np.arange(600) // 2),
        pd.MultiIndex.from_product([range(300), ["a", "b"]]),
        pd.date_range("2020-01-01", periods=600),
    ],
    ids=lambda index: type(index).__name__,
)
@pytest.mark.many_cases
def test_parts_and_predictions_come_back_under_the_users_index(index, made_up, quick):
    frame = made_up()
    frame.loc[7, "outcome"] = None
    frame.loc[9] = None
    frame = frame.set_axis(index)
    study, used = quick(frame.drop(columns="outcome"), frame["outcome"]), frame.dropna()
    parts = study.parts()
    assert [len(part) for part in parts] == [358, 120, 120]
    pd.testing.assert_frame_equal(pd.concat(parts).sort_values(["a", "b"]), used.sort_values(["a", "b"]))
    assert study.dropped().index.equals(index[[7, 9]])
    predictions = study.predictions()
    assert predictions.index.equals(used.index)
    assert roc_auc_score(used["outcome"], predictions["yes"]) == pytest.approx(study.training_curve["mean"].iloc[-1])


def test_predictions_survive_the_cache_and_pickling(made_up, quick):
    first, cached = (quick(made_up(task="regression"), cache=True, claim=0.5) for _ in range(2))
    copy = pickle.loads(pickle.dumps(cached))
    assert copy.to_dict() == first.to_dict()
    assert copy.predictions().equals(first.predictions())
    assert copy.parts().test.equals(first.parts().test)
    result = size_holdout([0, 1] * 50, np.linspace(0, 1, 100))
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()


def test_a_notebook_shows_the_answer_with_users_text_escaped(made_up, quick):
    name = '"><img src=x onerror=alert(1)>'
    shown = quick(made_up().rename(columns={"outcome": name}), name)._repr_html_()
    page = html.unescape(shown)
    assert shown.count("<") == 2
    assert "<img src=x" not in page
    assert "Cross-validate" in page
    assert 'id="training_curve"' in page


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__name__)
def test_every_public_function_documents_each_of_its_keywords(function):
    parameters = inspect.signature(function).parameters.values()
    assert not [each for each in parameters if each.kind is each.VAR_KEYWORD]
    described = function.__doc__.partition("Parameters")[2].partition("Returns")[0]
    assert [each.name for each in parameters if not re.search(rf"^ *{each.name} : ", described, re.MULTILINE)] == []
    assert ">>>" in function.__doc__


def test_analyze_has_a_keyword_for_every_setting():
    assert {item.name for item in dataclasses.fields(Settings)} <= set(inspect.signature(analyze).parameters)


@pytest.mark.parametrize(("theirs", "ours"), [("scoring", "metric"), ("n_jobs", "jobs"), ("random_state", "seed")])
def test_scikit_learns_keywords_name_ours(theirs, ours, made_up):
    for call, arguments in ((analyze, (made_up(), "outcome")), (size_holdout, ([0, 1], [0, 1]))):
        with pytest.raises(SplitsizeError, match=f'Use "{ours}"'):
            call(*arguments, **{theirs: 1})


def test_a_long_call_shows_a_bar_only_where_someone_looks(capsys, monkeypatch):
    for expected in (False, True):
        with progress.progress_bar(delay=0) as bar:
            bar.update(0.5)
        assert ("%|" in capsys.readouterr().err) == expected
        monkeypatch.setitem(sys.modules, "ipykernel", sys)
