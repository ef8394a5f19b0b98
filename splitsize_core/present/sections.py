"""What a study says on each topic: its sentences, charts and tables, in the order in which they are read.

The dashboard, the report and the command each have one way to draw a section, so a change here reaches all three.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple

import pandas as pd
import plotly.graph_objects as go

from splitsize_core.datasets.dataset import Dataset, DataSummary
from splitsize_core.engine.curves.evidence import Curves
from splitsize_core.present import sentences, tables
from splitsize_core.present.charts import figures
from splitsize_core.present.charts.behaviour import BEHAVIOUR_FIGURES
from splitsize_core.present.charts.drawing import title_of as title_of
from splitsize_core.present.charts.outlook import segment_scores
from splitsize_core.present.charts.purchase import purchase as purchase_chart
from splitsize_core.present.charts.target import target_distribution
from splitsize_core.present.files.spreadsheets import changed_cells_sentence, safe_csv
from splitsize_core.present.sentences.answers import Answer as Answer
from splitsize_core.present.sentences.answers import three_answers as three_answers
from splitsize_core.present.sentences.reliance import relied_on
from splitsize_core.present.sentences.rounding import places_for, score, with_range
from splitsize_core.results.advice.splits import Alternative
from splitsize_core.results.findings import Findings
from splitsize_core.results.score_findings import ScoreFindings
from splitsize_core.splitting.final_split import LEAST_ROWS_DRAWN


class Paragraph(NamedTuple):
    text: str
    style: Literal["plain", "heading", "headline", "aside"] = "plain"


class Chart(NamedTuple):
    draw: Callable[[], go.Figure]
    """A terminal shows no charts, and so never pays for making one."""
    name: str
    own_height: bool = False
    """Whether its height depends on how many lines it has."""


class Listing(NamedTuple):
    """A table for people to read."""

    table: pd.DataFrame
    name: str

    @property
    def title(self) -> str:
        return tables.TITLES[self.name]

    def as_text(self) -> pd.DataFrame:
        return tables.as_text(self.table)

    def as_csv(self) -> tuple[bytes, str]:
        """The file, and a sentence about the cells that were changed to make it safe, if there are any."""
        content, changed = safe_csv(self.table)
        return content, changed_cells_sentence(changed) if changed else ""


Section = list[Paragraph | Chart | Listing]


def listings(study: Findings) -> dict[str, Listing]:
    """Every table that applies to the study, by name."""
    return {name: Listing(table, name) for name, table in tables.readable_tables(study).items()}


def left_out(data: DataSummary) -> Listing:
    return Listing(tables.left_out(data), "left_out")


def target(dataset: Dataset) -> Section:
    return [Chart(lambda: target_distribution(dataset), "target", own_height=True)]


def ways_to_evaluate(study: Findings) -> dict[str, Answer]:
    """A card for each strategy, by its name."""
    cards = {}
    for name, strategy in study.strategies.by_name.items():
        expected = f"{study.metric.label} {score(strategy.expected_score, study.score.margin)}"
        trains = f"The final model trains on {strategy.train:,} rows"
        figure, said = sentences.margin_words(study, strategy.margin), f"{trains}, and should reach {expected}."
        if not study.gives_score(strategy):
            figure, said = "No score", f"{trains}. Its test {sentences.measures(study, strategy)}."
        cards[name] = Answer(
            sentences.strategy_title(study, name),
            figure,
            said,
            (sentences.strategy_sentence(study, strategy), sentences.strategy_cost(strategy)),
        )
    return cards


def central_charts(study: Findings, refit_spread: bool) -> tuple[Chart, Chart]:
    """The score by training size, and its margin by test size. Each has a listing of the same name."""
    return (
        Chart(lambda: figures.training_curve(study, refit_spread=refit_spread), "training_curve"),
        Chart(lambda: figures.holdout_curve(study), "holdout_curve"),
    )


def split_picture(study: Findings) -> Section:
    return [
        Paragraph(sentences.strategy_sentence(study, study.strategy)),
        Chart(lambda: figures.split_bar(study), "split"),
    ]


def what_it_does(study: ScoreFindings) -> Section:
    """One sentence and one picture. Empty for scores of items, and for a study that an earlier release saved."""
    if not (said := sentences.what_it_does(study)):
        return []
    name = "gains" if study.behaviour.gains else "confusion" if study.behaviour.confusion else "errors"
    return [Paragraph(said), Chart(lambda: BEHAVIOUR_FIGURES[name](study), name, own_height=name == "confusion")]


def calibration(study: ScoreFindings) -> Section:
    """Empty unless the model gives probabilities of two classes."""
    if not (said := sentences.calibration(study)):
        return []
    return [
        Paragraph("Can its probabilities be believed?", "heading"),
        Paragraph(" ".join(said)),
        Chart(lambda: BEHAVIOUR_FIGURES["calibration"](study), "calibration"),
    ]


def area_map(study: Findings) -> Section:
    """Empty unless the study is of new areas."""
    if study.layout.areas is None:
        return []
    said = (
        "Choose wider areas to test the model farther from its training rows. The map shows areas and not rows, and "
        f"leaves out any area with under {LEAST_ROWS_DRAWN} rows."
    )
    if study.strategy.test or study.settings.segment:
        said += " These folds measured the score. The folds that you take away deal the areas out anew."
    return [Chart(lambda: figures.area_map(study), "map", own_height=True), Paragraph(said, "aside")]


def outlook(study: Findings) -> Section:
    """Each held-out period's or site's score, and how to read the range. Empty for a study by row."""
    chart = [Chart(lambda: figures.outlook(study), "outlook", own_height=True)] if study.held_out_scores else []
    limits = sentences.outlook_limits(study)
    behind = f"{sentences.overall_and_worst(study)} {sentences.by_row_unless_said(study)}".strip()
    return [*([Paragraph(behind)] if behind else []), *chart, *([Paragraph(limits, "aside")] if limits else [])]


def details(study: Findings) -> Section:
    """What the three cards leave out, in a paragraph for each."""
    return [Paragraph(" ".join(answer.details), "aside") for answer in three_answers(study) if answer.details]


def worst_segment(study: Findings) -> Section:
    """For the one-page summary. Empty where fewer than two segments have a score."""
    chart = Chart(lambda: segment_scores(study), "segment_scores", own_height=True)
    why = sentences.segments_own_mean(study)
    return [chart, *([Paragraph(why, "aside")] if why else [])] if sentences.worst_segment(study) else []


def evidence(study: Findings) -> Section:
    """What backs the three answers. It follows them in the report and in the terminal."""
    return [
        Paragraph("How large must a test set be?", "heading"),
        Paragraph(sentences.margin_outcome(study)),
        Chart(lambda: figures.holdout_curve(study), "holdout_curve"),
    ]


def reliance(study: Findings) -> Section:
    """Empty where no column clearly matters, or none was measured."""
    if not relied_on(study):
        return []
    return [
        Paragraph("What does the score rest on?", "heading"),
        Chart(lambda: figures.reliance(study), "reliance", own_height=True),
        Paragraph(sentences.how_removed(study), "aside"),
    ]


def curve_so_far(curves: Curves, confidence: float, rows: int) -> go.Figure:
    """For a study that is still running, on so many rows."""
    figure = figures.measured_curves(curves, confidence, "The training curve so far", every_model=True)
    return figure.update_xaxes(range=[0, rows])


def first_goal(study: Findings) -> tuple[float, float]:
    """A score to ask the forecast about, which is the one expected at twice the rows, and a step to change it by."""
    places = places_for(study.score.margin)
    step = 10.0**-places
    at_double = round(study.splits.expected_score(2 * study.curves.largest.size.rows), places)
    # A flawless score is out of any forecast's reach, and so a poor first question.
    least, most = study.metric.attainable
    return min(max(at_double, least + step), round(most - step, places)), step


def purchase(study: Findings) -> Section:
    first, *rest = sentences.purchase(study) or [""]
    chart = [Chart(lambda: purchase_chart(study), "purchase")] if study.market else []
    return [Paragraph(first, "headline"), Paragraph(" ".join(rest)), *chart]


def which_rows(study: Findings) -> Section:
    """Empty without sites or a rare class."""
    said = sentences.which_rows(study)
    return [Paragraph("Which rows to buy?", "heading"), Paragraph(" ".join(said))] if said else []


def claim(study: Findings) -> Section:
    first, *rest = sentences.claim(study) or [""]
    measured = f"{sentences.capital(study.metric.label)} was measured at {with_range(study.score)}."
    return [Paragraph(first, "headline"), Paragraph(" ".join(rest)), Paragraph(measured, "aside")]


def segments(study: Findings) -> Section:
    chart = Chart(lambda: figures.segments(study), "segments", own_height=True)
    return [Paragraph(sentences.segments(study)), chart, listings(study)["segments"]]


def comparison(study: Findings) -> Section:
    return [
        Paragraph(sentences.comparison_headline(study), "headline"),
        *(Paragraph(" ".join(sentences.comparison(study, other)), "aside") for other in study.comparisons),
        Chart(lambda: figures.comparison(study), "comparison"),
        Paragraph(sentences.CHOOSING_FLATTERS, "aside"),
    ]


def adopted_split(study: Findings) -> Section:
    """Empty unless the user adopted a ratio, and a single split is in use."""
    if study.adopted is None or study.strategy.name != "split":
        return []
    said = f"Adopted: {study.adopted.name}. {sentences.split_sentence(study, study.adopted)}"
    return [Paragraph(said, "headline"), Chart(lambda: figures.single_split_bar(study), "split")]


def other_split(study: Findings, name: str) -> Alternative:
    """One of the usual splits by its name, or any ratio."""
    usual = next((other for other in study.alternatives if other.name == name), None)
    return usual or study.splits.alternative(name, study.recommendation)


def other_splits(study: Findings, selected: Alternative | None) -> Section:
    """The usual ratios against the advice. The selected one is marked on the chart, and is always in the table."""
    others = {other.name: other for other in (*tables.plain_ratios(study), selected) if other is not None}
    joseph = " Joseph's rule sets the test share from the number of distinct rows." if "Joseph's rule" in others else ""
    return [
        Chart(lambda: figures.tradeoff(study, selected), "tradeoff"),
        Listing(tables.readable_alternatives(study, list(others.values())), "alternatives"),
        Paragraph(
            "Score given up is against the best single split; a negative one is a gain, from training on more rows. "
            "Scores beyond the largest size measured are projected." + joseph,
            "aside",
        ),
    ]
