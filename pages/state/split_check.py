"""A split that someone else made: its files, the choices about it, and its audit."""

from dataclasses import dataclass, field, replace
from typing import Any

from pages.state import carrying
from pages.state.draft import Draft, Upload
from pages.state.forms import Form
from splitsize_core import SplitAudit
from splitsize_core.api.audit import from_files, from_part_column, rows_to_study, suggest_part_column
from splitsize_core.api.data import Table, TargetGuess, guess_target
from splitsize_core.api.jobs import AuditJob, JobQueue
from splitsize_core.api.study import Runtime
from splitsize_core.errors import SplitsizeError
from splitsize_core.settings import READING_FIELDS, Settings

ALL_ROWS = "all_rows.csv"


@dataclass(eq=False)
class SplitCheck(Form):
    files: dict[str, Draft] = field(default_factory=dict)
    """By part. Each has its own way of being read. Alone, the training file holds every row."""
    group: str | None = None
    part_column: str | None = None
    job: AuditJob | None = None
    expired: bool = False
    _asked: Any = None
    _train: Table | None = None
    _columns: list[str] = field(default_factory=list)

    def change(self, **changes: Any) -> None:
        if changes.get("group"):
            changes["by"] = None
        self.group = changes.pop("group", None if changes.get("by") else self.group)
        super().change(**changes)

    def add(self, part: str, upload: Upload) -> None:
        self.files[part], self.expired = Draft(f"split-{part}", upload=upload), False

    def remove(self, part: str) -> None:
        self.files.pop(part, None)

    def follow(self, train: Table, test: Table | None) -> None:
        """Keep the user's choices over a new version of the training file, and guess afresh for any other files."""
        if train is not self._train:
            self._take_over(train)
        if not self.page_choices.get("target_chosen"):
            # A lone column that the test file lacks is the target, as in a competition.
            shared = carrying.shared_columns(train.cells.columns, (test or train).cells.columns)
            lacking = [name for name in train.cells.columns if name not in shared]
            guess = lacking[0] if len(lacking) == 1 else self.target_guess().evident
            if guess != self.settings.target:
                self.choose_target(guess)
                self.page_choices.clear()

    def _take_over(self, train: Table) -> None:
        names: dict[str, str] = {}
        if carrying.is_new_version(train, self._columns, self._train):
            names = carrying.shared_columns(self._columns, train.cells.columns)
        self._train, self._columns = train, list(train.cells.columns)
        self.group = names.get(f"{self.group}")
        self.part_column = names.get(f"{self.part_column}") or suggest_part_column(train)
        kept = self.settings if names else Settings(model=self.settings.model)
        self.settings = carrying.carried_over(kept, names, keep_general_codes=True)
        if self.settings.target is None:
            self.page_choices.clear()

    def target_guess(self) -> TargetGuess:
        """Among the training file's columns, without the one that names the parts."""
        draft = self.files["train"]
        table = draft.table()
        parts = [self.part_column] if self.part_column and len(table.cells.columns) > 1 else []
        return draft.remember(
            "targets", (table, parts), lambda: guess_target(replace(table, cells=table.cells.drop(columns=parts)))
        )

    def choose_target(self, name: str | None) -> None:
        self.page_choices = {"target_chosen": True}
        self.change(target=name, **dict.fromkeys(carrying.ABOUT_THE_TARGET))

    @property
    def is_current(self) -> bool:
        """Whether the job answers the files and choices as they now stand."""
        return self.job is not None and self._asked == self._question()

    @property
    def audit(self) -> SplitAudit | None:
        return self.job.audit if self.job and self.is_current else None

    def start(self, queue: JobQueue, scheduler: str | None) -> None:
        tables = {part: draft.table() for part, draft in self.files.items()}
        if "test" in tables:
            split = from_files(tables, self.settings, self.group)
        elif len(tables) == 1 and self.part_column is not None:
            split = from_part_column(tables["train"], self.part_column, self.settings)
        else:
            raise SplitsizeError(
                "Upload the test file or, with one file alone, choose the column that names the parts."
            )
        self.cancel(queue)
        self.job = AuditJob(split, self.settings, self.group, runtime=Runtime(scheduler=scheduler))
        self._asked = self._question()
        queue.add(self.job)

    def cancel(self, queue: JobQueue) -> None:
        if self.job is not None:
            queue.cancel(self.job)

    def answered(self) -> SplitAudit:
        if self.audit is None:
            raise SplitsizeError("The upload has expired. Upload the files again.")
        return self.audit

    def sound_rows(self) -> tuple[bytes, Settings]:
        """All the rows as one file, with the choices that avoid the faults."""
        chosen = {name: value for name in ("decimal", "date_order") if (value := self._chosen(name))}
        return rows_to_study(self.answered(), **chosen)

    def sound_draft(self) -> Draft:
        content, settings = self.sound_rows()
        return Draft("data", settings, upload=Upload(ALL_ROWS, content))

    def release_uploads(self, queue: JobQueue) -> None:
        self.cancel(queue)
        for draft in self.files.values():
            draft.release_upload()
        self.expired = self.expired or bool(self.files)
        self.files, self.job, self._asked, self._train = {}, None, None, None

    def _chosen(self, name: str) -> Any:
        return getattr(self.settings, name) or getattr(self.files["train"].settings, name)

    def _question(self) -> Any:
        files = {part: (draft, draft.settings.pick(READING_FIELDS)) for part, draft in self.files.items()}
        return files, self.part_column, self.group, self.settings
