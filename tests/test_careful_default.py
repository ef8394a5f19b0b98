"""A study's own decisions reach its score, its words, its folds and its files."""

import ast
import html
import json

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from splitsize_core import analyze, audit_split

QUICK = {"grid": (0.5, 1), "repeats": 1, "cache": False, "jobs": 1}
TREES = {"model": "xgboost", "model_params": {"n_estimators": 20, "learning_rate": 0.5}}


@pytest.fixture(scope="module")
def visits():
    """A patient's traits give them away, and say nothing about anyone else. Only the ill are billed."""
    rng = np.random.default_rng(0)
    patient = np.repeat(np.arange(80), 5)
    traits = rng.normal(size=(80, 3))[patient] + rng.normal(0, 0.02, (400, 3))
    ill = (rng.permutation(80) % 2)[patient]
    frame = pd.DataFrame(traits.round(3), columns=["a", "b", "c"]).assign(patient=[f"P{each}" for each in patient])
    frame["pulse"] = np.where(np.arange(400) % 50, rng.normal(70, 8, 400).round(1), -999)
    return frame.assign(bill=np.where(ill, rng.uniform(50, 90, 400).round(2), np.nan), ill=ill)


@pytest.fixture(scope="module")
def careful(visits):
    return analyze(visits, "ill", **TREES, **QUICK)


def largest(study):
    return study.training_curve.iloc[-1]


def test_patients_with_no_signal_get_an_honest_score_and_a_split_that_passes_the_audit(careful, visits, tmp_path):
    assert largest(careful)["low"] < 0.5 < largest(careful)["high"] and careful.by_row.mean > 0.85
    careful.write_split(tmp_path)
    files = {part: path for part in ("train", "validation", "test") if (path := tmp_path / f"{part}.csv").exists()}
    patients = [set(pd.read_csv(path)["patient"]) for path in files.values()]
    assert sum(map(len, patients)) == len(set.union(*patients)) == 80
    assert audit_split(**files, target="ill", exclude=["bill"], cache=False, jobs=1, **TREES).sound


def test_the_folds_and_the_estimator_follow_the_decisions(careful, visits):
    X, y = careful.features_and_target()
    for train, held_out in careful.cv.split():
        assert not set(visits["patient"][train]) & set(visits["patient"][held_out])
    assert list(X) == ["a", "b", "c", "pulse"] and X["pulse"].isna().sum() == 8
    assert (clone(careful.estimator).fit(X.iloc[train], y.iloc[train]).predict(X) != y).any()


def test_a_results_settings_repeat_its_numbers(careful, visits):
    settings = careful.to_dict()["settings"]
    assert (settings["group"], settings["exclude"], settings["missing_codes"]) == ("patient", ["bill"], ["pulse=-999"])
    again = analyze(visits, **settings, cache=False, jobs=1)
    pd.testing.assert_frame_equal(again.training_curve, careful.training_curve)
    assert not any(notice.applied for notice in again.notices)


def test_inspect_shows_the_same_decisions(careful, visits, command, tmp_path):
    visits.to_csv(path := tmp_path / "visits.csv", index=False)
    inspected = json.loads(command("inspect", path, "--target", "ill", "--json")[1])
    shown, made = ([each for each in found["notices"] if each["applied"]] for found in (inspected, careful.to_dict()))
    assert shown == made and len(made) == 3 and inspected["data"]["by"] == "subject"


def test_the_decisions_and_the_open_warnings_stand_wherever_the_answer_does(visits, command, tmp_path):
    visits.to_csv(path := tmp_path / "visits.csv", index=False)
    study = analyze(path, "ill", include=["bill"], model="linear", **QUICK)
    study.write_summary(tmp_path / "summary.html")
    options = ["--target=ill", "--include=bill", "--model=linear", "--grid=0.5,1", "--repeats=1", "--jobs=1"]
    places = {
        "verdict": study.verdict,
        "terminal": command("analyze", path, *options)[1],
        "summary": html.unescape((tmp_path / "summary.html").read_text()),
        "notebook": html.unescape(html.unescape(study._repr_html_())),
        "code": study.code.replace("# ", ""),
    }
    said = ('Tested on new patients, by "patient".', 'in "pulse" as missing.', "A split by row would show", "You chose")
    missing = [
        (place, words) for place, text in places.items() for words in said if words not in " ".join(text.split())
    ]
    assert not missing


@pytest.mark.parametrize("line_break", ["\n", "\r", "\u2028"])
@pytest.mark.many_cases
def test_a_line_break_in_a_columns_name_cannot_end_a_comment_of_the_code(line_break, made_up):
    rows = made_up(120, "regression")
    study = analyze(rows.assign(**{f"z{line_break}escaped()": 2 * rows["outcome"]}), "outcome", model="linear", **QUICK)
    assert study.code.startswith("# Left out") and "escaped()" in study.code
    assert "escaped" not in [node.id for node in ast.walk(ast.parse(study.code)) if isinstance(node, ast.Name)]
