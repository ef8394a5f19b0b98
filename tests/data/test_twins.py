"""Columns that say the same as another."""

import numpy as np
import pandas as pd
import pytest

from splitsize_core.checks.leaks.twins import twins_of


@pytest.mark.parametrize("rows", [100, 3_000])
def test_other_units_are_twins_and_a_close_estimate_is_only_a_near_twin(rows):
    rng = np.random.default_rng(0)
    litres = rng.lognormal(3, 0.5, rows)
    mistyped = np.where(np.arange(rows) % 50, litres, litres * 10)
    frame = pd.DataFrame({"litres": litres.round(1), "gallons": (mistyped / 3.785).round(2), "log": np.log(litres)})
    frame["range"] = (1_000 / frame["litres"]).round().mask(rng.random(rows) < 0.2)
    frame["estimate"], frame["other"] = litres * rng.normal(1, 0.05, rows), rng.permutation(litres)
    frame["band"] = pd.qcut(litres, 7, labels=list("gcafbed"))
    assert twins_of(["litres"], frame) == twins_of(["litres"], frame.iloc[:, ::-1]) == ("gallons", "log", "range")
    assert twins_of(["litres"], frame, near=True) == ("band", "estimate", "gallons", "log", "range")


def test_other_labels_are_twins_and_rare_flags_are_not():
    rng = np.random.default_rng(0)
    code = rng.integers(0, 6, 400)
    frame = pd.DataFrame({"code": code, "half": code // 3, "rare": rng.random(400) < 0.02, "one": 1}, dtype=float)
    frame["rarer"] = (rng.random(400) < 0.01).astype(float)
    frame["label"], frame["word"] = (pd.Categorical(np.array(list(each))[code]) for each in ("qzamtb", "cbfade"))
    assert twins_of(["label"], frame) == ("code", "word")
    assert twins_of(["rare"], frame, near=True) == ()
