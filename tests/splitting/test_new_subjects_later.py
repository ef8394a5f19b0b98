"""New subjects in the future."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from splitsize_core import SplitsizeError, load_study


def visits(shape):
    rng = np.random.default_rng(0)
    patient = np.arange(900) // 15
    day = {"always there": np.arange(900) % 15 * 20, "arriving": 5 * patient + rng.integers(20, size=900)}[shape]
    x = rng.normal(size=900)
    outcome = x + 0.5 * rng.normal(size=60)[patient] + rng.normal(0, 0.5, 900)
    return pd.DataFrame({"patient": patient, "day": day, "x": x, "outcome": outcome}).sample(frac=1, random_state=0)


@pytest.mark.parametrize("shape", ["always there", "arriving"])
def test_every_held_out_row_is_later_and_of_a_new_subject(shape, quick, tmp_path):
    frame = visits(shape)
    study = quick(frame, group="patient", time="day", grid=(0.5, 1))
    pairs = [(frame.iloc[train], frame.iloc[held_out]) for train, held_out in study.cv.split()]
    assert len(pairs) == study.strategy.folds == 5
    for advice in ({"parts": 2}, {"parts": 3}, {"split": "80/20"}, {"split": "60/20/20"}, {"max_holdout": 0.1}):
        revised = study.revise(**advice)
        parts, split = revised.parts(), revised._findings.chosen
        assert [len(part) for part in parts] == [split.train, split.validation, split.test]
        pairs += combinations([part for part in parts if len(part)], 2)
    tested = study.revise(strategy="cv_test")
    assert (len(tested.cv.rows), len(tested.cv.test)) == (tested.strategy.train, tested.strategy.test)
    for early, late in [*pairs, (frame.iloc[tested.cv.rows], frame.iloc[tested.cv.test])]:
        assert early["day"].max() < late["day"].min() and not set(early["patient"]) & set(late["patient"])
    # Only x carries over to a new patient, and it explains 1 / 1.5 of the variance.
    assert study.training_curve["low"].iloc[-1] < 2 / 3 < study.training_curve["high"].iloc[-1]
    study.save(tmp_path / "study.json")
    assert load_study(tmp_path / "study.json").to_dict() == study.to_dict()


def test_one_subject_is_refused(quick):
    with pytest.raises(SplitsizeError, match="Choose a column with more subjects"):
        quick(visits("arriving").assign(patient=1), group="patient", time="day")
