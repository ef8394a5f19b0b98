import gc
import time
import weakref

import pytest

from pages.shell.workspace import KEEP_RESULTS_SECONDS, Workspaces


@pytest.fixture
def workspaces():
    return Workspaces(runs_at_once=1, idle_seconds=60)


def test_a_workspace_needs_both_its_token_and_its_browser(workspaces):
    own = workspaces.find_or_make("", "mine")
    assert workspaces.find_or_make(own.token, "mine") is own
    assert workspaces.find_or_make(own.token, "theirs") is not own
    assert workspaces.find_or_make("chosen", "mine").token not in ("chosen", own.token)


def test_an_idle_upload_leaves_memory_and_its_answer_stays_for_a_day(workspaces, made_up):
    own = workspaces.find_or_make("", "mine")
    own.open_data("data.csv", made_up().to_csv(index=False).encode(), "outcome")
    own.data.change(model="linear", grid=(0.5, 1))
    own.start()
    assert own.job.ended.wait(90)
    advice, table = own.findings().recommendation, weakref.ref(own.data.table())
    workspaces.sweep(time.monotonic() + 30)
    assert own.data.content is not None
    workspaces.sweep(time.monotonic() + 61)
    gc.collect()
    assert own.data.content is table() is None
    assert workspaces.find_or_make(own.token, "mine").findings().recommendation == advice
    workspaces.sweep(time.monotonic() + KEEP_RESULTS_SECONDS + 1)
    assert workspaces.find_or_make(own.token, "mine") is not own
