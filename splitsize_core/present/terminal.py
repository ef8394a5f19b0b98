"""Results as text for a terminal."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd

from splitsize_core.datasets.dataset import DataSummary
from splitsize_core.errors import Notice
from splitsize_core.present import sections, sentences, tables
from splitsize_core.present.files.command import flags_for
from splitsize_core.results.findings import Findings
from splitsize_core.settings import WIDE_FROM

_WIDTH = 100
_TABLES = ("strategies", "segments", "reliance", "training_curve", "periods", "sites", "holdout_curve", "alternatives")


def printable(text: str) -> str:
    """Control characters in users' text could otherwise act on the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], text)


def paragraph(*said: str, indent: str = "") -> str:
    wrapper = textwrap.TextWrapper(_WIDTH, indent, " " * len(indent), break_long_words=False, break_on_hyphens=False)
    return wrapper.fill(" ".join(filter(None, said)))


def titled_table(title: str, table: pd.DataFrame) -> str:
    return f"{title}\n{tables.as_text(table).to_string(index=False)}"


def notice_list(notices: Iterable[Notice]) -> str:
    lines = []
    for notice in notices:
        if notice.applied:
            lines.append(decided(notice.message, [notice]))
        else:
            lines.append(paragraph(notice.message, indent="Note:    " if notice.severity == "info" else "Warning: "))
        lines += [_flags(remedy.label, remedy.changes) for remedy in notice.remedies]
    return "\n".join(filter(None, lines))


def decided(line: str, notices: Iterable[Notice]) -> str:
    """What was decided, with the flags that undo each part."""
    undoing = [_flags(sentences.undo_label(notice), notice.undo) for notice in notices if notice.undo]
    return "\n".join([paragraph(line, indent="Decided: "), *undoing]) if line else ""


def _flags(label: str, changes: dict[str, Any]) -> str:
    return f"         {label}: {words}" if (words := flags_for(changes)) else ""


def section_text(section: sections.Section) -> Iterator[str]:
    """Its sentences and tables. A terminal has no charts, and no need of headings."""
    for item in section:
        if isinstance(item, sections.Listing):
            yield titled_table(item.title, item.table)
        elif isinstance(item, sections.Paragraph) and item.style != "heading":
            yield paragraph(item.text)


def study_summary(study: Findings, details: bool = False) -> list[str]:
    """One screen: the three answers, what else the user asked, what was decided, and the open warnings."""
    asked = [
        sentences.rows_to_measure(study) if study.settings.margin else "",
        sentences.cost_of_choosing(study),
        " ".join(sentences.claim(study)),
        sentences.segments(study),
        " ".join(sentences.purchase(study)),
        sentences.comparison_headline(study) if study.comparisons else "",
    ]
    first, *others = sections.three_answers(study)
    steps = sentences.strategy_sentence(study, study.strategy)
    blocks = [
        paragraph(sentences.data_sentence(study.data), "" if details else sentences.columns_left_out(study.data)),
        *map(_answer, [first._replace(sentence=f"{steps} {first.sentence}"), *others]),
        *map(paragraph, asked),
        decided(sentences.decided(study), study.record.notices),
        notice_list(sentences.open_warnings(study)),
        notice_list(filter(None, [sentences.column_question(study)])),
    ]
    return [*blocks, *(_details(study, " ".join(blocks)) if details else ["--details adds the evidence and tables."])]


def _answer(answer: sections.Answer) -> str:
    return f"{answer.question} {answer.figure}.\n{paragraph(answer.sentence, *answer.further, indent='  ')}"


def _details(study: Findings, above: str) -> list[str]:
    readable, above = tables.readable_tables(study), " ".join(above.split())
    noted = [notice for notice in sentences.notices(study) if notice.severity == "info" and not notice.applied]

    def unsaid(*said: str) -> str:
        return paragraph(*(sentence for sentence in said if sentence not in above))

    forecast = f"{sentences.forecast_finding(study)}." if sentences.forecast_decides(study) else ""
    return [
        unsaid(*sentences.answer(study)),
        unsaid(sentences.rests_on(study), sentences.column_answer(study)),
        paragraph(sentences.outlook_limits(study)),
        unsaid(sentences.what_it_does(study), *sentences.calibration(study)),
        *section_text(sections.evidence(study)),
        unsaid(*sentences.doubling(study), *sentences.which_rows(study), sentences.enough(study), forecast),
        *(paragraph(*sentences.comparison(study, other)) for other in study.comparisons),
        *(titled_table(tables.TITLES[name], readable[name]) for name in _TABLES if name in readable),
        _left_out(study.data),
        notice_list(notice for notice in noted if notice.code != sentences.QUESTION),
    ]


def inspection_summary(data: DataSummary, notices: Iterable[Notice]) -> list[str]:
    return [
        paragraph(sentences.data_sentence(data), sentences.reading_sentence(data.reading)),
        _pairs("Features", data.features),
        _pairs("Classes", {label: f"{rows:,} rows" for label, rows in data.classes.items()}),
        _left_out(data),
        notice_list(notices),
    ]


def _left_out(data: DataSummary) -> str:
    return _pairs("Left out", dict(tables.left_out(data).to_numpy().tolist()))


def _pairs(title: str, pairs: dict[str, Any]) -> str:
    shown = list(pairs.items())[:WIDE_FROM]
    width = min(max((len(name) for name, _ in shown), default=0), 40)
    lines = [f"  {name:{width}}  {value}" for name, value in shown]
    if len(pairs) > len(shown):
        lines.append(f"  and {len(pairs) - len(shown):,} more, which --json lists")
    return "\n".join([title, *lines]) if pairs else ""
