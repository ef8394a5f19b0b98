"""Predictions whose rows repeat one case are resampled by case, unless the user says otherwise."""

import json

import numpy as np
import pandas as pd
import pytest

from splitsize_core import size_holdout

CASES, REPEATS = 120, 6
QUICK = {"sizes": [1], "resamples": 400, "jobs": 1}


def repeated(seed=0, task="binary"):
    rng = np.random.default_rng(seed)
    y = rng.integers(2, size=CASES) if task == "binary" else rng.normal(size=CASES).round(3)
    case, guess = np.tile(np.arange(CASES), REPEATS), y + rng.normal(size=CASES)
    frame = pd.DataFrame({"car": case, "y": y[case], "p": guess[case] + 0.2 * rng.normal(size=len(case))})
    return frame.assign(fold=np.arange(len(case)) // 24)


def decision(result):
    return next((notice for notice in result.notices if notice.code == "repeated_cases"), None)


@pytest.mark.parametrize("task", ["binary", "regression"])
def test_the_command_finds_the_key_whatever_its_name_and_the_order(task, command, tmp_path):
    repeated(task=task).sample(frac=1, random_state=0).to_csv(path := tmp_path / "p.csv", index=False)
    asked = ("holdout", path, "--target", "y", "--prediction", "p")
    found, named, by_row = (
        json.loads(command(*asked, "--json", *more)[1]) for more in ((), ("--group", "car"), ("--by", "row"))
    )
    assert found["score"]["standard_error"] == pytest.approx(named["score"]["standard_error"], rel=0.06)
    assert found["score"]["standard_error"] > 2 * by_row["score"]["standard_error"]
    [notice] = [notice for notice in found["notices"] if notice.get("applied")]
    assert (notice["applied"], notice["undo"], notice["severity"]) == ({"group": "car"}, {"by": "row"}, "info")
    assert (found["data"]["by"], by_row["data"]["by"]) == ("subject", "row")
    assert notice["message"] in found["verdict"]
    assert notice["message"].rpartition("would show ")[2] in by_row["verdict"]
    assert not any(notice.get("applied") for notice in (*named["notices"], *by_row["notices"]))
    assert "--by row" in command(*asked)[1]


@pytest.mark.parametrize("order", ["rounds", "runs"])
def test_arrays_show_their_cases_by_their_order(order):
    frame = repeated() if order == "rounds" else repeated().sort_values("car")
    found = size_holdout(frame["y"], frame["p"], **QUICK)
    assert found.score == size_holdout(frame["y"], frame["p"], groups=frame["car"], **QUICK).score
    assert "The rows repeat 120 cases" in found._repr_html_()
    assert decision(size_holdout(frame["y"], frame["p"], **decision(found).undo, **QUICK)) is None


@pytest.mark.parametrize("order", [[], ["y"], ["p"], ["y", "p"]], ids=str)
def test_independent_rows_stay_by_row(order, command, tmp_path):
    rng = np.random.default_rng(1)
    y = np.arange(600) % 2
    frame = pd.DataFrame({"y": y, "p": (0.3 * y + 0.7 * rng.random(600)).round(2), "shop_id": np.arange(600) // 7})
    frame = frame.assign(error=frame["y"] - frame["p"], percent=(100 * frame["p"]).round())
    frame.sort_values(order).to_csv(path := tmp_path / "p.csv", index=False)
    assert "repeat" not in command("holdout", path, "--target", "y", "--prediction", "p")[1]


def test_several_runs_of_each_question_count_as_one():
    frame = repeated()
    runs = pd.DataFrame({"question_id": frame["car"], "a": 1 * (frame["p"] > 0), "b": frame["y"]})
    assert decision(size_holdout(None, runs, **QUICK)).applied == {"group": "question_id"}


def test_blocks_are_resampled_where_the_user_asks_for_them():
    frame = repeated().sort_values("car")
    in_blocks = size_holdout(frame["y"], frame["p"], by="blocks", **QUICK)
    assert in_blocks.score == size_holdout(frame["y"], frame["p"], times=np.arange(len(frame)), **QUICK).score
