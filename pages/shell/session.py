"""Ties a browser tab to its workspace."""

import os
import re
import secrets
import threading

import streamlit as st

from pages.shell.workspace import Workspace, Workspaces
from splitsize_core.fitting.cache import library_versions
from splitsize_core.settings import whole_number_from_environment

_COOKIE = "splitsize_browser"
_TOKEN = "workspace"


@st.cache_resource(show_spinner=False)
def _workspaces() -> Workspaces:
    workspaces = Workspaces(
        runs_at_once=whole_number_from_environment("SPLITSIZE_RUNS", 2),
        idle_seconds=60 * whole_number_from_environment("SPLITSIZE_IDLE_MINUTES", 30),
        scheduler=os.environ.get("SPLITSIZE_SCHEDULER") or None,
    )
    threading.Thread(target=workspaces.sweep_forever, name="splitsize-sweep", daemon=True).start()
    # The model libraries take a second or two to load, which the first study should not have to wait for.
    library_versions()
    return workspaces


def workspace() -> Workspace:
    state = st.session_state
    if _COOKIE not in state:
        cookie = str(st.context.cookies.get(_COOKIE, ""))
        state[_COOKIE] = cookie if re.fullmatch(r"[0-9a-f]{32}", cookie) else secrets.token_hex(16)
    found = _workspaces().find_or_make(state.get(_TOKEN) or st.query_params.get(_TOKEN, ""), state[_COOKIE])
    state[_TOKEN] = found.token
    return found


def link_params(own: Workspace) -> dict[str, str]:
    return {_TOKEN: own.token}


def survive_refresh(own: Workspace) -> None:
    """A refresh empties the session's state, so the address and a cookie carry the way back."""
    if st.query_params.get(_TOKEN) != own.token:
        st.query_params[_TOKEN] = own.token
    script = f"<script>document.cookie = '{_COOKIE}={own.browser}; path=/; SameSite=Lax'</script>"
    st.html(script, unsafe_allow_javascript=True)
