"""A file and the choices being made about it. Nothing here is a result, and no result reads from here."""

import hashlib
from codecs import BOM_UTF8
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from pages.state import carrying
from pages.state.forms import Form
from pages.state.screen_words import LABELS, PURPOSE_NAMES
from splitsize_core.api.choices import AUTO, for_another_run
from splitsize_core.api.data import (
    LEAST_ROWS,
    Dataset,
    Purposes,
    Table,
    find_purposes,
    folded,
    guess_target,
    prepare,
    read_table,
    source_column,
)
from splitsize_core.errors import NotATableError, SplitsizeError
from splitsize_core.settings import DATA_FIELDS, READING_FIELDS, Settings
from splitsize_core.wording import joined, listed

T = TypeVar("T")
_LEVELS = ("claim", "margin", "tolerance")
_ABOUT_THE_SHEET = ("skip_rows", "header_rows", "decimal", "date_order")
_CHOICES_NAMED = 12
# The prefixes of the page choices that are kept when a new version of the file is uploaded.
_LASTING = ("grid", "columns")
# The settings that each answer to "What will the model predict?" needs. The last answer that fits is the one in force.
ROLES_OF: dict[str, tuple[str, ...]] = {
    "rows": (),
    "blocks": (),
    "group": ("group",),
    "time": ("time",),
    "series": ("time", "series"),
    "group and time": ("group", "time"),
    "place": ("place",),
}
_NO_ROLES = dict.fromkeys(("group", "time", "place"))


@dataclass(frozen=True, eq=False)
class Upload:
    name: str
    content: bytes = field(repr=False)
    credit: str = ""

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    @property
    def is_saved_study(self) -> bool:
        """Whether it looks like a saved study. A damaged one counts too, so that the error is about studies."""
        return self.content[:100].removeprefix(BOM_UTF8).lstrip().startswith(b"{") and b'"format"' in self.content


class SheetColumns(NamedTuple):
    sheet: str | None
    names: tuple[str, ...]


class RefusedUpload(NamedTuple):
    draft: "Draft"
    why: str
    may_open: bool
    """Whether other choices or reading options could make it usable."""


def evident_target(table: Table) -> str | None:
    return guess_target(table).evident


def purpose_of(settings: Settings) -> str:
    fitting = (name for name, roles in reversed(ROLES_OF.items()) if roles and all(settings.pick(roles).values()))
    return next(fitting, "blocks" if settings.by == "blocks" else "rows")


@dataclass(eq=False)
class Draft(Form):
    settings: Settings = field(default_factory=Settings)
    upload: Upload | None = None
    suggest: Callable[[Table], str | None] = evident_target
    guessed_target: str | None = None
    """The target, for as long as the user has neither picked nor studied it."""
    sheets: tuple[str, ...] = ()
    expired: tuple[str, str] | None = None
    """The name and hash of an upload that was dropped from memory. The choices are kept until that file comes back."""
    refused_upload: RefusedUpload | None = None
    """A later upload that could not be used, and why. It replaces this draft only if the user says so."""
    _carried: tuple[str, Settings] | None = None
    _columns: SheetColumns | None = None
    _choices_for: dict[SheetColumns, dict[str, Any]] = field(default_factory=dict)
    _reading_of: dict[str | None, dict[str, Any]] = field(default_factory=dict)
    _results: dict[str, tuple[Any, Any]] = field(default_factory=dict)

    def change(self, **changes: Any) -> None:
        sheet = self.settings.sheet or (self._columns.sheet if self._columns else None)
        if changes.get("sheet", sheet) != sheet:
            self._reading_of[sheet] = self.settings.pick(_ABOUT_THE_SHEET)
            changes = self._reading_of.get(changes["sheet"], dict.fromkeys(_ABOUT_THE_SHEET)) | changes
        # These belong to a time column, which until now may have been the study's own decision.
        if any(map(changes.get, ("series", "gap", "horizon"))) and "time" in self.decided and "time" not in changes:
            changes = self.in_force.pick(("time", "series")) | changes
        # A level is meant for the metric and the rate on show, and another metric for that rate.
        if any(changes.get(name) is not None for name in ("metric", *_LEVELS)):
            changes = {name: value for name, value in self.decided.items() if name in ("metric", "exposure")} | changes
        asked = self.purpose
        super().change(**changes)
        # A series needs a time column first, so choosing that column must not switch the purpose to "time".
        if changes.get("by") or not set(ROLES_OF[purpose_of(self.settings)]) <= set(ROLES_OF[asked]):
            self.page_choices["purpose"] = purpose_of(self.settings)

    @property
    def decided(self) -> dict[str, Any]:
        """What a study would change by itself, once `dataset` has been worked out for the present choices.

        It never enters `settings`, so it is decided afresh for another file or target.
        """
        made_for, dataset = self._results.get("dataset", (None, None))
        return dict(dataset.decided) if made_for == self._about_the_data() else {}

    @property
    def in_force(self) -> Settings:
        """The user's choices with the study's own decisions."""
        return self.settings.change(**self.decided)

    def change_division(self, **changes: Any) -> None:
        """Change a column or a size of the division on show, which thereby becomes the user's own."""
        purpose = self.purpose_shown
        if purpose != self.purpose:
            changes = self.in_force.pick(ROLES_OF[purpose]) | changes
        if changes.get("time", "") is None:
            changes["series"] = None
        self.change(**changes)
        self.page_choices["purpose"] = purpose

    def purposes(self) -> Purposes | None:
        """What the file has columns for. None where it cannot be studied as it is read now."""

        def find() -> Purposes | None:
            with suppress(SplitsizeError):
                by_row = self.settings.division == "row"
                return find_purposes(
                    self.dataset() if by_row else prepare(self.table(), self.settings.change(by="row"))
                )
            return None

        about_columns = (*READING_FIELDS, "target", "kinds", "missing_codes")
        return self.remember("purposes", self.settings.pick(about_columns), find)

    def purposes_offered(self) -> list[str]:
        found = self.purposes()
        if found is None or self.page_choices.get("every_purpose"):
            return list(ROLES_OF)
        has = dict.fromkeys(("group", "series"), found.may_have_subjects)
        has |= {"time": found.may_have_time, "place": bool(found.places)}
        offered = {name for name, roles in ROLES_OF.items() if roles and all(map(has.get, roles))}
        # Blocks are offered where the study chose them, and stay on offer once the user has turned them down.
        if self.purpose_shown == "blocks":
            self.page_choices["offer_blocks"] = True
        offered |= {"rows", self.purpose_shown, *(["blocks"] if "offer_blocks" in self.page_choices else [])}
        return [name for name in ROLES_OF if name in offered]

    def choose_purpose(self, name: str) -> None:
        """A column that the new answer needs too is kept, and the file's only date or place is chosen at once."""
        found = self.purposes()
        suggested: dict[str, Any] = {}
        if found is not None:
            suggested = {"time": _only(found.times), "place": _only(found.places), "series": found.series}
        columns = {role: getattr(self.in_force, role) or suggested.get(role) for role in ROLES_OF[name]}
        if columns.get("time") is None:
            columns.pop("series", None)
        by = None if any(columns.values()) else "blocks" if name == "blocks" else "row"
        self.change(**_NO_ROLES | {"series": None, "by": by} | columns)
        self.page_choices["purpose"] = name
        self.page_choices.pop("place", None)

    @property
    def purpose(self) -> str:
        """What the model is to predict. It can be chosen before the column that it needs."""
        return str(self.page_choices.get("purpose", purpose_of(self.settings)))

    @property
    def purpose_shown(self) -> str:
        """The study's own decision, until the user gives an answer."""
        return purpose_of(self.in_force) if self.purpose == "rows" else self.purpose

    @property
    def unfinished(self) -> str | None:
        """Why the settings are not yet what the user asked for, and so must not be run."""
        if self.settings.target is None:
            return "Choose the target to predict."
        if self.purpose not in (purpose_of(self.settings), purpose_of(self.in_force)):
            lacking = next(role for role in ROLES_OF[self.purpose] if getattr(self.settings, role) is None)
            return f'"{PURPOSE_NAMES[self.purpose]}" needs a column: choose {LABELS[lacking].lower()}.'
        boxes = [refusal.label for refusal in self.refused.values() if refusal.typed is not None]
        return f"Correct the entry in {listed(boxes)}." if boxes else None

    @property
    def carried(self) -> str:
        """What became of the choices when the file or its columns last changed, until the user changes one of them."""
        account, then = self._carried or ("", self.settings)
        return account if carrying.in_words(then) == carrying.in_words(self.settings) else ""

    @property
    def users_choices(self) -> Settings:
        """The settings without a target that was only guessed."""
        return self.settings.change(target=None) if self.settings.target == self.guessed_target else self.settings

    def remember(self, name: str, depends_on: Any, make: Callable[[], T]) -> T:
        """The last result under this name, made again only when what it depends on has changed."""
        found = self._results.get(name)
        if found is None or found[0] != depends_on:
            found = self._results[name] = depends_on, make()
        result: T = found[1]
        return result

    def table(self) -> Table:
        return self.remember("table", self.settings.pick(READING_FIELDS), self._read)

    def dataset(self) -> Dataset:
        table = self.table()
        return self.remember("dataset", self._about_the_data(), lambda: prepare(table, self.settings))

    def _about_the_data(self) -> object:
        has_level = self.settings.metric is None and any(self.settings.pick(_LEVELS).values())
        return self.settings.pick((*DATA_FIELDS, "metric", "method")), self.settings.model == AUTO, has_level

    @property
    def column_names(self) -> tuple[str, ...]:
        """As the file was last read. Empty if it never could be."""
        return self._columns.names if self._columns else ()

    def copy(self) -> "Draft":
        own: dict[str, Any] = {name: dict(value) for name, value in vars(self).items() if isinstance(value, dict)}
        return replace(self, **own)

    def is_of(self, upload: Upload) -> bool:
        """Whether these are the bytes that it has, or had until they expired."""
        return upload.sha256 == (self.expired[1] if self.expired else self.upload and self.upload.sha256)

    def with_upload(self, upload: Upload) -> "Draft":
        """Give this draft the bytes that it had before, perhaps under another name."""
        if self.upload is None or self.upload.name != upload.name:
            self._results = {}
        self.upload, self.expired, self.refused_upload = upload, None, None
        return self

    def for_another_file(self, upload: Upload, names: Collection[str]) -> "Draft":
        """A file that has most of these columns is a new version of this one, and keeps the choices that apply."""
        if self.is_of(upload):
            return self.copy().with_upload(upload)
        fresh = Draft(self.name, upload=upload, suggest=self.suggest)
        read_as_before = fresh.copy()
        read_as_before.change(**self.settings.pick(READING_FIELDS))
        for draft in [fresh] if read_as_before.settings == fresh.settings else [read_as_before, fresh]:
            with suppress(SplitsizeError):
                if carrying.is_new_version(draft.table(), names, self._results.get("table", (None, None))[1]):
                    draft._take_choices(self, names)
                    return draft
        return fresh

    def _take_choices(self, earlier: "Draft", names: Collection[str]) -> None:
        table, guess = self.table(), self.guessed_target
        old = earlier.settings.change(**self.settings.pick(READING_FIELDS))
        shared = {name: name for name in table.cells.columns} | carrying.shared_columns(names, table.cells.columns)
        if old.target == earlier.guessed_target and shared.get(f"{old.target}") != guess:
            shared.pop(f"{old.target}", None)
        # A subject inside an ID, or a time that is spread over columns, is no column but is worked out from some.
        for name in filter(None, (old.group, old.time, old.series)):
            with suppress(SplitsizeError):
                source_column(table, name)
                shared[name] = name
        self.settings = carrying.carried_over(old, shared, keep_general_codes=True)
        self.page_choices = {name: value for name, value in earlier.page_choices.items() if name.startswith(_LASTING)}
        # Keep the purpose even if its column is gone. The user must then choose another, and the split never changes
        # silently.
        self.page_choices["purpose"] = earlier.purpose
        self.guessed_target = guess if old.target == earlier.guessed_target else None
        self._guess_target(table)
        if self.settings.positive is not None and self.trouble():
            self.change(positive=None)
        changes = self._describe_changes(earlier.users_choices)
        self._carried = f"This is taken as a new version of your file, and keeps your choices. {changes}", self.settings

    def check(self) -> None:
        """Raise what would stop a study. Until there is a target, that is what can be seen without choosing one."""
        table = self.table()
        if self.settings.target is not None:
            self.dataset()
            return
        guess = self.remember("guess", table, lambda: guess_target(table))
        if guess.constant or len(guess.ranked) == 1 or len(table.data_rows()) < LEAST_ROWS:
            prepare(table, self.settings.change(target=(guess.constant or guess.ranked)[0]))

    def trouble(self) -> str | None:
        """Why the file cannot be studied under these choices."""
        try:
            self.check()
        except SplitsizeError as error:
            return str(error)
        return None

    def refuses(self, other: "Draft", step: Callable[["Draft"], object] = check) -> bool:
        """Whether this draft stays, because it holds a table and the other cannot get through the step."""
        try:
            if self.column_names:
                step(other)
        except SplitsizeError as error:
            self.refused_upload = RefusedUpload(other, str(error), not isinstance(error, NotATableError))
            return True
        return False

    def again(self) -> "Draft":
        """The same file and choices, as the start of another study. The rows are neither read nor held twice."""
        draft = Draft("data", for_another_run(self.settings), upload=self.upload, sheets=self.sheets)
        draft._columns, draft._results = self._columns, dict(self._results)
        return draft

    def release_upload(self) -> None:
        """Drop the upload from memory. This changes the draft in place, as an open tab's widgets still refer to it."""
        if self.upload is not None:
            self.expired = self.upload.name, self.upload.sha256
        self.upload, self.refused_upload, self._results = None, None, {}

    def _read(self) -> Table:
        if self.upload is None:
            raise SplitsizeError("The upload has expired. Upload the file again.")
        return self._follow(read_table(self.upload.content, self.settings, name=self.upload.name))

    def _follow(self, table: Table) -> Table:
        before, after = self._columns, SheetColumns(table.reading.get("sheet"), tuple(table.cells.columns))
        self._columns, self.sheets = after, table.sheets
        if before is not None and before != after:
            self._carry_over(before, after, table)
        self._guess_target(table)
        return table

    def _guess_target(self, table: Table) -> None:
        if self.settings.target is None and (guess := self.suggest(table)):
            self.choose_target(guess)
            self.guessed_target = guess

    def choose_target(self, name: str) -> None:
        settings = self.settings
        freed = {role: None for role in carrying.ROLES if getattr(settings, role) == name}
        if name in (settings.place or ()):
            freed["place"] = None
        if settings.target is not None:
            freed |= dict.fromkeys(carrying.ABOUT_THE_TARGET)
        # A column that was left out stays on that list, so that it is left out again once it is no longer the target.
        self.change(target=name, **freed)
        self.guessed_target = None

    def _carry_over(self, before: SheetColumns, after: SheetColumns, table: Table) -> None:
        old, same_sheet = self.settings, before.sheet == after.sheet
        if not (old.task or old.positive or old.metric):
            old = self.users_choices
        self._choices_for[before], self.guessed_target = old.pick(carrying.ABOUT_COLUMNS), None
        # A corrected header renames a sheet's columns and leaves them in place.
        renamed = same_sheet and len(before.names) == len(after.names)
        if renamed:
            new_names = dict(zip(before.names, after.names, strict=True))
            self.settings = carrying.carried_over(old, new_names, keep_general_codes=True)
        elif after in self._choices_for:
            self.settings = old.change(**self._choices_for[after])
        else:
            shared = {name: name for name in before.names if name in after.names}
            general = same_sheet or before.names == after.names
            self.settings = carrying.carried_over(old, shared, keep_general_codes=general)
        account = self._describe_changes(self.settings if renamed else old)
        self._guess_target(table)
        self._carried = account and f"The columns have changed. {account}", self.settings
        if not same_sheet:
            self.page_choices["purpose"] = purpose_of(self.settings)
            self.refused.pop("missing_codes", None)

    def _describe_changes(self, old: Settings) -> str:
        kept = carrying.in_words(self.users_choices)
        gone = [choice for choice in carrying.in_words(old) if folded(choice) not in map(folded, kept)]
        return f"{_sentence('In force', kept)} {_sentence('Set aside, as they do not apply', gone)}".strip()


def _only(found: tuple[T, ...]) -> T | None:
    return found[0] if len(found) == 1 else None


def _sentence(opening: str, choices: list[str]) -> str:
    return f"{opening}: {joined(choices, most=_CHOICES_NAMED)}." if choices else ""
