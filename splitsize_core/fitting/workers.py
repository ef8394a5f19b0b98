"""Running one fit, and the threads of this process that do so."""

import atexit
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any
from weakref import WeakSet

from splitsize_core.arrays import Rows, Values
from splitsize_core.fitting.thread_limits import one_thread_each
from splitsize_core.modeling.encoding import Problem
from splitsize_core.modeling.learner import Learner
from splitsize_core.modeling.models import STOP, Stopped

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
