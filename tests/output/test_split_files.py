import csv
import io

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from benchmarks.populations import Discriminant, classes
from splitsize_core import SplitsizeError
from splitsize_core.present.files.spreadsheets import safe_csv

PARTS = ("train", "validation", "test")


def read(folder, name):
    return pd.read_csv(folder / f"{name}.csv", dtype=str, keep_default_na=False)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "by", [{"duplicates": "keep"}, {"group": "shop"}, {"time": "day"}, {"duplicates": "together"}], ids=str
)
@pytest.mark.many_cases
def test_the_parts_partition_the_rows_as_advised(by, seed, made_up, quick, tmp_path):
    rng = np.random.default_rng(seed)
    frame = made_up(rng.integers(300, 900), seed=seed)
    frame = frame.assign(shop=rng.geometric(0.03, len(frame)), day=rng.integers(150, size=len(frame)))
    frame = pd.concat([frame, frame[:40]], ignore_index=True)
    frame.loc[50::37, "outcome"] = None
    frame.to_csv(tmp_path / "source.csv", index=False)
    advice = quick(tmp_path / "source.csv", seed=seed, split_dir=tmp_path, grid=(0.5, 1), **by).recommendation
    source, assigned = read(tmp_path, "source"), read(tmp_path, "assignment")
    assert assigned["row"].tolist() == [str(row + 1) for row in range(len(frame))]
    assert (assigned["part"] == "dropped").equals(frame["outcome"].isna())
    for part in PARTS:
        assert read(tmp_path, part).equals(source[assigned["part"] == part].reset_index(drop=True))
        assert len(read(tmp_path, part)) == getattr(advice, part)
    train, validation, test = (frame[assigned["part"] == part] for part in PARTS)
    assert (test["outcome"] == "yes").sum() == advice.rare_rows
    if "group" in by:
        assert [part["shop"].nunique() for part in (train, validation, test)] == list(advice.groups.values())
        assert sum(advice.groups.values()) == frame.dropna()["shop"].nunique()
    elif "time" in by:
        assert train["day"].max() < validation["day"].min() <= validation["day"].max() < test["day"].min()
    elif by["duplicates"] == "together":
        assert (assigned["part"].groupby([frame[name] for name in frame]).nunique() == 1).all()
    else:
        assert abs(advice.rare_rows - advice.test * (frame.dropna()["outcome"] == "yes").mean()) < 1


@pytest.mark.slow
def test_the_exported_test_set_scores_within_the_expected_range(quick, tmp_path):
    held, widths, errors = [], [], []
    for seed in range(60):
        rng = np.random.default_rng(seed)
        frame = classes(rng, rng.integers(400, 1_500), shares=(0.7, 0.3), apart=rng.uniform(0.8, 2.5))
        advice = quick(frame, "y", model=Discriminant(), seed=seed, split_dir=tmp_path, overwrite=True).recommendation
        train, test = (pd.read_csv(tmp_path / f"{part}.csv") for part in ("train", "test"))
        model = Discriminant().fit(train.drop(columns="y"), train["y"].to_numpy())
        score = roc_auc_score(test["y"], model.predict_proba(test.drop(columns="y"))[:, 1])
        held.append(advice.expected_low <= score <= advice.expected_high)
        widths.append((advice.expected_high - advice.expected_low) / 2)
        errors.append(score - advice.expected_score)
    assert np.mean(held) >= 0.9
    assert np.mean(widths) < 2 * 1.96 * np.std(errors)


def test_cells_stay_as_typed(quick, tmp_path):
    lines = [f'{row % 7:03}," {row * 37 % 101},50 €",{"ja" if row % 3 else "NEIN "}' for row in range(200)]
    (tmp_path / "source.csv").write_text("\n".join(["code,price ,outcome", *lines]), encoding="utf-8")
    quick(tmp_path / "source.csv", split_dir=tmp_path)
    written = pd.concat([read(tmp_path, part) for part in PARTS])
    assert sorted(written.to_numpy().tolist()) == sorted(read(tmp_path, "source").to_numpy().tolist())
    assert list(written) == ["code", "price ", "outcome"]


def test_nothing_is_overwritten_unasked(study, tmp_path):
    (tmp_path / "test.csv").write_text("mine")
    with pytest.raises(SplitsizeError, match=r"test\.csv already exists"):
        study.write_split(tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("test.csv", "mine")]
    study.write_split(tmp_path, overwrite=True)
    study.revise(parts=2).write_split(tmp_path, overwrite=True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["assignment.csv", "test.csv", "train.csv"]


def test_a_failed_write_leaves_nothing(study, tmp_path, monkeypatch):
    write = type(tmp_path).write_bytes

    def until_full(path, content):
        write(path, content[:10])
        if path.name == "test.csv":
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(type(tmp_path), "write_bytes", until_full)
    with pytest.raises(SplitsizeError, match="No space left"):
        study.write_split(tmp_path)
    assert not list(tmp_path.iterdir())


FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "\r=1", " =1", "-cmd|' /C calc'!A0", "＝1", "-1-1", "+1+A1"]
HARMLESS = ["-3", "-5%", "+4", "-1,234.50", "-1,5", "-$20", "-1e-3", "-.5", "-", "-12 kg", "-inf", "a=b", "x\r=1", ""]


def test_formulas_are_neutralised_and_counted_and_numbers_are_not():
    content, changed = safe_csv(pd.DataFrame({"=name": FORMULAS + HARMLESS, "number": -1.5}))
    header, *rows = csv.reader(io.StringIO(content.decode(), newline=""))
    assert header == ["'=name", "number"]
    assert rows == [[cell, "-1.5"] for cell in [f"'{formula}" for formula in FORMULAS] + HARMLESS]
    assert changed == len(FORMULAS) + 1


def test_the_split_and_the_tables_say_how_many_cells_changed(made_up, quick, tmp_path):
    frame = made_up().replace({"red": "=red"}).assign(**{"@same": 1})
    study = quick(frame, model=LogisticRegression())
    assert study.write_split(tmp_path) == (frame["colour"] == "=red").sum() + len(PARTS)
    assert study.write_tables(tmp_path) == 1
    assert read(tmp_path, "left_out").iloc[0, 0] == "'@same"


@pytest.mark.parametrize(("decimal", "separator"), [(",", ";"), (".", ",")])
@pytest.mark.many_cases
def test_semicolons_are_written_back_where_they_go_with_decimal_commas(decimal, separator, made_up, quick, tmp_path):
    frame = made_up()
    frame.to_csv(tmp_path / "source.csv", sep=";", decimal=decimal, index=False)
    quick(tmp_path / "source.csv", split_dir=tmp_path)
    lines = (tmp_path / "source.csv").read_text().replace(";", separator).splitlines()
    written = [line for part in PARTS for line in (tmp_path / f"{part}.csv").read_text().splitlines()[1:]]
    assert sorted(written) == sorted(lines[1:])
