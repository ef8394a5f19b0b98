"""A finished study: one unchangeable thing, which every page of results and every download reads."""

from contextlib import suppress
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

from pages.state.draft import Draft, Upload
from splitsize_core.advice.claims import check_claim
from splitsize_core.advice.findings import Findings, Record
from splitsize_core.data import Dataset
from splitsize_core.errors import SplitsizeError
from splitsize_core.modeling.metrics import METRICS
from splitsize_core.modeling.models import MODELS
from splitsize_core.output.split_files import split_files
from splitsize_core.sampling.schemes import divide
from splitsize_core.settings import ADVICE_FIELDS, Settings

_RUN_FIELDS = tuple(item.name for item in fields(Settings) if item.name not in ADVICE_FIELDS)


@dataclass(frozen=True, eq=False)
class FinishedStudy:
    record: Record
    choices: Settings
    """As the user left them. The record's settings have the defaults filled in."""
    upload: Upload | None = None
    dataset: Dataset | None = None
    credit: str = ""
    expired: bool = False
    """Whether it had its rows, and lost them to the idle limit."""

    @cached_property
    def findings(self) -> Findings:
        return Findings(self.record)

    @cached_property
    def split_note(self) -> str:
        """What had to be changed in the split's files, which only writing them can tell."""
        assert self.dataset is not None
        return split_files(self.dataset, self.record.settings.seed, self.findings.chosen).note

    @property
    def partial(self) -> bool:
        return not self.record.evidence.complete

    def revised(self, **advice: Any) -> "FinishedStudy":
        """The same measurements, read under another margin, split or the like."""
        settings = self.record.settings.change(**advice)
        check_claim(settings.claim, self.findings.metric)
        return replace(self, record=replace(self.record, settings=settings))

    def with_advice_of(self, earlier: "FinishedStudy") -> "FinishedStudy":
        """A margin or an adopted split outlives another run on the same question."""
        now, before = self.record, earlier.record
        if (now.data.sha256, now.settings.sheet) != (before.data.sha256, before.settings.sheet):
            return self
        advice = before.settings.pick(ADVICE_FIELDS)
        measure = ("target", "metric", "top", "specificity")
        if now.settings.pick(measure) != before.settings.pick(measure):
            # These are in the metric's own unit.
            advice |= {"margin": None, "tolerance": None, "claim": None}
        return self.revised(**advice)

    def without_rows(self) -> "FinishedStudy":
        return self if self.dataset is None else replace(self, upload=None, dataset=None, expired=True)

    def with_rows_of(self, upload: Upload) -> "FinishedStudy":
        """With its rows again, if this is its file and still gives the rows that were studied."""
        record = self.record
        if self.dataset is None and upload.sha256 == record.data.sha256:
            with suppress(SplitsizeError):
                dataset = self.as_draft(upload).dataset()
                compared = ("rows", "classes", "features")
                same = all(getattr(dataset.summary, name) == getattr(record.data, name) for name in compared)
                if same and divide(dataset, record.settings).layout() == record.layout:
                    return replace(self, upload=upload, dataset=dataset, expired=False)
        return self

    def as_draft(self, upload: Upload | None = None) -> Draft:
        """Its file and choices, as the start of another study."""
        choices = self.choices.change(**dict.fromkeys(ADVICE_FIELDS))
        if not {choices.model, *choices.compare} <= set(MODELS):
            # A study saved from Python may name an estimator that the dashboard cannot make.
            choices = choices.change(model=None, model_params={}, compare=())
        if choices.metric not in (None, *METRICS):
            choices = choices.change(metric=None)  # Or a scorer.
        draft = Draft("data", choices, upload=upload or self.upload)
        if self.dataset is not None:
            draft.reuse(self.dataset)
        return draft

    def is_of(self, upload: Upload | None) -> bool:
        return upload is not None and upload.sha256 == self.record.data.sha256

    def differences(self, settings: Settings) -> list[str]:
        """The settings that would give other measurements than these."""
        return [
            name
            for name in _RUN_FIELDS
            if getattr(settings, name) not in (getattr(self.choices, name), getattr(self.record.settings, name))
        ]
