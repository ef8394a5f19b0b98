"""Where fits run: threads of this process, or the workers of a Dask cluster."""

import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache

from threadpoolctl import ThreadpoolController

from splitsize_core.arrays import Rows, Values
from splitsize_core.errors import SplitsizeError
from splitsize_core.fitting.cache import library_versions
from splitsize_core.modeling.encoding import Problem
from splitsize_core.modeling.learner import Learner

CONNECT_SECONDS = 5
WORKER_WAIT_SECONDS = 30

Outcome = Values | str
"""A fit's predictions, or why it failed."""


@dataclass(frozen=True)
class Workers:
    submit: Callable[[Learner, Rows, Rows, int], "Future[Outcome]"]
    slots: int
    """How many fits to keep in hand."""
    check: Callable[[], None] = lambda: None
    """Raises if the fits in hand can no longer finish."""


class _OneThreadEach:
    """Keeps numerical libraries to one thread while any fit runs, which also keeps their sums repeatable.

    The limit and the warning filter belong to the whole process, so the first fit in sets them and the
    last one out restores them.
    """

    def __init__(self) -> None:
        self._lock, self._users, self._restore = threading.Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        from sklearn.exceptions import ConvergenceWarning

        with self._lock:
            if not self._users:
                self._restore.enter_context(_libraries().limit(limits=1, user_api="blas"))
                self._restore.enter_context(warnings.catch_warnings())
                # A limit on iterations is one of a model's settings, and the score shows what it costs.
                warnings.simplefilter("ignore", ConvergenceWarning)
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._restore.close()


_one_thread_each = _OneThreadEach()


@cache
def _libraries() -> ThreadpoolController:
    library_versions()  # Loads the libraries, so that their thread pools are found.
    return ThreadpoolController()


def fit_one(problem: Problem, learner: Learner, train: Rows, held_out: Rows, seed: int) -> Outcome:
    with _one_thread_each, _libraries().select(user_api="openmp").limit(limits=1):
        try:
            return learner.fit(problem, train, held_out, seed)
        except Exception as error:  # An estimator may raise anything; the study counts and reports it.
            return f"{type(error).__name__}: {next(iter(str(error).strip().splitlines()), '')[:300]}"


@contextmanager
def local_workers(problem: Problem, jobs: int) -> Iterator[Workers]:
    """Threads suffice, as the heavy libraries release the interpreter lock, and they share one copy of the data."""
    _libraries()
    with ThreadPoolExecutor(jobs, thread_name_prefix="splitsize-fit") as pool:
        try:
            yield Workers(lambda *fit: pool.submit(fit_one, problem, *fit), 2 * jobs)
        finally:
            pool.shutdown(cancel_futures=True)


@contextmanager
def cluster_workers(problem: Problem, address: str) -> Iterator[Workers]:
    try:
        from distributed import Client
    except ImportError:
        raise SplitsizeError('A scheduler needs Dask. In the project, run: pip install ".[cluster]"') from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SplitsizeError(
            f"The Dask scheduler at {address} could not be reached. Check the address and that it is running, "
            "or leave it out to work on this machine."
        ) from error

    def check() -> None:
        if client.status != "running":
            raise cluster_lost("the scheduler stopped answering")
        try:
            client.wait_for_workers(1, timeout=WORKER_WAIT_SECONDS)
        except OSError as error:
            raise cluster_lost(f"it has had no worker for {WORKER_WAIT_SECONDS} seconds") from error

    with client:
        check()
        _require_same_libraries(client.run(library_versions, on_error="return"))
        # Every worker gets a copy now, so the data travels once and outlives any one of them.
        [shared] = client.scatter([problem], broadcast=True, hash=False)
        pool: Executor = client.get_executor(pure=False)
        yield Workers(lambda *fit: pool.submit(fit_one, shared, *fit), 2 * sum(client.nthreads().values()), check)


def cluster_lost(cause: str) -> SplitsizeError:
    return SplitsizeError(
        f"The Dask cluster could not finish the study: {cause}. Finished fits are in the cache, so running "
        "it again resumes it."
    )


def _require_same_libraries(by_worker: dict[str, object]) -> None:
    for worker, versions in by_worker.items():
        if versions != library_versions():
            wanted = ", ".join(f"{name} {version}" for name, version in library_versions().items())
            raise SplitsizeError(
                f"The Dask worker at {worker} would give other numbers than this machine. Install splitsize "
                f"there, with {wanted}."
            )
