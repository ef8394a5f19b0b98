"""Studies and audits that run in the background, a few at a time, for a server with several users."""

import logging
import threading
from abc import ABC, abstractmethod
from collections import deque
from dataclasses import dataclass, field

from splitsize_core.api.audit import GivenSplit, SplitAudit, audit_given
from splitsize_core.api.study import Study, run_study
from splitsize_core.datasets.dataset import Dataset
from splitsize_core.engine.fitting.cache import library_versions
from splitsize_core.engine.fitting.fitter import Runtime
from splitsize_core.engine.scheduling.fits import Cancelled
from splitsize_core.engine.scheduling.tracker import Progress
from splitsize_core.errors import OUT_OF_MEMORY, SplitsizeError
from splitsize_core.settings import Settings


@dataclass(eq=False, kw_only=True)
class Job(ABC):
    runtime: Runtime
    progress: Progress | None = None
    error: str | None = None
    ended: threading.Event = field(default_factory=threading.Event)

    @abstractmethod
    def _perform(self) -> None: ...

    def _run(self) -> None:
        try:
            self._perform()
        except Cancelled:
            pass
        except SplitsizeError as error:
            self.error = str(error)
        except MemoryError:
            self.error = OUT_OF_MEMORY
        except BaseException as error:  # An error in one user's job must still free its place in the queue.
            # Once the server is stopping, Python refuses to start work. That is no fault, and nobody is waiting.
            if not threading.main_thread().is_alive():
                return
            logging.getLogger(__name__).exception("A study failed")
            self.error = f"The study stopped on an unexpected {type(error).__name__}. The server's log has the details."

    def _note(self, progress: Progress) -> None:
        self.progress = progress


@dataclass(eq=False)
class StudyJob(Job):
    dataset: Dataset
    settings: Settings
    provisional: Study | None = None
    """A whole answer from the small sizes, while the others are being fitted."""
    study: Study | None = None
    """Also set for a cancelled job that had finished two sizes."""

    def _perform(self) -> None:
        self.study = run_study(self.dataset, self.settings, self.runtime, self._note, self._note_provisional)

    def _note_provisional(self, study: Study) -> None:
        self.provisional = study


@dataclass(eq=False)
class AuditJob(Job):
    split: GivenSplit
    settings: Settings
    group: str | None
    audit: SplitAudit | None = None

    def _perform(self) -> None:
        self.audit = audit_given(self.split, self.settings, self.group, self.runtime, self._note)


class JobQueue:
    """First come, first served. It hands out no job but the one that a caller submitted."""

    def __init__(self, at_once: int) -> None:
        self._free = at_once
        self._waiting: deque[Job] = deque()
        self._lock = threading.Lock()
        # The model libraries take a second or two to load, which the first study should not have to wait for.
        library_versions()

    def submit(self, dataset: Dataset, settings: Settings, *, scheduler: str | None = None) -> StudyJob:
        job = StudyJob(dataset, settings, runtime=Runtime(scheduler=scheduler))
        self.add(job)
        return job

    def add(self, job: Job) -> None:
        with self._lock:
            self._waiting.append(job)
            self._start_next()

    def place(self, job: Job) -> int | None:
        """The job's position in the queue, counted from 1. None if it is not waiting."""
        with self._lock:
            return self._waiting.index(job) + 1 if job in self._waiting else None

    def cancel(self, job: Job) -> None:
        job.runtime.cancel.set()
        with self._lock:
            if job in self._waiting:
                self._waiting.remove(job)
                job.ended.set()

    def _start_next(self) -> None:
        if self._free and self._waiting:
            self._free -= 1
            job = self._waiting.popleft()
            threading.Thread(target=self._work, args=(job,), name="splitsize-study", daemon=True).start()

    def _work(self, job: Job) -> None:
        job._run()
        with self._lock:
            self._free += 1
            self._start_next()
        job.ended.set()
