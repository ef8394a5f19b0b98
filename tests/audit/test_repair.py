"""A repair passes the same audit, and every remedy can be followed."""

import numpy as np
import pandas as pd
import pytest

from splitsize_core import SplitsizeError, load_study

QUICK = {"grid": (0.5, 1), "repeats": 1, "jobs": 1, "cache": False}


def random_table(rng):
    """Some of: a key, a date, a text ID, a leak and copies."""
    count, subjects = int(rng.integers(120, 400)), int(rng.choice([3, 8, 30, 90]))
    subject = rng.integers(0, subjects, count)
    day = rng.integers(0, rng.choice([4, 40, 400]), count) + rng.choice([0, 5]) * subject
    rows = pd.DataFrame({"x": rng.normal(size=count).round(3), "colour": rng.choice(["red", "green"], count)})
    amount = (rows["x"] + rng.choice([0, 1.5]) * rng.normal(size=subjects)[subject] + rng.normal(size=count)).round(3)
    rows["outcome"] = amount if rng.random() < 0.5 else np.where(amount > amount.median(), "yes", "no")
    options = {}
    if rng.random() < 0.8:
        key = str(rng.choice(["patient", "store_id", "site", "code"]))
        rows[key] = subject if rng.random() < 0.5 else [f"S{each:03}" for each in subject]
        options |= {"group": key} if rng.random() < 0.4 else {}
    if rng.random() < 0.8:
        rows["day"] = pd.Timestamp("2021-01-13") + pd.to_timedelta(day, "D")
        options |= {"time": "day"} if rng.random() < 0.4 else {}
    if rng.random() < 0.3:
        rows["ticket"] = [f"T-{each}" for each in rng.permutation(count)]
    if rng.random() < 0.25:
        rows["result"] = rows["outcome"]
    if rng.random() < 0.2:
        blank = rng.choice(rows.columns)
        rows[blank] = rows[blank].mask(rng.random(count) < 0.05)
    order = [rng.permutation(count), np.argsort(day), np.argsort(-day), np.argsort(subject)][
        rng.choice([0, 0, 1, 2, 3])
    ]
    rows = rows.iloc[order]
    train, test = rows[: count * 3 // 4], rows[count * 3 // 4 :]
    copied = [train[:0], train[:40]][int(rng.random() < 0.25)]
    if rng.random() < 0.5:
        return pd.concat([train, copied]), test, options
    return train, pd.concat([test, copied]), options


def saved(part, path, rng):
    form = rng.choice(["csv", "european", "parquet"])
    if form == "parquet":
        part.to_parquet(path := path.with_suffix(".parquet"), index=False)
    elif form == "european":
        part.to_csv(path, index=False, sep=";", decimal=",", date_format="%d.%m.%Y")
    else:
        part.to_csv(path, index=False)
    return path


def repaired(audit, found, folder, **options):
    found.study(**QUICK).write_split(folder)
    validation = folder / "validation.csv"
    return audit(
        folder / "train.csv", folder / "test.csv", validation=validation if validation.exists() else None, **options
    )


@pytest.mark.parametrize("seed", range(24))
@pytest.mark.many_cases
@pytest.mark.slow
def test_a_repair_passes_the_same_audit(audit, tmp_path, seed):
    rng = np.random.default_rng(seed)
    train, test, options = random_table(rng)
    files = saved(train, tmp_path / "a.csv", rng), saved(test, tmp_path / "b.csv", rng)
    found = audit(*files, **options)
    if "No sound split can be offered" in found.verdict:
        with pytest.raises(SplitsizeError, match="No sound split"):
            found.study(**QUICK)
    elif not found.sound:
        again = repaired(audit, found, tmp_path / "sound", **options)
        assert again.sound, again.verdict
    for notice in found.notices if seed % 4 == 0 else ():
        for remedy in notice.remedies:
            followed = audit(*files, **options | remedy.changes)
            assert followed.to_dict()["settings"] != found.to_dict()["settings"] or "group" in remedy.changes


@pytest.fixture(scope="module")
def stores():
    """Twenty stores, each in every one of forty weeks, in random order."""
    rng = np.random.default_rng(0)
    store, week = np.divmod(np.arange(800), 40)
    rows = pd.DataFrame({"store": [f"S{each}" for each in store], "x": rng.normal(size=800).round(3)})
    rows["week"] = pd.Timestamp("2023-01-02") + pd.to_timedelta(7 * week, "D")
    rows["outcome"] = (5 * rng.normal(size=20)[store] + rows["x"] + rng.normal(size=800)).round(3)
    rows = rows.sample(frac=1, random_state=0)
    return rows[:640], rows[640:]


@pytest.mark.slow
def test_the_score_shown_does_not_depend_on_what_is_named(audit, stores):
    named = [
        {"group": "store"},
        {"time": "week"},
        {"time": "week", "series": "store"},
        {"group": "store", "time": "week"},
    ]
    plain = audit(*stores).score
    assert plain.mean > 0.9 and [audit(*stores, **options).score for options in named] == [plain] * 4


def test_subjects_and_time_are_repaired_together(audit, stores, tmp_path):
    found = audit(*stores, group="store", time="week")
    study = found.study(**QUICK)
    study.write_split(tmp_path / "first")
    study.revise(split="50/50").write_split(tmp_path / "revised")
    for folder in ("revised", "first"):
        train, test = (pd.read_csv(tmp_path / folder / f"{part}.csv") for part in ("train", "test"))
        assert not set(train["store"]) & set(test["store"]) and train["week"].max() < test["week"].min()
    # Two thirds of the stores and of the weeks for training keep the given ratio of 4 to 1.
    assert len(train) == pytest.approx(800 * 4 / 9, rel=0.1) and len(test) == pytest.approx(800 / 9, rel=0.1)
    assert (study.strategy.train, study.strategy.test) == (len(train), len(test))


@pytest.mark.slow
def test_a_series_may_be_on_both_sides_of_a_split_by_time(audit, command, notice, stores, tmp_path):
    rows = pd.concat(stores).sort_values("week")
    rows[:640].to_csv(train := tmp_path / "train.csv", index=False)
    rows[640:].to_csv(test := tmp_path / "test.csv", index=False)
    guessed = audit(train, test)
    assert guessed.sound and guessed.to_dict()["sound_design"]["series"] == "store"
    same, new = notice(audit(train, test, time="week"), "possible_series").remedies
    settled = audit(train, test, **same.changes)
    assert settled.sound and not notice(settled, "possible_series")
    assert settled.study(**QUICK).to_dict()["data"]["series"] == "store"
    assert not audit(train, test, **new.changes).sound
    flags = ("--target", "outcome", "--model", "linear", "--time", "week", "--series", "store", "--strict")
    assert command("audit", train, test, *flags)[0] == 0


def test_one_subject_as_the_test_is_scored_and_said_to_be_one(audit, stores):
    rows = pd.concat(stores)
    parts = rows[rows["store"] != "S3"], rows[rows["store"] == "S3"]
    found = audit(*parts, group="store")
    assert found.sound and found.score.mean == audit(*parts).score.mean and "The test is one subject" in found.verdict


@pytest.mark.slow
def test_too_few_subjects_for_a_repair_are_said_before_one_is_offered(command, stores, tmp_path):
    files = [tmp_path / "a.csv", tmp_path / "b.csv"]
    for part, path in zip(stores, files, strict=True):
        part[part["store"] == "S1"].to_csv(path, index=False)
    flags = ("audit", *files, "--target", "outcome", "--model", "linear", "--group", "store")
    out = " ".join(command(*flags)[1].split())
    assert "No sound split can be offered" in out and "--split-dir" not in out
    assert command(*flags, "--split-dir", tmp_path / "sound")[0] == 2
    assert command(*flags, "--split-dir", tmp_path / "sound", "--strict")[0] == 1 and not (tmp_path / "sound").exists()


@pytest.mark.slow
def test_a_leak_leaves_the_new_files(audit, parts, tmp_path):
    found = audit(*(part.assign(result=part["outcome"]) for part in parts))
    assert found.to_dict()["sound_design"]["exclude"] == ["result"]
    assert repaired(audit, found, tmp_path).sound and "result" not in pd.read_csv(tmp_path / "train.csv")
    assert "result" in found.study(exclude=["result", "a"], **QUICK).to_dict()["data"]["excluded"]


@pytest.mark.parametrize("separator", [",", ";"])
@pytest.mark.parametrize("second", ["b.parquet", "b.csv"])
@pytest.mark.many_cases
def test_limits_and_words_stay_as_typed_among_other_formats(audit, parts, tmp_path, second, separator):
    train, test = (part.assign(level=(part["a"].abs() + 3.5).round(2)) for part in parts)
    typed = train["level"].astype(str).str.replace(".", "," if separator == ";" else ".")
    typed = typed.mask(train.index % 20 == 0, "<3").mask(train.index == 1, "broken")
    decimal = "," if separator == ";" else "."
    train.assign(level=typed).to_csv(tmp_path / "a.csv", index=False, sep=separator, decimal=decimal)
    test.to_parquet(tmp_path / "b.parquet")
    test.to_csv(tmp_path / "b.csv", index=False)
    study = audit(tmp_path / "a.csv", tmp_path / second).study(**QUICK)
    study.write_split(tmp_path / "new")
    names = [path for path in (tmp_path / "new").iterdir() if path.name != "assignment.csv"]
    cells = pd.concat(pd.read_csv(path, sep=separator, dtype=str)["level"] for path in names)
    assert (cells == "<3").sum() == 38 and (cells == "broken").sum() == 1
    assert np.allclose(study.features_and_target()[0]["level"][750:], test["level"])


@pytest.mark.parametrize("in_files", [True, False])
@pytest.mark.many_cases
@pytest.mark.slow
def test_the_code_and_the_report_of_the_repaired_study_can_repeat_it(audit, visits, tmp_path, monkeypatch, in_files):
    monkeypatch.chdir(tmp_path)
    visits[:480].to_csv("tr.csv", index=False)
    visits[480:].to_csv("te.csv", index=False)
    parts = ("tr.csv", "te.csv") if in_files else (visits[:480], visits[480:])
    study = audit(*parts).study(**QUICK).revise(strategy="cv")
    ran = {} if in_files else {"study": study}
    exec(study.code, ran)
    assert ran["study"].verdict == study.verdict
    assert ran["score"] == pytest.approx(study.training_curve["mean"].iloc[-1], abs=0.1)
    study.save("study.json")
    load_study("study.json").write_report("report.html")
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "splitsize analyze" not in report and ("study = audit_split(" in report) == in_files
