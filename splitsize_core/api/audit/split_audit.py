"""`audit_split`, the answer that it gives, and what the dashboard and the command need of that answer."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeAlias, TypeVar

import pandas as pd
import plotly.graph_objects as go

from splitsize_core.api.audit.parts import GivenSplit, as_one_file, from_files, from_part_column
from splitsize_core.api.audit.procedure import FIELDS, run_audit
from splitsize_core.api.audit.repair import repaired_dataset, without_removed
from splitsize_core.api.study import Study, run_study
from splitsize_core.datasets.dataset import AuditCall
from splitsize_core.engine.fitting.fitter import Runtime
from splitsize_core.engine.scheduling.tracker import Progress
from splitsize_core.errors import Notice, SplitsizeError, explains_keywords, not_one_of
from splitsize_core.present.charts.audit import shift_figure
from splitsize_core.present.files.audit_report import audit_html
from splitsize_core.present.files.document import inspection, plain
from splitsize_core.present.files.paths import Location, input_paths, located, require_free, write_files
from splitsize_core.present.files.report import in_a_frame
from splitsize_core.present.progress import progress_where_seen
from splitsize_core.present.sentences import audit as sentences
from splitsize_core.results.advice.reliance import ColumnReliance
from splitsize_core.results.audit_record import AuditRecord
from splitsize_core.results.forwarding import forwarded_audit
from splitsize_core.settings import AUDIT_FIELDS, DATA_FIELDS, Settings, lists_options
from splitsize_core.stats.intervals.bands import Band
from splitsize_core.tables.reading.read import read_table
from splitsize_core.tables.reading.typed_tables import from_polars

FIRST_GUESS_SECONDS = 3
"""The estimate of the time left that is shown until the first fit has been timed."""
_NOTEBOOK_PIXELS = 560
_SHIFT_COLUMNS = ("column", "part", "size", "standardized_difference", "p_value", "words")

Source: TypeAlias = pd.DataFrame | Location


class SplitAudit:
    """Whether a split is sound, what it shows, and what a sound one would."""

    def __init__(self, audited: AuditRecord, inputs: tuple[Path, ...] = ()) -> None:
        self._audited, self._inputs = audited, inputs

    def __repr__(self) -> str:
        return f"<SplitAudit: {sentences.verdict(self._audited)[0]}>"

    def _repr_html_(self) -> str:
        return in_a_frame(audit_html(self._audited), _NOTEBOOK_PIXELS)

    @property
    def sound(self) -> bool:
        return not self._audited.faults

    @property
    def flatters(self) -> bool:
        """Whether `fair_score` is worse than `score` by more than the tolerance."""
        return self._audited.flatters

    @property
    def verdict(self) -> str:
        return " ".join(sentences.verdict(self._audited))

    @property
    def notices(self) -> tuple[Notice, ...]:
        return self._audited.notices

    @property
    def score(self) -> Band | None:
        """On the given test set. None where that has no target, or too few rows."""
        return self._audited.score

    @property
    def fair_score(self) -> Band | None:
        """Under a design without the faults. None for a sound split."""
        return self._audited.fair_score

    @property
    def margin(self) -> float | None:
        return None if self.score is None else self.score.margin

    @property
    def reliance(self) -> list[ColumnReliance]:
        """The columns that matter most to `score`, the greatest loss first."""
        return self._audited.reliance

    @property
    def shifts(self) -> pd.DataFrame:
        return pd.DataFrame(self._audited.shifts, columns=_SHIFT_COLUMNS)

    def figure(self, column: str) -> go.Figure:
        """A chart of how a shifted column differs between the parts.

        Parameters
        ----------
        column : str
            One of the columns in `shifts`.
        """
        shifts = {shift["column"]: shift for shift in reversed(self._audited.shifts)}
        if not shifts:
            raise SplitsizeError("No column has shifted, so there is no chart.")
        if column not in shifts:
            raise not_one_of("The shifted column", column, shifts)
        return shift_figure(shifts[column])

    def to_dict(self) -> dict[str, Any]:
        audited = self._audited
        chosen, sound = audited.settings.pick(FIELDS), audited.repair.settings
        left_out = [*sound.exclude, *audited.repair.removed]
        found = {
            "settings": chosen | {"group": audited.key},
            "sound": self.sound,
            "flatters": self.flatters,
            "verdict": self.verdict,
            "score": self.score and self.score._asdict(),
            "fair_score": self.fair_score and self.fair_score._asdict(),
            "margin": self.margin,
            "target_margin": audited.target_margin,
            "rows_for_margin": audited.rows_for_margin,
            "parts": audited.parts,
            "reliance": audited.reliance,
            "shifts": audited.shifts,
            "parts_auc": audited.parts_auc,
            "sound_design": sound.pick(("group", "time", "series", "duplicates")) | {"exclude": left_out},
        }
        return dict(inspection(audited.data, self.notices) | plain(found))

    def write_report(self, path: Location, *, overwrite: bool = False) -> None:
        """Write the audit as one HTML file, which opens offline.

        Parameters
        ----------
        path : path
            The file to write.
        overwrite : bool
            Whether an existing file may be replaced. No input is ever replaced.
        """
        content = audit_html(self._audited).encode()
        write_files({located(path): content}, overwrite=overwrite, inputs=self._inputs)

    def study(self, *, jobs: int = -1, cache: bool = True, **options: Any) -> Study:
        """A study of all the rows under the sound design, whose `write_split` gives the repaired split.

        Parameters
        ----------
        jobs : int
            How many fits run at once. By default there is one on each core.
        cache : bool
            Whether to keep the fits on disk.
        **options
            Any option of `analyze`, such as `grid` or `margin`.

        Raises
        ------
        SplitsizeError
            If the rows allow no sound split. The verdict then says so too.
        """
        return sound_study(self, Runtime(jobs=jobs, cache=cache), options)


@explains_keywords
@lists_options("audit", AUDIT_FIELDS)
def audit_split(
    train: Source,
    test: Source | None = None,
    target: str | None = None,
    *,
    validation: Source | None = None,
    part_column: str | None = None,
    jobs: int = Runtime.jobs,
    cache: bool = Runtime.cache,
    report: Location | None = None,
    overwrite: bool = False,
    **options: Any,
) -> SplitAudit:
    """Check a split that someone else made, and say what its faults do to the score.

    Parameters
    ----------
    train : DataFrame or path
        The training set or, with `part_column`, every row.
    test : DataFrame or path, optional
        The test set. It need not have the target.
    target : str
        The column to predict.
    validation : DataFrame or path, optional
        The validation set, if there is one.
    part_column : str, optional
        With `train` alone: the column that says "train", "validation" or "test".
    {options}
    jobs : int
        How many fits run at once. It changes no number.
    cache : bool
        Whether to keep the fits on disk. It changes no number.
    report : path, optional
        An HTML file to write.
    overwrite : bool
        Whether the report may replace a file that exists. No input is ever replaced.

    Returns
    -------
    SplitAudit
        With `sound`, `verdict`, `notices`, `score` and `fair_score`.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> rows = load_diabetes(as_frame=True).frame
    >>> audit_split(rows[:350], rows[350:], "target", model="linear", cache=False).sound
    True
    >>> audit_split(rows[:350], rows[250:], "target", model="linear", cache=False).sound
    False
    """
    group = options.pop("group", None)
    settings = Settings(target=target, **options)
    runtime = Runtime(jobs=jobs, cache=cache)
    sources = named_sources(train, validation, test)
    require_free([located(report)] if report else [], overwrite=overwrite, inputs=paths_of(sources))
    group = None if group is None else str(group)
    split = open_split(sources, part_column, settings, group)
    with progress_where_seen(FIRST_GUESS_SECONDS) as show:
        audit = audit_given(split, settings, group, runtime, show, paths_of(sources))
    if report:
        audit.write_report(report, overwrite=overwrite)
    return audit


def audit_given(
    split: GivenSplit,
    settings: Settings,
    group: str | None,
    runtime: Runtime,
    report: Callable[[Progress], None],
    inputs: tuple[Path, ...] = (),
) -> SplitAudit:
    return SplitAudit(run_audit(split, settings, group, runtime, report), inputs)


def named_sources(train: Source, validation: Source | None, test: Source | None) -> dict[str, Source]:
    given = {"train": train, "validation": validation, "test": test}
    return {part: from_polars(source) for part, source in given.items() if source is not None or part == "train"}


def paths_of(sources: Mapping[str, Source]) -> tuple[Path, ...]:
    return tuple(path for source in sources.values() for path in input_paths(source))


def open_split(
    sources: Mapping[str, Source], part_column: str | None, settings: Settings, group: str | None
) -> GivenSplit:
    if settings.target is None:
        raise SplitsizeError("Choose a target: the column that the model should predict.")
    if ("test" in sources) == (part_column is not None) or (part_column is not None and len(sources) > 1):
        raise SplitsizeError("Give either a training set and a test set, or one table and its part column.")
    if part_column is not None:
        return from_part_column(read_table(sources["train"], settings), str(part_column), settings)
    opened = {}
    for part, source in sources.items():
        try:
            opened[part] = read_table(source, settings, name=part if isinstance(source, pd.DataFrame) else None)
        except SplitsizeError as error:
            raise SplitsizeError(f"The {part} set: {error}") from error
    return from_files(opened, settings, group)


def sound_study(
    audit: SplitAudit, runtime: Runtime, options: Mapping[str, Any], report: Callable[[Progress], None] = lambda _: None
) -> Study:
    audited, repair = audit._audited, audit._audited.repair
    if repair.obstacle and not options.keys() & set(DATA_FIELDS):
        raise SplitsizeError(sentences.next_step(audited))
    settings = without_removed(repair.settings.change(**options), repair.removed)
    # No one file holds these rows, so the study's report and code have to go by way of the audit.
    dataset = repaired_dataset(repair, settings)
    dataset = replace(dataset, summary=replace(dataset.summary, audit=AuditCall(audited.asked, tuple(options))))
    return run_study(dataset, settings, runtime, report, source=audit._inputs)


T = TypeVar("T")
Options = ParamSpec("Options")


def describe_audit(
    audit: SplitAudit,
    output: Callable[Concatenate[AuditRecord, Options], T],
    *args: Options.args,
    **kwargs: Options.kwargs,
) -> T:
    """A sentence, a section or a page from `present/`, made for this audit."""
    return output(audit._audited, *args, **kwargs)


def forwarded(audit: SplitAudit) -> SplitAudit:
    """The same audit without cells and people's names, for a download."""
    return SplitAudit(forwarded_audit(audit._audited))


def can_be_studied(audit: SplitAudit) -> bool:
    """Whether a study of all the rows can give a sound split."""
    return not audit._audited.repair.obstacle


def rows_to_study(audit: SplitAudit, **notation: Any) -> tuple[bytes, Settings]:
    """The repaired rows as one file, and the settings that read it back and avoid the faults."""
    content, reading = as_one_file(audit._audited.repair.table)
    return content, audit._audited.repair.settings.change(**reading | notation)
