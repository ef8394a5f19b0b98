"""Each trap is caught, its remedy settles it, and clean data raises no alarm."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from splitsize_core.settings import Settings

ROWS = 600


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def base(rng):
    """Three features, and a target that they only partly explain."""
    frame = pd.DataFrame(rng.normal(50, 10, (ROWS, 3)).round(2), columns=["a", "b", "c"])
    return frame.assign(y=(frame["a"] + rng.normal(0, 10, ROWS)).round(2))


def as_frame(X, y):
    return pd.DataFrame(X).add_prefix("x").assign(y=y)


CLEAN = {
    "iris": lambda: datasets.load_iris(return_X_y=True),
    "wine": lambda: datasets.load_wine(return_X_y=True),
    "breast cancer": lambda: datasets.load_breast_cancer(return_X_y=True),
    "classification": lambda: datasets.make_classification(1000, random_state=0),
    "easy classification": lambda: datasets.make_classification(
        1000, n_informative=5, class_sep=1.5, flip_y=0, random_state=0
    ),
    "regression": lambda: datasets.make_regression(500, 20, noise=5, random_state=0),
    "wide regression": lambda: datasets.make_regression(40, 150, noise=5, random_state=0),
}


@pytest.mark.parametrize("name", CLEAN)
@pytest.mark.many_cases
def test_clean_data_keeps_its_features_and_raises_no_alarm(name, load):
    dataset = load(as_frame(*CLEAN[name]()))
    assert not dataset.summary.excluded
    assert [notice.code for notice in dataset.notices if notice.severity != "info"] == []


def test_the_terms_of_an_exact_formula_are_left_out_however_many(load):
    X, y, weights = datasets.make_regression(500, 20, coef=True, random_state=0)
    assert set(load(as_frame(X, y)).summary.excluded) == {f"x{at}" for at in np.flatnonzero(weights)}


def test_ids_text_and_constants_are_left_out_and_can_be_put_back(base, rng, load, notice):
    frame = base.assign(
        row=np.arange(ROWS),
        kept_rows=rng.permutation(2 * ROWS)[:ROWS],
        customerID=rng.integers(10**8, 10**9, ROWS),
        ref=[f"A-{at}" for at in range(ROWS)],
        remark=[f"called about order {at}" for at in range(ROWS)],
        shop="Oslo",
        blank=np.nan,
        salary=rng.choice(10**6, ROWS, replace=False),
        flagged=np.where(rng.random(ROWS) < 0.5, "x", ""),
    )
    dataset = load(frame, target="y", model="xgboost")
    assert set(dataset.features) == {"a", "b", "c", "salary", "flagged"}
    assert set(notice(dataset, "possible_id").columns) == {"row", "kept_rows", "customerID", "ref", "remark"}
    assert notice(dataset, "constant_column").columns == ("blank", "shop")
    as_text, put_back, *_ = notice(dataset, "possible_id").remedies
    assert as_text.changes == {"kinds": {"remark": "text"}}
    assert "customerID" in load(frame, target="y", **put_back.changes).features


def test_an_id_is_still_an_id_in_a_file_pasted_twice(base, load):
    frame = base.assign(ref=[f"A-{at}" for at in range(ROWS)])
    assert list(load(pd.concat([frame, frame]), target="y").summary.excluded) == ["ref"]


def high(frame):
    return frame["y"] > 50


LEAKS = {
    "rescaled": (lambda f: f.assign(z=f["y"] * 1.25), ("z",)),
    "curved": (lambda f: f.assign(z=np.exp(f["y"] / 9)), ("z",)),
    "sum": (lambda f: f.assign(y=f["a"] + f["b"]), ("a", "b")),
    "weighted sum": (lambda f: f.assign(y=(0.3 * f["a"] - 2 * f["c"]).round(2)), ("a", "c")),
    "small difference": (
        lambda f: f.assign(cost=f["b"] * 90, sales=f["b"] * 90 + f["y"]).drop(columns="b"),
        ("cost", "sales"),
    ),
    "sum with gaps": (lambda f: f.assign(y=f["a"] + f["b"], a=f["a"].mask(f["c"] > 60)), ("a", "b")),
    "renamed class": (lambda f: f.assign(z=np.where(high(f), "won", "lost"), y=high(f)), ("z",)),
    "cut-off": (lambda f: f.assign(z=f["y"], y=f["y"] > 75), ("z",)),
    "filled in afterwards": (lambda f: f.assign(z=f["b"].where(high(f)), y=high(f)), ("z",)),
    "pass mark": (lambda f: f.assign(y=f["a"] + f["b"] > 100), ("a", "b")),
}


@pytest.mark.parametrize("name", LEAKS)
@pytest.mark.many_cases
def test_a_leak_is_left_out_until_the_user_puts_it_back(name, base, load, notice):
    make, columns = LEAKS[name]
    frame = make(base)
    dataset = load(frame, target="y")
    leak = notice(dataset, "possible_leak")
    assert (leak.columns, leak.severity, leak.applied) == (columns, "info", {"exclude": list(columns)})
    assert set(dataset.features) == set(frame) - {"y", *columns}
    kept = load(frame, target="y", **leak.undo)
    assert set(kept.features) == set(frame) - {"y"}
    assert notice(kept, "possible_leak").severity == "warning"
    assert not notice(load(frame, target="y", **leak.applied), "possible_leak")


def test_a_strong_predictor_is_no_leak(base, rng, load, notice):
    frame = base.assign(z=base["y"] + rng.normal(0, 3, ROWS))
    assert frame["z"].corr(frame["y"]) > 0.97
    assert not notice(load(frame, target="y"), "possible_leak")
    assert not notice(load(frame.assign(y=high(frame)), target="y"), "possible_leak")
    far_apart = base.assign(z=base["b"] + 70 * high(base), y=high(base))
    assert not notice(load(far_apart, target="y"), "possible_leak")


@pytest.mark.parametrize(
    ("name", "effect", "by"),
    [("patient_id", 20, "subject"), ("patient_id", 0, "row"), ("v7", 20, "row"), ("v7", 0, None)],
)
def test_a_key_divides_the_rows_where_it_matters_and_is_otherwise_a_note(name, effect, by, base, rng, load, notice):
    subject = np.arange(ROWS) // 15
    frame = base.assign(**{name: subject, "y": base["y"] + rng.normal(0, effect, 40)[subject]})
    dataset = load(frame, target="y")
    key = notice(dataset, "possible_group")
    assert (dataset.summary.by, key and key.severity) == (by or "row", by and "info")
    if key:
        grouped = load(frame, target="y", **key.applied or key.remedies[0].changes)
        np.testing.assert_array_equal(grouped.groups, subject)
        assert not notice(grouped, "possible_group")


def test_a_diagnosis_for_each_patient_is_a_key_and_not_a_leak(base, rng, load, notice):
    subject = rng.integers(0, 40, ROWS)
    frame = base.assign(patient=subject, weight=rng.normal(70, 9, 40)[subject], y=(rng.random(40) < 0.5)[subject])
    dataset = load(frame, target="y", exclude=["patient"])
    assert notice(dataset, "possible_group").applied == {"group": "patient"}
    assert not notice(dataset, "possible_leak")


def test_a_file_sorted_by_a_strong_feature_has_no_key(base, load, notice):
    frame = base.assign(patient_age=base["a"].round()).sort_values("patient_age")
    assert not notice(load(frame, target="y"), "possible_group")


def test_copies_are_held_together_kept_apart_or_dropped(base, load, notice):
    frame = pd.concat([base, base[:50]]).assign(row=np.arange(ROWS + 50))
    together = load(frame, target="y")
    copies = notice(together, "duplicate_rows")
    assert together.groups.tolist() == [*range(ROWS), *range(50)]
    apart, dropped = (load(frame, target="y", **changes) for changes in (copies.undo, copies.remedies[0].changes))
    assert (apart.summary.rows, apart.groups, notice(apart, "duplicate_rows").severity) == (650, None, "warning")
    assert (dropped.summary.dropped, dropped.source_rows.tolist()) == ({"repeated row": 50}, list(range(600)))
    assert load(frame, target="y", time="row", duplicates="together").groups is None


def test_rows_that_match_by_chance_stay_apart_with_or_without_names(rng, load, notice):
    people = pd.DataFrame(rng.integers(0, 4, (ROWS, 4)), columns=["a", "b", "c", "y"])
    named = people.assign(name=[f"Person-{at}" for at in range(ROWS)])
    for frame, why in ((people, "chance explains"), (named, 'differ in "name"')):
        dataset = load(frame, target="y")
        matches = notice(dataset, "duplicate_rows")
        assert (dataset.groups, matches.severity) == (None, "info") and why in matches.message


def test_copies_of_free_text_stay_together_though_it_is_the_only_feature(rng, load):
    words = [
        "the",
        "parcel",
        "came",
        "late",
        "and",
        "broken",
        "but",
        "staff",
        "were",
        "very",
        "kind",
        "about",
        "my",
        "refund",
    ]
    texts = pd.DataFrame(
        {"review": [" ".join(rng.choice(words, 9)) for _ in range(200)], "y": rng.integers(2, size=200)}
    )
    assert load(pd.concat([texts, texts[:50]]), target="y").groups.tolist() == [*range(200), *range(50)]


def test_a_copy_under_another_subject_joins_the_two_groups(base, load):
    frame = pd.concat([base, base[:1]]).assign(who=np.arange(ROWS + 1) // 10)
    groups = load(frame, target="y", group="who", duplicates="together").groups
    assert (groups[-1], len(set(groups))) == (groups[0], 60)


def test_a_code_for_missing_is_found_and_cleared_only_where_it_is_one(base, load, notice):
    frame = base.assign(balance=np.linspace(-599.5, 599.5, ROWS))
    frame.loc[:9, "y"], frame.loc[20:29, "b"], frame.loc[40:49, "c"] = -200, -200, 999
    frame.loc[60:69, "balance"] = -200
    cleared = load(frame, target="y")
    code = notice(cleared, "possible_missing_code")
    assert (code.severity, code.columns) == ("info", ("y", "b", "c"))
    kept = load(frame, target="y", **code.undo)
    assert (kept.summary.rows, kept.y.min(), kept.features["c"].max()) == (ROWS, -200, 999)
    assert cleared.summary.dropped == {"missing target": 10}
    assert cleared.features.isna().sum().to_dict() == {"a": 0, "b": 10, "c": 10, "balance": 0}
    assert load(frame, target="y", missing_codes=["-200"]).features["balance"].isna().sum() == 10


def test_the_smallest_engine_is_no_code(base, rng, load, notice):
    frame = base.assign(engine=rng.choice([998, 1197, 1498, 1995], ROWS), built=rng.choice([999, 1990, 2020], ROWS))
    assert notice(load(frame, target="y"), "possible_missing_code").columns == ("built",)


def test_dates_suggest_a_split_by_time(orders, load, notice):
    hint = notice(load(orders.assign(birth_date=orders["day"]), target="paid"), "possible_time")
    assert hint.columns == ("day",)
    assert not notice(load(orders, **hint.remedies[0].changes), "possible_time")


def test_notices_ignore_column_order_and_every_remedy_is_valid(base, rng, load):
    frame = base.assign(
        z=base["y"] * 2,
        row=np.arange(ROWS),
        user_id=rng.integers(0, 50, ROWS),
        day=pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 99, ROWS), "D"),
        b=base["b"].mask(base["b"] > 65, -999),
    )
    frame = pd.concat([frame, frame[:30]])
    settings = Settings(target="y", method="fixed", replace=True)
    notices = load(frame, target="y").notices
    assert notices == load(frame.iloc[:, ::-1], target="y").notices
    codes = {"possible_leak", "possible_id", "possible_group", "possible_time", "possible_missing_code"}
    assert codes | {"duplicate_rows"} <= {notice.code for notice in notices}
    for remedy in (remedy for notice in notices for remedy in notice.remedies):
        assert settings.change(**json.loads(json.dumps(remedy.changes))) != settings
