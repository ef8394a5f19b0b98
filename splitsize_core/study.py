"""The study: from a file to an answer."""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from importlib import metadata
from pathlib import Path
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from splitsize_core.advice.findings import Findings, Record
from splitsize_core.advice.forecast import RowsForScore
from splitsize_core.advice.more_data import MoreData
from splitsize_core.advice.splits import Alternative, Recommendation
from splitsize_core.advice.strategies import ChosenStrategy
from splitsize_core.advice.verdicts import Comparison, Yardstick
from splitsize_core.curves.effort import estimate_seconds
from splitsize_core.curves.measure import measure
from splitsize_core.curves.progress import Progress
from splitsize_core.curves.sizes import default_grid
from splitsize_core.data import Dataset, DataSummary, prepare, read_table
from splitsize_core.destinations import Destinations as Destinations
from splitsize_core.destinations import input_paths
from splitsize_core.errors import Notice, SplitsizeError, not_one_of
from splitsize_core.fitting.cache import library_versions
from splitsize_core.fitting.fitter import Fitter, Runtime
from splitsize_core.modeling.encoding import encode
from splitsize_core.modeling.learner import choose_learners
from splitsize_core.modeling.metrics import choose_metric
from splitsize_core.output import frames, sentences, tables
from splitsize_core.output.code import code_for
from splitsize_core.output.document import as_text, from_document, to_document
from splitsize_core.output.figures import FIGURES
from splitsize_core.output.files import Location, located, require_free, write_files
from splitsize_core.output.folds_file import cross_validation, folds_csv
from splitsize_core.output.report import report_html, summary_html
from splitsize_core.output.split_files import assignment, split_files, split_paths
from splitsize_core.output.spreadsheets import safe_csv
from splitsize_core.sampling.cross_validation import CrossValidation
from splitsize_core.sampling.schemes import divide
from splitsize_core.settings import ADVICE_FIELDS, Settings, as_asked

NEEDS_DATA = "A saved study holds no rows, so {} the data. Run the study again on its file."


class Study:
    """The answer, with the tables, figures and files that go with it."""

    def __init__(self, record: Record, dataset: Dataset | None = None, source: object = None) -> None:
        self._findings, self._dataset = Findings(record), dataset
        self._inputs = input_paths(source)

    def __repr__(self) -> str:
        return f"<Study: {sentences.headline(self._findings)}>"

    @property
    def verdict(self) -> str:
        return " ".join(sentences.verdict(self._findings))

    @property
    def strategy(self) -> ChosenStrategy:
        """The way to evaluate that is recommended or was chosen, with its reason."""
        return sentences.chosen_strategy(self._findings)

    @property
    def strategies(self) -> pd.DataFrame:
        return pd.DataFrame(tables.strategies(self._findings))

    @property
    def yardstick(self) -> Yardstick | None:
        return self._findings.yardstick

    @cached_property
    def cv(self) -> CrossValidation:
        """The strategy's folds as a scikit-learn splitter, over the input's rows by position."""
        return cross_validation(self._findings, self._rows("the folds need"))

    @property
    def code(self) -> str:
        """Python that carries out the strategy."""
        return code_for(self._findings)

    def features_and_target(self) -> tuple[pd.DataFrame, pd.Series]:
        """Every row of the input as the study read it, to go with `cv`.

        Features are numbers or categories, with dates as days since 1970. Classes are numbered from 0, and in a
        binary task 1 is the positive class. A dropped row is blank, and its class is −1.
        """
        return frames.features_and_target(self._rows("the features need"))

    @property
    def recommendation(self) -> Recommendation:
        return self._findings.recommendation

    @property
    def more_data(self) -> MoreData:
        return self._findings.more_data

    @property
    def comparisons(self) -> list[Comparison]:
        return self._findings.comparisons

    @property
    def notices(self) -> tuple[Notice, ...]:
        return sentences.notices(self._findings)

    @cached_property
    def training_curve(self) -> pd.DataFrame:
        return pd.DataFrame(tables.training_curve(self._findings))

    @cached_property
    def holdout_curve(self) -> pd.DataFrame:
        return pd.DataFrame(tables.holdout_curve(self._findings))

    @cached_property
    def alternatives(self) -> pd.DataFrame:
        return pd.DataFrame(self._findings.alternatives)

    @property
    def forecast(self) -> pd.DataFrame:
        return self._findings.forecast.copy()

    def alternative(self, ratio: str) -> Alternative:
        """What a split such as "75/25" or "70/15/15" would give."""
        return self._findings.splits.alternative(ratio, self.recommendation)

    def rows_for_score(self, score: float) -> RowsForScore:
        """The training rows needed to reach a score, as a range."""
        return self._findings.splits.rows_for_score(score)

    def revise(self, **changes: Any) -> "Study":
        """The same measurements under other advice options, such as `margin`, `strategy` or `extra_rows`."""
        record = self._findings.record
        settings = record.settings.change(**as_asked(changes))
        if others := [name for name in changes if name not in ADVICE_FIELDS]:
            if self._dataset is None:
                raise SplitsizeError(NEEDS_DATA.format(f"another {others[0]} needs"))
            raise SplitsizeError(f"For another {others[0]}, call analyze again. It reuses every fit that it can.")
        return Study(replace(record, settings=settings), self._dataset, *self._inputs)

    def figure(self, name: str = "training_curve") -> go.Figure:
        if name not in FIGURES:
            raise not_one_of("The figure", name, FIGURES)
        return FIGURES[name](self._findings)

    def to_dict(self) -> dict[str, Any]:
        return to_document(self._findings)

    def assignment(self) -> pd.DataFrame:
        """Each source row's number and part."""
        return assignment(self._rows(), self._findings.settings.seed, self._findings.chosen)

    def save(self, path: Location, *, overwrite: bool = False) -> None:
        # A study that was opened from a file may be saved back to it.
        inputs = self._inputs if self._dataset else ()
        write_files({located(path): as_text(self.to_dict()).encode()}, overwrite=overwrite, inputs=inputs)

    def write_report(self, path: Location, *, overwrite: bool = False) -> None:
        self._write({located(path): report_html(self._findings).encode()}, overwrite)

    def write_summary(self, path: Location, *, overwrite: bool = False) -> None:
        """Write the one page to forward."""
        self._write({located(path): summary_html(self._findings).encode()}, overwrite)

    def write_folds(self, path: Location, *, overwrite: bool = False) -> None:
        """Write every source row's number and fold as CSV."""
        self._write({located(path): folds_csv(self._findings, self._rows("the folds need"))}, overwrite)

    def write_tables(self, folder: Location, *, overwrite: bool = False) -> int:
        """Write each table as CSV. Returns how many cells were changed so as not to be spreadsheet formulas."""
        written = {
            located(folder, f"{name}.csv"): safe_csv(table)
            for name, table in tables.readable_tables(self._findings).items()
        }
        self._write({path: content for path, (content, _) in written.items()}, overwrite)
        return sum(changed for _, changed in written.values())

    def write_split(self, folder: Location, *, overwrite: bool = False) -> int:
        """Write the parts and assignment.csv. Returns how many cells were changed, as `write_tables` does."""
        files = split_files(self._rows(), self._findings.settings.seed, self._findings.chosen)
        require_free(split_paths(folder), overwrite=overwrite, inputs=self._inputs)
        files.write(folder, overwrite=overwrite)
        return files.changed_cells

    def _write(self, contents: Mapping[Path, bytes], overwrite: bool) -> None:
        write_files(contents, overwrite=overwrite, inputs=self._inputs)

    def _rows(self, use: str = "the split files need") -> Dataset:
        if self._dataset is None:
            raise SplitsizeError(NEEDS_DATA.format(use))
        return self._dataset


def analyze(
    data: pd.DataFrame | Location,
    target: str,
    *,
    jobs: int = -1,
    cache: bool = True,
    scheduler: str | None = None,
    report: Location | None = None,
    summary: Location | None = None,
    folds: Location | None = None,
    split_dir: Location | None = None,
    tables_dir: Location | None = None,
    overwrite: bool = False,
    **options: Any,
) -> Study:
    """Measure how a model's score depends on training and test size, and recommend a split.

    `data` is a DataFrame or a file's path. `options` are the command's options as keywords, such as `model`,
    `metric`, `grid`, `group`, `time`, `margin` and `seed`; the reference in the docs lists them all.
    """
    settings = Settings().change(target=target, **as_asked(options))
    runtime = Runtime(jobs=jobs, cache=cache, scheduler=scheduler)
    destinations = Destinations(report, split_dir, tables_dir, overwrite, summary, folds, source=data)
    destinations.require_free()
    dataset = prepare(read_table(data, settings), settings)
    study = Study(run_study(dataset, settings, runtime), dataset, data)
    list(destinations.write(study))
    return study


def run_study(
    dataset: Dataset, settings: Settings, runtime: Runtime, report: Callable[[Progress], None] = lambda _: None
) -> Record:
    data = dataset.summary
    assert data.task is not None
    metric = choose_metric(settings.metric, data.task)
    learners = choose_learners(settings, data.task, metric)
    settings = settings.change(
        target=data.target,
        task=data.task,
        positive=data.positive,
        metric=metric.name,
        grid=settings.grid or default_grid(data.rows),
        model=learners[0].name,
        model_params=learners[0].params,
        compare=[learner.name for learner in learners[1:]],
    )
    scheme = divide(dataset, settings)
    problem = encode(dataset, keep_frame=not all(learner.built_in for learner in learners))
    with Fitter(problem, settings.seed, runtime) as fitter:
        measured = measure(dataset, scheme, settings, learners, fitter, report)
    return Record(
        data=data,
        settings=settings,
        evidence=measured.evidence,
        layout=scheme.layout(),
        notices=(*dataset.notices, *measured.notices, *fitter.notices(learners)),
        versions={"splitsize": metadata.version("splitsize"), **library_versions()},
    )


def expected_seconds(data: DataSummary, settings: Settings, threads: int) -> float:
    """Also checks the metric and the models, so that a page can refuse them before a run."""
    task = f"{data.task}"
    return estimate_seconds(
        data, settings, choose_learners(settings, task, choose_metric(settings.metric, task)), threads
    )


def load_study(path: Location) -> Study:
    """Open a saved study. It needs neither the data nor any refitting."""
    try:
        content = located(path).read_bytes()
    except OSError as error:
        raise SplitsizeError(f"{os.fspath(path)} could not be opened: {error.strerror}.") from error
    return Study(from_document(content, located(path).name), source=path)
