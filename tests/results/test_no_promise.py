"""More data is promised only where a model has shown skill, and a forecast exists."""

import pytest

from splitsize_core.api.data import prepare, read_table
from splitsize_core.api.study import run_study
from splitsize_core.engine.fitting.fitter import Runtime
from splitsize_core.present.sentences.answers import three_answers
from splitsize_core.results.findings import Findings
from splitsize_core.settings import Settings
from splitsize_core.stats.intervals.bands import quantile


def test_a_rising_curve_promises_nothing_without_skill(made_up, quick, monkeypatch):
    frame = made_up(300).assign(**{f"noise_{n}": made_up(300, seed=n)["a"] for n in range(1, 40)})
    study = quick(frame, repeats=1)._findings
    assert study.doubling.verdict == "yes"
    monkeypatch.setattr(Findings, "beats_guessing", False)
    unskilled = Findings(study.record)
    card = three_answers(unskilled)[2]
    assert (unskilled.doubling.verdict, card.figure) == ("cannot tell", "Not known yet")
    assert "has not yet clearly beaten guessing" in card.sentence


def test_the_lead_over_guessing_allows_for_the_choice_among_three(made_up, quick):
    study = quick(made_up(300), model="auto", repeats=1)._findings
    lead = study.curves.estimate(study.curves.largest, study.curves.baseline)
    expected = quantile(1 - 0.05 / 3, lead.degrees_of_freedom) * lead.variance**0.5
    assert study.over_baseline.margin == pytest.approx(expected)


def test_a_provisional_study_does_not_know_yet(made_up):
    settings, early = Settings(target="outcome", model="linear", grid=(0.1, 0.25, 0.5, 1), repeats=1), []
    dataset = prepare(read_table(made_up(), settings), settings)
    final = run_study(dataset, settings, Runtime(jobs=1), provisionally=early.append)
    assert (early[0].more_data.verdict, early[0].more_data.expected_gain) == ("cannot tell", None)
    assert three_answers(early[0]._findings)[2].figure == "Not known yet"
    assert final.more_data.expected_gain is not None
