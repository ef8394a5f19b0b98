"""What stands above a study's results, or in their place: a run, choices not yet run, and warnings."""

from collections.abc import Callable

import streamlit as st

from pages.state.draft import Upload, purpose_of
from pages.state.screen_words import LABELS, PURPOSE_NAMES, in_screen_words
from pages.state.workspace import DraftRun, Workspace
from pages.widgets import cards, elements, inputs
from pages.widgets.frame import bad_input_shown, link
from pages.widgets.session import workspace, workspace_for_another_file
from pages.widgets.text import aside, caution, note, problem, say
from splitsize_core import Notice, Remedy, SplitsizeError, Study
from splitsize_core.api.data import EXAMPLES
from splitsize_core.api.jobs import Job, StudyJob
from splitsize_core.api.study.access import Facts, describe, facts
from splitsize_core.present import sections, sentences
from splitsize_core.wording import listed, quoted

POLL_SECONDS = 0.4
_WATCH_SECONDS = 2
_REFUSED = "refused-run"


def start_example(own: Workspace, name: str) -> Workspace:
    own, example = workspace_for_another_file(own), EXAMPLES[name]
    own.open_data(Upload(example.file_name, example.content(), example.credit), example.target)
    own.start()
    return own


def finished_study(own: Workspace) -> Study:
    """The study, below all that qualifies it. Until there is one, the page shows why not, and stops here."""
    study = own.study
    if own.run is not None:
        # This must not be inside a container. If a late poll finds its container gone, Streamlit can blank the whole
        # page.
        _progress()
    else:
        with st.container():
            _between_runs(own)
    if study is None:
        inputs.stop()
    with st.container():
        qualifications(own, study)
    return study


@st.fragment(run_every=_WATCH_SECONDS)
def watch_for_expiry(own: Workspace) -> None:
    """Draw the page again once the uploads have expired, so that its downloads keep no rows in memory.

    Like any polling fragment, it belongs at the top of a page and in no container.
    """
    if not own.tabs:
        st.rerun()


def _between_runs(own: Workspace) -> None:
    if own.stopped is not None:
        _stopped(own, own.stopped)
    elif own.study is None:
        _no_study(own)
    elif own.draft_differs:
        _draft_not_run(own, own.study)


def qualifications(own: Workspace, study: Study) -> None:
    """What no page may show a result without: which study it is, whether it is partial, and its grave warnings."""
    if refused := st.session_state.pop(_REFUSED, None):
        problem(refused)
    about = facts(study)
    warnings(own, study, [notice for notice in study.notices if notice.severity == "grave"])
    if not about.complete:
        caution(sentences.PARTIAL)
        if not about.has_rows:
            aside(lacks_rows(own, "resume it"))
        elif own.run is None:
            st.button("Resume the study", on_click=amend, args=[own])
    aside(_which_study(about))


def warnings(own: Workspace, study: Study, notices: list[Notice]) -> None:
    """Show the notices with their remedies. Applying a remedy runs the study again."""

    def settle(remedy: Remedy) -> None:
        amend(own, **remedy.changes)

    elements.notices(notices, settle if facts(study).has_rows else None)


def decided(own: Workspace, study: Study) -> None:
    """Undoing a decision runs the study again."""

    def settle(remedy: Remedy) -> None:
        amend(own, **remedy.changes)

    elements.decisions(study.notices, settle if facts(study).has_rows else None, describe(study, sentences.decided))


def amend(own: Workspace, **changes: object) -> None:
    """Amend the study from a button's callback. A callback cannot draw, so an error is stored for the next page run."""
    try:
        own.amend(**changes)
    except SplitsizeError as error:
        st.session_state[_REFUSED] = f"The study was not run again. {in_screen_words(str(error))}"


def lacks_rows(own: Workspace, to_do: str) -> str:
    assert own.study is not None
    name, upload = facts(own.study).data.name, own.draft.upload
    if upload is not None and upload.name == name and not own.is_studied(upload):
        return f"{_differs(name)} To {to_do}, run the study on it, or upload the original on the start page."
    why = "The upload expired while it was not in use" if own.studied.expired else "A saved study holds no rows"
    return f"{why}. To {to_do}, upload {name} again on the start page."


def _differs(name: str) -> str:
    return (
        f"The {name} that you uploaded differs from the one that was studied, if only in its line endings or encoding."
    )


def _which_study(about: Facts) -> str:
    data = about.data
    purpose = PURPOSE_NAMES[purpose_of(about.settings)].lower()
    if columns := about.settings.place or [name for name in (data.series or data.group, data.time) if name]:
        purpose += f", by {listed(columns[:1] if data.series else columns)}"
    return f"{data.name}, {data.rows:,} rows: {about.model_label} predicts {quoted(data.target)} for {purpose}."


def _no_study(own: Workspace) -> None:
    draft = own.draft
    if draft.upload is not None:
        say(f"{draft.upload.name} is loaded, but has not been studied yet.")
        _offer_run(own)
        return
    if draft.expired:
        say(f"The upload of {draft.expired[0]} expired while it was not in use. Your choices wait for the same file.")
    else:
        say("There is no study yet. Upload a file to make one, or see how it looks on an example.")
    link(own, "start", "Upload a file")
    if st.button("Try the example", type="primary"):
        start_example(own, "adult")
        st.rerun()


def _draft_not_run(own: Workspace, study: Study) -> None:
    draft = own.draft
    assert draft.upload is not None
    if own.is_studied(draft.upload):
        changed = listed(LABELS[name] for name in own.changes_not_run)
        what = f"You have changed {changed or 'the choices'} on the Data page, and not run that yet."
    elif draft.upload.name == facts(study).data.name:
        what = _differs(draft.upload.name)
    else:
        what = f"{draft.upload.name} is loaded, but has not been studied yet."
    note(f"{what} This page still shows the earlier study.")
    _offer_run(own)


def _offer_run(own: Workspace) -> None:
    ready = False
    with bad_input_shown():
        if own.draft.unfinished:
            raise SplitsizeError(own.draft.unfinished)
        own.draft.dataset()
        ready = True
    with st.container(horizontal=True, vertical_alignment="center"):
        if ready and st.button("Run the study", type="primary"):
            own.start()
            st.rerun()
        if own.study is not None:
            st.button("Discard the changes", on_click=own.discard_draft)
        link(own, "data", "Check the data and choices")


def _stopped(own: Workspace, run: DraftRun) -> None:
    job, kept = run.job, " This page still shows the earlier study." if own.study else ""
    if job.error:
        problem(f"{in_screen_words(job.error)}{kept}")
    else:
        note(f"The run on {run.file_name} was cancelled, and can resume from its finished fits.{kept}")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Try again" if job.error else "Resume the run", on_click=own.resume)
        if job.study is not None:
            st.button("Replace the study with its partial result", on_click=own.keep_stopped)
        if own.study is not None:
            st.button("Dismiss", on_click=own.dismiss_stopped)
        else:
            link(own, "data", "Check the data and choices")
    if own.study is None:
        _curves_so_far(job)


def progress_bar(own: Workspace, job: Job, before_fits: str, cancel: Callable[[], None]) -> None:
    progress, words = job.progress, before_fits
    if job.runtime.cancel.is_set():
        words = "Cancelling"
    elif place := own.queue.place(job):
        words = f"Waiting for other studies to finish: yours is number {place} in the queue"
    elif progress is not None:
        left = f", {sentences.time_estimate(progress.seconds_left)} left" if progress.seconds_left else ""
        words = f"{progress.fits_done:,} of {progress.fits_planned:,} fits done{left}"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(progress.share if progress else 0.0, words)
        st.button("Cancel", on_click=cancel)


@st.fragment(run_every=POLL_SECONDS)
def _progress() -> None:
    own = workspace()
    run = own.run
    if run is None or run.job.ended.is_set():
        st.rerun()
    job = run.job
    progress_bar(own, job, "Starting the first fits", own.cancel)
    if own.study is None and job.provisional is not None:
        _provisional(job.provisional)
    if not own.is_studied(run.draft.upload) or job.settings.compare:
        _curves_so_far(job)
    if own.study is not None:
        note(f"Until this run on {run.file_name} has finished, the page below shows the earlier study.")


def _provisional(study: Study) -> None:
    elements.notices([notice for notice in study.notices if notice.severity == "grave"])
    note(describe(study, sentences.provisional))
    aside(describe(study, sentences.decided))
    cards.answers(study, key="provisional")


def _curves_so_far(job: StudyJob) -> None:
    if job.progress is not None and job.progress.curves is not None:
        figure = sections.curve_so_far(job.progress.curves, job.settings.confidence, job.dataset.summary.rows)
        elements.chart(figure, "so_far")
