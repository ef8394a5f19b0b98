"""The three cards can be read at a glance, and say nothing that decides nothing."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from splitsize_core import load_study
from splitsize_core.present import sections, sentences, terminal

SAVED = sorted(Path(__file__).with_name("saved").glob("*.json"))


def count_sentences(text):
    return len(re.findall(r"[.?](?: [A-Z]|$)", text))


@pytest.mark.parametrize("path", SAVED, ids=lambda path: path.stem)
@pytest.mark.many_cases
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


@pytest.mark.parametrize(
    ("verdict", "gain", "words"),
    [
        ("yes", (0.03, 0.01, 0.05), "A lot"),
        ("yes", (0.03, -0.01, 0.07), "Probably a lot"),
        ("yes", (0.01, 0.004, 0.016), "A little"),
        ("little", (0.001, -0.001, 0.003), "Hardly"),
        ("little", (-0.01, -0.05, 0.03), "Probably not"),
        ("cannot tell", (0.005, -0.001, 0.011), "A little at most"),
        ("cannot tell", (0.005, -0.03, 0.04), "Too close to call"),
    ],
)
def test_the_third_card_leads_with_the_size_of_the_gain(study, monkeypatch, verdict, gain, words):
    findings, (mean, low, high) = study._findings, gain
    expected = {"expected_gain": mean, "expected_low": low, "expected_high": high}
    more = replace(findings.doubling, verdict=verdict, gain=0.01, **expected)
    monkeypatch.setattr(type(findings), "doubling", property(lambda _: more))
    assert sections.three_answers(findings)[2][:2] == ("Would more data help?", words)
    assert f"Would more data help? {words}." in "".join(terminal.study_summary(findings))
    assert ("probably" in sentences.curve_finding(findings)) == (verdict == "yes" and low < 0)


@pytest.mark.parametrize("path", SAVED, ids=lambda path: path.stem)
@pytest.mark.many_cases
def test_the_command_prints_tables_only_with_details(path):
    findings = load_study(path)._findings
    brief, whole = ("\n\n".join(filter(None, terminal.study_summary(findings, more))) for more in (False, True))
    assert len(brief.splitlines()) <= 40
    assert "Training curve" in whole
    assert "Training curve" not in brief


def test_a_model_that_is_no_better_than_guessing_gets_no_forecast_and_no_enough_rows(made_up, quick, monkeypatch):
    frame = made_up(300, "regression")
    noise = quick(frame.assign(outcome=np.random.default_rng(0).normal(size=300)))._findings
    monkeypatch.setattr(type(noise), "saves_rows", True)
    said = " ".join(" ".join(terminal.study_summary(noise, details=True)).split())
    assert "are enough" not in said
    assert "would be about" not in said + sentences.forecast_finding(noise)
