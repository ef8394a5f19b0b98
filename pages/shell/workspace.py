"""One visitor's files, choices and study, kept on the server so that they outlive a page or a refresh."""

import hashlib
import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from splitsize_core.advice.findings import Findings, Record
from splitsize_core.data import Dataset, Table, prepare, read_table, suggest_target
from splitsize_core.jobs import Job, JobQueue
from splitsize_core.modeling.models import MODELS
from splitsize_core.output.document import from_document
from splitsize_core.settings import ADVICE_FIELDS, DATA_FIELDS, READING_FIELDS, Settings

T = TypeVar("T")
KEEP_RESULTS_SECONDS = 24 * 3_600


@dataclass(eq=False)
class Source:
    """A file and the choices made about it."""

    name: str = ""
    content: bytes | None = None
    settings: Settings = field(default_factory=Settings)
    suggest: Callable[[Table], str] = suggest_target
    refused: dict[str, tuple[Any, str]] = field(default_factory=dict)
    """For a widget whose entry was refused: the entry, and why."""
    page_choices: dict[str, Any] = field(default_factory=dict)
    """Choices that lead to settings without being one, such as how the grid is given."""
    _results: dict[str, tuple[Any, Any]] = field(default_factory=dict)

    def change(self, **changes: Any) -> None:
        self.settings = self.settings.change(**changes)

    def remember(self, name: str, depends_on: Any, make: Callable[[], T]) -> T:
        """The last result under this name, made again only when what it depends on has changed."""
        found = self._results.get(name)
        if found is None or found[0] != depends_on:
            found = self._results[name] = depends_on, make()
        result: T = found[1]
        return result

    def table(self) -> Table:
        return self.remember("table", self.settings.pick(READING_FIELDS), self._read)

    def _read(self) -> Table:
        assert self.content is not None
        table, settings = read_table(self.content, self.settings, name=self.name), self.settings
        named = {settings.target, *settings.exclude, *settings.include, *settings.kinds}
        # Another sheet or header gives other columns, to which the earlier choices mean nothing.
        if not named | ({settings.group, settings.time} - {None}) <= set(table.cells.columns):
            fresh = Settings().pick(name for name in (*DATA_FIELDS, "metric") if name not in READING_FIELDS)
            self.change(**fresh | {"target": self.suggest(table)})
        return table

    def dataset(self) -> Dataset:
        table = self.table()
        choices = self.settings.pick((*DATA_FIELDS, "metric"))
        return self.remember("dataset", choices, lambda: prepare(table, self.settings))


@dataclass(eq=False)
class Workspace:
    browser: str
    queue: JobQueue
    scheduler: str | None = None
    token: str = field(default_factory=lambda: secrets.token_urlsafe(18))
    last_used: float = field(default_factory=time.monotonic)
    data: Source = field(default_factory=Source)
    predictions: Source = field(default_factory=Source)
    saved: Record | None = None
    """A study without its rows: opened from a file, or left after its upload was let go."""
    _job: Job | None = None

    def open_data(self, name: str, content: bytes, target: str | None = None) -> None:
        saved, self.saved = self.saved, None
        self._drop_job()
        self.data = Source(name, content, Settings(target=target))
        if saved and saved.data.sha256 == hashlib.sha256(content).hexdigest():
            models = (saved.settings.model, *saved.settings.compare)
            self.data.settings = saved.settings if set(models) <= set(MODELS) else self.data.settings

    def open_study(self, name: str, content: bytes) -> None:
        self._keep_only(from_document(content, name))

    def start(self) -> None:
        dataset = self.data.dataset()
        self._drop_job()
        self._job = self.queue.submit(dataset, self.data.settings, scheduler=self.scheduler)

    @property
    def job(self) -> Job | None:
        """The run of the present file and settings. A run of any others is never shown."""
        job, settings = self._job, self.data.settings
        return job if job and replace(job.settings, **settings.pick(ADVICE_FIELDS)) == settings else None

    @property
    def outdated(self) -> bool:
        return self._job is not None and self.job is None

    def findings(self) -> Findings | None:
        record = self.job.record if self.job else self.saved
        if record is None:
            return None
        advice = self.data.settings.pick(ADVICE_FIELDS)
        revised = replace(record, settings=record.settings.change(**advice))
        return self.data.remember("findings", revised, lambda: Findings(revised))

    @property
    def busy(self) -> bool:
        return self._job is not None and self._job.state != "ended"

    def let_go_of_uploads(self) -> None:
        findings = self.findings()
        self._keep_only(findings.record if findings else None)
        self.predictions = Source()

    def _keep_only(self, record: Record | None) -> None:
        self._drop_job()
        self.saved, self.data = record, Source(settings=record.settings if record else Settings())

    def _drop_job(self) -> None:
        if self._job is not None:
            self.queue.cancel(self._job)
        self._job = None


class Workspaces:
    """Finding one takes both its token, from the address, and its browser's key, so a copied link opens nothing."""

    def __init__(self, *, runs_at_once: int, idle_seconds: float, scheduler: str | None = None) -> None:
        self._queue, self._idle_seconds, self._scheduler = JobQueue(runs_at_once), idle_seconds, scheduler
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
                if workspace.busy:
                    workspace.last_used = now
                elif now - workspace.last_used > self._idle_seconds:
                    workspace.let_go_of_uploads()
                    if workspace.saved is None or now - workspace.last_used > KEEP_RESULTS_SECONDS:
                        del self._by_key[key]

    def sweep_forever(self) -> None:
        while True:
            time.sleep(20)
            self.sweep(time.monotonic())
