"""Downloads that are made from a study's rows, which leave memory at the idle limit."""

import time
import weakref
from collections.abc import Callable

import streamlit as st

from pages.state.finished import FinishedStudy
from pages.state.workspace import Workspace
from splitsize_core.advice.findings import Findings
from splitsize_core.data import Dataset
from splitsize_core.errors import SplitsizeError

_WATCH_SECONDS = 2


def from_rows(own: Workspace, study: FinishedStudy, make: Callable[[Findings, Dataset], bytes]) -> Callable[[], bytes]:
    """A file of the study on the page, whatever another tab has done since. The button itself holds no rows."""
    assert study.dataset is not None
    rows, findings = weakref.ref(study.dataset), study.findings

    def content() -> bytes:
        if (dataset := rows()) is None:
            raise SplitsizeError("The upload has expired.")
        own.last_used = time.monotonic()
        return make(findings, dataset)

    return content


@st.fragment(run_every=_WATCH_SECONDS)
def watch_for_expiry(own: Workspace) -> None:
    """A download cannot say why it failed, so the page is drawn again as soon as the rows are gone.

    Like any polling fragment, it belongs at the top of a page and in no container.
    """
    if not own.tabs:
        st.rerun()
