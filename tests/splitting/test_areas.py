"""Finding places, and holding out whole areas."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics.pairwise import haversine_distances

from splitsize_core import SplitsizeError, analyze, load_study
from splitsize_core.api.data import inspect_table, prepare, read_table
from splitsize_core.api.study.access import describe
from splitsize_core.checks.dependence.coordinates import find_places
from splitsize_core.present import sections
from splitsize_core.present.files.command import flags_for
from splitsize_core.settings import Settings
from splitsize_core.tables.places import area_codes, default_width, nearest_km

PLACE = ("lat", "lon")


def houses(latitude=47.0, longitude=-122.0, rows=600):
    rng = np.random.default_rng(0)
    north, east, size = rng.uniform(0, 1, rows), rng.uniform(0, 1, rows), rng.normal(size=rows)
    places = {"lat": (latitude + north).round(5), "lon": ((longitude + east + 180) % 360 - 180).round(5)}
    return pd.DataFrame(places | {"size": size, "outcome": size + rng.normal(0, 0.5, rows)})


def km_between(first, second):
    return 6_371 * haversine_distances(np.radians(first), np.radians(second))


def notices(frame, **options):
    settings = Settings(target="outcome", **options)
    return {notice.code: notice for notice in inspect_table(read_table(frame, settings), settings)[1]}


@pytest.mark.parametrize(("latitude", "longitude"), [(47, -122), (-17, 179.5), (89, 0), (-90, 100), (0, 0)])
def test_an_area_is_as_wide_as_it_is_said_to_be_anywhere_on_the_globe(latitude, longitude):
    places = houses(latitude, longitude)[list(PLACE)].to_numpy(copy=True)
    if abs(latitude) > 80:
        places[:, 1] = np.random.default_rng(1).uniform(-180, 180, len(places))
    km = default_width(places)
    codes, apart = area_codes(places, km), km_between(places, places)
    assert 30 <= codes.max() + 1 <= 100
    assert km < apart[codes[:, None] == codes].max() < 2 * km
    assert nearest_km(places[:50], places[50:]) == pytest.approx(apart[:50, 50:].min(axis=1))
    assert (area_codes(places + [0, 360] * (places[:, 1:] < 0), km) == codes).all()


def test_whole_areas_move_together_and_the_map_shows_their_folds(quick, tmp_path):
    frame = houses(-17, 179.5)
    study = quick(frame, place=PLACE, area_km=20, grid=(0.5, 1), strategy="cv")
    places = frame[list(PLACE)].to_numpy()
    area, nearest, dots = area_codes(places, 20), [], study.figure("map").data
    for (train, held_out), trace in zip(study.cv.split(), dots, strict=True):
        assert not set(area[train]) & set(area[held_out])
        nearest += km_between(places[held_out], places[train]).min(axis=1).tolist()
        assert km_between(np.column_stack([trace.y, trace.x]), places[held_out]).min(axis=1).max() < 20 / 2**0.5
    assert np.ptp(np.concatenate([trace.x for trace in dots])) < 1.1
    assert f"{area.max() + 1} areas, each a square 20 km wide" in study.verdict
    assert f"typically {np.median(nearest):.2g} km from the nearest training row" in study.verdict
    assert (study.assignment().groupby(area)["part"].nunique() == 1).all()
    assert "subject" not in study.revise(strategy="split").verdict
    study.save(tmp_path / "study.json")
    assert load_study(tmp_path / "study.json").figure("map") == study.figure("map")
    saved = json.loads((tmp_path / "study.json").read_text())["measurements"]["layout"]["areas"]["centres"]
    assert not {tuple(dot[:2]) for dot in saved} & set(map(tuple, places.tolist()))


@pytest.mark.parametrize(
    "names",
    [("lat", "long"), ("lattitude", "longitude"), ("Pickup_Lat", "Pickup_Lng"), ("geoLatitude", "geoLongitude")],
)
def test_coordinates_raise_the_question(names):
    frame = houses().rename(columns=dict(zip(PLACE, names, strict=True)))
    changes = notices(frame)["possible_place"].remedies[0].changes
    assert tuple(changes["place"]) == names
    assert "possible_place" not in notices(frame, **changes)


@pytest.mark.parametrize(
    "frame",
    [
        houses().rename(columns={"lat": "latency", "lon": "longevity"}),
        houses().rename(columns={"lat": "lat_acceleration", "lon": "long_term_debt"}),
        houses().assign(lat=lambda rows: rows["lat"] * 1e5, lon=lambda rows: rows["lon"] * 1e4),
        houses().assign(lat=np.arange(600) % 2, lon=np.arange(600) % 3),
        houses().drop(columns="lon"),
    ],
)
def test_other_columns_do_not(frame):
    assert "possible_place" not in notices(frame)


def test_columns_with_each_others_names_are_offered_the_right_way_round():
    frame = houses().rename(columns={"lat": "lon", "lon": "lat"})
    changes = notices(frame)["possible_place"].remedies[0].changes
    assert changes["place"] == ["lon", "lat"] and "possible_place" not in notices(frame, **changes)


def test_rows_without_a_place_are_dropped_and_counted(quick):
    frame = houses()
    frame.loc[:4, "lat"], frame.loc[5:7, "lon"], frame.loc[8:9, list(PLACE)] = np.nan, -999, 0
    dropped = quick(frame, place=PLACE, grid=(0.5, 1)).to_dict()["data"]["dropped"]
    assert list(dropped.values()) == [5, 3, 2] and all("coordinates" in reason for reason in dropped)


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (houses(), {"place": ("lon", "lat")}, "seem to be swapped"),
        (houses(48, 11), {"place": ("lon", "lat")}, "seem to be swapped"),
        (houses().assign(lat=lambda rows: rows["lat"] * 1e5), {"place": PLACE}, "between -90 and 90 degrees"),
        (houses().assign(lat="north"), {"place": PLACE}, 'values such as "north"'),
        (houses().assign(lat=np.nan), {"place": PLACE}, "holds nothing"),
        (houses(), {"place": "lat"}, "two different columns"),
        (houses(), {"place": PLACE, "area_km": 5_000}, "Choose a smaller width"),
        (houses().assign(lat=47.5, lon=np.arange(600) % 3), {"place": PLACE}, "only 3 places"),
        (houses(), {"place": PLACE, "area_km": 0}, "area_km must be a number above"),
        (houses(), {"area_km": 5}, "latitude and longitude columns too"),
        (houses(), {"place": PLACE, "group": "size"}, "cannot also have a group"),
    ],
)
def test_bad_places_name_their_cause(frame, options, message, quick):
    with pytest.raises(SplitsizeError, match=message):
        quick(frame, **options)


def test_the_command_takes_both_columns_after_one_flag():
    assert flags_for({"place": ("my lat", "lon"), "area_km": 2.5}) == '--place "my lat" lon --area-km 2.5'


def plots(east="easting", north="northing", origin=(512_000, 4_810_000)):
    rng = np.random.default_rng(0)
    metres = rng.uniform(0, 6_000, (400, 2)).round(1) + origin
    return pd.DataFrame({east: metres[:, 0], north: metres[:, 1], "price": rng.normal(size=400)})


@pytest.mark.parametrize(
    ("frame", "found"),
    [
        (plots(), True),
        (plots(origin=(-3_000, 0)), True),
        (plots("x", "y"), True),
        (plots("X_COORD", "Y_COORD"), True),
        (plots("x", "y", origin=(0, 0)), False),
        (plots("income_x", "income_y"), False),
    ],
)
def test_metres_on_a_grid_are_found_as_a_place(frame, found):
    settings = Settings(target="price")
    places = prepare(read_table(frame, settings), settings).suspicions.places
    assert places == ((tuple(frame.columns[:2]),) if found else ())


@pytest.mark.parametrize("place", [("easting", "northing"), ("northing", "easting")])
@pytest.mark.many_cases
def test_the_areas_of_a_grid_are_its_own_squares(place):
    frame = plots(origin=(-3_000, 4_810_000))
    study = analyze(frame, "price", place=place, area_km=1, model="linear", cache=False)
    squares = (frame["easting"] // 1_000).astype(str) + (frame["northing"] // 1_000).astype(str)
    for train, held_out in study.cv.split(frame):
        assert not set(squares[train]) & set(squares[held_out])
    assert "36 areas" in study.figure("map").layout.title.text
    assert study.figure("map").layout.xaxis.title.text == "Easting"


@pytest.mark.slow
def test_a_study_by_row_gives_the_score_that_a_study_by_place_shows_beside_its_own():
    frame = houses()
    frame["outcome"] += (
        3 * np.random.default_rng(1).normal(size=(6, 6))[tuple((frame[list(PLACE)] % 1 * 6).astype(int).T.values)]
    )
    frame.loc[:9, "lat"] = np.nan
    options = {"model": "xgboost", "model_params": {"n_estimators": 30, "learning_rate": 0.3}, "grid": [0.5, 1]}
    study = analyze(frame, "outcome", repeats=1, jobs=1, **options)
    [notice] = [each for each in study.notices if each.code == "possible_place"]
    by_place = analyze(frame, "outcome", repeats=1, jobs=1, **options, **notice.remedies[0].changes)
    found = describe(study, lambda findings: findings.new_areas)
    assert found.score.mean == pytest.approx(by_place.training_curve["mean"].iloc[-1], abs=0.03)
    assert notice.severity == "warning"
    assert all("km wide, expect a worse R²: about " in text for text in (notice.message, study.verdict))
    assert describe(study, sections.three_answers)[1].sentence.endswith(" in new areas.")


def test_places_that_change_nothing_are_a_note():
    study = analyze(houses(), "outcome", model="linear", grid=[0.5, 1], jobs=1)
    [notice] = [each for each in study.notices if each.code == "possible_place"]
    assert (notice.severity, "much the same R²" in notice.message) == ("info", True)


@pytest.mark.parametrize(
    ("names", "pairs"),
    [
        (["lat1", "lon1", "lat2", "lon2"], (("lat1", "lon1"), ("lat2", "lon2"))),
        (["X5 latitude", "X6 longitude"], (("X5 latitude", "X6 longitude"),)),
        ([f"{letter}{number}_at" for number in range(2_000) for letter in "XY"], ()),
    ],
    ids=["two places", "numbered columns", "thousands of genes"],
)
def test_coordinates_with_numbers_in_their_names_are_paired_one_to_one(names, pairs):
    values = pd.Series(np.random.default_rng(0).uniform(40, 50, 30))
    assert find_places(dict.fromkeys(names, values)) == pairs
