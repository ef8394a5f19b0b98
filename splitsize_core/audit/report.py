"""An audit as a page to forward, and as text for a terminal."""

from splitsize_core.audit import sentences
from splitsize_core.audit.figures import score_figure, shift_figure
from splitsize_core.audit.procedure import Audited
from splitsize_core.output import tables, terminal
from splitsize_core.output.report import chart_html, render, table_html

MOST_CHARTS = 6


def report_html(audited: Audited) -> str:
    scores, left_out = score_figure(audited), tables.left_out(audited.data)
    charts = [chart_html(shift_figure(shift), f"shift{at}") for at, shift in enumerate(audited.shifts[:MOST_CHARTS])]
    return render(
        "audit.html",
        audit=audited,
        say=sentences,
        scores=chart_html(scores, "scores", 150) if scores else "",
        shift_charts=charts,
        parts=table_html(sentences.parts_table(audited), "left_out"),
        left_out=table_html(left_out, "left_out") if len(left_out) else "",
    )


def terminal_summary(audited: Audited, *, offer_repair: bool) -> list[str]:
    repair = f"For a sound split's files, add --split-dir DIR. {sentences.next_step(audited)}"
    return [
        terminal.paragraph(*sentences.verdict(audited)),
        terminal.notice_list(notice for notice in audited.notices if notice.severity != "info"),
        terminal.paragraph(repair) if audited.faults and offer_repair else "",
        terminal.titled_table("Parts", sentences.parts_table(audited)),
        terminal.paragraph(sentences.method(audited)),
        terminal.notice_list(notice for notice in audited.notices if notice.severity == "info"),
    ]
