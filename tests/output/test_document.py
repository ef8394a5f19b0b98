"""Saved studies."""

import json
from pathlib import Path

import numpy as np
import pytest

from splitsize_core import SplitsizeError, load_study
from splitsize_core.engine.fitting.cache import Cache
from splitsize_core.present.charts.figures import FIGURES

STORED = sorted(Path(__file__).with_name("saved").glob("*.json"))


@pytest.mark.parametrize(
    "options",
    [{}, {"group": "shop", "metric": "log_loss"}, {"time": "shop"}, {"method": "fixed", "repeats": 3, "split": "3:1"}],
    ids=str,
)
@pytest.mark.many_cases
@pytest.mark.slow
def test_a_study_opens_whole_without_data_or_fitting(options, made_up, quick, tmp_path, fits):
    study = quick(made_up().assign(shop=np.arange(600) // 10), **options)
    study.save(tmp_path / "study.json")
    fits.clear()
    opened = load_study(tmp_path / "study.json")
    assert opened.to_dict() == study.to_dict()
    assert opened.revise(margin=0.08).to_dict() == study.revise(margin=0.08).to_dict() != study.to_dict()
    assert all(opened.figure(name) == study.figure(name) for name in FIGURES.keys() - {"confusion", "errors"})
    opened.write_report(tmp_path / "report.html")
    assert "Train on" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert not fits
    with pytest.raises(SplitsizeError, match="another metric needs the data"):
        opened.revise(metric="f1")
    with pytest.raises(SplitsizeError, match="split files need the data"):
        opened.write_split(tmp_path)


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.stem)
@pytest.mark.many_cases
def test_studies_saved_by_earlier_releases_open_whole(path, tmp_path):
    """These files are never made again: each stands for what users have stored."""
    stored, study = json.loads(path.read_bytes()), load_study(path)
    opened = study.to_dict()
    for key in ("data", "settings"):
        assert stored[key].items() <= opened[key].items()
    for key in ("training_curve", "holdout_curve"):
        for before, now in zip(stored[key], opened[key], strict=True):
            assert {name: now[name] for name in before} == pytest.approx(before)
    for key in {"recommendation", "adopted", "strategy"} & {key for key, value in stored.items() if value}:
        for name in {"name", "train", "validation", "test", "folds"} & stored[key].keys():
            assert opened[key][name] == stored[key][name]
    assert [each["name"] for each in stored.get("sites", [])] == [each["name"] for each in opened["sites"]]
    study.write_report(tmp_path / "report.html")
    study.save(tmp_path / "again.json")
    again = load_study(tmp_path / "again.json").to_dict()
    assert all(again[key] == opened[key] for key in ("training_curve", "recommendation", "strategy", "outlook"))


def test_a_stored_study_of_an_audit_still_says_how_to_repeat_it(tmp_path):
    study = load_study(STORED[0].with_name("audits") / "format-1-study-of-an-audit.json")
    study.save(tmp_path / "again.json")
    call = "audit_split(train='train.csv', test='test.csv', target='outcome', model='linear').study(grid=(0.5, 1.0), "
    assert call in study.code and call in load_study(tmp_path / "again.json").code
    assert "audit" not in study.to_dict()["data"]["reading"]


def random_study(rng, made_up):
    """Small and often degenerate: the target may follow the features exactly, in one site or in all."""
    task, rows = rng.choice(["binary", "multiclass", "regression"]), int(rng.integers(120, 300))
    frame = made_up(rows, task, seed=rng.integers(1_000))
    site = np.arange(rows) % rng.choice([2, 3, 5, 40])
    exact = site == 0 if rng.random() < 0.7 else site >= 0
    if task == "regression":
        frame.loc[exact, "outcome"] = frame["a"] * (exact.all() or rng.choice([0, 1]))
    else:
        frame.loc[exact, "a"] = 9.0 * frame["outcome"].map({"no": -1, "yes": 1, "low": -1, "middle": 0, "high": 1})
    frame = frame.assign(site=site, day=np.arange(rows) // 3, lat=rng.uniform(47, 48, rows), lon=rng.random(rows))
    ways = [{"group": "site"}] * 3 + [{"time": "day"}, {"place": ("lat", "lon")}, {"method": "fixed", "repeats": 3}]
    metrics = ["r2", "mae", "rmse"] if task == "regression" else ["roc_auc", "accuracy", "log_loss", "f1"]
    return frame, rng.choice(ways) | {"metric": rng.choice(metrics), "segment": rng.choice([None, "colour"])}


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.many_cases
@pytest.mark.slow
def test_a_random_study_comes_back_from_its_file_and_from_the_cache(seed, made_up, quick, tmp_path, fits):
    frame, options = random_study(np.random.default_rng(seed), made_up)
    study = quick(frame, cache=True, **options)
    (tmp_path / "whole.json").write_text(json.dumps(study.to_dict(), allow_nan=False))
    assert load_study(tmp_path / "whole.json").to_dict() == study.to_dict()
    study.save(tmp_path / "study.json")
    assert load_study(tmp_path / "study.json").training_curve.equals(study.training_curve)
    fits.clear()
    assert quick(frame, cache=True, **options).to_dict() == study.to_dict()
    assert not fits


def test_a_site_with_a_perfect_score_keeps_its_band(made_up, quick, tmp_path):
    frame = made_up(150).assign(site=np.arange(150) % 5)
    frame.loc[frame["site"] == 0, "a"] = np.where(frame["outcome"] == "yes", 9, -9)[::5]
    first, cached = (quick(frame, group="site", cache=True) for _ in range(2))
    first.save(tmp_path / "study.json")
    assert first.sites == cached.sites == load_study(tmp_path / "study.json").sites
    assert first.sites[0].low < first.sites[0].mean == 1
    path = STORED[0].with_name("format-1-third-release-perfect-site.json")
    assert load_study(path).to_dict()["sites"] == json.loads(path.read_bytes())["sites"]


def test_a_cache_entry_that_cannot_be_read_is_a_miss(made_up, quick, monkeypatch):
    with monkeypatch.context() as patched:
        put = Cache.put
        patched.setattr(Cache, "put", lambda cache, key, value: put(cache, key, value[: len(value) // 2]))
        first = quick(made_up(200), cache=True)
    assert quick(made_up(200), cache=True).training_curve.equals(first.training_curve)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:-200], "not complete JSON"),
        (lambda text: "a,b\n1,2", "not complete JSON"),
        (lambda text: "[1]", "lacks a study's format"),
        (lambda text: text.replace('"rows": 2000', '"rows": 2001'), "content has changed"),
        (lambda text: text.replace('"format": 2', '"format": 3'), "newer splitsize"),
    ],
)
def test_a_damaged_or_newer_file_gets_a_message(damage, message, study, tmp_path):
    (tmp_path / "study.json").write_text(damage(json.dumps(study.to_dict())))
    with pytest.raises(SplitsizeError, match=message):
        load_study(tmp_path / "study.json")


def test_a_reformatted_file_still_opens(study, tmp_path):
    text = json.dumps(study.to_dict(), indent=4, ensure_ascii=False).replace("\n", "\r\n")
    (tmp_path / "study.json").write_text(text, encoding="utf-16")
    assert load_study(tmp_path / "study.json").to_dict() == study.to_dict()


def test_sorting_the_keys_does_not_spoil_a_file(made_up, quick, tmp_path):
    study = quick(
        made_up().replace({"yes": "agreed"}),
        positive="agreed",
        model="xgboost",
        model_params={"n_estimators": 5},
        compare="linear",
    )
    (tmp_path / "study.json").write_text(json.dumps(study.to_dict(), sort_keys=True))
    assert load_study(tmp_path / "study.json").to_dict() == study.to_dict()
