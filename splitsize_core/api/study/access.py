"""What the dashboard and the command need of a `Study` beyond its public members, which are supported for ever."""

from collections.abc import Callable
from dataclasses import replace
from typing import Concatenate, NamedTuple, ParamSpec, TypeVar

from splitsize_core.api.study.result import Study
from splitsize_core.datasets.dataset import Dataset, DataSummary
from splitsize_core.present.files.document import from_document
from splitsize_core.results.advice.splits import Split
from splitsize_core.results.findings import Findings
from splitsize_core.results.forwarding import forwarded_study
from splitsize_core.settings import ADVICE_FIELDS, Settings
from splitsize_core.splitting.schemes import divide
from splitsize_core.stats.intervals.bands import Band
from splitsize_core.stats.metrics import Metric

T = TypeVar("T")
Options = ParamSpec("Options")


class Facts(NamedTuple):
    """What a study is about. It holds no rows."""

    data: DataSummary
    settings: Settings
    """With the defaults filled in."""
    model_label: str
    metric: Metric
    score: Band
    split: Split
    """The single split that the split's files follow."""
    tolerance: float
    complete: bool
    has_rows: bool


def facts(study: Study) -> Facts:
    found = study._findings
    about = found.data, found.settings, found.model_label, found.metric
    return Facts(*about, found.score, found.chosen, found.tolerance, found.complete, study._dataset is not None)


def describe(
    study: Study, output: Callable[Concatenate[Findings, Options], T], *args: Options.args, **kwargs: Options.kwargs
) -> T:
    """A sentence or a section from `present/`, made for this study."""
    return output(study._findings, *args, **kwargs)


def file_content(study: Study, name: str) -> bytes:
    """One of the files in `Study._content`, exactly as the study would write it."""
    return study._content(name)


def forwarded(study: Study) -> Study:
    """The same study without cells and people's names, for a download."""
    return Study(forwarded_study(study._findings).record)


def split_note(study: Study) -> str:
    """What has to be changed in the split's files."""
    return study._split_note


def read_study(content: bytes, name: str) -> Study:
    """Open a saved study that is not on disk."""
    return Study(from_document(content, name))


def without_rows(study: Study) -> Study:
    return Study(study._findings.record)


def with_rows(study: Study, dataset: Dataset) -> Study:
    """Return the study with `dataset` attached if these are the rows that were studied, and otherwise unchanged."""
    record = study._findings.record
    compared = ("sha256", "rows", "classes", "features")
    same = all(getattr(dataset.summary, name) == getattr(record.data, name) for name in compared)
    return Study(record, dataset) if same and divide(dataset, record.settings).layout() == record.layout else study


def with_advice_of(study: Study, earlier: Study) -> Study:
    """Keep the earlier study's advice settings, such as its margin, after a run on the same file or a new version of
    it.
    """
    now, before = study._findings.record, earlier._findings.record
    new_version = (now.data.name, now.data.target) == (before.data.name, before.data.target)
    if not (new_version or now.data.sha256 == before.data.sha256) or now.settings.sheet != before.settings.sheet:
        return study
    advice = before.settings.pick(ADVICE_FIELDS)
    measure = ("target", "metric", "top", "specificity")
    if now.settings.pick(measure) != before.settings.pick(measure):
        # These are in the metric's own unit.
        advice |= {"margin": None, "tolerance": None, "claim": None}
    return Study(*study._remade_from(replace(now, settings=now.settings.change(**advice))))
