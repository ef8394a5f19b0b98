"""A finished study, as Python users receive it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from splitsize_core.datasets.dataset import Dataset
from splitsize_core.engine.scheduling.measure import HeldOut
from splitsize_core.errors import Notice, SplitsizeError, not_one_of
from splitsize_core.models import handover
from splitsize_core.present import sentences, tables
from splitsize_core.present.charts.figures import FIGURES
from splitsize_core.present.files.code import code_for
from splitsize_core.present.files.document import as_text, to_document
from splitsize_core.present.files.paths import Location, input_paths, located, require_free, write_files
from splitsize_core.present.files.report import notebook_html, report_html, summary_html
from splitsize_core.present.files.split_files import (
    SplitFiles,
    SplitParts,
    assignment,
    cross_validation,
    folds_csv,
    input_rows,
    predictions_table,
    split_files,
    split_paths,
)
from splitsize_core.present.files.spreadsheets import safe_csv
from splitsize_core.results.advice.calibration import Calibration
from splitsize_core.results.advice.candidates import CandidateScore
from splitsize_core.results.advice.choosing import ChoiceCost
from splitsize_core.results.advice.claims import Claim
from splitsize_core.results.advice.goals import check_targets
from splitsize_core.results.advice.more_data import MoreData
from splitsize_core.results.advice.outlook import HeldOutScore, Outlook
from splitsize_core.results.advice.reliance import ColumnReliance
from splitsize_core.results.advice.splits import Alternative, Recommendation
from splitsize_core.results.advice.strategies import ChosenStrategy
from splitsize_core.results.advice.verdicts import Comparison, Yardstick
from splitsize_core.results.advice.window import Window
from splitsize_core.results.findings import Findings, Record, with_known_columns
from splitsize_core.results.forecast import RowsForScore
from splitsize_core.results.forwarding import forwarded_study
from splitsize_core.settings import ADVICE_FIELDS, Settings, as_asked, lists_options
from splitsize_core.splitting.cross_validation import CrossValidation
from splitsize_core.splitting.final_split import PARTS
from splitsize_core.stats.intervals.bands import Banded

NEEDS_DATA = "A saved study holds no rows, so {} the data. Run the study again on its file."


class Study:
    """The answer, with the tables, figures and files that go with it. `analyze` and `load_study` return one.

    Attributes
    ----------
    verdict : str
        The answer in sentences.
    strategy, strategies, recommendation, alternatives
        The way to evaluate, all three priced, the best single split, and the usual ratios.
    more_data, yardstick, forecast
        What more rows would buy, whether a linear model does as well, and the curve ahead.
    training_curve, holdout_curve : DataFrame
        The score by training rows and by test rows, with its band.
    models : list
        Under the automatic model, each candidate's score.
    reliance : list
        The columns that matter most, each with the score without it.
    outlook, sites, by_row
        By subject, time or place: the score to expect next, each site's score, and what a split by row would show.
    calibration
        For two classes: observed over expected events, and the calibration slope.
    claim, segments, comparisons, selection
        Where they were asked for.
    notices : tuple of Notice
        All that was decided or is suspected, gravest first.
    estimator, cv, scorer
        The model, the advised folds and the metric, as objects for scikit-learn.
    code : str
        Python that uses those three to carry out the strategy.
    """

    def __init__(
        self, record: Record, dataset: Dataset | None = None, source: object = None, held_out: HeldOut | None = None
    ) -> None:
        self._findings, self._dataset, self._held_out = Findings(record), dataset, held_out
        # The copy shares the user's memory until either is changed.
        self._frame = source.copy(deep=False) if isinstance(source, pd.DataFrame) else None
        self._inputs = input_paths(source)

    def __reduce__(self) -> tuple[Any, ...]:
        """All advice is worked out again, from the record."""
        return Study, self._remade_from(self._findings.record)

    def _remade_from(self, record: Record) -> tuple[Record, Dataset | None, object, HeldOut | None]:
        return record, self._dataset, self._inputs or self._frame, self._held_out

    def _repr_html_(self) -> str:
        return notebook_html(self._findings)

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

    @property
    def models(self) -> list[CandidateScore]:
        """Each candidate of the automatic model with its score, the chosen one first. Empty for any other model."""
        return self._findings.models

    @property
    def reliance(self) -> list[ColumnReliance]:
        """The columns that matter most, the greatest loss first, each with the score of a model that lacks it."""
        return self._findings.reliance

    @property
    def window(self) -> Window | None:
        """By time, the recent rows to train on and the gain from that. None where all the history is best."""
        return self._findings.window

    @property
    def outlook(self) -> Outlook | None:
        """The range for the score in the next period, at one new site or in one new area.

        None for a study by row, and where the groups are too small or fewer than four.
        """
        return self._findings.outlook

    @property
    def sites(self) -> list[HeldOutScore]:
        """Each held-out group's own score. Empty where more than 30 groups have one."""
        return self._findings.sites

    @property
    def by_row(self) -> Banded | None:
        """What a split by row would show, in a study by subject, time or place."""
        return self._findings.by_row

    @property
    def claim(self) -> Claim | None:
        return self._findings.claim

    @property
    def calibration(self) -> Calibration | None:
        """Whether the probabilities can be believed. None unless the model gives probabilities of two classes."""
        return self._findings.calibration

    @property
    def selection(self) -> ChoiceCost | None:
        """The validation rows that choosing among `candidates` models takes, and what the choice costs."""
        return self._findings.selection

    @property
    def segments(self) -> pd.DataFrame:
        return pd.DataFrame(self._findings.segments)

    @cached_property
    def cv(self) -> CrossValidation:
        """The strategy's folds as a scikit-learn splitter, over the input's rows by position."""
        return cross_validation(self._findings, self._rows("the folds need"))

    @property
    def estimator(self) -> Any:
        """The model that was measured, as an unfitted scikit-learn estimator for `features_and_target()`."""
        settings = self._settings_as_given
        settings = settings.change(model=self._findings.curves.chosen or settings.model)
        return handover.estimator_for(self._findings.data, settings, self._dataset, self._findings.record.notices)

    @cached_property
    def scorer(self) -> handover.StudyScorer:
        """The metric with its options, as a scikit-learn scorer for `features_and_target()`."""
        return handover.StudyScorer(self._settings_as_given, self._rows("the scorer needs"))

    @property
    def _settings_as_given(self) -> Settings:
        record = self._findings.record
        return record.settings.change(**record.own_objects or {})

    @property
    def code(self) -> str:
        """Python that carries out the strategy."""
        return code_for(self._findings)

    def features_and_target(self) -> tuple[pd.DataFrame, pd.Series]:
        """Every row of the input as the study read it, to go with `cv`.

        Features are numbers or categories, with dates as days since 1970. Classes are numbered from 0, and in a
        binary task 1 is the positive class. A dropped row is blank, and its class is −1. `estimator`
        ignores such rows, but other estimators would learn from them, so they cause a warning.

        With an exposure, y is the rate: the target divided by the exposure, which `sample_weight` holds. Fit
        `estimator` on both. It predicts rates, so multiply by a row's exposure to get its expected count or amount.
        """
        return handover.features_and_target(self._rows("the features need"))

    @property
    def sample_weight(self) -> pd.Series | None:
        """The weight of each row of `features_and_target()`, with 0 for a dropped row. None where all count equally.

        Give it to the estimator's `fit` and to the scorer.
        """
        return handover.sample_weight(self._rows("the weights need"))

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
        """The sizes, the margin and the expected score of a split in another ratio.

        Parameters
        ----------
        ratio : str
            Two or three shares, such as "75/25" for training and test, or "70/15/15" with a validation set.
        """
        return self._findings.splits.alternative(ratio, self.recommendation)

    def rows_for_score(self, score: float) -> RowsForScore:
        """The training rows needed to reach a score, as a range.

        Parameters
        ----------
        score : float
            The score to reach, in the study's metric.
        """
        return self._findings.splits.rows_for_score(score)

    @lists_options("revise", ADVICE_FIELDS)
    def revise(self, **others: Any) -> "Study":
        """A new study with the same measurements and other options for the advice. No model is fitted again.

        An option that you leave out keeps its value, and None restores its default.

        Parameters
        ----------
        {options}
        **others
            Other options of `analyze` need a new run, and raise an error that says so. The exception is `include`, if
            it adds columns that the study already uses. That confirms that they will be known when you predict.

        Returns
        -------
        Study
        """
        record, advice = self._findings.record, {name: others.pop(name, ...) for name in ADVICE_FIELDS}
        changes = {name: value for name, value in advice.items() if value is not ...}
        settings = record.settings.change(**as_asked(changes), **others)
        if "include" in others and self._findings.only_confirms(settings.include):
            record = with_known_columns(record, settings.include)
            del others["include"]
        for name in others:
            if self._dataset is None:
                raise SplitsizeError(NEEDS_DATA.format(f"another {name} needs"))
            raise SplitsizeError(f"For another {name}, call analyze again. It reuses every fit that it can.")
        check_targets(settings, self._findings.metric, record.settings)
        return Study(*self._remade_from(replace(record, settings=settings)))

    def figure(self, name: str = "training_curve") -> go.Figure:
        """One of the study's charts, as a Plotly figure.

        Parameters
        ----------
        name : str
            "split", "single_split", "training_curve", "holdout_curve", "outlook", "map", "tradeoff", "forecast",
            "comparison", "segments" or "reliance". Where the target has them, also "gains" and "calibration" (two
            classes), "confusion" (several) and "errors" (a number).
        """
        if name not in FIGURES:
            raise not_one_of("The figure", name, FIGURES)
        return FIGURES[name](self._findings)

    def to_dict(self) -> dict[str, Any]:
        return to_document(self._findings)

    def assignment(self) -> pd.DataFrame:
        """Each source row's number and part."""
        return assignment(self._rows(), self._findings.settings.seed, self._findings.chosen)

    def parts(self) -> SplitParts:
        """The single split as three DataFrames under the input's own index. `dropped` has the other rows."""
        return SplitParts(*map(self._part, PARTS))

    def dropped(self) -> pd.DataFrame:
        """The input's rows that are in no part. The notices say why."""
        return self._part("dropped")

    def _part(self, name: str) -> pd.DataFrame:
        rows = input_rows(self._rows("the parts need"), self._frame)
        return rows[(self.assignment()["part"] == name).to_numpy()]

    def predictions(self) -> pd.DataFrame:
        """The held-out predictions of the largest size or the window, under the input's own index and in its order.

        There is a column of probabilities for each class, or one of values. Rows that no fold scored are left
        out: dropped rows, the earliest ones by time, and some folds of a large file. Where a metric of labels
        scored your own classifier's `predict`, and that differs from its probabilities, the columns hold 0 and 1.
        With an exposure, the values are rates for each unit of it.
        """
        dataset = self._rows("the predictions need")
        assert self._held_out is not None, "analyze keeps them"
        index = dataset.table.cells.index if self._frame is None else self._frame.index
        return predictions_table(dataset, index, self._held_out)

    def save(self, path: Location, *, overwrite: bool = False) -> None:
        """Save the study as JSON, without the data. `load_study` opens it again.

        The file quotes no cell, and numbers groups that may be people. `to_dict` has the cells and the names.

        Parameters
        ----------
        path : path
            The file to write.
        overwrite : bool
            Whether an existing file may be replaced. The data file is never replaced.
        """
        # A study that was opened from a file may be saved back to it.
        inputs = self._inputs if self._dataset else ()
        write_files({located(path): self._content("study.json")}, overwrite=overwrite, inputs=inputs)

    def write_report(self, path: Location, *, overwrite: bool = False) -> None:
        """Write the answer and all the evidence as one HTML file, which opens offline.

        Parameters
        ----------
        path : path
            The file to write.
        overwrite : bool
            Whether an existing file may be replaced. The study's input is never replaced.
        """
        self._write({located(path): self._content("report.html")}, overwrite)

    def write_summary(self, path: Location, *, overwrite: bool = False) -> None:
        """Write the answer as an HTML file that prints on one page.

        Parameters
        ----------
        path : path
            The file to write.
        overwrite : bool
            Whether an existing file may be replaced. The study's input is never replaced.
        """
        self._write({located(path): self._content("summary.html")}, overwrite)

    def write_folds(self, path: Location, *, overwrite: bool = False) -> None:
        """Write the number and the fold of every input row as CSV.

        Parameters
        ----------
        path : path
            The file to write.
        overwrite : bool
            Whether an existing file may be replaced. The study's input is never replaced.
        """
        self._write({located(path): self._content("folds.csv")}, overwrite)

    def write_tables(self, folder: Location, *, overwrite: bool = False) -> int:
        """Write each of the study's tables as CSV.

        Parameters
        ----------
        folder : path
            The folder for the files.
        overwrite : bool
            Whether existing files may be replaced. The study's input is never replaced.

        Returns
        -------
        int
            The number of cells that got a leading apostrophe, so that a spreadsheet does not run them as formulas.
        """
        written = {
            located(folder, f"{name}.csv"): safe_csv(table)
            for name, table in tables.readable_tables(self._findings).items()
        }
        self._write({path: content for path, (content, _) in written.items()}, overwrite)
        return sum(changed for _, changed in written.values())

    def write_split(self, folder: Location, *, overwrite: bool = False) -> int:
        """Write each part of the single split as CSV, and each row's part as assignment.csv.

        Parameters
        ----------
        folder : path
            The folder for the files.
        overwrite : bool
            Whether existing files may be replaced. The study's input is never replaced.

        Returns
        -------
        int
            The number of cells that got a leading apostrophe, so that a spreadsheet does not run them as formulas.
        """
        files = self._split_files()
        require_free(split_paths(folder), overwrite=overwrite, inputs=self._inputs)
        files.write(folder, overwrite=overwrite)
        return files.changed_cells

    def _content(self, name: str) -> bytes:
        """A file to write, or for the dashboard to hand out."""
        return {
            "study.json": lambda: as_text(to_document(forwarded_study(self._findings))).encode(),
            "report.html": lambda: report_html(self._findings).encode(),
            "summary.html": lambda: summary_html(self._findings).encode(),
            "folds.csv": lambda: folds_csv(self._findings, self._rows("the folds need")),
            "split.zip": lambda: self._split_files().zipped(),
        }[name]()

    def _split_files(self) -> SplitFiles:
        return split_files(self._rows(), self._findings.settings.seed, self._findings.chosen)

    @cached_property
    def _split_note(self) -> str:
        """It is kept, as only making the files can tell."""
        return self._split_files().note

    def _write(self, contents: Mapping[Path, bytes], overwrite: bool) -> None:
        write_files(contents, overwrite=overwrite, inputs=self._inputs)

    def _rows(self, use: str = "the split files need") -> Dataset:
        if self._dataset is None:
            raise SplitsizeError(NEEDS_DATA.format(use))
        return self._dataset
