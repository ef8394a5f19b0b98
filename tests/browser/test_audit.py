import io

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
