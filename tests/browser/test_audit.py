import io
import zipfile

import numpy as np
import pandas as pd
from playwright.sync_api import expect


def test_from_a_flattering_split_to_a_sound_ones_files(visit, made_up, open_offline):
    rows = made_up(600, "regression").assign(patient=np.arange(600) % 50)
    rows["outcome"] += 3 * np.random.default_rng(0).normal(size=50)[rows["patient"]]
    train, test = rows[:480], rows[480:].assign(b=rows["b"] + 1)
    analyst = visit()
    analyst.go_to("Is our split sound?")
    analyst.upload("old_train.csv", train.to_csv(index=False).encode())
    analyst.sees("Training file: old_train.csv")
    analyst.upload("old_test.csv", test.to_csv(index=False).encode())
    analyst.sees("Test file: old_test.csv")
    analyst.unfold("A validation file")
    analyst.choose("Model", "Linear model")
    analyst.throttle()
    analyst.press("Check the split")
    analyst.sees("50 of 50 test patients are also in training")
    analyst.chart("shift-0")
    report, trouble = open_offline(analyst.download("Download the report"))
    expect(report.locator("h1")).to_contain_text("50 of 50 test patients")
    expect(report.locator("#shift0 .trace").first).to_be_attached()
    assert not trouble

    analyst.press("Study all the rows")
    analyst.sees("all_rows.csv, 600 rows: Linear model predicts")
    analyst.go_to("Report and files")
    files = analyst.split()
    patients = [set(pd.read_csv(io.StringIO(files[f"{part}.csv"]))["patient"]) for part in ("train", "test")]
    assert patients[1] and not patients[0] & patients[1]


def test_a_split_by_subjects_and_time_is_handed_over_ready_made(visit, made_up):
    rows = made_up(600, "regression").assign(patient=np.arange(600) % 20)
    rows["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(600) // 20, "D")
    rows = rows.sample(frac=1, random_state=0)[["patient", "day", "a", "b", "outcome"]]
    analyst = visit()
    analyst.go_to("Is our split sound?")
    analyst.upload("all.csv", rows.assign(set=["train"] * 480 + ["test"] * 120).to_csv(index=False).encode())
    analyst.sees("Training file: all.csv")
    analyst.choose("Subject, if rows share one", "patient")
    analyst.unfold("A validation file")
    analyst.choose("Model", "Linear model")
    analyst.press("Check the split")
    analyst.sees("20 of 20 test patients are also in training")
    analyst.unfold("What was decided")
    analyst.press("Check it by time")
    analyst.sees("on new patients and on later rows")
    analyst.press("Study all the rows")
    analyst.sees("for new subjects in the future")
    analyst.go_to("Report and files")
    with zipfile.ZipFile(io.BytesIO(analyst.download("Download the split"))) as archive:
        train, test = (pd.read_csv(archive.open(f"{part}.csv")) for part in ("train", "test"))
    assert not set(train["patient"]) & set(test["patient"]) and train["day"].max() < test["day"].min()
