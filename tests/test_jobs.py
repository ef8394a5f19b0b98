"""Background studies, held back at chosen fits so that no test depends on timing."""

import threading

import pytest

from splitsize_core.api.data import prepare, read_table
from splitsize_core.api.jobs import JobQueue
from splitsize_core.api.study import run_study
from splitsize_core.api.study.access import facts
from splitsize_core.engine.fitting.fitter import Runtime
from splitsize_core.models.learner import Learner
from splitsize_core.settings import Settings

SETTINGS = Settings(target="outcome", model="linear")


@pytest.fixture
def datasets(made_up):
    return [prepare(read_table(made_up(seed=seed), SETTINGS), SETTINGS) for seed in range(3)]


@pytest.fixture
def gate(monkeypatch):
    """Fits wait until it is set."""
    opened, fit = threading.Event(), Learner.fit
    monkeypatch.setattr(Learner, "fit", lambda *arguments: opened.wait(90) and fit(*arguments))
    yield opened
    opened.set()


@pytest.mark.slow
def test_runs_queue_in_order_and_a_cancel_touches_only_its_own(datasets, gate):
    queue = JobQueue(2)
    jobs = [queue.submit(dataset, SETTINGS) for dataset in (*datasets, datasets[0])]
    assert [queue.place(job) for job in jobs] == [None, None, 1, 2]
    queue.cancel(jobs[2])
    assert (jobs[2].ended.is_set(), queue.place(jobs[3])) == (True, 1)
    queue.cancel(jobs[0])
    gate.set()
    assert all(job.ended.wait(90) for job in jobs)
    assert jobs[0].study is jobs[0].error is jobs[2].study is None
    for job in (jobs[1], jobs[3]):
        assert job.study.to_dict() == run_study(job.dataset, SETTINGS, Runtime(cache=False)).to_dict()


@pytest.mark.slow
def test_a_cancelled_study_keeps_what_it_has_and_resumes(datasets, fits):
    runtime, seen = Runtime(jobs=1), []

    def cancel_at_three_sizes(progress):
        seen.append(len(progress.curves.main) if progress.curves else 0)
        if seen[-1] == 3:
            runtime.cancel.set()

    part = run_study(datasets[0], SETTINGS, runtime, cancel_at_three_sizes)
    assert sorted(set(seen)) == [0, 1, 2, 3]
    assert part.training_curve["fraction"].tolist() == [0.1, 0.2, 0.3]
    assert "cancelled" in [notice.code for notice in part.notices]
    resumed, in_two_goes = run_study(datasets[0], SETTINGS, Runtime()), len(fits)
    assert resumed.to_dict() == run_study(datasets[0], SETTINGS, Runtime(cache=False)).to_dict()
    assert len(fits) == 2 * in_two_goes


def test_a_failed_study_says_why_and_frees_its_place(datasets):
    queue = JobQueue(1)
    bad, good = queue.submit(datasets[0], SETTINGS.change(metric="rmse")), queue.submit(datasets[0], SETTINGS)
    assert good.ended.wait(90)
    assert "does not suit" in bad.error
    assert facts(good.study).complete
