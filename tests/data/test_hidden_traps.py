"""Subjects, leaks and slips that no single column shows, and the look-alikes that must raise no alarm."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from splitsize_core.api.data import source_column

ROWS = 300
SUBJECT, VISIT = np.divmod(np.arange(ROWS), 5)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def noise(rng):
    return pd.DataFrame(rng.normal(50, 10, (ROWS, 2)).round(2), columns=["a", "b"])


@pytest.fixture
def visits(noise, rng):
    """Five rows for each subject, who is either ill or well."""
    return noise.assign(y=rng.choice(["ill", "well"], ROWS // 5)[SUBJECT])


def same_division(found, expected):
    return pd.factorize(found)[0].tolist() == pd.factorize(expected)[0].tolist()


KEYS = (
    *("{s}_{v}", "M{s:02}-{v}", "phon_R01_S{s:02}_{v}", "scans/{s}_{v}.png", "visit{v}_P{s}", "S{s}T{v}"),
    *("P{s}{letter}", "{hashed:x}_{v}", "{s}.{v}", "1{s:02}0{v}", "P{s}_{serial}", "{hashed:x}-{v}.wav"),
)


@pytest.mark.parametrize("form", KEYS)
@pytest.mark.many_cases
def test_a_subject_inside_an_id_is_found_and_split_by(form, visits, load, notice):
    ids = [
        form.format(s=s + 1, v=v + 1, letter="abcde"[v], hashed=(s + 1) * 2654435761 % 2**32, serial=9000 + 5 * s + v)
        for s, v in zip(SUBJECT, VISIT, strict=True)
    ]
    frame = visits.assign(sample_id=ids).sample(frac=1, random_state=0)
    content = frame.to_csv(index=False)
    grouped = load(content, target="y")
    key = notice(grouped, "possible_group")
    assert same_division(grouped.groups, SUBJECT[frame.index])
    assert source_column(grouped.table, grouped.summary.group) == "sample_id"
    assert list(grouped.features) == ["a", "b"]
    assert load(content, target="y", **key.undo).groups is None
    [remedy] = notice(load(content, target="y", group="sample_id"), "possible_group").remedies
    assert remedy.changes["group"] == key.applied["group"]


@pytest.mark.parametrize("form", ["INV-2024-{row:05}", "{digits}-Z{row}", "{land}-{row}", "{row}"])
def test_an_ordinary_id_hides_no_subject_even_in_a_sorted_file(form, noise, rng, load, notice):
    land = rng.integers(0, 15, ROWS)
    frame = noise.assign(land=[f"{'ABCDEFGHIJKLMNO'[at]}x" for at in land], y=rng.normal(land / 4)).sort_values("y")
    ids = [form.format(row=1000 + row, digits=rng.integers(400), land=land) for row, land in enumerate(frame["land"])]
    key = notice(load(frame.assign(order_id=ids), target="y"), "possible_group")
    assert key is None or key.columns == ("land",)


def test_the_class_within_a_files_name_is_no_subject(noise, load, notice):
    y = [f"{letter}at" for letter in "bcefhmoprstv"] * (ROWS // 12)
    frame = noise.assign(file=[f"{label}_{row // 12}.jpg" for row, label in enumerate(y)], y=y)
    assert not notice(load(frame), "possible_group")


def test_a_class_made_of_categories_is_found_among_few_hidden_subjects(noise, load, notice):
    mouse, trial = np.divmod(np.arange(ROWS), 10)
    parts = {name: np.where(mouse >> bit & 1, "u", "v") for bit, name in enumerate("pqr")}
    dataset = load(noise.assign(mouse=[f"{m}_{t}" for m, t in zip(mouse, trial, strict=True)], **parts, y=mouse % 8))
    assert notice(dataset, "possible_leak").columns == ("p", "q", "r")
    assert notice(dataset, "possible_group").columns == ("mouse (without last part)",)


def test_a_subject_named_only_on_its_first_row_is_found(visits, load):
    frame = visits.assign(patient=np.where(VISIT == 0, SUBJECT + 100.0, np.nan))
    assert load(frame, target="y").groups.tolist() == SUBJECT.tolist()


def test_merged_cells_give_their_value_to_every_row_but_titles_and_notes_stay_one_cell(visits, load, notice):
    sheet = openpyxl.Workbook().active
    sheet["B2"] = "Trial of 2024"
    sheet.merge_cells("B2:E2")
    for row in (["patient", *visits], *([f"P{s}", *row] for s, row in zip(SUBJECT, visits.to_numpy(), strict=True))):
        sheet.append([None, *row])
    for top in range(4, ROWS + 4, 5):
        sheet.merge_cells(f"B{top}:B{top + 4}")
        sheet.merge_cells(f"E{top}:E{top + 4}")
    sheet.append([None, "Source: the ward's own records"])
    sheet.merge_cells(f"B{ROWS + 4}:E{ROWS + 4}")
    sheet.parent.save(out := io.BytesIO())
    dataset = load(out.getvalue())
    assert dataset.summary.dropped == {"note or comment": 1}
    assert load(out.getvalue(), by="row").features["patient"].tolist() == [f"P{s}" for s in SUBJECT]
    assert notice(dataset, "possible_group").applied == {"group": "patient"}


@pytest.mark.parametrize("as_text", [True, False])
def test_keys_too_long_for_a_float_stay_apart(as_text, visits, load, notice):
    frame = visits.assign(account=7_310_000_000_000_000_000 + SUBJECT)
    dataset = load(frame.to_csv(index=False) if as_text else frame, target="y")
    assert notice(dataset, "possible_group").applied == {"group": "account"}
    assert dataset.groups.tolist() == SUBJECT.tolist()


def test_huge_amounts_are_still_numbers(visits, rng, load):
    frame = visits.assign(wei=[str(int(amount)) for amount in 10 ** rng.uniform(15, 20, ROWS)])
    assert load(frame, target="y").summary.features["wei"] == "number"


def test_a_subject_with_most_of_the_rows_gets_a_warning(visits, load, notice):
    frame = visits.assign(customer_id=np.maximum(SUBJECT, 35))
    assert notice(load(frame, target="y"), "possible_group")
    dominant = notice(load(frame, target="y", group="customer_id"), "dominant_group")
    assert '"35", in "customer_id" holds 180 of the 300 rows' in dominant.message
    rest = load(frame, target="y", group="customer_id", **dominant.remedies[0].changes)
    assert (rest.summary.rows, notice(rest, "dominant_group")) == (120, None)


MARKS = {
    "an amount": lambda f, some: f["a"].where(some),
    "a reason": lambda f, some: pd.Series(np.where(f["a"] > 50, "price", "moved")).where(some),
    "a date": lambda f, some: (pd.Timestamp("2024-01-01") + pd.to_timedelta(f["a"].round(), "D")).where(some),
    "a gap": lambda f, some: f["a"].mask(some),
    "not zero": lambda f, some: f["a"].where(some, 0),
}


@pytest.mark.parametrize("name", MARKS)
def test_a_field_that_marks_one_class_is_a_leak(name, noise, rng, load, notice):
    frame = noise.assign(y=rng.choice(["yes", "no"], ROWS, p=[0.35, 0.65]))
    some = rng.random(ROWS) < 0.65
    leak = notice(load(frame.assign(z=MARKS[name](frame, some & (frame["y"] == "yes"))), target="y"), "possible_leak")
    assert leak.applied == {"exclude": ["z"]}
    assert 'only where "y" is "yes"' in leak.message
    more_often = rng.random(ROWS) < np.where(frame["y"] == "yes", 0.6, 0.15)
    assert not notice(load(frame.assign(z=MARKS[name](frame, more_often)), target="y"), "possible_leak")


def test_a_field_filled_just_where_an_amount_is_due_is_a_leak(noise, rng, load, notice):
    due = rng.random(ROWS) < 0.4
    frame = noise.assign(reason=np.where(due, "fire", None), y=np.where(due, rng.lognormal(size=ROWS), 0))
    assert notice(load(frame), "possible_leak").columns == ("reason",)
    assert not notice(load(frame.assign(reason=frame["reason"].where(frame["a"] > 50))), "possible_leak")


COMBINED = {
    "one class for each": (lambda f: f["p"] + f["q"] + f["r"].astype(str), ("p", "q", "r")),
    "either but not both": (lambda f: (f["p"] == "u") ^ (f["q"] == "u"), ("p", "q")),
    "all three": (lambda f: (f["p"] == "u") & (f["q"] == "u") & (f["r"] > 0), ("p", "q", "r")),
}


@pytest.mark.parametrize("name", COMBINED)
def test_a_class_made_of_categories_is_a_leak(name, noise, rng, load, notice):
    make, columns = COMBINED[name]
    frame = noise.assign(**{name: rng.choice(["u", "v"], ROWS) for name in "mnopq"}, r=rng.integers(0, 3, ROWS))
    y = make(frame)
    assert notice(load(frame.assign(y=y)), "possible_leak").columns == columns
    noisy = y.mask(rng.random(ROWS) < 0.15, rng.permutation(y.to_numpy(copy=True)))
    assert not notice(load(frame.assign(y=noisy)), "possible_leak")


def test_a_class_spread_over_indicator_columns_is_a_leak(noise, rng, load, notice):
    y = pd.Series(rng.choice(list("pqrstu"), ROWS))
    leak = notice(load(noise.join(pd.get_dummies(y, dtype=int)).assign(y=y)), "possible_leak")
    assert len(set(leak.columns) & set("pqrstu")) >= 5


@pytest.mark.parametrize(("column", "slips"), [("b", [15230]), ("b", [-612.5]), ("b", [5e3, 7e200]), ("y", [4999.5])])
def test_a_wild_cell_is_named_with_its_row(column, slips, noise, rng, load, notice):
    frame = noise.assign(y=noise["a"] + rng.normal(0, 9, ROWS))
    frame.loc[3, "y"] = np.nan
    frame.loc[[77, 40][-len(slips) :], column] = slips
    wild = notice(load(frame), "wild_value")
    assert f'in "{column}", row 41 ' in wild.message
    cleared = load(frame, **wild.remedies[0].changes)
    assert not notice(cleared, "wild_value")
    assert cleared.features.count()["b"] == ROWS - 1 - len(slips)


@pytest.mark.slow
def test_a_wide_table_needs_a_larger_gap_to_call_a_value_wild(rng, load, notice):
    wide = pd.DataFrame(rng.normal(size=(60, 2_500))).add_prefix("x").assign(y=rng.random(60))
    wide.loc[5, ["x1", "x2"]] = 40, 4_000
    assert notice(load(wide[["x1", "x2", "y"]]), "wild_value").columns == ("x1", "x2")
    assert notice(load(wide), "wild_value").columns == ("x2",)


def test_long_tails_are_not_wild(rng, load, notice):
    amounts = pd.DataFrame(rng.lognormal(0, np.linspace(0.5, 2, 60), (ROWS, 60))).add_prefix("x")
    assert not notice(load(amounts.assign(rare=np.arange(ROWS) == 7, y=rng.random(ROWS))), "wild_value")


@pytest.mark.parametrize(
    ("form", "exclude"), [("it broke after {} days", []), ("it broke after {} days", ["text"]), ("Kim{}", [])]
)
def test_rows_that_differ_in_their_text_are_not_dropped_as_copies(form, exclude, rng, load):
    frame = pd.DataFrame({"colour": rng.choice(["red", "blue"], ROWS), "text": list(map(form.format, range(ROWS)))})
    frame["y"] = rng.choice(["liked", "disliked"], ROWS)
    assert load(frame, duplicates="drop", exclude=exclude).summary.rows == ROWS
    twice = load(pd.concat([frame, frame[:7]]), duplicates="drop", exclude=exclude)
    assert twice.summary.dropped == {"repeated row": 7}
