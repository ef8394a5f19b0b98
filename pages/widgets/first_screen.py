"""The answer as a manager reads it: three figures, the split, one chart; and the ways to evaluate, side by side."""

import streamlit as st

from pages.state.workspace import Workspace
from pages.widgets import elements
from pages.widgets.text import aside, large, say, strong
from splitsize_core.advice.findings import Findings
from splitsize_core.advice.strategies import Strategy
from splitsize_core.output import figures, sentences
from splitsize_core.output.answers import three_answers
from splitsize_core.output.rounding import plus_minus, score


def three_cards(study: Findings, key: str = "answer") -> None:
    for place, (card, answer) in enumerate(zip(st.columns(3, border=True), three_answers(study), strict=True)):
        with card, st.container(key=f"{key}-{place}", gap="xsmall"):
            strong(answer.question)
            large(answer.figure)
            say(answer.sentence)
            aside(*answer.further)


def first_screen(study: Findings, *, refit_spread: bool) -> None:
    three_cards(study)
    elements.chart(figures.split_bar(study), "split")
    elements.chart(figures.training_curve(study, refit_spread=refit_spread), "training_curve")
    aside(sentences.columns_left_out(study.data))


def strategies(own: Workspace, study: Findings) -> None:
    # Once a single split has been asked for, the core no longer says which way it would have advised.
    asked = study.strategies.ground == "asked"
    for card, strategy in zip(st.columns(3, border=True), study.strategies.by_name.values(), strict=True):
        with card, st.container(key=f"strategy-{strategy.name}", gap="xsmall", height="stretch"):
            _strategy(own, study, strategy, advised=not asked and strategy.name == study.strategies.recommended)
    with st.container(horizontal=True, vertical_alignment="center"):
        say(sentences.strategy_reason(study))
        if asked or study.settings.strategy != "auto":
            back = dict.fromkeys(("strategy", "split", "parts", "max_holdout"))
            st.button("Go back to the advice", on_click=own.revise, kwargs=back)


def _strategy(own: Workspace, study: Findings, strategy: Strategy, *, advised: bool) -> None:
    strong(sentences.STRATEGY_NAMES[strategy.name] + (" (advised)" if advised else ""))
    large(plus_minus(strategy.margin))
    expected = score(strategy.expected_score, study.score.margin)
    say(f"The final model trains on {strategy.train:,} rows, and should reach {study.metric.label} {expected}.")
    aside(sentences.strategy_sentence(study, strategy), sentences.strategy_cost(strategy))
    st.space("stretch")
    in_use = strategy.name == study.strategy.name
    changes = {"strategy": None if advised else strategy.name}
    if strategy.name != "split":
        changes["split"] = None
    st.button(
        "In use" if in_use else "Adopt this way",
        f"adopt-{strategy.name}",
        icon=":material/check:" if in_use else None,
        disabled=in_use,
        on_click=own.revise,
        kwargs=changes,
    )
