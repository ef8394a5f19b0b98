"""Checking a split that someone else made."""

from typing import Any

import streamlit as st

from pages.state.screen_words import LABELS, PURPOSE_NAMES, in_screen_words
from pages.state.split_check import ALL_ROWS, SplitCheck
from pages.state.workspace import Workspace
from pages.widgets import elements, file_choices, metric_choices
from pages.widgets.frame import bad_input_shown, go_to, page
from pages.widgets.inputs import bound, key_box, setting
from pages.widgets.session import workspace, workspace_for_another_file
from pages.widgets.study_choices import model_label
from pages.widgets.study_status import POLL_SECONDS, progress_bar, watch_for_expiry
from pages.widgets.text import aside, note, problem, say, strong
from splitsize_core import SplitAudit
from splitsize_core.api.audit import can_be_studied, describe_audit, forwarded
from splitsize_core.api.choices import MODELS
from splitsize_core.api.data import Table
from splitsize_core.errors import Remedy, SplitsizeError
from splitsize_core.present.files import audit_report
from splitsize_core.present.files.document import as_text
from splitsize_core.wording import counted

_FILES = {"train": "Training file, or one file with every row", "test": "Test file", "validation": "Validation file"}
_OPTIONAL: dict[str, Any] = {"index": None, "placeholder": "None"}
_REFUSED = "refused-audit"


def file_slot(check: SplitCheck, part: str) -> Table | None:
    if (draft := check.files.get(part)) is None or draft.upload is None:
        if file := elements.upload(_FILES[part]):
            check.add(part, file)
            st.rerun()
        return None
    strong(f"{_FILES[part].partition(',')[0]}: {draft.upload.name}")
    table = file_choices.opened(draft)
    with st.container(horizontal=True, vertical_alignment="center", width="content"):
        if table is not None:
            aside(f"{counted(len(table.cells), 'row')} and {counted(len(table.cells.columns), 'column')}.")
        st.button("Remove", f"remove-{part}", on_click=check.remove, args=[part], type="tertiary")
    return table


def choices(check: SplitCheck, train: Table) -> None:
    names = list(train.cells.columns)
    others = [name for name in names if name != check.settings.target]
    first, second, third = st.columns(3)
    with first:
        ranked = list(dict.fromkeys([*check.target_guess().ranked, *names]))
        file_choices.target_box(check, LABELS["target"], ranked, check.choose_target)
    with second:
        label, meaning = "Subject, if rows share one", "A customer, patient or site. A likely one is found for you."
        setting(
            st.selectbox,
            check,
            "group",
            label=label,
            shown=check.group,
            **key_box(others, check.group, meaning),
            **_OPTIONAL,
        )
    with third:
        options = list(dict.fromkeys([*others, *filter(None, [check.settings.time])]))
        setting(st.selectbox, check, "time", options, label="Date, if the test must come later", **_OPTIONAL)
    if "test" not in check.files:

        def choose(name: str | None) -> None:
            check.part_column = name

        bound(
            st.selectbox,
            "The column that names the parts",
            check,
            "part",
            check.part_column,
            choose,
            names,
            **_OPTIONAL,
        )


def more_choices(check: SplitCheck, train: Table) -> None:
    first, second, third = st.columns(3)
    with first:
        setting(st.selectbox, check, "model", list(MODELS), format_func=model_label)
    with second:
        # The kind of target, and so the metrics that suit it, are known once it has been checked.
        if check.audit is not None:
            check.page_choices["task"] = check.audit.to_dict()["data"]["task"]
        if task := check.page_choices.get("task"):
            decided = (notice.applied or {} for notice in (check.audit.notices if check.audit else ()))
            metric = check.settings.metric or next((each["metric"] for each in decided if "metric" in each), None)
            metric_choices.metric(check, task, check.settings.change(metric=metric), check.change)
    with third:
        typed = "" if check.settings.margin is None else str(check.settings.margin)
        setting(
            st.text_input,
            check,
            "margin",
            shown=typed,
            changes=lambda text: {"margin": text.strip() or None},
            placeholder="The usual",
        )
    others = [name for name in train.cells.columns if name != check.settings.target]
    # A column that was left out stays so while it is the target, in case the user goes back.
    left_out = [name for name in check.settings.exclude if name in others]
    unshown = [name for name in check.settings.exclude if name not in others]
    setting(
        st.multiselect, check, "exclude", others, shown=left_out, changes=lambda names: {"exclude": [*names, *unshown]}
    )
    setting(st.selectbox, check, "weight", list(train.cells.columns), **_OPTIONAL)
    ways = {"auto": "Decide for me", "row": PURPOSE_NAMES["rows"], "blocks": PURPOSE_NAMES["blocks"]}
    setting(st.selectbox, check, "by", list(ways), format_func=ways.get)
    if check.settings.time is not None:
        label = "Series, if the model predicts the future of the same subjects"
        setting(st.selectbox, check, "series", label=label, **key_box(others, check.settings.series), **_OPTIONAL)
    setting(st.multiselect, check, "include", others, shown=[name for name in check.settings.include if name in others])


def start(own: Workspace, remedy: Remedy | None = None) -> None:
    """Start the audit from a button's callback. A callback cannot draw, so an error is stored for the next page run."""
    try:
        own.check.change(**(remedy.changes if remedy else {}))
        own.check.start(own.queue, own.scheduler)
    except SplitsizeError as error:
        st.session_state[_REFUSED] = in_screen_words(str(error))


@st.fragment(run_every=POLL_SECONDS)
def progress() -> None:
    own = workspace()
    job = own.check.job
    if job is None or job.ended.is_set():
        st.rerun()
    progress_bar(own, job, "Comparing the parts", lambda: own.check.cancel(own.queue))


def answer(own: Workspace, audit: SplitAudit) -> None:
    def settle(remedy: Remedy) -> None:
        start(own, remedy)

    elements.section(describe_audit(audit, audit_report.answer))
    with st.container():
        elements.decisions(audit.notices, settle)
    next_steps(own, audit)
    with st.container():
        elements.notices([notice for notice in audit.notices if notice.severity != "info"], settle)
    elements.section(describe_audit(audit, audit_report.evidence))
    with st.expander("What was decided, and the method"):
        notes = [notice for notice in audit.notices if notice.severity == "info" and not notice.applied]
        elements.notices(notes, settle, key="decided")
        elements.section(describe_audit(audit, audit_report.method))


def next_steps(own: Workspace, audit: SplitAudit) -> None:
    check, possible, study = own.check, can_be_studied(audit), False
    with st.container(horizontal=True):
        if possible:
            label = "Study all the rows" if audit.sound else "Study all the rows, and get a sound split"
            study = st.button(label, type="secondary" if audit.sound else "primary")
        report = describe_audit(audit, audit_report.audit_html).encode()
        elements.download("Download the report", report, "audit.html")
        elements.download("As JSON", as_text(forwarded(audit).to_dict()).encode(), "audit.json", type="tertiary")
        if possible:
            elements.download("All the rows", check.sound_rows()[0], ALL_ROWS, type="tertiary")
    if possible:
        aside(describe_audit(audit, audit_report.next_step), 'Its split\'s files are then under "Report and files".')
    if study:
        draft, own = check.sound_draft(), workspace_for_another_file(own)
        own.draft = draft
        own.start()
        go_to(own, "answer")


def outcome(own: Workspace) -> None:
    check = own.check
    job = check.job if check.is_current else None
    if refused := st.session_state.pop(_REFUSED, None):
        problem(refused)
    if job is not None and not job.ended.is_set():
        progress()
    elif check.audit is not None:
        answer(own, check.audit)
    else:
        if job is not None and job.error:
            problem(in_screen_words(job.error))
        elif job is not None:
            note("The check was cancelled. Another goes on from its finished fits.")
        with st.container(horizontal=True, vertical_alignment="center"):
            waits = check.settings.target is None
            st.button("Check the split", type="primary", on_click=start, args=[own], disabled=waits)
            aside("Choose the target to predict." if waits else "")


def show(own: Workspace) -> None:
    check = own.check
    watch_for_expiry(own)
    with st.container():
        if check.expired:
            note("The uploads expired while they were not in use. Upload them again.")
        if not check.files:
            say("Upload the parts of a split. You get whether its score can be trusted, and a sound split if not.")
    tables = {}
    for part, column in zip(("train", "test"), st.columns(2), strict=True):
        with column:
            tables[part] = file_slot(check, part)
    main, result = st.container(), st.container()
    with st.expander("A validation file, the model, the metric and the columns"):
        tables["validation"] = file_slot(check, "validation")
        if (train := tables["train"]) is not None:
            check.follow(train, tables["test"])
            more_choices(check, train)
    for part, draft in check.files.items():
        with st.expander(f"How the {part} file is read", expanded=tables[part] is None):
            file_choices.reading(draft, tables[part])
    if train is not None:
        with main:
            choices(check, train)
        with result, bad_input_shown():
            outcome(own)


with page("check_split", "Is our split sound?") as own:
    show(own)
