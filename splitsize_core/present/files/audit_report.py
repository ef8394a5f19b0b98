"""An audit for the dashboard, as a page to forward, and as text for a terminal."""

from functools import partial

from splitsize_core.present import tables, terminal
from splitsize_core.present.charts.audit import score_figure, shift_figure
from splitsize_core.present.files.report import chart_html, render, table_html
from splitsize_core.present.sections import Chart, Listing, Paragraph, Section
from splitsize_core.present.sentences import audit as sentences
from splitsize_core.present.sentences.audit import next_step
from splitsize_core.results.audit_record import AuditRecord
from splitsize_core.results.forwarding import forwarded_audit

__all__ = ["answer", "audit_html", "evidence", "method", "next_step", "terminal_summary"]

MOST_CHARTS = 6


def answer(audited: AuditRecord) -> Section:
    first, *rest = sentences.verdict(audited)
    return [Paragraph(first, "headline"), Paragraph(" ".join(rest))]


def evidence(audited: AuditRecord) -> Section:
    """The two scores side by side, and the columns that have shifted."""
    scores = score_figure(audited)
    section: Section = [Chart(lambda: scores, "scores")] if scores else []
    section += [Paragraph("Where the parts differ", "heading")] if audited.shifts else []
    section += [
        Chart(partial(shift_figure, shift), f"shift-{at}") for at, shift in enumerate(audited.shifts[:MOST_CHARTS])
    ]
    return section + [Paragraph(f"{shift['words']}.") for shift in audited.shifts[MOST_CHARTS:]]


def method(audited: AuditRecord) -> Section:
    return [Listing(sentences.parts_table(audited), "parts"), Paragraph(sentences.method(audited))]


def audit_html(audited: AuditRecord) -> str:
    audited = forwarded_audit(audited)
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


def terminal_summary(audited: AuditRecord, *, offer_repair: bool) -> list[str]:
    repair = f"For a sound split's files, add --split-dir DIR. {sentences.next_step(audited)}"
    return [
        terminal.paragraph(*sentences.verdict(audited)),
        terminal.notice_list(notice for notice in audited.notices if notice.severity != "info"),
        terminal.paragraph(repair) if audited.faults and offer_repair and not audited.repair.obstacle else "",
        terminal.titled_table("Parts", sentences.parts_table(audited)),
        terminal.paragraph(sentences.method(audited)),
        terminal.notice_list(notice for notice in audited.notices if notice.severity == "info"),
    ]
