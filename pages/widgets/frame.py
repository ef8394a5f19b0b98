"""The frame around every page: its title, the menu, and bad input shown as one message.

A new page is a script in `pages/` and a line in `PAGES`. It draws inside a function: a script's own variables live
as long as any of its callbacks, and would keep an upload in memory past the idle limit.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import streamlit as st

from pages.state.screen_words import LABELS, in_screen_words
from pages.state.workspace import Workspace
from pages.widgets import inputs, text
from pages.widgets.session import link_params, note_this_tab, survive_refresh, workspace
from pages.widgets.text import aside, problem
from splitsize_core.api.study.access import facts
from splitsize_core.errors import SplitsizeError
from splitsize_core.present.sentences import MORE_DATA_QUESTION

PAGES = {
    "start": ("Start", "upload_file"),
    "data": ("Data and choices", "table"),
    "answer": ("The answer", "insights"),
    "other_splits": ("Why not 75/25?", "balance"),
    "more_data": (MORE_DATA_QUESTION, "trending_up"),
    "other_models": ("Or a different model?", "compare_arrows"),
    "prove_it": ("Can we prove it?", "verified"),
    "take_away": ("Report and files", "download"),
    "why_80_20": ("Why 80/20?", "school"),
    "check_split": ("Is our split sound?", "fact_check"),
    "without_training": ("Size without training", "straighten"),
}
_MENU_SECTIONS = {"start": "Your study", "why_80_20": "No study needed"}
# A cached study ends within this, and is then shown without a flash of the progress bar.
_GRACE_SECONDS = 0.1
_STYLE = """<style>
[data-testid="stMainBlockContainer"] { max-width: 70rem; padding: 3.6rem 2rem 4rem; }
[data-testid="stMainBlockContainer"] h1 { font-size: 1.7rem; padding: 0 0 0.6rem; }
[data-testid="stMainBlockContainer"] h3 { font-size: 1.25rem; padding-bottom: 0.7rem; }
[class*="st-key-headline-"] [data-testid="stText"] * { font-size: 1.35rem; font-weight: 600; line-height: 1.35; }
[class*="st-key-strong-"] [data-testid="stText"] * { font-weight: 600; }
[class*="st-key-large-"] [data-testid="stText"] * { font-size: 1.8rem; font-weight: 700; line-height: 1.15; }
[data-testid="stCaptionContainer"] { opacity: 0.78; }
[data-testid="stText"] * { overflow-wrap: anywhere; }
[data-testid="stAlertContainer"] code, button code { color: inherit; background: none; font: inherit; padding: 0; }
[data-testid="stCaptionContainer"] code { color: inherit; background: none; font: inherit; padding: 0; }
.st-key-decisions { border-left: 3px solid #8888; padding-left: 0.8rem; }
[class*="st-key-curves-"] { flex: none; height: 340px; }
.st-key-central [class*="st-key-curves-"] { height: 400px; }
@media (max-width: 640px) {
    [data-testid="stMainBlockContainer"] { padding-inline: 1rem; }
    [class*="st-key-curves-"], .st-key-central [class*="st-key-curves-"] { height: 450px; }
    /* The choices and warnings fill a phone's first screen, so the button stays in view below them. */
    .st-key-run-study { position: absolute; }
    .st-key-run-study button { position: fixed; inset: auto 1rem 0.8rem; width: auto; height: 3rem; z-index: 99; }
    .st-key-run-study button:disabled { display: none; }
}
</style>"""


@contextmanager
def page(name: str, heading: str | None = None) -> Iterator[Workspace]:
    title = PAGES[name][0]
    st.set_page_config(page_title=f"{title} · splitsize", layout="wide", initial_sidebar_state=250)
    st.html(_STYLE)
    own = workspace()
    if own.run is not None:
        own.run.job.ended.wait(_GRACE_SECONDS)
    own.collect()
    note_this_tab(own)
    inputs.start_run(name)
    text.start_run()
    with st.sidebar:
        st.header("splitsize", anchor=False)
        for other in PAGES:
            if other in _MENU_SECTIONS:
                st.caption(_MENU_SECTIONS[other])
            link(own, other)
        if own.study is not None:
            about = facts(own.study)
            aside(f"{'The study' if about.complete else 'A partial study'} of {about.data.name} is open.")
        survive_refresh(own)
    st.title(heading or title, anchor=False)
    with bad_input_shown():
        yield own
    inputs.finish_run()


@contextmanager
def bad_input_shown(labels: Mapping[str, str] = LABELS) -> Iterator[None]:
    try:
        yield
    except SplitsizeError as error:
        problem(in_screen_words(str(error), labels))


def link(own: Workspace, name: str, label: str | None = None) -> None:
    title, icon = PAGES[name]
    st.page_link(_script(name), label=label or title, icon=f":material/{icon}:", query_params=link_params(own))


def go_to(own: Workspace, name: str) -> None:
    st.switch_page(_script(name), query_params=link_params(own))


def _script(name: str) -> str:
    return "app.py" if name == "start" else f"pages/{name}.py"
