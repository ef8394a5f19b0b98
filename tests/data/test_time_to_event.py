"""Whether an event happens within a given time, with Kaplan-Meier weights for the rows that were lost."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import CensoredData, ecdf

from splitsize_core import SplitsizeError, analyze, audit_split, load_study

QUICK = {"model": "linear", "grid": "0.5,1", "repeats": 2, "cache": False}
pytestmark = pytest.mark.filterwarnings("ignore:The study dropped")


def cohort(rows=600, step=1):
    rng = np.random.default_rng(0)
    age = rng.normal(65, 10, rows).round(1)
    until_event, until_lost = rng.exponential(1_500 * np.exp((65 - age) / 10)), rng.uniform(0, 3_000, rows)
    times = np.ceil(np.minimum(until_event, until_lost) / step) * step
    died = (until_event < until_lost).astype(int)
    return pd.DataFrame({"age": age, "noise": rng.normal(size=rows).round(3), "futime": times, "death": died})


def decision(dataset):
    return next(notice for notice in dataset.notices if "follow_up" in (notice.applied or ()))


@pytest.mark.parametrize("step", [1, 100])
def test_the_weighted_share_of_events_is_the_kaplan_meier_risk(step, load):
    frame = cohort(step=step)
    dataset = load(frame, target="death", within=1_000)
    survival = ecdf(CensoredData.right_censored(frame.futime, frame.death == 0)).sf.evaluate(1_000)
    assert dataset.outcome.class_shares[0] == pytest.approx(survival)
    assert dataset.outcome.weights.sum() == pytest.approx(len(frame))
    lost = ((frame.death == 0) & (frame.futime < 1_000)).sum()
    assert dataset.summary.rows_dropped == lost
    assert (
        f"{lost} rows were lost" in decision(dataset).message and "unrelated to its risk" in decision(dataset).message
    )
    assert all(notice.severity == "info" for notice in dataset.notices)


def test_a_users_weights_count_as_repeated_rows(load):
    frame = cohort().assign(w=np.resize([1, 3], 600))
    weighted = load(frame, target="death", within=1_000, weight="w")
    repeated = load(frame.loc[frame.index.repeat(frame.w)], target="death", within=1_000, by="row")
    assert weighted.outcome.class_shares == pytest.approx(repeated.outcome.class_shares)


def test_the_default_is_the_longest_round_time_with_a_quarter_lost_and_can_be_undone(load):
    frame = cohort()
    notice = decision(load(frame, target="death"))
    within, lost = notice.applied["within"], frame.futime[frame.death == 0]
    assert within % 100 == 0 and (lost < within).sum() <= 150 < (lost < within + 100).sum()
    assert load(frame.rename(columns={"futime": "follow_up_days"}), target="death").summary.within == 730
    undone, ever = (load(frame, target="death", **each) for each in (notice.undo, notice.remedies[0].changes))
    assert "futime" in undone.features and "futime" not in ever.features
    assert undone.y.tolist() == ever.y.tolist() == frame.death.tolist() and ever.outcome.weights is None


@pytest.mark.parametrize(
    ("name", "censored", "event"),
    [
        ("status", 1, 2),
        ("censored", 1, 0),
        ("cens", 0, 1),
        ("alive", "yes", "no"),
        ("Status", "Alive", "Dead"),
        ("OS_STATUS", "0:LIVING", "1:DECEASED"),
        ("event", False, True),
    ],
)
def test_the_event_is_found_however_it_is_coded(name, censored, event, load):
    plain = cohort()
    coded = plain.drop(columns="death").assign(**{name: np.where(plain.death, event, censored)})
    dataset, expected = load(coded, target=name), load(plain, target="death")
    assert dataset.summary.positive == str(event) and dataset.y.tolist() == expected.y.tolist()


def test_the_positive_class_names_the_event_unless_words_say_otherwise(load):
    plain = cohort()
    expected = load(plain, target="death").y
    assert (load(plain.assign(status=2 - plain.pop("death")), target="status", positive="1").y == expected).all()
    assert (load(cohort(), target="death", positive="0").y == 1 - expected).all()


def test_a_competing_event_is_no_event_and_no_loss(load):
    frame = cohort()
    status = np.where(frame.death & (frame.index % 4 == 0), 1, 2 * frame.pop("death"))
    frame["status"] = status
    dataset = load(frame, target="status", within=900)
    assert dataset.summary.rows_dropped == ((status == 0) & (frame.futime < 900)).sum()
    assert dataset.summary.classes["2"] == ((status == 2) & (frame.futime <= 900)).sum()
    assert load(frame, target="status", **decision(dataset).remedies[-1].changes).summary.positive == "1"
    assert not any(notice.code == "contrast_failed" for notice in analyze(frame, "status", **QUICK).notices)


def test_a_cause_of_death_and_a_twin_of_the_time_are_left_out(load):
    frame = cohort()
    frame["cause"] = np.where(frame.death, np.resize(["heart", "lung"], 600), None)
    frame["span"] = frame.futime / 365
    assert list(load(frame, target="death", within=200).features) == ["age", "noise"]


@pytest.mark.parametrize("as_date", [False, True])
def test_the_day_of_entry_tells_who_was_lost_so_it_neither_predicts_nor_divides(as_date, load):
    rng = np.random.default_rng(1)
    entry, age = np.sort(rng.integers(3_000, size=2_000)), rng.normal(65, 10, 2_000).round(1)
    until_event = np.ceil(rng.exponential(2_500 * np.exp((65 - age) / 10)))
    frame = pd.DataFrame({"age": age, "futime": np.minimum(until_event, 3_000 - entry)})
    frame["death"] = (until_event <= 3_000 - entry).astype(int)
    frame["entered"] = np.datetime64("2010-01-01") + entry if as_date else 2010 + entry // 365
    dataset = load(frame, target="death", within=1_000)
    assert list(dataset.features) == ["age"] and dataset.summary.by == "row"


@pytest.mark.parametrize(
    ("change", "options", "words"),
    [
        ({}, {"within": 2_900}, "Too few rows were followed for 2,900"),
        ({}, {"within": 0.5}, "Choose a longer time"),
        ({"futime": -1.0}, {"follow_up": "futime"}, "negative in 600 rows"),
        ({"futime": "long"}, {"follow_up": "futime"}, "must hold numbers"),
        ({"death": 1}, {"follow_up": "futime"}, "in every row"),
        ({}, {"follow_up": "death"}, "cannot be both"),
        ({}, {"target": "age", "follow_up": "futime"}, "flags the event"),
        ({}, {"target": "age", "within": 5}, "needs each row's follow-up time"),
    ],
)
def test_bad_choices_are_refused_with_their_cause(change, options, words, load):
    with pytest.raises(SplitsizeError, match=words):
        load(cohort().assign(**change), **{"target": "death"} | options)


def test_the_time_as_the_target_offers_the_event_in_one_click(load):
    asked = {"target": "futime", "metric": "mae"}
    [warning] = [notice for notice in load(cohort(), **asked).notices if notice.severity == "warning"]
    data = load(cohort(), **asked | warning.remedies[0].changes).summary
    assert (data.target, data.follow_up, list(data.features)) == ("death", "futime", ["age", "noise"])


def test_the_score_is_the_time_dependent_auc_and_the_lost_rows_are_in_no_part(tmp_path):
    frame = cohort()
    frame["futime"] += np.linspace(0.1, 0.9, 600)
    study = analyze(frame, "death", follow_up="futime", within=1_000, **QUICK)
    risk = study.predictions()[1].reindex(frame.index).to_numpy()
    cases, controls = (frame.death == 1) & (frame.futime <= 1_000), frame.futime > 1_000
    followed = ecdf(CensoredData.right_censored(frame.futime, frame.death == 1)).sf.evaluate(frame.futime[cases])
    auc = np.average((risk[cases, None] > risk[controls]).mean(axis=1), weights=1 / followed)
    (_, y), used = study.features_and_target(), cases | controls
    assert study.scorer.score(y[used], risk[used], study.sample_weight[used]) == pytest.approx(auc)
    assert study.training_curve["mean"].iloc[-1] == pytest.approx(auc, abs=0.005)

    parts = study.assignment()
    assert (parts.part != "dropped").equals(used) and (y != -1).equals(used)
    assert (parts.class_in_time == "1").equals(cases) and parts.weight.tolist() == study.sample_weight.tolist()
    study.save(tmp_path / "study.json")
    verdict = load_study(tmp_path / "study.json").to_dict()["verdict"]
    assert "within 1,000" in verdict and f"loss of {(~used).sum()} rows" in verdict


def test_an_audit_scores_the_test_rows_that_have_an_answer():
    frame = cohort()
    audit = audit_split(frame[:400], frame[400:], "death", follow_up="futime", model="linear", cache=False)
    study = audit.study(grid="0.5,1", repeats=2, cache=False)
    assert audit.sound and audit.to_dict()["data"]["within"] == study.to_dict()["data"]["within"] == 900
    assert any("were lost before then" in notice.message for notice in audit.notices)
