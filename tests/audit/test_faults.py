"""What makes a split unsound, and what the fault costs."""

import threading

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score
from sklearn.neighbors import KNeighborsRegressor

from splitsize_core.api.audit import audit_given, open_split
from splitsize_core.engine.fitting.fitter import Runtime
from splitsize_core.engine.scheduling.measure import Cancelled
from splitsize_core.settings import Settings

TREES = {"model": "xgboost", "model_params": {"n_estimators": 30, "learning_rate": 0.3}}


def by_scikit_learn(train, test, features):
    model = LinearRegression().fit(train[features], train["outcome"])
    return r2_score(test["outcome"], model.predict(test[features]))


@pytest.fixture
def amounts(made_up):
    return made_up(800, "regression").drop(columns="colour")


def test_a_sound_split_gives_its_score_and_says_whether_the_margin_is_enough(audit, amounts):
    train, test = amounts[:600], amounts[600:]
    found = audit(train, test, model=LinearRegression())
    assert found.sound and found.fair_score is None
    assert found.score.mean == pytest.approx(by_scikit_learn(train, test, ["a", "b"]))
    # R² of a normal target has the standard error 2·R·(1 − R²)/√n.
    r2 = found.score.mean
    assert found.margin == pytest.approx(1.96 * 2 * r2**0.5 * (1 - r2) / 200**0.5, rel=0.25)
    assert found.verdict.startswith("This split is sound") and "not enough for the ±0.01" in found.verdict
    assert "which is enough" in audit(train, test, margin=0.2).verdict
    assert {each.severity for each in found.notices} == {"info"}


@pytest.mark.parametrize("group", [None, "Patient_ID"])
def test_shared_patients_are_found_and_priced(audit, visits, notice, group):
    found = audit(visits[:480], visits[480:], group=group, **TREES)
    tested = visits[480:]["patient_id"].nunique()
    assert found.verdict.startswith(f"This split flatters the model: {tested} of {tested} test patients are also in")
    assert found.score.low > 0.5 and found.fair_score.mean < 0.1
    assert notice(found, "shared_groups").severity == "grave"
    assert found.to_dict()["sound_design"]["group"] == "patient_id"


def test_a_key_that_the_user_vouches_for_is_no_fault(audit, visits, notice):
    [remedy] = notice(audit(visits[:480], visits[480:]), "shared_groups").remedies
    assert audit(visits[:480], visits[480:], **remedy.changes).sound


def test_a_split_by_patient_is_sound_and_its_few_patients_are_no_shift(audit, visits):
    held_out = visits["patient_id"] < 12
    found = audit(visits[~held_out], visits[held_out])
    assert found.sound and found.shifts.empty
    # Taken row by row, the same difference would pass for a shift.
    blind = visits.drop(columns="patient_id")
    assert not audit(blind[~held_out], blind[held_out]).shifts.empty


def test_a_few_customers_on_both_sides_are_found_in_an_id_column(audit, parts, notice):
    train, test = parts
    test = test.assign(customer=[f"c{row}" for row in range(740, 990)])
    train = train.assign(customer=[f"c{row}" for row in range(750)])
    shared = notice(audit(train, test), "shared_groups")
    assert shared.severity == "warning" and "10 of 250 test customers" in shared.message
    found = audit(train, test, **shared.remedies[0].changes)
    assert not found.sound and "10 of 250 test customers" in found.verdict


def test_copies_that_lift_the_score_are_a_fault(audit, amounts):
    train, clean = amounts[:600], amounts[600:]
    found = audit(train, pd.concat([clean, train[:150]]), model=KNeighborsRegressor(1))
    honest = audit(train, clean, model=KNeighborsRegressor(1)).score
    assert not found.sound and "150 of 350 test rows are also in training" in found.verdict
    assert honest.low < found.fair_score.mean < honest.high < found.score.mean


def test_a_file_with_repeats_is_judged_by_what_they_do_to_the_score(audit, amounts):
    rows = pd.concat([amounts, amounts[:400]]).sample(frac=1, random_state=0)
    assert not audit(rows[:900], rows[900:], model=KNeighborsRegressor(1)).sound
    assert audit(rows[:900], rows[900:]).sound


def test_a_few_copies_that_change_nothing_get_a_warning(audit, parts, notice):
    train, test = parts
    found = audit(train, pd.concat([test, train[:5]]))
    assert found.sound and notice(found, "shared_rows").severity == "warning"
    assert notice(found, "shared_rows").message.startswith("5 of 255 test rows")


def test_rows_that_match_by_chance_are_no_copies_unless_they_have_one_id(audit, made_up, notice):
    rows = made_up(1_000).round(0).assign(ticket=[f"t{row}" for row in range(1_000)])
    found = audit(rows[:750], rows[750:])
    assert found.sound and notice(found, "shared_rows").severity == "info"
    copied = audit(rows[:750], rows[700:])
    assert not copied.sound and "50 of 300 test rows" in copied.verdict


@pytest.mark.slow
def test_a_test_among_the_training_days_is_priced_on_the_latest_rows(audit, amounts, notice):
    rows = amounts.assign(
        day=pd.date_range("2020-01-01", periods=800), outcome=amounts["outcome"] + np.arange(800) / 200
    )
    mixed = rows.sample(frac=1, random_state=0)
    found = audit(mixed[:600], mixed[600:], time="day", model=LinearRegression())
    early = (mixed[600:]["day"] <= mixed[:600]["day"].max()).sum()
    assert not found.sound and f"{early} of 200 test rows" in notice(found, "time_overlap").message
    assert found.fair_score.mean == pytest.approx(by_scikit_learn(rows[:600], rows[600:], ["a", "b"]), abs=0.01)
    for time in ("day", None):
        in_order = audit(rows[:600], rows[600:], time=time)
        assert in_order.sound and "later than training" in in_order.verdict and notice(in_order, "target_shift")


def test_subjects_and_time_are_checked_together(audit, visits, notice):
    rows = visits.assign(day=np.random.default_rng(0).permutation(600))
    found = audit(rows[:480], rows[480:], group="patient_id", time="day", **TREES)
    assert notice(found, "shared_groups") and notice(found, "time_overlap")
    assert found.fair_score.mean < 0.1 and "on new patients and on later rows" in found.verdict


def test_a_leak_is_priced_on_the_same_test_rows(audit, amounts):
    rows = amounts.assign(total=2 * amounts["outcome"])
    found = audit(rows[:600], rows[600:], model=LinearRegression())
    assert not found.sound and found.score.mean == pytest.approx(1)
    assert found.fair_score.mean == pytest.approx(by_scikit_learn(rows[:600], rows[600:], ["a", "b"]))


def test_a_validation_set_is_checked_too(audit, visits):
    test, rest = visits[visits["patient_id"] < 12], visits[visits["patient_id"] >= 12]
    found = audit(rest[:380], test, validation=rest[380:], group="patient_id")
    assert not found.sound and "validation patients are also in training" in found.verdict


def test_the_study_that_follows_keeps_patients_apart(audit, visits, tmp_path):
    audit(visits[:480], visits[480:]).study(grid=(0.5, 1), jobs=1).write_split(tmp_path)
    train, test = (pd.read_csv(tmp_path / f"{part}.csv") for part in ("train", "test"))
    assert len(test) and not set(train["patient_id"]) & set(test["patient_id"])
    assert len(pd.read_csv(tmp_path / "assignment.csv")) == 600


def test_a_second_audit_fits_nothing(audit, visits, fits):
    first = audit(visits[:480], visits[480:], cache=True).to_dict()
    assert fits
    fits.clear()
    assert audit(visits[:480], visits[480:], cache=True).to_dict() == first and not fits


def test_it_reports_progress_and_can_be_cancelled(visits):
    settings, seen = Settings(target="outcome", model="linear"), []
    split = open_split({"train": visits[:480], "test": visits[480:]}, None, settings, None)
    audit_given(split, settings, None, Runtime(jobs=1, cache=False), lambda progress: seen.append(progress.share))
    assert seen == sorted(seen) and seen[0] < seen[-1] == 1
    cancel = threading.Event()
    with pytest.raises(Cancelled):
        audit_given(split, settings, None, Runtime(jobs=1, cache=False, cancel=cancel), lambda _: cancel.set())


@pytest.mark.parametrize("as_text", [False, True])
@pytest.mark.many_cases
def test_a_key_beside_a_date_is_never_taken_for_the_time(audit, visits, notice, as_text):
    rows = visits.assign(day=pd.Timestamp("2021-01-01") + pd.to_timedelta(np.arange(600) * 7 % 200, "D"))
    held_out = rows["patient_id"] >= 48
    rows = rows.assign(patient_id=rows["patient_id"].map("P{:02}".format)) if as_text else rows
    assert notice(audit(rows[:480], rows[480:]), "shared_groups").severity == "grave"
    by_patient = audit(rows[~held_out], rows[held_out])
    assert by_patient.verdict.startswith('This split is sound: no "patient_id" is on both sides, and no leak')
    assert 'subjects shared by "patient_id"' in by_patient.verdict and "tuning on the test set" in by_patient.verdict


@pytest.mark.slow
def test_a_test_before_training_is_repaired_by_time(audit, notice):
    date = pd.date_range("2022-03-01", periods=1500, freq="8min")
    rows = pd.DataFrame({"date": date, "x": np.random.default_rng(0).normal(size=1500)})
    rows["outcome"] = (date.hour >= 9) & (date.hour < 17)
    found = audit(rows[400:], rows[:400])
    assert "the test set comes before training" in found.verdict and not notice(found, "possible_leak")
    mixed = rows.sample(frac=1, random_state=0)
    for each in (found, audit(mixed[400:], mixed[:400])):
        assert not each.sound and each.to_dict()["sound_design"]["time"] == "date"
    [remedy] = notice(found, "time_guessed").remedies
    assert audit(rows[400:], rows[:400], **remedy.changes).sound


def test_a_margin_may_be_a_percentage(audit, parts):
    assert audit(*parts, margin="2%").to_dict()["target_margin"] == 0.02
