import numpy as np
import pandas as pd
import pytest

from splitsize_core import SplitsizeError
from splitsize_core.api.data import prepare, read_table
from splitsize_core.present.sentences import undo_label
from splitsize_core.settings import Settings

ROWS = 600


def survey(name="survey_weight", spread=0.9):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(ROWS, 2)), columns=["a", "b"])
    frame["y"] = frame["a"] + rng.normal(size=ROWS)
    return frame.assign(**{name: 900 * rng.lognormal(0, spread, ROWS)})


def prepared(frame, **options):
    settings = Settings(target="y", **options)
    dataset = prepare(read_table(frame, settings), settings)
    return dataset, [notice for notice in dataset.notices if notice.code == "possible_weight"]


@pytest.mark.parametrize("name", ["fnlwgt", "perweight", "WTMEC2YR", "Sampling weight", "sampleWeight", "_LLCPWT"])
def test_an_unmistakable_weight_that_widens_the_margin_is_applied(name):
    frame = survey(name)
    dataset, [notice] = prepared(frame)
    assert notice.applied == {"weight": name}
    assert list(dataset.features) == ["a", "b"]
    assert dataset.summary.effective_rows == pytest.approx(frame[name].sum() ** 2 / (frame[name] ** 2).sum())


def test_undoing_it_counts_rows_equally_and_keeps_it_from_the_features():
    _, [notice] = prepared(survey())
    dataset, notices = prepared(survey(), **notice.undo)
    assert undo_label(notice) == "Count every row equally"
    assert (dataset.outcome.weights, list(dataset.features), notices) == (None, ["a", "b"], [])


def test_a_weight_that_changes_little_is_only_left_out_and_can_be_put_back_or_applied():
    frame = survey(spread=0.3)
    dataset, [notice] = prepared(frame)
    assert dataset.outcome.weights is None
    assert dataset.summary.excluded == {"survey_weight": "a survey weight"}
    assert "survey_weight" in prepared(frame, **notice.undo)[0].features
    assert prepared(frame, **notice.remedies[0].changes)[0].summary.is_weighted


def test_even_weights_are_applied_where_the_heavy_rows_are_harder_to_predict():
    frame = survey()
    is_heavy = frame["b"] > 0
    frame = frame.assign(y=np.where(is_heavy, frame["y"] - frame["a"], frame["a"]), survey_weight=1 + 1.5 * is_heavy)
    _, [notice] = prepared(frame)
    assert notice.applied == {"weight": "survey_weight"}
    assert "changes the score" in notice.message


def test_a_doubtful_weight_stays_a_feature_and_is_asked_about():
    dataset, [notice] = prepared(survey("weight"))
    assert ("weight" in dataset.features, notice.applied, notice.severity) == (True, None, "warning")
    for remedy in notice.remedies:
        assert not prepared(survey("weight"), **remedy.changes)[1]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("weight", lambda frame, rng: rng.normal(78, 16, ROWS)),
        ("final_weight", lambda frame, rng: rng.normal(450, 60, ROWS)),
        ("Weight", lambda frame, rng: np.exp(frame["b"] + rng.normal(0, 0.5, ROWS))),
        ("item_weight", lambda frame, rng: rng.lognormal(2, 1, ROWS)),
    ],
)
def test_the_weight_of_a_body_or_a_thing_is_an_ordinary_feature(name, values):
    frame = survey().drop(columns="survey_weight")
    dataset, notices = prepared(frame.assign(**{name: values(frame, np.random.default_rng(1))}))
    assert name in dataset.features
    assert not notices


def test_of_two_weights_neither_is_guessed_but_replicates_stand_aside():
    frame = survey("pwgtp")
    dataset, [notice] = prepared(frame.assign(wgtp=frame["pwgtp"][::-1].to_numpy()))
    assert (list(dataset.features), dataset.outcome.weights, len(notice.remedies)) == (["a", "b"], None, 2)
    dataset, _ = prepared(frame.assign(pwgtp1=frame["pwgtp"][::-1].to_numpy()))
    assert (list(dataset.features), dataset.summary.weight) == (["a", "b"], "pwgtp")


def test_a_survey_weight_with_gaps_is_left_out_with_a_warning():
    frame = survey()
    frame.loc[:4, "survey_weight"] = np.nan
    dataset, [notice] = prepared(frame)
    assert (dataset.summary.rows, list(dataset.features), notice.severity) == (ROWS, ["a", "b"], "warning")


@pytest.mark.parametrize(
    ("cell", "said"), [(-2.0, "negative in 3 rows, down to -2"), (None, "missing or no number in 3 rows")]
)
def test_a_weight_that_cannot_be_one_is_refused(cell, said):
    frame = survey("w")
    frame.loc[:2, "w"] = cell
    with pytest.raises(SplitsizeError, match=said):
        prepared(frame, weight="w")


def test_rows_of_weight_zero_are_dropped_and_counted():
    frame = survey("w")
    frame.loc[:6, "w"] = 0
    assert prepared(frame, weight="w")[0].summary.dropped == {"weight of 0": 7}
