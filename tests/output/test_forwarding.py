"""No file that is passed on holds a person's name or a cell, though the screen and `to_dict` do."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from splitsize_core import analyze, audit_split, load_study, size_holdout
from splitsize_core.api import audit as audits
from splitsize_core.api import holdout as holdout_study
from splitsize_core.tables.places import area_codes

SAVED = Path(__file__).with_name("saved")
PATIENTS = [f"Planted {name}" for name in ("Abara", "Brandt", "Chen", 'Dov "Planted" Eze', "Fontaine", "Gupta")]
WILD = "987654"


def visits():
    """Every name, and every cell that a notice quotes, holds "planted" or is the number WILD."""
    rng = np.random.default_rng(0)
    patient = np.repeat(np.arange(6), [260, 40, 40, 40, 40, 40])
    dose, weight = rng.normal(size=460).round(3), rng.normal(70, 5, 460).round(1)
    frame = pd.DataFrame({"patient": np.array(PATIENTS)[patient], "dose": dose, "weight": weight})
    frame["pulse"] = rng.integers(50, 100, 460).astype(str)
    frame["nurse"] = rng.choice(["Planted Ito", "planted ito", "Planted Juma"], 460)
    frame["level"] = (dose + rng.normal(size=460)).round(3)
    frame.loc[7, "pulse"], frame.loc[300, "weight"] = "ask Planted Kim", float(WILD)
    return frame


def write_visits(folder):
    path = folder / "visits.csv"
    path.write_text(f"Export for Dr Planted Lund\n\n{visits().to_csv(index=False)}")
    return path


def files_of(study, folder):
    for write, name in ((study.save, "study.json"), (study.write_summary, "a.html"), (study.write_report, "b.html")):
        write(folder / name, overwrite=True)
        yield (folder / name).read_text(encoding="utf-8")
    yield study._repr_html_()


def given_away(text):
    """The numbers are looked for as whole cells, as any digits occur among a study's measurements."""
    return [word for word in ("planted", f" {WILD}", f"={WILD}") if word in text.lower()]


@pytest.fixture(scope="module")
def by_patient(tmp_path_factory, quick):
    return quick(write_visits(tmp_path_factory.mktemp("visits")), "level", group="patient")


def test_the_screen_and_to_dict_keep_names_and_cells(by_patient):
    assert sorted(site.name for site in by_patient.sites) == PATIENTS
    said = {notice["code"]: notice["message"] for notice in by_patient.to_dict()["notices"]}
    for code in ("dominant_group", "values_unreadable", "labels_merged", "lines_skipped", "wild_value"):
        assert given_away(said[code]), code


@pytest.mark.parametrize("source", ["a run", "the JSON of to_dict", "an earlier release"])
@pytest.mark.many_cases
def test_a_study_is_forwarded_without_them(source, by_patient, tmp_path):
    (tmp_path / "whole.json").write_text(json.dumps(by_patient.to_dict()))
    path = SAVED / "format-1-third-release-names.json" if source == "an earlier release" else tmp_path / "whole.json"
    study = by_patient if source == "a run" else load_study(path)
    assert given_away(study.verdict)
    assert [given_away(text) for text in files_of(study, tmp_path)] == [[]] * 4

    opened = load_study(tmp_path / "study.json")
    assert [site.mean for site in opened.sites] == [site.mean for site in study.sites]
    assert min(opened.sites, key=lambda site: site.mean).name == "group 1"
    assert opened.to_dict()["settings"] == study.to_dict()["settings"]
    said = {notice.code: notice.message for notice in opened.notices}
    assert list(said) == list({notice.code: None for notice in study.notices})
    assert '1 cell in "pulse"' in said["values_unreadable"]
    assert '"weight", row 301 ' in said["wild_value"]


@pytest.mark.parametrize(("name", "options"), [("hospital", {}), ("patient", {"segment": "patient"})])
def test_sites_and_chosen_segments_keep_their_names(name, options, quick, tmp_path):
    frame = visits()[["patient", "dose", "level"]].rename(columns={"patient": name})
    quick(frame, "level", group=name, **options).save(tmp_path / "study.json")
    assert sorted(site.name for site in load_study(tmp_path / "study.json").sites) == PATIENTS


def test_the_settings_keep_the_cells_that_repeat_the_study(quick, tmp_path):
    quick(visits(), "level", missing_codes=[f"weight={WILD}"]).save(tmp_path / "study.json")
    assert load_study(tmp_path / "study.json").to_dict()["settings"]["missing_codes"] == [f"weight={WILD}"]


@pytest.mark.slow
def test_a_subject_inside_an_id_is_not_named(quick, tmp_path):
    rng, subject = np.random.default_rng(0), np.repeat(np.arange(30), 10)
    frame = pd.DataFrame({"recording": [f"planted{each:02}_{at % 10}" for at, each in enumerate(subject)]})
    frame["x"], frame["outcome"] = rng.normal(size=(2, 30))[:, subject] + rng.normal(scale=0.1, size=(2, 300))
    study = quick(frame)
    assert any(("recording" in notice.message and notice.remedies) or notice.undo for notice in study.notices)
    assert [given_away(text) for text in files_of(study, tmp_path)] == [[]] * 4


@pytest.mark.slow
def test_groups_that_the_study_chose_itself_are_numbered(quick, tmp_path):
    rng, subject = np.random.default_rng(0), np.repeat(np.arange(24), 25)
    values = rng.normal(size=(4, 24))[:, subject] + rng.normal(scale=0.1, size=(4, 600))
    frame = pd.DataFrame(values.T, columns=["a", "b", "c", "outcome"])
    study = quick(frame.assign(patient=[f"Planted {chr(65 + each)}" for each in subject]))
    assert given_away(study.sites[0].name)
    assert [given_away(text) for text in files_of(study, tmp_path)] == [[]] * 4


def test_an_audit_is_forwarded_without_them(tmp_path):
    frame = visits()
    frame.loc[400:, "nurse"] = "Planted Moss"
    frame.loc[280:, "weight"] += 10
    audit = audit_split(frame[:280], frame[280:], "level", model="linear", cache=False)
    assert {"nurse", "weight"} <= set(audit.shifts["column"])
    assert "Planted Moss" in json.dumps(audit.to_dict()["shifts"])
    audit.write_report(tmp_path / "audit.html")
    report = (tmp_path / "audit.html").read_text(encoding="utf-8")
    assert "4 levels in &#34;patient&#34; (160 rows)" in report
    assert not given_away(report + audit._repr_html_() + json.dumps(audits.forwarded(audit).to_dict()))


def test_a_study_of_predictions_is_forwarded_without_them():
    actual = np.tile(["a", "b", "c"], 60)
    result = size_holdout(actual, ["Planted Noor", *np.roll(actual, 1)[1:30], *actual[30:]], resamples=200)
    assert given_away(json.dumps(result.to_dict()))
    assert not given_away(result._repr_html_() + json.dumps(holdout_study.forwarded(result).to_dict()))


def test_the_map_has_one_mark_for_each_area_and_none_for_a_lone_row(quick):
    rng = np.random.default_rng(0)
    places = np.vstack([rng.uniform((47, 8), (48, 9), (400, 2)), [(50, 12)]])
    frame = pd.DataFrame(places, columns=["lat", "lon"]).assign(x=rng.normal(size=401), outcome=rng.normal(size=401))
    figure = quick(frame, place=("lat", "lon"), area_km=25).figure("map")
    marks = np.vstack([np.column_stack([trace.y, trace.x]) for trace in figure.data])
    assert len(marks) == len(set(area_codes(marks, 25))) == (np.bincount(area_codes(places, 25)) >= 3).sum()
    assert marks[:, 0].max() < 49


def test_the_map_of_an_earlier_release_becomes_one_of_areas():
    path = SAVED / "format-1-third-release-place.json"
    areas = json.loads(path.read_bytes())["measurements"]["layout"]["areas"]
    marks = sum(len(trace.x) for trace in load_study(path).figure("map").data)
    assert marks == len(set(area_codes(np.array(areas["dots"])[:, :2], areas["km"]))) < len(areas["dots"])


@pytest.mark.parametrize("exists", [False, True])
def test_the_cache_is_for_its_owner_alone(exists, made_up, cache_folder):
    cache_folder.mkdir(mode=0o755)
    if exists:
        (cache_folder / "cache.sqlite").touch(mode=0o644)
    analyze(made_up(200), "outcome", model="linear", grid=[0.5, 1])
    assert (cache_folder / "cache.sqlite").stat().st_mode & 0o777 == 0o600
