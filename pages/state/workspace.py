"""One visitor's work, kept on the server so that it outlives a page or a refresh.

It has three parts, kept apart: the draft, a run, and the finished study. Only another finished study replaces that.
"""

import secrets
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pages.state.carrying import as_the_user_chose, without_decisions
from pages.state.draft import Draft, Upload
from pages.state.forms import Form
from pages.state.split_check import SplitCheck
from splitsize_core import SplitsizeError, Study
from splitsize_core.api.choices import changed_from, for_another_run, on_top_of
from splitsize_core.api.data import suggest_actual
from splitsize_core.api.jobs import JobQueue, StudyJob
from splitsize_core.api.study.access import facts, read_study, with_advice_of, with_rows, without_rows
from splitsize_core.settings import Settings

KEEP_RESULTS_SECONDS = 24 * 3_600
_MOST_SECONDS_BETWEEN_SWEEPS = 20


class DraftRun(NamedTuple):
    job: StudyJob
    draft: Draft
    """A copy of the draft as it was when the run began."""
    amends: bool
    """Whether it is the finished study again, with changes made on the pages of results."""

    @property
    def file_name(self) -> str:
        return self.job.dataset.summary.name


@dataclass(eq=False)
class Workspace:
    browser: str
    queue: JobQueue
    scheduler: str | None = None
    token: str = field(default_factory=lambda: secrets.token_urlsafe(18))
    last_used: float = field(default_factory=time.monotonic)

    draft: Draft = field(default_factory=lambda: Draft("data"))
    earlier_draft: Draft | None = None
    """The draft of the file before this one, until the user goes back to it or starts a run."""
    run: DraftRun | None = None
    stopped: DraftRun | None = None
    """The last run, if it failed or was cancelled and so did not become the study."""
    study: Study | None = None
    studied: Draft = field(default_factory=lambda: Draft("data"))
    """The study's file, and its choices as the user left them. No widget changes it."""
    credit: str = ""
    """Who made the study's data, if it is an example."""

    predictions: Draft = field(default_factory=lambda: Draft("predictions", suggest=suggest_actual))
    check: SplitCheck = field(default_factory=lambda: SplitCheck("check"))
    questions: Form = field(default_factory=lambda: Form("questions"))
    """What was typed into the pages that ask about the study, such as a ratio."""
    plan: Form = field(default_factory=lambda: Form("plan"))
    tabs: set[str] = field(default_factory=set)
    """The tabs that have drawn a page since the uploads last expired."""
    _lock: threading.RLock = field(default_factory=threading.RLock)

    def open_data(self, upload: Upload, target: str | None = None) -> None:
        """With a target, as for an example, it starts afresh. Otherwise a file seen before gets its choices back."""
        if target is not None:
            self.use_draft(Draft("data", Settings(target=target), upload=upload))
            return
        draft = self._draft_for(upload)
        if not self.draft.refuses(draft):
            self.use_draft(draft)

    def open_predictions(self, upload: Upload) -> None:
        draft = self.predictions.for_another_file(upload, self.predictions.column_names)
        if not self.predictions.refuses(draft, Draft.table):
            self.predictions = draft

    def use_draft(self, draft: Draft) -> None:
        earlier, self.draft, self.stopped = self.draft, draft, None
        earlier.refused_upload = None
        # A file that could not be studied does not push out the choices that were made before it.
        if earlier.upload and not draft.is_of(earlier.upload) and earlier.settings.target and not earlier.trouble():
            self.earlier_draft = earlier
        elif self.earlier_draft and draft.upload and self.earlier_draft.is_of(draft.upload):
            self.earlier_draft = None
        self._give_rows_back()

    def restore_draft(self) -> None:
        if self.earlier_draft is not None:
            self.use_draft(self.earlier_draft)

    def continue_from(self, other: "Workspace") -> None:
        """Start as a copy of another workspace, without its run."""
        self.study, self.credit, self.plan = other.study, other.credit, other.plan
        self.draft, self.studied = other.draft.copy(), other.studied.copy()
        self.predictions = other.predictions.copy()

    def open_study(self, upload: Upload) -> None:
        study = read_study(upload.content, upload.name)
        self._drop_run()
        self._replace_study(
            study, Draft("data", for_another_run(as_the_user_chose(facts(study).settings, study.notices)))
        )
        self.questions = Form("questions")

    def is_studied(self, upload: Upload | None) -> bool:
        """Whether this is the very file that the study was made from."""
        return self.study is not None and upload is not None and upload.sha256 == facts(self.study).data.sha256

    def start(self) -> None:
        """Run the draft."""
        self._submit(self.draft, amends=False)
        self.earlier_draft = self.draft.guessed_target = None

    def amend(self, **changes: Any) -> None:
        """Run the finished study again on its own rows, with these changes and none of the draft's.

        The changes add to those of an amendment that is still running.
        """
        with self._lock:
            if (run := self._wanted_run) and not run.amends:
                raise SplitsizeError(f"A run on {run.file_name} is under way. Wait for it, or cancel it first.")
            draft = (run.draft if run else self.studied).again()
            own_changes = without_decisions(changes, self.study.notices if self.study else ())
            draft.change(**on_top_of(own_changes, self.studied.settings, draft.settings))
            self._submit(draft, amends=True)

    @property
    def asked(self) -> Settings:
        """The study's choices with the amendments that are being run. A control that starts a run shows these."""
        run = self._wanted_run
        return run.draft.settings if run and run.amends else self.studied.settings

    @property
    def _wanted_run(self) -> DraftRun | None:
        run = self.run
        return None if run is None or run.job.runtime.cancel.is_set() or run.job.error else run

    def cancel(self) -> None:
        if self.run is not None:
            self.queue.cancel(self.run.job)

    def resume(self) -> None:
        """The finished fits are in the cache, so the same run goes on where it stopped."""
        if self.stopped is not None:
            self._queue_up(self.stopped.draft, self.stopped.job.settings, amends=self.stopped.amends)

    def revise(self, **advice: Any) -> None:
        with self._lock:
            if self.study is not None:
                # The strategy is named, so that going back to three parts does not ask for a single split.
                self.study = self.study.revise(**{"strategy": facts(self.study).settings.strategy} | advice)

    def confirm_known(self, column: str) -> None:
        """Record that a column is known at the time of prediction. That takes no fit, and later runs keep it."""
        with self._lock:
            if self.study is None or column not in facts(self.study).data.features:
                return  # Another tab has replaced the study.
            self.study = self.study.revise(include=[*facts(self.study).settings.include, column])
            self.studied = self.studied.again()
            for draft in [self.studied, self.draft] if self.is_studied(self.draft.upload) else [self.studied]:
                if column not in draft.settings.exclude:
                    draft.change(include=[*draft.settings.include, column])

    def collect(self) -> None:
        """If the run has ended, make its result the study. A partial result never replaces a complete study."""
        with self._lock:
            if self.run is None or not self.run.job.ended.is_set():
                return
            self.stopped, self.run = self.run, None
            result, earlier = self.stopped.job.study, self.study
            resumed = earlier and not facts(earlier).complete and self.is_studied(self.stopped.draft.upload)
            if result and (facts(result).complete or earlier is None or resumed):
                self.keep_stopped()

    def keep_stopped(self) -> None:
        """Make the last run's result the study."""
        if self.stopped is not None and (result := self.stopped.job.study):
            self._replace_study(with_advice_of(result, self.study) if self.study else result, self.stopped.draft)
            if not self.stopped.amends:
                self.questions = Form("questions")
            self.stopped = None

    def dismiss_stopped(self) -> None:
        self.stopped = None

    def discard_draft(self) -> None:
        if self.study is not None:
            self.draft = self.studied.again()

    @property
    def changes_not_run(self) -> list[str]:
        """The draft's choices that would give other measurements than the study's."""
        assert self.study is not None
        return changed_from(self.draft.settings, self.studied.settings, facts(self.study).settings)

    @property
    def draft_differs(self) -> bool:
        """Whether the draft holds a file or choices that the study does not answer."""
        if self.draft.upload is None:
            return False
        return not self.is_studied(self.draft.upload) or bool(self.draft.unfinished or self.changes_not_run)

    def release_uploads(self) -> None:
        self.collect()
        for draft in (self.draft, self.studied, self.predictions):
            draft.release_upload()
        self.check.release_uploads(self.queue)
        self.study, self.stopped = self.study and without_rows(self.study), None
        self.earlier_draft = None
        self.tabs.clear()

    def _draft_for(self, upload: Upload) -> Draft:
        if self.is_studied(upload) and not self.draft.is_of(upload):
            return self.studied.again().with_upload(upload)
        if self.earlier_draft and self.earlier_draft.is_of(upload):
            return self.earlier_draft.with_upload(upload)
        names = self.draft.column_names
        if self.study is not None and self.draft.upload is None and not names:
            data = facts(self.study).data
            names = (*data.features, *data.excluded, f"{data.target}")
        return self.draft.for_another_file(upload, names)

    def _give_rows_back(self) -> None:
        """Attach rows to a study that was saved or whose upload expired, if the draft holds the same file."""
        upload = self.draft.upload
        if self.study and upload and self.studied.upload is None and self.is_studied(upload):
            draft = self.studied.again().with_upload(upload)
            with suppress(SplitsizeError):
                self.study = with_rows(self.study, draft.dataset())
            if facts(self.study).has_rows:
                self.studied = draft

    def _replace_study(self, study: Study, studied: Draft) -> None:
        # A draft with no changes of its own follows the study, so that the Data page shows the study's choices.
        follows = not self.draft_differs
        self.study, self.studied, self.credit = study, studied, studied.upload.credit if studied.upload else ""
        self._give_rows_back()
        if follows and (self.draft.upload is None or self.draft_differs):
            self.discard_draft()

    def _submit(self, draft: Draft, *, amends: bool) -> None:
        if draft.unfinished:
            raise SplitsizeError(draft.unfinished)
        draft.dataset()
        self._queue_up(draft.again(), draft.settings, amends=amends)

    def _queue_up(self, draft: Draft, settings: Settings, *, amends: bool) -> None:
        with self._lock:
            self._drop_run()
            self.run = DraftRun(self.queue.submit(draft.dataset(), settings, scheduler=self.scheduler), draft, amends)

    def _drop_run(self) -> None:
        self.collect()
        self.cancel()
        self.run = self.stopped = self.draft.refused_upload = None


class Workspaces:
    """All visitors' workspaces. Each needs its token from the URL and its browser's key, so a copied link opens
    nothing.
    """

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
                    workspace.release_uploads()
                    if now - workspace.last_used > KEEP_RESULTS_SECONDS:
                        del self._by_key[key]

    def sweep_forever(self) -> None:
        while True:
            time.sleep(min(self.idle_seconds / 4, _MOST_SECONDS_BETWEEN_SWEEPS))
            self.sweep(time.monotonic())
