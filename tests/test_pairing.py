"""Columns of predictions are paired with their classes, and a pairing that cannot be right is called out."""

import json
import re
import shlex

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, log_loss, roc_auc_score

from splitsize_core import SplitsizeError, size_holdout
from splitsize_core.api.data import read_table
from splitsize_core.api.holdout import study_predictions
from splitsize_core.settings import Settings

ROWS = 400


def predicted(labels, seed=0):
    """Actual classes, a model's probabilities in the order of `labels`, and a worse model's."""
    rng = np.random.default_rng(seed)
    good = rng.dirichlet(np.full(len(labels), 0.6), ROWS)
    codes = rng.multinomial(1, good).argmax(axis=1)
    return np.array(labels)[codes], good, (good + 2 * rng.dirichlet(np.ones(len(labels)), ROWS)) / 3


def auc(y, labels, scores):
    return np.mean([roc_auc_score(y == label, scores[:, at]) for at, label in enumerate(labels)])


def studied(y, columns, target="y", classes=None, **options):
    settings = Settings(target=target, **{"metric": "roc_auc"} | options)
    table = read_table(pd.DataFrame({target: y} | columns), settings)
    return study_predictions(table, list(columns), settings, classes=classes, resamples=40, sizes=[1])


def alarms(study):
    return [notice.code for notice in study.notices if notice.severity != "info"]


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        (["yes", "no"], ["yes_prob", "no_prob"]),
        (["yes", "no"], ["PROBYES", "PROBNO"]),
        (["yes", "no"], ["prob_churn", "prob_stay"]),
        ([1, 0], ["P(true)", "P(false)"]),
        ([1, 0], ["churn_prob", "no_churn_prob"]),
        (["yes", "no"], ["p1", "p0"]),
        (["M", "B"], ["p_malignant", "p_benign"]),
        ([1, -1], ["p_1", "p_-1"]),
        ([True, False], ["yes", "no"]),
        (["male", "female"], ["male score", "female score"]),
        (["spam", "not spam"], ["spamProb", "notSpamProb"]),
        ([">50K", "<=50K"], ["P(>50K)", "P(<=50K)"]),
        (["low", "medium", "high"], ["P(low)", "P(medium)", "P(high)"]),
        (["low", "medium", "high"], ["p_lo", "p_med", "p_hi"]),
        (["very low", "low", "high"], ["very_low_p", "low_p", "high_p"]),
        (["A-", "A+", "A"], ["p A-", "p A+", "p A"]),
        (["Iris-virginica", "Iris-setosa", "Iris-versicolor"], ["virginica_p", "setosa_p", "versicolor_p"]),
        ([10, 1, 2], ["class_10_prob", "class_1_prob", "class_2_prob"]),
        ([5, 4, 3, 2, 1], ["5 stars", "4 stars", "3 stars", "2 stars", "1 stars"]),
    ],
)
@pytest.mark.many_cases
def test_columns_are_paired_by_name(labels, names):
    y, good, _ = predicted(labels)
    study = studied(y, dict(zip(names, good.T, strict=True)), target="churn")
    assert study.classes == dict(zip(names, map(str, labels), strict=True))
    assert study.score.mean == pytest.approx(auc(y, labels, good))
    assert not alarms(study)


@pytest.mark.parametrize(
    ("labels", "name"),
    [
        (["churned", "stayed"], "prob_churned"),
        (["churned", "stayed"], "churn_risk"),
        (["stayed", "churned"], "prob_not_churned"),
        (["no", "yes"], "no_prob"),
        (["no", "yes"], "no_p"),
        (["B", "M"], "B_prob"),
        (["ham", "spam"], "probham"),
        ([0, 1], "proba_0"),
        ([1, 0], "model_0_prob"),
        ([1, 0], "model_0"),
        (["B", "A"], "model_a"),
        (["yes", "no"], "score_no_tuning"),
    ],
)
def test_a_lone_column_is_for_the_class_that_it_names(labels, name):
    y, good, _ = predicted(labels)
    assert studied(y, {name: good[:, 0]}).score.mean == pytest.approx(auc(y, labels, good))
    from_python = size_holdout(y, pd.Series(good[:, 0], name=name), metric="log_loss", resamples=40)
    assert from_python.score.mean == pytest.approx(log_loss(y == labels[0], good[:, 0]))


def test_a_column_is_for_the_class_that_it_names_and_the_better_model_leads():
    y, good, worse = predicted(["churned", "stayed"])
    study = studied(y, {"prob_churned": good[:, 0], "old model": worse[:, 0]}, metric="average_precision")
    assert study.data.positive == "churned"
    assert study.score.mean == pytest.approx(average_precision_score(y == "churned", good[:, 0]))
    assert '"prob_churned" leads "old model"' in study.verdict


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("labels", [["yes", "no"], [0, 1], ["low", "mid", "high"], [1, 2, 3]])
def test_two_models_columns_come_in_any_order(labels, seed):
    y, *models = predicted(labels)
    columns = [(f"m{number}_p_{label}", number, at) for number in (0, 1) for at, label in enumerate(labels)]
    columns = [columns[at] for at in np.random.default_rng(seed).permutation(len(columns))]
    study, first = studied(y, {name: models[number][:, at] for name, number, at in columns}), columns[0][1]
    assert study.score.mean == pytest.approx(auc(y, labels, models[first]))
    assert study.difference["score"]["mean"] == pytest.approx(auc(y, labels, models[1 - first]))


def test_names_without_a_class_are_asked_about_and_can_be_paired():
    labels = ["cat", "ant", "dog"]
    y, good, _ = predicted(labels)
    columns = dict(zip(("first", "second", "third"), good.T, strict=True))
    guessed = studied(y, columns)
    assert alarms(guessed) == ["worse_than_guessing", "class_columns"]
    assert list(guessed.suggested_classes.values()) == labels
    for study in (
        studied(y, columns, classes=guessed.suggested_classes),
        size_holdout(y, good, classes=labels, metric="roc_auc", resamples=40),
        size_holdout(y, pd.DataFrame(columns), classes={"first": "Cat", "second": "ant"}, metric="roc_auc"),
    ):
        assert study.score.mean == pytest.approx(auc(y, labels, good))
        assert "class_columns" not in alarms(study)


def test_numbered_columns_that_are_not_the_classes_go_by_their_order():
    y, good, _ = predicted([1, 2])
    assert studied(y, {"prob_1": good[:, 1], "prob_0": good[:, 0]}).classes == {"prob_1": "2", "prob_0": "1"}


def test_a_score_far_worse_than_guessing_is_grave_and_its_remedy_works():
    y, good, worse = predicted(["bad", "good"])
    columns = {"risk": good[:, 0], "old risk": worse[:, 0]}
    study = studied(y, columns, positive="good")
    assert (study.notices[0].code, study.notices[0].severity) == ("worse_than_guessing", "grave")
    assert "Do not rely on this" in study.verdict
    mended = studied(y, columns, **study.notices[0].remedies[0].changes)
    assert mended.score.mean == pytest.approx(roc_auc_score(y == "bad", good[:, 0]))
    assert not alarms(mended)


def test_amounts_on_another_scale_are_grave():
    y = np.random.default_rng(0).lognormal(10, 0.7, ROWS)
    assert alarms(studied(y, {"estimate": np.log(y)}, metric="r2")) == ["worse_than_guessing"]
    assert not alarms(studied(y, {"estimate": np.full(ROWS, np.median(y))}, metric="r2"))


@pytest.mark.parametrize("labels", [["no", "yes"], ["a", "b", "c", "d"]])
def test_a_model_that_only_guesses_is_not_taken_for_a_misread_one(labels):
    """Its confident probabilities are miscalibrated, and may be warned of as that."""
    for seed in range(15):
        y, unrelated = predicted(labels, seed)[0], predicted(labels, seed + 100)[1]
        study = studied(y, {f"p_{label}": unrelated[:, at] for at, label in enumerate(labels)})
        assert set(alarms(study)) <= {"miscalibrated"}


@pytest.mark.parametrize("labels", [["no", "yes"], [1, 2, 3]])
def test_percentages_are_probabilities(labels):
    y, good, _ = predicted(labels)
    good = (0.9 * good + 0.1 / len(labels)).round(3)
    typed = {f"p_{label}": [f"{share:.1%}" for share in good[:, at]] for at, label in enumerate(labels)}
    expected = -np.log(good[y[:, None] == labels]).mean()
    assert studied(y, typed, metric="log_loss").score.mean == pytest.approx(expected, abs=1e-3)
    if len(labels) == 2:
        assert studied(y, {"p": typed["p_yes"]}, metric="log_loss").score.mean == pytest.approx(expected)


@pytest.mark.parametrize(
    ("classes", "message"),
    [(["yes", "maybe"], "must be one of no, yes"), (["yes", "yes"], "a class of its own"), ("yes", "2, not 1")],
)
def test_a_pairing_that_cannot_hold_is_refused(classes, message):
    y, good, _ = predicted(["no", "yes"])
    with pytest.raises(SplitsizeError, match=message):
        size_holdout(y, good, classes=classes)


def test_the_command_shows_how_to_change_the_pairing(command, tmp_path):
    y, good, _ = predicted([">50K", "<=50K"])
    pd.DataFrame({"y": y, "k=first": good[:, 0], "other": good[:, 1]}).to_csv(path := tmp_path / "p.csv", index=False)
    start = ("holdout", path, "--target", "y")
    output = command(*start, "--prediction", "k=first,other")[1]
    flags = shlex.split(output.partition("To change the pairing: ")[2].splitlines()[0])
    document = json.loads(command(*start, *flags, "--json")[1])
    assert document["classes"] == {"k=first": ">50K", "other": "<=50K"}
    assert document["score"]["mean"] == pytest.approx(roc_auc_score(y == ">50K", good[:, 0]))


def test_confidence_in_the_predicted_label_becomes_a_probability_or_is_named_as_the_cause(command, tmp_path):
    y, good, _ = predicted(["no", "yes"])
    labels, confidence = np.where(good[:, 1] > 0.5, "yes", "no"), good.max(axis=1)
    pd.DataFrame({"y": y, "predicted": labels, "sure": confidence}).to_csv(path := tmp_path / "p.csv", index=False)
    document = json.loads(command("holdout", path, "--target", "y", "--prediction", "sure", "--json")[1])
    assert document["score"]["mean"] == pytest.approx(roc_auc_score(y, good[:, 1]))
    alone = size_holdout(y, confidence, sizes=[1], resamples=50)
    assert "confidence in the label" in alone.notices[0].message
    assert not alone.suggested_classes


def test_the_verdict_gives_the_scores_of_both_models():
    y, good, worse = predicted(["no", "yes"])
    first = studied(y, {"a": good[:, 1], "b": worse[:, 1]}).sentences()[0]
    shown = re.findall(r"(0\.\d+) \(", first)
    assert list(map(float, shown)) == pytest.approx([roc_auc_score(y, p[:, 1]) for p in (good, worse)], abs=0.005)
