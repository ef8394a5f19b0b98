"""One self-contained HTML page to forward."""

from importlib import resources

import jinja2
import pandas as pd
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from splitsize_core.advice.findings import Findings
from splitsize_core.output import sentences, tables
from splitsize_core.output.command import command_for
from splitsize_core.output.figures import FIGURES

# The printable width of A4 and Letter. A chart of fixed size needs no redrawing to print.
_CHART_PIXELS = 680


def report_html(study: Findings) -> str:
    readable = tables.readable_tables(study)

    def chart(name: str) -> Markup:
        figure = FIGURES[name](study).update_layout(width=_CHART_PIXELS, font={"family": "system-ui, sans-serif"})
        config = {"displayModeBar": False}
        return Markup(figure.to_html(full_html=False, include_plotlyjs=False, div_id=name, config=config))

    def table(name: str) -> Markup:
        frame: pd.DataFrame = tables.as_text(readable[name])
        return Markup(frame.to_html(index=False, border=0, escape=True, classes=name))

    source = resources.files(__package__).joinpath("report.html").read_text(encoding="utf-8")
    template = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined).from_string(source)
    return template.render(
        study=study,
        say=sentences,
        chart=chart,
        table=table,
        tables=readable,
        command=command_for(study.data.name, study.settings),
        plotly=Markup(get_plotlyjs()),
    )
