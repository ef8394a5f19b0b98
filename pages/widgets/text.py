"""Showing sentences that may hold users' text, which must never be read as Markdown, LaTeX or a link."""

import re

import streamlit as st

_PLAIN_WORD = re.compile(
    r"""["'(]*[±−]?-?[^\W_]+(?:[-_/'’][^\W_]+|[.,]\d+)*[%²]?["')]*[.,;:?!]?["')]*|"[<>]=?\w+"[.,]?"""
)


def literal(text: str) -> str:
    """Make text safe for Markdown. Escaping would still turn addresses into links, so risky words are set as code."""
    return " ".join(
        word if _is_plain(word, first=not place) else _code(word) for place, word in enumerate(text.split())
    )


def _is_plain(word: str, *, first: bool) -> bool:
    starts_a_list = first and re.fullmatch(r"\d+[.)]", word)
    return bool(_PLAIN_WORD.fullmatch(word)) and not starts_a_list and not re.search(r"<[A-Za-z]|www\.", word)


def _code(word: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", word)), default=0))
    # Streamlit rewrites this icon prefix even inside code; a word joiner hides it.
    return f"{fence} {word} {fence}".replace(":material/", ":\u2060material/")


def start_run() -> None:
    st.session_state["styled"] = 0


def say(*sentences: str) -> None:
    st.text(" ".join(sentences), width="stretch")


def heading(words: str) -> None:
    st.subheader(literal(words), anchor=False)


def headline(sentence: str) -> None:
    _styled("headline", sentence)


def large(figure: str) -> None:
    _styled("large", figure)


def strong(words: str) -> None:
    _styled("strong", words)


def _styled(style: str, text: str) -> None:
    """A container's key is the only handle for a style, and must be unique on its page."""
    st.session_state["styled"] += 1
    with st.container(key=f"{style}-{st.session_state['styled']}"):
        say(text)


def aside(*sentences: str) -> None:
    if text := literal(" ".join(sentences)):
        st.caption(text)


def problem(message: object) -> None:
    st.error(literal(str(message)), icon=":material/error:")


def caution(message: str) -> None:
    st.warning(literal(message), icon=":material/warning:")


def note(message: str) -> None:
    st.info(literal(message), icon=":material/info:")
