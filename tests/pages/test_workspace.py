import gc
import time
import weakref

import pytest

from pages.state.draft import Upload
from pages.state.workspace import KEEP_RESULTS_SECONDS, Workspaces
from splitsize_core.api.study.access import facts, file_content


@pytest.fixture
def workspaces():
    return Workspaces(runs_at_once=1, idle_seconds=60)


@pytest.fixture
def upload(made_up):
    return Upload("data.csv", made_up().to_csv(index=False).encode())


def finish(own):
    assert own.run.job.ended.wait(90)
    own.collect()


@pytest.fixture
def own(workspaces, upload):
    own = workspaces.find_or_make("", "mine")
    own.open_data(upload)
    own.draft.change(model="linear", grid=(0.5, 1))
    own.start()
    finish(own)
    return own


def test_a_workspace_needs_both_its_token_and_its_browser(workspaces):
    own = workspaces.find_or_make("", "mine")
    assert workspaces.find_or_make(own.token, "mine") is own
    assert workspaces.find_or_make(own.token, "theirs") is not own
    assert workspaces.find_or_make("chosen", "mine").token not in ("chosen", own.token)


def test_an_idle_upload_leaves_memory_and_its_answer_stays_for_a_day(workspaces, own):
    advice, table = own.study.recommendation, weakref.ref(own.draft.table())
    workspaces.sweep(time.monotonic() + 30)
    assert facts(own.study).has_rows
    workspaces.sweep(time.monotonic() + 61)
    gc.collect()
    assert own.draft.upload is table() is None
    assert workspaces.find_or_make(own.token, "mine").study.recommendation == advice
    workspaces.sweep(time.monotonic() + KEEP_RESULTS_SECONDS + 1)
    assert workspaces.find_or_make(own.token, "mine") is not own


def test_a_saved_study_gets_rows_from_its_own_file_only(workspaces, own, upload, made_up):
    other = workspaces.find_or_make("", "theirs")
    other.open_study(Upload("study.json", file_content(own.study, "study.json")))
    other.open_data(Upload("data.csv", made_up(seed=1).to_csv(index=False).encode()))
    assert not facts(other.study).has_rows
    other.open_data(upload)
    assert other.study.assignment().equals(own.study.assignment())
    assert not other.draft_differs


def test_another_run_keeps_the_advice_that_still_means_the_same(own):
    own.revise(margin=0.05, split="75/25")
    own.draft.change(seed=7)
    own.amend(repeats=2)
    finish(own)
    assert facts(own.study).settings.pick(("margin", "split", "seed")) == {"margin": 0.05, "split": "75/25", "seed": 0}
    assert own.draft.settings.seed == 7
    own.amend(metric="f1")
    finish(own)
    assert facts(own.study).settings.pick(("margin", "split")) == {"margin": None, "split": "75/25"}


def test_a_run_that_fails_leaves_the_study(own):
    study = own.study
    own.amend(grid=(0.001, 0.002))
    finish(own)
    assert "Too few rows for this grid" in own.stopped.job.error
    assert own.study is study
