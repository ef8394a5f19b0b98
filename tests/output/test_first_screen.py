"""The three cards can be read at a glance, and say nothing that decides nothing."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

from splitsize_core import load_study
from splitsize_core.present import sections, sentences

SAVED = sorted(Path(__file__).with_name("saved").glob("*.json"))


def count_sentences(text):
    return len(re.findall(r"[.?](?: [A-Z]|$)", text))


@pytest.mark.parametrize("path", SAVED, ids=lambda path: path.stem)
def test_each_card_has_one_sentence_and_at_most_one_small_line(path):
    cards = sections.three_answers(load_study(path)._findings)
    assert [count_sentences(card.sentence) for card in cards] == [1, 1, 1]
    assert all(count_sentences(" ".join(card.further)) <= 1 for card in cards)


def test_three_margins_stand_in_for_one_that_nobody_chose(study):
    margin, options = study.strategy.margin, sentences.margin_options(study._findings)
    met, nearer, nearest = options
    assert met >= margin > nearer > nearest
    assert options[met].endswith("is met today")
    rows = int(re.search(r"about ([\d,]+) rows", options[nearest])[1].replace(",", ""))
    assert rows == pytest.approx(2_000 * (margin / nearest) ** 2, rel=0.05)
    assert "±0.01" not in study.strategy.reason
    assert "±0.003" in study.revise(margin=0.003).strategy.reason


def test_the_metric_is_explained_in_the_files_own_terms(study, made_up, quick):
    assert "ranks a row with outcome = yes above" in sections.details(study._findings)[1].text
    assert 'the variation in "outcome"' in sections.details(quick(made_up(200, "regression"))._findings)[1].text


def test_the_card_rounds_its_margin_plainly_unless_a_margin_was_asked_for(study, monkeypatch):
    findings = study.revise(strategy="cv")._findings
    asked = study.revise(strategy="cv", margin=0.01)._findings
    monkeypatch.setattr(type(findings), "strategy", replace(findings.strategy, margin=0.0101))
    assert findings.target_margin == 0.01
    assert sections.three_answers(findings)[0].sentence.endswith("to ±0.01.")
    assert sections.three_answers(asked)[0].sentence.endswith("to ±0.0101.")


@pytest.mark.parametrize(("low", "words"), [(0.004, "would help"), (-0.02, "would probably help")])
def test_more_data_is_promised_no_more_firmly_than_its_range_allows(study, monkeypatch, low, words):
    findings = study._findings
    more = replace(
        findings.doubling, verdict="yes", gain=0.01, expected_gain=0.02, expected_low=low, expected_high=0.06
    )
    monkeypatch.setattr(type(findings), "doubling", property(lambda _: more))
    assert sections.three_answers(findings)[2].figure == f"No, more data {words}"
    assert sentences.curve_finding(findings).endswith(words)
    assert sentences.more_data_answer(findings) == f"Yes, more data {words}."
