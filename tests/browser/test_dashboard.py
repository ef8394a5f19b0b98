import io
import re
import zipfile

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from splitsize_core import analyze

STUDY_PAGES = ("Why not 75/25?", "Would more data help?", "Or a different model?", "Report and files", "Why 80/20?")
ODD = "**b** <i>x</i> $x$ `c` [l](u) :red[r] www.a.io"


def plotted(chart, name):
    return chart.evaluate("(chart, name) => chart.data.find(trace => trace.name === name).y", name)


def test_from_an_upload_to_the_verdict_the_charts_and_the_files(visit, server, made_up, open_offline):
    expected, analyst = analyze(made_up(2_000), "outcome", model="linear"), visit()
    analyst.study(made_up(2_000))
    analyst.sees("Train on 1,200 rows, choose the model on 400 and test on 400")
    training, holdout = analyst.chart("training_curve"), analyst.chart("holdout_curve")
    assert np.allclose(plotted(training, "Linear model"), expected.training_curve["mean"])
    assert np.allclose(plotted(holdout, "Average test"), expected.holdout_curve["mean"])
    expect(training).to_contain_text("95% confidence band")
    expect(holdout).to_contain_text("Recommended: 400 rows")

    analyst.page.get_by_role("slider").press("End")
    analyst.sees("test on 100,")
    analyst.page.reload()
    analyst.sees("test on 100,")

    analyst.go_to("Why not 75/25?")
    analyst.press("Adopt this split")
    analyst.sees("Adopted")
    analyst.go_to("Report and files")
    with zipfile.ZipFile(io.BytesIO(analyst.download("Download the split"))) as archive:
        assert [len(pd.read_csv(archive.open(name))) for name in archive.namelist()] == [1_500, 500, 2_000]
    report, trouble = open_offline(analyst.download("Download the report"))
    expect(report.locator("h1")).to_contain_text("Train on 1,500 rows and test on 500")
    expect(report.locator(".js-plotly-plot:has(.trace)")).to_have_count(5)
    assert not trouble

    manager = visit()
    manager.main.get_by_text("Open a saved study").click()
    manager.upload("study.json", analyst.download("Save the study"), place=1)
    manager.sees("Train on 1,500 rows and test on 500")
    manager.go_to("Report and files")
    manager.sees("the split files need the data")
    assert all(url.startswith((server, "blob:", "data:")) for url in analyst.requests)


def test_the_example_leads_to_a_chart_with_no_further_click(visit):
    analyst = visit()
    analyst.press("Try the example")
    expect(analyst.main.locator(".js-plotly-plot").last).to_contain_text("95% confidence band")
    analyst.page.get_by_role("link", name="Start").click()
    analyst.upload("other.csv", b"")
    analyst.sees("The file is empty")


def test_a_long_run_survives_a_page_switch_and_a_refresh_and_keeps_its_curve_when_cancelled(visit, made_up):
    analyst = visit()
    analyst.upload_table(made_up(700))
    analyst.main.get_by_text("Model settings, method, repeats and seed").click()
    analyst.main.get_by_label("Repeats of each size").fill("1000")
    analyst.choose("Model", "Linear model")
    analyst.press("Run the study")
    expect(analyst.chart("so_far").locator(".point")).to_have_count(10)
    analyst.go_to("Why 80/20?")
    analyst.sees("the best training share is 0.8")
    analyst.page.get_by_role("link", name="The answer").click()
    expect(analyst.main).to_contain_text("of 45,005 fits done")
    analyst.page.reload()
    expect(analyst.main).to_contain_text("of 45,005 fits done")
    analyst.press("Cancel")
    analyst.sees("The study was cancelled, so this rests on the fits that had finished")
    assert len(plotted(analyst.chart("training_curve"), "Linear model")) == 10


def test_users_text_stays_text_on_every_page(visit, made_up, open_offline):
    frame = made_up().replace({"yes": f"yes {ODD}"})
    frame = frame.assign(**{f"leak {ODD}": frame["outcome"], f"id {ODD}": np.arange(len(frame))})
    analyst = visit()

    def check(root, *texts):
        for text in texts:
            expect(root).to_contain_text(f"{text} {ODD}")
        assert (
            not root.locator("strong, i, em, .katex, a[href='u'], a[href*='a.io'], tspan[style*='italic']")
            .filter(has_text=re.compile(r"^(b|x|l|www.a.io)$"))
            .count()
        )

    analyst.upload_table(
        frame[[*frame.columns.drop("outcome"), "outcome"]].rename(columns={"outcome": f"y {ODD}"}), "<i>x *.csv"
    )
    check(analyst.main, "y", "yes", "leak", "id")
    analyst.choose("Model", "Linear model")
    analyst.press("Run the study")
    analyst.sees("Train on")
    check(analyst.main, "y", "yes", "leak")
    for title in STUDY_PAGES[:-1]:
        analyst.go_to(title)
        check(analyst.main, "leak")
    report, trouble = open_offline(analyst.download("Download the report"))
    check(report.locator("body"), "y", "yes", "leak", "id")
    expect(report).to_have_title("How to split <i>x *.csv")
    assert not trouble

    analyst.go_to("Size without training")
    scores = pd.DataFrame({f"score {ODD}": frame["a"], "outcome": frame["outcome"]})
    analyst.upload("scores.csv", scores.to_csv(index=False).encode())
    analyst.sees("On these 600 rows")
    analyst.chart("predictions")
    check(analyst.main, "yes", "score")


def test_five_people_at_once_each_get_their_own_answer(visit, made_up):
    frames = [made_up(500 * number, seed=number) for number in range(1, 6)]
    people = [visit() for _ in frames]
    for person, frame in zip(people, frames, strict=True):
        person.upload_table(frame)
        person.choose("Model", "Linear model")
    for person in people:
        person.press("Run the study")
    for person, frame in zip(people, frames, strict=True):
        for sentence in analyze(frame, "outcome", model="linear").verdict.split(". "):
            person.sees(sentence)
    visit(people[0].page.url).sees("There is no study yet")
