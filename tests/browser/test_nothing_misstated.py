"""What a page says is so."""

import io

import pandas as pd
from playwright.sync_api import expect

from splitsize_core.stats.metrics import METRICS

RESULT_PAGES = ("Why not 75/25?", "Would more data help?", "Or a different model?", "Why 80/20?", "Report and files")


def test_a_long_run_survives_a_refresh_and_is_partial_everywhere_once_cancelled(visit, made_up, open_offline):
    analyst = visit()
    analyst.upload_table(made_up(700))
    analyst.unfold("Model settings")
    analyst.enter("Repeats of each size", "1000")
    analyst.choose("Model", "Linear model")
    analyst.press("Run the study")
    expect(analyst.chart("so_far").locator(".point")).to_have_count(10)
    analyst.go_to("Why 80/20?")
    analyst.sees("the best training share is 0.8")
    analyst.page.get_by_role("link", name="The answer").click()
    expect(analyst.main).to_contain_text("fits done")
    analyst.page.reload()
    expect(analyst.main).to_contain_text("fits done")
    analyst.press("Cancel")
    analyst.sees("Partial result")
    expect(analyst.chart("training_curve").locator(".point")).to_have_count(10)
    for title in RESULT_PAGES:
        analyst.go_to(title)
        analyst.sees("Partial result")
        expect(analyst.main.get_by_role("button", name="Resume the study")).to_be_visible()
    report, _ = open_offline(analyst.download("Download the report"))
    expect(report.locator("body")).to_contain_text("cancelled")


def test_the_split_that_was_typed_is_adopted_shown_and_written_as_the_file_was(visit, made_up):
    analyst = visit()
    analyst.upload("data.csv", made_up().to_csv(index=False, sep=";", decimal=",").encode())
    analyst.sees("The first rows")
    analyst.choose("Model", "Linear model")
    analyst.press("Run the study")
    analyst.sees("Linear model predicts")
    analyst.go_to("Why not 75/25?")
    for ratio, sentence in {
        "65/35": "390 rows and test on 210",
        "70/20/10": "420 rows, choose the model on 120",
    }.items():
        analyst.box("Or type your own").fill(ratio)
        analyst.press("Adopt this split")
        analyst.sees(f"Adopted: {ratio}. Train on {sentence}")
    analyst.go_to("Report and files")
    parts = [analyst.split()[f"{part}.csv"] for part in ("train", "validation", "test")]
    frames = [pd.read_csv(io.StringIO(part), sep=";", decimal=",") for part in parts]
    assert [len(frame) for frame in frames] == [420, 120, 60]
    assert sorted(pd.concat(frames)["a"]) == sorted(made_up()["a"])


def test_unfinished_choices_never_run_or_pass_for_the_study(visit, made_up):
    analyst = visit()
    run = analyst.main.get_by_role("button", name="Run the study")
    analyst.upload_table(made_up().assign(outcome="no"))
    analyst.sees('"outcome" has only one class')
    analyst.go_to("Start")
    days = pd.date_range("2022-01-01", periods=600)
    analyst.upload_table(made_up().assign(ordered=days, shipped=days[::-1]))
    analyst.choose("Model", "Linear model")
    analyst.main.get_by_text("The future", exact=True).click()
    expect(run).to_be_disabled()
    analyst.go_to("The answer")
    analyst.sees('"The future" needs a column')
    expect(run).to_have_count(0)

    analyst.go_to("Data and choices")
    with analyst.answered():
        analyst.main.get_by_text("New rows like these", exact=True).click()
    f1 = f"F1 · {METRICS['f1'].question}"
    analyst.choose("Metric", f1, typed="F1")
    run.click()
    analyst.sees("for new rows like these")
    analyst.go_to("Data and choices")
    expect(analyst.picker("Metric")).to_have_value(f1)
    analyst.main.get_by_text("New subjects", exact=True).click()
    expect(run).to_be_disabled()
    analyst.go_to("The answer")
    analyst.sees("This page still shows the earlier study.")
    analyst.sees('"New subjects" needs a column')
    expect(run).to_have_count(0)

    analyst.press("Discard the changes")
    analyst.go_to("Data and choices")
    analyst.choose("Training sizes", "Typed")
    analyst.enter("Shares of the training rows", "half")
    analyst.go_to("The answer")
    analyst.sees('Correct the entry in "Shares of the training rows"')
    expect(run).to_have_count(0)


def test_a_second_tab_with_another_file_leaves_the_first_as_it_is(visit, made_up):
    first = visit()
    first.finish(made_up())
    first.go_to("Report and files")
    before = first.split()
    second = first.second_tab()
    second.sees("data.csv, 600 rows")
    second.go_to("Start")
    second.finish(made_up(400, seed=1), "other.csv")
    assert first.split() == before
    first.page.reload()
    first.sees("data.csv, 600 rows")
    second.page.reload()
    second.sees("other.csv, 400 rows")


def test_the_automatic_margin_is_a_setting_of_its_own(visit, made_up):
    analyst, rows = visit(), []
    analyst.finish(made_up(2_000))
    analyst.unfold("Three ways to evaluate")
    expect(analyst.picker("Margin wanted")).to_have_value("Automatic")
    for margin in ("0.01", "0.0375", "0.05"):
        analyst.choose("Margin wanted", "Add: 0.0375" if margin == "0.0375" else f"±{margin}", typed=margin)
        expect(analyst.picker("Margin wanted")).to_have_value(f"±{margin}")
        rows.append(int(analyst.main.inner_text().split("test set has ")[1].split()[0]))
    assert rows[0] > rows[1] > rows[2]
    analyst.choose("Margin wanted", "Add: -1", typed="-1")
    analyst.sees('"Margin wanted" must be a number above 0')
    analyst.choose("Margin wanted", "±0.01")
    assert analyst.saved()["settings"]["margin"] == 0.01
