"""Whatever a user does, in whatever order, no study is lost and no two pages disagree.

The test keeps its own account of which study must be on show, and decides when each run may end.
"""

import random
import threading
from dataclasses import dataclass, replace

import pytest

from splitsize_core import Study
from splitsize_core.api import jobs
from splitsize_core.api.study.access import facts, file_content

FILES = {"small.csv": 200, "large.csv": 300}
METRICS = {"roc_auc": "AUC", "f1": "F1"}
RESULT_PAGES = ("answer", "other_splits", "more_data", "other_models", "take_away", "why_80_20")
STEPS = 30


@dataclass(frozen=True)
class Expected:
    file: str
    metric: str = "roc_auc"
    ratio: int | None = None
    partial: bool = False


class User:
    def __init__(self, dashboard, made_up, rng):
        self.dashboard, self.made_up, self.rng = dashboard, made_up, rng
        self.running = self.stopped = self.study = self.saved = None
        self.has_rows, self.may_end, self.cut_short = False, threading.Semaphore(0), False

    def load(self):
        name = self.rng.choice(list(FILES))
        self.dashboard.upload(self.made_up(FILES[name]), name).set("Model", "linear")
        self.dashboard.set("Training sizes", "Typed").set("Shares", "50, 100")
        self.stopped = None
        self.has_rows = self.has_rows or bool(self.study and self.study.file == name)

    def load_rubbish(self):
        self.dashboard.upload(b"", "empty.csv")
        if self.dashboard.workspace.draft.refused_upload is None:
            self.stopped = None

    def leave_a_choice_unfinished(self):
        if self.dashboard.go_to("data").find("What will"):
            assert self.dashboard.set("What will", "group").button("Run the study").disabled
            assert not self.dashboard.go_to("answer").button("Run the study")
            self.dashboard.go_to("data").set("What will", "rows")

    def run(self):
        if self.dashboard.go_to("data").button("Run the study") and not self.running:
            metric = self.rng.choice(list(METRICS))
            [name] = [name for name in FILES if f"{name}: {FILES[name]} rows and" in self.dashboard.words]
            self.dashboard.set("Metric", metric).press("Run the study")
            self.running, self.stopped = Expected(name, metric), None

    def change_the_metric(self):
        if self.has_rows and not self.running:
            [other] = set(METRICS) - {self.study.metric}
            self.dashboard.go_to("answer").set("Metric", other)
            self.running, self.stopped = Expected(self.study.file, other), None

    def resume(self):
        if self.stopped:
            self.dashboard.go_to("answer").press("Resume the run")
            self.running, self.stopped = self.stopped, None
        elif self.has_rows and self.study.partial and not self.running:
            self.dashboard.go_to(self.rng.choice(RESULT_PAGES)).press("Resume the study")
            self.running = replace(self.study, partial=False)

    def wait(self, cut_short=False):
        if self.running:
            self.cut_short = cut_short
            self.may_end.release()
            self.dashboard.finish()
            ended, self.running, study = self.running, None, self.study
            same_file = study and study.file == ended.file
            if cut_short and study and not (study.partial and same_file):
                self.stopped = ended
            else:
                self.study = replace(ended, ratio=study.ratio if same_file else None, partial=cut_short)
                self.has_rows = True

    def cancel(self):
        if self.running:
            self.dashboard.go_to("answer").press("Cancel")
            self.wait(cut_short=True)

    def adopt(self):
        if self.study:
            test = self.rng.choice([15, 35, 40])
            self.dashboard.go_to("other_splits").set("Or type", f"{100 - test}/{test}").press("Adopt")
            self.study = replace(self.study, ratio=test)

    def save_or_reopen(self):
        if self.saved and not self.running:
            self.study, content = self.saved
            self.dashboard.upload(content, "study.json")
            self.saved, self.stopped = None, None
            self.has_rows = facts(self.dashboard.workspace.study).has_rows
        elif self.study:
            self.saved = self.study, file_content(self.dashboard.workspace.study, "study.json")

    def go_idle(self):
        if not self.running:
            self.dashboard.workspace.release_uploads()
            self.has_rows, self.stopped = False, None

    def check(self, page):
        words, study = self.dashboard.go_to(page).words, self.study
        if study is None:
            assert "Linear model predicts" not in words
            return
        rows = FILES[study.file]
        assert f"{study.file}, {rows} rows: Linear model predicts" in words
        assert ("Partial result" in words) == study.partial
        if page not in ("other_models", "take_away"):
            assert [f" {label} " in words for label in METRICS.values()] == [name == study.metric for name in METRICS]
        if study.ratio and page in ("answer", "other_splits", "take_away"):
            test = rows * study.ratio // 100
            assert f"Train on {rows - test} rows and test on {test}" in words
        if page == "take_away":
            assert ("again on the start page" not in words) == self.has_rows
            assert not self.has_rows or len(self.dashboard.workspace.study.assignment()) == rows


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_no_study_is_lost_and_no_two_pages_disagree(seed, dashboard, made_up, monkeypatch):
    user, run_study = User(dashboard, made_up, random.Random(seed)), jobs.run_study

    def when_allowed(dataset, settings, runtime, *listeners):
        assert user.may_end.acquire(timeout=90)
        runtime.cancel.clear()
        record = run_study(dataset, settings, runtime, *listeners)._findings.record
        return Study(replace(record, evidence=replace(record.evidence, complete=not user.cut_short)), dataset)

    monkeypatch.setattr(jobs, "run_study", when_allowed)
    always = [user.load, user.load_rubbish, user.leave_a_choice_unfinished, user.adopt, user.save_or_reopen]
    between_runs = [*always, user.run, user.run, user.run, user.change_the_metric, user.resume, user.go_idle]
    user.load()
    user.run()
    for _ in range(STEPS):
        action = user.rng.choice([*always, *[user.wait, user.cancel] * 3] if user.running else between_runs)
        print(action.__name__)
        action()
        for page in user.rng.sample(RESULT_PAGES, 2):
            user.check(page)
    user.wait()
    for page in RESULT_PAGES:
        user.check(page)
