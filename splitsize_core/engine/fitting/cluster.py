"""Fits on the workers of a Dask cluster."""

import copy
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager
from typing import Any

from splitsize_core.engine.fitting.cache import environment, library_versions
from splitsize_core.engine.fitting.workers import FitResult, Workers, fit_one
from splitsize_core.errors import SplitsizeError
from splitsize_core.models.encoding import Problem

CONNECT_SECONDS = 5
PATIENCE_SECONDS = 30


@contextmanager
def cluster_workers(problem: Problem, address: str) -> Iterator[Workers]:
    with _connect(address) as client:
        with _as_plain_message():
            cluster = _Cluster(client, problem)
        yield cluster.workers


def cluster_failure(cause: BaseException | str | None) -> SplitsizeError:
    if isinstance(cause, SplitsizeError):
        return cause
    if cause is None or isinstance(cause, OSError | CancelledError) or type(cause).__name__ == "ClosedClientError":
        cause = "its scheduler stopped answering"
    elif not isinstance(cause, str):
        cause = f"{type(cause).__name__}: {' '.join(str(cause).split())[:300].rstrip('.')}"
    return SplitsizeError(
        f"The Dask cluster could not finish the study: {cause}. Unless the cache is off, running it again resumes "
        "from the finished fits."
    )


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise SplitsizeError('A scheduler needs Dask. In the project, run: pip install ".[cluster]"') from None
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise SplitsizeError(
            f"The Dask scheduler at {address} could not be reached. Check the address (tcp://HOST:PORT) and that "
            "it is running, or leave it out to work on this machine."
        ) from error


@contextmanager
def _as_plain_message() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Dask passes on whatever the network, the scheduler or pickling raised.
        raise cluster_failure(error) from error


class _Cluster:
    def __init__(self, client: Any, problem: Problem) -> None:
        import dask

        self._client, self._pool = client, client.get_executor(pure=False)
        self._had_workers = self._checked = time.monotonic()
        # The data is submitted as a task, so the scheduler keeps it even if every worker dies. Scattered data could be
        # lost, because Dask drops spare copies and cannot recreate the last one.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
            self._problem = client.submit(copy.copy, problem, pure=False)
        self._threads = self._count_threads()

    @property
    def workers(self) -> Workers:
        return Workers(self._submit, lambda: 2 * max(self._threads, 1), self._check)

    def _submit(self, *fit: Any) -> Future[FitResult]:
        with _as_plain_message():
            future: Future[FitResult] = self._pool.submit(_fit_on_worker, environment(), self._problem, *fit)
        return future

    def _count_threads(self) -> int:
        return int(sum(self._client.nthreads(callback_timeout=PATIENCE_SECONDS).values()))

    def _check(self) -> None:
        """Check the cluster at most once a second. Counting its threads again lets the study use new workers."""
        if time.monotonic() - self._checked < 1:
            return
        self._checked = time.monotonic()
        if self._client.status != "running":
            raise cluster_failure(None)
        with _as_plain_message():
            self._threads = self._count_threads()
        if self._threads:
            self._had_workers = time.monotonic()
        elif time.monotonic() - self._had_workers > PATIENCE_SECONDS:
            raise cluster_failure(f"it has had no worker for {PATIENCE_SECONDS} seconds")


def _fit_on_worker(wanted: dict[str, str], problem: Problem, *fit: Any) -> FitResult:
    """Run one fit on a worker. Its versions are checked for every fit, since a worker can join at any time."""
    if different := [name for name, version in environment().items() if wanted.get(name) != version]:
        versions = ", ".join(f"{name} {wanted[name]}" for name in library_versions())
        raise SplitsizeError(
            f"A Dask worker has another version of {' and '.join(different)} than this machine, and would give "
            f"other numbers. Install the same splitsize there, with {versions}."
        )
    return fit_one(problem, *fit)
