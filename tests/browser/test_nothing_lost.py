"""Finished work and choices survive what an analyst does next."""

import io
import json

import numpy as np
import pandas as pd
from playwright.sync_api import expect

STUDY = "data.csv, 600 rows: Linear model predicts"


def test_a_study_outlives_a_cancelled_comparison_and_an_unreadable_file(visit, server_with_brake, brake, made_up):
    analyst = visit(server_with_brake)
    analyst.finish(made_up())
    before = analyst.saved()

    analyst.go_to("Or a different model?")
    analyst.choose("Models to compare", "Random forest")
    analyst.page.keyboard.press("Escape")
    with brake.held():
        analyst.press("Compare")
        expect(analyst.main).to_contain_text("fits done")
        expect(analyst.main).to_contain_text(STUDY)
        analyst.press("Cancel")
        analyst.sees("was cancelled, and can resume")
    assert analyst.saved() == before

    analyst.go_to("Start")
    analyst.upload("cut short.json", json.dumps(before).encode()[:500])
    analyst.sees("is damaged")
    analyst.upload("empty.csv", b"")
    analyst.sees("The file is empty")
    assert analyst.saved() == before
    assert analyst.split()["assignment.csv"].count("\n") == 601
    analyst.go_to("Data and choices")
    analyst.sees("data.csv: 600 rows")
    expect(analyst.picker("Model")).to_have_value("Linear model")


def test_choices_follow_a_corrected_header_and_separator(visit, made_up):
    analyst = visit()
    analyst.upload("data.csv", made_up().to_csv(index=False, sep="~").encode())
    analyst.sees("How the file is read")
    analyst.choose("Separator", "Add: ~", typed="~")
    analyst.sees("600 rows and 4 columns")
    analyst.choose("Target to predict", "colour")
    analyst.enter("Rows of column names", "0")
    analyst.sees('In force: the target "column_3"')
    analyst.enter("Rows of column names", "1")
    expect(analyst.picker("Target to predict")).to_have_value("colour")
    analyst.choose("Separator", "pipe")
    analyst.sees('Set aside, as they do not apply: the target "colour"')
    analyst.choose("Separator", "Add: ~", typed="~")
    expect(analyst.picker("Target to predict")).to_have_value("colour")


def test_each_sheet_keeps_its_own_choices(visit, made_up):
    workbook = io.BytesIO()
    with pd.ExcelWriter(workbook) as writer:
        made_up(200).to_excel(writer, sheet_name="First", index=False)
        made_up(150).drop(columns="b").to_excel(writer, sheet_name="Second", index=False, startrow=2)
    analyst = visit()
    analyst.upload("data.xlsx", workbook.getvalue())
    analyst.sees("200 rows and 4 columns")
    analyst.unfold("Missing values")
    analyst.enter("Values that stand for missing", "b=0; a=1; -1")
    analyst.unfold("How the file is read")
    analyst.enter("Lines above the table", "0")
    analyst.choose("Sheet", "Second")
    analyst.sees("150 rows and 3 columns")
    analyst.sees('do not apply: "b=0" as missing and "-1" as missing')
    expect(analyst.box("Values that stand for missing")).to_have_value("a=1")
    expect(analyst.box("Lines above the table")).to_have_value("")
    analyst.choose("Sheet", "First")
    expect(analyst.box("Values that stand for missing")).to_have_value("b=0; a=1; -1")


def test_a_bad_entry_stays_editable_and_lists_mean_what_they_say(visit, made_up):
    frame, analyst = made_up(task="regression"), visit()
    frame.loc[:9, "outcome"], frame.loc[10:29, "outcome"] = -200, -999
    analyst.upload_table(frame)
    analyst.unfold("Missing values")
    analyst.enter("Values that stand for missing", "age=0")
    expect(analyst.main.get_by_test_id("stExpander").first).to_contain_text('There is no column "age"')
    expect(analyst.box("Values that stand for missing")).to_have_value("age=0")
    expect(analyst.main.get_by_role("button", name="Run the study")).to_be_disabled()
    analyst.enter("Values that stand for missing", "-200, -999")
    analyst.sees("600 rows read = 570 used + 30 dropped")
    analyst.choose("Training sizes", "Typed")
    analyst.enter("Shares of the training rows", "10, 25, 50, 100")
    analyst.choose("Model", "Linear model")
    analyst.press("Run the study")
    analyst.sees("data.csv, 570 rows")
    assert [size["fraction"] for size in analyst.saved()["training_curve"]] == [0.1, 0.25, 0.5, 1]


def test_eighty_columns_are_edited_in_bulk_and_without_losing_ones_place(visit, made_up):
    names = [f"{kind}_{number}" for kind in ("sensor", "survey") for number in range(38)]
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 76)).round(2), columns=names)
    analyst = visit()
    analyst.upload_table(noise.join(made_up(200)))
    analyst.sees("79 of 80 columns are used")
    editor = analyst.main.locator(".dvn-scroller").first
    editor.scroll_into_view_if_needed()
    analyst.stands_still(editor)
    editor.evaluate("editor => editor.scrollTop = 35 * 50")
    analyst.stands_still(editor)
    for used, line in ((78, 2), (77, 4)):
        editor.click(position={"x": 40, "y": 35 * line + 17})
        analyst.sees(f"{used} of 80 columns are used")
    assert editor.evaluate("editor => editor.scrollTop") == 35 * 50
    analyst.enter("Find columns", "sensor")
    analyst.press("Leave out these 38")
    analyst.sees("39 of 80 columns are used")
    analyst.enter("Find columns", "")
    analyst.press("Use all")
    analyst.sees("79 of 80 columns are used")


def test_the_plan_outlives_a_reload_and_refuses_an_auc_below_guessing(visit):
    analyst = visit()
    analyst.go_to("Size without training")
    analyst.main.get_by_role("tab", name="I have no data yet").click()
    analyst.enter("Share of rows that are events (the prevalence)", "0.018")
    analyst.enter("Margin wanted for AUC (±)", "0.05")
    analyst.page.reload()
    expect(analyst.main.get_by_text("Collect 4,252 test rows")).to_be_visible()
    analyst.enter("AUC expected on the test", "0.3")
    analyst.sees("An AUC of 0.3 is worse than guessing")
    expect(analyst.main).not_to_contain_text("test rows,")
