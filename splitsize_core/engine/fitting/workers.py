"""The threads of this process that run fits, each with one thread for every numerical library."""

import atexit
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from queue import SimpleQueue
from typing import Any
from weakref import WeakSet

from threadpoolctl import ThreadpoolController

from splitsize_core.arrays import Rows, Values
from splitsize_core.engine.fitting.cache import library_versions
from splitsize_core.models.built_in import STOP, Stopped
from splitsize_core.models.encoding import Problem
from splitsize_core.models.learner import Learner


@contextmanager
def one_thread_each() -> Iterator[None]:
    """Limit every numerical library to one thread.

    A library's limit applies either to one thread (OpenMP on Linux and macOS) or to the process (most others). The
    process's limits are set first, and then each thread sets and restores its own.
    """
    with _whole_process, _libraries().limit(limits=1):
        yield


class _WholeProcess:
    """The process-wide limits, which the first thread to enter sets and the last thread to leave restores."""

    def __init__(self) -> None:
        self._lock, self._users = threading.Lock(), 0
        self._limits, self._warnings = ExitStack(), ExitStack()

    def __enter__(self) -> None:
        libraries = _libraries()
        with self._lock:
            if not self._users:
                _in_a_spare_thread(lambda: self._limits.enter_context(libraries.limit(limits=1)))
                self._warnings.enter_context(warnings.catch_warnings())
                warnings.showwarning = partial(_show_unless_expected, warnings.showwarning)
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._warnings.close()
                # Python starts no thread while it shuts down, and then nothing needs restoring.
                with suppress(RuntimeError):
                    _in_a_spare_thread(self._limits.close)


_whole_process = _WholeProcess()


def _in_a_spare_thread(work: Callable[[], object]) -> None:
    """Run `work` in a short-lived thread. Per-thread limits end with that thread, so only process-wide ones last."""
    thread = threading.Thread(target=work)
    thread.start()
    thread.join()


def _show_unless_expected(show: Callable[..., None], message: Any, category: type[Warning], *place: Any) -> None:
    """Show a warning, unless it is one of three that are expected.

    A warnings filter would not work, because scikit-learn's fits in different threads reset each other's filters. Its
    warning about `delayed` reports only that. A `ConvergenceWarning` is expected because the iteration limit is one of
    the model's settings, and the score shows its effect. The smallest sizes may have only a row or two for each
    class, which makes scikit-learn suspect a regression target.
    """
    expected = ("sklearn.utils.parallel.delayed", "number of unique classes is greater")
    if category.__name__ != "ConvergenceWarning" and not any(words in str(message) for words in expected):
        show(message, category, *place)


@cache
def _libraries() -> ThreadpoolController:
    library_versions()  # Loads the libraries, so that their thread pools are found.
    return ThreadpoolController()


_SECONDS_AT_EXIT = 1
"""How long a process that is ending waits for its fits to stop."""

FitResult = Values | str
"""A fit's predictions, or why it failed."""


@dataclass(frozen=True)
class Workers:
    submit: Callable[[Learner, Rows, Rows, int], "Future[FitResult]"]
    slots: Callable[[], int]
    """How many fits may be running or queued at once."""
    check: Callable[[], None] = lambda: None
    """Raises an error if the submitted fits can no longer finish."""
    stop: Callable[[], None] = lambda: None
    """Asks the fits under way to end early. No more can be submitted."""


def fit_one(problem: Problem, learner: Learner, train: Rows, held_out: Rows, seed: int) -> FitResult:
    with one_thread_each():
        try:
            return learner.fit(problem, train, held_out, seed)
        except Exception as error:  # An estimator may raise anything; the study counts and reports it.
            return f"{type(error).__name__}: {next(iter(str(error).strip().splitlines()), '')[:300]}"


@contextmanager
def local_workers(problem: Problem, jobs: int) -> Iterator[Workers]:
    """Threads suffice, as the heavy libraries release the interpreter lock, and they share one copy of the data.

    Leaving the block waits for no fit. One that cannot stop early finishes unwatched, and is stored.
    """
    pool = _Pool(problem, jobs)
    try:
        yield Workers(pool.submit, lambda: 2 * jobs, stop=pool.stop)
    finally:
        pool.stop()


class _Pool:
    """A pool of daemon threads. A ThreadPoolExecutor would make Python wait at exit until a long fit ends."""

    def __init__(self, problem: Problem, jobs: int) -> None:
        self.threads: list[threading.Thread] = []
        self._problem, self._jobs, self._stopped = problem, jobs, threading.Event()
        self._waiting: SimpleQueue[tuple[Future[FitResult], Any] | None] = SimpleQueue()
        _pools.add(self)

    def submit(self, *fit: Any) -> Future[FitResult]:
        future: Future[FitResult] = Future()
        self._waiting.put((future, fit))
        if len(self.threads) < self._jobs:
            thread = threading.Thread(target=self._work, name="splitsize-fit", daemon=True)
            thread.start()
            self.threads.append(thread)
        return future

    def stop(self) -> None:
        self._stopped.set()
        self._waiting.put(None)

    def _work(self) -> None:
        STOP.set(self._stopped)
        while (task := self._waiting.get()) and not self._stopped.is_set():
            future, fit = task
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(fit_one(self._problem, *fit))
                except Stopped:
                    break
                except BaseException as error:  # The study's own thread raises it.
                    future.set_exception(error)
        self._waiting.put(None)  # Pass the signal to stop on to the next thread.


_pools: WeakSet[_Pool] = WeakSet()


@atexit.register
def _stop_every_fit() -> None:
    """A thread that is still inside a library when that is unloaded can crash the process."""
    pools, deadline = list(_pools), time.monotonic() + _SECONDS_AT_EXIT
    for pool in pools:
        pool.stop()
    for thread in [thread for pool in pools for thread in pool.threads]:
        thread.join(max(deadline - time.monotonic(), 0))
