"""Threads: the libraries' limits when studies overlap, and fits that nobody waits for any more."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from sklearn.ensemble import RandomForestClassifier
from threadpoolctl import threadpool_info, threadpool_limits

from splitsize_core.api.data import prepare, read_table
from splitsize_core.api.jobs import JobQueue
from splitsize_core.engine.fitting import workers as thread_limits
from splitsize_core.engine.fitting.cache import library_versions
from splitsize_core.engine.fitting.workers import one_thread_each
from splitsize_core.models.built_in import STOP, Stopped
from splitsize_core.models.encoding import encode
from splitsize_core.models.learner import Learner, choose_learner
from splitsize_core.settings import Settings
from splitsize_core.stats.metrics import METRICS

SETTINGS = Settings(target="outcome", model="linear")


@pytest.fixture
def dataset(made_up):
    return prepare(read_table(made_up(), SETTINGS), SETTINGS)


def limits():
    return {library["filepath"]: library["num_threads"] for library in threadpool_info()}


def test_overlapping_studies_give_each_thread_its_own_limits_back():
    library_versions()
    thread_limits._libraries.cache_clear()
    with ThreadPoolExecutor(1) as first, ThreadPoolExecutor(1) as second:
        threads = {first: one_thread_each(), second: one_thread_each()}
        for thread, count in zip(threads, (3, 5), strict=True):
            thread.submit(threadpool_limits, count, "openmp").result()
        before = [thread.submit(limits).result() for thread in threads]
        for thread, study in threads.items():
            thread.submit(study.__enter__).result()
        for thread, study in threads.items():
            assert set(thread.submit(limits).result().values()) == {1}
            thread.submit(study.__exit__, None, None, None).result()
        assert [thread.submit(limits).result() for thread in threads] == before


def test_a_cancel_does_not_wait_for_a_long_fit(dataset, monkeypatch):
    started, finish = threading.Event(), threading.Event()
    monkeypatch.setattr(Learner, "fit", lambda *_: (started.set(), finish.wait(), 1 / 0))
    queue = JobQueue(1)
    job = queue.submit(dataset, SETTINGS)
    try:
        assert started.wait(60)
        queue.cancel(job)
        assert job.ended.wait(60)
    finally:
        finish.set()
    assert job.error is None


@pytest.mark.parametrize("model", ["xgboost", "forest"])
def test_trees_stop_growing_when_asked(model, dataset):
    learner, stop = choose_learner(model, {}, "binary", METRICS["roc_auc"]), threading.Event()
    stop.set()
    with ThreadPoolExecutor(1, initializer=STOP.set, initargs=[stop]) as thread, pytest.raises(Stopped):
        thread.submit(
            learner.fit, encode(dataset, keep_frame=False), dataset.source_rows, dataset.source_rows, 0
        ).result()


def test_a_forest_grown_in_rounds_is_the_forest_grown_at_once(dataset):
    problem, (train, test) = encode(dataset, keep_frame=False), dataset.source_rows.reshape(2, -1)
    found = choose_learner("forest", {"n_estimators": 30}, "binary", METRICS["roc_auc"]).fit(problem, train, test, 7)
    forest = RandomForestClassifier(30, random_state=7).fit(problem.matrix[train], problem.outcome.y[train])
    assert found.tolist() == forest.predict_proba(problem.matrix[test])[:, 1].tolist()
