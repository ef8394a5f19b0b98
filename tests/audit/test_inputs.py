"""The forms in which a split arrives."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest

from splitsize_core import SplitsizeError
from splitsize_core.api.audit.parts import as_one_file
from splitsize_core.api.audit.split_audit import open_split
from splitsize_core.api.data import prepare, read_table
from splitsize_core.settings import Settings


@pytest.mark.slow
def test_order_case_and_format_make_no_difference(audit, parts, tmp_path):
    days = pd.to_datetime("2023-01-01") + pd.to_timedelta(np.arange(1_000) * 7 % 300, unit="D")
    train, test = (part.assign(day=days[part.index]) for part in parts)
    test = pd.concat([test, train[:10]])
    expected = audit(train, test)
    other = test.rename(columns=str.upper).iloc[:, ::-1]
    train.to_csv(tmp_path / "train.csv", index=False)
    other.to_csv(tmp_path / "test.csv", index=False, sep=";", decimal=",", date_format="%d.%m.%Y")
    other.to_parquet(tmp_path / "test.parquet")
    other.to_excel(tmp_path / "test.xlsx", index=False)
    for name in ("test.csv", "test.parquet", "test.xlsx"):
        found = audit(tmp_path / "train.csv", tmp_path / name)
        assert found.score == pytest.approx(expected.score)
        assert [each.message for each in found.notices] == [each.message for each in expected.notices]


@pytest.mark.parametrize(
    ("column", "labels"), [("Split", ("Train", " test set")), ("is_test", (0, 1)), ("is_train", (True, False))]
)
@pytest.mark.many_cases
def test_a_part_column_gives_the_same_answer(audit, parts, column, labels):
    rows = pd.concat([part.assign(**{column: label}) for part, label in zip(parts, labels, strict=True)])
    assert audit(rows, part_column=column.lower()).verdict == audit(*parts).verdict


@pytest.mark.parametrize("blank", [False, True])
def test_a_test_set_without_a_target_gets_the_other_checks(audit, visits, notice, blank):
    test = visits[480:].assign(dose=visits["dose"] + 1, outcome=np.nan)
    found = audit(visits[:480], test if blank else test.drop(columns="outcome"))
    assert not found.sound and found.score is None and found.margin is None and found.fair_score.mean < 0.1
    assert notice(found, "feature_shift") and notice(found, "no_target") and not notice(found, "columns_differ")


def test_an_index_saved_with_each_file_is_neither_feature_nor_key(audit, parts):
    numbered = [part.assign(id=np.arange(len(part))) for part in parts]
    assert audit(*numbered).verdict == audit(*parts).verdict


def test_columns_that_differ_are_named(audit, parts, notice):
    train, test = parts
    assert notice(audit(train, test.drop(columns="b").assign(c=1)), "columns_differ").columns == ("b", "c")
    assert audit(train, test.drop(columns="b"), exclude="B").sound
    worded = test.assign(b=np.where(test["b"] > 0, "high", "low"))
    assert '"b" holds numbers in the training set, and text' in notice(audit(train, worded), "columns_differ").message


@pytest.mark.parametrize(
    ("change", "why"),
    [
        (lambda test: test[:3], "It takes 10 rows"),
        (lambda test: test[test["outcome"] == "no"], "the same target"),
        (lambda test: test.assign(outcome=test["outcome"] + "."), "no class in common"),
    ],
)
def test_a_test_set_that_gives_no_score_says_why(audit, parts, notice, change, why):
    found = audit(parts[0], change(parts[1]))
    assert found.score is None and why in notice(found, "not_scored").message
    assert "sound" not in found.verdict
    json.dumps(found.to_dict(), allow_nan=False)


def test_bad_input_gets_a_plain_message(audit, parts):
    train, test = parts
    for message, arguments, options in (
        ("same file is given twice", (train, train.copy()), {}),
        ("no column in common", (train, test.add_prefix("other_")), {}),
        ("no values in the training set", (train.assign(outcome=None), test), {}),
        ('no column "outcome"', (train.drop(columns="outcome"), test), {}),
        ("must be in every part", (train, test.drop(columns="colour")), {"group": "colour"}),
        ("one table and its part column", (train,), {}),
        ("one table and its part column", (train, test), {"part_column": "colour"}),
        ('must say "train"', (train,), {"part_column": "colour"}),
        ("The test set: .* no rows", (train, test[:0]), {}),
        ("An option must be", (train, test), {"grid": "0.5"}),
    ):
        with pytest.raises(SplitsizeError, match=message):
            audit(*arguments, **options)


def test_the_report_keeps_text_as_text(audit, parts, tmp_path):
    name = "<img src=x onerror=alert(1)>"
    train, test = (part.rename(columns={"a": name}) for part in parts)
    audit(train, test.assign(**{name: test[name] + 1}), report=tmp_path / "audit.html")
    page = (tmp_path / "audit.html").read_text(encoding="utf-8")
    assert "This split is sound" in page and "&lt;img" in page and name not in page


def test_an_audit_pickles(audit, parts):
    found = audit(*parts, metric="recall", threshold=0.3)
    assert pickle.loads(pickle.dumps(found)).to_dict() == found.to_dict()
    assert found.score.mean > audit(*parts, metric="recall").score.mean


def test_no_output_replaces_an_input(audit, parts, tmp_path):
    paths = [tmp_path / "old.csv", tmp_path / "test.csv"]
    for part, path in zip(parts, paths, strict=True):
        part.to_csv(path, index=False)
    before, found = paths[1].read_bytes(), audit(*paths)
    study = found.study(grid=(0.5, 1), jobs=1).revise(margin=0.05)
    for write, place in ((found.write_report, paths[1]), (study.write_split, tmp_path)):
        with pytest.raises(SplitsizeError, match="is the input file"):
            write(place, overwrite=True)
    assert paths[1].read_bytes() == before


@pytest.mark.parametrize("second", ["test.csv", "test.parquet"])
def test_all_the_rows_as_one_file_read_back_the_same(parts, tmp_path, second):
    days = pd.to_datetime("2023-01-01") + pd.to_timedelta(np.arange(1_000) * 7 % 300, unit="D")
    train, test = (part.assign(day=days[part.index]) for part in parts)
    for part, name in ((train, "train.csv"), (test, "test.csv")):
        part.to_csv(tmp_path / name, index=False, sep=";", decimal=",", date_format="%d/%m/%Y")
    test.to_parquet(tmp_path / "test.parquet")
    settings = Settings(target="outcome")
    split = open_split({"train": tmp_path / "train.csv", "test": tmp_path / second}, None, settings, None)
    content, reading = as_one_file(split.table)
    settings = settings.change(**reading)
    found = prepare(read_table(content, settings), settings).features
    assert np.array_equal(found["a"], pd.concat(parts)["a"]) and np.array_equal(found["day"], days)
