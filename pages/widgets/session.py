"""Ties a browser tab to its workspace."""

import os
import re
import secrets
import threading

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from pages.state.workspace import Workspace, Workspaces
from splitsize_core.options import number_between
from splitsize_core.settings import whole_number_from_environment

_COOKIE = "splitsize_browser"
_TOKEN = "workspace"


@st.cache_resource(show_spinner=False)
def _workspaces() -> Workspaces:
    workspaces = Workspaces(
        runs_at_once=whole_number_from_environment("SPLITSIZE_RUNS", 2),
        idle_seconds=60 * _idle_minutes(),
        scheduler=os.environ.get("SPLITSIZE_SCHEDULER") or None,
    )
    threading.Thread(target=workspaces.sweep_forever, name="splitsize-sweep", daemon=True).start()
    return workspaces


def _idle_minutes() -> float:
    text = os.environ.get("SPLITSIZE_IDLE_MINUTES", "").strip() or "30"
    return number_between("SPLITSIZE_IDLE_MINUTES", float(text) if re.fullmatch(r"\d*\.?\d+", text) else text, 0)


def workspace() -> Workspace:
    state = st.session_state
    if _COOKIE not in state:
        cookie = str(st.context.cookies.get(_COOKIE, ""))
        state[_COOKIE] = cookie if re.fullmatch(r"[0-9a-f]{32}", cookie) else secrets.token_hex(16)
    found = _workspaces().find_or_make(state.get(_TOKEN) or st.query_params.get(_TOKEN, ""), state[_COOKIE])
    state[_TOKEN] = found.token
    return found


def note_this_tab(own: Workspace) -> None:
    own.tabs = {*_other_open_tabs(own), _this_tab()}


def workspace_for_another_file(own: Workspace) -> Workspace:
    """Tabs share a workspace until one opens another file. That tab gets a copy, so the others are not affected."""
    if not _other_open_tabs(own):
        return own
    apart = _workspaces().find_or_make("", own.browser)
    apart.continue_from(own)
    own.tabs.discard(_this_tab())
    st.session_state[_TOKEN] = apart.token
    return apart


def _this_tab() -> str:
    context = get_script_run_ctx()
    return context.session_id if context else ""


def _other_open_tabs(own: Workspace) -> list[str]:
    return [tab for tab in list(own.tabs) if tab != _this_tab() and runtime.get_instance().is_active_session(tab)]


def link_params(own: Workspace) -> dict[str, str]:
    return {_TOKEN: own.token}


def survive_refresh(own: Workspace) -> None:
    """A refresh empties the session's state, so the address and a cookie carry the way back."""
    if st.query_params.get(_TOKEN) != own.token:
        st.query_params[_TOKEN] = own.token
    script = f"<script>document.cookie = '{_COOKIE}={own.browser}; path=/; SameSite=Lax'</script>"
    st.html(script, unsafe_allow_javascript=True)
