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
    analyst.sees("Cross-validate on all 2,000 rows")
    training, holdout = analyst.chart("training_curve"), analyst.chart("holdout_curve")
    assert np.allclose(plotted(training, "Linear model"), expected.training_curve["mean"])
    assert np.allclose(plotted(holdout, "Average test"), expected.holdout_curve["mean"])
    expect(training).to_contain_text("95% confidence band")
    expect(holdout).to_contain_text("Best single split: 400 rows")

    chart, screen = training.bounding_box(), analyst.page.viewport_size
    assert chart["y"] + chart["height"] / 2 < screen["height"], "the first screen reaches into the chart"
    assert holdout.bounding_box()["x"] >= chart["x"] + chart["width"], "the two charts stand side by side"

    analyst.go_to("Report and files")
    folds = pd.read_csv(io.BytesIO(analyst.download("Download the folds")))
    for number, (_, held_out) in enumerate(expected.cv.split(), start=1):
        assert sorted(held_out) == list(np.flatnonzero(folds["fold"] == number))
    summary, trouble = open_offline(analyst.download("Download the summary"))
    expect(summary.locator("body")).to_contain_text("Cross-validate on all 2,000 rows")
    assert not trouble

    analyst.go_to("Why not 75/25?")
    analyst.press("Adopt this split")
    analyst.sees("Adopted")
    analyst.go_to("Report and files")
    with zipfile.ZipFile(io.BytesIO(analyst.download("Download the split"))) as archive:
        assert [len(pd.read_csv(archive.open(name))) for name in archive.namelist()] == [1_500, 500, 2_000]
    report, trouble = open_offline(analyst.download("Download the report"))
    expect(report.locator("body")).to_contain_text("Train on 1,500 rows and test on 500")
    for chart in report.locator(".plotly-graph-div").all():
        expect(chart.locator(".trace").first).to_be_attached()
    assert not trouble

    manager = visit()
    manager.upload("study.json", analyst.download("Save the study"))
    manager.sees("Train on 1,500 rows and test on 500")
    manager.go_to("Report and files")
    manager.sees("To get the folds and the split, upload data.csv again")
    assert all(url.startswith((server, "blob:", "data:")) for url in analyst.requests)


def test_the_example_leads_to_a_chart_with_no_further_click(visit):
    analyst = visit()
    analyst.throttle()
    analyst.press("Try the example")
    # This is the curve so far or, on a quick machine, already the finished one.
    expect(analyst.main.locator(".js-plotly-plot", has_text="95% confidence band").first).to_be_visible()
    analyst.page.get_by_role("link", name="Start").click()
    analyst.upload("other.csv", b"")
    analyst.sees("The file is empty")


def test_the_answers_and_their_charts_fit_a_phone(visit, made_up):
    analyst = visit(color_scheme="dark")
    analyst.finish(made_up())
    analyst.page.set_viewport_size({"width": 390, "height": 800})
    address = analyst.page.url
    overhanging = """() => [...document.querySelectorAll('main svg text, main [data-testid=stText], main button')]
        .filter(each => each.checkVisibility() && !each.closest('[role=tablist]'))
        .filter(each => { const box = each.getBoundingClientRect(); return box.left < 0 || box.right > 390 })
        .map(each => each.textContent)"""
    for name, chart in {"answer": "holdout_curve", "other_splits": "tradeoff", "more_data": "forecast"}.items():
        analyst.page.goto(address.replace("/answer", f"/{name}"))
        analyst.chart(chart)
        analyst.settle()
        analyst.page.wait_for_function(f"({overhanging})().length === 0")
    analyst.page.goto(address.replace("/answer", "/data"))
    analyst.chart("target")
    expect(analyst.main.get_by_role("button", name="Run the study")).to_be_in_viewport(ratio=1)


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
    analyst.choose("Target to predict", f"y {ODD}")
    check(analyst.main, "y", "yes", "leak", "id")
    analyst.choose("Model", "Linear model")
    analyst.press("Run the study")
    analyst.sees("How good is the model?")
    check(analyst.main, "y", "yes", "leak")
    for title in STUDY_PAGES[:-1]:
        analyst.go_to(title)
        check(analyst.main, "y")
    report, trouble = open_offline(analyst.download("Download the report"))
    check(report.locator("body"), "y", "yes", "leak", "id")
    expect(report).to_have_title(re.compile(re.escape("<i>x *.csv")))
    assert not trouble

    analyst.go_to("Size without training")
    scores = pd.DataFrame({f"score {ODD}": frame["a"], "outcome": frame["outcome"]})
    analyst.upload("scores.csv", scores.to_csv(index=False).encode())
    analyst.sees("On these 600 rows")
    analyst.chart("predictions")
    check(analyst.main, "yes", "score")


def test_a_download_arrives_over_a_slow_link_while_someone_else_runs_a_study(visit, server_with_brake, brake, made_up):
    analyst, other = visit(server_with_brake), visit(server_with_brake)
    analyst.finish(made_up())
    analyst.go_to("Report and files")
    link = analyst.page.context.new_cdp_session(analyst.page)
    link.send("Network.enable")
    speeds = {"downloadThroughput": -1, "uploadThroughput": -1}
    link.send("Network.emulateNetworkConditions", {"offline": False, "latency": 5_000, **speeds})
    addresses = []
    analyst.page.on("download", lambda download: addresses.append(download.url))
    with brake.held():
        other.study(made_up(500, seed=9))
        expect(other.main).to_contain_text("Cancel")
        files = [analyst.download(name) for name in ("Download the summary", "Download the split", "Save the study")]
        # Chromium may ask at once and delay only the answer, so each file is also asked for five seconds late.
        other.await_polls(13)
        assert [analyst.page.request.get(address).body() for address in addresses] == files
        other.press("Cancel")
    assert b"Cross-validate on all 600 rows" in files[0]


def test_five_people_at_once_each_get_their_own_answer(visit, made_up):
    frames = [made_up(200 * number, seed=number) for number in range(1, 6)]
    people = [visit() for _ in frames]
    for person, frame in zip(people, frames, strict=True):
        person.upload_table(frame)
        person.choose("Model", "Linear model")
    for person in people:
        person.press("Run the study")
    for person, frame in zip(people, frames, strict=True):
        expected = analyze(frame, "outcome", model="linear")
        person.sees(expected.verdict.split(". ")[0])
        assert np.allclose(plotted(person.chart("training_curve"), "Linear model"), expected.training_curve["mean"])
    visit(people[0].page.url).sees("There is no study yet")
