"""Running a list of fits: from the cache where possible, side by side otherwise."""

import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import NamedTuple, Self

import joblib

from splitsize_core.engine.fitting.cache import Cache, key_of
from splitsize_core.engine.fitting.cluster import cluster_failure, cluster_workers
from splitsize_core.engine.fitting.workers import FitResult, Workers, local_workers, one_thread_each
from splitsize_core.errors import Notice, SplitsizeError
from splitsize_core.models.encoding import Problem
from splitsize_core.models.learner import Learner
from splitsize_core.models.own_models import weight_keyword
from splitsize_core.options import whole_number
from splitsize_core.splitting.folds import Design, Folds
from splitsize_core.stats.resampling import Stream

_POLL_SECONDS = 0.1
_GRACE_SECONDS = 0.4
"""How long the fits under way get to finish after a cancel, which must answer within two seconds."""


@dataclass(frozen=True, kw_only=True)
class Runtime:
    """How work is run. None of it affects a result."""

    jobs: int = -1
    cache: bool = True
    scheduler: str | None = None
    cancel: threading.Event = field(default_factory=threading.Event)

    def __post_init__(self) -> None:
        if whole_number("jobs", self.jobs, -1_024, 1_024) == 0:
            raise SplitsizeError("jobs must be a number of threads, or -1 for one on each core, not 0.")
        if not isinstance(self.scheduler, str | None):
            raise SplitsizeError(f"scheduler must be an address, such as tcp://HOST:8786, not {self.scheduler!r}.")

    @property
    def threads(self) -> int:
        return self.jobs if self.jobs > 0 else max(1, int(joblib.cpu_count()) + 1 + self.jobs)


class Fit(NamedTuple):
    learner: Learner
    fraction: float
    fold: int
    draw: int


class Fitter(ExitStack):
    """Workers start at the first fit that is not cached, and stop when the `with` block ends."""

    def __init__(self, problem: Problem, seed: int, runtime: Runtime) -> None:
        super().__init__()
        self.problem, self.seed, self.runtime = problem, seed, runtime
        self.cache = Cache(enabled=runtime.cache)

    def __enter__(self) -> Self:
        # The thread limit is held for the whole block, so that scoring sums in the same order whether or not a fit is
        # running.
        self.enter_context(one_thread_each())
        return self

    def notices(self, learners: list[Learner]) -> list[Notice]:
        why = "was not cached: it holds code or state that could change without its settings changing."
        uncached = [learner.label for learner in learners if learner.fingerprint is None and self.runtime.cache]
        notices = [*self.cache.notices, *(Notice("not_cached", f"{label} {why}") for label in uncached)]
        for learner in learners if self.problem.outcome.weights is not None else ():
            if not learner.built_in and weight_keyword(learner.estimator) is None:
                message = f"{learner.label} takes no weights, so it was fitted without them. Its score is weighted."
                notices.append(Notice("fitted_without_weights", message))
        return notices

    @cached_property
    def _workers(self) -> Workers:
        if self.runtime.scheduler:
            return self.enter_context(cluster_workers(self.problem, self.runtime.scheduler))
        return self.enter_context(local_workers(self.problem, self.runtime.threads))

    def run(
        self, design: Design | Folds, fits: Iterable[Fit], *, cancellable: bool = True
    ) -> Iterator[tuple[Fit, FitResult, bool]]:
        """Each fit with its outcome and whether it was cached, as it finishes.

        After a cancel, only the fits that finish within a moment follow.
        """
        pending: dict[Future[FitResult], Fit] = {}
        cancel = self.runtime.cancel if cancellable else threading.Event()
        for fit in fits:
            if cancel.is_set():
                break
            rows = design.training_rows(fit.fold, fit.draw, fit.fraction), design.held_out[fit.fold]
            seed = int(Stream.MODEL.rng(self.seed, fit.fold, fit.draw).integers(2**31))
            described = fit.learner.fingerprint
            key = None if described is None else key_of("fit", self.problem.sha256, described, seed, *rows)
            if (cached := self.cache.get_array(key)) is not None:
                yield fit, cached, True
                continue
            future = self._workers.submit(fit.learner, *rows, seed)
            # Stored from the worker's thread, so that an interrupt here loses nothing that has finished.
            future.add_done_callback(partial(self._store, key))
            pending[future] = fit
            while not cancel.is_set() and len(pending) >= self._workers.slots():
                yield from self._collect(pending, cancel)
        while pending:
            yield from self._collect(pending, cancel)

    def _store(self, key: str | None, future: Future[FitResult]) -> None:
        if not future.cancelled() and future.exception() is None:
            outcome = future.result()
            if not isinstance(outcome, str):
                self.cache.put_array(key, outcome)

    def _collect(
        self, pending: dict[Future[FitResult], Fit], cancel: threading.Event
    ) -> Iterator[tuple[Fit, FitResult, bool]]:
        if cancel.is_set():
            finished, _ = wait([future for future in pending if not future.cancel()], timeout=_GRACE_SECONDS)
            for future in pending.keys() - finished:
                del pending[future]
            # Stopped workers are not reused, in case a run that cannot be cancelled follows.
            self._workers.stop()
            del self._workers
        wait(pending, timeout=_POLL_SECONDS, return_when=FIRST_COMPLETED)
        if not all(future.done() for future in pending):
            self._workers.check()
        for future in [future for future in pending if future.done()]:
            fit = pending.pop(future)
            if self.runtime.scheduler and (future.cancelled() or future.exception()):
                raise cluster_failure(None if future.cancelled() else future.exception())
            yield fit, future.result(), False
