"""One visitor's work, kept on the server so that it outlives a page or a refresh.

It has three parts, kept apart: the draft, a run, and the finished study. Only another finished study replaces that.
"""

import secrets
import threading
import time
from dataclasses import dataclass, field
from typing import Any

from pages.state.draft import Draft, Upload
from pages.state.finished import FinishedStudy
from pages.state.forms import Form
from pages.state.split_check import SplitCheck
from splitsize_core.data import Dataset
from splitsize_core.errors import SplitsizeError
from splitsize_core.jobs import Job, JobQueue
from splitsize_core.output.document import from_document
from splitsize_core.settings import Settings

KEEP_RESULTS_SECONDS = 24 * 3_600
_MOST_SECONDS_BETWEEN_SWEEPS = 20


@dataclass(frozen=True, eq=False)
class Run:
    job: Job
    upload: Upload

    def result(self) -> FinishedStudy | None:
        job = self.job
        if job.record is None:
            return None
        return FinishedStudy(job.record, job.settings, self.upload, job.dataset, self.upload.credit)


@dataclass(eq=False)
class Workspace:
    browser: str
    queue: JobQueue
    scheduler: str | None = None
    token: str = field(default_factory=lambda: secrets.token_urlsafe(18))
    last_used: float = field(default_factory=time.monotonic)

    draft: Draft = field(default_factory=lambda: Draft("data"))
    run: Run | None = None
    stopped: Run | None = None
    """The last run, if it failed or was cancelled and so did not become the study."""
    study: FinishedStudy | None = None

    predictions: Draft = field(default_factory=lambda: Draft("predictions"))
    check: SplitCheck = field(default_factory=lambda: SplitCheck("check"))
    questions: Form = field(default_factory=lambda: Form("questions"))
    """What was typed into the pages that ask about the study, such as a ratio."""
    plan: Form = field(default_factory=lambda: Form("plan"))
    tabs: dict[str, FinishedStudy | None] = field(default_factory=dict)
    """The study that each open tab last drew, which its downloads must go on giving."""
    _lock: threading.RLock = field(default_factory=threading.RLock)

    def open_data(self, upload: Upload, target: str | None = None) -> None:
        """With a target, as for an example, it starts afresh. Otherwise a file seen before gets its choices back."""
        if target is not None:
            self.draft = Draft("data", Settings(target=target), upload=upload)
        elif self.draft.expired and self.draft.expired[1] == upload.sha256:
            self.draft.upload, self.draft.expired = upload, None
        elif self.study and self.study.dataset is None and self.study.is_of(upload):
            self.draft = self.study.as_draft(upload)
        else:
            self.draft = Draft("data", upload=upload)
        self.study, self.stopped = self.study and self.study.with_rows_of(upload), None

    def open_study(self, upload: Upload) -> None:
        record = from_document(upload.content, upload.name)
        study = FinishedStudy(record, record.settings)
        self._drop_run()
        self._replace_study(study.with_rows_of(self.draft.upload) if self.draft.upload else study)

    def start(self) -> None:
        """Run the draft."""
        self._submit(self.draft)

    def amend(self, **changes: Any) -> None:
        """Run the finished study again on its own rows, with these changes and none of the draft's."""
        assert self.study is not None
        draft = self.study.as_draft()
        draft.change(**changes)
        self._submit(draft)

    def cancel(self) -> None:
        if self.run is not None:
            self.queue.cancel(self.run.job)

    def resume(self) -> None:
        """The finished fits are in the cache, so the same run goes on where it stopped."""
        if self.stopped is not None:
            self._queue_up(self.stopped.upload, self.stopped.job.dataset, self.stopped.job.settings)

    def revise(self, **advice: Any) -> None:
        with self._lock:
            self.study = self.study and self.study.revised(**advice)

    def collect(self) -> None:
        """Take in a run that has ended. A partial result never displaces a complete study."""
        with self._lock:
            if self.run is None or not self.run.job.ended.is_set():
                return
            self.stopped, self.run = self.run, None
            result, earlier = self.stopped.result(), self.study
            if result and (not result.partial or earlier is None or (earlier.partial and earlier.is_of(result.upload))):
                self.keep_stopped()

    def keep_stopped(self) -> None:
        """Make the last run's result the study."""
        if result := self.stopped and self.stopped.result():
            self._replace_study(result.with_advice_of(self.study) if self.study else result)
            self.stopped = None

    def dismiss_stopped(self) -> None:
        self.stopped = None

    def discard_draft(self) -> None:
        if self.study is not None:
            self.draft = self.study.as_draft()

    @property
    def draft_differs(self) -> bool:
        """Whether the draft holds a file or choices that the study does not answer."""
        draft, study = self.draft, self.study
        if draft.upload is None:
            return False
        if study is None or not study.is_of(draft.upload):
            return True
        return bool(draft.unfinished or study.differences(draft.settings))

    def let_go_of_uploads(self) -> None:
        self.collect()
        self.draft.let_go_of_upload()
        self.predictions.let_go_of_upload()
        self.check.let_go_of_uploads(self.queue)
        self.study, self.stopped = self.study and self.study.without_rows(), None
        self.tabs.clear()

    def _replace_study(self, study: FinishedStudy) -> None:
        # A draft with no changes of its own follows the study, so that the Data page shows the study's choices.
        follows = not self.draft_differs
        self.study = study
        if follows and (self.draft.upload is None or self.draft_differs):
            self.discard_draft()
        self.questions = Form("questions")

    def _submit(self, draft: Draft) -> None:
        if draft.unfinished:
            raise SplitsizeError(draft.unfinished)
        dataset = draft.dataset()
        assert draft.upload is not None
        self._queue_up(draft.upload, dataset, draft.settings)

    def _queue_up(self, upload: Upload, dataset: Dataset, settings: Settings) -> None:
        with self._lock:
            self._drop_run()
            self.run = Run(self.queue.submit(dataset, settings, scheduler=self.scheduler), upload)

    def _drop_run(self) -> None:
        self.collect()
        self.cancel()
        self.run = self.stopped = None


class Workspaces:
    """Finding one takes both its token, from the address, and its browser's key, so a copied link opens nothing."""

    def __init__(self, *, runs_at_once: int, idle_seconds: float, scheduler: str | None = None) -> None:
        self._queue, self.idle_seconds, self._scheduler = JobQueue(runs_at_once), idle_seconds, scheduler
        self._by_key: dict[tuple[str, str], Workspace] = {}
        self._lock = threading.Lock()

    def find_or_make(self, token: str, browser: str) -> Workspace:
        with self._lock:
            workspace = self._by_key.get((token, browser)) or Workspace(browser, self._queue, self._scheduler)
            self._by_key[workspace.token, browser] = workspace
            workspace.last_used = time.monotonic()
            return workspace

    def sweep(self, now: float) -> None:
        with self._lock:
            for key, workspace in list(self._by_key.items()):
                if workspace.run is not None and not workspace.run.job.ended.is_set():
                    workspace.last_used = now
                elif now - workspace.last_used > self.idle_seconds:
                    workspace.let_go_of_uploads()
                    if now - workspace.last_used > KEEP_RESULTS_SECONDS:
                        del self._by_key[key]

    def sweep_forever(self) -> None:
        while True:
            time.sleep(min(self.idle_seconds / 4, _MOST_SECONDS_BETWEEN_SWEEPS))
            self.sweep(time.monotonic())
