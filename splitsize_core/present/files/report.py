"""Self-contained HTML pages to forward: the one-page summary, and the full report that starts with it."""

from collections.abc import Iterable
from dataclasses import replace
from textwrap import shorten
from typing import Any

import jinja2
import pandas as pd
import plotly.graph_objects as go
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from splitsize_core.errors import Notice
from splitsize_core.present import sections, sentences, tables
from splitsize_core.present.charts.drawing import title_of
from splitsize_core.present.charts.figures import FIGURES, HOLDOUT_FIGURES
from splitsize_core.present.files.code import code_for
from splitsize_core.present.files.command import command_for, where_it_runs
from splitsize_core.present.sentences.answers import three_answers
from splitsize_core.results.findings import Findings
from splitsize_core.results.forwarding import forwarded_notices, forwarded_study
from splitsize_core.results.holdout_findings import HoldoutFindings
from splitsize_core.wording import counted

# What one page has room for.
_MOST_WARNINGS, _WARNING_LETTERS = 8, 400
_CHART_PIXELS = 340
_NOTEBOOK_PIXELS, _HOLDOUT_PIXELS = 940, 640


def summary_html(study: Findings) -> str:
    return _study_page("summary.html", forwarded_study(study))


def report_html(study: Findings) -> str:
    study = forwarded_study(study)
    readable = tables.readable_tables(study)
    return _study_page(
        "report.html",
        study,
        tables=readable,
        table=lambda name: table_html(readable[name], name),
        command=command_for(study.data, study.settings),
        where_it_runs=where_it_runs,
        code=code_for(study),
    )


def notebook_html(study: Findings) -> str:
    """In a frame of its own, so that its styles and script touch nothing else in the notebook."""
    return in_a_frame(summary_html(study), _NOTEBOOK_PIXELS)


def holdout_notebook_html(study: HoldoutFindings, notices: Iterable[Notice]) -> str:
    warnings = [notice for notice in forwarded_notices(notices) if notice.severity != "info"]
    chart = chart_html(HOLDOUT_FIGURES["leaderboard" if study.shows_leaderboard else "holdout_curve"](study), "curve")
    page = render("holdout.html", said=sentences.holdout_verdict(study), warnings=warnings, chart=chart)
    return in_a_frame(page, _HOLDOUT_PIXELS)


def in_a_frame(page: str, pixels: int) -> str:
    frame = Markup('<iframe sandbox="allow-scripts" style="width: 100%; height: {}px; border: 0" srcdoc="{}"></iframe>')
    return str(frame.format(pixels, page))


def _study_page(template: str, study: Findings, **others: Any) -> str:
    found = [each for each in sentences.notices(study) if each.severity != "info" and each.code != "cancelled"]
    shown = [
        replace(each, message=shorten(each.message, _WARNING_LETTERS, placeholder=" …"))
        for each in found[:_MOST_WARNINGS]
    ]
    unshown = len(found) - len(shown)
    return render(
        template,
        study=study,
        say=sentences,
        sections=sections,
        section=_section_html,
        answers=three_answers(study),
        purchase=sentences.purchase(study),
        warnings=shown,
        more_warnings=f"The full report has {counted(unshown, 'more warning')}." if unshown else "",
        chart=lambda name, height=None: chart_html(FIGURES[name](study), name, height),
        chart_height=_CHART_PIXELS,
        **others,
    )


def render(template: str, **values: Any) -> str:
    loader = jinja2.PackageLoader("splitsize_core.present")
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    return environment.get_template(template).render(plotly=Markup(get_plotlyjs()), **values)


def chart_html(figure: go.Figure, name: str, height: int | None = None) -> Markup:
    """The title becomes a heading, which wraps on a phone as a chart's own title cannot."""
    title = title_of(figure)
    figure.update_layout(
        title_text="",
        margin_t=10 if title else 0,
        height=height or figure.layout.height,
        font_family="system-ui, sans-serif",
    )
    config = {"displayModeBar": False, "responsive": True}
    chart = figure.to_html(full_html=False, include_plotlyjs=False, div_id=name, config=config)
    return (Markup("<h3>{}</h3>").format(title) if title else Markup()) + Markup(chart)


def _section_html(section: sections.Section, chart_height: int | None = None) -> Markup:
    styles = {
        "plain": "<p>{}</p>",
        "heading": "<h2>{}</h2>",
        "headline": "<p><strong>{}</strong></p>",
        "aside": '<p class="quiet">{}</p>',
    }
    pieces = []
    for item in section:
        if isinstance(item, sections.Chart):
            pieces.append(chart_html(item.draw(), item.name, chart_height))
        elif isinstance(item, sections.Listing):
            pieces.append(table_html(*item))
        elif item.text:
            pieces.append(Markup(styles[item.style]).format(item.text))
    return Markup("\n").join(pieces)


def table_html(table: pd.DataFrame, name: str) -> Markup:
    html = tables.as_text(table).to_html(index=False, border=0, escape=True, classes=name)
    return Markup(f'<div class="wide">{html}</div>')
