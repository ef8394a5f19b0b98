"""A follow-up time beside an event flag."""

import numpy as np
import pandas as pd
import pytest

from splitsize_core.api.data import prepare, read_table
from splitsize_core.settings import Settings


def cohort(time, flag, labels=(0, 1), *, common_end=False):
    rng = np.random.default_rng(0)
    age = rng.normal(65, 10, 300).round()
    until_event = rng.exponential(900 * np.exp((65 - age) / 20))
    until_end = np.full(300, 700.0) if common_end else rng.uniform(300, 2_000, 300)
    events = np.array(labels)[(until_event < until_end).astype(int)]
    return pd.DataFrame({"age": age, "male": rng.integers(2, size=300), flag: events}).assign(
        **{time: np.minimum(until_event, until_end).round()}
    )


def warning(frame, target, **options):
    settings = Settings(target=target, **options)
    notices = prepare(read_table(frame, settings), settings).notices
    return next((notice for notice in notices if notice.code == "possible_follow_up"), None)


@pytest.mark.parametrize(
    ("time", "flag", "labels"),
    [
        ("lenfol", "fstat", (0, 1)),
        ("time", "status", (1, 2)),
        ("time", "DEATH_EVENT", (0, 1)),
        ("futime", "fustat", (0, 1)),
        ("rfstime", "cens", (0, 1)),
        ("duration", "event", (False, True)),
        ("T", "E", (0, 1)),
        ("OS.time", "OS", (0, 1)),
        ("OS_MONTHS", "OS_STATUS", ("0:LIVING", "1:DECEASED")),
        ("Survival Months", "Status", ("Alive", "Dead")),
        ("days_to_last_follow_up", "vital_status", ("Alive", "Dead")),
        ("followUpYears", "died", ("no", "yes")),
    ],
)
@pytest.mark.many_cases
def test_with_either_column_as_the_target_the_other_is_left_out(time, flag, labels, load):
    frame = cohort(time, flag, labels)
    for target, other in ((flag, time), (time, flag)):
        dataset = load(frame, target=target)
        [decision] = [notice for notice in dataset.notices if notice.applied]
        assert (decision.code, list(dataset.features)) == ("possible_follow_up", ["age", "male"])
        assert other in load(frame, target=target, **decision.undo).features
        notice = warning(frame, target, **decision.undo)
        assert notice.columns == (other,) and notice.severity == "warning" and "censored" in notice.message
        assert {"exclude": [other], "include": []} in [remedy.changes for remedy in notice.remedies]
    assert "censored" in warning(frame, time).message


def test_a_flag_of_any_name_is_found_by_its_times():
    assert warning(cohort("follow_up_days", "stroke"), "stroke").columns == ("follow_up_days",)
    frame = cohort("week", "arrest", common_end=True)
    assert (warning(frame, "arrest").columns, warning(frame, "week").columns) == (("week",), ("arrest",))


@pytest.mark.parametrize("flag", ["outcome", "failure"])
@pytest.mark.parametrize("is_panel", [True, False])
def test_the_weeks_of_a_calendar_are_no_follow_up_time(flag, is_panel):
    rng = np.random.default_rng(0)
    week = np.arange(1_040) // 20 if is_panel else rng.integers(52, size=1_040)
    load = rng.normal(size=1_040)
    trend = -week / 15 if is_panel else 0
    frame = pd.DataFrame({"week": week, "load": load, flag: (load + trend + rng.logistic(size=1_040) > 0).astype(int)})
    assert warning(frame, flag) is None


def test_evenly_spread_times_with_a_few_early_events_are_a_follow_up():
    rng = np.random.default_rng(0)
    until_event, until_end = rng.exponential(8_000, 600), rng.uniform(0, 2_000, 600)
    frame = pd.DataFrame({"age": rng.normal(size=600), "time": np.minimum(until_event, until_end).round()})
    assert warning(frame.assign(status=(until_event < until_end).astype(int)), "status").applied["follow_up"] == "time"


def test_the_time_of_another_endpoint_that_mostly_equals_the_follow_up_is_left_out(load):
    frame = cohort("futime", "death")
    progressed = np.arange(300) % 10 == 0
    frame["ptime"] = frame["futime"].mask(progressed, (0.6 * frame["futime"]).round())
    assert list(load(frame, target="death").features) == ["age", "male"]


def test_leaving_out_the_time_settles_it_but_a_censored_target_stays_censored():
    frame = cohort("time", "event")
    assert warning(frame, "event", exclude="time") is None
    [remedy] = warning(frame, "time", exclude="event").remedies
    assert remedy.changes == {"target": "event", "follow_up": "time"}


def test_tenure_may_predict_who_leaves_but_is_censored_as_a_target():
    frame = cohort("tenure", "Churn", ("No", "Yes"))
    assert warning(frame, "Churn") is None
    assert warning(frame, "tenure").columns == ("Churn",)


@pytest.mark.parametrize(
    ("frame", "target"),
    [
        (cohort("duration", "subscribed"), "subscribed"),
        (cohort("Time", "Status", ("good", "bad")), "Status"),
        (cohort("lenfol", "fstat"), "male"),
        (cohort("lenfol", "fstat"), "age"),
        (cohort("months", "failure").assign(months=np.resize([12, 24, 36, 60], 300)), "failure"),
    ],
)
def test_other_times_and_targets_get_none(frame, target):
    assert warning(frame, target) is None
