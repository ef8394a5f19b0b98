"""What a study decides unasked about its rows and columns, and that the user's word wins."""

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def chicks(rng):
    """Growth dwarfs the differences between the chicks, which are numbered diet by diet."""
    chick, visit = np.divmod(np.arange(480), 12)
    rate = 0.14 + 0.01 * (chick // 10) + rng.normal(0, 0.025, 40)[chick]
    weight = 41 * np.exp(visit * rate + rng.normal(0, 0.04, 480))
    return pd.DataFrame({"ring": chick + 1, "age": 2 * visit, "diet": chick // 10, "y": weight.round(1)})


def children(rng):
    """Only its label tells a child from another."""
    child, visit = np.divmod(np.arange(120), 4)
    size = 1.3 * visit + rng.normal(0, 2, 30)[child] + rng.normal(0, 1.2, 120)
    return pd.DataFrame({"ring": [f"K{each:02}" for each in child], "age": 8 + 2 * visit, "y": size.round(1)})


def mixes(rng):
    """A mix fixes its ingredients, and is tested any number of times."""
    mix = rng.integers(50, size=400)
    frame = pd.DataFrame(rng.normal(size=(50, 3))[mix].round(3), columns=["sand", "lime", "water"])
    strength = frame["lime"] + rng.normal(size=50)[mix] + rng.normal(0, 0.3, 400)
    return frame.assign(ring=[f"M{each}x" for each in mix], heat=rng.normal(size=400), y=strength)


def two_ill_patients(rng):
    patient = np.arange(400) // 10
    return pd.DataFrame({"ring": patient, "visit": np.arange(400) % 10, "x": rng.normal(size=400)}).assign(
        y=np.isin(patient, [3, 19])
    )


def stores(rng, time="week"):
    step, store = np.divmod(np.arange(480), 12)
    times = {"week": pd.date_range("2021-01-04", periods=40, freq="7D"), "year": np.arange(1980, 2020)}[time]
    sales = rng.normal(0, 3, 12)[store] + np.cumsum(rng.normal(0.3, 0.5, 40))[step] + rng.normal(0, 0.3, 480)
    return pd.DataFrame(
        {time: times[step], "outlet": [f"O{each}x" for each in store], "x": rng.random(480), "y": sales}
    )


def windows(rng):
    """Means over windows that overlap, of signals that have nothing to do with each other."""
    means = pd.DataFrame(rng.normal(size=(630, 5)), columns=[*"abcd", "y"]).rolling(30).mean()
    return means[30:].reset_index(drop=True)


def recipes(rng):
    return mixes(rng).sort_values("ring").drop(columns="ring")


def every_trap(rng):
    frame = mixes(rng).assign(heat=lambda rows: rows["heat"].mask(rows.index % 40 == 0, -999))
    return frame.assign(y_in_psi=145 * frame["y"])


def with_copies(rng):
    frame = pd.DataFrame(rng.normal(size=(200, 3)), columns=["a", "b", "y"])
    return pd.concat([frame, frame[:60]]).sample(frac=1, random_state=0)


def decisions(dataset):
    return [notice for notice in dataset.notices if notice.applied]


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize("make", [chicks, children, mixes, two_ill_patients])
def test_subjects_are_found_whatever_their_name_and_order(make, shuffled, rng, load):
    frame = make(rng).sample(frac=1, random_state=0) if shuffled else make(rng)
    dataset = load(frame)
    assert (dataset.decided, dataset.summary.by) == ({"group": "ring"}, "subject")
    assert dataset.groups.tolist() == pd.factorize(frame["ring"])[0].tolist() and "ring" not in dataset.features


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize("time", ["week", "year"])
def test_subjects_on_one_calendar_are_series(time, shuffled, rng, load):
    frame = stores(rng, time).sample(frac=1, random_state=0) if shuffled else stores(rng, time)
    dataset = load(frame)
    assert (dataset.decided, dataset.summary.by) == ({"time": time, "series": "outlet"}, "time")
    np.testing.assert_array_equal(dataset.times, frame[time])


def trees_numbered_by_arm(rng):
    tree, visit = np.divmod(np.arange(400), 5)
    return pd.DataFrame({"ring": tree, "visit": visit, "x": rng.normal(size=400), "y": tree < 50})


def classes_of_any_size(rng):
    school_class = rng.integers(60, size=600)
    return pd.DataFrame(
        {"ring": 10 * school_class, "x": rng.normal(size=600), "y": (rng.random(60) < 0.4)[school_class]}
    )


def some_numbers_with_a_letter(rng):
    frame = two_ill_patients(rng).assign(y=np.repeat(rng.random(40) < 0.5, 10))
    return frame.assign(ring=[f"{each}a" if each % 13 == 5 else f"{each}" for each in frame["ring"]])


@pytest.mark.parametrize("make", [trees_numbered_by_arm, classes_of_any_size, some_numbers_with_a_letter])
def test_a_number_that_labels_the_cases_and_fixes_their_target_is_the_subject(make, rng, load):
    dataset = load(frame := make(rng), target="y")
    assert dataset.decided == {"group": "ring"}
    assert (dataset.summary.rows, len(set(dataset.groups))) == (len(frame), frame["ring"].nunique())


def test_a_year_is_a_time_where_it_orders_the_rows_and_not_where_it_describes_a_car(rng, load):
    yearly = pd.DataFrame({"year": np.arange(1900, 2020), "x": rng.random(120), "y": rng.normal(size=120).cumsum()})
    assert load(yearly).decided == {"time": "year"}
    year = rng.integers(2003, 2021, 400)
    assert load(pd.DataFrame({"year": year, "km": rng.random(400), "y": rng.normal(year, 2)})).decided == {}


def test_a_price_is_tested_on_later_days_and_keeps_the_price_of_the_day_before(rng, load):
    price = 100 + rng.normal(size=601).cumsum()
    frame = pd.DataFrame({"date": pd.date_range("2020-01-01", periods=600), "before": price[:-1], "y": price[1:]})
    assert load(frame).decided == {"time": "date"}


def test_subjects_that_start_alike_stay_apart_and_one_that_was_entered_twice_is_joined(rng, load):
    frame = chicks(rng).assign(y=lambda rows: rows["y"].round())
    assert load(frame, group="ring").groups.max() + 1 == 40
    frame = mixes(rng)
    twice = pd.concat([frame, frame[frame["ring"] < "M2"].assign(ring=lambda rows: rows["ring"] + "b")])
    assert load(twice, group="ring").groups.max() + 1 == frame["ring"].nunique()


@pytest.mark.parametrize("make", [windows, recipes])
def test_neighbours_that_are_alike_are_held_out_in_blocks(make, rng, load):
    dataset = load(make(rng))
    assert (dataset.decided, dataset.summary.by) == ({"by": "blocks"}, "blocks")
    assert set(np.diff(dataset.groups)) == {0, 1} and 10 <= dataset.groups.max() + 1 <= 40


@pytest.mark.parametrize("order", [["outcome"], ["a"], ["colour"], ["colour", "a"], ["colour", "outcome"]], ids=str)
@pytest.mark.parametrize("task", ["regression", "binary", "multiclass"])
@pytest.mark.many_cases
def test_independent_rows_stay_by_row_however_they_are_sorted(task, order, made_up, load):
    dataset = load(made_up(400, task).sort_values(order))
    assert (dataset.decided, dataset.groups) == ({}, None)
    assert {notice.severity for notice in dataset.notices} <= {"info"}


def test_a_key_and_a_date_that_change_nothing_are_notes(made_up, rng, load, notice):
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(900, size=600), "D")
    dataset = load(made_up().assign(customer_id=rng.integers(150, size=600), day=days), target="outcome")
    assert dataset.decided == {}
    assert [notice(dataset, code).severity for code in ("possible_group", "possible_time")] == ["info", "info"]


def test_rows_that_match_by_chance_stay_apart_and_copies_do_not(made_up, rng, load):
    coarse = made_up().round(0)
    assert coarse.duplicated().mean() > 0.5 and load(coarse).groups is None
    frame = with_copies(rng)
    assert load(frame).groups.tolist() == pd.factorize(frame.index)[0].tolist()


def test_a_leak_that_is_the_only_feature_stays_and_makes_the_task_trivial(rng, load, notice):
    celsius = rng.normal(15, 8, 100)
    dataset = load(pd.DataFrame({"celsius": celsius, "y": 1.8 * celsius + 32}))
    leak = notice(dataset, "possible_leak")
    assert (list(dataset.features), leak.severity, leak.applied) == (["celsius"], "grave", None)
    assert "trivial" in leak.message


def test_a_division_that_would_leave_nothing_to_study_stays_a_warning(rng, load, notice):
    walk = pd.DataFrame({"date": pd.date_range("2020-01-01", periods=200), "y": rng.normal(size=200).cumsum()})
    one_ill = two_ill_patients(rng).assign(y=lambda rows: rows["ring"] == 3)
    for frame, code in ((walk, "possible_time"), (one_ill, "possible_group")):
        dataset = load(frame)
        assert (dataset.summary.by, notice(dataset, code).severity) == ("row", "warning")


def test_a_few_rows_without_a_subject_are_dropped_and_many_are_left_to_the_user(rng, load, notice):
    frame = mixes(rng)
    few, many = (load(frame.assign(ring=frame["ring"].mask(frame.index < count))) for count in (8, 80))
    assert (few.summary.by, few.summary.dropped) == ("subject", {"missing group": 8})
    assert (many.summary.rows, notice(many, "possible_group").severity) == (400, "warning")


@pytest.mark.parametrize(
    ("make", "said", "by"),
    [
        (mixes, {"by": "row"}, "row"),
        (stores, {"by": "row"}, "row"),
        (windows, {"by": "row"}, "row"),
        (mixes, {"by": "blocks"}, "blocks"),
        (stores, {"group": "outlet"}, "subject"),
        (chicks, {"group": "diet"}, "subject"),
        (chicks, {"time": "age", "include": ["ring"]}, "time"),
        (mixes, {"method": "fixed"}, "row"),
        (with_copies, {"method": "fixed"}, "row"),
        (with_copies, {"duplicates": "keep"}, "row"),
        (every_trap, {"by": "row", "include": ["heat", "y_in_psi"]}, "row"),
    ],
)
def test_what_the_user_says_wins(make, said, by, rng, load):
    dataset = load(make(rng), target="y", **said)
    assert (dataset.decided, dataset.summary.by) == ({}, by)
    assert by != "row" or dataset.groups is None


@pytest.mark.parametrize(("make", "count"), [(every_trap, 3), (stores, 1), (windows, 1), (with_copies, 1)])
@pytest.mark.many_cases
def test_undo_reverses_one_decision_and_no_remedy_reverses_any(make, count, rng, load):
    frame = make(rng)
    dataset = load(frame, target="y")
    assert len(decisions(dataset)) == count
    for decision in decisions(dataset):
        rest = {name: value for name, value in dataset.decided.items() if name not in decision.applied}
        # A column that is put back may be the next thing to decide on, so each undo is tried on the other decisions.
        undone = load(frame, target="y", **rest | decision.undo)
        assert decision.code not in [each.code for each in decisions(undone)]
        assert all(getattr(undone.choices, name) != getattr(dataset.choices, name) for name in decision.applied)
        assert decision.code not in [each.code for each in decisions(load(frame, target="y", **decision.undo))]
        for remedy in decision.remedies:
            followed = load(frame, target="y", **remedy.changes)
            assert followed.summary.by != "row" or followed.summary.dropped == {"repeated row": 60}


@pytest.mark.parametrize("make", [every_trap, stores, windows, with_copies])
@pytest.mark.many_cases
def test_the_decisions_given_as_settings_give_the_same_rows_whatever_the_seed(make, rng, load):
    frame = make(rng)
    dataset = load(frame, target="y")
    again = load(frame, target="y", **dataset.decided)
    assert again.decided == {} and load(frame, target="y", seed=7).decided == dataset.decided
    pd.testing.assert_frame_equal(again.features, dataset.features)
    np.testing.assert_array_equal(again.groups, dataset.groups)
