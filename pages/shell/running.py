"""What a page shows in place of results: the run under way, or what to do next."""

from contextlib import suppress

import streamlit as st

from pages.shell import widgets
from pages.shell.frame import bad_input_shown, link
from pages.shell.session import workspace
from pages.shell.text import problem, say
from pages.shell.workspace import Workspace
from splitsize_core.advice.findings import Findings
from splitsize_core.data import EXAMPLES
from splitsize_core.errors import Remedy, SplitsizeError
from splitsize_core.jobs import Job
from splitsize_core.output import figures, sentences

_POLL_SECONDS = 0.4
# A cached study ends within this, and is then shown without a flash of the progress bar.
_GRACE_SECONDS = 0.1


def start_example(own: Workspace, name: str) -> None:
    example = EXAMPLES[name]
    own.open_data(example.file_name, example.content(), example.target)
    own.data.page_choices["credit"] = example.credit
    own.start()


def finished_study(own: Workspace) -> Findings:
    """The current study. Until there is one, the page shows why not, and stops here."""
    job = own.job
    running = job is not None and not job.ended.wait(_GRACE_SECONDS)
    study = None if running else own.findings()
    if study is None:
        _show_instead(own, job, running=running)
        st.stop()
    return study


def _show_instead(own: Workspace, job: Job | None, *, running: bool) -> None:
    if running:
        _progress()
    elif own.data.content is None:
        say("There is no study yet. Upload a file to make one, or see how it looks on an example.")
        link(own, "start", "Upload a file")
        if st.button("Try the example", type="primary"):
            start_example(own, "adult")
            st.rerun()
    else:
        _offer_run(own, job)


def _offer_run(own: Workspace, job: Job | None) -> None:
    if job is not None and job.error:
        problem(job.error)
    elif job is not None:
        say("The study was cancelled before it had a curve. Running it again resumes from its finished fits.")
        _curves_so_far(job)
    elif own.outdated:
        say("The choices have changed since the last run, so its results are no longer shown.")
    else:
        say(f"{own.data.name} is loaded, but has not been studied yet.")
    with bad_input_shown():
        own.data.dataset()
        st.button("Run the study", type="primary", on_click=own.start)
    link(own, "data", "Check the data and choices")


@st.fragment(run_every=_POLL_SECONDS)
def _progress() -> None:
    own = workspace()
    job = own.job
    if job is None or job.state == "ended":
        st.rerun()
    progress, words = job.progress, "Starting the first fits"
    if job.runtime.cancel.is_set():
        words = "Cancelling: finishing the fits under way"
    elif place := own.queue.place(job):
        words = f"Waiting for other studies to finish: yours is number {place} in the queue"
    elif progress is not None:
        left = f", {sentences.time_estimate(progress.seconds_left)} left" if progress.seconds_left else ""
        words = f"{progress.fits_done:,} of {progress.fits_planned:,} fits done{left}"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(progress.share if progress else 0.0, words)
        st.button("Cancel", on_click=own.queue.cancel, args=[job])
    _curves_so_far(job)


def _curves_so_far(job: Job) -> None:
    if job.progress is not None and job.progress.curves is not None:
        title = "The training curve so far"
        figure = figures.measured_curves(job.progress.curves, job.settings.confidence, title, every_model=True)
        widgets.chart(figure.update_xaxes(range=[0, job.dataset.summary.rows]), "so_far")


def warnings_beside(own: Workspace, study: Findings, *, only_grave: bool) -> None:
    """Open warnings follow the result. Settling one runs the study again."""

    def settle(remedy: Remedy) -> None:
        own.data.change(**remedy.changes)
        restart(own)

    found = sentences.open_warnings(study)
    if only_grave:
        found = [notice for notice in sentences.notices(study) if notice.severity == "grave"]
    widgets.notices(found, settle if own.data.content is not None else None)


def restart(own: Workspace) -> None:
    """For callbacks. If the new choices leave nothing to study, the page that follows says why."""
    with suppress(SplitsizeError):
        own.start()
