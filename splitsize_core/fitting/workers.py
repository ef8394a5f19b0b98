"""Running one fit, and the threads of this process that do so."""

import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from threadpoolctl import ThreadpoolController

from splitsize_core.arrays import Rows, Values
from splitsize_core.fitting.cache import library_versions
from splitsize_core.modeling.encoding import Problem
from splitsize_core.modeling.learner import Learner

Outcome = Values | str
"""A fit's predictions, or why it failed."""


@dataclass(frozen=True)
class Workers:
    submit: Callable[[Learner, Rows, Rows, int], "Future[Outcome]"]
    slots: Callable[[], int]
    """How many fits to keep in hand."""
    check: Callable[[], None] = lambda: None
    """Raises if the fits in hand can no longer finish."""


class _OneThreadEach:
    """Keeps numerical libraries to one thread while any study runs, which also keeps their sums repeatable.

    The limit and the showing of warnings belong to the whole process, so the first user in sets them and the
    last one out restores them.
    """

    def __init__(self) -> None:
        self._lock, self._users, self._restore = threading.Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._restore.enter_context(_libraries().limit(limits=1, user_api="blas"))
                self._restore.enter_context(warnings.catch_warnings())
                warnings.showwarning = partial(_show_unless_expected, warnings.showwarning)
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._restore.close()


one_thread_each = _OneThreadEach()


def _show_unless_expected(show: Callable[..., None], message: Any, category: type[Warning], *place: Any) -> None:
    """A filter would not do: scikit-learn's fits in different threads keep emptying each other's filters.

    That is also what its warning about `delayed` then means. A limit on iterations is one of a model's
    settings, and the score shows what it costs.
    """
    if category.__name__ != "ConvergenceWarning" and "sklearn.utils.parallel.delayed" not in str(message):
        show(message, category, *place)


@cache
def _libraries() -> ThreadpoolController:
    library_versions()  # Loads the libraries, so that their thread pools are found.
    return ThreadpoolController()


def fit_one(problem: Problem, learner: Learner, train: Rows, held_out: Rows, seed: int) -> Outcome:
    with one_thread_each, _libraries().select(user_api="openmp").limit(limits=1):
        try:
            return learner.fit(problem, train, held_out, seed)
        except Exception as error:  # An estimator may raise anything; the study counts and reports it.
            return f"{type(error).__name__}: {next(iter(str(error).strip().splitlines()), '')[:300]}"


@contextmanager
def local_workers(problem: Problem, jobs: int) -> Iterator[Workers]:
    """Threads suffice, as the heavy libraries release the interpreter lock, and they share one copy of the data."""
    pool = ThreadPoolExecutor(jobs, thread_name_prefix="splitsize-fit")
    try:
        yield Workers(lambda *fit: pool.submit(fit_one, problem, *fit), lambda: 2 * jobs)
    except BaseException:
        # Ctrl-C answers at once. The fits under way still finish, and are stored.
        pool.shutdown(wait=False, cancel_futures=True)
        raise
    pool.shutdown()
