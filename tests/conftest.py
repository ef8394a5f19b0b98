import numpy as np
import pandas as pd
import pytest


@pytest.fixture(autouse=True)
def cache_folder(tmp_path, monkeypatch):
    """Every test starts with an empty cache of its own."""
    folder = tmp_path / "cache"
    monkeypatch.setenv("SPLITSIZE_CACHE", str(folder))
    return folder


def _made_up(rows=600, task="binary", seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"a": rng.normal(size=rows), "b": rng.normal(size=rows)}).round(4)
    frame["colour"] = rng.choice(["red", "green", "blue"], rows)
    signal = 1.5 * frame["a"] - frame["b"] + (frame["colour"] == "red") + rng.normal(size=rows)
    outcomes = {
        "binary": np.where(signal > 1, "yes", "no"),
        "multiclass": np.array(["low", "middle", "high"])[np.digitize(signal, [-0.7, 1.2])],
        "regression": signal.round(4),
    }
    return frame.assign(outcome=outcomes[task])


@pytest.fixture(scope="session")
def made_up():
    """Makes a table whose "outcome" depends on two numbers and a category."""
    return _made_up
